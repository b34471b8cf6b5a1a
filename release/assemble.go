package release

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/retrodict/retrodict"
	"github.com/retrodict/retrodict/dataset"
	"github.com/retrodict/retrodict/internal/english"
	"github.com/retrodict/retrodict/internal/match"
	"github.com/retrodict/retrodict/internal/table"
)

// Part is an array, and what messages call it.
type Part struct {
	*dataset.Array
	Name string
}

// Parts are the arrays and readings that make up a case. Only Matrix is required.
type Parts struct {
	// Matrix has the readings on its first axis, and the unknowns on one or several more.
	Matrix Part
	// Measurements may be nil when the matrix is a table whose last column holds them.
	Measurements     *dataset.Measurements
	MeasurementsName string
	// FirstGuess, Truth and Regions hold one value an unknown, as a list or in the unknowns' shape. One in the shape
	// of their map serves every step. Steps of species may also come as one row a step and one column a species.
	FirstGuess, Truth, Regions Part
	Ensemble                   []Part
	// Axes, Species and Interleaved describe the columns, as in a Problem. A matrix with named axes or labelled
	// columns needs none of them, and one with an axis for each of Axes needs no sizes.
	Axes        []dataset.Dimension
	Species     []string
	Interleaved bool
	// Coordinates serve those axes of the same name and size that have none.
	Coordinates []dataset.Dimension
}

// Assemble makes a case of its parts, which it does not change but may share memory with. Readings match rows of
// the matrix by station, time and kind where both carry them, and otherwise by order. Readings without a row are
// left out, and rows without a reading go to Unread, each with a note. Column headers such as
// "Cs-137 height=0..500m 2020-04-01T03:00Z" give the axes.
func Assemble(parts Parts) (*Case, error) {
	if parts.Matrix.Array == nil {
		return nil, errors.New("the case has no matrix")
	}
	c := &Case{}
	matrix, readings := parts.Matrix, parts.Measurements
	matrix.Name = cmp.Or(matrix.Name, "the matrix")
	readingsName := cmp.Or(parts.MeasurementsName, "the measurements")
	if _, err := flatten(matrix.Array).Matrix(); err != nil {
		return nil, fmt.Errorf("%s: %w", matrix.Name, err)
	}
	var err error
	if readings == nil {
		if matrix, readings, err = c.takeLastColumn(matrix); err != nil {
			return nil, err
		}
		readingsName = matrix.Name
	}
	if err := readings.Check(len(readings.Value)); err != nil {
		return nil, fmt.Errorf("%s: %w", readingsName, err)
	}
	for _, warning := range readings.Warnings {
		c.addNote("records_left_out", "%s: %s", readingsName, warning)
	}
	main, err := arrange(matrix, parts, len(readings.Value), nil)
	if err != nil {
		return nil, err
	}
	if main.columns.order != nil {
		c.addNote("columns_sorted", "the columns of %s were sorted by %s, and the results come in that order", matrix.Name, main.columns.axisNames())
	}
	if err := c.takeReadings(main, readings, readingsName); err != nil {
		return nil, err
	}
	c.label(main.columns.Unknowns, parts.Axes != nil)
	if err := c.Validate(); err != nil {
		return nil, fmt.Errorf("%s: %w", matrix.Name, err)
	}
	for _, member := range parts.Ensemble {
		if err := c.addMember(member, main, parts); err != nil {
			return nil, err
		}
	}
	if c.FirstGuess, err = c.profile(parts.FirstGuess, main.columns.order); err != nil {
		return nil, fmt.Errorf("%s: %w", cmp.Or(parts.FirstGuess.Name, "the first guess"), err)
	}
	if c.Truth, err = c.profile(parts.Truth, main.columns.order); err != nil {
		return nil, fmt.Errorf("%s: %w", cmp.Or(parts.Truth.Name, "the truth"), err)
	}
	if c.Regions, err = c.regions(parts.Regions, main.columns.order); err != nil {
		return nil, fmt.Errorf("%s: %w", cmp.Or(parts.Regions.Name, "the regions"), err)
	}
	return c, nil
}

func (c *Case) addNote(code, format string, args ...any) {
	c.Notes = append(c.Notes, retrodict.Warningf(code, format, args...))
}

// takeLastColumn splits a table that is a whole problem.
func (c *Case) takeLastColumn(whole Part) (Part, *dataset.Measurements, error) {
	if whole.Rows != nil && whole.Rows.Value != nil {
		return whole, whole.Rows, nil
	}
	if whole.Rows == nil || len(whole.Shape) != 2 || whole.Shape[1] < 2 {
		return whole, nil, fmt.Errorf("%s holds only one array; name the matrix first and the file of measurements after it", whole.Name)
	}
	rows, cols := whole.Shape[0], whole.Shape[1]-1
	matrix := &dataset.Array{Shape: []int{rows, cols}, Data: make([]float64, 0, rows*cols), Rows: whole.Rows}
	if whole.Columns != nil {
		if table.IsUnknown(whole.Columns[cols]) {
			return whole, nil, fmt.Errorf("%s has no column of readings; name the file of measurements after it", whole.Name)
		}
		matrix.Columns = whole.Columns[:cols]
	}
	readings := *whole.Rows
	for row := range slices.Chunk(whole.Data, cols+1) {
		matrix.Data, readings.Value = append(matrix.Data, row[:cols]...), append(readings.Value, row[cols])
	}
	c.addNote("last_column", `the last column of %s was taken as the readings, since no measurements were named; head it "value" to say so`, whole.Name)
	return Part{matrix, whole.Name}, &readings, nil
}

// takeReadings gives the case the readings that can be used, their rows of the matrix, and the other rows.
func (c *Case) takeReadings(matrix *arranged, given *dataset.Measurements, name string) error {
	pairing, given, err := c.pair(matrix, given, name)
	if err != nil {
		return err
	}
	kept, rows := make([]int, 0, len(given.Value)), make([]int, 0, len(given.Value))
	var missing []int
	for i, v := range given.Value {
		if math.IsNaN(v) {
			missing = append(missing, i)
		} else if row := pairing.RowOf[i]; row >= 0 {
			kept, rows = append(kept, i), append(rows, row)
		}
	}
	if len(kept) == 0 {
		return fmt.Errorf("%s: all readings are missing; check that the right column holds them", name)
	}
	if len(missing) > 0 {
		c.addNote("missing_readings", "%d of %d readings in %s are missing, and take no part in the estimate: %s", len(missing), len(given.Value), name,
			english.Some(len(missing), func(k int) string { return match.Place(given, missing[k]) }))
	}
	readings := given
	if len(kept) < len(given.Value) {
		readings = given.Select(kept)
		for _, i := range kept {
			c.Rows = append(c.Rows, i+1)
		}
	}
	if c.M, err = finiteRows(matrix.Part, matrix.whole, rows); err != nil {
		return err
	}
	c.Y, c.Details, c.ReadingUnit, matrix.read = readings.Value, readings.Details, readings.Unit, rows
	if matrix.Rows != nil {
		match.Fill(&c.Details, matrix.Rows.Details.Select(rows))
	}
	if c.Details.Station == nil {
		c.Details.Station = match.StationsByPosition(c.Details)
	}
	return c.keepUnread(matrix, given, pairing, missing)
}

// pair finds the row of each reading, by labels or else by order. It returns the readings too, since it may add missing ones.
func (c *Case) pair(matrix *arranged, readings *dataset.Measurements, name string) (*match.Pairing, *dataset.Measurements, error) {
	pairing, err := match.Rows(matrix.Array, matrix.Name, readings, name)
	if err != nil {
		return nil, nil, err
	}
	if pairing != nil {
		c.noteUnmatched(matrix.Part, readings, name, pairing)
		return pairing, readings, nil
	}
	height, width := matrix.whole.Dims()
	readings = withEmptyLines(readings, height)
	where := ""
	if lines := readings.Line; len(lines) > 1 {
		where = fmt.Sprintf(" on lines %d to %d", lines[0], lines[len(lines)-1])
	}
	switch count := len(readings.Value); {
	case count != height && count == width:
		return nil, nil, fmt.Errorf("%s is %d × %d, but %s has %d readings: the matrix looks transposed; save it with one row for each reading",
			matrix.Name, height, width, name, count)
	case count != height:
		return nil, nil, fmt.Errorf("%s has %d rows, but %s has %d readings%s; each row needs one reading (write NaN for a missing one)",
			matrix.Name, height, name, count, where)
	}
	pairing = &match.Pairing{RowOf: make([]int, height)}
	for i := range pairing.RowOf {
		pairing.RowOf[i] = i
	}
	return pairing, readings, nil
}

func (c *Case) noteUnmatched(matrix Part, readings *dataset.Measurements, name string, pairing *match.Pairing) {
	var lone []int
	for i, row := range pairing.RowOf {
		if row < 0 && !math.IsNaN(readings.Value[i]) {
			lone = append(lone, i)
		}
	}
	if len(lone) > 0 {
		c.addNote("unmatched_readings", "%d of %d readings in %s left out, with no row in %s: %s", len(lone), len(readings.Value), name, matrix.Name,
			english.Some(len(lone), func(k int) string { return match.Label(readings, lone[k]) }))
	}
	if spare := gaps(matrix.Rows.Details, readings, pairing); len(spare) > 0 {
		c.addNote("unmatched_rows", "%d of %d rows in %s have no reading in %s, and take no part in the estimate: %s", len(spare), matrix.Shape[0], matrix.Name, name,
			english.Some(len(spare), func(k int) string { return match.Label(matrix.Rows, spare[k]) }))
	}
}

// gaps returns the spare rows that may be a slip: those of stations that have readings, up to the latest reading.
// Other places and later times are there to be forecast.
func gaps(rows dataset.Details, readings *dataset.Measurements, pairing *match.Pairing) []int {
	read := map[string]bool{}
	var latest time.Time
	for i, row := range pairing.RowOf {
		if row < 0 || math.IsNaN(readings.Value[i]) {
			continue
		}
		if rows.Station != nil {
			read[rows.Station[row]] = true
		}
		if rows.Start != nil && rows.Start[row].After(latest) {
			latest = rows.Start[row]
		}
	}
	return slices.DeleteFunc(slices.Clone(pairing.Spare), func(row int) bool {
		return rows.Station != nil && !read[rows.Station[row]] || rows.Start != nil && rows.Start[row].After(latest)
	})
}

// withEmptyLines takes the empty lines inside a bare column as missing readings, if that gives it the right length.
// A spreadsheet saves the empty cells of a single column that way.
func withEmptyLines(m *dataset.Measurements, wanted int) *dataset.Measurements {
	count := len(m.Line)
	if count == 0 || count >= wanted || m.Line[count-1]-m.Line[0]+1 != wanted || m.Station != nil || m.Start != nil || m.Lon != nil {
		return m
	}
	spread := make([]int, wanted)
	for i, line := range m.Line {
		spread[line-m.Line[0]] = i
	}
	filled := m.Select(spread)
	for i := range spread {
		if line := m.Line[0] + i; filled.Line[i] != line {
			filled.Value[i], filled.Line[i] = math.NaN(), line
		}
	}
	return filled
}
