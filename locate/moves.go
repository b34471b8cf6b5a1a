package locate

import (
	"math"
	"slices"

	"github.com/retrodict/retrodict/internal/errormodel/quasi"
)

// scale returns a step's length, from a thirtieth of the longest up to it, since no one length suits every posterior.
func (c *chain) scale(longest float64) float64 { return longest * math.Exp(-3.4*c.rng.Float64()) }

func (c *chain) pair() (a, b *particle) {
	return &c.others[c.rng.IntN(len(c.others))], &c.others[c.rng.IntN(len(c.others))]
}

// sweep makes one move of each sort.
func (c *chain) sweep() {
	for k := range c.hypothesis.sources {
		c.leap(k)
		c.moveAlongOthers(k)
		c.leap(k)
		c.movePlace(k)
		if c.StepCount() > 1 {
			c.moveTime(k)
			c.changePulses(k)
		}
		c.moveStrength(k)
	}
	if len(c.members) > 1 {
		c.moveWeather()
	}
	c.moveErrors()
	if c.baselines != nil {
		c.moveBaselines()
	}
}

// try proposes another source in place of the k-th. The odds are those that the proposal leaves beside [model.logPrior].
func (c *chain) try(k int, s source, logOdds float64, sameShape bool) {
	var onGrid bool
	if s.point, onGrid = c.inside(s.point); !onGrid {
		return
	}
	old := &c.particle.sources[k]
	if logOdds += c.logPrior(&s) - c.logPrior(old); math.IsInf(logOdds, -1) {
		return
	}
	shapes := [mostSources]*shaped{&c.shapes[0], &c.shapes[1]}
	if !sameShape {
		if shapes[k] = &c.trialShapes[k]; !c.trace(shapes[k], &s, c.weather) {
			return
		}
	}
	sources := c.particle.sources
	sources[k] = s
	c.combine(c.trialTotal, sources[:c.hypothesis.sources], shapes[:]...)
	if logLikelihood := c.fit.LogLikelihood(c.trialTotal); c.accepts(logLikelihood, logOdds) {
		*old, c.logLikelihood = s, logLikelihood
		c.total, c.trialTotal = c.trialTotal, c.total
		c.shapes[k], *shapes[k] = *shapes[k], c.shapes[k]
	}
}

// moveAlongOthers is differential evolution: it adds the difference between two particles. That follows the ridge
// along which upwind and earlier looks like nearer and later, and at full length it leaps between modes.
func (c *chain) moveAlongOthers(k int) {
	a, b := c.pair()
	from, to, s := &a.sources[k], &b.sources[k], c.particle.sources[k]
	length := min(1, c.scale(2))
	if c.site == nil {
		across := to.column - from.column
		if c.circles {
			across = math.Remainder(across, float64(len(c.X)))
		}
		s.column += length * across
		s.row += length * (to.row - from.row)
	}
	if c.StepCount() > 1 {
		for p := range s.count {
			s.pulses[p].middle += length * (to.pulses[0].middle - from.pulses[0].middle)
		}
		s.pulses[0].logLength += length * (to.pulses[0].logLength - from.pulses[0].logLength)
	}
	c.try(k, s, 0, false)
}

// movePlace changes the layer or the place.
func (c *chain) movePlace(k int) {
	s := c.particle.sources[k]
	switch {
	case c.Layers() > 1 && c.rng.IntN(3) == 0:
		if s.layer = c.drawLayer(c.rng); s.layer == c.particle.sources[k].layer {
			return
		}
	case c.site != nil:
		s.point = c.drawNearSite()
	default:
		length := c.scale(3)
		s.column += length * c.rng.NormFloat64()
		s.row += length * c.rng.NormFloat64()
	}
	c.try(k, s, 0, false)
}

// moveTime moves the start or the end of a pulse.
func (c *chain) moveTime(k int) {
	s := c.particle.sources[k]
	p := &s.pulses[c.rng.IntN(s.count)]
	longer := c.scale(2) * c.rng.NormFloat64()
	p.middle += float64(2*c.rng.IntN(2)-1) * (math.Exp(p.logLength+longer) - math.Exp(p.logLength)) / 2
	p.logLength += longer
	c.try(k, s, 0, false)
}

// changePulses adds a pulse from the prior, removes one or draws one's size again.
func (c *chain) changePulses(k int) {
	s := c.particle.sources[k]
	switch choice := c.rng.IntN(3); {
	case choice == 0 && s.count < mostPulses:
		at := c.rng.IntN(s.count + 1)
		s.pulses[s.count], s.pulses[at] = s.pulses[at], c.drawPulse(c.rng)
		s.count++
		c.try(k, s, math.Log(repeatOdds), false)
	case choice == 1 && s.count > 1:
		s.pulses[c.rng.IntN(s.count)] = s.pulses[s.count-1]
		s.count--
		c.try(k, s, -math.Log(repeatOdds), false)
	case choice == 2 && s.count > 1:
		p, fresh := &s.pulses[c.rng.IntN(s.count)], c.scale(1)
		p.logSize = math.Sqrt(1-fresh*fresh)*p.logSize + fresh*c.rng.NormFloat64()
		c.try(k, s, 0, false)
	}
}

func (c *chain) moveStrength(k int) {
	a, b := c.pair()
	s := c.particle.sources[k]
	s.strength += c.scale(3) * (a.sources[k].strength - b.sources[k].strength)
	c.try(k, s, 0, true)
}

func (c *chain) moveWeather() {
	weather, sources := c.drawBlend(), c.particle.sources
	if c.rng.IntN(2) == 0 {
		weather = blend{c.weather.member, math.Abs(math.Remainder(c.weather.position+c.scale(1)*c.rng.NormFloat64(), 2))}
	}
	for k := range c.hypothesis.sources {
		if !c.trace(&c.trialShapes[k], &sources[k], weather) {
			return
		}
	}
	c.combine(c.trialTotal, sources[:c.hypothesis.sources], &c.trialShapes[0], &c.trialShapes[1])
	if logLikelihood := c.fit.LogLikelihood(c.trialTotal); c.accepts(logLikelihood, 0) {
		c.weather, c.particle.sources, c.logLikelihood = weather, sources, logLikelihood
		c.shapes, c.trialShapes, c.total, c.trialTotal = c.trialShapes, c.shapes, c.trialTotal, c.total
	}
}

// moveErrors changes the parameters of one kind's errors, by a part of the difference between two other particles.
func (c *chain) moveErrors() {
	a, b := c.pair()
	errors, length, logOdds := slices.Clone(c.errors), math.Exp(c.rng.NormFloat64()/2-0.3), 0.0
	first := quasi.ParameterCount * c.rng.IntN(len(c.readings.Kinds))
	for i := first; i < first+quasi.ParameterCount; i++ {
		errors[i] += length * (a.errors[i] - b.errors[i])
		logOdds += c.readings.Parameters[i].LogDensity(errors[i]) - c.readings.Parameters[i].LogDensity(c.errors[i])
	}
	c.trialFit.Set(errors, c.baselines)
	if logLikelihood := c.trialFit.LogLikelihood(c.total); c.accepts(logLikelihood, logOdds) {
		c.errors, c.logLikelihood = errors, logLikelihood
		c.fit, c.trialFit = c.trialFit, c.fit
	}
}

// moveBaselines proposes a new baseline at every station at once, and judges each by its own readings.
func (c *chain) moveBaselines() {
	a, b := c.pair()
	baselines := slices.Clone(c.baselines)
	for station := range baselines {
		baselines[station] += c.scale(3) * (a.baselines[station] - b.baselines[station])
	}
	gains := make([]float64, len(baselines))
	c.trialFit.Set(c.errors, baselines)
	c.trialFit.LogLikelihood(c.total)
	c.trialFit.AddByBaseline(gains, 1)
	c.fit.LogLikelihood(c.total)
	c.fit.AddByBaseline(gains, -1)
	expected := 0.0
	for station, gain := range gains {
		prior := c.readings.Baselines[station]
		if c.accepts(c.logLikelihood+gain, prior.LogDensity(baselines[station])-prior.LogDensity(c.baselines[station])) {
			expected += gain
		} else {
			baselines[station] = c.baselines[station]
		}
	}
	// The errors that stations share have the last word.
	c.trialFit.Set(c.errors, baselines)
	if logLikelihood := c.trialFit.LogLikelihood(c.total); c.accepts(logLikelihood-expected, 0) {
		c.baselines, c.logLikelihood = baselines, logLikelihood
		c.fit, c.trialFit = c.trialFit, c.fit
	}
}
