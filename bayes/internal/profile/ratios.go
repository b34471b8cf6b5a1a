package profile

import "math"

// logWalks is the log prior of the ratios' steps into and out of [from, to), up to a constant for given wanders.
func (f *family) logWalks(from, to int) (sum float64) {
	for k := range f.ratios {
		sum += f.ratios[k].logWalk(from, to)
	}
	return sum
}

func (r *ratio) logWalk(from, to int) (sum float64) {
	for _, place := range r.place[from:to] {
		if !(0 <= place && place <= 1) {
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
		c.rescaleSpecies(f, 0, steps, share)
	}
	for t := c.rng.IntN(2); t < steps; t += 2 {
		length := c.stretch(min(steps, 32)) + int(c.rng.Uint64()&1)
		from := t - c.rng.IntN(length)
		c.rescaleSpecies(f, max(0, from), min(steps, from+length), f.ratios[c.rng.IntN(len(f.ratios))].wander/2)
	}
	for k := range f.ratios {
		c.renewWander(f, &f.ratios[k])
	}
}

// rescaleSpecies rescales each species over steps [from, to), by about the given share of a range where the readings allow.
// Species whose ratio is fixed move with their parent.
func (c *Chain) rescaleSpecies(f *family, from, to int, share float64) {
	g := &c.scratch.groups
	g.reset()
	group, span := c.scratch.groupOf[:len(f.members)], 0.0
	count := 1
	group[0] = 0
	for k, r := range f.ratios {
		if group[k+1] = group[r.parent]; r.span > 0 {
			group[k+1], count = count, count+1
		}
	}
	for a := range count {
		for m, of := range group {
			if of == a {
				c.add(f, f.members[m:m+1], from, to)
			}
		}
		g.closeGroup()
	}
	if span = f.ratios[c.rng.IntN(len(f.ratios))].span; span == 0 {
		return
	}
	shifts, logOdds, ok := c.propose(min(0.5, share*span), nil)
	if !ok {
		return
	}
	c.open(f, from, to)
	logOdds -= f.logWalks(from, to)
	scale(f.steps[from:to], math.Exp(shifts[0]), shifts[0])
	for t := from; t < to; t++ {
		for k := range f.ratios {
			if r := &f.ratios[k]; r.span > 0 {
				r.place[t] += (shifts[group[k+1]] - shifts[group[r.parent]]) / r.span
			}
		}
	}
	c.decide(logOdds + f.logWalks(from, to))
}

// renewWander changes how far a ratio moves in a step: first with its walk held, then with the walk stretched to match.
func (c *Chain) renewWander(f *family, r *ratio) {
	if r.span == 0 {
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
