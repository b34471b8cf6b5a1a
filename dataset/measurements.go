package dataset

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

// Measurements are readings and what is known about each.
type Measurements struct {
	// Value is NaN for a missing reading, 0 for one below its Limit, and the Limit for one above it.
	Value []float64
	// Unit is the unit of the readings, if the file states it and all share it.
	Unit string
	// Line is the line of each reading in its table, from 1. It is nil for readings from an array.
	Line []int
	// Warnings say what the file held that had to be left out.
	Warnings []string
	Details
}

// Details describe readings. Each slice has one entry a reading, or is nil when unknown.
type Details struct {
	Station []string
	// Lon and Lat are in degrees, NaN where not given.
	Lon, Lat []float64
	// Height is in metres above the ground, NaN where not given.
	Height []float64
	// Start and End bound the sampling period. They are the zero time where not given.
	Start, End []time.Time
	// Undated says that the file gave times as bare numbers, with no unit or origin. Start and End then hold
	// them as [UndatedTime] does, and only [UndatedNumber] of them means anything to a reader.
	Undated bool
	// Sigma is the standard deviation of the reading, 0 where not given.
	Sigma []float64
	// Limit is the detection limit, 0 where not given.
	Limit []float64
	// Below marks readings of which only this is known: they are under their Limit.
	Below []bool
	// Above marks readings of which only this is known: they are over their Limit, as from a saturated instrument.
	Above []bool
	// Kind says what each reading measured. When it is nil, all are of one kind.
	Kind []Kind
}

// Kind is what a reading measured. Readings of different kinds have errors of their own.
type Kind struct {
	// Medium is the table's "kind" column, in lower case: [Air], [Deposit], [Dose] or any other word.
	Medium  string
	Species string
	Unit    string
}

// Label returns the words that the kind has, such as "air I-131 Bq/m3".
func (k Kind) Label() string {
	return strings.Join(strings.Fields(k.Medium+" "+k.Species+" "+k.Unit), " ")
}

// The usual media.
const (
	Air     = "air"
	Deposit = "ground"
	Dose    = "dose"
)

// SpeciesNames returns the species of each reading, or nil if none is named.
func (d Details) SpeciesNames() []string {
	if !slices.ContainsFunc(d.Kind, func(k Kind) bool { return k.Species != "" }) {
		return nil
	}
	names := make([]string, len(d.Kind))
	for i, kind := range d.Kind {
		names[i] = kind.Species
	}
	return names
}

// SetBelow records that reading i is known only to be under a limit. Value must have its full length.
func (m *Measurements) SetBelow(i int, limit float64) {
	m.Below, m.Limit = filled(m.Below, len(m.Value)), filled(m.Limit, len(m.Value))
	m.Value[i], m.Limit[i], m.Below[i] = 0, limit, true
}

// SetAbove records that reading i is known only to be over a limit. Value must have its full length.
func (m *Measurements) SetAbove(i int, limit float64) {
	m.Above, m.Limit = filled(m.Above, len(m.Value)), filled(m.Limit, len(m.Value))
	m.Value[i], m.Limit[i], m.Above[i] = limit, limit, true
}

func filled[T any](field []T, length int) []T {
	if field == nil {
		return make([]T, length)
	}
	return field
}

// Kinds returns the distinct kinds in order of appearance, and for each of so many readings the number of its kind.
func (d Details) Kinds(readings int) (kinds []Kind, of []int) {
	of = make([]int, readings)
	if len(d.Kind) == 0 {
		return []Kind{{}}, of
	}
	numbers := map[Kind]int{}
	for i, kind := range d.Kind {
		number, known := numbers[kind]
		if !known {
			number, numbers[kind], kinds = len(kinds), len(kinds), append(kinds, kind)
		}
		of[i] = number
	}
	return kinds, of
}

// Check reports a field that is set but does not have an entry for each of so many readings.
func (m *Measurements) Check(readings int) error {
	if fits(m.Value, readings) && fits(m.Line, readings) && fits(m.Station, readings) &&
		fits(m.Lon, readings) && fits(m.Lat, readings) && fits(m.Start, readings) && fits(m.End, readings) &&
		fits(m.Sigma, readings) && fits(m.Limit, readings) && fits(m.Below, readings) &&
		fits(m.Height, readings) && fits(m.Above, readings) && fits(m.Kind, readings) {
		return nil
	}
	return fmt.Errorf("each detail of the readings must be nil or have %d entries", readings)
}

func fits[T any](field []T, length int) bool { return field == nil || len(field) == length }

// UndatedTime holds a time that has no unit or origin, as that many hours after 1970 began.
func UndatedTime(number float64) time.Time { return time.UnixMilli(int64(number * 3.6e6)).UTC() }

// UndatedNumber undoes [UndatedTime].
func UndatedNumber(t time.Time) float64 { return float64(t.UnixMilli()) / 3.6e6 }

// Select returns the details of the given readings, in the given order.
func (d Details) Select(rows []int) Details {
	return Details{
		Station: pick(d.Station, rows), Lon: pick(d.Lon, rows), Lat: pick(d.Lat, rows), Height: pick(d.Height, rows),
		Start: pick(d.Start, rows), End: pick(d.End, rows), Undated: d.Undated,
		Sigma: pick(d.Sigma, rows), Limit: pick(d.Limit, rows), Below: pick(d.Below, rows),
		Above: pick(d.Above, rows), Kind: pick(d.Kind, rows),
	}
}

// Select returns the given readings, in the given order.
func (m *Measurements) Select(rows []int) *Measurements {
	return &Measurements{Value: pick(m.Value, rows), Unit: m.Unit, Warnings: m.Warnings, Line: pick(m.Line, rows),
		Details: m.Details.Select(rows)}
}

func pick[T any](all []T, rows []int) []T {
	if all == nil {
		return nil
	}
	picked := make([]T, len(rows))
	for i, row := range rows {
		picked[i] = all[row]
	}
	return picked
}
