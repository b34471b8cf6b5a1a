package release

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/retrodict/retrodict/dataset"
	"github.com/retrodict/retrodict/internal/cell"
	"github.com/retrodict/retrodict/internal/kernel/finite"
	"github.com/retrodict/retrodict/internal/match"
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
	u := c.Unknowns()
	if i := finite.FirstNot(values); i >= 0 {
		if _, _, isMap := u.Map(); isMap {
			return nil, fmt.Errorf("%s is missing or infinite; give a number for every cell, and 0 where nothing is expected", placeIn(part.Shape, i))
		}
		return nil, fmt.Errorf("%s is missing or infinite; give a number for every step", placeIn(part.Shape, i))
	}
	inShape := slices.Equal(part.Shape, u.Shape()) && part.Columns == nil && (c.Axes != nil || u.Species() != u.Steps())
	if !isPlain(u) || inShape && (part.Rows == nil || part.Rows.Start == nil && part.Rows.Kind == nil) {
		return spread(u, part.Array, values, order)
	}
	return c.speciesTable(part, values, order)
}

// speciesTable reads the steps of species from a list, or from a table that is labelled with times or species.
func (c *Case) speciesTable(part Part, values []float64, order []int) ([]float64, error) {
	series := c.Unknowns().Series()
	count, steps := len(series), series[0].Steps
	n := count * steps
	isGrid := len(part.Shape) == 2 && (dataset.Rank(part.Shape) == 2 || sameNames(part.Columns, c.Species))
	labels := part.Rows
	if labels == nil || len(labels.Line) != part.Shape[0] {
		labels = &dataset.Measurements{}
	}
	byTime := c.Times != nil && labels.Start != nil && !labels.Undated
	names := labels.SpeciesNames()
	bySpecies := len(c.Species) > 1 && names != nil
	stepsDown := isGrid && part.Shape[1] == count && (sameNames(part.Columns, c.Species) || labels.Start != nil || steps != count)
	switch {
	case len(values) != n && !byTime, dataset.Rank(part.Shape) > 1 && !isGrid:
		return nil, fmt.Errorf("it has %d values, but the matrix has %d columns; give one value for each", len(values), n)
	case isGrid && !stepsDown && (part.Shape[0] != count || steps == count && !bySpecies):
		return nil, fmt.Errorf("it is unclear how a table of %s gives %d steps of %d species; give one column of %d values in the matrix's order, or head a column with each species",
			dataset.ShapeString(part.Shape), steps, count, n)
	case !isGrid && !bySpecies && (!byTime || count > 1 && len(values) == n):
		return inOrder(values, order), nil
	}

	profile, next := slices.Repeat([]float64{math.NaN()}, n), make([]int, count)
	for i, v := range values {
		row, species := i, 0
		switch {
		case stepsDown:
			if row, species = i/count, i%count; sameNames(part.Columns, c.Species) {
				species = slices.Index(c.Species, part.Columns[species])
			}
		case isGrid:
			row = i / part.Shape[1]
			species = row
		}
		if bySpecies && !stepsDown {
			if species = indexOfName(c.Species, names[row]); species < 0 {
				return nil, fmt.Errorf("%s: the species %q is not one of %s", match.Place(labels, row), names[row], strings.Join(c.Species, ", "))
			}
		}
		step, found := next[species], next[species] < steps
		next[species]++
		if byTime {
			step, found = slices.BinarySearchFunc(c.Times, labels.Start[row], time.Time.Compare)
		}
		if !found || !math.IsNaN(profile[series[species].Index(step)]) {
			return nil, fmt.Errorf("%s is not a step of the matrix, or repeats one; give one value for each of its %d columns", match.Label(labels, row), n)
		}
		profile[series[species].Index(step)] = v
	}
	if j := slices.IndexFunc(profile, math.IsNaN); j >= 0 {
		return nil, fmt.Errorf("it has no value for column %d of the matrix; give one for each of its %d columns", j+1, n)
	}
	return profile, nil
}

// indexOfName finds a species however it is spelt, since tables unify spellings such as Cs137.
func indexOfName(species []string, name string) int {
	if i := slices.Index(species, name); i >= 0 {
		return i
	}
	return slices.IndexFunc(species, func(other string) bool { return cell.SpeciesKey(other) == cell.SpeciesKey(name) })
}
