package transport

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/retrodict/retrodict/dataset"
	"github.com/retrodict/retrodict/format"
	"github.com/retrodict/retrodict/internal/match"
)

// readArrays reads bare arrays, each a member of the ensemble, whose values are per unit released.
func (l *loader) readArrays(ctx context.Context, specs []string) (err error) {
	names, err := axisNames(l.Axes)
	if err != nil {
		return err
	}
	l.parts = make([][]part, len(l.dropped))
	for i := range l.parts {
		l.parts[i] = []part{{weight: 1}}
		if species := l.kinds.at(i).Species; l.Species != "" && species != "" && !sameSpecies(species, l.Species) {
			l.dropped[i] = otherSpecies
		}
	}
	l.fields.Unit = ""
	for k, spec := range specs {
		grid, err := l.readArray(ctx, spec, names)
		if err != nil {
			return err
		}
		if first := &l.fields.Grid; k == 0 {
			*first = grid
		} else if !slices.Equal(grid.X, first.X) || !slices.Equal(grid.Y, first.Y) || !slices.Equal(grid.Tops, first.Tops) || !slices.Equal(grid.Steps, first.Steps) {
			return fmt.Errorf("%s and %s differ in their grids or time steps; give arrays with the same coordinates", specs[0], spec)
		}
		if l.Progress != nil {
			l.Progress(float64(k+1) / float64(len(specs)))
		}
	}
	if l.Steady {
		l.fields.Steps = nil
	}
	l.fields.Rows, err = l.notes.keptRows(l.at, l.dropped)
	return err
}

// spellings lists the names that the coordinates of an axis may have in a file.
var spellings = map[string][]string{
	dataset.Time: {"time", "times"}, dataset.Height: {"height", "heights", "z"},
	dataset.Lat: {"lat", "latitude"}, dataset.Lon: {"lon", "longitude"}, dataset.Y: {"y"}, dataset.X: {"x"},
}

func axisNames(given []string) (names []string, err error) {
	for _, word := range given {
		name, _, _ := strings.Cut(strings.ToLower(word), "=") // the array has the sizes
		name = strings.TrimSpace(name)
		for axis, words := range spellings {
			if slices.Contains(words, name) {
				name = axis
			}
		}
		if spellings[name] == nil || slices.Contains(names, name) {
			return nil, fmt.Errorf("%q is not an axis of a field, or comes twice; choose from time, height, and lat and lon or y and x", word)
		}
		names = append(names, name)
	}
	plane := slices.Sorted(slices.Values(slices.DeleteFunc(slices.Clone(names), func(name string) bool { return name == dataset.Time || name == dataset.Height })))
	if both := strings.Join(plane, ","); both != "lat,lon" && both != "x,y" {
		return nil, fmt.Errorf("the axes %s are no map; a field needs lat and lon, or y and x", strings.Join(given, ","))
	}
	return names, nil
}

func (l *loader) readArray(ctx context.Context, spec string, names []string) (grid Grid, err error) {
	path, name := format.Split(spec)
	file, err := format.Open(ctx, path)
	if err != nil {
		return grid, err
	}
	defer file.Close()
	if name == "" && file.IsRun() {
		return grid, fmt.Errorf("%s: a transport run has axes of its own; name axes only for a bare array", path)
	}
	if fitting := file.Filter(func(v dataset.Variable) bool { return v.Type.Numeric() && len(v.Shape) == len(names)+1 }); name == "" && len(fitting) == 1 {
		name = fitting[0].Name
	}
	v, err := file.Variable(ctx, name)
	if err != nil {
		return grid, err
	}
	if len(v.Shape) != len(names)+1 || v.Shape[0] != len(l.parts) || slices.Contains(v.Shape, 0) {
		return grid, fmt.Errorf("%s is %s, where an axis for the %d readings and then %s are needed", spec, dataset.ShapeString(v.Shape), len(l.parts), strings.Join(names, ", "))
	}
	orders := map[string][]int{}
	for k, axis := range names {
		if orders[axis], err = readCoordinate(ctx, file, axis, v.Shape[k+1], len(l.parts), &grid); err != nil {
			return grid, fmt.Errorf("%s: the axis %s: %w", spec, axis, err)
		}
	}
	layers := grid.Layers()
	if err := checkCells(spec, len(grid.X), len(grid.Y)); err != nil {
		return grid, err
	}
	if size, err := dataset.Count(v.Shape[1:]); err != nil || size > math.MaxInt32 {
		return grid, dataset.TooLarge("%s: one reading's field has more than %d numbers, which is the limit", spec, math.MaxInt32)
	}
	strides := map[string]int{dataset.Lon: 1, dataset.X: 1, dataset.Lat: len(grid.X), dataset.Y: len(grid.X), dataset.Height: grid.Cells(), dataset.Time: grid.Cells() * layers}
	// places holds where each entry of a reading's block belongs, in the order of step, layer, row and column.
	places := []int32{0}
	for _, axis := range names {
		longer := make([]int32, 0, len(places)*len(orders[axis]))
		for _, place := range places {
			for _, position := range orders[axis] {
				if place == repeated || position == repeated {
					longer = append(longer, repeated)
				} else {
					longer = append(longer, place+int32(position*strides[axis]))
				}
			}
		}
		places = longer
	}
	if l.Layers > 0 && l.Layers < layers {
		grid.Tops = grid.Tops[:l.Layers]
	}
	together := max(1, (1<<20)/len(places))
	for first := 0; first < len(l.parts); first += together {
		start, shape := make([]int, len(v.Shape)), slices.Clone(v.Shape)
		start[0], shape[0] = first, min(together, len(l.parts)-first)
		block, err := file.Block(ctx, v.Name, start, shape)
		if err = cmp.Or(ctx.Err(), err); err != nil {
			return grid, err
		}
		for k := range shape[0] {
			r := &receptor{path: spec, uses: 1, Receptor: dataset.Receptor{Tracer: dataset.Tracer{Decay: math.NaN()}, Lon: math.NaN(), Steps: grid.Steps}}
			if r.field, err = sparseField(block[k*len(places):][:len(places)], places, &grid, layers); err != nil {
				return grid, fmt.Errorf("%s: the field of %s %w", spec, match.Label(l.at, first+k), err)
			}
			l.parts[first+k][0].members = append(l.parts[first+k][0].members, r)
		}
	}
	return grid, nil
}

// repeated is the place of a global grid's last column, where that repeats its first.
const repeated = -1

func sparseField(values []float64, places []int32, grid *Grid, layers int) (field Field, err error) {
	var all Plane
	for k, value := range values {
		if !(math.Abs(value) <= math.MaxFloat32) {
			return nil, dataset.Malformed("holds %v; give finite numbers, with 0 where a release would not be seen", value)
		} else if float32(value) != 0 && places[k] != repeated {
			all.Cells, all.Values = append(all.Cells, places[k]), append(all.Values, float32(value))
		}
	}
	all.sort()
	dataset.SplitPlanes(all.Cells, all.Values, grid.Cells(), func(plane int, cells []int32, values []float32) {
		if plane%layers < grid.Layers() {
			field = append(field, Plane{plane / layers, plane % layers, cells, values})
		}
	})
	return field, nil
}

// readCoordinate sets one axis of a grid from the variable of its name, and returns the position of each entry once they rise.
// Without such a variable, x and y count cells, and steps have no dates.
func readCoordinate(ctx context.Context, file *format.File, axis string, size, readings int, grid *Grid) (order []int, err error) {
	found := file.Filter(func(v dataset.Variable) bool {
		_, base := format.BaseName(v.Name)
		count, _ := dataset.Count(v.Shape)
		// Variables such as "y" and "time" may describe the readings instead.
		return slices.Contains(spellings[axis], strings.ToLower(base)) && (count == size || count != readings)
	})
	var coordinate dataset.Dimension
	switch {
	case len(found) > 0:
		if coordinate, err = file.Coordinate(ctx, found[0].Name); err != nil {
			return nil, err
		}
		if coordinate.Size != size || coordinate.Labels != nil || coordinate.Times != nil && axis != dataset.Time {
			return nil, fmt.Errorf("the variable %s must hold its %d coordinates", found[0].Name, size)
		}
	case axis == dataset.Time || axis == dataset.X || axis == dataset.Y:
		for k := range size {
			coordinate.Values = append(coordinate.Values, float64(k))
		}
	default:
		return nil, fmt.Errorf("its coordinates are missing; save a variable %q beside the array, as in an npz or NetCDF file", axis)
	}
	values := slices.Clone(coordinate.Values)
	for _, t := range coordinate.Times {
		values = append(values, float64(t.UnixMilli()))
	}
	for k := 1; axis == dataset.Lon && k < size; k++ {
		values[k] -= 360 * math.Round((values[k]-values[k-1])/360)
	}
	if order = everyRow(size); values[0] > values[size-1] {
		slices.Reverse(order)
		slices.Reverse(values)
		coordinate = coordinate.Select(order)
	}
	for k, v := range values {
		if math.IsNaN(v-v) || k > 0 && v <= values[k-1] || axis == dataset.Lat && math.Abs(v) > 90 {
			return nil, dataset.Malformed("its coordinates must rise or fall throughout, and latitudes lie within ±90°")
		}
	}
	if last := size - 1; axis == dataset.Lon && last > 0 && values[last]-values[0] > 360-(values[1]-values[0])/4 {
		order[slices.Index(order, last)], values = repeated, values[:last]
	}
	switch axis {
	case dataset.Lon, dataset.X:
		grid.X, grid.Metres = values, axis == dataset.X
	case dataset.Lat, dataset.Y:
		grid.Y = values
	case dataset.Height:
		grid.Tops = values
		for k, bounds := range coordinate.Bounds {
			grid.Tops[k] = bounds[1]
		}
	default:
		grid.Steps, grid.Undated = stepsFrom(coordinate, size), coordinate.Times == nil
	}
	return order, nil
}

// stepsFrom takes each time as the start of a step that ends where the next begins.
func stepsFrom(coordinate dataset.Dimension, size int) []dataset.Period {
	steps, length := make([]dataset.Period, size), cmp.Or(coordinate.Step, time.Hour)
	for k := range steps {
		steps[k].Start = dataset.UndatedTime(float64(k))
		if coordinate.Times != nil {
			steps[k].Start = coordinate.Times[k]
		}
		if k > 0 {
			steps[k-1].End = steps[k].Start
			length = cmp.Or(coordinate.Step, steps[k-1].Length())
		}
	}
	steps[size-1].End = steps[size-1].Start.Add(length)
	return steps
}
