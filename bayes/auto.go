package bayes

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"

	"github.com/retrodict/retrodict"
	"github.com/retrodict/retrodict/bayes/internal/profile"
	"github.com/retrodict/retrodict/internal/ablation"
	"github.com/retrodict/retrodict/internal/errormodel"
	"github.com/retrodict/retrodict/internal/kernel/dense"
)

// Auto is the default method. It samples one model, with nothing to set:
//
//	y = e^η·Mx + offset + shared error + own error
//
// Each profile in x is off, drifts or jumps, at learned rates, and each ratio wanders inside its range. The errors grow
// with the signal, and are shared between readings that are near in space and time. They are learned from what no x
// can explain, for each kind of reading. The factor e^η is the part of them that scales the whole release.
// docs/default-method.md states it in full, and docs/maps.md the prior for maps.
//
// An iteration is one sweep of each of four chains, and Settings.Tolerance bounds their R̂ − 1.
type Auto struct{}

// Name returns "auto".
func (Auto) Name() string { return "auto" }

// autoRun is one run of [Auto].
type autoRun struct {
	sampling
	model      profile.Model
	errors     *errormodel.Model
	likelihood *profile.Likelihood
	profiles   []*errorChain
	visibility []float64
	limit      int
}

// Estimate implements [retrodict.Method].
func (a Auto) Estimate(ctx context.Context, p *retrodict.Problem, settings retrodict.Settings) (*retrodict.Result, error) {
	if _, _, isMap := p.Unknowns().Map(); isMap {
		return estimateMap(ctx, p, settings)
	}
	if _, err := entries(p, a.Name()); err != nil {
		return nil, err
	}
	if floats.Norm(p.Y, 1)+floats.Norm(p.Details.Limit, 1)+floats.Norm(p.Details.Sigma, 1) == 0 {
		return nothingSeen(p), nil
	}
	details, err := errormodel.NameSpecies(ctx, p)
	if err != nil {
		return nil, err
	}
	errors, err := errormodel.Fit(ctx, errormodel.Prepare(p.Y, details), p)
	if err != nil {
		return nil, err
	}
	settings.Report(0.2)
	u := p.Unknowns()
	r := &autoRun{
		sampling: sampling{unknowns: u}, errors: errors,
		model: profile.Model{Unknowns: u, Signed: p.AllowNegative, Guess: p.FirstGuess, Reference: errors.Reference, Omitted: ablation.Omitted(ctx)},
		// Small problems get more sweeps, which cost next to nothing.
		limit: cmp.Or(settings.MaxIterations, min(max(8e6/u.Len(), 2500), 66000)),
	}
	if err := r.warmUp(ctx, settings.Seed); err != nil {
		return nil, err
	}
	converged, err := r.run(ctx, keptDraws, r.limit, settings)
	if err != nil {
		return nil, err
	}
	result := &retrodict.Result{
		Converged: converged, Iterations: r.sweeps, X: r.summarise(), Ratios: judgeRatios(r.draws, u),
		Visibility: r.visibility, Faulty: errors.Faulty(), Learned: errors.Describe(), Traces: r.traces(),
	}
	result.Learned["rhat"], result.Learned["common_error"] = r.rhat, r.common
	result.Fitted, result.Background = errors.Modelled(r.assume(result.X))
	if floats.Norm(p.FirstGuess, 1) > 0 {
		if result.Warnings, err = r.judgeGuess(ctx, result.X, settings.Seed); err != nil {
			return nil, err
		}
	}
	r.addCommonErrors(result.X, rand.New(rand.NewPCG(settings.Seed, 0)))
	result.Draws, result.Posterior = &r.draws, r.draws
	return result, nil
}

// keptDraws is what each of the chains keeps.
const keptDraws = 1000 / chainCount

// errorChain also wanders through what is not known of the errors' size. It does so whatever x is, so that
// the prior on x can never be the reason for doubting a reading.
type errorChain struct {
	*profile.Chain
	source *rand.PCG
	rng    *rand.Rand
	// logVariance is an autoregression with the deviation spread. warmth multiplies the variance while the chain is annealed.
	logVariance, spread, warmth float64
}

func (c *errorChain) Sweep() []float64 {
	const memory = 0.9
	c.logVariance = memory*c.logVariance + math.Sqrt(1-memory*memory)*c.spread*c.rng.NormFloat64()
	c.Trust = math.Exp(-c.logVariance) / c.warmth
	return c.Chain.Sweep()
}

// warmUp decides which steps count, starts the chains, and lets the errors follow the release that they find.
func (r *autoRun) warmUp(ctx context.Context, seed uint64) error {
	sensitivity, err := r.errors.Sensitivity(ctx)
	if err != nil {
		return err
	}
	r.visibility = r.unknowns.Visibility(sensitivity, r.model.Reference, r.model.Guess)
	if err := r.renewLikelihood(ctx); err != nil {
		return err
	}
	// The errors must not hang on the seed, so it takes over only once they are final.
	if err := r.anneal(ctx, 0); err != nil {
		return err
	}
	sweeps := r.roundSweeps()
	recent, err := r.take(ctx, sweeps)
	if err != nil {
		return err
	}
	r.attend(mean(recent), true)
	recent, err = r.take(ctx, 3*sweeps)
	if err != nil {
		return err
	}
	estimate := r.assume(mean(recent))
	r.errors.Follow(estimate)
	if err := r.renewLikelihood(ctx); err != nil {
		return err
	}
	for k, c := range r.profiles {
		c.source.Seed(seed, uint64(chainCount+k+1))
		c.SetLikelihood(r.likelihood)
	}
	r.attend(estimate, false)
	r.weights = r.likelihood.Strength()
	factors := r.errors.LogFactors(0, 7)
	r.common = (factors[6] - factors[0]) / 2 / deviations(6.0/7)
	_, err = r.take(ctx, 2*sweeps)
	return err
}

// attend fits the rates of the chains' moves to an estimate.
func (r *autoRun) attend(estimate []float64, everywhere bool) {
	chains := make([]*profile.Chain, len(r.profiles))
	for k, c := range r.profiles {
		chains[k] = c.Chain
	}
	profile.Attend(chains, estimate, everywhere)
}

// roundSweeps is how long the chains get to follow a change in the likelihood.
func (r *autoRun) roundSweeps() int {
	return min(max(1000/r.unknowns.Len(), 10), 16, r.limit/64+1)
}

// anneal starts the chains. Precise readings would freeze each in whatever pattern of jumps it had; cooled slowly, all find a likely one.
func (r *autoRun) anneal(ctx context.Context, seed uint64) error {
	const thawed, cooling = 5, 3
	spread := r.errors.Uncertainty()
	for k := range chainCount {
		c := &errorChain{source: newSource(seed, uint64(k+1)), spread: spread}
		c.rng = rand.New(c.source)
		c.Chain = profile.NewChain(r.model, r.likelihood, c.rng)
		r.profiles, r.chains = append(r.profiles, c), append(r.chains, c)
	}
	signal := 0.0
	for j, strength := range r.likelihood.Strength() {
		signal = max(signal, math.Abs(r.model.Reference[j])*strength)
	}
	for warmth := signal * signal / (thawed * thawed); ; warmth /= cooling {
		if warmth < 1 || r.sweeps > r.limit/8 {
			warmth = 1
		}
		for _, c := range r.profiles {
			c.warmth = warmth
		}
		if _, err := r.take(ctx, r.roundSweeps()); err != nil || warmth == 1 {
			return err
		}
	}
}

func (r *autoRun) seen(j int) bool { return r.visibility[j] >= retrodict.Noticed }

// assume sets the unseen steps of x to their first guess, or to 0.
func (r *autoRun) assume(x []float64) []float64 {
	for j, seen := range r.visibility {
		if seen < retrodict.Noticed && r.model.Guess != nil {
			x[j] = r.model.Guess[j]
		} else if seen < retrodict.Noticed {
			x[j] = 0
		}
	}
	return x
}

// renewLikelihood takes the unseen steps as assumed. Their draws are then the prior's alone, and cannot stand in for the steps that count.
func (r *autoRun) renewLikelihood(ctx context.Context) error {
	l, err := r.errors.Likelihood(ctx)
	if err != nil {
		return err
	}
	assumed := r.assume(make([]float64, len(l.Slope)))
	for i := range l.Slope {
		l.Slope[i] -= dense.Dot(l.Curvature.Row(i), assumed)
		for j, seen := range r.visibility {
			if min(seen, r.visibility[i]) < retrodict.Noticed {
				l.Curvature.Row(i)[j] = 0
			}
		}
		if r.visibility[i] < retrodict.Noticed {
			l.Slope[i] = 0
		}
	}
	r.likelihood = profile.NewLikelihood(r.unknowns, l.Curvature, l.Slope)
	return nil
}
