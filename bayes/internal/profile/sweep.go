package profile

import "slices"

// The moves that are made around one step.
const (
	repatterning = iota
	redrawingLevels
	regrowing
	rescaling
	exchanging
	movingHeights
	moveCount
)

func (c *Chain) move(kind, index, t int) {
	switch f := c.families[index]; kind {
	case repatterning:
		c.repattern(f, t)
	case redrawingLevels:
		c.redrawLevels(f, t)
	case regrowing:
		c.regrow(f, t)
	case rescaling:
		if f.steps[t].on() {
			c.rescaleStretches(f, t)
		}
	case exchanging:
		c.exchange(index, t)
	case movingHeights:
		c.moveHeights(f, t)
	}
}

// Sweep makes the moves of each step at their rates, and then renews the dynamics. It returns X.
func (c *Chain) Sweep() []float64 {
	if c.sweeps++; c.sweeps%64 == 0 {
		c.refreshSlope()
	}
	for index, f := range c.families {
		var due [moveCount]float64
		for kind := range due {
			due[kind] = c.rng.Float64()
		}
		for t := range f.steps {
			for kind, rate := range &f.rates[t] {
				for due[kind] += rate; due[kind] >= 1; due[kind]-- {
					c.travelled = 0
					if c.move(kind, index, t); f.attention[t] > precise {
						f.yields[kind].tries++
						f.yields[kind].travelled += c.travelled
					}
				}
			}
		}
		if len(c.families) > 1 {
			c.moveBetweenFamilies(f)
		}
		if len(f.ratios) > 0 {
			c.moveRatios(f)
		}
		if !c.guessed {
			if len(c.families) > 1 || slices.Max(f.attention) <= precise {
				c.redrawFromPrior(f)
			}
			c.renewDynamics(c.families[index : index+1])
		}
	}
	if c.guessed {
		c.renewDynamics(c.families)
	}
	return c.X
}
