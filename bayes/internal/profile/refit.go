package profile

import (
	"math"

	"github.com/retrodict/retrodict/truncnorm"
)

// mostRefitted is how far the steps that make up for a change may lie from it.
const mostRefitted = 8

// refit switches step t off, or redraws it, while the on steps around it make up for the change as well as they can.
// The move runs along a straight line in x that depends only on what it leaves alone, and the likelihood is normal on that line.
func (c *Chain) refit(f *family, t int) {
	g, reach := &c.scratch.groups, 1+c.rng.IntN(mostRefitted)
	from, to := max(0, t-reach), min(len(f.steps), t+reach+1)
	// Each step is a group, with step t last and, if it is off, lent a value.
	old, steps := f.steps[t], c.scratch.refitted[:0]
	for s := from; s < to; s++ {
		if s != t && f.steps[s].on() {
			steps = append(steps, s)
		}
	}
	steps = append(steps, t)
	if !old.on() {
		f.steps[t] = stateAt(1, f.centre)
		c.store(f, t)
	}
	g.reset()
	for _, s := range steps {
		c.add(f, f.members, s, s+1)
		g.closeGroup()
	}
	k, own := len(steps), len(steps)-1
	curvature, slope, line := g.curvature[:k*k], g.slope[:k], g.change[:k]
	c.project(curvature, slope)
	// From shares of each step's value to the values themselves, held in by a ridge of the typical level.
	ridge := math.Exp(-2*f.centre) * [2]float64{1, 100}[c.rng.Uint64()&1]
	for a, s := range steps {
		slope[a] /= f.steps[s].value
		for b, other := range steps[:a+1] {
			curvature[a*k+b] /= f.steps[s].value * f.steps[other].value
		}
	}
	if !old.on() {
		f.steps[t] = old
		c.store(f, t)
	}
	clear(g.prior[:k])
	g.fit(k, 1/math.Sqrt(ridge))
	line[own] = 1
	for a := own - 1; a >= 0; a-- {
		line[a] = 0
		for b := a + 1; b < k; b++ {
			line[a] -= g.factor[b*k+a] * line[b]
		}
		line[a] /= g.factor[a*k+a]
	}
	var rise, bend float64
	for a := range k {
		rise, bend = rise+line[a]*slope[a], bend+line[a]*line[a]*curvature[a*k+a]
		for b := range a {
			bend += 2 * line[a] * line[b] * curvature[a*k+b]
		}
	}
	precision := bend + math.Exp(-2*f.centre)
	proposal := truncnorm.Positive((old.value*bend+rise)/precision, 1/math.Sqrt(precision))
	if f.signs == 2 {
		proposal.Low = math.Inf(-1)
	}
	logOdds, value := 0.0, 0.0
	if c.rng.Uint64()&1 == 0 {
		value = proposal.Rand(c.rng)
	}
	if value == old.value {
		return
	}
	// The prior is a density of levels, so each one of values is multiplied by its value.
	logDensity := func(s state) float64 {
		z := (s.value - proposal.Mu) / proposal.Sigma
		return s.level - z*z/2
	}
	next := state{}
	if value != 0 {
		next = state{value, math.Log(math.Abs(value))}
		logOdds -= logDensity(next)
	}
	if old.on() {
		logOdds += logDensity(old)
	}
	if old.on() != next.on() {
		logOdds += math.Copysign(1, math.Abs(value)-math.Abs(old.value)) * (math.Log(proposal.Sigma) + logSqrt2Pi + proposal.LogMass())
	}
	change := value - old.value
	for a, s := range steps[:own] {
		if !(1+change*line[a]/f.steps[s].value > 0) {
			return
		}
	}
	c.open(f, from, to)
	for a, s := range steps[:own] {
		factor := 1 + change*line[a]/f.steps[s].value
		shift := math.Log(factor)
		scale(f.steps[s:s+1], factor, shift)
		logOdds -= shift
	}
	f.steps[t] = next
	c.edit.gain, c.edit.known = change*(rise-change*bend/2), true
	c.decide(logOdds)
}

// store writes one step of a family to X.
func (c *Chain) store(f *family, t int) {
	for k, v := range c.amounts(f, t) {
		c.X[f.members[k].Index(t)] = v
	}
}
