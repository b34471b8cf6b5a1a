package linop

import (
	"context"

	"gonum.org/v1/gonum/mat"

	"github.com/retrodict/retrodict/internal/kernel/dense"
)

// Matrix is an operator whose entries can be read, a block of rows at a time. It may be dense,
// sparse, or a file too large to hold in memory.
type Matrix interface {
	Operator[float64]
	RowReader
}

// RowReader is the part of a [Matrix] that reads entries.
type RowReader interface {
	Dims() (rows, cols int)
	// RowBlock returns rows [from, to), one after another. It returns its own memory, which the caller
	// must not change, or fills and returns buffer, which has room for them. It is safe for concurrent use.
	RowBlock(buffer []float64, from, to int) []float64
}

// AsMatrix returns m as a [Matrix]. It copies only what is neither one already nor a whole *mat.Dense.
func AsMatrix(m mat.Matrix) Matrix {
	if matrix, ok := m.(Matrix); ok {
		return matrix
	}
	whole, ok := m.(*mat.Dense)
	if !ok || whole.RawMatrix().Stride != whole.RawMatrix().Cols {
		whole = mat.DenseCopyOf(m)
	}
	raw := whole.RawMatrix()
	return denseMatrix{dense.View(raw.Rows, raw.Cols, raw.Data)}
}

type denseMatrix struct{ entries dense.Matrix }

func (m denseMatrix) Dims() (rows, cols int) { return m.entries.Rows, m.entries.Cols }

func (m denseMatrix) Apply(dst, x []float64) { m.entries.MulVec(dst, x) }

func (m denseMatrix) Adjoint(dst, y []float64) {
	clear(dst)
	m.entries.AddMulVecT(dst, y)
}

func (m denseMatrix) RowBlock(_ []float64, from, to int) []float64 {
	return m.entries.Data[from*m.entries.Cols : to*m.entries.Cols]
}

// blockEntries is the size of the blocks in which rows are read: small enough for the level 2 cache.
const blockEntries = 1 << 16

// EachRow calls visit on rows [from, to) in order. A row is valid only during its call, and must not be changed.
// It stops early only when the context ends.
func EachRow(ctx context.Context, m RowReader, from, to int, visit func(i int, row []float64)) error {
	_, cols := m.Dims()
	step := max(1, blockEntries/cols)
	var buffer []float64
	if _, inMemory := m.(denseMatrix); !inMemory {
		buffer = make([]float64, min(step, to-from)*cols)
	}
	for ; from < to && ctx.Err() == nil; from += step {
		block := m.RowBlock(buffer, from, min(from+step, to))
		for i := range min(step, to-from) {
			visit(from+i, block[i*cols:(i+1)*cols])
		}
	}
	return ctx.Err()
}
