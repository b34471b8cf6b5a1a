package penalty

import (
	"context"
	"math"
	"slices"

	"github.com/retrodict/retrodict"
	"github.com/retrodict/retrodict/internal/kernel/dense"
	"github.com/retrodict/retrodict/linop"
)

// OLS minimises ‖y − Mx‖² with no constraint at all. Where many x do that, it returns the one nearest to
// the first guess, or to 0. The rank does not depend on the columns' units: with each scaled to length 1, directions
// that M shrinks to under ε·max(p, n) of its norm count as unseen.
type OLS struct{}

// Name returns "ols".
func (OLS) Name() string { return "ols" }

// Estimate implements [retrodict.Method].
func (OLS) Estimate(ctx context.Context, problem *retrodict.Problem, settings retrodict.Settings) (*retrodict.Result, error) {
	free := *problem
	free.Ratios, free.AllowNegative = nil, true
	bounds := newCensoring(&free)
	d, err := newData(ctx, &free, 2, folds{}, bounds.slack)
	if err != nil {
		return nil, err
	}
	best, err := bounds.minimise(ctx, d, 0, func(d *data) (out outcome, err error) {
		if d.form == byProducts {
			return d.leastSquaresByProducts(ctx, settings)
		}
		if out.x, err = d.leastSquaresByCholesky(ctx); out.x == nil && err == nil {
			out.x, err = d.leastSquaresByReflections(ctx)
		}
		return outcome{out.x, 1, true}, err
	})
	if err != nil {
		return nil, err
	}
	return best.result()
}

// leastSquaresByCholesky is the fast way. It returns nil when M, without its empty rows or columns,
// is too near to a lower rank for refinement to win back the digits that its Gram matrix loses.
func (d *data) leastSquaresByCholesky(ctx context.Context) ([]float64, error) {
	s := newClosedForm(d, d.fitWithout(noFold))
	if err := s.prepare(ctx); err != nil {
		return nil, err
	}
	norms := make([]float64, s.system.Size())
	smallest, largest := math.Inf(1), 0.0
	for i := range norms {
		if norms[i] = math.Sqrt(s.system.At(i, i)); norms[i] == 0 {
			s.system.Set(i, i, 1)
			norms[i] = 1
		} else {
			smallest, largest = min(smallest, norms[i]), max(largest, norms[i])
		}
	}
	factor := cholesky(ctx, s.system)
	if factor == nil {
		return nil, ctx.Err()
	}
	growth := amplification(norms, factor.Solve)
	if !(growth < 1e10) || d.form == byColumns && smallest/math.Sqrt(growth) < d.rankTolerance()*largest {
		return nil, nil
	}
	x, step := slices.Clone(d.penalty.centre), s.right
	for left := epsilon * growth; ; left *= 100 * epsilon * growth {
		factor.Solve(step)
		if s.spread(x, step); left < 1e-12 {
			return x, nil
		}
		if err := s.remainder(ctx, step, x); err != nil {
			return nil, err
		}
	}
}

func (d *data) rankTolerance() float64 { return epsilon * float64(max(d.p, d.n)) }

// leastSquaresByProducts runs conjugate gradients on the normal equations. They never leave the span
// of M's rows, so they end at the nearest solution.
func (d *data) leastSquaresByProducts(ctx context.Context, settings retrodict.Settings) (out outcome, err error) {
	f, image := d.fitWithout(noFold), make([]float64, d.p)
	cg := linop.CG[float64]{MaxIterations: 10000, Tolerance: 1e-11, Apply: func(dst, x []float64) {
		f.image(image, x)
		f.pullBack(dst, image)
	}}
	if settings.MaxIterations > 0 {
		cg.MaxIterations = settings.MaxIterations
	}
	if settings.Tolerance > 0 {
		cg.Tolerance = settings.Tolerance
	}
	descent := make([]float64, d.n)
	f.descent(descent, d.penalty.centre)
	out.x = make([]float64, d.n)
	out.iterations, out.converged, err = cg.Solve(ctx, out.x, descent)
	dense.Axpy(out.x, 1, d.penalty.centre)
	return out, err
}
