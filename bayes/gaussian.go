package bayes

import (
	"errors"

	"github.com/retrodict/retrodict/internal/kernel/dense"
)

// gaussian is N(μ, Σ) with Σ⁻¹ = ω·AᵀA + ⟨LᵀΥL⟩ + diag(extra), before any cut at zero.
type gaussian interface {
	// fit works out Σ. It takes in centre the part of Σ⁻¹μ that does not come from the readings, and leaves μ there.
	// It returns the logarithm of the determinant of Σ⁻¹, if the prior has no links.
	fit(s hyperState, extra, centre []float64) (logDet float64, err error)
	// at returns an entry of Σ: on the diagonal, or between two unknowns in one row of L.
	at(i, j int) float64
	// spread returns the trace of A·DΣD·Aᵀ, for D = diag(shrink).
	spread(shrink []float64) float64
	// quadratic returns wᵀΣw.
	quadratic(w []float64) float64
}

// newGaussian picks the cheaper way to Σ. Stop says when to give up a long factorisation.
func newGaussian(problem *scaledProblem, prior *linkedPrior, stop func() bool) gaussian {
	if problem.gram == nil {
		return newWideGaussian(problem, prior, stop)
	}
	return &fullGaussian{problem, prior, dense.NewSymmetric(prior.n), dense.Cholesky{Stop: stop}}
}

// fullGaussian inverts the whole precision matrix, in about n³ operations.
type fullGaussian struct {
	problem    *scaledProblem
	prior      *linkedPrior
	covariance *dense.Symmetric
	cholesky   dense.Cholesky
}

func (g *fullGaussian) fit(s hyperState, extra, centre []float64) (logDet float64, err error) {
	err = factorPrecision(&g.cholesky, g.covariance, func() {
		g.prior.assemble(g.covariance, g.problem.gram, s)
		for j, v := range extra {
			g.covariance.Add(j, j, v)
		}
	})
	if err != nil {
		return 0, err
	}
	dense.Axpy(centre, *s.noise, g.problem.rhs)
	g.cholesky.Solve(centre)
	if len(g.prior.links) == 0 {
		logDet = g.cholesky.LogDet()
	}
	g.cholesky.Invert()
	return logDet, nil
}

func (g *fullGaussian) at(i, j int) float64 { return g.covariance.At(i, j) }

func (g *fullGaussian) spread(shrink []float64) float64 {
	return g.problem.gram.ProductQuadratic(g.covariance, shrink)
}

func (g *fullGaussian) quadratic(w []float64) float64 { return g.covariance.Quadratic(w) }

var errBreakdown = errors.New("the iteration broke down: its precision matrix is not positive definite")

// factorPrecision factors the matrix that assemble writes. Equal columns under an exact fit leave it singular
// to rounding, and then the least share of its diagonal that helps is added.
func factorPrecision(cholesky *dense.Cholesky, matrix *dense.Symmetric, assemble func()) error {
	for jitter := 0.0; jitter < 1e-3; jitter = max(1e-15, 10*jitter) {
		assemble()
		for j := 0; jitter > 0 && j < matrix.Size(); j++ {
			matrix.Set(j, j, matrix.At(j, j)*(1+jitter))
		}
		if cholesky.Factor(matrix) {
			return nil
		}
		if cholesky.Stop != nil && cholesky.Stop() {
			break
		}
	}
	return errBreakdown
}
