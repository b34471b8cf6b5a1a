package raw

import (
	"fmt"

	"github.com/retrodict/retrodict/dataset"
)

// BlockCount returns the entries in the block of the given shape that begins at start, if it lies inside the whole.
func BlockCount(whole, start, shape []int) (int, error) {
	inside := len(start) == len(whole) && len(shape) == len(whole)
	for axis := 0; inside && axis < len(whole); axis++ {
		inside = start[axis] >= 0 && shape[axis] >= 0 && shape[axis] <= whole[axis]-start[axis]
	}
	if !inside {
		return 0, fmt.Errorf("a block of %s at %v does not lie in an array of %s", dataset.ShapeString(shape), start, dataset.ShapeString(whole))
	}
	return dataset.Count(shape)
}

// EachRun visits the stretches that a block and its whole array both hold without a gap: length entries, which begin
// at entry from of the whole and at entry to of the block.
func EachRun(whole, start, shape []int, visit func(from, to, length int) error) error {
	outer, length := len(shape), 1
	for outer > 0 {
		outer--
		if length *= shape[outer]; shape[outer] != whole[outer] {
			break
		}
	}
	count, _ := dataset.Count(shape)
	for to := 0; to < count; to += length {
		from, rest, stride := 0, to, 1
		for axis := len(shape) - 1; axis >= 0; axis-- {
			from += (start[axis] + rest%shape[axis]) * stride
			rest, stride = rest/shape[axis], stride*whole[axis]
		}
		if err := visit(from, to, length); err != nil {
			return err
		}
	}
	return nil
}
