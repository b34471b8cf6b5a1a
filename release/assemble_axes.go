package release

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/retrodict/retrodict"
	"github.com/retrodict/retrodict/dataset"
	"github.com/retrodict/retrodict/internal/cell"
	"github.com/retrodict/retrodict/internal/table"
)

// columns says what the columns of a matrix stand for.
type columns struct {
	retrodict.Unknowns
	// order lists the matrix's columns as the unknowns have them. It is nil when they need no sorting.
	order []int
}

// describeColumns joins what a matrix says about its columns with what the parts say.
func describeColumns(matrix *dataset.Array, parts Parts) (columns, error) {
	width := 1
	for _, size := range matrix.Shape[1:] {
		width *= size
	}
	labelled, err := table.ParseHeaders(matrix.Columns)
	if err != nil {
		return columns{}, err
	}
	if labelled == nil && sameNames(matrix.Columns, parts.Species) {
		parts.Species = matrix.Columns
	}
	own, order := nest(labelled, width)
	if labelled == nil {
		own = axesOfArray(matrix, parts)
	}
	p := &retrodict.Problem{M: shapeOnly{width}, Y: []float64{0}, Axes: slices.Clone(parts.Axes), Species: parts.Species, Interleaved: parts.Interleaved}
	if labelled != nil && own == nil {
		p.Interleaved = width > 1 && len(labelled) == 1 && labelled[0].Size > 1 && labelled[0].Position[0] == labelled[0].Position[1]
	}
	if own != nil {
		if p.Axes, err = reconcile(own, parts); err != nil {
			return columns{}, err
		}
	}
	if named := (retrodict.Unknowns{Axes: p.Axes}).Axis(dataset.Species).Labels; named != nil {
		if len(p.Species) > 0 && !sameNames(named, p.Species) {
			return columns{}, fmt.Errorf("the columns are labelled with the species %s, not %s; leave the species out, or correct them",
				strings.Join(named, ", "), strings.Join(p.Species, ", "))
		}
		p.Species = nil
	}
	sizeByCoordinates(p.Axes, parts.Coordinates, matrix.Shape[0])
	if err := p.Validate(); err != nil {
		return columns{}, err
	}
	c := columns{p.Unknowns(), order}
	if own == nil {
		err = c.takeLabels(labelled, matrix.Columns)
	}
	c.takeCoordinates(parts.Coordinates, matrix.Shape[0])
	return c, cmp.Or(err, checkTimesRise(c.Axis(dataset.Time)))
}

func sameNames(a, b []string) bool {
	return len(a) == len(b) && len(a) > 0 && slices.Equal(slices.Sorted(slices.Values(a)), slices.Sorted(slices.Values(b)))
}

// nest returns the labelled axes, slowest first, if the columns hold each combination of their positions once.
// Columns that follow no order of the axes get the order that sorts them.
func nest(labelled []table.LabelledAxis, width int) (axes []dataset.Dimension, order []int) {
	count := 1
	for _, axis := range labelled {
		count = min(count*axis.Size, width+1)
	}
	if labelled == nil || count != width {
		return nil, nil
	}
	stride := func(axis table.LabelledAxis) int { return slices.Index(axis.Position, 1) }
	asFound := slices.Clone(labelled)
	// An axis of size 1 has no stride, and keeps its place among the others.
	moving := slices.DeleteFunc(slices.Clone(labelled), func(a table.LabelledAxis) bool { return a.Size == 1 })
	slices.SortStableFunc(moving, func(a, b table.LabelledAxis) int { return stride(b) - stride(a) })
	for k := range asFound {
		if asFound[k].Size > 1 {
			asFound[k], moving = moving[0], moving[1:]
		}
	}
	order = columnsOf(asFound, width)
	if order == nil {
		return nil, nil
	}
	if slices.IsSorted(order) {
		labelled, order = asFound, nil
	} else {
		order = columnsOf(labelled, width)
	}
	for _, axis := range labelled {
		axes = append(axes, axis.Dimension)
	}
	return axes, order
}

// columnsOf returns the column of each combination of positions, or nil if one has two.
func columnsOf(axes []table.LabelledAxis, width int) []int {
	order := slices.Repeat([]int{-1}, width)
	for j := range width {
		at := 0
		for _, axis := range axes {
			at = at*axis.Size + axis.Position[j]
		}
		if order[at] >= 0 {
			return nil
		}
		order[at] = j
	}
	return order
}

// takeLabels takes the coordinates of headers that leave some axes unnamed, as times do that repeat for each species.
func (c columns) takeLabels(labelled []table.LabelledAxis, headers []string) error {
	for _, axis := range labelled {
		at := slices.IndexFunc(c.Axes, func(a dataset.Dimension) bool { return a.Name == axis.Name })
		for j, position := range axis.Position {
			if position != c.Position(axis.Name, j) {
				return fmt.Errorf("the column %q repeats a step, or is one that another species lacks; give each species, site and height the same times, once each, and name them", headers[j])
			}
		}
		if at >= 0 {
			c.Axes[at] = axis.Dimension
		}
	}
	return nil
}

// axisName returns the name of the unknowns' axis that files know by this one, or "".
func axisName(name string) string {
	switch name = cell.Fold(name); name {
	case "latitude":
		return dataset.Lat
	case "longitude":
		return dataset.Lon
	case "altitude", "level", "lev", "z":
		return dataset.Height
	case "nuclide":
		return dataset.Species
	}
	if slices.Contains(dataset.AxisNames(), name) {
		return name
	}
	return ""
}

// axesOfArray returns the axes after the first, with the names that the file gives them. It returns nil for a plain matrix.
func axesOfArray(matrix *dataset.Array, parts Parts) []dataset.Dimension {
	var axes []dataset.Dimension
	if len(matrix.Axes) > 0 {
		axes = slices.Clone(matrix.Axes[1:])
	} else {
		for _, size := range matrix.Shape[1:] {
			axes = append(axes, dataset.Dimension{Size: size})
		}
	}
	for k, axis := range axes {
		axes[k].Name, axes[k].Size = axisName(axis.Name), axis.Len()
		if axis.Times != nil {
			axes[k].Name = dataset.Time
		}
	}
	if len(parts.Axes) < len(axes) {
		axes = slices.DeleteFunc(axes, func(a dataset.Dimension) bool { return a.Size == 1 && a.Name == "" })
	}
	if isPlainMatrix(axes, parts) {
		return nil
	}
	for k, axis := range axes {
		fitting := slices.DeleteFunc(slices.Clone(parts.Coordinates), func(c dataset.Dimension) bool {
			return c.Len() != axis.Size || c.Len() == matrix.Shape[0]
		})
		if axis.Name == "" && len(fitting) == 1 && parts.Axes == nil {
			axes[k].Name = axisName(fitting[0].Name)
		}
	}
	return axes
}

// isPlainMatrix reports whether the axes are just columns: only one is long, and it has no coordinates of use or is to be cut into blocks.
func isPlainMatrix(axes []dataset.Dimension, parts Parts) bool {
	long := axes
	if len(axes) > 1 && parts.Axes == nil {
		long = slices.DeleteFunc(slices.Clone(axes), func(a dataset.Dimension) bool { return a.Size == 1 })
	}
	if len(long) != 1 {
		return len(axes) == 0
	}
	axis := long[0]
	return axis.Name == "" || !hasCoordinates(axis) || len(axes) == 1 && isMapAxis(axis.Name) ||
		axis.Times == nil && (len(parts.Axes) > 1 || len(parts.Species) > 1)
}

// reconcile names the matrix's own axes after the given ones, which must agree with them.
func reconcile(own []dataset.Dimension, parts Parts) ([]dataset.Dimension, error) {
	given := slices.Clone(parts.Axes)
	isSpecies := func(a dataset.Dimension) bool { return a.Name == dataset.Species }
	unnamed := func(a dataset.Dimension) bool { return a.Name == "" }
	if given == nil {
		switch {
		case !slices.ContainsFunc(own, unnamed):
			return own, nil
		case len(own) != 2 || len(parts.Species) == 0:
			return nil, fmt.Errorf("each row is an array of %s, and it is unclear what its axes are; name the axes, from %s",
				spellAxes(own), strings.Join(dataset.AxisNames(), ", "))
		}
		given = []dataset.Dimension{{Name: dataset.Time}}
	}
	if len(parts.Species) > 0 && !slices.ContainsFunc(given, isSpecies) && len(given) < len(own) {
		at := 0
		if parts.Interleaved {
			at = len(given)
		}
		given = slices.Insert(given, at, dataset.Dimension{Name: dataset.Species})
	}
	mismatch := fmt.Errorf("the unknowns have the axes %s, not %s; correct the axes, or leave them out", spellAxes(own), spellAxes(given))
	if slices.ContainsFunc(own, unnamed) {
		mismatch = fmt.Errorf("each row is an array of %s, which does not fit the axes %s; name one axis for each, slowest first", spellAxes(own), spellAxes(given))
	}
	axes := slices.Clone(own)
	for k, axis := range axes {
		switch named := slices.ContainsFunc(given, func(a dataset.Dimension) bool { return a.Name == axis.Name }); {
		case axis.Size == 1 && axis.Name != "" && !named:
			continue
		case len(given) == 0, given[0].Len() != 0 && given[0].Len() != axis.Size:
			return nil, mismatch
		case axis.Name != "" && axis.Name != given[0].Name && (named || axis.Times != nil || axis.Labels != nil):
			return nil, mismatch
		}
		if axes[k].Name = given[0].Name; hasCoordinates(given[0]) {
			axes[k] = given[0]
		}
		given = given[1:]
	}
	if slices.ContainsFunc(given, func(a dataset.Dimension) bool { return a.Len() > 1 }) {
		return nil, mismatch
	}
	for _, axis := range given {
		if axis.Size != 1 {
			return nil, mismatch
		}
	}
	return append(axes, given...), nil
}

func hasCoordinates(a dataset.Dimension) bool {
	a.Size = 0
	return a.Len() > 0
}

// spellAxes writes axes as "height=6, time".
func spellAxes(axes []dataset.Dimension) string {
	words, separator := make([]string, len(axes)), ", "
	for k, axis := range axes {
		switch words[k] = axis.Name; {
		case axis.Name == "":
			words[k], separator = fmt.Sprint(axis.Len()), " × "
		case axis.Len() != 0:
			words[k] = fmt.Sprint(axis.Name, "=", axis.Len())
		}
	}
	return strings.Join(words, separator)
}

// coordinatesFor finds a variable of an axis's name. One with an entry for each reading describes the readings.
func coordinatesFor(name string, coordinates []dataset.Dimension, readings int) (dataset.Dimension, bool) {
	for _, c := range coordinates {
		if axisName(c.Name) == name && c.Len() != readings {
			c.Name, c.Size = name, c.Len()
			return c, true
		}
	}
	return dataset.Dimension{}, false
}

// sizeByCoordinates fills in sizes from the variables of the axes' names, where more than one is left out.
func sizeByCoordinates(axes, coordinates []dataset.Dimension, readings int) {
	open := slices.DeleteFunc(slices.Clone(axes), func(a dataset.Dimension) bool { return a.Len() != 0 })
	for k := 0; k < len(axes) && len(open) > 1; k++ {
		if found, ok := coordinatesFor(axes[k].Name, coordinates, readings); ok && axes[k].Len() == 0 {
			axes[k].Size = found.Size
		}
	}
}

func (c columns) takeCoordinates(coordinates []dataset.Dimension, readings int) {
	for k, axis := range c.Axes {
		if found, ok := coordinatesFor(axis.Name, coordinates, readings); ok && found.Size == axis.Size && !hasCoordinates(axis) {
			c.Axes[k] = found
		}
		if times := c.Axes[k].Times; len(times) > 1 && c.Axes[k].Step == 0 {
			c.Axes[k].Step = times[len(times)-1].Sub(times[len(times)-2])
		}
	}
}

func checkTimesRise(axis dataset.Dimension) error {
	for step := 1; step < len(axis.Times); step++ {
		if !axis.Times[step].After(axis.Times[step-1]) {
			return fmt.Errorf("step %d begins at %s, which is not after the step before it; save the steps in order of time", step+1, cell.Stamp(axis.Times[step]))
		}
	}
	return nil
}

// label gives the case its axes. Steps of species need none beyond Species, Interleaved and Times.
func (c *Case) label(u retrodict.Unknowns, explicit bool) {
	steps := u.Axis(dataset.Time)
	c.Axes, c.Times, c.Step = u.Axes, steps.Times, steps.Step
	c.fillFromAxes()
	if !explicit && isPlain(u) {
		c.Axes = nil
	}
}

// isPlain reports whether the unknowns are just the steps of each species.
func isPlain(u retrodict.Unknowns) bool {
	return u.Has(dataset.Time) && (len(u.Axes) == 1 || len(u.Axes) == 2 && u.Has(dataset.Species))
}
