// Package normal reduces a least-squares problem to its normal equations, in one pass over the matrix.
package normal

import (
	"context"

	"github.com/retrodict/retrodict/internal/kernel/dense"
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
func Build(ctx context.Context, m linop.RowReader, y, scale []float64) (*Equations, error) {
	return Rebuild(ctx, nil, m, y, scale)
}

// Rebuild is [Build] in the memory of earlier equations of the same size, unless those are nil.
func Rebuild(ctx context.Context, earlier *Equations, m linop.RowReader, y, scale []float64) (*Equations, error) {
	if earlier != nil {
		earlier.Gram.Zero()
		clear(earlier.RHS)
		earlier.YY = 0
	}
	sums := []*Equations{earlier}
	err := fill(ctx, sums, m, y, scale, nil)
	return sums[0], err
}
