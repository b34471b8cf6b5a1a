package profile

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"

	"github.com/retrodict/retrodict"
	"github.com/retrodict/retrodict/internal/kernel/dense"
)

// Model is what the prior needs to know of a problem.
type Model struct {
	Layout retrodict.Layout
	Signed bool
	// Guess, if given, is the expected shape: levels then multiply it.
	Guess []float64
}

// Chain is one Markov chain over x, the profiles behind it and their habits.
type Chain struct {
	// X is the current draw.
	X []float64
	// Trust is the power to which the likelihood is raised: 1, or less while the chain is annealed.
	Trust float64

	layout   retrodict.Layout
	rng      *rand.Rand
	families []*family
	// guessed says that levels multiply a first guess. How far that is off is one matter, so all families share their habits.
	guessed    bool
	likelihood *Likelihood
	slope      []float64 // of the log likelihood at X
	owed       []float64 // change in X that slope does not hold yet
	edit       edit
	scratch    scratch
	sweeps     int
}

// NewChain starts a chain from a steady release of about the size that fits best.
func NewChain(model Model, likelihood *Likelihood, rng *rand.Rand) *Chain {
	fillSoftplus()
	n := len(likelihood.slopeAtZero)
	c := &Chain{X: make([]float64, n), Trust: 1, layout: model.Layout, rng: rng, slope: make([]float64, n), owed: make([]float64, n), families: newFamilies(model)}
	c.guessed = floats.Norm(model.Guess, 1) > 0
	c.edit, c.scratch = newEdit(n, len(c.families)*model.Layout.Steps), newScratch(n, model.Layout)
	// Every family starts at one level, so that none is expected to be large for being hard to see.
	for _, f := range c.families {
		for t := range f.steps {
			f.steps[t] = stateAt(1, 0)
			c.write(f, t)
		}
	}
	size := likelihood.bestMultiple(c.X, model.Signed)
	for _, f := range c.families {
		f.expected = math.Log(size)
		if c.guessed {
			f.expected, f.doubt, f.expectedStarts = 0, guessDoubt, calmSteps
		}
		f.habits = habits{start: 0.1, stop: 0.1, jump: 0.1, centre: math.Log(size), spread: 1, drift: 0.3, signs: 1}
		if model.Signed {
			f.signs = 2
		}
		f.derive()
		for k := range f.ratios {
			place := rng.Float64()
			for t := range f.steps {
				f.ratios[k].place[t] = place
			}
		}
		for t := range f.steps {
			f.steps[t] = stateAt(1, f.centre+rng.NormFloat64()/2)
			c.write(f, t)
		}
		f.refreshTerms()
	}
	c.SetLikelihood(likelihood)
	return c
}

// SetLikelihood lets the chain go on from where it is under another likelihood.
func (c *Chain) SetLikelihood(l *Likelihood) {
	c.likelihood = l
	c.refreshSlope()
}

// refreshSlope clears the rounding that builds up as moves update the slope.
func (c *Chain) refreshSlope() {
	copy(c.slope, c.likelihood.slopeAtZero)
	clear(c.owed)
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
	amounts[0] = f.steps[t].value * f.shape[t]
	for k := range f.ratios {
		r := &f.ratios[k]
		amounts[k+1] = amounts[r.parent] * math.Exp(r.low+r.span*r.place[t])
	}
	return amounts
}

func (c *Chain) write(f *family, t int) {
	for k, v := range c.amounts(f, t) {
		c.X[c.layout.Index(f.members[k], t)] = v
	}
}

// signal measures what one step adds to the readings, as it stands in the profile now.
func (c *Chain) signal(f *family, t int) (sum float64) {
	if f.steps[t].on() {
		for k, v := range c.amounts(f, t) {
			sum += math.Abs(v) * c.likelihood.strength[c.layout.Index(f.members[k], t)]
		}
	}
	return sum
}
