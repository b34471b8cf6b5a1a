package profile

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"
)

// tally is what a profile shows of its dynamics, once it is known which steps drifted.
type tally struct {
	beginOn, beginOff, stays, starts, stops, jumps, drifts float64
	// Sums of levels, less the centre: over fresh steps, and over drifts from a to b.
	fresh, freshSum, freshSquares float64
	a, b, aa, ab, bb              float64
}

// redrawFromPrior proposes a whole profile and its dynamics from the prior. Where the readings show nothing of a family,
// the two would otherwise hold each other in place.
func (c *Chain) redrawFromPrior(f *family) {
	old := f.dynamics
	c.open(f, 0, len(f.steps))
	f.drawFromPrior(c.rng)
	logOdds := 0.0
	for t, term := range f.terms {
		logOdds += term - f.logFrom(t-1, t)
	}
	if !c.decide(logOdds) {
		f.dynamics = old
	}
}

func (f *family) drawFromPrior(rng *rand.Rand) {
	logUniform := func(low, high float64) float64 { return low * math.Pow(high/low, rng.Float64()) }
	f.start, f.stop, f.jump = drawChance(rng, f.expectedStarts, 0), drawChance(rng, 0, 0), drawChance(rng, 0, 0)
	f.centre, f.spread, f.drift = f.expected+f.expectedRange*rng.NormFloat64(), logUniform(leastSpread, mostSpread), logUniform(leastDrift, mostDrift)
	f.derive()
	if f.steps[0] = (state{}); rng.Float64() < f.start/(f.start+f.stop) {
		f.steps[0] = f.drawFresh(rng)
	}
	for t := 1; t < len(f.steps); t++ {
		f.steps[t] = f.drawNext(rng, f.steps[t-1])
	}
}

// drawChance draws the chance of a change, given how many steps had one and how many had not.
func drawChance(rng *rand.Rand, changes, others float64) float64 {
	return min(max(distuv.Beta{Alpha: changePrior + changes, Beta: calmSteps + others, Src: rng}.Rand(), 1e-9), 1-1e-9)
}

// renewDynamics draws which steps drifted, and then the dynamics given that, for families that share them.
func (c *Chain) renewDynamics(sharing []*family) {
	var n tally
	for _, f := range sharing {
		c.count(&n, f)
	}
	lead := sharing[0]
	c.renewChances(lead, n)
	c.renewSizes(lead, n)
	lead.derive()
	for _, f := range sharing {
		f.dynamics = lead.dynamics
		f.refreshTerms()
	}
	if len(sharing) == 1 && c.sweeps%2 == 0 && slices.Max(lead.attention) > precise {
		c.redrawDrift(lead)
	} else if c.rng.IntN(len(sharing)*len(lead.steps)) < wholeSteps {
		c.stretchDrifts(sharing)
	}
}

func (c *Chain) count(n *tally, f *family) {
	for t, s := range f.steps {
		var before state
		if t > 0 {
			before = f.steps[t-1]
		}
		drifted := false
		switch {
		case t == 0 && s.on():
			n.beginOn++
		case t == 0:
			n.beginOff++
		case !before.on() && !s.on():
			n.stays++
		case !before.on():
			n.starts++
		case !s.on():
			n.stops++
		default:
			jump, drift := f.logWays(before, s)
			if drifted = c.rng.Float64()*(1+math.Exp(jump-drift)) < 1; !drifted {
				n.jumps++
			}
		}
		a, b := before.level-f.centre, s.level-f.centre
		if drifted {
			n.drifts, n.a, n.b, n.aa, n.ab, n.bb = n.drifts+1, n.a+a, n.b+b, n.aa+a*a, n.ab+a*b, n.bb+b*b
		} else if s.on() {
			n.fresh, n.freshSum, n.freshSquares = n.fresh+1, n.freshSum+b, n.freshSquares+b*b
		}
	}
}

func (c *Chain) renewChances(f *family, n tally) {
	f.jump = drawChance(c.rng, n.jumps, n.drifts)
	// The first step depends on both other chances, so their conjugate draw is a proposal.
	first := func(start, stop float64) float64 {
		return math.Pow(start/(start+stop), n.beginOn) * math.Pow(stop/(start+stop), n.beginOff)
	}
	start, stop := drawChance(c.rng, n.starts+f.expectedStarts, n.stays), drawChance(c.rng, n.stops, n.jumps+n.drifts)
	if c.rng.Float64()*first(f.start, f.stop) < first(start, stop) {
		f.start, f.stop = start, stop
	}
}

// renewSizes draws spread and drift, both log-uniform beforehand, with the centre integrated out, and then the centre.
func (c *Chain) renewSizes(f *family, n tally) {
	prior := f.expected - f.centre
	weigh := func(spread, drift float64) (logDensity, mean, precision float64) {
		memory, freshPrecision := math.Sqrt(1-drift*drift), 1/(spread*spread)
		driftPrecision, rest := freshPrecision/(drift*drift), 1-memory
		precision = 1/(f.expectedRange*f.expectedRange) + n.fresh*freshPrecision + n.drifts*rest*rest*driftPrecision
		mean = (prior/(f.expectedRange*f.expectedRange) + n.freshSum*freshPrecision + rest*(n.b-memory*n.a)*driftPrecision) / precision
		squares := n.freshSquares*freshPrecision + (n.bb-2*memory*n.ab+memory*memory*n.aa)*driftPrecision
		return (mean*mean*precision-squares-math.Log(precision))/2 - (n.fresh+n.drifts)*math.Log(spread) - n.drifts*math.Log(drift), mean, precision
	}
	current, mean, precision := weigh(f.spread, f.drift)
	for round := range 4 {
		spread, drift := f.spread, f.drift*math.Exp(c.rng.NormFloat64()*2/math.Sqrt(2+n.drifts))
		if round%2 == 0 { // this way keeps the size of a drifting step
			spread *= math.Exp(c.rng.NormFloat64() * 1.5 / math.Sqrt(2+n.fresh))
			drift = f.drift * f.spread / spread
		}
		if spread < leastSpread || spread > mostSpread || drift < leastDrift || drift > mostDrift {
			continue
		}
		if next, m, p := weigh(spread, drift); next-current+c.rng.ExpFloat64() > 0 {
			f.spread, f.drift, current, mean, precision = spread, drift, next, m, p
		}
	}
	f.centre += mean + c.rng.NormFloat64()/math.Sqrt(precision)
}

// stretchDrifts changes the drift and, in proportion, each run of on steps about its mean, keeping the run's signal.
// Without it a steady profile and a small drift would hold each other in place.
func (c *Chain) stretchDrifts(sharing []*family) {
	old, factor := sharing[0].dynamics, math.Exp(c.rng.NormFloat64()*[2]float64{0.15, 0.6}[c.rng.Uint64()&1])
	if old.drift*factor < leastDrift || old.drift*factor > mostDrift {
		return
	}
	freedom := 0
	for _, f := range sharing {
		f.drift *= factor
		f.derive()
		freedom += c.stretchRuns(f, factor)
	}
	if !c.decide(float64(freedom) * math.Log(factor)) {
		for _, f := range sharing {
			f.dynamics = old
		}
	}
}

// stretchRuns returns the number of directions that it stretched.
func (c *Chain) stretchRuns(f *family, factor float64) (freedom int) {
	for from, to := 0, 1; from < len(f.steps); from, to = to, to+1 {
		if !f.steps[from].on() {
			continue
		}
		for to < len(f.steps) && f.steps[to].alike(f.steps[from]) {
			to++
		}
		c.open(f, from, to)
		before, mean := c.signalOver(f, from, to), 0.0
		for _, s := range f.steps[from:to] {
			mean += s.level / float64(to-from)
		}
		for t := from; t < to; t++ {
			f.steps[t] = stateAt(f.steps[t].value, mean+factor*(f.steps[t].level-mean))
		}
		if before > 0 {
			c.restoreSignal(f, from, to, before)
		}
		freedom += to - from - 1
	}
	return freedom
}
