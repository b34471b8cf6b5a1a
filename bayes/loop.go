package bayes

import (
	"context"
	"errors"
	"math"

	"github.com/retrodict/retrodict/internal/dense"
	"github.com/retrodict/retrodict/truncnorm"
)

// loop is the variational fixed-point iteration of the linked methods.
type loop struct {
	problem *scaledProblem
	prior   *linkedPrior
	state   hyperState

	cholesky   dense.Cholesky
	covariance *dense.Symmetric // Σ
	logDet     float64          // of Σ⁻¹
	centre     []float64        // μ
	mean       []float64        // ⟨x⟩
	departure  []float64        // ⟨x⟩ less the first guess
	shrink     []float64        // D: the deviation of each cut marginal over that of the uncut one
}

func newLoop(ctx context.Context, problem *scaledProblem, prior *linkedPrior) *loop {
	n := prior.n
	l := &loop{
		problem: problem, prior: prior, state: prior.newState(1 / problem.largestGram()), covariance: dense.NewSymmetric(n),
		centre: make([]float64, n), mean: make([]float64, n), departure: make([]float64, n), shrink: make([]float64, n),
	}
	l.cholesky.Stop = func() bool { return ctx.Err() != nil }
	return l
}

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

// step runs one iteration: the moments of x from the state, then the state from those.
func (l *loop) step() error {
	problem, prior, state := l.problem, l.prior, l.state
	if err := factorPrecision(&l.cholesky, l.covariance, func() { prior.assemble(l.covariance, problem.gram, state) }); err != nil {
		return err
	}
	prior.pull(l.centre, problem, state)
	l.cholesky.Solve(l.centre)
	if len(prior.links) == 0 {
		l.logDet = l.cholesky.LogDet()
	}
	l.cholesky.Invert()

	for j := range l.mean {
		marginal := l.marginal(j)
		mean, variance := marginal.Moments()
		l.mean[j], l.shrink[j] = mean, math.Sqrt(variance)/marginal.Sigma
	}
	copy(l.departure, l.mean)
	dense.Axpy(l.departure, -1, problem.guess)

	prior.update(state, l)
	misfit := problem.misfit(l.mean) + max(0, problem.gram.ProductQuadratic(l.covariance, l.shrink))
	prior.updateNoise(state, l, len(problem.y), misfit)
	return nil
}

// marginal is the distribution of one unknown, cut at zero on its own.
func (l *loop) marginal(j int) truncnorm.Dist {
	d := truncnorm.Positive(l.centre[j], math.Sqrt(l.covariance.At(j, j)))
	if l.problem.signed {
		d.Low = math.Inf(-1)
	}
	return d
}

func (l *loop) product(i, j int) float64 {
	return l.departure[i]*l.departure[j] + l.shrink[i]*l.shrink[j]*l.covariance.At(i, j)
}

func (*loop) gamma(shape, rate float64) float64 { return shape / rate }

func (*loop) normal(d truncnorm.Dist) (mean, variance float64) { return d.Moments() }

// lowerBound returns the evidence lower bound after a step, in the loop's units, for a prior without links.
// It is exact for signed unknowns. Otherwise it takes the entropy of each cut marginal, as the step takes its moments.
func (l *loop) lowerBound() float64 {
	prior, n, rows := l.prior, float64(l.prior.n), float64(len(l.problem.y))
	// A precision that was just updated, with the normal terms that it governs.
	group := func(shape0, rate0, size, mean float64) float64 {
		shape := shape0 + size/2
		before, _ := math.Lgamma(shape0)
		after, _ := math.Lgamma(shape)
		return shape0*math.Log(rate0) - before + after - shape*math.Log(shape/mean)
	}
	bound := group(prior.Theta0, prior.Rho0, rows, *l.state.noise) - rows/2*math.Log(2*math.Pi) + (n-l.logDet)/2
	if prior.tying == tied {
		bound += group(prior.Alpha0, prior.Beta0, n, l.state.precision[0])
	} else {
		bound += n * group(prior.Alpha0, prior.Beta0, 1, 1)
		for _, precision := range l.state.precision {
			bound += (prior.Alpha0 + 0.5) * math.Log(precision)
		}
	}
	for j := 0; !l.problem.signed && j < prior.n; j++ {
		d := l.marginal(j)
		z := (l.mean[j] - d.Mu) / d.Sigma
		bound += math.Ln2 + d.LogMass() + (z*z+l.shrink[j]*l.shrink[j]-1)/2
	}
	return bound
}
