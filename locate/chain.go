package locate

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"
)

// A hypothesis says which sources there are.
type hypothesis struct {
	// sources is how many are sought, and known, unless nil, is another that stays as it is.
	sources int
	known   *source
	// site, unless nil, holds the one source near one place.
	site *point
}

// A particle is one explanation of the readings. Its slices are shared between particles, and never written to.
type particle struct {
	sources [mostSources]source
	weather blend
	// errors holds the parameters of the errors, and baselines the offsets or backgrounds, if any.
	errors, baselines []float64
	logLikelihood     float64
}

// A chain moves one particle by Metropolis-Hastings, under the likelihood raised to a power.
type chain struct {
	*model
	hypothesis
	particle
	rng   *rand.Rand
	power float64
	// others are the particles whose differences make proposals.
	others []particle
	clouds [mostSources]*cloud

	// unit holds each source's signal per unit released, and total the modelled readings.
	unit         [mostSources]signal
	total        signal
	fit          *fit
	trialUnit    [mostSources]signal
	trialTotal   signal
	trialFit     *fit
	knownSignal  signal
	accumulator  accumulator
	stationGains []float64
}

func (m *model) newChain(h hypothesis) *chain {
	c := &chain{model: m, hypothesis: h, fit: m.readings.newFit(), trialFit: m.readings.newFit(),
		accumulator: newAccumulator(m.readings.count())}
	if h.known != nil {
		var signal signal
		known := []source{*h.known}
		c.trace(&c.unit[0], &known[0], blend{})
		c.combine(&signal, known, &c.unit[0])
		c.knownSignal = signal
	}
	return c
}

// trace finds a source's unit signal and its reach. It reports whether the source reaches a detection.
func (c *chain) trace(dst *signal, s *source, weather blend) bool {
	c.unitSignal(dst, &c.accumulator, s, weather)
	reach, detected := 0.0, false
	for k, row := range dst.rows {
		reach, detected = reach+dst.values[k]*c.readings.weight[row], detected || c.readings.detected[row]
	}
	if s.logReach = math.Log(reach); detected {
		sharpen(dst, c.readings.weight, reach, math.Exp(s.sharpness))
	}
	return detected
}

// sharpen raises a signal to a power, and keeps its weighted sum.
func sharpen(s *signal, weight []float64, sum, power float64) {
	sharpened, perSum := 0.0, 1/sum
	for k, row := range s.rows {
		s.values[k] *= quickExp((power - 1) * quickLog(s.values[k]*weight[row]*perSum))
		sharpened += s.values[k] * weight[row]
	}
	floats.Scale(sum/sharpened, s.values)
}

// combine sets dst to the modelled readings of the known sources and these.
func (c *chain) combine(dst *signal, sources []source, units ...*signal) {
	if len(sources) == 1 && len(c.knownSignal.rows) == 0 {
		amount := math.Exp(sources[0].logAmount())
		dst.rows, dst.values = append(dst.rows[:0], units[0].rows...), append(dst.values[:0], units[0].values...)
		for k := range dst.values {
			dst.values[k] *= amount
		}
		return
	}
	for k, row := range c.knownSignal.rows {
		c.accumulator.add(row, c.knownSignal.values[k])
	}
	for which := range sources {
		amount := math.Exp(sources[which].logAmount())
		for k, row := range units[which].rows {
			c.accumulator.add(row, amount*units[which].values[k])
		}
	}
	c.accumulator.drain(dst)
}

// start puts the chain at a particle.
func (c *chain) start(p particle) {
	for k := range c.hypothesis.sources {
		c.trace(&c.unit[k], &p.sources[k], p.weather)
	}
	c.settle(p)
}

// settle is start for a particle whose sources are traced.
func (c *chain) settle(p particle) {
	c.particle = p
	c.combine(&c.total, c.particle.sources[:c.hypothesis.sources], &c.unit[0], &c.unit[1])
	c.fit.set(p.errors, p.baselines)
	c.logLikelihood = c.fit.logLikelihood(&c.total)
}

// drawParticle starts the chain at a draw from the prior, among the sources that reach a detection.
// It returns how many sources it tried, and gives up after many.
func (c *chain) drawParticle() (tries int, found bool) {
	const mostTries = 200
	p := particle{weather: c.drawBlend()}
	for k := 0; k < c.hypothesis.sources; tries++ {
		if tries == mostTries {
			return tries, false
		}
		if p.sources[k] = c.drawSource(c.rng); c.site != nil {
			p.sources[k].point = c.drawNearSite()
		}
		if c.trace(&c.unit[k], &p.sources[k], p.weather) {
			k++
		}
	}
	p.errors, p.baselines = drawAll(c.readings.errors, c.rng), drawAll(c.readings.baselines, c.rng)
	c.settle(p)
	return tries, true
}

func (c *chain) drawBlend() blend {
	if len(c.members) == 1 {
		return blend{}
	}
	return blend{c.rng.IntN(len(c.members)), c.rng.Float64()}
}

func (c *chain) drawNearSite() point {
	for {
		if p, ok := c.inside(point{c.site.column + displacement*c.rng.NormFloat64(), c.site.row + displacement*c.rng.NormFloat64()}); ok {
			return p
		}
	}
}

func (c *chain) accepts(logLikelihood, logPriorRatio float64) bool {
	return c.power*(logLikelihood-c.logLikelihood)+logPriorRatio > -c.rng.ExpFloat64()
}
