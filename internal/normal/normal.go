// Package normal reduces a least-squares problem to its normal equations, in one pass over the matrix.
package normal

import (
	"context"

	"github.com/retrodict/retrodict/internal/dense"
	"github.com/retrodict/retrodict/internal/parallel"
	"github.com/retrodict/retrodict/linop"
)

// Equations hold what ‖S(y − Mx)‖² depends on, for a diagonal S that scales the rows.
type Equations struct {
	Gram *dense.Symmetric // MᵀS²M
	RHS  []float64        // MᵀS²y
	YY   float64          // yᵀS²y
}

const (
	// Up to this many columns, threads share out the rows and each part has a sum of its own. Above it they share one sum.
	narrow = 600
	// A part should hold at least this many multiplications.
	partWork = 1 << 23
	maxParts = 8
)

// Build returns the normal equations. A nil scale means 1 for each row, and rows scaled by 0 cost nothing.
func Build(ctx context.Context, m linop.Matrix, y, scale []float64) (*Equations, error) {
	rows, cols := m.Dims()
	parts := make([]*Equations, 1)
	if cols <= narrow {
		parts = make([]*Equations, min(maxParts, 1+rows*cols*cols/partWork))
	}
	parallel.For(len(parts), func(_, k int) {
		parts[k] = build(ctx, m, y, scale, k*rows/len(parts), (k+1)*rows/len(parts))
	})
	sum := parts[0]
	for _, part := range parts[1:] {
		sum.Gram.AddScaled(1, part.Gram)
		dense.Axpy(sum.RHS, 1, part.RHS)
		sum.YY += part.YY
	}
	return sum, ctx.Err()
}

func build(ctx context.Context, m linop.Matrix, y, scale []float64, from, to int) *Equations {
	_, cols := m.Dims()
	e := &Equations{Gram: dense.NewSymmetric(cols), RHS: make([]float64, cols)}
	scaleOf := func(i int) float64 {
		if scale == nil {
			return 1
		}
		return scale[i]
	}
	for i := from; i < to; i++ {
		e.YY += scaleOf(i) * y[i] * scaleOf(i) * y[i]
	}
	// The dense kernel is some hundred times quicker an entry, so it wins above a twentieth filled.
	if sparse, ok := m.(*linop.Sparse); ok && len(sparse.Values) < sparse.Rows*cols/20 {
		for i := from; i < to && ctx.Err() == nil; i++ {
			columns, values := sparse.Row(i)
			for k, j := range columns {
				weighted := scaleOf(i) * scaleOf(i) * values[k]
				e.RHS[j] += weighted * y[i]
				for l := k; l < len(columns); l++ {
					e.Gram.Add(int(j), int(columns[l]), weighted*values[l])
				}
			}
		}
		return e
	}
	gram := dense.NewGram(e.Gram)
	gram.Threads = cols > narrow
	_ = linop.EachRow(ctx, m, from, to, func(i int, row []float64) { // Build reports the context's end
		if s := scaleOf(i); s != 0 {
			gram.AddRow(s, row)
			dense.Axpy(e.RHS, s*s*y[i], row)
		}
	})
	gram.Flush()
	return e
}
