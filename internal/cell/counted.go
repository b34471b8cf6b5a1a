package cell

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/retrodict/retrodict/dataset"
)

// TimeUnit returns the length of a unit such as "h" or "seconds".
func TimeUnit(name string) (time.Duration, bool) {
	switch strings.ToLower(name) {
	case "ns", "nanosecond", "nanoseconds":
		return time.Nanosecond, true
	case "us", "µs", "usec", "microsec", "microsecs", "microsecond", "microseconds":
		return time.Microsecond, true
	case "ms", "msec", "msecs", "millisec", "millisecs", "millisecond", "milliseconds":
		return time.Millisecond, true
	case "week", "weeks":
		return 7 * 24 * time.Hour, true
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

// FromNumbers returns times for numbers that come with no unit. Dates run together, as 2020040115, are told by their digits
// and Unix time by its size; other numbers are undated, as [dataset.Details] describes. NaN gives the zero time.
func FromNumbers(numbers []float64) (times []time.Time, undated bool) {
	if times, ok := fromDigits(numbers); ok {
		return times, false
	}
	convert, undated := dataset.UndatedTime, true
	for _, perSecond := range [...]float64{1e9, 1e6, 1e3, 1} {
		if slices.ContainsFunc(numbers, func(v float64) bool { return v > 1e8*perSecond }) {
			convert, undated = func(v float64) time.Time { return time.UnixMilli(int64(math.Round(v / perSecond * 1e3))).UTC() }, false
			break
		}
	}
	times = make([]time.Time, len(numbers))
	for i, v := range numbers {
		if math.Abs(v) < 1e14 || !undated && math.Abs(v) < 1e19 {
			times[i] = convert(v)
		}
	}
	return times, undated
}

func fromDigits(numbers []float64) ([]time.Time, bool) {
	cells := make([]string, len(numbers))
	for i, v := range numbers {
		if math.IsNaN(v) {
			continue
		}
		if cells[i] = strconv.FormatFloat(v, 'f', -1, 64); len(cells[i]) < 8 || len(cells[i])%2 == 1 || !allDigits(cells[i]) {
			return nil, false
		}
	}
	times, _, err := ParseTimes(cells)
	return times, err == nil
}
