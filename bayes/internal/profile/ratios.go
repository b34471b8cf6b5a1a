package profile

import (
	"math"
	"slices"
)

// logWalks is the log prior of the ratios' steps into and out of [from, to), up to a constant for given wanders.
func (f *family) logWalks(from, to int) (sum float64) {
	for k := range f.ratios {
		sum += f.ratios[k].logWalk(from, to)
	}
	return sum
}

func (r *ratio) logWalk(from, to int) (sum float64) {
	for _, place := range r.place[from:to] {
		if !(0 < place && place < 1) {
			return math.Inf(-1)
		}
	}
	for t := max(from, 1); t < min(to+1, len(r.place)); t++ {
		sum += r.logStep(r.place[t-1], r.place[t])
	}
	return sum
}

func (c *Chain) moveRatios(f *family) {
	steps := len(f.steps)
	for _, share := range [...]float64{0.4, 0.2, 0.1, 0.2} {
		c.rescaleMembers(f, 0, steps, share)
	}
	// Many members need many moves, since each takes a few of them.
	for range 1 + len(f.members)/mostRescaled {
		for t := c.rng.IntN(2); t < steps; t += 2 {
			length := c.stretch(min(steps, 32)) + int(c.rng.Uint64()&1)
			if from := t - c.rng.IntN(length); f.attention[t] >= 1 || c.rng.Float64() < f.attention[t] {
				c.rescaleMembers(f, max(0, from), min(steps, from+length), f.ratios[c.rng.IntN(len(f.ratios))].wander/2)
			}
		}
	}
	for k := range f.ratios {
		c.renewWander(f, &f.ratios[k])
	}
	if f.ratios[0].layering != nil {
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
		case m > 0 && f.ratios[m-1].fixed():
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
	if r.fixed() {
		return
	}
	shifts, logOdds, ok := c.propose(min(0.5, share*2*(r.logAt(0.75)-r.logAt(0.25))), nil)
	if !ok {
		return
	}
	c.open(f, from, to)
	logOdds -= f.logWalks(from, to)
	scale(f.steps[from:to], math.Exp(shifts[group[0]]), shifts[group[0]])
	for k := range f.ratios {
		r, slope := &f.ratios[k], 1.0
		for t := from; t < to && group[k+1] != group[r.parent]; t++ {
			slope *= r.shift(t, shifts[group[k+1]]-shifts[group[r.parent]])
		}
		logOdds += math.Log(slope)
	}
	c.decide(logOdds + f.logWalks(from, to))
}

// renewLayering changes how much neighbouring heights differ. It holds their ratios, or else their places.
func (c *Chain) renewLayering(f *family) {
	old, factor, steps := f.layering, math.Exp(c.rng.NormFloat64()/4), len(f.steps)
	if old*factor < leastLayering || old*factor > mostLayering {
		return
	}
	c.open(f, 0, steps)
	logOdds := -f.logWalks(0, steps)
	f.layering *= factor
	for k, holdRatios := 0, c.rng.Uint64()&3 != 0; holdRatios && k < len(f.ratios) && f.ratios[k].layering != nil; k++ {
		r := &f.ratios[k]
		for t, place := range r.place {
			logOdds += math.Log(r.shift(t, r.logAt(place)*(1/factor-1)) / factor)
		}
	}
	if !c.decide(logOdds + f.logWalks(0, steps)) {
		f.layering = old
	}
}

// renewWander changes how far a ratio moves in a step: first with its walk held, then with the walk stretched to match.
func (c *Chain) renewWander(f *family, r *ratio) {
	if r.fixed() || r.unlinked {
		return
	}
	steps := len(f.steps)
	for _, stretchWalk := range [2]bool{false, true} {
		old, factor := r.wander, math.Exp(c.rng.NormFloat64()/2)
		if old*factor < leastWander || old*factor > mostWander {
			continue
		}
		logOdds := -r.logWalk(0, steps)
		r.wander *= factor
		if !stretchWalk {
			if logOdds+r.logWalk(0, steps)-float64(steps-1)*math.Log(factor)+c.rng.ExpFloat64() < 0 {
				r.wander = old
			}
			continue
		}
		c.open(f, 0, steps)
		// The walk is held where the release is, or the likelihood would refuse. The Jacobian cancels the density's factor.
		var pivot, count float64
		for t, s := range f.steps {
			weight := 1e-3
			if s.on() {
				weight = 1
			}
			pivot, count = pivot+weight*r.place[t], count+weight
		}
		for t := range r.place {
			r.place[t] = pivot/count + factor*(r.place[t]-pivot/count)
		}
		if !c.decide(logOdds + r.logWalk(0, steps)) {
			r.wander = old
		}
	}
}
