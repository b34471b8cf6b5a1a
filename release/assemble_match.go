package release

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/retrodict/retrodict/dataset"
	"github.com/retrodict/retrodict/internal/cell"
)

// rowKey holds the labels that a matrix and a table share.
type rowKey struct {
	station, species string
	start, end       int64
}

func hasPeriods(d dataset.Details) bool { return d.End != nil && !slices.Equal(d.Start, d.End) }

// matchRows returns the row of the matrix for each reading, -1 where there is none. It returns nil when the two
// share no labels, or are one table.
func matchRows(matrix Part, readings *dataset.Measurements, name string) ([]int, error) {
	labels := matrix.Rows
	if labels == nil || labels == readings {
		return nil, nil
	}
	rowKeys, readingKeys := sharedKeys(labels, readings)
	if rowKeys == nil {
		return nil, nil
	}
	rowOf := make([]int, len(readingKeys))
	if slices.Equal(rowKeys, readingKeys) {
		for i := range rowOf {
			rowOf[i] = i
		}
		return rowOf, nil
	}
	rows := make(map[rowKey][]int, len(rowKeys))
	for row, key := range rowKeys {
		rows[key] = append(rows[key], row)
	}
	for i, key := range readingKeys {
		rowOf[i] = -1
		if candidates := rows[key]; len(candidates) > 0 {
			// A repeated reading shares its row, but two different rows cannot share a label.
			if other := firstUnlike(matrix.Array, candidates); other >= 0 {
				return nil, fmt.Errorf("%s: %s and %s differ, but both match %s of %s; label the rows of both files with station and start, or put them in one order",
					matrix.Name, placeOf(labels, candidates[0]), placeOf(labels, other), labelOf(readings, i), name)
			}
			rowOf[i], rows[key] = candidates[0], candidates[:1]
		}
	}
	if slices.Max(rowOf) < 0 {
		return nil, fmt.Errorf("no row of %s matches a reading of %s: the first row is %s, and the first reading %s; check the stations' names and the time zone",
			matrix.Name, name, labelOf(labels, 0), labelOf(readings, 0))
	}
	return rowOf, nil
}

// firstUnlike returns the first of some rows that differs from the others, or -1.
func firstUnlike(matrix *dataset.Array, rows []int) int {
	for _, row := range rows[1:] {
		if matrix.Data == nil {
			return row
		}
		width := len(matrix.Data) / matrix.Shape[0]
		if !slices.Equal(matrix.Data[row*width:][:width], matrix.Data[rows[0]*width:][:width]) {
			return row
		}
	}
	return -1
}

// sharedKeys returns the keys of both sides, made of the labels that both have.
func sharedKeys(labels, readings *dataset.Measurements) (rowKeys, readingKeys []rowKey) {
	rowStations, stations := labels.Station, readings.Station
	if rowStations == nil || stations == nil {
		rowStations, stations = stationsByPosition(labels.Details), stationsByPosition(readings.Details)
	}
	byStation, byTime := rowStations != nil && stations != nil, labels.Start != nil && readings.Start != nil
	byEnd := byTime && hasPeriods(labels.Details) && hasPeriods(readings.Details)
	bySpecies := labels.Species != nil && readings.Species != nil
	if !byStation && !byTime || len(readings.Value) == 0 {
		return nil, nil
	}
	// A spreadsheet turns station 0306 into 306, and people change the case. Exact names come first.
	exact, loose := map[string]bool{}, map[string]string{}
	looseName := func(s string) string { return strings.TrimLeft(strings.TrimSuffix(cell.Fold(s), ".0"), "0") }
	for _, s := range rowStations {
		if !exact[s] {
			exact[s], loose[looseName(s)] = true, s
		}
	}
	keys := func(m *dataset.Measurements, stations []string) []rowKey {
		keys := make([]rowKey, max(len(stations), len(m.Start)))
		for i := range keys {
			if byStation {
				if keys[i].station = stations[i]; !exact[stations[i]] {
					keys[i].station = cmp.Or(loose[looseName(stations[i])], stations[i])
				}
			}
			if byTime {
				keys[i].start = m.Start[i].UnixMilli()
			}
			if byEnd {
				keys[i].end = m.End[i].UnixMilli()
			}
			if bySpecies {
				keys[i].species = speciesKey(m.Species[i])
			}
		}
		return keys
	}
	return keys(labels, rowStations), keys(readings, stations)
}

func (c *Case) noteUnmatched(matrix Part, readings *dataset.Measurements, name string, rowOf []int) {
	rowKeys, _ := sharedKeys(matrix.Rows, readings)
	used := map[rowKey]bool{}
	var lone, spare []int
	for i, row := range rowOf {
		if row >= 0 {
			used[rowKeys[row]] = true
		} else if !math.IsNaN(readings.Value[i]) {
			lone = append(lone, i)
		}
	}
	for row, key := range rowKeys {
		if !used[key] {
			spare = append(spare, row)
		}
	}
	if len(lone) > 0 {
		c.addNote("unmatched_readings", "%d of %d readings in %s left out, with no row in %s: %s", len(lone), len(rowOf), name, matrix.Name,
			some(len(lone), func(k int) string { return labelOf(readings, lone[k]) }))
	}
	if len(spare) > 0 {
		c.addNote("unmatched_rows", "%d of %d rows in %s left out, with no reading in %s: %s", len(spare), len(rowKeys), matrix.Name, name,
			some(len(spare), func(k int) string { return labelOf(matrix.Rows, spare[k]) }))
	}
}

// labelOf describes a reading or a row, as "S001 at 2020-04-01T03:00Z (line 7)".
func labelOf(m *dataset.Measurements, i int) string {
	var words []string
	if m.Station != nil {
		words = append(words, cell.Excerpt(m.Station[i]))
	}
	if m.Start != nil && m.Undated {
		words = append(words, fmt.Sprint("at ", dataset.UndatedNumber(m.Start[i])))
	} else if m.Start != nil && !m.Start[i].IsZero() {
		words = append(words, "at "+cell.Stamp(m.Start[i]))
	}
	return strings.Join(append(words, "("+placeOf(m, i)+")"), " ")
}
