package profile

import "math"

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
		c.rescaleFamilies(f, other(), 0, steps)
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
			c.rescaleFamilies(f, g, from, to)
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
	fNew, gNew := g.dynamics, f.dynamics
	fNew.centre, gNew.centre = fNew.centre-shift, gNew.centre+shift
	c.decideWithDynamics(f, g, fNew, gNew, 0)
}

// rescaleFamilies rescales steps [from, to) of two families together. Whole profiles take centres of their own along.
func (c *Chain) rescaleFamilies(f, g *family, from, to int) {
	groups := &c.scratch.groups
	groups.reset()
	for _, family := range [2]*family{f, g} {
		c.add(family, family.members, from, to)
		groups.closeGroup()
	}
	shifts, logOdds, ok := c.propose(0.4, nil)
	if !ok {
		return
	}
	for k, family := range [2]*family{f, g} {
		c.open(family, from, to)
		scale(family.steps[from:to], math.Exp(shifts[k]), shifts[k])
	}
	if to-from < len(f.steps) || c.guessed {
		c.decide(logOdds)
		return
	}
	fNew, gNew := f.dynamics, g.dynamics
	fNew.centre, gNew.centre = f.centre+shifts[0], g.centre+shifts[1]
	c.decideWithDynamics(f, g, fNew, gNew, logOdds)
}

// decideWithDynamics is decide for an edit of two whole profiles that also replaces their dynamics.
func (c *Chain) decideWithDynamics(f, g *family, fNew, gNew dynamics, logOdds float64) {
	logCentres := func() float64 {
		return -(math.Pow((f.centre-f.expected)/f.expectedRange, 2) + math.Pow((g.centre-g.expected)/g.expectedRange, 2)) / 2
	}
	fOld, gOld, before := f.dynamics, g.dynamics, logCentres()
	fNew.typical, gNew.typical = math.Exp(fNew.centre), math.Exp(gNew.centre)
	f.dynamics, g.dynamics = fNew, gNew
	if !c.decide(logOdds + logCentres() - before) {
		f.dynamics, g.dynamics = fOld, gOld
	}
}
