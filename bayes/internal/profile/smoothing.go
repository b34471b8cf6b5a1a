package profile

import "math"

// mostSmoothed is the longest stretch whose steps are redrawn together.
const mostSmoothed = 48

// redrawLevels redraws all levels of a long stretch around step t at once, from a Gaussian that follows both the likelihood
// and the prior. Precise readings of a blurred profile leave only fast wiggles open, and no shorter move runs along those.
func (c *Chain) redrawLevels(f *family, t int) {
	half := mostSmoothed / 2 >> c.rng.IntN(3)
	from, to := max(0, t-half), min(len(f.steps), t+half)
	g := &c.scratch.groups
	g.reset()
	for k := from; k < to; k++ {
		if f.steps[k].on() {
			c.add(f, f.members, k, k+1)
			g.closeGroup()
		}
	}
	// The prior is Gaussian only in the logarithms, so bolder and more careful steps are both tried.
	reach := f.driftSize / float64(int(1)<<c.rng.IntN(4))
	shifts, logOdds, ok := c.propose(reach, func(shifts []float64) { f.priorTerms(g.prior[:len(g.ends)], from, to, shifts) })
	if !ok {
		return
	}
	c.open(f, from, to)
	for k := from; k < to; k++ {
		if f.steps[k].on() {
			scale(f.steps[k:k+1], math.Exp(shifts[0]), shifts[0])
			shifts = shifts[1:]
		}
	}
	c.decide(logOdds)
}

// priorTerms sets one term for each on step of [from, to), with its level shifted. Drift and jump count by their chances.
func (f *family) priorTerms(terms []priorTerm, from, to int, shifts []float64) {
	clear(terms)
	var before state
	if from > 0 {
		before = f.steps[from-1]
	}
	var outside priorTerm
	last, next := &outside, 0
	for t := from; t <= min(to, len(f.steps)-1); t++ {
		s, term := f.steps[t], &outside
		if s.on() && t < to {
			if term = &terms[next]; shifts != nil {
				s.level += shifts[next]
			}
			next++
		}
		if s.on() {
			jump, drift := f.logWays(before, s)
			drifted := 1 / (1 + math.Exp(jump-drift))
			fresh, tied := (1-drifted)*f.perSpread*f.perSpread, drifted*f.perDrift*f.perDrift
			pull := tied * (s.level - f.driftMean(before.level))
			*term = priorTerm{-fresh*(s.level-f.centre) - pull, fresh + tied, -tied * f.memory}
			last.slope, last.curvature = last.slope+pull*f.memory, last.curvature+tied*f.memory*f.memory
		}
		before, last = s, term
	}
}
