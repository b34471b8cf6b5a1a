package profile

import (
	"math"
	"slices"

	"github.com/retrodict/retrodict/internal/kernel/dense"
)

// Attend makes sweeps visit less often the steps that, in the given estimate, add little to the readings.
// That leaves the distribution as it is, and most of a long profile is such steps.
func (c *Chain) Attend(estimate []float64) {
	const leastAttention, reach = 0.1, 2
	signals, strongest := dense.New(len(c.families), len(c.families[0].steps)), 0.0
	for k, f := range c.families {
		for t := range f.steps {
			for _, member := range f.members {
				j := member.Index(t)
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

// Sweep makes, for each step that it visits, about one move of each kind, and then renews the dynamics.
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
			if turn := t + c.sweeps; turn%16 == 0 || f.attention[t] > precise && turn%2 == 0 {
				c.refit(f, t)
			}
			if f.layers > 0 {
				c.moveHeights(f, t)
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
			c.renewDynamics(c.families[index : index+1])
		}
	}
	if c.guessed {
		c.renewDynamics(c.families)
	}
	return c.X
}
