package profile

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/retrodict/retrodict"
	"github.com/retrodict/retrodict/internal/dense"
)

// Model is what the prior needs to know of a problem.
type Model struct {
	Layout retrodict.Layout
	Signed bool
	// Guess, if given, is the expected shape: levels then multiply it.
	Guess []float64
}

// family is the species that ratios tie together, and the state of their profile.
type family struct {
	habits
	members   []int // species; each comes after its parent, and ratios[k] belongs to members[k+1]
	ratios    []ratio
	shape     []float64 // of the first guess, by which each step is multiplied
	steps     []state
	attention []float64 // the share of sweeps that visit each step
	terms     []float64 // log prior of each step given the one before
	// expected and doubt are the mean and deviation of the prior on the centre of the levels.
	expected, doubt float64
	expectedStarts  float64 // counted in before any data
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

// LowEnd returns the lower end of a ratio's range. A range from 0 has no logarithm, and is taken to cover three decades.
func LowEnd(link retrodict.SpeciesLink) float64 { return cmp.Or(link.Low, link.High/1000) }

func newFamilies(model Model) []*family {
	layout := model.Layout
	var families []*family
	for species, root := range layout.Families() {
		if species != root {
			continue
		}
		f := &family{members: []int{root}, steps: make([]state, layout.Steps), terms: make([]float64, layout.Steps),
			attention: slices.Repeat([]float64{1}, layout.Steps), doubt: centreDoubt}
		for _, link := range layout.Links {
			if parent := slices.Index(f.members, link.Parent); parent >= 0 {
				low := LowEnd(link)
				f.members = append(f.members, link.Child)
				f.ratios = append(f.ratios, ratio{parent, math.Log(low), math.Log(link.High / low), 0.05, slices.Repeat([]float64{0.5}, layout.Steps)})
			}
		}
		families = append(families, f)
	}
	for _, f := range families {
		f.shape = guessedShape(model, f)
	}
	return families
}

// guessedShape returns the amount of a family's first species at which the family holds its first guess, or ones.
// A tenth of its mean is added to each step, so that readings can still raise one that was guessed to be empty;
// a family that was guessed to be empty throughout counts as a hundredth of the whole.
func guessedShape(model Model, f *family) []float64 {
	shape, total := slices.Repeat([]float64{1}, model.Layout.Steps), floats.Norm(model.Guess, 1)
	if total == 0 {
		return shape
	}
	mix := []float64{1}
	for _, r := range f.ratios {
		mix = append(mix, mix[r.parent]*math.Exp(r.low+r.span/2))
	}
	clear(shape)
	for _, species := range f.members {
		for t := range shape {
			shape[t] += math.Abs(model.Guess[model.Layout.Index(species, t)])
		}
	}
	floats.AddConst(0.1*cmp.Or(floats.Sum(shape), total/100)/float64(len(shape)), shape)
	floats.Scale(1/floats.Sum(mix), shape)
	return shape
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

// logFrom is the log density of step t given step from, which may lie outside the profile.
func (f *family) logFrom(from, t int) float64 {
	if from < 0 || from >= len(f.steps) {
		return f.logFirst(f.steps[t])
	}
	return f.logNext(f.steps[from], f.steps[t])
}

func (f *family) refreshTerms() {
	for t := range f.terms {
		f.terms[t] = f.logFrom(t-1, t)
	}
}

// Attend makes sweeps visit less often the steps that, in the given estimate, add little to the readings.
// That leaves the distribution as it is, and most of a long profile is such steps.
func (c *Chain) Attend(estimate []float64) {
	const leastAttention, reach = 0.1, 2
	signals, strongest := dense.New(len(c.families), c.layout.Steps), 0.0
	for k, f := range c.families {
		for t := range f.steps {
			for _, species := range f.members {
				j := c.layout.Index(species, t)
				signals.Row(k)[t] += math.Abs(estimate[j]) * c.likelihood.strength[j]
			}
			strongest = max(strongest, signals.At(k, t))
		}
	}
	for k, f := range c.families {
		for t := 0; strongest > 0 && t < len(f.steps); t++ {
			nearby := slices.Max(signals.Row(k)[max(0, t-reach):min(len(f.steps), t+reach+1)])
			f.attention[t] = max(leastAttention, nearby/min(1, strongest/2))
		}
	}
}

// Sweep makes, for each step that it visits, about one move of each kind, and then renews the habits.
// It returns X.
func (c *Chain) Sweep() []float64 {
	if c.sweeps++; c.sweeps%64 == 0 {
		c.refreshSlope()
	}
	for index, f := range c.families {
		for t := range f.steps {
			if f.attention[t] < 1 && c.rng.Float64() > f.attention[t] {
				continue
			}
			c.regrow(f, t)
			if f.steps[t].on() && (t+c.sweeps)%3 == 0 { // each covers several steps
				c.rescaleStretches(f, t)
			}
			if f.attention[t] > precise && (t+c.sweeps)%8 == 0 {
				c.redrawLevels(f, t)
			}
			c.exchange(index, t)
		}
		if len(c.families) > 1 {
			c.moveBetweenFamilies(f)
		}
		if len(f.ratios) > 0 {
			c.moveRatios(f)
		}
		if !c.guessed {
			c.renewHabits(c.families[index : index+1])
		}
	}
	if c.guessed {
		c.renewHabits(c.families)
	}
	return c.X
}
