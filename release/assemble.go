package release

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/retrodict/retrodict"
	"github.com/retrodict/retrodict/dataset"
)

// Part is an array, and what messages call it.
type Part struct {
	*dataset.Array
	Name string
}

// Parts are the arrays and readings that make up a case. Only Matrix is required.
type Parts struct {
	Matrix Part
	// Measurements may be nil when the matrix is a table whose last column holds them.
	Measurements     *dataset.Measurements
	MeasurementsName string
	// FirstGuess and Truth hold one value an unknown, or one row a step and one column a species.
	FirstGuess, Truth Part
	Ensemble          []Part
	// Species and Interleaved describe the columns, as in a Problem. Labelled columns need neither.
	Species     []string
	Interleaved bool
}

// Assemble makes a case of its parts, which it does not change but may share memory with. Readings match rows of
// the matrix by station and time where both carry them, and otherwise by order. Missing and unmatched readings
// are left out, with a note. Column headers such as "Cs-137 2020-04-01T03:00Z" give the species and the times.
func Assemble(parts Parts) (*Case, error) {
	if parts.Matrix.Array == nil {
		return nil, errors.New("the case has no matrix")
	}
	c := &Case{}
	c.Species, c.Interleaved = parts.Species, parts.Interleaved
	matrix, readings := parts.Matrix, parts.Measurements
	matrix.Name = cmp.Or(matrix.Name, "the matrix")
	readingsName := cmp.Or(parts.MeasurementsName, "the measurements")
	if _, err := matrix.Matrix(); err != nil {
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
	if len(matrix.Shape) == 1 && len(readings.Value) == 1 { // a vector is then the one row
		matrix.Array = &dataset.Array{Shape: []int{1, len(matrix.Data)}, Data: matrix.Data}
	}
	order := columnOrder(matrix.Columns)
	if matrix = inOrder(matrix, order); order != nil {
		c.addNote("columns_sorted", "the columns of %s were sorted by species and then by time, and the results come in that order", matrix.Name)
	}
	whole, err := matrix.Matrix()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", matrix.Name, err)
	}
	if err := c.labelColumns(matrix.Columns); err != nil {
		return nil, fmt.Errorf("%s: %w", matrix.Name, err)
	}
	rows, readings, err := c.pair(matrix, whole, readings, readingsName)
	if err != nil {
		return nil, err
	}
	if c.M, err = finiteRows(matrix, whole, rows); err != nil {
		return nil, err
	}
	c.Y, c.Details, c.ReadingUnit = readings.Value, readings.Details, readings.Unit
	if matrix.Rows != nil {
		fillDetails(&c.Details, matrix.Rows.Details.Select(rows))
	}
	if c.Details.Station == nil {
		c.Details.Station = stationsByPosition(c.Details)
	}
	if err := c.Validate(); err != nil {
		return nil, fmt.Errorf("%s: %w", matrix.Name, err)
	}
	for _, member := range parts.Ensemble {
		if member.Array != nil && member.Columns != nil && c.Times != nil {
			member = inOrder(member, columnOrder(member.Columns))
		} else {
			member = inOrder(member, order)
		}
		if err := c.addMember(member, matrix, whole, rows, readings); err != nil {
			return nil, err
		}
	}
	if c.FirstGuess, err = c.profile(parts.FirstGuess, order); err != nil {
		return nil, fmt.Errorf("%s: %w", cmp.Or(parts.FirstGuess.Name, "the first guess"), err)
	}
	if c.Truth, err = c.profile(parts.Truth, order); err != nil {
		return nil, fmt.Errorf("%s: %w", cmp.Or(parts.Truth.Name, "the truth"), err)
	}
	return c, nil
}

func (c *Case) addNote(code, format string, args ...any) {
	c.Notes = append(c.Notes, retrodict.Warning{Code: code, Message: fmt.Sprintf(format, args...)})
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
		if _, isStep := splitStep(whole.Columns[cols]); isStep {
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

// pair returns the readings that can be used, and the row of the matrix for each.
func (c *Case) pair(matrix Part, whole mat.Matrix, readings *dataset.Measurements, name string) ([]int, *dataset.Measurements, error) {
	height, width := whole.Dims()
	rowOf, err := matchRows(matrix, readings, name)
	if err != nil {
		return nil, nil, err
	}
	if rowOf != nil {
		c.noteUnmatched(matrix, readings, name, rowOf)
	} else {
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
		rowOf = make([]int, height)
		for i := range rowOf {
			rowOf[i] = i
		}
	}
	kept, rows := make([]int, 0, len(rowOf)), make([]int, 0, len(rowOf))
	var missing []int
	for i, v := range readings.Value {
		if math.IsNaN(v) {
			missing = append(missing, i)
		} else if rowOf[i] >= 0 {
			kept, rows = append(kept, i), append(rows, rowOf[i])
		}
	}
	if len(kept) == 0 {
		return nil, nil, fmt.Errorf("%s: all readings are missing; check that the right column holds them", name)
	}
	if len(missing) > 0 {
		c.addNote("missing_readings", "%d of %d readings in %s left out as missing: %s", len(missing), len(readings.Value), name,
			some(len(missing), func(k int) string { return placeOf(readings, missing[k]) }))
	}
	if len(kept) < len(readings.Value) {
		readings = readings.Select(kept)
		for _, i := range kept {
			c.Rows = append(c.Rows, i+1)
		}
	}
	return rows, readings, nil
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

// placeOf says where a reading, or a row of a matrix, lies in its file.
func placeOf(m *dataset.Measurements, i int) string {
	if m != nil && m.Line != nil && (len(m.Line) < 2 || m.Line[0] != m.Line[1]) {
		return fmt.Sprintf("line %d", m.Line[i])
	}
	return fmt.Sprintf("row %d", i+1)
}

// fillDetails takes from the labels of the matrix what the readings do not say.
func fillDetails(d *dataset.Details, labels dataset.Details) {
	if d.Station == nil {
		d.Station = labels.Station
	}
	if d.Lon == nil || d.Lat == nil {
		d.Lon, d.Lat = labels.Lon, labels.Lat
	}
	if d.Start == nil || !hasPeriods(*d) && hasPeriods(labels) {
		d.Start, d.End, d.Undated = labels.Start, labels.End, labels.Undated
	}
}

// stationsByPosition names each reading's station after its place, such as "48.7964N 16.4753E".
func stationsByPosition(d dataset.Details) []string {
	if d.Lon == nil || len(d.Lon) != len(d.Lat) {
		return nil
	}
	stations, named := make([]string, len(d.Lon)), map[[2]float64]string{}
	degrees := func(v float64, positive, negative string) string {
		if v < 0 {
			positive = negative
		}
		return fmt.Sprint(math.Round(math.Abs(v)*1e5)/1e5, positive)
	}
	for i, lon := range d.Lon {
		place := [2]float64{lon, d.Lat[i]}
		if stations[i] = named[place]; stations[i] == "" && !math.IsNaN(lon+d.Lat[i]) {
			stations[i] = degrees(d.Lat[i], "N", "S") + " " + degrees(lon, "E", "W")
			named[place] = stations[i]
		}
	}
	return stations
}

// addMember adds a further matrix. Its rows match the readings by its own labels, or else lie as the main matrix's do.
func (c *Case) addMember(member, main Part, mainMatrix mat.Matrix, rows []int, readings *dataset.Measurements) error {
	member.Name = cmp.Or(member.Name, "an ensemble matrix")
	if member.Array == nil {
		return fmt.Errorf("%s is missing", member.Name)
	}
	whole, err := member.Matrix()
	if err != nil {
		return fmt.Errorf("%s: %w", member.Name, err)
	}
	labelled := *readings
	labelled.Details = c.Details
	own, err := matchRows(member, &labelled, "the measurements")
	if err != nil {
		return err
	}
	height, width := whole.Dims()
	mainHeight, mainWidth := mainMatrix.Dims()
	if width != mainWidth || own == nil && height != mainHeight {
		return fmt.Errorf("%s is %d × %d, but %s is %d × %d; all matrices of an ensemble need the same rows and columns",
			member.Name, height, width, main.Name, mainHeight, mainWidth)
	}
	if i := slices.Index(own, -1); i >= 0 {
		return fmt.Errorf("%s has no row for %s; all matrices of an ensemble need the same rows", member.Name, labelOf(&labelled, i))
	}
	if own != nil {
		rows = own
	}
	columns := &Case{Problem: retrodict.Problem{Species: c.Species, Interleaved: c.Interleaved}}
	if err := columns.labelColumns(member.Columns); err != nil {
		return fmt.Errorf("%s: %w", member.Name, err)
	}
	if c.Times != nil && columns.Times != nil && (!slices.Equal(columns.Times, c.Times) || !slices.Equal(columns.Species, c.Species) || columns.Interleaved != c.Interleaved) {
		return fmt.Errorf("%s has other species or times than %s, or has them in another order; give it the same columns", member.Name, main.Name)
	}
	selected, err := finiteRows(member, whole, rows)
	c.Ensemble = append(c.Ensemble, selected)
	return err
}
