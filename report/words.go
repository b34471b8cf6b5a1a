package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/retrodict/retrodict/dataset"
	"github.com/retrodict/retrodict/internal/english"
	"github.com/retrodict/retrodict/internal/kernel/finite"
	"github.com/retrodict/retrodict/release"
)

// measure words values of about one size, all in the unit that suits it.
type measure struct {
	unit   string
	factor float64
}

// measureOf suits the estimate or, where that is 0, the upper end.
func measureOf(i release.Interval, unit string) (m measure) {
	m.unit, m.factor = english.Prefixed(cmp.Or(i.Estimate, i.Upper), unit)
	return m
}

func (m measure) figure(v float64) string  { return english.Figure(v * m.factor) }
func (m measure) amount(v float64) string  { return m.named(m.figure(v)) }
func (m measure) named(text string) string { return strings.TrimSpace(text + " " + m.unit) }

func (m measure) bounds(i release.Interval) string {
	// The digits of a lower end that is next to nothing would only distract.
	if i.Lower > 0 && i.Lower < i.Upper/1000 && finite.Is(i.Upper) {
		i.Lower = 0
	}
	return bounds(release.Interval{Lower: i.Lower * m.factor, Upper: i.Upper * m.factor})
}

// spread is bounds with the unit.
func (m measure) spread(i release.Interval) string {
	if math.IsInf(i.Upper, 1) {
		return m.amount(i.Lower) + " or more"
	}
	return m.named(m.bounds(i))
}

// bounds writes an interval's ends, with more than three digits if they would look the same.
func bounds(i release.Interval) string {
	switch {
	case math.IsNaN(i.Lower) && math.IsNaN(i.Upper):
		return english.Figure(i.Lower)
	case math.IsInf(i.Upper, 1) && finite.Is(i.Lower):
		return english.Figure(i.Lower) + " or more"
	}
	lower, upper := english.Figure(i.Lower), english.Figure(i.Upper)
	for digits := 4; lower == upper && i.Lower != i.Upper && digits <= 7; digits++ {
		lower, upper = strconv.FormatFloat(i.Lower, 'g', digits, 64), strconv.FormatFloat(i.Upper, 'g', digits, 64)
	}
	return lower + " to " + upper
}

// amount writes a value of x with its unit.
func (r Release) amount(v float64) string { return english.Quantity(v, r.Case.Unit) }

func (r Release) intervalName() string {
	return strconv.FormatFloat(100*r.Level, 'g', 10, 64) + "% interval"
}

func percent(share float64) string {
	if !finite.Is(share) {
		return english.Figure(share)
	}
	return fmt.Sprintf("%.0f%%", 100*share)
}

// certain is the probability above which a reader is told no more digits.
const certain = 0.99

// chance writes a probability, and never calls it certain.
func chance(p float64) string {
	switch {
	case p < 0.01:
		return "<1%"
	case p > certain:
		return ">99%"
	}
	return percent(p)
}

// sentence ends a message with a full stop. It may begin with a file's name, so its first letter stays.
func sentence(message string) string { return strings.TrimSuffix(message, ".") + "." }

// joined joins the parts that are not empty.
func joined(separator string, parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), separator)
}

const momentLayout = "2 Jan 15:04"

// moment and span name times for a reader, who is told elsewhere that they are UTC.
func moment(t time.Time) string { return t.UTC().Format(momentLayout) }

func span(start, end time.Time) string {
	switch {
	case end.IsZero() || end.Equal(start):
		return moment(start)
	case start.UTC().Format(time.DateOnly) == end.UTC().Format(time.DateOnly):
		return moment(start) + " to " + end.UTC().Format("15:04")
	}
	return moment(start) + " to " + moment(end)
}

// kindName names what readings measure: "I-131 in air", "Dose rate".
func kindName(kind dataset.Kind) string {
	name, known := map[string][2]string{
		dataset.Air:     {"Concentration in air", " in air"},
		dataset.Deposit: {"Deposit on the ground", " on the ground"},
		dataset.Dose:    {"Dose rate", " dose rate"},
	}[kind.Medium]
	switch {
	case known && kind.Species != "":
		return kind.Species + name[1]
	case known:
		return name[0]
	}
	return cmp.Or(joined(", ", kind.Species, kind.Medium), joined(" in ", "Readings", kind.Unit))
}
