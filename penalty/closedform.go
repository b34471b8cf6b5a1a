package penalty

import (
	"cmp"
	"context"
	"slices"

	"github.com/retrodict/retrodict/internal/dense"
)

// closedForm minimises with a term of power 2 and no constraints: one Cholesky factor a weight, of
// MᵀM + α or of MMᵀ + α, whichever is smaller.
type closedForm struct {
	*data
	fit fit
	// The system without α, its right side, and the memory that its factor takes.
	system, shifted *dense.Symmetric
	right           []float64
	// kept lists the readings of the second form.
	kept []int
}

func newClosedForm(d *data, f fit) *closedForm { return &closedForm{data: d, fit: f} }

func (s *closedForm) prepare(ctx context.Context, centre []float64) error {
	switch f := s.fit.(type) {
	case *gramFit:
		s.system, s.right = dense.NewSymmetric(s.n), make([]float64, s.n)
		f.gram(s.system)
		f.descent(s.right, centre)
	case *productFit:
		all, err := s.rowProducts(ctx)
		if err != nil {
			return err
		}
		for i, v := range f.residual(centre) {
			if _, left := slices.BinarySearch(f.left, i); !left {
				s.kept, s.right = append(s.kept, i), append(s.right, v)
			}
		}
		s.system = all.Select(s.kept)
	}
	s.shifted = dense.NewSymmetric(s.system.Size())
	return nil
}

func (s *closedForm) solve(ctx context.Context, penalty term, goal goal) (outcome, error) {
	if s.system == nil {
		if err := s.prepare(ctx, penalty.centre); err != nil {
			return outcome{}, err
		}
	}
	ridge := penalty.ridge()
	factor := sturdyCholesky(ctx, func() *dense.Symmetric {
		s.shifted.Scale(1, s.system)
		s.shifted.AddDiagonal(ridge)
		return s.shifted
	})
	if factor == nil {
		return outcome{}, cmp.Or(ctx.Err(), errRange)
	}
	x, solution := slices.Clone(penalty.centre), make([]float64, len(s.right))
	step := slices.Clone(s.right)
	for round := 0; ; round++ {
		factor.Solve(step)
		dense.Axpy(solution, 1, step)
		before := slices.Clone(x)
		s.spread(x, step)
		// The condition number is below trace/ridge; where that is modest, refining gains nothing.
		if goal.rough || round == 4 || ridge > 1e-4*dense.Dot(s.norms, s.norms) || round > 0 && isSettled(before, x, 1e-6) {
			return outcome{x: x, iterations: 1, converged: true}, ctx.Err()
		}
		if err := s.remainder(ctx, step, x); err != nil {
			return outcome{}, err
		}
		dense.Axpy(step, -ridge, solution)
	}
}

// spread adds to x what a solution of the system means for it.
func (s *closedForm) spread(x, solution []float64) {
	if s.kept == nil {
		dense.Axpy(x, 1, solution)
		return
	}
	image, change := make([]float64, s.p), make([]float64, s.n)
	for k, i := range s.kept {
		image[i] = solution[k]
	}
	s.fit.pullBack(change, image)
	dense.Axpy(x, 1, change)
}

// remainder sets dst to the right side for a start at x, from all rows of M.
func (s *closedForm) remainder(ctx context.Context, dst, x []float64) error {
	if f, ok := s.fit.(*productFit); ok {
		copy(dst, f.residual(x))
		return nil
	}
	descent, err := s.readings.descent(ctx, x)
	copy(dst, descent)
	return err
}
