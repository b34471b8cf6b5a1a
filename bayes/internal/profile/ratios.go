package profile

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

func (c *Chain) moveRatios(f *family) {
	steps := len(f.steps)
	for _, share := range [...]float64{0.4, 0.2, 0.1, 0.2} {
		if c.rng.IntN(steps) < wholeSteps {
			c.rescaleMembers(f, 0, steps, share)
		}
	}
	// Many members need many moves, since each takes a few of them.
	stride := 2
	if f.layers == len(f.ratios) { // heights have moves of their own
		stride = 8
	}
	for range 1 + len(f.members)/mostRescaled {
		for t := c.rng.IntN(stride); t < steps; t += stride {
			length := c.stretch(min(steps, 32)) + int(c.rng.Uint64()&1)
			if from := t - c.rng.IntN(length); f.attention[t] >= 1 || c.rng.Float64() < f.attention[t] {
				c.rescaleMembers(f, max(0, from), min(steps, from+length), f.ratios[c.rng.IntN(len(f.ratios))].wander/2)
			}
		}
	}
	for k := f.layers; k < len(f.ratios); k++ {
		c.renewWander(f, f.ratios[k:k+1])
	}
	if f.layers > 0 && !f.unlinked {
		c.renewWander(f, f.ratios[:f.layers])
		c.renewLayering(f)
	}
}

// mostRescaled is the number of members that one move takes apart. More would seldom all stay positive.
const mostRescaled = 4

// rescaleMembers rescales some members over steps [from, to), each by about the given share of its range where the
// readings allow, and the others together. A member whose ratio is fixed moves with its parent.
func (c *Chain) rescaleMembers(f *family, from, to int, share float64) {
	g := &c.scratch.groups
	g.reset()
	group, count, first := c.scratch.groupOf[:len(f.members)], 0, c.rng.IntN(len(f.members))
	const others = -1
	for m := range group {
		switch {
		case m > 0 && f.ratios[m-1].width() == 0:
			group[m] = group[f.ratios[m-1].parent]
		case (m+first)%len(group) < mostRescaled:
			group[m], count = count, count+1
		default:
			group[m] = others
		}
	}
	for m := range group {
		if group[m] == others {
			group[m] = count
		}
	}
	for a := range slices.Max(group) + 1 {
		for m, of := range group {
			if of == a {
				c.add(f, f.members[m:m+1], from, to)
			}
		}
		g.closeGroup()
	}
	r := &f.ratios[c.rng.IntN(len(f.ratios))]
	if r.width() == 0 {
		return
	}
	shifts, logOdds, ok := c.propose(min(0.5, share*r.width()), nil)
	if !ok {
		return
	}
	c.open(f, from, to)
	logOdds -= logWalks(f.ratios, from, to)
	for t := from; t < to; t++ {
		c.shiftMembers(f, t, func(m int) float64 { return shifts[group[m]] })
	}
	c.decide(logOdds + logWalks(f.ratios, from, to))
}

func setWander(ratios []ratio, wander float64) {
	for k := range ratios {
		ratios[k].wander = wander
	}
}

// renewLayering changes how much neighbouring heights differ, and holds their ratios and the size of their steps.
func (c *Chain) renewLayering(f *family) {
	layers, steps := f.ratios[:f.layers], len(f.steps)
	old, wander, factor := f.layering, layers[0].wander, math.Exp(c.rng.NormFloat64()/math.Sqrt(float64(1+len(layers))))
	if old*factor < leastLayering || old*factor > mostLayering || wander/factor < leastHeightWander || wander/factor > mostHeightWander {
		return
	}
	logOdds := -logWalks(layers, 0, steps) - float64(len(layers))*math.Log(factor)
	rescale := func(by float64) {
		for k := range layers {
			floats.Scale(by, layers[k].place)
		}
	}
	rescale(1 / factor)
	setWander(layers, wander/factor)
	if f.layering *= factor; logOdds+logWalks(layers, 0, steps)+c.rng.ExpFloat64() < 0 {
		rescale(factor)
		setWander(layers, wander)
		f.layering = old
	}
}

// renewWander changes how far ratios that share it move in a step: first with their walks held, then with the walks stretched to match.
func (c *Chain) renewWander(f *family, ratios []ratio) {
	least, most := ratios[0].wanderRange()
	steps := len(f.steps)
	for _, stretchWalks := range [2]bool{false, true} {
		old, factor := ratios[0].wander, math.Exp(c.rng.NormFloat64()/2)
		if !stretchWalks {
			factor = math.Pow(factor, min(1, 4/math.Sqrt(float64(len(ratios)*steps))))
		}
		if ratios[0].width() == 0 || old*factor < least || old*factor > most {
			continue
		}
		logOdds := -logWalks(ratios, 0, steps)
		if setWander(ratios, old*factor); !stretchWalks {
			if logOdds+logWalks(ratios, 0, steps)-float64(len(ratios)*(steps-1))*math.Log(factor)+c.rng.ExpFloat64() < 0 {
				setWander(ratios, old)
			}
			continue
		}
		c.open(f, 0, steps)
		for k := range ratios {
			stretchWalk(f, ratios[k].place, factor)
		}
		// The Jacobian cancels the density's factor.
		if !c.decide(logOdds + logWalks(ratios, 0, steps)) {
			setWander(ratios, old)
		}
	}
}

// stretchWalk holds a walk where the release is, or the likelihood would refuse.
func stretchWalk(f *family, places []float64, factor float64) {
	var pivot, count float64
	for t, s := range f.steps {
		weight := 1e-3
		if s.on() {
			weight = 1
		}
		pivot, count = pivot+weight*places[t], count+weight
	}
	for t := range places {
		places[t] = pivot/count + factor*(places[t]-pivot/count)
	}
}
