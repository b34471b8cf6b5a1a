// Package profile holds the default method's prior on release profiles, and samples x from it under a Gaussian likelihood.
//
// Species tied by ratios form a family, which has one profile. At each step the profile is off or on. An off step
// stays off or starts at a fresh level; an on step stops, jumps to a fresh level, or drifts from the last one.
// Fresh levels are log-normal, and drift keeps that distribution. The chances of starting, stopping and jumping, the
// size of the drift, and the centre and spread of the levels are all learned. Each ratio walks at random, on a
// logarithmic scale, between the ends of its range.
package profile

import (
	"math"
	"math/rand/v2"
)

// The priors of what is learned. Levels are natural logarithms.
const (
	// The spread of levels runs from a factor of 1.6, under which a jump is no jump, to a factor of 12.
	leastSpread, mostSpread = 0.5, 2.5
	// Drift in a step runs from 2% of the spread, a steady release, to all of it, which leaves no memory.
	leastDrift, mostDrift = 0.02, 1.0
	// A ratio of species moves by between 1% and 30% of its range in a step.
	leastWander, mostWander = 0.01, 0.3
	// Neighbouring heights differ by between a tenth and a factor of 50, and that ratio changes in a step by between 0.5% and all of it.
	leastLayering, mostLayering         = 0.1, 4
	leastHeightWander, mostHeightWander = 0.005, 1
	// The typical level may be a thousand times more or less than that of a rough fit.
	centreRange = 3.5
	// A first guess may be twenty times too large or too small. A profile that has one is also expected to be on: it
	// counts as many starts as calm steps.
	guessRange = 1.5
	// Before any data, the chances of change are as if a few steps had passed with one change of each kind.
	calmSteps   = 2.0
	changePrior = 0.5
)

// state is one step of a profile. Its value is ±e^level, or 0 when it is off.
type state struct{ value, level float64 }

func stateAt(sign, level float64) state { return state{math.Copysign(math.Exp(level), sign), level} }

func (s state) on() bool { return s.value != 0 }

// alike reports whether both states are on and have one sign.
func (s state) alike(t state) bool { return s.value > 0 && t.value > 0 || s.value < 0 && t.value < 0 }

// scale multiplies the states by a factor above 0, whose logarithm is shift.
func scale(states []state, factor, shift float64) {
	for k, s := range states {
		states[k] = state{s.value * factor, s.level + shift}
	}
}

// dynamics are the learned constants of one family's profile. The chain that they define reads the same backwards.
type dynamics struct {
	start, stop, jump float64 // chances a step; jump is given that the step stays on
	centre, spread    float64 // of the levels
	drift             float64 // deviation of a drifting step, as a share of spread
	signs             float64 // 2 if x may be negative, else 1
	driftless         bool

	// derived
	typical                                                      float64 // e^centre
	memory, driftSize, perSpread, perDrift                       float64
	logStay, logStart, logStop, logJump, logDrift, logOn, logOff float64
	logMost                                                      float64 // no term of the prior is larger
}

const logSqrt2Pi = 0.9189385332046728

func (h *dynamics) derive() {
	if h.driftless {
		h.jump = 1 - 1e-9
	}
	h.typical = math.Exp(h.centre)
	h.perSpread, h.perDrift = 1/h.spread, 1/(h.drift*h.spread)
	h.memory, h.driftSize = math.Sqrt(1-h.drift*h.drift), h.drift*h.spread
	fresh := -math.Log(h.signs*h.spread) - logSqrt2Pi
	h.logStay, h.logStop = math.Log1p(-h.start), math.Log(h.stop)
	h.logStart = math.Log(h.start) + fresh
	h.logJump = math.Log((1-h.stop)*h.jump) + fresh
	h.logDrift = math.Log((1-h.stop)*(1-h.jump)/h.driftSize) - logSqrt2Pi
	h.logOn, h.logOff = math.Log(h.start/(h.start+h.stop))+fresh, math.Log(h.stop/(h.start+h.stop))
	h.logMost = max(0, fresh, h.logDrift) + math.Ln2
}

func (h *dynamics) freshEnergy(level float64) float64 {
	z := (level - h.centre) * h.perSpread
	return z * z / 2
}

func (h *dynamics) driftMean(from float64) float64 { return h.centre + h.memory*(from-h.centre) }

// logFirst is the log density of a step with nothing before it.
func (h *dynamics) logFirst(s state) float64 {
	if !s.on() {
		return h.logOff
	}
	return h.logOn - h.freshEnergy(s.level)
}

// logWays returns the log densities of reaching one on step from another by a jump and by drift.
func (h *dynamics) logWays(from, to state) (jump, drift float64) {
	jump = h.logJump - h.freshEnergy(to.level)
	if !from.alike(to) {
		return jump, math.Inf(-1)
	}
	z := (to.level - h.driftMean(from.level)) * h.perDrift
	return jump, h.logDrift - z*z/2
}

// logNext is the log density of a step given its neighbour.
func (h *dynamics) logNext(from, to state) float64 {
	switch {
	case !from.on() && !to.on():
		return h.logStay
	case !from.on():
		return h.logStart - h.freshEnergy(to.level)
	case !to.on():
		return h.logStop
	}
	jump, drift := h.logWays(from, to)
	return logSum(jump, drift)
}

func (h *dynamics) drawFresh(rng *rand.Rand) state {
	s := stateAt(1, h.centre+h.spread*rng.NormFloat64())
	if h.signs == 2 && rng.Uint64()&1 == 0 {
		s.value = -s.value
	}
	return s
}

func (h *dynamics) drawDrift(rng *rand.Rand, from state) state {
	return stateAt(from.value, h.driftMean(from.level)+h.driftSize*rng.NormFloat64())
}

// drawNext draws a step given its neighbour.
func (h *dynamics) drawNext(rng *rand.Rand, from state) state {
	switch u := rng.Float64(); {
	case !from.on() && u >= h.start, from.on() && u < h.stop:
		return state{}
	case !from.on() || rng.Float64() < h.jump:
		return h.drawFresh(rng)
	}
	return h.drawDrift(rng, from)
}
