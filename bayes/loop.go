package bayes

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/retrodict/retrodict/internal/kernel/dense"
	"github.com/retrodict/retrodict/truncnorm"
)

// loop is the variational fixed-point iteration of the linked methods.
type loop struct {
	problem *scaledProblem
	prior   *linkedPrior
	state   hyperState

	gaussian  gaussian
	sites     *sites           // nil where each marginal is cut on its own
	standIns  *standIns        // nil without censored readings
	logDet    float64          // of Σ⁻¹
	centre    []float64        // μ
	marginals []truncnorm.Dist // of each unknown
	mean      []float64        // ⟨x⟩
	departure []float64        // ⟨x⟩ less the first guess
	shrink    []float64        // D: the deviation of each marginal over that in Σ
}

func newLoop(ctx context.Context, problem *scaledProblem, prior *linkedPrior, options Options) *loop {
	n := prior.n
	l := &loop{
		problem: problem, prior: prior, standIns: newStandIns(ctx, problem), state: prior.newState(1 / floats.Max(problem.diagonal)),
		gaussian: newGaussian(problem, prior, func() bool { return ctx.Err() != nil }), marginals: make([]truncnorm.Dist, n),
		centre: make([]float64, n), mean: make([]float64, n), departure: make([]float64, n), shrink: make([]float64, n),
	}
	if len(prior.links) == 0 && !problem.signed && !options.AsPublished {
		l.sites = newSites(prior, l.state)
	}
	return l
}

// step runs one iteration: the moments of x from the state, then the state from those.
func (l *loop) step() (err error) {
	problem, prior, state := l.problem, l.prior, l.state
	prior.pull(l.centre, problem.guess, state)
	if l.logDet, err = l.gaussian.fit(state, l.sites.apply(l.centre), l.centre); err != nil {
		return err
	}
	for j, centre := range l.centre {
		uncut := l.gaussian.at(j, j)
		marginal := truncnorm.Positive(centre, math.Sqrt(uncut))
		if problem.signed {
			marginal.Low = math.Inf(-1)
		}
		mean, variance := l.sites.cut(j, &marginal)
		l.marginals[j], l.mean[j], l.shrink[j] = marginal, mean, math.Sqrt(variance/uncut)
	}
	copy(l.departure, l.mean)
	dense.Axpy(l.departure, -1, problem.guess)

	prior.update(state, l)
	misfit := problem.misfit(l.mean) + max(0, l.gaussian.spread(l.shrink))
	*state.noise = l.gamma(prior.Theta0+l.standIns.readings(len(problem.y))/2, prior.Rho0+misfit/2)
	return nil
}

func (l *loop) product(i, j int) float64 {
	return l.departure[i]*l.departure[j] + l.shrink[i]*l.shrink[j]*l.gaussian.at(i, j)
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
		d := l.marginals[j]
		z, widening := (l.mean[j]-d.Mu)/d.Sigma, l.gaussian.at(j, j)/(d.Sigma*d.Sigma)
		bound += math.Ln2 + d.LogMass() + (z*z+l.shrink[j]*l.shrink[j]*widening-1-math.Log(widening))/2
	}
	return bound
}
