package release

import (
	"fmt"
	"time"
)

// SetTimes labels the steps of a valid case as equal ones from start.
func (c *Case) SetTimes(start time.Time, step time.Duration) {
	c.Times, c.Step = make([]time.Time, c.Layout().Steps), step
	for i := range c.Times {
		c.Times[i], start = start, start.Add(step)
	}
}

// Row returns the place of a reading among those that were given, missing ones included, counted from 1.
func (c *Case) Row(reading int) int {
	if c.Rows == nil {
		return reading + 1
	}
	return c.Rows[reading]
}

// Bounds returns when a period begins and ends. The case must have Times.
func (c *Case) Bounds(p Period) (start, end time.Time) {
	if p.Last+1 < len(c.Times) {
		return c.Times[p.First].UTC(), c.Times[p.Last+1].UTC()
	}
	return c.Times[p.First].UTC(), c.Times[p.Last].Add(c.Step).UTC()
}

// PeriodName names a period by its times, or else by its steps, counted from 1.
func (c *Case) PeriodName(p Period) string {
	switch {
	case c.Times != nil:
		start, end := c.Bounds(p)
		clock := "15:04"
		if start.Second() != 0 || end.Second() != 0 {
			clock = time.TimeOnly
		}
		if start.Format(time.DateOnly) == end.Format(time.DateOnly) {
			return start.Format("2006-01-02 "+clock) + " to " + end.Format(clock) + " UTC"
		}
		return start.Format("2006-01-02 "+clock) + " to " + end.Format("2006-01-02 "+clock) + " UTC"
	case p.First == p.Last:
		return fmt.Sprintf("step %d", p.First+1)
	}
	return fmt.Sprintf("steps %d to %d", p.First+1, p.Last+1)
}
