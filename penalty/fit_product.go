package penalty

import (
	"context"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/retrodict/retrodict/internal/kernel/dense"
	"github.com/retrodict/retrodict/linop"
)

// productFit works with products of M, and never with an n × n matrix. With few readings it has M's
// columns and solves p × p systems; otherwise it uses conjugate gradients.
type productFit struct {
	readings *readings
	// columns is the whitened Mᵀ, or empty.
	columns dense.Matrix
	// left lists the readings that are left out. Images are zero there.
	left []int
	// Scratch for p and n numbers.
	fitted, unknowns []float64
	cg               linop.CG[float64]
	restricted       linop.Sparse
}

func newProductFit(r *readings, columns dense.Matrix, folds folds, left int) *productFit {
	f := &productFit{readings: r, columns: columns, fitted: make([]float64, r.p), unknowns: make([]float64, r.n)}
	for i, fold := range folds.fold {
		if fold == left {
			f.left = append(f.left, i)
		}
	}
	return f
}

// apply sets dst = M·x for all readings.
func (f *productFit) apply(dst, x []float64) {
	if f.columns.Data != nil {
		clear(dst)
		f.columns.AddMulVecT(dst, x)
		return
	}
	f.readings.op.Apply(dst, x)
	f.readings.whiten(dst)
}

func (f *productFit) mask(v []float64) {
	for _, i := range f.left {
		v[i] = 0
	}
}

// residual returns y − Mx for all readings, in scratch memory.
func (f *productFit) residual(x []float64) []float64 {
	f.apply(f.fitted, x)
	return floats.SubTo(f.fitted, f.readings.y, f.fitted)
}

func (f *productFit) descent(dst, x []float64) {
	residual := f.residual(x)
	f.mask(residual)
	f.pullBack(dst, residual)
}

// descentAt needs the columns.
func (f *productFit) descentAt(dst, x []float64, unknowns []int) {
	residual := f.residual(x)
	f.mask(residual)
	for _, j := range unknowns {
		dst[j] = dense.Dot(residual, f.columns.Row(j))
	}
}

func (f *productFit) misfit(x []float64) float64 {
	residual := f.residual(x)
	f.mask(residual)
	return dense.Dot(residual, residual)
}

func (f *productFit) heldOut(x []float64) (sum float64) {
	residual := f.residual(x)
	for _, i := range f.left {
		sum += residual[i] * residual[i]
	}
	return sum
}

// imageOf returns M·a in scratch memory. It needs the columns.
func (f *productFit) imageOf(a direction) []float64 {
	clear(f.fitted)
	for k, j := range a.unknowns {
		dense.Axpy(f.fitted, a.shares[k], f.columns.Row(j))
	}
	f.mask(f.fitted)
	return f.fitted
}

func (f *productFit) couplings(dst []float64, a direction, others []direction) {
	image := f.imageOf(a)
	for k, b := range others {
		dst[k] = 0
		for m, j := range b.unknowns {
			dst[k] += b.shares[m] * dense.Dot(image, f.columns.Row(j))
		}
	}
}

func (f *productFit) refine(context.Context, []float64) (bool, error) { return false, nil }

func (f *productFit) imageSize() int { return f.readings.p }

func (f *productFit) image(dst, x []float64) {
	f.apply(dst, x)
	f.mask(dst)
}

func (f *productFit) pullBack(dst, image []float64) {
	if f.columns.Data != nil {
		f.columns.ParallelMulVec(dst, image)
		return
	}
	copy(f.fitted, image)
	f.readings.whitenAdjoint(f.fitted)
	f.readings.op.Adjoint(dst, f.fitted)
}

func (f *productFit) inner(a, b, _ []float64) float64 { return dense.Dot(a, b) }

// factor returns I + BBᵀ for B = M·face and its factor, which is nil if there is none. It needs the columns.
func (f *productFit) factor(ctx context.Context, face []direction) (*dense.Symmetric, *dense.Cholesky) {
	system := dense.NewSymmetric(f.readings.p)
	gram := dense.NewGram(system)
	gram.Threads = true
	for k, a := range face {
		if k%256 == 0 && ctx.Err() != nil {
			return system, nil
		}
		gram.AddRow(1, f.imageOf(a))
	}
	gram.Flush()
	system.AddDiagonal(1)
	return system, cholesky(ctx, system)
}

func (f *productFit) relax(ctx context.Context, dst, image, _ []float64, face []direction) (bool, error) {
	if f.columns.Data == nil {
		return true, f.iterate(ctx, dst, image, face, 0.03)
	}
	_, factor := f.factor(ctx, face)
	if factor != nil {
		copy(dst, image)
		factor.Solve(dst)
	}
	return factor != nil, ctx.Err()
}

// iterate is relax by conjugate gradients. An unfinished solve still gives a direction of descent.
func (f *productFit) iterate(ctx context.Context, dst, image []float64, face []direction, tolerance float64) error {
	// Single unknowns are nearly all of a large face, and a diagonal serves them faster than directions.
	diagonal, pulled := make([]float64, f.readings.n), make([]float64, f.readings.n)
	var clusters []direction
	for _, a := range face {
		if len(a.unknowns) == 1 {
			diagonal[a.unknowns[0]] = a.shares[0] * a.shares[0]
		} else {
			clusters = append(clusters, a)
		}
	}
	on := f.restrictedTo(face)
	f.cg.Tolerance, f.cg.MaxIterations = tolerance, 300
	f.cg.Apply = func(product, v []float64) {
		on.pullBack(pulled, v)
		for j, d := range diagonal {
			f.unknowns[j] = d * pulled[j]
		}
		for _, a := range clusters {
			a.addTo(f.unknowns, a.dot(pulled))
		}
		on.image(product, f.unknowns)
		dense.Axpy(product, 1, v)
	}
	clear(dst)
	_, _, err := f.cg.Solve(ctx, dst, image)
	return err
}

// restrictedTo returns a fit whose products are right for the unknowns of the face. A sparse matrix
// loses its other columns, which are most of them when x is sparse.
func (f *productFit) restrictedTo(face []direction) *productFit {
	whole, sparse := f.readings.op.(*linop.Sparse)
	if !sparse {
		return f
	}
	wanted := make([]bool, whole.Cols)
	for _, a := range face {
		for _, j := range a.unknowns {
			wanted[j] = true
		}
	}
	if !slices.Contains(wanted, false) {
		return f
	}
	part := &f.restricted
	*part = linop.Sparse{Rows: whole.Rows, Cols: whole.Cols, RowStart: append(part.RowStart[:0], 0), Columns: part.Columns[:0], Values: part.Values[:0]}
	for i := range whole.Rows {
		columns, values := whole.Row(i)
		for k, j := range columns {
			if wanted[j] {
				part.Columns, part.Values = append(part.Columns, j), append(part.Values, values[k])
			}
		}
		part.RowStart = append(part.RowStart, len(part.Values))
	}
	readings := *f.readings
	readings.op = part
	return &productFit{readings: &readings, left: f.left, fitted: f.fitted}
}

func (f *productFit) freedom(ctx context.Context, face []direction) (float64, error) {
	if f.columns.Data != nil {
		return smootherTrace(f.factor(ctx, face)), ctx.Err()
	}
	// Hutchinson's estimate. The same signs serve every weight, and one probe is enough at this size.
	rng := rand.New(rand.NewPCG(1, 1))
	probe, relaxed := make([]float64, f.readings.p), make([]float64, f.readings.p)
	for i := range probe {
		probe[i] = float64(2*rng.IntN(2) - 1)
	}
	err := f.iterate(ctx, relaxed, probe, face, 1e-3)
	return float64(len(probe)) - dense.Dot(probe, relaxed), err
}
