package cell

import (
	"cmp"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/retrodict/retrodict/dataset"
)

var (
	// countedFrom cuts units at any of the words that UDUNITS takes for "since".
	countedFrom = regexp.MustCompile(`(?i)^\s*(\S+)\s+(?:since|after|from|ref|@)\s+(.*\S)\s*$`)
	// origin matches UDUNITS' timestamp, whose fields need no leading zeros: the date (1–3), the clock (4–6) and the zone (7–9).
	origin = regexp.MustCompile(`(?i)^(\d{1,4})-(\d\d?)(?:-(\d\d?))?(?:[t_ ]+(\d\d?)(?::(\d\d?)(?::(\d\d?(?:\.\d*)?))?)?)?` +
		` *(?:z|utc?|gmt)?(?:(?: *([-+])| +)(\d\d?)(?::?(\d\d))?)?$`)
)

// HasOrigin reports whether units count from a date, as "hours since 2020-04-01" does.
func HasOrigin(units string) bool { return countedFrom.MatchString(units) }

// FromCF returns, to the millisecond, the times that numbers stand for under the units and the calendar of the
// CF conventions. NaN gives the zero time. An empty calendar is the standard one.
func FromCF(numbers []float64, units, calendar string) ([]time.Time, error) {
	parts := countedFrom.FindStringSubmatch(units)
	if parts == nil {
		return nil, dataset.Unsupported("the time units %q name no origin; write them as \"hours since 2020-04-01 00:00\"", Excerpt(units))
	}
	unit, known := TimeUnit(parts[1])
	if !known {
		return nil, dataset.Unsupported("the time units %q have no fixed length; count days, hours or seconds", Excerpt(units))
	}
	calendar = strings.ToLower(strings.TrimSpace(calendar))
	mixed := calendar == "" || calendar == "standard" || calendar == "gregorian"
	if !mixed && calendar != "proleptic_gregorian" {
		return nil, dataset.Unsupported("the calendar %q does not give civil dates; convert the times to the standard calendar", Excerpt(calendar))
	}
	from, ok := parseOrigin(parts[2], mixed)
	if !ok {
		return nil, dataset.Unsupported("the time units %q do not end in a date; write it as 2020-04-01 00:00, with an offset such as +01:00 if it is not UTC", Excerpt(units))
	}
	times := make([]time.Time, len(numbers))
	for i, v := range numbers {
		if math.IsNaN(v) {
			continue
		}
		milliseconds := float64(from.UnixMilli()) + math.Round(v*(float64(unit)/1e6))
		if times[i] = time.UnixMilli(int64(max(-1e15, min(milliseconds, 1e15)))).UTC(); times[i].Year() <= gregorianReform.Year() || times[i].Year() > 9999 {
			return nil, dataset.Malformed("entry %d, %v %s, is not between the years 1583 and 9999; if it stands for \"not known\", make it NaN", i+1, v, Excerpt(units))
		}
	}
	return times, nil
}

var gregorianReform = time.Date(1582, 10, 15, 0, 0, 0, 0, time.UTC)

// parseOrigin reads the date after "since". In the mixed calendar, one before the reform is Julian.
func parseOrigin(s string, mixed bool) (time.Time, bool) {
	groups := origin.FindStringSubmatch(s)
	if groups == nil {
		t, err := ParseTime(s)
		return t, err == nil
	}
	year, _ := strconv.Atoi(groups[1])
	month, _ := strconv.Atoi(groups[2])
	day, _ := strconv.Atoi(cmp.Or(groups[3], "1"))
	clock, ok := sinceMidnight([]string{groups[4], groups[5], groups[6], "", "", groups[7], groups[8], groups[9]})
	t := time.Date(year, time.Month(month), day, 0, 0, 0, 0, time.UTC)
	ok = ok && int(t.Month()) == month && t.Day() == day && (year > 0 || !mixed)
	if mixed && t.Before(gregorianReform) {
		if month < 3 {
			year--
		}
		t = t.AddDate(0, 0, year/100-year/400-2)
	}
	return t.Add(clock), ok
}
