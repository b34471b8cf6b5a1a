package locate

import (
	"math"
	"math/rand/v2"

	"github.com/retrodict/retrodict/internal/errormodel/quasi"
	"github.com/retrodict/retrodict/internal/kernel/vec"
)

// A hypothesis says which sources there are.
type hypothesis struct {
	// sources is how many are sought, and known, unless nil, is another that stays as it is.
	sources int
	known   *source
	// site, unless nil, holds the one source near one place, from which the winds' error may move it by siteDrift.
	site      *point
	siteDrift point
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

	// shapes holds each source's signal, in any size, and total the modelled readings.
	shapes, trialShapes [mostSources]shaped
	total, trialTotal   []float32
	fit, trialFit       *quasi.Fit
	// knownSignal is that of the known source, or zeros.
	knownSignal []float32
	tracer      tracer
}

// shaped is a signal with its sum.
type shaped struct {
	signal []float32
	sum    float64
}

func (m *model) newChain(h hypothesis) *chain {
	r := m.readings
	c := &chain{model: m, hypothesis: h, fit: r.NewFit(), trialFit: r.NewFit(), tracer: m.newTracer(),
		total: r.NewSignal(), trialTotal: r.NewSignal(), knownSignal: r.NewSignal()}
	for k := range mostSources {
		c.shapes[k].signal, c.trialShapes[k].signal = r.NewSignal(), r.NewSignal()
	}
	if h.known != nil {
		known := []source{*h.known}
		c.trace(&c.shapes[0], &known[0], blend{})
		c.combine(c.knownSignal, known, &c.shapes[0])
	}
	return c
}

// trace finds a source's signal and its reach. It reports whether the source reaches a detection.
func (c *chain) trace(dst *shaped, s *source, weather blend) bool {
	reach := c.tracer.unitSignal(dst.signal, s, weather)
	if vec.Dot(dst.signal, c.detected) < negligible {
		return false
	}
	s.logReach, dst.sum = math.Log(reach)-c.logUnit, c.tracer.pointShape(dst.signal, reach)
	return true
}

// combine sets dst to the modelled readings of the known source and these.
func (c *chain) combine(dst []float32, sources []source, shapes ...*shaped) {
	copy(dst, c.knownSignal)
	for k := range sources {
		vec.Axpy(dst, float32(math.Exp(sources[k].strength)/shapes[k].sum), shapes[k].signal)
	}
}

// start puts the chain at a particle.
func (c *chain) start(p particle) {
	for k := range c.hypothesis.sources {
		c.trace(&c.shapes[k], &p.sources[k], p.weather)
	}
	c.settle(p)
}

// settle is start for a particle whose sources are traced.
func (c *chain) settle(p particle) {
	c.particle = p
	c.combine(c.total, c.particle.sources[:c.hypothesis.sources], &c.shapes[0], &c.shapes[1])
	c.fit.Set(p.errors, p.baselines)
	c.logLikelihood = c.fit.LogLikelihood(c.total)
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
		if c.trace(&c.shapes[k], &p.sources[k], p.weather) {
			k++
		}
	}
	p.errors, p.baselines = quasi.DrawAll(c.readings.Parameters, c.rng), quasi.DrawAll(c.readings.Baselines, c.rng)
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
		blur := displacement(c.siteDrift, withinCell, c.rng.Float64())
		if p, ok := c.inside(point{c.site.column + blur.column*c.rng.NormFloat64(), c.site.row + blur.row*c.rng.NormFloat64()}); ok {
			return p
		}
	}
}

func (c *chain) accepts(logLikelihood, logPriorRatio float64) bool {
	return c.power*(logLikelihood-c.logLikelihood)+logPriorRatio > -c.rng.ExpFloat64()
}
