package penalty

import (
	"cmp"
	"context"

	"gonum.org/v1/gonum/mat"

	"github.com/retrodict/retrodict/internal/kernel/dense"
	"github.com/retrodict/retrodict/internal/normal"
	"github.com/retrodict/retrodict/internal/parallel"
	"github.com/retrodict/retrodict/linop"
)

// stretches returns how many runs of rows a pass is cut into, when each needs so many numbers of its own.
func (r *readings) stretches(memory int) int {
	return max(1, min(16, r.p*r.n/(8*max(memory, 1<<15)), (1<<22)/memory))
}

// eachStretch cuts the rows into count runs, and visits them in parallel.
func (r *readings) eachStretch(ctx context.Context, count int, visit func(stretch, from, to int) error) error {
	errs := make([]error, count)
	parallel.For(count, func(_, s int) { errs[s] = visit(s, s*r.p/count, (s+1)*r.p/count) })
	return cmp.Or(errs...)
}

// normals reads M once and returns the normal equations of each fold.
func (r *readings) normals(ctx context.Context, folds folds) ([]*normal.Equations, error) {
	unscaled := r.y
	if r.scale != nil {
		unscaled = make([]float64, r.p)
		for i, scale := range r.scale {
			unscaled[i] = r.y[i] / cmp.Or(scale, 1)
		}
	}
	return normal.BuildFolds(ctx, r.matrix, unscaled, r.scale, folds.fold, max(1, folds.count))
}

// descent returns Mᵀ(y − Mx) from the rows themselves, which is far more exact than from the Gram matrix.
func (r *readings) descent(ctx context.Context, x []float64) ([]float64, error) {
	if _, sparse := r.matrix.(*linop.Sparse); sparse {
		sum := make([]float64, r.n)
		newProductFit(r, dense.Matrix{}, folds{}, noFold).descent(sum, x)
		return sum, ctx.Err()
	}
	sums := dense.New(r.stretches(r.n), r.n)
	err := r.eachStretch(ctx, sums.Rows, func(stretch, from, to int) error {
		sum := make([]float64, r.n)
		defer copy(sums.Row(stretch), sum)
		return r.eachRow(ctx, from, to, func(i int, scale float64, row []float64) {
			dense.Axpy(sum, scale*(r.y[i]-scale*dense.Dot(row, x)), row)
		})
	})
	for s := 1; s < sums.Rows; s++ {
		dense.Axpy(sums.Row(0), 1, sums.Row(s))
	}
	return sums.Row(0), err
}

// columns returns the whitened M with one column a row.
func (r *readings) columns(ctx context.Context) (dense.Matrix, error) {
	// Eight rows at a time fill whole cache lines of the transpose.
	const height = 8
	columns := dense.New(r.n, r.p)
	count := r.stretches(height * r.n)
	return columns, r.eachStretch(ctx, count, func(_, from, to int) error {
		waiting, scales := dense.New(height, r.n), [height]float64{}
		return r.eachRow(ctx, from, to, func(i int, scale float64, row []float64) {
			k := (i - from) % height
			copy(waiting.Row(k), row)
			if scales[k] = scale; k < height-1 && i < to-1 {
				return
			}
			for j := range r.n {
				part := columns.Row(j)[i-k : i+1]
				for b := range part {
					part[b] = scales[b] * waiting.Data[b*r.n+j]
				}
			}
		})
	})
}

// writeOut returns the entries of a small operator, from one product a column or a row, whichever are fewer.
func writeOut(ctx context.Context, op linop.Operator[float64]) (linop.Matrix, error) {
	p, n := op.Dims()
	m := mat.NewDense(p, n, nil)
	product, store := op.Apply, m.SetCol
	if p < n {
		product, store = op.Adjoint, m.SetRow
	}
	probe, image := make([]float64, min(p, n)), make([]float64, max(p, n))
	for k := 0; k < len(probe) && ctx.Err() == nil; k++ {
		probe[k] = 1
		product(image, probe)
		store(k, image)
		probe[k] = 0
	}
	return linop.AsMatrix(m), ctx.Err()
}
