package release

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/retrodict/retrodict/dataset"
)

// profile returns one value for each unknown, in the order of the matrix's columns. A bare list is sorted as they were.
func (c *Case) profile(part Part, order []int) ([]float64, error) {
	if part.Array == nil {
		return nil, nil
	}
	values, err := part.Values()
	if err != nil {
		return nil, err
	}
	if i := slices.IndexFunc(values, func(v float64) bool { return math.IsNaN(v) || math.IsInf(v, 0) }); i >= 0 {
		return nil, fmt.Errorf("value %d is missing or infinite; give a number for every step", i+1)
	}
	layout := c.Layout()
	n := layout.Species * layout.Steps
	isGrid := len(part.Shape) == 2 && (dataset.Rank(part.Shape) == 2 || sameNames(part.Columns, c.Species))
	labels := part.Rows
	if labels == nil || len(labels.Line) != part.Shape[0] {
		labels = &dataset.Measurements{}
	}
	byTime := c.Times != nil && labels.Start != nil && !labels.Undated
	bySpecies := len(c.Species) > 1 && labels.Species != nil
	stepsDown := isGrid && part.Shape[1] == layout.Species && (sameNames(part.Columns, c.Species) || labels.Start != nil || layout.Steps != layout.Species)
	switch {
	case len(values) != n && !byTime, dataset.Rank(part.Shape) > 1 && !isGrid:
		return nil, fmt.Errorf("it has %d values, but the matrix has %d columns; give one value for each", len(values), n)
	case isGrid && !stepsDown && (part.Shape[0] != layout.Species || layout.Steps == layout.Species && !bySpecies):
		return nil, fmt.Errorf("it is unclear how a table of %s gives %d steps of %d species; give one column of %d values in the matrix's order, or head a column with each species",
			dataset.ShapeString(part.Shape), layout.Steps, layout.Species, n)
	case !isGrid && !bySpecies && (!byTime || layout.Species > 1 && len(values) == n):
		return inOrder(Part{Array: &dataset.Array{Shape: []int{1, n}, Data: values}}, order).Data, nil
	}

	profile, next := slices.Repeat([]float64{math.NaN()}, n), make([]int, layout.Species)
	for i, v := range values {
		row, species := i, 0
		switch {
		case stepsDown:
			if row, species = i/layout.Species, i%layout.Species; sameNames(part.Columns, c.Species) {
				species = slices.Index(c.Species, part.Columns[species])
			}
		case isGrid:
			row = i / part.Shape[1]
			species = row
		}
		if bySpecies && !stepsDown {
			if species = slices.Index(c.Species, labels.Species[row]); species < 0 {
				return nil, fmt.Errorf("%s: the species %q is not one of %s", placeOf(labels, row), labels.Species[row], strings.Join(c.Species, ", "))
			}
		}
		step, found := next[species], next[species] < layout.Steps
		next[species]++
		if byTime {
			step, found = slices.BinarySearchFunc(c.Times, labels.Start[row], time.Time.Compare)
		}
		if !found || !math.IsNaN(profile[layout.Index(species, step)]) {
			return nil, fmt.Errorf("%s is not a step of the matrix, or repeats one; give one value for each of its %d columns", labelOf(labels, row), n)
		}
		profile[layout.Index(species, step)] = v
	}
	if j := slices.IndexFunc(profile, math.IsNaN); j >= 0 {
		return nil, fmt.Errorf("it has no value for column %d of the matrix; give one for each of its %d columns", j+1, n)
	}
	return profile, nil
}
