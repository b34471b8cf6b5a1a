package cell

import (
	"math"
	"slices"
	"strings"
	"time"

	"github.com/retrodict/retrodict/dataset"
)

// TimeUnit returns the length of a unit such as "h" or "seconds".
func TimeUnit(name string) (time.Duration, bool) {
	switch strings.ToLower(name) {
	case "s", "sec", "secs", "second", "seconds":
		return time.Second, true
	case "min", "mins", "minute", "minutes":
		return time.Minute, true
	case "h", "hr", "hrs", "hour", "hours":
		return time.Hour, true
	case "d", "day", "days":
		return 24 * time.Hour, true
	}
	return 0, false
}

// FromUnits returns the times that numbers stand for under units such as "hours since 2020-04-01 00:00".
// NaN gives the zero time.
func FromUnits(numbers []float64, units string) ([]time.Time, bool) {
	name, since, _ := strings.Cut(units, " since ")
	unit, known := TimeUnit(strings.TrimSpace(name))
	origin, err := ParseTime(strings.TrimSpace(since))
	if !known || err != nil {
		return nil, false
	}
	return count(numbers, func(v float64) time.Time {
		return time.UnixMilli(origin.UnixMilli() + int64(math.Round(v*float64(unit.Milliseconds())))).UTC()
	}), true
}

// FromNumbers returns times for numbers that come with no unit. Unix time is told by its size;
// other numbers are undated, as [dataset.Details] describes.
func FromNumbers(numbers []float64) (times []time.Time, undated bool) {
	if slices.ContainsFunc(numbers, func(v float64) bool { return v > 1e11 }) {
		return count(numbers, func(v float64) time.Time { return time.UnixMilli(int64(v)).UTC() }), false
	}
	if slices.ContainsFunc(numbers, func(v float64) bool { return v > 1e8 }) {
		return count(numbers, func(v float64) time.Time { return time.UnixMilli(int64(v * 1e3)).UTC() }), false
	}
	return count(numbers, dataset.UndatedTime), true
}

func count(numbers []float64, convert func(float64) time.Time) []time.Time {
	times := make([]time.Time, len(numbers))
	for i, v := range numbers {
		if math.Abs(v) < 1e14 {
			times[i] = convert(v)
		}
	}
	return times
}
