package tomo

import (
	"fmt"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/retrodict/retrodict/dataset"
)

// Stack is the order of the axes in a stack.
type Stack string

// The orders.
const (
	// Sinograms has the axes (slices, views, columns).
	Sinograms Stack = "sinograms"
	// Projections has the axes (views, slices, columns), as a detector records them.
	Projections Stack = "projections"
)

// fewestViews is a length below which an axis of a stack is taken for its slices, if nothing else tells.
const fewestViews = 10

// layout says how an array holds sinograms.
type layout struct {
	slices, views, columns int
	viewsFirst             bool
}

// layoutOf takes the number of angles, which is 0 if none were given, and whether the array holds raw counts.
func layoutOf(shape []int, angles int, stack Stack, raw bool) (layout, error) {
	size := dataset.ShapeString(shape)
	var l layout
	switch {
	case stack != "" && stack != Sinograms && stack != Projections:
		return l, fmt.Errorf("a stack holds %s or %s, not %q", Sinograms, Projections, stack)
	case len(shape) == 2:
		l = layout{1, shape[0], shape[1], false}
	case len(shape) != 3:
		return l, fmt.Errorf("the array is %s; a sinogram has one row a view and one column a detector pixel, and a stack has a third axis", size)
	case shape[2] <= 4:
		return l, fmt.Errorf("the array is %s, which looks like a colour picture or a stack with its slices last; save it in grey, with the detector's columns as the last axis", size)
	default:
		if stack == "" {
			if stack = guessStack(shape, angles, raw); stack == "" {
				return l, fmt.Errorf("the stack is %s, and either of its first two axes may be the views; say --stack %s if the second is, or --stack %s if the first is", size, Sinograms, Projections)
			}
		}
		if l = (layout{shape[0], shape[1], shape[2], false}); stack == Projections {
			l = layout{shape[1], shape[0], shape[2], true}
		}
	}
	switch {
	case angles == 0 || angles == l.views:
		return l, nil
	case angles == l.columns:
		return l, fmt.Errorf("there are %d angles for %d views, and the array is %s, so it looks transposed; it needs one row a view", angles, l.views, size)
	}
	return l, fmt.Errorf("there are %d angles for %d views (the array is %s); give one angle a view", angles, l.views, size)
}

func guessStack(shape []int, angles int, raw bool) Stack {
	first, second := shape[0] == angles, shape[1] == angles
	if angles == 0 || !first && !second {
		first, second = shape[0] >= fewestViews, shape[1] >= fewestViews
	}
	switch {
	case first && !second, first == second && raw:
		return Projections
	case second && !first, angles != 0 && shape[0] != angles:
		return Sinograms
	}
	return ""
}

// transpose exchanges the two axes of an array.
func transpose(a *dataset.Array) *dataset.Array {
	turned := mat.DenseCopyOf(mat.NewDense(a.Shape[0], a.Shape[1], a.Data).T())
	return &dataset.Array{Shape: []int{a.Shape[1], a.Shape[0]}, Data: turned.RawMatrix().Data}
}

func (l layout) split(values []float64) [][]float32 {
	sinograms := make([][]float32, l.slices)
	for slice := range sinograms {
		sinograms[slice] = make([]float32, l.views*l.columns)
		for view := range l.views {
			row := slice*l.views + view
			if l.viewsFirst {
				row = view*l.slices + slice
			}
			for k, v := range values[row*l.columns:][:l.columns] {
				sinograms[slice][view*l.columns+k] = float32(v)
			}
		}
	}
	return sinograms
}

// meanFrame averages the frames of a dark or flat field, and returns one row a slice. A number, or a single row,
// serves all slices. Its error continues a sentence.
func (l layout) meanFrame(field *dataset.Array) ([][]float32, error) {
	shape, rows, columns := field.Shape, l.slices, l.columns
	switch {
	case len(field.Data) == 1:
		rows, columns = 1, 1
	case len(field.Data) == columns && dataset.Rank(shape) == 1:
		rows = 1
	case len(shape) < 2 || len(shape) > 3 || shape[len(shape)-1] != columns || shape[len(shape)-2] != rows && (rows > 1 || len(shape) == 3):
		return nil, fmt.Errorf("is %s, but a frame of the scan is %d × %d; give one or more such frames", dataset.ShapeString(shape), rows, columns)
	}
	sums, counts := make([]float64, rows*columns), make([]float64, rows*columns)
	for i, v := range field.Data {
		if !math.IsNaN(v) {
			sums[i%len(sums)] += v
			counts[i%len(sums)]++
		}
	}
	mean := make([][]float32, l.slices)
	for slice := range mean {
		mean[slice] = make([]float32, l.columns)
		for k := range mean[slice] {
			i := slice%rows*columns + k%columns
			mean[slice][k] = float32(sums[i] / counts[i])
		}
	}
	return mean, nil
}
