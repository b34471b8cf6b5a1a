package release

import (
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/retrodict/retrodict"
	"github.com/retrodict/retrodict/dataset"
	"github.com/retrodict/retrodict/internal/match"
)

// listed returns a value for each unknown from a table with one a row, which labels place on some of the axes.
// Along the others, rows come in the order of the columns. A table of the cells of a map serves every step.
// It returns nil if the table has no label for any axis.
func listed(u retrodict.Unknowns, labels *dataset.Measurements, values []float64) ([]float64, error) {
	var names []string
	groupOf := make([]int, len(values))
	for _, axis := range u.Axes {
		find := locator(axis, labels.Details)
		if find == nil || axis.Size == 1 {
			continue
		}
		names = append(names, axis.Name)
		for row := range groupOf {
			position := find(row)
			if position < 0 {
				return nil, fmt.Errorf("%s has a %s that the unknowns do not have; theirs go from %s to %s", match.Place(labels, row), axis.Name, axis.Label(0), axis.Label(axis.Size-1))
			}
			groupOf[row] = groupOf[row]*axis.Size + position
		}
	}
	if names == nil {
		return nil, nil
	}
	of, count := u.Groups(names...)
	each := u.Len() / count
	if len(values) == count && slices.Contains(names, dataset.Lat) && slices.Contains(names, dataset.Lon) {
		each = 1
	}
	if len(values) != count*each {
		return nil, fmt.Errorf("it has %d values, but the unknowns are %s (%s); give one for each", len(values), dataset.ShapeString(u.Shape()), spellAxes(u.Axes))
	}
	grouped, filled := make([]float64, len(values)), make([]int, count)
	for row, group := range groupOf {
		if filled[group] == each {
			return nil, fmt.Errorf("%s repeats the place of an earlier row; give one value for each unknown", match.Place(labels, row))
		}
		grouped[group*each+filled[group]] = values[row]
		filled[group]++
	}
	x := make([]float64, len(of))
	for j, group := range of {
		x[j] = grouped[group*each+filled[group]%each]
		filled[group]++
	}
	return x, nil
}

// locator returns a function that finds each row's position on an axis, or -1. It is nil unless both have labels for it.
func locator(axis dataset.Dimension, d dataset.Details) func(row int) int {
	near := nearness(axis.Values)
	switch species := d.SpeciesNames(); {
	case axis.Name == dataset.Species && axis.Labels != nil && species != nil:
		return func(row int) int { return indexOfName(axis.Labels, species[row]) }
	case axis.Name == dataset.Site && axis.Labels != nil && d.Station != nil:
		return func(row int) int { return indexOfName(axis.Labels, d.Station[row]) }
	case axis.Name == dataset.Time && axis.Times != nil && d.Start != nil && !d.Undated:
		return func(row int) int {
			if step, found := slices.BinarySearchFunc(axis.Times, d.Start[row], time.Time.Compare); found {
				return step
			}
			return -1
		}
	case axis.Values == nil:
	case axis.Name == dataset.Lat && d.Lat != nil:
		return func(row int) int {
			return slices.IndexFunc(axis.Values, func(v float64) bool { return near(v, d.Lat[row]) })
		}
	case axis.Name == dataset.Lon && d.Lon != nil:
		return func(row int) int {
			return slices.IndexFunc(axis.Values, func(v float64) bool { return near(math.Remainder(v-d.Lon[row], 360), 0) })
		}
	case axis.Name == dataset.Height && d.Height != nil:
		// A layer goes by its middle, its top or its bottom, in any unit, so heights are matched by their rank.
		listed, own := slices.Compact(slices.Sorted(slices.Values(d.Height))), slices.Sorted(slices.Values(axis.Values))
		return func(row int) int {
			if rank, _ := slices.BinarySearch(listed, d.Height[row]); len(listed) == len(own) {
				return slices.Index(axis.Values, own[rank])
			}
			return -1
		}
	}
	return nil
}
