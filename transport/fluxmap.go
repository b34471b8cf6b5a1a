package transport

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/retrodict/retrodict/dataset"
	"github.com/retrodict/retrodict/linop"
)

// MapLayout says what the unknowns of a map are. The zero value has a steady flux in each cell of the runs.
type MapLayout struct {
	// Step, if above 0, gives each cell a flux of its own in each period of that length. Periods of whole hours count from midnight UTC.
	Step time.Duration
	// Coarsen joins so many cells along each axis into one. 0 joins none.
	Coarsen int
}

// MapMatrix builds the sparse labelled matrix of a map of surface fluxes from one field for each reading, as [Fields.Mean] and
// [Fields.Member] return them. Its unknowns are per m² and second, released into the lowest layer.
func (f *Fields) MapMatrix(fields []Field, layout MapLayout) (*dataset.Array, error) {
	if species, _ := f.species(); len(species) > 1 {
		return nil, fmt.Errorf("a map is of one species, and the readings have %s; choose one", strings.Join(species, ", "))
	}
	if layout.Coarsen < 0 || layout.Step < 0 || len(fields) != len(f.Runs) {
		return nil, errors.New("a map needs one field for each reading, and neither its step nor its coarsening may be negative")
	}
	join := max(1, layout.Coarsen)
	east, north := dataset.Dimension{Name: dataset.Lon}, dataset.Dimension{Name: dataset.Lat}
	if f.Metres {
		east, north = dataset.Dimension{Name: dataset.X, Unit: "m"}, dataset.Dimension{Name: dataset.Y, Unit: "m"}
	}
	east, north = joined(east, f.X, join), joined(north, f.Y, join)
	matrix := &dataset.Array{Axes: []dataset.Dimension{{Size: len(fields)}, north, east}, Rows: labelsOf(f.Readings)}
	if f.Unit != "" {
		matrix.Unit = strings.TrimSuffix(f.Unit, "/s") + "/(m² s)"
	}
	periods, err := f.mapPeriods(layout.Step)
	if err != nil {
		return nil, err
	}
	cells := east.Size * north.Size
	if cells*max(1, len(periods)) > dataset.MaxSparseSide {
		return nil, dataset.TooLarge("the map would have %d unknowns, past the limit of %d; join cells, or take longer steps", cells*max(1, len(periods)), dataset.MaxSparseSide)
	}
	if periods != nil {
		steps := dataset.Dimension{Name: dataset.Time, Size: len(periods), Step: layout.Step}
		for _, p := range periods {
			steps.Times = append(steps.Times, p.Start)
		}
		matrix.Axes = slices.Insert(matrix.Axes, 1, steps)
	}
	areas, columnOf := make([]float64, f.Cells()), make([]int32, f.Cells())
	for cell := range areas {
		areas[cell], columnOf[cell] = f.Area(cell), int32(cell/len(f.X)/join*east.Size+cell%len(f.X)/join)
	}
	sparse := &linop.Sparse{Rows: len(fields), Cols: cells * max(1, len(periods)), RowStart: []int{0}}
	row, touched := make([]float64, sparse.Cols), []int32(nil)
	add := func(plane Plane, offset int, seconds float64) {
		for k, cell := range plane.Cells {
			column := columnOf[cell] + int32(offset)
			if row[column] == 0 {
				touched = append(touched, column)
			}
			row[column] += float64(plane.Values[k]) * areas[cell] * seconds
		}
	}
	for _, field := range fields {
		for _, plane := range field {
			switch {
			case plane.Layer > 0:
			case f.Steps == nil:
				add(plane, 0, 1)
			case periods == nil:
				add(plane, 0, f.Steps[plane.Step].Length().Seconds())
			default:
				step := f.Steps[plane.Step]
				overlapping(periods, step, func(p int) { add(plane, p*cells, shareIn(step, periods[p])*step.Length().Seconds()) })
			}
		}
		slices.Sort(touched)
		for _, column := range touched {
			if row[column] != 0 {
				sparse.Columns, sparse.Values, row[column] = append(sparse.Columns, column), append(sparse.Values, row[column]), 0
			}
		}
		sparse.RowStart, touched = append(sparse.RowStart, len(sparse.Values)), touched[:0]
	}
	matrix.Shape, matrix.Stored = []int{sparse.Rows, sparse.Cols}, sparse
	return matrix, nil
}

// joined gives an axis the centres of groups of so many cells. The last group may be smaller.
func joined(axis dataset.Dimension, centres []float64, join int) dataset.Dimension {
	for group := range slices.Chunk(centres, join) {
		axis.Values = append(axis.Values, tidy((group[0]+group[len(group)-1])/2))
	}
	axis.Size = len(axis.Values)
	return axis
}

// tidy drops the digits that arithmetic added to a coordinate.
func tidy(v float64) float64 { return math.Round(v*1e8) / 1e8 }

func (f *Fields) mapPeriods(length time.Duration) (periods []dataset.Period, err error) {
	if length == 0 {
		return nil, nil
	}
	if f.Steps == nil || f.Undated {
		return nil, errors.New("the fields do not resolve the dates of release, so the map can have no steps")
	}
	steps := f.stepsBeforeLastSample()
	if own := stepLength(steps); length < own {
		return nil, fmt.Errorf("the map's step is shorter than that of the runs, %s", inDaysOrHours(own.Seconds()))
	}
	for start := steps[0].Start.Truncate(min(length, 24*time.Hour)); start.Before(steps[len(steps)-1].End); start = start.Add(length) {
		periods = append(periods, dataset.Period{Start: start, End: start.Add(length)})
	}
	return periods, nil
}
