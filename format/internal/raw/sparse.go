package raw

import (
	"cmp"
	"math"
	"slices"

	"github.com/retrodict/retrodict/dataset"
	"github.com/retrodict/retrodict/linop"
)

// SparseBuilder collects the entries of a sparse matrix, and checks that each lies inside it.
type SparseBuilder struct {
	rows, cols int
	entries    []linop.Entry
}

// NewSparseBuilder starts a matrix of the given shape, with room for some entries.
func NewSparseBuilder(shape []int, room int) (*SparseBuilder, error) {
	if len(shape) != 2 || min(shape[0], shape[1]) < 0 {
		return nil, dataset.Malformed("a sparse matrix cannot be %s; save one with two axes", dataset.ShapeString(shape))
	}
	if max(shape[0], shape[1]) > dataset.MaxSparseSide {
		return nil, dataset.TooLarge("a sparse matrix of %s is past the limit of %d rows or columns", dataset.ShapeString(shape), dataset.MaxSparseSide)
	}
	return &SparseBuilder{shape[0], shape[1], make([]linop.Entry, 0, room)}, nil
}

// Add adds a value at a place counted from 0.
func (b *SparseBuilder) Add(row, col, value float64) error {
	if !isIndex(row, b.rows) || !isIndex(col, b.cols) {
		return dataset.Malformed("an entry at row %v, column %v lies outside the %d × %d matrix; save the file again", row+1, col+1, b.rows, b.cols)
	}
	if value != 0 {
		b.entries = append(b.entries, linop.Entry{Row: int32(row), Col: int32(col), Value: value})
	}
	return nil
}

func isIndex(v float64, length int) bool { return v >= 0 && v < float64(length) && v == math.Trunc(v) }

// AddCompressed adds compressed rows, or columns: line k has indices and values [starts[k], starts[k+1]).
func (b *SparseBuilder) AddCompressed(starts, indices, values []float64, byColumn bool) error {
	lines := b.rows
	if byColumn {
		lines = b.cols
	}
	if len(starts) != lines+1 {
		return dataset.Malformed("a sparse matrix of %d × %d has %d offsets; save the file again", b.rows, b.cols, len(starts))
	}
	for line := range lines {
		from, to := starts[line], starts[line+1]
		if limit := min(len(indices), len(values)) + 1; !isIndex(from, limit) || !isIndex(to, limit) || to < from {
			return dataset.Malformed("the offsets of the sparse matrix do not fit its entries; save the file again")
		}
		for k := int(from); k < int(to); k++ {
			row, col := float64(line), indices[k]
			if byColumn {
				row, col = col, row
			}
			if err := b.Add(row, col, values[k]); err != nil {
				return err
			}
		}
	}
	return nil
}

// Array returns the finished matrix.
func (b *SparseBuilder) Array(stored dataset.Type) *dataset.Array {
	// Files often go column by column. Dealing the entries out to their rows leaves NewSparse's sort little to do.
	if !slices.IsSortedFunc(b.entries, func(x, y linop.Entry) int { return cmp.Compare(x.Row, y.Row) }) {
		next, byRow := make([]int, b.rows+1), make([]linop.Entry, len(b.entries))
		for _, e := range b.entries {
			next[e.Row+1]++
		}
		for row := range b.rows {
			next[row+1] += next[row]
		}
		for _, e := range b.entries {
			byRow[next[e.Row]] = e
			next[e.Row]++
		}
		b.entries = byRow
	}
	return &dataset.Array{Shape: []int{b.rows, b.cols}, Type: stored, Stored: linop.NewSparse(b.rows, b.cols, b.entries)}
}
