package profile

import "math"

// stretch draws a length from 1 to most, with the chance of exceeding L falling as 1/L: long moves are
// tried just often enough to cost little more than short ones.
func (c *Chain) stretch(most int) int { return int(min(float64(most), 1/(1-c.rng.Float64()))) }

// regrow redraws a stretch that begins at step t from the prior, forwards or backwards in time. Half the time it then
// rescales that stretch and the steps behind it to keep their joint signal, which lets an edge move under precise readings.
func (c *Chain) regrow(f *family, t int) {
	way := 1 - 2*int(c.rng.Uint64()&1)
	ahead, behind := len(f.steps)-t, t
	if way < 0 {
		ahead, behind = t+1, len(f.steps)-1-t
	}
	grown := c.scratch.states[:c.stretch(min(ahead, 64))]
	// The proposal switches more readily than the prior, whose learned chances may be tiny.
	first := proposal{&f.dynamics, state{}}
	if behind > 0 {
		first.from = f.steps[t-way]
	}
	grown[0] = first.draw(c)
	changed := grown[0].on() || f.steps[t].on()
	for k := 1; k < len(grown); k++ {
		grown[k] = f.drawNext(c.rng, grown[k-1])
		changed = changed || grown[k].on() || f.steps[t+k*way].on()
	}
	if !changed {
		return
	}
	helpers := 0
	if first.from.on() && c.rng.Uint64()&1 == 0 {
		helpers = min(behind, 3*c.stretch(8))
	}
	from := min(t-way*helpers, t+way*(len(grown)-1))
	to := from + helpers + len(grown)
	c.open(f, from, to)
	before, logOdds := 0.0, -first.logPath(grown)
	if helpers > 0 && c.signal(f, t-way) > 0 {
		before = c.signalOver(f, from, to)
	}
	for k := range grown {
		grown[k], f.steps[t+k*way] = f.steps[t+k*way], grown[k]
	}
	if before > 0 {
		factor, shift := c.restoreSignal(f, from, to, before)
		scale(grown, factor, shift)
		first.from = state{first.from.value * factor, first.from.level + shift}
	}
	c.decide(logOdds + first.logPath(grown))
}

func (c *Chain) signalOver(f *family, from, to int) (sum float64) {
	for t := from; t < to; t++ {
		sum += c.signal(f, t)
	}
	return sum
}

// restoreSignal rescales steps [from, to) to the given signal, and returns the factor and its logarithm.
func (c *Chain) restoreSignal(f *family, from, to int, signal float64) (factor, shift float64) {
	factor = signal / c.signalOver(f, from, to)
	shift = math.Log(factor)
	scale(f.steps[from:to], factor, shift)
	return factor, shift
}

// proposal draws the first step of a stretch. Next to an on step it is off, fresh or drifting with chances of
// 3, 1 and 4 in 8; next to an off step it is fresh one time in four.
type proposal struct {
	*dynamics
	from state
}

func (p proposal) draw(c *Chain) state {
	switch u := c.rng.Uint64() & 7; {
	case p.from.on() && u >= 4:
		return p.drawDrift(c.rng, p.from)
	case u == 0 || (u == 1 && !p.from.on()):
		return p.drawFresh(c.rng)
	}
	return state{}
}

// logPath is the log density of proposing a whole stretch.
func (p proposal) logPath(path []state) float64 {
	var density float64
	switch s := path[0]; {
	case !s.on() && p.from.on():
		density = 3.0 / 8
	case !s.on():
		density = 3.0 / 4
	default:
		density = math.Exp(-p.freshEnergy(s.level)-logSqrt2Pi) / (4 * p.signs * p.spread)
		if p.from.on() {
			density /= 2
		}
		if p.from.alike(s) {
			z := (s.level - p.driftMean(p.from.level)) / p.driftSize
			density += math.Exp(-z*z/2-logSqrt2Pi) / (2 * p.driftSize)
		}
	}
	sum := math.Log(density)
	for k := 1; k < len(path); k++ {
		sum += p.logNext(path[k-1], path[k])
	}
	return sum
}

// exchange shares out anew the signal of a step and of one that looks like it, in any family: all to one, all to the
// other, or a uniform split. In the logarithm of the sum and the log odds of the split, the Jacobian is 1.
func (c *Chain) exchange(index, t int) {
	steps := len(c.families[index].steps)
	twins := c.likelihood.twins[index*steps+t]
	if len(twins) == 0 {
		return
	}
	twin := twins[c.rng.IntN(len(twins))]
	pair := [2]savedStep{{f: c.families[index], t: t}, {f: c.families[twin/steps], t: twin % steps}}
	a, b := pair[0].f.steps[t], pair[1].f.steps[pair[1].t]
	if a.on() == b.on() && !a.alike(b) {
		return
	}
	sign, split := math.Copysign(1, a.value+b.value), c.rng.Float64()
	if way := c.rng.IntN(3); way < 2 {
		split = float64(way)
	}
	own := c.signal(pair[0].f, t)
	sum := own + c.signal(pair[1].f, pair[1].t)
	logOdds := 0.0
	if a.on() && b.on() {
		logOdds += math.Log(own / sum * (1 - own/sum))
	} else if split*sum == own {
		return
	}
	if 0 < split && split < 1 {
		logOdds -= math.Log(split * (1 - split))
	}
	for k, share := range [2]float64{split, 1 - split} {
		f, t := pair[k].f, pair[k].t
		c.open(f, t, t+1)
		if f.steps[t] = (state{}); share > 0 {
			f.steps[t] = state{sign, 0}
			c.restoreSignal(f, t, t+1, share*sum)
		}
	}
	c.decide(logOdds)
}
