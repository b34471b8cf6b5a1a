package bayes

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/retrodict/retrodict"
	"github.com/retrodict/retrodict/bayes/internal/noise"
	"github.com/retrodict/retrodict/bayes/internal/profile"
)

// Auto is the default method. It samples one model, with nothing to set:
//
//	y = e^η·Mx + background + shared error + own error
//
// Each profile in x is off, drifts or jumps, at learned rates, and each ratio wanders inside its range. The errors grow
// with the signal, have heavy tails, and are shared between readings that are near in space and time. The factor e^η is
// the part of the transport error that no reading can reveal. docs/default-method.md states it in full.
//
// An iteration is one sweep of each of four chains, and Settings.Tolerance bounds their R̂ − 1.
type Auto struct{}

// Name returns "auto".
func (Auto) Name() string { return "auto" }

// autoRun is one run of [Auto].
type autoRun struct {
	sampling
	problem    *retrodict.Problem
	settings   retrodict.Settings
	errors     *noise.Model
	likelihood *profile.Likelihood
	profiles   []*profile.Chain

	// Small problems get more sweeps, which cost next to nothing.
	roundSweeps int // to follow a new likelihood, and as many again to learn from
	kept        int // draws of each chain
	limit       int
}

// Estimate implements [retrodict.Method].
func (a Auto) Estimate(ctx context.Context, p *retrodict.Problem, settings retrodict.Settings) (*retrodict.Result, error) {
	if _, err := entries(p, a.Name()); err != nil {
		return nil, err
	}
	if floats.Norm(p.Y, 1)+floats.Norm(p.Details.Limit, 1) == 0 {
		return nothingSeen(p), nil
	}
	rng := rand.New(rand.NewPCG(settings.Seed, 0))
	errs, err := noise.New(ctx, p, rng)
	if err != nil {
		return nil, err
	}
	_, n := p.Dims()
	r := &autoRun{
		sampling: sampling{layout: p.Layout()}, problem: p, settings: settings, errors: errs,
		roundSweeps: min(max(1000/n, 10), 25), kept: min(max(20000/n, 250), 500),
		limit: cmp.Or(settings.MaxIterations, min(max(8e6/n, 2500), 66000)),
	}
	converged, err := r.sample(ctx)
	if err != nil {
		return nil, err
	}
	seen := newView(p, r.likelihood, r.draws)
	result := &retrodict.Result{
		Converged: converged, Iterations: r.sweeps, Posterior: r.draws, Learned: errs.Describe(), Traces: r.traces(),
		Visibility: seen.visibility, Faulty: errs.Faulty(), Warnings: errs.Warnings(), Background: errs.Background(r.draws.mean()),
	}
	result.Learned["rhat"] = r.rhat
	seen.hold(r.draws, p.FirstGuess)
	result.X, result.Ratios = summarise(r.draws, r.layout), judgeRatios(r.draws, r.layout)
	// The common factor is independent of all else, so it joins the draws last, evenly spaced to add no noise of its own.
	for i, rank := range rng.Perm(r.draws.Rows) {
		floats.Scale(math.Exp(r.doubt*deviations(float64(2*rank+1)/float64(r.draws.Rows)-1)), r.draws.Row(i))
	}
	seen.hold(r.draws, p.FirstGuess)
	result.Draws = &retrodict.Draws{Dense: mat.NewDense(r.draws.Rows, n, nil)}
	for i := range r.draws.Rows {
		result.Draws.SetRow(i, r.draws.Row(i))
	}
	return result, nil
}

// sample learns the errors and fills the draws.
func (r *autoRun) sample(ctx context.Context) (converged bool, err error) {
	signal, err := r.warmUp(ctx)
	if err != nil {
		return false, err
	}
	// Very precise readings freeze each chain in whatever pattern of jumps it had. Cooled slowly, all find a likely one.
	const freezing, thawed, cooling = 300, 5, 1.5
	if signal > freezing {
		for trust := math.Pow(thawed/signal, 2); trust < 1 && r.sweeps+r.roundSweeps <= r.limit/2; trust *= cooling {
			for _, c := range r.profiles {
				c.Trust = trust
			}
			if _, err := r.take(ctx, r.roundSweeps); err != nil {
				return false, err
			}
		}
		for _, c := range r.profiles {
			c.Trust = 1
		}
		if _, err := r.warmUp(ctx); err != nil {
			return false, err
		}
	}
	return r.run(ctx, r.kept, r.limit, r.settings)
}

// warmUp learns the errors in rounds until they settle, and then decides which steps the chains have to agree on.
// It returns the signal-to-noise ratio of the plainest step.
func (r *autoRun) warmUp(ctx context.Context) (signal float64, err error) {
	const mostRounds = 40
	for round, settled := 0, false; ; round++ {
		if err := r.renewLikelihood(ctx); err != nil {
			return 0, err
		}
		if settled || round == mostRounds || r.sweeps+2*r.roundSweeps > r.limit/2 {
			break
		}
		var recent draws
		for range 2 {
			if recent, err = r.take(ctx, r.roundSweeps); err != nil {
				return 0, err
			}
		}
		estimate := recent.mean()
		for _, c := range r.profiles {
			c.Attend(estimate)
		}
		settled = r.errors.Learn(recent.Matrix)
		r.settings.Report(0.5 * float64(r.sweeps) / float64(r.sweeps+6*r.roundSweeps))
	}
	recent, err := r.take(ctx, min(2*r.roundSweeps, r.limit/8+1))
	if err != nil {
		return 0, err
	}
	r.doubt, r.weights = r.errors.Describe()["common_error"], slices.Clone(r.likelihood.Strength())
	held := newView(r.problem, r.likelihood, recent).held
	for j, v := range recent.mean() {
		if signal = max(signal, math.Abs(v)*r.weights[j]); held[j] {
			r.weights[j] = 0
		}
	}
	return signal, nil
}

// renewLikelihood hands the chains the likelihood of the errors as they now stand, and starts them the first time.
func (r *autoRun) renewLikelihood(ctx context.Context) error {
	curvature, slope, err := r.errors.Likelihood(ctx)
	if err != nil {
		return err
	}
	r.likelihood = profile.NewLikelihood(r.layout, curvature, slope)
	for _, c := range r.profiles {
		c.SetLikelihood(r.likelihood)
	}
	model := profile.Model{Layout: r.layout, Signed: r.problem.AllowNegative, Guess: r.problem.FirstGuess}
	for len(r.profiles) < chainCount {
		c := profile.NewChain(model, r.likelihood, rand.New(rand.NewPCG(r.settings.Seed, uint64(len(r.profiles)+1))))
		r.profiles, r.chains = append(r.profiles, c), append(r.chains, c)
	}
	return nil
}
