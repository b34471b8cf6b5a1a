package profile

import (
	"cmp"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"

	"github.com/retrodict/retrodict"
	"github.com/retrodict/retrodict/internal/ablation"
	"github.com/retrodict/retrodict/internal/kernel/dense"
)

// Model is what the prior needs to know of a problem.
type Model struct {
	Unknowns retrodict.Unknowns
	Signed   bool
	// Guess, if given, is the expected shape: levels then multiply it.
	Guess []float64
	// Reference is a rough fit, which gives each family its scale.
	Reference []float64
	Omitted   ablation.Part
}

// Chain is one Markov chain over x, the profiles behind it and their dynamics.
type Chain struct {
	// X is the current draw.
	X []float64
	// Trust is the power to which the likelihood is raised, which divides the errors' variance.
	Trust float64

	rng      *rand.Rand
	families []*family
	// guessed says that levels multiply a first guess. How far that is off is one matter, so all families share their dynamics.
	guessed    bool
	likelihood *Likelihood
	slope      []float64 // of the log likelihood at X
	pending    []float64 // change in X that slope does not hold yet
	edit       edit
	scratch    scratch
	sweeps     int
	travelled  float64 // by the moves since it was cleared: squares, in deviations of the noise
}

// NewChain starts a chain from the plain steps of the reference, and a steady release between them.
func NewChain(model Model, likelihood *Likelihood, rng *rand.Rand) *Chain {
	fillSoftplus()
	n := len(model.Reference)
	c := &Chain{X: apart[float64](n), Trust: 1, rng: rng, slope: apart[float64](n), pending: apart[float64](n), likelihood: likelihood}
	c.families, c.guessed = newFamilies(model, likelihood.strength), floats.Norm(model.Guess, 1) > 0
	c.edit, c.scratch = newEdit(n, len(c.families)*model.Unknowns.Steps()), newScratch(n, c.families)
	for k, f := range c.families {
		sharing := c.families[k : k+1]
		if c.guessed {
			sharing = c.families
		}
		level := c.typicalLevel(sharing, model.Reference)
		if f.expected, f.expectedRange = level, centreRange; c.guessed {
			// A guess that the readings put far off has no say in the size.
			f.expected, f.expectedRange, f.expectedStarts = 0, max(guessRange, math.Abs(level)), calmSteps
		}
		f.dynamics = dynamics{start: 0.1, stop: 0.1, jump: 0.1, centre: level, spread: mostSpread, drift: 0.3, signs: 1}
		if model.Signed {
			f.signs = 2
		}
		f.driftless = model.Omitted == ablation.Drift
		f.derive()
	}
	for _, f := range c.families {
		for k := range f.ratios {
			floats.AddConst(rng.Float64()/2-0.25, f.ratios[k].place)
		}
		for t := range f.steps {
			level := f.centre
			if signal, perUnit := c.weigh(f, t, model.Reference); signal > retrodict.Detected {
				level = math.Log(signal / perUnit)
			}
			f.steps[t] = stateAt(cmp.Or(model.Reference[f.members[0].Index(t)], 1), level+rng.NormFloat64()/2)
			c.store(f, t)
		}
		f.refreshTerms()
	}
	// The reference tells where the readings are precise, but not yet where the release is absent.
	Attend([]*Chain{c}, model.Reference, true)
	c.refreshSlope()
	return c
}

// weigh returns what x adds to the readings in one step of a family, and what a value of 1 there would.
func (c *Chain) weigh(f *family, t int, x []float64) (signal, perUnit float64) {
	for k, v := range f.mix(c.scratch.amounts[:len(f.members)], t, f.shape[t]) {
		j := f.members[k].Index(t)
		signal, perUnit = signal+math.Abs(x[j])*c.likelihood.strength[j], perUnit+v*c.likelihood.strength[j]
	}
	return signal, perUnit
}

// typicalLevel is the mean level of a fit, with each step counted by its signal, but no less than would just be noticed.
func (c *Chain) typicalLevel(families []*family, x []float64) float64 {
	var sum, weights, best float64
	for _, f := range families {
		for t := range f.steps {
			signal, perUnit := c.weigh(f, t, x)
			if best = max(best, perUnit); signal > 0 {
				sum, weights = sum+signal*signal*math.Log(signal/perUnit), weights+signal*signal
			}
		}
	}
	if best == 0 {
		return 0
	}
	noticed := math.Log(retrodict.Noticed / best)
	return max(noticed, (sum+retrodict.Noticed*retrodict.Noticed*noticed)/(weights+retrodict.Noticed*retrodict.Noticed))
}

// SetLikelihood lets the chain go on from where it is under another likelihood.
func (c *Chain) SetLikelihood(l *Likelihood) {
	c.likelihood = l
	c.refreshSlope()
}

// refreshSlope clears the rounding that builds up as moves update the slope.
func (c *Chain) refreshSlope() {
	copy(c.slope, c.likelihood.slopeAtZero)
	clear(c.pending)
	for j, v := range c.X {
		if v != 0 {
			dense.Axpy(c.slope, -v, c.likelihood.curvature.Row(j))
		}
	}
}

// amounts returns the release of each member of a family at one step, in scratch memory.
func (c *Chain) amounts(f *family, t int) []float64 {
	amounts := c.scratch.amounts[:len(f.members)]
	if !f.steps[t].on() {
		clear(amounts)
		return amounts
	}
	return f.mix(amounts, t, f.steps[t].value*f.shape[t])
}

// signal measures what one step adds to the readings, as it stands in the profile now.
func (c *Chain) signal(f *family, t int) (sum float64) {
	if f.steps[t].on() {
		for k, v := range c.amounts(f, t) {
			sum += math.Abs(v) * c.likelihood.strength[f.members[k].Index(t)]
		}
	}
	return sum
}

// store writes one step of a family to X.
func (c *Chain) store(f *family, t int) {
	for k, v := range c.amounts(f, t) {
		c.X[f.members[k].Index(t)] = v
	}
}

// apart leaves a cache line free after the values, so that chains on different cores do not write to the same one.
func apart[T any](count int) []T { return make([]T, count+8)[:count:count] }
