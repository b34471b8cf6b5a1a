package penalty

import (
	"context"

	"github.com/retrodict/retrodict/internal/kernel/dense"
	"github.com/retrodict/retrodict/internal/normal"
)

// gramFit knows M only by its Gram matrix, so its cost does not depend on the number of readings.
// It holds the image M·z as z.
type gramFit struct {
	readings *readings
	// grams are those of the folds that are kept, and left is the fold that is not.
	grams []*dense.Symmetric
	left  *normal.Equations
	// rows are those of the Gram matrix, each summed over the parts when first needed. Taking the fold
	// from the total instead would leave noise where only that fold sees an unknown.
	rows   [][]float64
	pull   []float64
	energy float64
	// The descent at anchor is anchorDescent.
	anchor, anchorDescent []float64
	work                  []float64
}

func newGramFit(r *readings, parts []*normal.Equations, left int) *gramFit {
	f := &gramFit{readings: r, rows: make([][]float64, r.n),
		pull: make([]float64, r.n), anchor: make([]float64, r.n), work: make([]float64, r.n)}
	for k, part := range parts {
		if k == left {
			f.left = part
			continue
		}
		dense.Axpy(f.pull, 1, part.RHS)
		f.grams, f.energy = append(f.grams, part.Gram), f.energy+part.YY
	}
	f.anchorDescent = f.pull
	return f
}

func (f *gramFit) row(j int) []float64 {
	if f.rows[j] == nil {
		first := j - j%dense.RowGroup
		group := dense.SumOfRows(f.grams, first)
		for k := range group.Rows {
			f.rows[first+k] = group.Row(k)
		}
	}
	return f.rows[j]
}

// gram returns the whole Gram matrix, in new memory.
func (f *gramFit) gram() *dense.Symmetric {
	dst := dense.NewSymmetric(len(f.rows))
	for _, part := range f.grams {
		dst.AddScaled(1, part)
	}
	return dst
}

func (f *gramFit) descent(dst, x []float64) {
	copy(dst, f.anchorDescent)
	for j, v := range x {
		if v != f.anchor[j] {
			dense.Axpy(dst, f.anchor[j]-v, f.row(j))
		}
	}
}

func (f *gramFit) descentAt(dst, x []float64, _ []int) { f.descent(dst, x) }

func (f *gramFit) misfit(x []float64) float64 {
	f.pullBack(f.work, x)
	return max(f.energy-2*dense.Dot(f.pull, x)+dense.Dot(f.work, x), epsilon*f.energy)
}

func (f *gramFit) heldOut(x []float64) float64 {
	part := f.left
	return max(part.YY-2*dense.Dot(part.RHS, x)+part.Gram.SparseQuadratic(x), epsilon*part.YY)
}

func (f *gramFit) couplings(dst []float64, a direction, others []direction) {
	clear(dst[:len(others)])
	for m, j := range a.unknowns {
		row, share := f.row(j), a.shares[m]
		for k := range others {
			dst[k] += share * others[k].dot(row)
		}
	}
}

func (f *gramFit) refine(ctx context.Context, x []float64) (bool, error) {
	descent, err := f.readings.descent(ctx, x)
	copy(f.anchor, x)
	f.anchorDescent = descent
	return true, err
}

// factor returns I + BᵀB for B = M·face and its factor, which is nil if there is none.
func (f *gramFit) factor(ctx context.Context, face []direction) (*dense.Symmetric, *dense.Cholesky) {
	system := dense.NewSymmetric(len(face))
	for k, a := range face {
		f.couplings(f.work, a, face[k:])
		f.work[0]++
		system.SetRow(k, f.work)
	}
	return system, cholesky(ctx, system)
}

func (f *gramFit) freedom(ctx context.Context, face []direction) (float64, error) {
	return smootherTrace(f.factor(ctx, face)), ctx.Err()
}

func (f *gramFit) imageSize() int { return len(f.rows) }

func (f *gramFit) image(dst, x []float64) { copy(dst, x) }

func (f *gramFit) pullBack(dst, image []float64) {
	clear(dst)
	for j, v := range image {
		if v != 0 {
			dense.Axpy(dst, v, f.row(j))
		}
	}
}

func (f *gramFit) inner(a, _, pulledB []float64) float64 { return dense.Dot(a, pulledB) }

func (f *gramFit) relax(ctx context.Context, dst, image, pulled []float64, face []direction) (bool, error) {
	copy(dst, image)
	if len(face) == 0 {
		return true, nil
	}
	_, factor := f.factor(ctx, face)
	if factor == nil {
		return false, ctx.Err()
	}
	amounts := f.work[:len(face)]
	for k, a := range face {
		amounts[k] = a.dot(pulled)
	}
	factor.Solve(amounts)
	for k, a := range face {
		a.addTo(dst, -amounts[k])
	}
	return true, ctx.Err()
}
