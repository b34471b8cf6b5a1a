// Package match pairs readings with the rows of a matrix, by the labels that both carry.
package match

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/retrodict/retrodict/dataset"
	"github.com/retrodict/retrodict/internal/cell"
)

// Pairing says which row of a matrix each reading has.
type Pairing struct {
	// RowOf holds the row of each reading, or -1.
	RowOf []int
	// Spare lists the rows that match no reading.
	Spare []int
}

// Rows pairs readings and rows by station or position, time, height and kind. It returns nil when the two
// share neither places nor times, or are one table.
func Rows(matrix *dataset.Array, matrixName string, readings *dataset.Measurements, readingsName string) (*Pairing, error) {
	labels := matrix.Rows
	if labels == nil || labels == readings || len(readings.Value) == 0 {
		return nil, nil
	}
	rowKey, readingKey := sharedKeys(labels.Details, readings.Details)
	if rowKey == nil {
		return nil, nil
	}
	height, p := matrix.Shape[0], &Pairing{RowOf: make([]int, len(readings.Value))}
	inOrder := height == len(p.RowOf)
	for i := 0; i < height && inOrder; i++ {
		p.RowOf[i], inOrder = i, rowKey(i) == readingKey(i)
	}
	if inOrder {
		return p, nil
	}
	// The readings are indexed, not the rows, of which a forecast's grid has millions.
	first := make(map[key]int, len(p.RowOf))
	for i := range slices.Backward(p.RowOf) {
		first[readingKey(i)], p.RowOf[i] = i, -1
	}
	for row := range height {
		switch i, wanted := first[rowKey(row)]; {
		case !wanted:
			p.Spare = append(p.Spare, row)
		case p.RowOf[i] < 0:
			p.RowOf[i] = row
		case !sameRows(matrix, p.RowOf[i], row):
			return nil, fmt.Errorf("%s: %s and %s differ, but both match %s of %s; label the rows of both files with station and start, or put them in one order",
				matrixName, Place(labels, p.RowOf[i]), Place(labels, row), Label(readings, i), readingsName)
		}
	}
	if len(p.Spare) == height {
		return nil, fmt.Errorf("no row of %s matches a reading of %s: the first row is %s, and the first reading %s; check the stations' names and the time zone",
			matrixName, readingsName, Label(labels, 0), Label(readings, 0))
	}
	for i := range p.RowOf { // a repeated reading shares its row
		p.RowOf[i] = p.RowOf[first[readingKey(i)]]
	}
	return p, nil
}

func sameRows(matrix *dataset.Array, a, b int) bool {
	width := len(matrix.Data) / matrix.Shape[0]
	return matrix.Data != nil && slices.Equal(matrix.Data[a*width:][:width], matrix.Data[b*width:][:width])
}

// key holds the labels that a matrix and a table share.
type key struct {
	station    string
	start, end int64
	height     uint32
	kind       int32
}

// sharedKeys returns the keys of both sides, made of the labels that both have.
func sharedKeys(rows, readings dataset.Details) (rowKey, readingKey func(i int) key) {
	if rows.Station == nil || readings.Station == nil {
		rows.Station, readings.Station = StationsByPosition(rows), StationsByPosition(readings)
	}
	byStation, byTime := rows.Station != nil && readings.Station != nil, rows.Start != nil && readings.Start != nil
	if !byStation && !byTime {
		return nil, nil
	}
	byEnd := byTime && hasPeriods(rows) && hasPeriods(readings)
	byHeight := rows.Height != nil && readings.Height != nil && hasSeveralInlets(rows)
	if byStation {
		readings.Station = spellAs(rows.Station, readings.Station)
	}
	kindOf := sharedKinds(rows, readings)
	keys := func(d dataset.Details) func(int) key {
		return func(i int) (k key) {
			if byStation {
				k.station = d.Station[i]
			}
			if byTime {
				k.start = d.Start[i].UnixMilli()
			}
			if byEnd {
				k.end = d.End[i].UnixMilli()
			}
			if byHeight && !math.IsNaN(d.Height[i]) {
				k.height = math.Float32bits(float32(d.Height[i]))
			}
			if kindOf != nil {
				k.kind = kindOf[d.Kind[i]]
			}
			return k
		}
	}
	return keys(rows), keys(readings)
}

// hasSeveralInlets reports whether some station samples at more than one height, as a tower does.
func hasSeveralInlets(d dataset.Details) bool {
	heights := map[string]float64{}
	for i, station := range d.Station {
		if known, seen := heights[station]; seen && cmp.Compare(known, d.Height[i]) != 0 {
			return true
		}
		heights[station] = d.Height[i]
	}
	return false
}

// spellAs returns the stations as the known ones spell them. A spreadsheet turns 0306 into 306, and people change the case.
func spellAs(known, stations []string) []string {
	loosely := func(s string) string { return strings.TrimLeft(strings.TrimSuffix(cell.Fold(s), ".0"), "0") }
	exact, loose := map[string]bool{}, map[string]string{}
	for _, s := range known {
		exact[s] = true
	}
	stations = slices.Clone(stations)
	for i, s := range stations {
		if exact[s] {
			continue
		}
		if len(loose) == 0 {
			for _, name := range slices.Compact(slices.Clone(known)) {
				loose[loosely(name)] = name
			}
		}
		stations[i] = cmp.Or(loose[loosely(s)], s)
	}
	return stations
}

// sharedKinds numbers the kinds of both sides, by those of medium, species and unit that both state.
func sharedKinds(rows, readings dataset.Details) map[dataset.Kind]int32 {
	if rows.Kind == nil || readings.Kind == nil {
		return nil
	}
	ours, _ := rows.Kinds(len(rows.Kind))
	theirs, _ := readings.Kinds(len(readings.Kind))
	both := func(states func(dataset.Kind) bool) bool {
		return slices.ContainsFunc(ours, states) && slices.ContainsFunc(theirs, states)
	}
	numbers, ofKind := map[dataset.Kind]int32{}, map[dataset.Kind]int32{}
	byMedium := both(func(k dataset.Kind) bool { return k.Medium != "" })
	bySpecies := both(func(k dataset.Kind) bool { return k.Species != "" })
	byUnit := both(func(k dataset.Kind) bool { return k.Unit != "" })
	for _, kind := range slices.Concat(ours, theirs) {
		var shared dataset.Kind
		if byMedium {
			shared.Medium = kind.Medium
		}
		if bySpecies {
			shared.Species = cell.SpeciesKey(kind.Species)
		}
		if byUnit {
			shared.Unit = cell.UnitKey(kind.Unit)
		}
		if numbers[shared] == 0 {
			numbers[shared] = int32(len(numbers) + 1)
		}
		ofKind[kind] = numbers[shared]
	}
	return ofKind
}

// Agree reports whether two kinds are alike in all that both state.
func Agree(a, b dataset.Kind) bool {
	alike := func(s, t string) bool { return s == "" || t == "" || s == t }
	return alike(a.Medium, b.Medium) && alike(cell.SpeciesKey(a.Species), cell.SpeciesKey(b.Species)) && alike(cell.UnitKey(a.Unit), cell.UnitKey(b.Unit))
}
