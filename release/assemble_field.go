package release

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/retrodict/retrodict"
	"github.com/retrodict/retrodict/dataset"
	"github.com/retrodict/retrodict/internal/cell"
)

// spread returns a value for each unknown from an array that is a list of them, or has their shape or that of their map.
// Where the array names its axes, they may come in any order, and its coordinates may run the other way.
func spread(u retrodict.Unknowns, array *dataset.Array, values []float64, order []int) ([]float64, error) {
	if axes := namedAxes(array); axes != nil && !slices.ContainsFunc(axes, func(a dataset.Dimension) bool { return !u.Has(a.Name) }) {
		return align(u, axes, values)
	}
	if array.Rows != nil && array.Rows.Check(len(values)) == nil {
		if x, err := listed(u, array.Rows, values); x != nil || err != nil {
			return x, err
		}
	}
	if dataset.Rank(array.Shape) <= 1 && len(values) == u.Len() {
		return inOrder(values, order), nil
	}
	all := slices.DeleteFunc(slices.Clone(u.Axes), func(a dataset.Dimension) bool { return a.Size == 1 })
	shape := slices.DeleteFunc(slices.Clone(array.Shape), func(size int) bool { return size == 1 })
	ofMap := slices.DeleteFunc(slices.Clone(all), func(a dataset.Dimension) bool { return !isMapAxis(a.Name) })
	for _, axes := range [][]dataset.Dimension{all, ofMap} {
		if part := (retrodict.Unknowns{Axes: axes}); len(axes) > 0 && (slices.Equal(shape, part.Shape()) || len(shape) == 1 && shape[0] == part.Len()) {
			return align(u, axes, values)
		}
	}
	wanted := "give it their shape"
	if len(ofMap) > 0 && len(ofMap) < len(all) {
		wanted += " or that of their map"
	}
	return nil, fmt.Errorf("it is %s, but the unknowns are %s (%s); %s, or list one value for each of the %d columns",
		dataset.ShapeString(array.Shape), dataset.ShapeString(u.Shape()), spellAxes(u.Axes), wanted, u.Len())
}

func isMapAxis(name string) bool {
	return name == dataset.Lat || name == dataset.Lon || name == dataset.Y || name == dataset.X
}

// namedAxes returns an array's axes that are longer than 1, if each has one of the names of the unknowns' axes.
func namedAxes(array *dataset.Array) (axes []dataset.Dimension) {
	for _, axis := range array.Axes {
		if axis.Name, axis.Size = axisName(axis.Name), axis.Len(); axis.Size == 1 {
			continue
		}
		if axis.Name == "" {
			return nil
		}
		axes = append(axes, axis)
	}
	return axes
}

// align takes values over some of the unknowns' axes to all of them.
func align(u retrodict.Unknowns, axes []dataset.Dimension, values []float64) ([]float64, error) {
	source := make([]int, u.Len())
	for _, axis := range axes {
		place, err := positionsIn(axis, u.Axis(axis.Name))
		if err != nil {
			return nil, err
		}
		position, _ := u.Groups(axis.Name)
		for j := range source {
			source[j] = source[j]*axis.Size + place[position[j]]
		}
	}
	for _, axis := range u.Axes {
		if isMapAxis(axis.Name) && axis.Size > 1 && !(retrodict.Unknowns{Axes: axes}).Has(axis.Name) {
			return nil, fmt.Errorf("it has the axes %s, but the unknowns have %s", spellAxes(axes), spellAxes(u.Axes))
		}
	}
	return inOrder(values, source), nil
}

// positionsIn returns where each position of the unknowns' axis lies on an array's own axis of that name.
func positionsIn(own, wanted dataset.Dimension) ([]int, error) {
	if own.Size != wanted.Size {
		return nil, fmt.Errorf("it has %s=%d, but the unknowns have %s=%d; give it their grid", own.Name, own.Size, own.Name, wanted.Size)
	}
	near := nearness(wanted.Values)
	same := func(i, k int) bool {
		switch {
		case own.Times != nil && wanted.Times != nil:
			return own.Times[k].Equal(wanted.Times[i])
		case own.Labels != nil && wanted.Labels != nil:
			return cell.SpeciesKey(own.Labels[k]) == cell.SpeciesKey(wanted.Labels[i])
		case own.Values != nil && wanted.Values != nil && own.Name == dataset.Lon:
			return near(math.Remainder(own.Values[k]-wanted.Values[i], 360), 0)
		case own.Values != nil && wanted.Values != nil && isMapAxis(own.Name):
			return near(own.Values[k], wanted.Values[i])
		}
		return i == k
	}
	place := make([]int, wanted.Size)
	for i := range place {
		tried := 0
		for place[i] = i; !same(i, place[i]); place[i] = (place[i] + 1) % own.Size {
			if tried++; tried == own.Size {
				return nil, fmt.Errorf("it has no %s %s, which the unknowns have; give it their grid", own.Name, wanted.Label(i))
			}
		}
	}
	return place, nil
}

// nearness tells whether two coordinates name the same cell of an axis, though a file may have rounded them.
func nearness(axis []float64) func(a, b float64) bool {
	spacing := math.Inf(1)
	for i := 1; i < len(axis); i++ {
		spacing = min(spacing, math.Abs(axis[i]-axis[i-1]))
	}
	return func(a, b float64) bool { return math.Abs(a-b) <= spacing/10 }
}

// placeIn names entry i of an array, counting from 1.
func placeIn(shape []int, i int) string {
	if dataset.Rank(shape) <= 1 {
		return fmt.Sprint("value ", i+1)
	}
	indices := make([]string, len(shape))
	for k, size := range slices.Backward(shape) {
		indices[k], i = fmt.Sprint(i%size+1), i/size
	}
	return "the value at (" + strings.Join(indices, ", ") + ")"
}

// regions returns the region of each unknown. A missing value, as in a masked map, is in none.
func (c *Case) regions(part Part, order []int) ([]int, error) {
	if part.Array == nil {
		return nil, nil
	}
	values, err := part.Values()
	if err != nil {
		return nil, err
	}
	if i := slices.IndexFunc(values, func(v float64) bool { return v > 0 && (v != math.Trunc(v) || v > math.MaxInt32) }); i >= 0 {
		return nil, fmt.Errorf("%s is %v, but regions are whole numbers: 1, 2 and so on, and 0 for none", placeIn(part.Shape, i), values[i])
	}
	if values, err = spread(c.Unknowns(), part.Array, values, order); err != nil {
		return nil, err
	}
	regions := make([]int, len(values))
	for j, v := range values {
		if v > 0 {
			regions[j] = int(v)
		}
	}
	if slices.Max(regions) == 0 {
		return nil, errors.New("no value is above 0, so there is no region; number the regions from 1")
	}
	return regions, nil
}
