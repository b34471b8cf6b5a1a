package profile

import (
	"math"
	"slices"
)

// The cost of a move grows with the square of its length, so profiles of more than wholeSteps are moved whole less often.
const wholeSteps = 48

// moveBetweenFamilies moves material between f and other families, over whole profiles and over stretches.
// Releases at two heights, say, may look so alike that the readings fix only their sum.
func (c *Chain) moveBetweenFamilies(f *family) {
	other := func() *family {
		g := c.families[c.rng.IntN(len(c.families)-1)]
		if g == f {
			return c.families[len(c.families)-1]
		}
		return g
	}
	steps := len(f.steps)
	if c.rng.IntN(steps) < wholeSteps {
		c.swap(f, other(), 0, steps)
		c.rescaleFamilies(c.company(f, other()), 0, steps)
	}
	for t := c.rng.IntN(4); t < steps; t += 4 {
		g := other()
		if c.rng.Float64() > max(f.attention[t], g.attention[t]) {
			continue
		}
		length := 2 * c.stretch(32)
		from := t - c.rng.IntN(length)
		if from, to := max(0, from), min(steps, from+length); c.rng.Uint64()&1 == 0 {
			c.swap(f, g, from, to)
		} else {
			c.rescaleFamilies(c.company(f, g), from, to)
		}
	}
}

// swap trades steps [from, to) of two families, scaled by how well each is seen there. Whole profiles take dynamics of their own along.
func (c *Chain) swap(f, g *family, from, to int) {
	// Under a first guess, either the amounts or their multiples of the guess change places.
	byAmount := c.rng.Uint64()&1 == 0
	seen := func(f *family) (sum float64) {
		for t := from; t < to; t++ {
			kept := f.steps[t]
			f.steps[t].value = 1
			if byAmount {
				f.steps[t].value /= f.shape[t]
			}
			sum += c.signal(f, t)
			f.steps[t] = kept
		}
		return sum
	}
	factor := seen(f) / seen(g)
	if !(factor > 0) || math.IsInf(factor, 1) {
		return
	}
	shift := math.Log(factor)
	c.open(f, from, to)
	c.open(g, from, to)
	for t := from; t < to; t++ {
		f.steps[t], g.steps[t] = g.steps[t], f.steps[t]
		if ratio := f.shape[t] / g.shape[t]; byAmount && ratio != 1 {
			scale(f.steps[t:t+1], 1/ratio, -math.Log(ratio))
			scale(g.steps[t:t+1], ratio, math.Log(ratio))
		}
	}
	scale(f.steps[from:to], 1/factor, -shift)
	scale(g.steps[from:to], factor, shift)
	if to-from < len(f.steps) || c.guessed {
		c.decide(0)
		return
	}
	next := [2]dynamics{g.dynamics, f.dynamics}
	next[0].centre, next[1].centre = next[0].centre-shift, next[1].centre+shift
	c.decideWithDynamics([]*family{f, g}, next[:], 0)
}

// mostCompany is the number of families that one move rescales. One of them may stand in for two others together.
const mostCompany = 5

// company returns two families, and half of the time a few more, in scratch memory.
func (c *Chain) company(f, g *family) []*family {
	company := append(c.scratch.company[:0], f, g)
	for tries := (mostCompany - 2) * c.rng.IntN(2); tries > 0; tries-- {
		if more := c.families[c.rng.IntN(len(c.families))]; !slices.Contains(company, more) {
			company = append(company, more)
		}
	}
	return company
}

// rescaleFamilies rescales steps [from, to) of some families together. Whole profiles take centres of their own along.
func (c *Chain) rescaleFamilies(families []*family, from, to int) {
	groups := &c.scratch.groups
	groups.reset()
	for _, f := range families {
		c.add(f, f.members, from, to)
		groups.closeGroup()
	}
	shifts, logOdds, ok := c.propose(0.4, nil)
	if !ok {
		return
	}
	for k, f := range families {
		c.open(f, from, to)
		scale(f.steps[from:to], math.Exp(shifts[k]), shifts[k])
	}
	if to-from < len(families[0].steps) || c.guessed {
		c.decide(logOdds)
		return
	}
	var next [mostCompany]dynamics
	for k, f := range families {
		next[k] = f.dynamics
		next[k].centre += shifts[k]
	}
	c.decideWithDynamics(families, next[:], logOdds)
}

// decideWithDynamics is decide for an edit of whole profiles that also replaces their dynamics, by some that differ in the centre alone
// from ones that were derived.
func (c *Chain) decideWithDynamics(families []*family, next []dynamics, logOdds float64) {
	for k, f := range families {
		before, after := (f.centre-f.expected)/f.expectedRange, (next[k].centre-f.expected)/f.expectedRange
		logOdds, next[k].typical = logOdds+(before*before-after*after)/2, math.Exp(next[k].centre)
		f.dynamics, next[k] = next[k], f.dynamics
	}
	if !c.decide(logOdds) {
		for k, f := range families {
			f.dynamics = next[k]
		}
	}
}
