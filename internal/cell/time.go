package cell

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
)

// order gives the positions of the year, the month and the day among a date's three fields.
type order struct{ year, month, day int }

var orders = [...]order{{0, 1, 2}, {2, 1, 0}, {2, 0, 1}}

// datePattern matches a date in lower case. Its groups are the date's fields, run together (1–3) or apart (4, 6, 7,
// with their separator in 5); hour, minute, second and fraction (8–11); am or pm (12); and the zone's sign, hours and minutes.
var datePattern = sync.OnceValue(func() *regexp.Regexp {
	const field = `(\d{1,4}|[a-z]{3,9})(?:st|nd|rd|th)?`
	return regexp.MustCompile(`^(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*[., ]+)?` +
		`(?:((?:19|20)\d\d)(\d\d)(\d\d)|` + field + `([-/., ]+)` + field + `[-/., ]+(\d{4}|\d\d?)\.?)` +
		`(?:(?:[-t,_ ]|at)*(\d\d?)(?:[:.h]?(\d\d)(?:[:.]?(\d\d)([.,]\d+)?)?)? *(?:([ap])\.?m\.?)?` +
		` *(?:z|utc?|gmt)? *(?:([-+])(\d\d?):?(\d\d)?)?| *(?:z|utc?|gmt))?$`)
})

// readings returns the time that a cell means in each order of its fields, and the zero time where it makes no sense.
func readings(s string) (times [len(orders)]time.Time) {
	if t, err := time.Parse(time.RFC3339, s); err == nil {
		return [...]time.Time{t.UTC(), t.UTC(), t.UTC()}
	}
	if len(s) > 64 {
		return times
	}
	groups := datePattern().FindStringSubmatch(strings.ToLower(strings.Join(strings.Fields(s), " ")))
	if groups == nil {
		return times
	}
	clock, ok := sinceMidnight(groups[8:])
	if !ok {
		return times
	}
	fields := [3]string{cmp.Or(groups[1], groups[4]), cmp.Or(groups[2], groups[6]), cmp.Or(groups[3], groups[7])}
	hasName := !allDigits(fields[0] + fields[1])
	var only time.Time
	for i, o := range orders {
		// Nobody puts the month first between points, or a short year first around a month's name.
		if o.month == 0 && groups[5] == "." && !hasName || o.year == 0 && hasName && len(fields[0]) < 4 {
			continue
		}
		if day := date(fields[o.year], fields[o.month], fields[o.day]); !day.IsZero() {
			times[i] = day.Add(clock)
			only = times[i]
		}
	}
	if hasName || len(fields[0]) == 4 { // such a cell reads the same whatever the order of the others
		return [...]time.Time{only, only, only}
	}
	return times
}

func date(yearField, monthField, dayField string) time.Time {
	year, _ := strconv.Atoi(yearField)
	month, _ := strconv.Atoi(monthField)
	day, _ := strconv.Atoi(dayField)
	for m := time.January; m <= time.December && len(monthField) >= 3; m++ {
		if strings.HasPrefix(strings.ToLower(m.String()), monthField) {
			month = int(m)
		}
	}
	if len(yearField) == 2 {
		year = FullYear(year)
	}
	t := time.Date(year, time.Month(month), day, 0, 0, 0, 0, time.UTC)
	if year < 1000 || int(t.Month()) != month || t.Day() != day {
		return time.Time{}
	}
	return t
}

// FullYear returns the year that one of two digits means: 1940 to 2039, as in HYSPLIT. Other years stay as they are.
func FullYear(year int) int {
	if year >= 100 {
		return year
	}
	return 1940 + (year+60)%100
}

// sinceMidnight returns the time after midnight UTC that the groups of the clock and the zone give.
func sinceMidnight(groups []string) (time.Duration, bool) {
	number := func(i int) float64 {
		v, _ := Number(groups[i])
		return v
	}
	hour, minute, second := number(0), number(1), number(2)+number(3)
	if groups[4] != "" {
		if hour > 12 {
			return 0, false
		}
		if hour = math.Mod(hour, 12); groups[4] == "p" {
			hour += 12
		}
	}
	seconds, zone := 3600*hour+60*minute+second, 3600*number(6)+60*number(7)
	valid := minute < 60 && second < 61 && seconds <= 86400 && zone <= 14*3600
	if groups[5] == "-" {
		zone = -zone
	}
	return time.Duration(math.Round((seconds-zone)*1e6)) * time.Microsecond, valid
}

// IsTime reports whether a cell can be read as a date, in one way or several.
func IsTime(s string) bool { return readings(s) != [len(orders)]time.Time{} }

// ParseTime reads one date, with or without a time of day. Without a zone it is UTC.
// A date that could be read in two ways, such as 01/02/2024, is an error.
func ParseTime(s string) (time.Time, error) {
	times, _, err := ParseTimes([]string{s})
	if err == nil && s == "" {
		err = notDate(s)
	}
	if err != nil {
		return time.Time{}, err
	}
	return times[0], nil
}

func notDate(s string) error {
	return fmt.Errorf("%q is not a date; write it as 2024-02-01T03:00Z, or with an offset such as +01:00", Excerpt(s))
}

// ParseTimes reads dates that one source wrote, so that 13/02/2024 settles what 01/02/2024 means. Empty cells give
// the zero time. With an error comes the index of the cell at fault.
func ParseTimes(cells []string) (times []time.Time, fault int, err error) {
	type meanings = [len(orders)]time.Time
	var distinct []meanings
	index, of := map[string]int{}, make([]int, len(cells))
	possible := []int{0, 1, 2}
	for i, s := range cells {
		k, seen := index[s]
		if !seen {
			k, index[s] = len(distinct), len(distinct)
			distinct = append(distinct, meanings{})
		}
		if of[i] = k; seen || s == "" {
			continue
		}
		if distinct[k] = readings(s); distinct[k] == (meanings{}) {
			return nil, i, notDate(s)
		}
		if possible = slices.DeleteFunc(possible, func(o int) bool { return distinct[k][o].IsZero() }); len(possible) == 0 {
			return nil, i, fmt.Errorf("%q has its day and month in another order than the dates before it; write all as 2024-02-01T03:00Z", s)
		}
	}
	possible = withinYears(distinct, possible)
	times = make([]time.Time, len(cells))
	for i, k := range of {
		times[i] = distinct[k][possible[0]]
		for _, o := range possible[1:] {
			if other := distinct[k][o]; !other.Equal(times[i]) {
				return nil, i, fmt.Errorf("%q could be %s or %s; write the year first and in full, as %s", cells[i],
					times[i].Format("2 January 2006"), other.Format("2 January 2006"), times[i].Format(time.DateOnly))
			}
		}
	}
	return times, 0, nil
}

// withinYears drops the orders that take the day for a short year, and so spread a campaign over many years.
func withinYears(distinct [][len(orders)]time.Time, possible []int) []int {
	compact := slices.DeleteFunc(slices.Clone(possible), func(o int) bool {
		first, last := math.MaxInt, 0
		for _, meanings := range distinct {
			if t := meanings[o]; !t.IsZero() {
				first, last = min(first, t.Year()), max(last, t.Year())
			}
		}
		return last > 0 && last-first > 1
	})
	if len(compact) == 0 {
		return possible
	}
	return compact
}

// Stamp writes a time as tables here do: 2020-04-01T03:00Z, with seconds only where it has some.
func Stamp(t time.Time) string {
	if t = t.UTC(); t.Second() == 0 && t.Nanosecond() == 0 {
		return t.Format("2006-01-02T15:04Z")
	}
	return t.Format(time.RFC3339Nano)
}
