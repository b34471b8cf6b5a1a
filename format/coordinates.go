package format

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/retrodict/retrodict/dataset"
	"github.com/retrodict/retrodict/format/netcdf"
	"github.com/retrodict/retrodict/internal/cell"
)

// Attribute returns the text, or the numbers, of an attribute of a NetCDF or HDF5 variable, or of the file itself
// for an empty name. Both are empty if there is none.
func (f *File) Attribute(name, attribute string) (text string, numbers []float64) {
	file, ok := f.content.(*netcdf.File)
	if !ok {
		return "", nil
	}
	if exact, err := f.resolve(name); name != "" && err == nil {
		name = exact
	}
	return file.Attribute(name, attribute)
}

// Coordinate reads a vector as the positions along an axis: Times if it holds dates, Labels if it holds other text, and
// otherwise Values. The variable that its "bounds" attribute names gives Bounds, or the starts of the steps.
func (f *File) Coordinate(ctx context.Context, name string) (dataset.Dimension, error) {
	v, err := f.Variable(ctx, name)
	if err != nil {
		return dataset.Dimension{}, err
	}
	if dataset.Rank(v.Shape) > 1 {
		return dataset.Dimension{}, fmt.Errorf("%s: the array is %s, where coordinates are one row or one column", f.Spec(v.Name), dataset.ShapeString(v.Shape))
	}
	array, err := f.bareArray(ctx, v.Name)
	if err != nil {
		return dataset.Dimension{}, err
	}
	group, base := BaseName(v.Name)
	axis := dataset.Dimension{Name: base, Size: len(array.Data) + len(array.Words)}
	if array.Type == dataset.Text {
		if axis.Times, _, err = cell.ParseTimes(array.Words); err != nil || slices.ContainsFunc(axis.Times, time.Time.IsZero) {
			axis.Times, axis.Labels = nil, array.Words
		}
		return axis, nil
	}
	if edges, _ := f.Attribute(v.Name, "bounds"); edges != "" {
		if bounds, err := f.bareArray(ctx, group+edges); err == nil && len(bounds.Data) == 2*axis.Size && slices.Equal(bounds.Shape, []int{axis.Size, 2}) {
			for pair := range slices.Chunk(bounds.Data, 2) {
				axis.Bounds = append(axis.Bounds, [2]float64{min(pair[0], pair[1]), max(pair[0], pair[1])})
			}
		}
	}
	if !cell.HasOrigin(array.Unit) {
		axis.Values, axis.Unit = array.Data, array.Unit
		return axis, nil
	}
	numbers := array.Data
	for i, pair := range axis.Bounds {
		if numbers[i] = pair[0]; i == axis.Size-1 {
			numbers = append(numbers, pair[1])
		}
	}
	times, err := f.times(v.Name, &dataset.Array{Data: numbers, Unit: array.Unit})
	if err != nil {
		return dataset.Dimension{}, fmt.Errorf("%s: %w", f.Spec(v.Name), err)
	}
	if axis.Times, axis.Bounds = times[:axis.Size], nil; len(times) > axis.Size {
		axis.Step = times[axis.Size].Sub(times[axis.Size-1])
	}
	return axis, nil
}

// axesOf names the axes of a NetCDF variable, and gives them the coordinates that can be read. It returns nil if they have no names.
func (f *File) axesOf(ctx context.Context, name string, shape []int) []dataset.Dimension {
	file, ok := f.content.(*netcdf.File)
	if !ok {
		return nil
	}
	names := file.Dimensions(name)
	if strings.Join(names, "") == "" || len(names) != len(shape) {
		return nil
	}
	axes := make([]dataset.Dimension, len(shape))
	for i, dimension := range names {
		// A dimension is seen from its own group and from those within it.
		for group := name; dimension != "" && group != ""; {
			group = group[:strings.LastIndex(strings.TrimSuffix(group, "/"), "/")+1]
			if slices.Equal(file.Dimensions(group+dimension), names[i:i+1]) {
				if axis, err := f.Coordinate(ctx, group+dimension); err == nil && axis.Size == shape[i] {
					axes[i] = axis
				}
				break
			}
		}
		axes[i].Name, axes[i].Size = dimension, shape[i]
	}
	return axes
}

// Times reads an array of dates: text, NumPy's datetime64, or numbers with CF units. A missing entry is the zero time.
func (f *File) Times(ctx context.Context, name string) ([]time.Time, error) {
	name, err := f.resolve(name)
	if err != nil {
		return nil, err
	}
	array, err := f.bareArray(ctx, name)
	if err != nil {
		return nil, err
	}
	times, undated, err := f.timesOfReadings(name, array)
	if undated {
		times, err = f.times(name, array)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", f.Spec(name), err)
	}
	return times, nil
}

// times reads numbers whose unit counts from a date.
func (f *File) times(name string, array *dataset.Array) ([]time.Time, error) {
	calendar, _ := f.Attribute(name, "calendar")
	return cell.FromCF(array.Data, array.Unit, calendar)
}

// timesOfReadings reads an array as dates or, if it has no origin, as undated numbers.
func (f *File) timesOfReadings(name string, array *dataset.Array) (times []time.Time, undated bool, err error) {
	if array.Type == dataset.Text {
		times, at, err := cell.ParseTimes(array.Words)
		if err != nil {
			return nil, false, fmt.Errorf("entry %d: %w", at+1, err)
		}
		return times, false, nil
	}
	times, undated = cell.FromNumbers(array.Data)
	_, isLength := cell.TimeUnit(array.Unit)
	if array.Unit == "" || array.Unit == "1" || isLength && undated || !slices.ContainsFunc(array.Data, func(v float64) bool { return !math.IsNaN(v) }) {
		return times, undated, nil
	}
	times, err = f.times(name, array)
	return times, false, err
}
