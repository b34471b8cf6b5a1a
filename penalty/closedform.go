package penalty

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/retrodict/retrodict/internal/kernel/dense"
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
	// The readings left out of the second form: their y − M·centre, and their rows of MMᵀ at the kept ones.
	leftRight []float64
	leftRows  dense.Matrix
	krylov    *krylov
}

func newClosedForm(d *data, f fit) *closedForm { return &closedForm{data: d, fit: f} }

func (s *closedForm) prepare(ctx context.Context) error {
	if s.system != nil {
		return nil
	}
	centre := s.penalty.centre
	switch f := s.fit.(type) {
	case *gramFit:
		s.system, s.right = f.gram(), make([]float64, s.n)
		f.descent(s.right, centre)
	case *productFit:
		all, err := s.rowProducts(ctx)
		if err != nil {
			return err
		}
		for i, v := range f.residual(centre) {
			if _, left := slices.BinarySearch(f.left, i); left {
				s.leftRight = append(s.leftRight, v)
			} else {
				s.kept, s.right = append(s.kept, i), append(s.right, v)
			}
		}
		s.leftRows = dense.New(len(f.left), len(s.kept))
		for a, i := range f.left {
			for b, j := range s.kept {
				s.leftRows.Row(a)[b] = all.At(i, j)
			}
		}
		s.system = all.Select(s.kept)
	}
	return nil
}

func (s *closedForm) factor(ctx context.Context, ridge float64) (*dense.Cholesky, error) {
	if s.shifted == nil {
		s.shifted = dense.NewSymmetric(s.system.Size())
	}
	factor := sturdyCholesky(ctx, func() *dense.Symmetric {
		s.shifted.Scale(1, s.system)
		s.shifted.AddDiagonal(ridge)
		return s.shifted
	})
	if factor == nil {
		return nil, cmp.Or(ctx.Err(), errRange)
	}
	return factor, nil
}

// roughSolution solves the system for one weight among many. On a large system, one Krylov space serves
// them all for less than their factors cost, for as long as it stays well under the system's size.
func (s *closedForm) roughSolution(ctx context.Context, ridge float64) ([]float64, error) {
	if err := s.prepare(ctx); err != nil {
		return nil, err
	}
	if size := s.system.Size(); size > fewUnknowns {
		if s.krylov == nil {
			s.krylov = newKrylov(s.system, s.right)
		}
		if solution := s.krylov.solve(ctx, ridge, size/2); solution != nil {
			return solution, nil
		}
	}
	factor, err := s.factor(ctx, ridge)
	if err != nil {
		return nil, err
	}
	solution := slices.Clone(s.right)
	factor.Solve(solution)
	return solution, nil
}

// try is a trier. In the second form it needs only MMᵀ, not x.
func (s *closedForm) try(ctx context.Context, penalty term) (trial, error) {
	ridge := penalty.ridge()
	solution, err := s.roughSolution(ctx, ridge)
	if err != nil {
		return trial{}, err
	}
	if s.kept == nil {
		// The readings outnumber the unknowns, and are never exhausted.
		dense.Axpy(solution, 1, penalty.centre)
		return trial{math.Inf(1), s.fit.heldOut(solution), true}, nil
	}
	t := trial{misfit: ridge * ridge * dense.Dot(solution, solution), converged: true}
	for a, v := range s.leftRight {
		v -= dense.Dot(s.leftRows.Row(a), solution)
		t.heldOut += v * v
	}
	return t, nil
}

func (s *closedForm) solve(ctx context.Context, penalty term, goal goal) (outcome, error) {
	ridge, out := penalty.ridge(), outcome{x: slices.Clone(penalty.centre), iterations: 1, converged: true}
	if goal.rough {
		solution, err := s.roughSolution(ctx, ridge)
		if err == nil {
			s.spread(out.x, solution)
		}
		return out, err
	}
	if err := s.prepare(ctx); err != nil {
		return out, err
	}
	factor, err := s.factor(ctx, ridge)
	if err != nil {
		return out, err
	}
	solution, step := make([]float64, len(s.right)), slices.Clone(s.right)
	for round := 0; ; round++ {
		factor.Solve(step)
		dense.Axpy(solution, 1, step)
		before := slices.Clone(out.x)
		s.spread(out.x, step)
		if round == 4 || isSettled(before, out.x, 1e-6) || round == 0 && s.isWellConditioned(factor, ridge) {
			return out, ctx.Err()
		}
		if err := s.remainder(ctx, step, out.x); err != nil {
			return out, err
		}
		dense.Axpy(step, -ridge, solution)
	}
}

func (s *closedForm) isWellConditioned(factor *dense.Cholesky, ridge float64) bool {
	norms := make([]float64, s.system.Size())
	for i := range norms {
		norms[i] = math.Sqrt(s.system.At(i, i) + ridge)
	}
	return amplification(norms, factor.Solve) <= harmless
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
