package profile

import (
	"math"

	"github.com/retrodict/retrodict/internal/kernel/dense"
)

// A pattern says which steps are on, and which of those drifted from the step before. Given one, the values are nearly normal.
// Under precise readings no small move leads from one pattern to another, or changes the drift. So the moves in this file
// redraw all values nearby to suit.

const (
	// mostReach is about how far the steps that make up for a change of pattern may lie from it. Most windows are far shorter.
	mostReach = 12
	// mostRedrawn bounds the steps that are on, in a profile that is redrawn whole.
	mostRedrawn = 256
)

// A patterned step is one of a window, which also holds the step on either side.
type patterned struct {
	state
	on, drifted bool
}

// redrawing is the memory of these moves.
type redrawing struct {
	old, next []patterned
	// free lists the steps of the window that are on in either pattern. columns and amounts say what a value of 1 in each releases.
	free, columns []int
	amounts       []float64
}

// patternAt returns step t, which may lie outside the profile, and draws how it was reached.
func (c *Chain) patternAt(f *family, t int) (p patterned) {
	if t >= 0 && t < len(f.steps) {
		p.state, p.on = f.steps[t], f.steps[t].on()
	}
	if p.on && t > 0 && f.steps[t-1].alike(p.state) {
		jump, drift := f.logWays(f.steps[t-1], p.state)
		p.drifted = drift-logSum(jump, drift)+c.rng.ExpFloat64() > 0
	}
	return p
}

// openWindow copies steps [from, to) and their neighbours, with their pattern.
func (c *Chain) openWindow(f *family, from, to int) (old, next []patterned) {
	r := &c.scratch.redrawing
	r.old = r.old[:0]
	for t := from - 1; t <= to; t++ {
		r.old = append(r.old, c.patternAt(f, t))
	}
	r.next = append(r.next[:0], r.old...)
	return r.old, r.next
}

// weighPattern returns the odds of proposing the pattern of some steps between two others: a step is on two times in three, and a jump
// is as likely as a drift. It also returns the pattern's chance under the prior, but takes no change as rarer than one in ten.
func (h *dynamics) weighPattern(steps []patterned) (odds, chance float64) {
	const rarest = 0.1
	odds, chance = 1, 1
	for k, p := range steps[1:] {
		switch before := steps[k].on; {
		case p.drifted:
			chance *= max(1-h.jump, rarest)
		case p.on && before:
			chance *= max(h.jump, rarest)
		case p.on:
			odds, chance = 2*odds, chance*max(h.start, rarest)
		case before:
			chance *= max(h.stop, rarest)
		}
	}
	return odds, chance
}

// repattern draws anew whether step t, and perhaps the next, are on, and where the jumps beside them lie.
func (c *Chain) repattern(f *family, t int) {
	count := min(1+c.rng.IntN(2), len(f.steps)-t)
	var room [2][4]patterned
	was, will := room[0][:count+2], room[1][:count+2]
	was[0].on = t > 0 && f.steps[t-1].on()
	will[0] = was[0]
	for k := 1; k < len(was); k++ {
		was[k] = c.patternAt(f, t+k-1)
		bits := c.rng.Uint32()
		if will[k] = was[k]; k <= count {
			will[k].on = bits>>1%3 > 0
		}
		will[k].drifted = will[k-1].on && will[k].on && bits&1 == 0
	}
	back, chanceBefore := f.weighPattern(was)
	forth, chance := f.weighPattern(will)
	// Most patterns that the prior dislikes are dropped before they cost anything.
	if room[0] == room[1] || chance < chanceBefore*c.rng.Float64() {
		return
	}
	reach := 1 + c.stretch(mostReach) + c.rng.IntN(4)
	from := max(0, t-reach)
	old, next := c.openWindow(f, from, min(len(f.steps), t+count+reach))
	copy(old[t-from+1:], was[1:])
	copy(next[t-from+1:], will[1:])
	if logOdds, ok := c.redraw(f, from, &f.dynamics); ok {
		c.decide(logOdds + math.Log(back/forth*chanceBefore/chance))
	}
}

// redrawDrift changes the drift, and redraws all values under the same pattern.
func (c *Chain) redrawDrift(f *family) {
	count := 0
	for _, s := range f.steps {
		if s.on() {
			count++
		}
	}
	// Long profiles are redrawn less often, since the cost grows with the cube of the count.
	if count == 0 || count > mostRedrawn || c.rng.IntN(count) >= wholeSteps {
		return
	}
	old, next := f.dynamics, f.dynamics
	if next.drift *= math.Exp(0.6 * c.rng.NormFloat64()); next.drift < leastDrift || next.drift > mostDrift {
		return
	}
	next.derive()
	c.openWindow(f, 0, len(f.steps))
	if logOdds, ok := c.redraw(f, 0, &next); ok {
		if f.dynamics = next; !c.decide(logOdds) {
			f.dynamics = old
		}
	}
}

// redraw opens the window's steps and gives them values that suit its next pattern, under the given dynamics.
// It returns the log odds of the way back, or fails and changes nothing.
func (c *Chain) redraw(f *family, from int, dynamics *dynamics) (logOdds float64, ok bool) {
	r, g := &c.scratch.redrawing, &c.scratch.groups
	old, next := r.old, r.next
	count := c.projectValues(f, from)
	values, drawn := g.back[:count], g.change[:count]
	logOdds = -g.fitPattern(dynamics, r.free, next, old)
	for a := count - 1; a >= 0; a-- {
		if drawn[a] = 0; !next[r.free[a]].on {
			continue
		}
		z := c.rng.NormFloat64()
		sum := g.mean[a] + z
		for b := a + 1; b < count; b++ {
			sum -= g.factor[b*count+a] * drawn[b]
		}
		if drawn[a], logOdds = sum*g.perDiagonal[a], logOdds+z*z/2; !(drawn[a] > 0 || drawn[a] < 0 && f.signs == 2) {
			return 0, false
		}
	}
	gain := 0.0
	for a := range count {
		row := g.curvature[a*count:][:a+1]
		gain += drawn[a]*(g.slope[a]-dot(row, drawn)+row[a]*drawn[a]/2) - values[a]*(g.slope[a]-dot(row, values)+row[a]*values[a]/2)
	}
	// Delayed acceptance: most draws that lose far more than the prior could make up for end here.
	hopeless := 8 + float64(count)
	if gain+hopeless < 0 && gain+hopeless+c.rng.ExpFloat64() < 0 {
		return 0, false
	}
	logOdds += min(0, hopeless-gain) - min(0, hopeless+gain)
	for a, k := range r.free {
		// The prior is a density of levels, so each one of values is multiplied by its value.
		if old[k].on {
			logOdds += old[k].level
		}
		if next[k].state = (state{}); next[k].on {
			next[k].state = state{drawn[a], math.Log(math.Abs(drawn[a]))}
			logOdds -= next[k].level
		}
	}
	logOdds += g.fitPattern(&f.dynamics, r.free, old, next)
	for a := range count {
		z := g.standardised(values, a)
		logOdds -= z * z / 2
	}
	c.open(f, from, from+len(old)-2)
	for k := 1; k < len(old); k++ {
		logOdds += dynamics.logWayTaken(&next[k-1], &next[k]) - f.logWayTaken(&old[k-1], &old[k])
		if k < len(old)-1 {
			f.steps[from+k-1] = next[k].state
		}
	}
	c.edit.gain, c.edit.known = gain, true
	return logOdds, true
}

// dot is the product over the length of x. Most of these are too short for a kernel.
func dot(x, y []float64) (sum float64) {
	if len(x) >= 16 {
		return dense.Dot(x, y)
	}
	y = y[:len(x)]
	for i, v := range x {
		sum += v * y[i]
	}
	return sum
}

// logWayTaken is the log probability of the way by which a step was reached, given the levels.
func (h *dynamics) logWayTaken(from, to *patterned) float64 {
	if !from.on || !to.on {
		return 0
	}
	jump, drift := h.logWays(from.state, to.state)
	if to.drifted {
		return drift - logSum(jump, drift)
	}
	return jump - logSum(jump, drift)
}

// projectValues lists the window's free steps and counts them. It sets the groups' curvature in their values, and their slope
// where all are 0, and puts the values into back.
func (c *Chain) projectValues(f *family, from int) (count int) {
	r, g, members := &c.scratch.redrawing, &c.scratch.groups, len(f.members)
	r.free, r.columns, r.amounts = r.free[:0], r.columns[:0], r.amounts[:0]
	for k := 1; k < len(r.old)-1; k++ {
		if t := from + k - 1; r.old[k].on || r.next[k].on {
			g.back[len(r.free)], r.free = r.old[k].value, append(r.free, k)
			for m, amount := range f.mix(c.scratch.amounts[:members], t, f.shape[t]) {
				r.columns, r.amounts = append(r.columns, f.members[m].Index(t)), append(r.amounts, amount)
			}
		}
	}
	count = len(r.free)
	clear(g.slope[:count])
	for a := range count {
		curvature := g.curvature[a*count:][:a+1]
		clear(curvature)
		for i := a * members; i < (a+1)*members; i++ {
			row, weight := c.likelihood.curvature.Row(r.columns[i]), c.Trust*r.amounts[i]
			g.slope[a] += weight * c.slope[r.columns[i]]
			for m := range members {
				for b := range curvature {
					curvature[b] += weight * row[r.columns[b*members+m]] * r.amounts[b*members+m]
				}
			}
		}
		for b, v := range curvature[:a] {
			g.slope[b] += v * g.back[a]
		}
		g.slope[a] += dot(curvature, g.back)
	}
	return count
}

// fitPattern fits a normal distribution to the values of the free steps under a pattern, with the prior made linear around another's values.
// Steps that are off are held at 0. It returns the log density at the mean, up to a constant.
func (g *groups) fitPattern(h *dynamics, free []int, pattern, around []patterned) (height float64) {
	const held, flat = 1e12, 1e4
	// A drift ties a step to a multiple of the one before.
	tie := func(k int) (precision, multiple float64) {
		from, to := &around[k-1], &around[k]
		size, multiple := math.Abs(from.value)+math.Abs(to.value), 1.0
		if from.on && to.on {
			size, multiple = size/2, max(0.5, 1+h.driftMean(from.level)-from.level)
		} else if size == 0 {
			size = h.typical
		}
		return h.perDrift * h.perDrift / (size * size), multiple
	}
	for a, k := range free {
		term, near := &g.prior[a], around[k].value
		switch *term = (priorTerm{}); {
		case !pattern[k].on:
			term.curvature = held * (g.curvature[a*len(free)+a] + 1/(h.typical*h.typical))
			height += logSqrt2Pi - math.Log(term.curvature)/2
		case pattern[k].drifted:
			precision, multiple := tie(k)
			if term.curvature = precision; a > 0 {
				term.withLast, g.prior[a-1].curvature = -precision*multiple, g.prior[a-1].curvature+precision*multiple*multiple
			} else {
				term.slope = precision * multiple * around[k-1].value
			}
		case near == 0:
			term.curvature = 1 / (h.typical * h.typical)
		default:
			term.curvature = h.perSpread * h.perSpread / (near * near)
			term.slope = term.curvature * near
		}
		if k == len(pattern)-2 && pattern[k+1].drifted {
			precision, multiple := tie(k + 1)
			term.curvature, term.slope = term.curvature+precision*multiple*multiple, term.slope+precision*multiple*around[k+1].value
		}
	}
	return height + g.fit(len(free), flat*h.typical)
}
