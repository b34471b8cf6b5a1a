package release

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"gonum.org/v1/gonum/mat"

	"github.com/retrodict/retrodict/dataset"
	"github.com/retrodict/retrodict/internal/match"
)

// arranged is a matrix with two axes, whose columns are in the order of its unknowns.
type arranged struct {
	Part
	columns columns
	whole   mat.Matrix
	// read holds the row of each of the case's readings.
	read []int
}

// arrange prepares a matrix for so many readings. A member of an ensemble without labels has the columns of main.
func arrange(matrix Part, parts Parts, readings int, main *arranged) (*arranged, error) {
	array := withReadingsFirst(matrix.Array, readings)
	a := &arranged{Part: Part{flatten(array), matrix.Name}}
	var err error
	if a.whole, err = a.Matrix(); err != nil {
		return nil, fmt.Errorf("%s: %w", a.Name, err)
	}
	height, width := a.whole.Dims()
	switch {
	case main != nil && array.Columns == nil && array.Axes == nil:
		a.columns = main.columns
	case height != readings && array.Rows == nil && len(array.Shape) > 2 && array.Shape[len(array.Shape)-1] == readings:
		err = fmt.Errorf("it is %s, and the %d readings lie along its last axis; save it with the readings first", dataset.ShapeString(array.Shape), readings)
	case height != readings && width == readings && array.Rows == nil:
		// Pairing says that it is transposed, which explains more than a fault of the axes.
		a.columns, _ = describeColumns(&dataset.Array{Shape: a.Shape}, Parts{})
	default:
		a.columns, err = describeColumns(array, parts)
	}
	if err == nil && len(a.columns.order) == width {
		err = a.sortColumns()
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", a.Name, err)
	}
	return a, nil
}

// withReadingsFirst gives an array at least two axes, of which the first is that of the readings.
func withReadingsFirst(array *dataset.Array, readings int) *dataset.Array {
	a := *array
	switch {
	case len(a.Shape) < 2 && readings == 1:
		a.Shape, a.Axes, a.Rows = []int{1, len(a.Data)}, nil, nil
	case len(a.Shape) < 2:
		a.Shape, a.Axes = []int{len(a.Data), 1}, nil
	}
	for len(a.Shape) > 2 && a.Shape[0] == 1 && readings != 1 {
		a.Shape, a.Axes = a.Shape[1:], a.Axes[min(1, len(a.Axes)):]
	}
	return &a
}

// flatten joins all axes after the first.
func flatten(array *dataset.Array) *dataset.Array {
	if len(array.Shape) <= 2 {
		return array
	}
	flat := *array
	flat.Shape, flat.Axes = []int{array.Shape[0], 1}, nil
	for _, size := range array.Shape[1:] {
		flat.Shape[1] *= size
	}
	return &flat
}

func (a *arranged) sortColumns() error {
	values, err := a.Values()
	if err != nil {
		return err
	}
	sorted := &dataset.Array{Shape: a.Shape, Data: make([]float64, 0, len(values)), Rows: a.Rows}
	for row := range slices.Chunk(values, len(a.columns.order)) {
		for _, j := range a.columns.order {
			sorted.Data = append(sorted.Data, row[j])
		}
	}
	a.Array = sorted
	a.whole, err = sorted.Matrix()
	return err
}

func (c columns) axisNames() string {
	var names []string
	for _, axis := range c.Axes {
		names = append(names, axis.Name)
	}
	return strings.Join(names, " and then by ")
}

// inOrder returns the values at the given places, or all of them without any.
func inOrder(values []float64, order []int) []float64 {
	if order == nil {
		return values
	}
	picked := make([]float64, len(order))
	for k, j := range order {
		picked[k] = values[j]
	}
	return picked
}

// shapeOnly is one row of zeros. It lets the axes be checked before the rows are matched.
type shapeOnly struct{ width int }

func (s shapeOnly) Dims() (rows, cols int) { return 1, s.width }
func (s shapeOnly) At(_, _ int) float64    { return 0 }
func (s shapeOnly) T() mat.Matrix          { return mat.Transpose{Matrix: s} }

// addMember adds a further matrix. Its rows match the readings by its own labels, or else lie as the main matrix's do.
func (c *Case) addMember(part Part, main *arranged, parts Parts) error {
	part.Name = cmp.Or(part.Name, "an ensemble matrix")
	if part.Array == nil {
		return fmt.Errorf("%s is missing", part.Name)
	}
	member, err := arrange(part, parts, len(c.Y), main)
	if err != nil {
		return err
	}
	readings := &dataset.Measurements{Value: c.Y, Details: c.Details}
	own, err := match.Rows(member.Array, member.Name, readings, "the measurements")
	if err != nil {
		return err
	}
	if member.Shape[1] != main.Shape[1] || own == nil && member.Shape[0] != main.Shape[0] {
		return fmt.Errorf("%s is %s, but %s is %s; all matrices of an ensemble need the same rows and columns",
			member.Name, dataset.ShapeString(member.Shape), main.Name, dataset.ShapeString(main.Shape))
	}
	if slices.ContainsFunc(member.columns.Axes, hasCoordinates) && slices.ContainsFunc(main.columns.Axes, hasCoordinates) && !slices.EqualFunc(member.columns.Axes, main.columns.Axes, sameAxis) {
		return fmt.Errorf("%s has other species, times or places than %s, or has them in another order; give it the same columns", member.Name, main.Name)
	}
	rows := main.read
	if own != nil {
		if i := slices.Index(own.RowOf, -1); i >= 0 {
			return fmt.Errorf("%s has no row for %s; all matrices of an ensemble need the same rows", member.Name, match.Label(readings, i))
		}
		rows = own.RowOf
	}
	selected, err := finiteRows(member.Part, member.whole, rows)
	if err != nil {
		return err
	}
	c.Ensemble = append(c.Ensemble, selected)
	return c.addUnreadMember(member, own != nil)
}

// sameAxis reports whether two axes agree in all that both state.
func sameAxis(a, b dataset.Dimension) bool {
	return a.Name == b.Name && a.Size == b.Size &&
		(a.Labels == nil || b.Labels == nil || slices.Equal(a.Labels, b.Labels)) &&
		(a.Times == nil || b.Times == nil || slices.EqualFunc(a.Times, b.Times, time.Time.Equal)) &&
		(a.Values == nil || b.Values == nil || slices.EqualFunc(a.Values, b.Values, nearness(a.Values)))
}
