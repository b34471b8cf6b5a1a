package release

import (
	"fmt"
	"slices"
	"time"

	"github.com/retrodict/retrodict"
	"github.com/retrodict/retrodict/dataset"
)

// Unknowns describes the columns of a valid case. Its axis of time carries the case's Times.
func (c *Case) Unknowns() retrodict.Unknowns {
	u := c.Problem.Unknowns()
	c.putTimes(u.Axes)
	return u
}

func (c *Case) putTimes(axes []dataset.Dimension) {
	for k := range axes {
		if axes[k].Name == dataset.Time && c.Times != nil {
			axes[k].Times, axes[k].Step = c.Times, c.Step
		}
	}
}

// fillFromAxes gives Species, Interleaved and Times what Axes say, and Axes the times.
func (c *Case) fillFromAxes() {
	if len(c.Axes) == 0 {
		return
	}
	u := c.Unknowns()
	if species := u.Axis(dataset.Species); u.Has(dataset.Species) && (species.Size > 1 || hasCoordinates(species)) {
		c.Species, c.Interleaved = make([]string, species.Size), species.Size > 1 && u.Steps() > 1 && u.Stride(dataset.Species) < u.Stride(dataset.Time)
		for k := range c.Species {
			c.Species[k] = species.Label(k)
		}
	}
	c.Axes, c.Times, c.Step = u.Axes, u.Axis(dataset.Time).Times, u.Axis(dataset.Time).Step
}

// SetTimes labels the steps of a valid case as equal ones from start.
func (c *Case) SetTimes(start time.Time, step time.Duration) {
	c.Times, c.Step = make([]time.Time, c.Problem.Unknowns().Steps()), step
	for i := range c.Times {
		c.Times[i], start = start, start.Add(step)
	}
	c.Axes = slices.Clone(c.Axes)
	c.putTimes(c.Axes)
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
