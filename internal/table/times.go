package table

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/retrodict/retrodict/dataset"
	"github.com/retrodict/retrodict/internal/cell"
)

// timeColumns are the columns that give one end of the sampling period: a date, and perhaps a time of day apart from it.
type timeColumns struct{ day, clock *column }

func (b *body) timeColumns(r role) (found timeColumns) {
	columns := b.plan.labels[r]
	for _, c := range columns {
		if c.example == "" && isBlank(c.cells) {
			continue
		}
		number, isNumber := cell.Number(c.example)
		hasPartner := len(columns) > 1 || r != moment && b.one(moment) != nil
		if isClock := strings.Index(c.example, ":") > 0 && strings.Index(c.example, ":") < 3 ||
			isNumber && hasPartner && (b.table.sheet.Separator == 0 && number <= 1 || len(c.example) == 4 && len(columns) > 1); isClock {
			found.clock = cmp.Or(found.clock, c)
		} else if found.day == nil || c.exact && !found.day.exact ||
			c.exact == found.day.exact && strings.Contains(c.example, ":") && !strings.Contains(found.day.example, ":") {
			found.day = c
		}
	}
	return found
}

// placeDates finds the sampling period among columns of dates whose headers are not known, if no header gives its start.
func (p *plan) placeDates(dates []*column) error {
	dates = slices.DeleteFunc(dates, func(c *column) bool { return slices.ContainsFunc(wordsOf(c.header), isClerical) })
	if len(dates) == 0 || p.one(start) != nil || p.one(moment) != nil {
		return nil
	}
	taken := slices.DeleteFunc(slices.Clone(dates), func(c *column) bool {
		return !slices.ContainsFunc([]string{"captur", "measur", "observ", "record", "acqui", "sampl", "collect"},
			func(stem string) bool { return strings.Contains(strings.ToLower(c.header), stem) })
	})
	const numerals = "0123456789"
	switch {
	case len(dates) == 1:
		p.labels[start] = dates
	case len(taken) == 1:
		p.labels[start] = taken
	case strings.Trim(dates[0].header, numerals) == strings.Trim(dates[1].header, numerals): // t1 and t2, or no headers
		if p.labels[start] = dates[:1]; p.one(end) == nil {
			p.labels[end] = dates[1:2]
		}
	default:
		return fmt.Errorf(`%s and %s both hold dates, and it is unclear when the sample was taken; call its times "start" and "end"`, dates[0], dates[1])
	}
	return nil
}

// readTimes fills Start and End. With only one of them and no duration, the samples are instants.
func (b *body) readTimes(d *dataset.Measurements) error {
	from, to, either := b.timeColumns(start), b.timeColumns(end), b.timeColumns(moment)
	if from == (timeColumns{}) {
		from = either
	}
	from.day = cmp.Or(from.day, either.day)
	sharesDay := to.day == nil && to.clock != nil
	if sharesDay {
		to.day = from.day
	}
	ends := slices.DeleteFunc([]timeColumns{from, to}, func(c timeColumns) bool { return c.day == nil })
	if len(ends) == 0 {
		return nil
	}
	times, undated, err := b.parseTimes(ends)
	if err != nil {
		return err
	}
	rows := len(b.lines)
	d.Start, d.End, d.Undated = times[:rows:rows], slices.Clone(times[len(times)-rows:]), undated
	for i := range rows {
		if c := b.one(duration); c != nil && len(ends) == 1 && !d.Start[i].IsZero() && !undated {
			length, err := b.duration(i, c)
			if err != nil {
				return err
			}
			if from.day != nil {
				d.End[i] = d.Start[i].Add(length)
			} else {
				d.Start[i] = d.End[i].Add(-length)
			}
		}
		if sharesDay && !d.End[i].IsZero() && !d.End[i].After(d.Start[i]) {
			d.End[i] = d.End[i].AddDate(0, 0, 1)
		}
		if !d.End[i].IsZero() && d.End[i].Before(d.Start[i]) {
			return b.fault(i, to.day, "the sample ends at %s, before it starts at %s; correct the times", to.day.cells[i], from.day.cells[i])
		}
	}
	return nil
}

// parseTimes returns the times of each end, one end after the other.
func (b *body) parseTimes(ends []timeColumns) (times []time.Time, undated bool, err error) {
	rows := len(b.lines)
	cells := make([]string, 0, len(ends)*rows)
	for _, c := range ends {
		_, zone := splitUnit(cmp.Or(c.clock, c.day).header)
		if isLocalZone(zone) {
			return nil, false, fmt.Errorf("%s is in local time, whose offset may change with the season; give UTC, or head it with the offset, as in \"start (UTC+1)\"", cmp.Or(c.clock, c.day))
		}
		for i := range rows {
			cells = append(cells, b.spellTime(c, i, zone))
		}
	}
	if numbers, ok := bareNumbers(cells); ok {
		if times, undated = cell.FromNumbers(numbers); undated && areDayNumbers(numbers, ends[0].day.header) {
			for i, day := range numbers {
				if !math.IsNaN(day) {
					times[i] = b.table.fromDayNumber(day)
				}
			}
			return times, false, nil
		}
		return times, undated, nil
	}
	times, at, err := cell.ParseTimes(cells)
	if err != nil {
		return nil, false, b.fault(at%rows, ends[at/rows].day, "%v", err)
	}
	return times, false, nil
}

// areDayNumbers reports whether a spreadsheet saved its dates as bare numbers. Whole ones may as well be seconds, unless the header says otherwise.
func areDayNumbers(numbers []float64, header string) bool {
	words := wordsOf(header)
	namesUnit := slices.ContainsFunc(words, func(word string) bool {
		unit, known := cell.TimeUnit(word)
		return known && unit != 24*time.Hour
	})
	return !namesUnit && !slices.ContainsFunc(numbers, func(v float64) bool { return !isDayNumber(v) && !math.IsNaN(v) }) &&
		(slices.Contains(words, "date") || slices.ContainsFunc(numbers, func(v float64) bool { return v > math.Floor(v) }))
}

// isLocalZone reports whether a header's unit is "local" or an abbreviation such as CET.
func isLocalZone(unit string) bool {
	abbreviation := len(unit) <= 4 && strings.HasSuffix(unit, "T") && unit != "GMT" && unit != "UT"
	return abbreviation || strings.Contains(strings.ToLower(unit), "local")
}

// spellTime joins a row's date, its time of day, and an offset that the header gives, as in "start (UTC+2)".
func (b *body) spellTime(c timeColumns, i int, zone string) string {
	s := c.day.cells[i]
	if cell.Missing(s) {
		return ""
	}
	spreadsheet := b.table.sheet.Separator == 0
	if spreadsheet {
		if day, _ := cell.Plain(s); isDayNumber(day) {
			s = strings.TrimSuffix(b.table.fromDayNumber(day).Format(time.DateTime), " 00:00:00")
		}
	}
	if c.clock != nil {
		clock := c.clock.cells[i]
		if fraction, ok := cell.Plain(clock); ok && spreadsheet && fraction <= 1 {
			seconds := int(math.Round(fraction * 86400))
			clock = fmt.Sprintf("%02d:%02d:%02d", seconds/3600, seconds/60%60, seconds%60)
		}
		s = strings.TrimSuffix(s, " 00:00:00") + " " + clock
	}
	if len(zone) > 4 && strings.ContainsAny(zone[3:4], "+-") && (zone[:3] == "UTC" || zone[:3] == "GMT") {
		for _, zoned := range [...]string{s + " " + zone, s + " 00:00 " + zone} {
			if cell.IsTime(zoned) && strings.Contains(zoned, ":") {
				return zoned
			}
		}
	}
	return s
}

// bareNumbers returns the cells as numbers, NaN where empty, if none is a date.
func bareNumbers(cells []string) ([]float64, bool) {
	var numbers []float64
	for _, s := range cells {
		v, ok := cell.Number(s)
		if s == "" {
			v = math.NaN()
		} else if !ok || len(s) >= 8 && !strings.ContainsAny(s, ".,") && cell.IsTime(s) {
			return nil, false
		}
		numbers = append(numbers, v)
	}
	return numbers, true
}

// duration reads 3h, 03:00, or a number in the unit that the header gives.
func (b *body) duration(i int, c *column) (time.Duration, error) {
	s := strings.ToLower(strings.ReplaceAll(c.cells[i], " ", ""))
	if cell.Missing(s) {
		return 0, nil
	}
	if hours, rest, found := strings.Cut(s, ":"); found {
		minutes, seconds, _ := strings.Cut(rest, ":")
		s = hours + "h" + minutes + "m" + cmp.Or(seconds, "0") + "s"
	}
	if length, err := time.ParseDuration(s); err == nil && length >= 0 {
		return length, nil
	}
	number := strings.TrimRight(s, "abcdefghijklmnopqrstuvwxyz")
	words := strings.FieldsFunc(strings.ToLower(c.header), func(r rune) bool { return r < 'a' || r > 'z' })
	v, ok := cell.Number(number)
	unit, known := cell.TimeUnit(cmp.Or(s[len(number):], words[len(words)-1]))
	if !ok || !known || !(v >= 0 && v*unit.Hours() < 1e6) {
		return 0, b.fault(i, c, "%q is not a duration with a unit; write it as 3h or 03:00, or head the column \"duration (h)\"", cell.Excerpt(c.cells[i]))
	}
	return time.Duration(v * float64(unit)).Round(time.Millisecond), nil
}
