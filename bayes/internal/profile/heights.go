package profile

import "math"

// shiftMembers adds to the logarithm of each member's amount at an opened step. In the logarithms of the level and of
// the ratios the Jacobian is 1.
func (c *Chain) shiftMembers(f *family, t int, shift func(member int) float64) {
	level := shift(0)
	if f.layers > 0 && f.steps[t].on() {
		level = 0
		for m, share := range f.mix(c.scratch.amounts[:len(f.members)], t, 1)[:1+f.layers] {
			if by := shift(m); by != 0 {
				share *= math.Exp(by)
			}
			level += share
		}
		level = math.Log(level)
	}
	scale(f.steps[t:t+1], math.Exp(level), level)
	for k := range f.ratios {
		if r := &f.ratios[k]; r.width() > 0 {
			r.place[t] += (shift(k+1) - shift(r.parent)) / r.width()
		}
	}
}

// moveHeights changes single heights around step t. The readings often confuse one height with its neighbour a step later,
// so a small block of heights and steps is redrawn as they allow; and a height that is all but empty needs long strides to fill.
func (c *Chain) moveHeights(f *family, t int) {
	const side = 3
	height := c.rng.IntN(1 + f.layers)
	from, to := t, min(len(f.steps), t+c.stretch(32))
	stride := c.rng.NormFloat64() * f.layering * f.ratios[0].wander * [2]float64{0.3, 1}[c.rng.Uint64()&1]
	c.open(f, from, to)
	logOdds := -logWalks(f.ratios, from, to)
	for s := from; s < to; s++ {
		c.shiftMembers(f, s, func(m int) float64 {
			if f.members[m].Height == height {
				return stride
			}
			return 0
		})
	}
	c.decide(logOdds + logWalks(f.ratios, from, to))

	g, lowest := &c.scratch.groups, max(0, min(height-1, 1+f.layers-side))
	heights := min(side, 1+f.layers)
	to = min(len(f.steps), t+side)
	g.reset()
	for cell := range heights * (to - from) {
		for m, member := range f.members {
			if member.Height == lowest+cell%heights {
				c.add(f, f.members[m:m+1], from+cell/heights, from+cell/heights+1)
			}
		}
		g.closeGroup()
	}
	shifts, logOdds, ok := c.propose(min(0.3, f.layering*f.ratios[0].wander/4), nil)
	if !ok {
		return
	}
	c.open(f, from, to)
	logOdds -= logWalks(f.ratios, from, to)
	for k := range to - from {
		c.shiftMembers(f, from+k, func(m int) float64 {
			if at := f.members[m].Height - lowest; 0 <= at && at < heights {
				return shifts[k*heights+at]
			}
			return 0
		})
	}
	c.decide(logOdds + logWalks(f.ratios, from, to))
}
