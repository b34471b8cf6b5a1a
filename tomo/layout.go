package tomo

import (
	"cmp"
	"errors"
	"fmt"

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

// orderOf finds the order of a scan's axes. It takes the number of angles, which is 0 if none were given, and whether
// the array holds raw counts.
func orderOf(shape []int, angles int, stack Stack, raw bool) (axisOrder, error) {
	size := dataset.ShapeString(shape)
	switch {
	case len(shape) == 2:
		return oneSinogram, nil
	case len(shape) != 3:
		return axisOrder{}, fmt.Errorf("the array is %s; a sinogram has one row a view and one column a detector pixel, and a stack has a third axis", size)
	case shape[2] <= 4:
		return axisOrder{}, fmt.Errorf("the array is %s, which looks like a colour picture or a stack with its slices last; save it in grey, with the detector's columns as the last axis", size)
	}
	switch cmp.Or(stack, guessStack(shape, angles, raw)) {
	case Sinograms:
		return sinogramOrder, nil
	case Projections:
		return projectionOrder, nil
	}
	return axisOrder{}, fmt.Errorf("the stack is %s, and %w", size, ErrStackOrder)
}

// ErrStackOrder says that [Files.Stack] is needed.
var ErrStackOrder = errors.New("either of its first two axes may be the views")

func checkAngleCount(scan frames, angles int) error {
	size := dataset.ShapeString(scan.shape)
	switch views := scan.length(viewAxis); angles {
	case views:
		return nil
	case scan.length(columnAxis):
		return fmt.Errorf("there are %d angles for %d views, and the array is %s, so it looks transposed; it needs one row a view", angles, views, size)
	default:
		return fmt.Errorf("there are %d angles for %d views (the array is %s); give one angle a view", angles, views, size)
	}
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
