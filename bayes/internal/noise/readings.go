package noise

import (
	"cmp"
	"math"
	"slices"

	"github.com/retrodict/retrodict/internal/kernel/dense"
	"github.com/retrodict/retrodict/internal/order"
	"github.com/retrodict/retrodict/internal/parallel"
	"github.com/retrodict/retrodict/truncnorm"
)

const (
	// At most one in this many detections is a fault.
	mostFaults = 20
	// faultDeviations is a miss that normal errors give less than once in a million readings.
	faultDeviations = 5
	// tailFreedom is the degrees of freedom of the errors' Student distribution: the usual choice for robust fits.
	tailFreedom = 4
	// stray is the share of the plume's own error that any reading is allowed, since a misplaced plume turns up
	// where the model has none. Without it the many empty readings would count as exact, and the plume's edges would decide the fit.
	stray = 1.0 / 3
)

// quietExcess returns how far readings lie over the model, in the quarter of them with the least signal.
func (m *Model) quietExcess() []float64 {
	values := make([]float64, len(m.readings))
	for k := range m.readings {
		values[k] = math.Abs(m.readings[k].signal)
	}
	quiet, excess := order.Quantile(values, 0.25), values[:0]
	for k := range m.readings {
		if r := &m.readings[k]; math.Abs(r.signal) > quiet {
			continue
		} else if r.bounded {
			excess = append(excess, min(0, -r.signal-r.offset))
		} else {
			excess = append(excess, r.value-r.signal-r.offset)
		}
	}
	return excess
}

// instrumentNoise is the scatter of the quiet readings, from their upper quartile,
// which neither clipping at zero nor a few detections move.
func (m *Model) instrumentNoise() float64 {
	const upperQuartile = 0.6745
	return max(0, order.Quantile(m.quietExcess(), 0.75)) / upperQuartile
}

// beneath is what a bounded reading might have been. Any error can bring a reading under a limit,
// but only the instrument's can bring it under zero.
func (m *Model) beneath(r *reading, s *sizes, modelled float64) truncnorm.Dist {
	variance := r.known + m.instrument*m.instrument + leastVariance
	if r.value > 0 {
		variance = s.variance(r)
	}
	return truncnorm.Dist{Mu: modelled, Sigma: math.Sqrt(variance), Low: math.Inf(-1), High: r.value}
}

// inPlume averages a quantity over the sound readings, each weighted by its signal.
func (m *Model) inPlume(quantity func(*reading) float64) float64 {
	var sum, weights float64
	for k := range m.readings {
		if r := &m.readings[k]; !r.faulty && r.signal != 0 {
			sum, weights = sum+math.Abs(r.signal)*quantity(r), weights+math.Abs(r.signal)
		}
	}
	if weights == 0 {
		return 0
	}
	return sum / weights
}

// findFaults sets aside the readings that miss by far more than even a misplaced plume could explain.
// Faults are rare: where many readings miss that far, it is the model that is wrong, and only the worst few go.
func (m *Model) findFaults(s *sizes) {
	for k := range m.readings {
		m.readings[k].faulty = false
	}
	misplaced := max(
		m.inPlume(func(r *reading) float64 { return s.variance(r) - r.known }),
		m.inPlume(func(r *reading) float64 { return min(r.miss()*r.miss(), r.signal*r.signal) }))
	surprise := func(r *reading) float64 { return r.miss() * r.miss() / (s.variance(r) + misplaced) }
	var suspects []*reading
	detections := 0
	for k := range m.readings {
		r := &m.readings[k]
		if !r.bounded {
			detections++
		}
		if surprise(r) > faultDeviations*faultDeviations {
			suspects = append(suspects, r)
		}
	}
	slices.SortFunc(suspects, func(a, b *reading) int { return cmp.Compare(surprise(b), surprise(a)) })
	for _, r := range suspects[:min(len(suspects), (detections+mostFaults-1)/mostFaults)] {
		r.faulty = true
	}
}

// miss is how far the reading lies from the model; a bound is missed only from above.
func (r *reading) miss() float64 {
	miss := r.value - r.signal - r.offset
	if r.bounded {
		return min(miss, 0)
	}
	return miss
}

// setResiduals draws a value for each bounded reading. The residuals are smaller than the errors by what x has absorbed,
// so it puts that back: as new errors of the present size, which leaves that size alone where x could fit anything.
func (m *Model) setResiduals(s *sizes, absorbed float64) {
	share := min(1, absorbed/float64(len(m.readings)))
	for k := range m.readings {
		r := &m.readings[k]
		value, modelled := r.value, r.signal+r.offset
		if r.bounded {
			value = m.beneath(r, s, modelled).Rand(m.rng)
		}
		r.residual = value - modelled + m.rng.NormFloat64()*math.Sqrt(share*s.ownVariance(r))
	}
}

// strayVariance is the variance that every reading is allowed for a misplaced plume.
func (m *Model) strayVariance(s *sizes) float64 {
	return stray * stray * min(m.inPlume(s.sharedVariance), m.inPlume(func(r *reading) float64 { return r.miss() * r.miss() }))
}

// setTargets gives each reading the normal likelihood that is closest to its own near the draws of x.
func (m *Model) setTargets(s *sizes, draws dense.Matrix) {
	floor := m.strayVariance(s)
	var drawn dense.Matrix
	if m.limited > 0 {
		drawn = dense.New(min(16, draws.Rows), len(m.readings))
		parallel.For(drawn.Rows, func(_, k int) { m.m.Apply(drawn.Row(k), draws.Row((k+1)*draws.Rows/drawn.Rows-1)) })
	}
	for k := range m.readings {
		r := &m.readings[k]
		r.target, r.extra = r.value, floor+max(0, r.miss()*r.miss()-s.variance(r)-floor)/(tailFreedom+1)
		if !r.bounded || (r.value == 0 && m.instrument == 0) {
			continue
		}
		// The chance of lying under a limit is flat on one side, so its slope and curvature are averaged:
		// over the draws, and with those of the last round.
		d := m.beneath(r, s, r.signal+r.offset)
		information, pull := boundSite(d)
		if r.value > 0 {
			information, pull = r.information/2, r.pull/2
			for i := range drawn.Rows {
				d.Mu = drawn.At(i, r.row)/m.scale + r.offset
				a, b := boundSite(d)
				information, pull = information+a/float64(2*drawn.Rows), pull+b/float64(2*drawn.Rows)
			}
			r.information, r.pull = information, pull
		}
		r.target = pull / information
		r.extra += d.Sigma * d.Sigma * (1/information - 1)
	}
}

// boundSite matches the slope and curvature of the log chance of a bound. It returns the share of a plain reading's
// information that the bound holds, and that share times the value that it acts like.
func boundSite(d truncnorm.Dist) (information, pull float64) {
	mean, variance := d.Moments()
	information = max(1-variance/(d.Sigma*d.Sigma), 1e-6)
	return information, information*d.Mu + mean - d.Mu
}
