package bayes

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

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

const mostRounds = 40

// effort holds the numbers of sweeps. Small problems get more, which cost next to nothing.
type effort struct {
	round int // to follow a new likelihood, and as many again to learn from
	draws int // kept from each chain
	limit int
}

func effortFor(unknowns int, settings retrodict.Settings) effort {
	return effort{
		round: min(max(1000/unknowns, 10), 25), draws: min(max(20000/unknowns, 250), 500),
		limit: cmp.Or(settings.MaxIterations, min(max(4e6/unknowns, 2500), 66000)),
	}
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
	s := &sampling{layout: p.Layout()}
	effort := effortFor(s.layout.Species*s.layout.Steps, settings)
	strength, err := warmUp(ctx, s, errs, p, effort, settings)
	if err != nil {
		return nil, err
	}
	learned := errs.Describe()
	s.doubt, s.weights = learned["common_error"], slices.Clone(strength)
	recent, err := s.take(ctx, min(2*effort.round, effort.limit/4+1))
	if err != nil {
		return nil, err
	}
	visibility := visibilityOf(p, strength, recent)
	for j, v := range visibility {
		if v < retrodict.Noticed {
			s.weights[j] = 0
		}
	}
	converged, err := s.run(ctx, effort.draws, effort.limit, settings)
	if err != nil {
		return nil, err
	}
	learned["rhat"] = s.rhat
	result := &retrodict.Result{
		Converged: converged, Iterations: s.sweeps, Posterior: s.draws, Learned: learned, Traces: s.traces(),
		Visibility: visibility, Faulty: errs.Faulty(), Warnings: errs.Warnings(), Background: errs.Background(s.draws.mean()),
	}
	holdUnseen(s.draws, visibility, p.FirstGuess)
	result.X, result.Ratios = summarise(s.draws, s.layout), judgeRatios(s.draws, s.layout)
	// The common factor is independent of all else, so it joins the draws last, evenly spaced to add no noise of its own.
	for i, rank := range rng.Perm(s.draws.Rows) {
		floats.Scale(math.Exp(s.doubt*deviations(float64(2*rank+1)/float64(s.draws.Rows)-1)), s.draws.Row(i))
	}
	holdUnseen(s.draws, visibility, p.FirstGuess)
	return result, nil
}

// warmUp starts the chains and learns the errors with them. It returns the signal-to-noise ratio of a unit of each unknown.
func warmUp(ctx context.Context, s *sampling, errs *noise.Model, p *retrodict.Problem, effort effort, settings retrodict.Settings) ([]float64, error) {
	model := profile.Model{Layout: s.layout, Signed: p.AllowNegative, Guess: p.FirstGuess}
	for round, settled := 0, false; ; round++ {
		curvature, slope, err := errs.Likelihood(ctx)
		if err != nil {
			return nil, err
		}
		likelihood := profile.NewLikelihood(s.layout, curvature, slope)
		for c := range chainCount {
			if round == 0 {
				s.chains = append(s.chains, profile.NewChain(model, likelihood, rand.New(rand.NewPCG(settings.Seed, uint64(c+1)))))
			}
			s.chains[c].(*profile.Chain).SetLikelihood(likelihood)
		}
		if settled || round == mostRounds || s.sweeps+2*effort.round > effort.limit/2 {
			return likelihood.Strength(), nil
		}
		var recent draws
		for range 2 {
			if recent, err = s.take(ctx, effort.round); err != nil {
				return nil, err
			}
		}
		estimate := recent.mean()
		for _, c := range s.chains {
			c.(*profile.Chain).Attend(estimate)
		}
		settled = errs.Learn(recent.Matrix)
		settings.Report(0.5 * float64(round+1) / float64(round+4))
	}
}
