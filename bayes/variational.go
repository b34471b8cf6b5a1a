package bayes

import (
	"cmp"
	"context"
	"math"
	"slices"
	"sync"

	"gonum.org/v1/gonum/floats"

	"github.com/retrodict/retrodict"
	"github.com/retrodict/retrodict/internal/order"
	"github.com/retrodict/retrodict/truncnorm"
)

const (
	defaultIterations = 20000
	defaultTolerance  = 1e-5
)

// variational runs the loop for one of the linked methods.
func variational(ctx context.Context, method Linked, p *retrodict.Problem, settings retrodict.Settings) (*retrodict.Result, error) {
	prior, err := method.prior(p)
	if err != nil {
		return nil, err
	}
	problem, err := newScaledProblem(ctx, p, method.Name(), method.options(), prior.suitsWide(len(p.Y)))
	if err != nil {
		return nil, err
	}
	if problem.silent {
		return nothingSeen(p), nil
	}
	typicalScale := order.Quantile(slices.Clone(problem.rowScale), 0.5)
	l := newLoop(ctx, problem, prior, method.options())
	limit, tolerance := cmp.Or(settings.MaxIterations, defaultIterations), cmp.Or(settings.Tolerance, defaultTolerance)
	run := newRun(l, p.Unknowns(), method.options(), limit)
	for len(run.changes) < limit && (settings.FixedIterations || !run.settled(tolerance)) {
		if err := cmp.Or(run.advance(), ctx.Err()); err != nil {
			return nil, cmp.Or(ctx.Err(), err)
		}
		settings.Report(run.progress(limit, tolerance, settings.FixedIterations))
	}

	result := &retrodict.Result{
		Converged: run.settled(tolerance), Iterations: len(run.changes),
		Posterior: l.posterior(), X: floats.ScaleTo(make([]float64, prior.n), problem.unit, l.mean),
		Learned:  map[string]float64{"noise_sd": 1 / math.Sqrt(*l.state.noise) / typicalScale},
		Traces:   []retrodict.Trace{{Name: "total", Values: run.totals}, {Name: "relative change", Values: run.changes}},
		Warnings: ignoredByLinked(p, method),
	}
	if len(run.bounds) > 0 {
		units := 0.0
		for _, scale := range problem.rowScale {
			units += math.Log(scale)
		}
		floats.AddConst(units, run.bounds)
		result.Learned["elbo"] = run.bounds[len(run.bounds)-1]
		result.Traces = append(result.Traces, retrodict.Trace{Name: "elbo", Values: run.bounds})
	}
	return result, nil
}

// ignoredByLinked says what the problem holds that the method's model has no place for.
func ignoredByLinked(p *retrodict.Problem, method Linked) (warnings []retrodict.Warning) {
	if method.options().AsPublished && p.Details.HasBounds() {
		warnings = append(warnings, retrodict.Warningf("limits_unused",
			"as published, %s takes a reading below its limit as 0, and one above its limit as that limit; otherwise they are bounds.", method.Name()))
	}
	return warnings
}

// posterior returns the loop's last moments in the user's units.
func (l *loop) posterior() *moments {
	unit, n := l.problem.unit, l.prior.n
	m := &moments{mean: floats.ScaleTo(make([]float64, n), unit, l.mean), marginals: make([]truncnorm.Dist, n)}
	for j := range n {
		d := l.marginals[j]
		m.marginals[j] = truncnorm.Dist{Mu: unit * d.Mu, Sigma: unit * d.Sigma, Low: d.Low, High: d.High}
	}
	var scratch sync.Mutex
	gaussian, shrink := l.gaussian, l.shrink
	m.variance = func(weights []float64) float64 {
		scratch.Lock()
		defer scratch.Unlock()
		return unit * unit * max(0, gaussian.quadratic(floats.MulTo(make([]float64, n), shrink, weights)))
	}
	return m
}
