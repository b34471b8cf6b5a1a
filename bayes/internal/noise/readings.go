package noise

import (
	"math"

	"github.com/retrodict/retrodict/bayes/internal/knob"
	"github.com/retrodict/retrodict/bayes/internal/order"
	"github.com/retrodict/retrodict/truncnorm"
)

var (
	// faultDeviations is a miss that normal errors give less than once in a million readings.
	faultDeviations = knob.K("FAULT", 5)
	// tailFreedom is the degrees of freedom of the errors' Student distribution: the usual choice for robust fits.
	tailFreedom = knob.K("NU", 4)
	// stray is the share of the plume's own error that any reading is allowed, since a misplaced plume turns up
	// where the model has none. Without it the many empty readings would count as exact, and the plume's edges would decide the fit.
	stray = knob.K("RHO", 0.5)
	kV    = knob.K("VF", 1)
)

// instrumentNoise measures the scatter about the model in the quarter of the readings with the least signal.
// It takes their upper quartile, which neither clipping at zero nor a few detections move.
func (m *Model) instrumentNoise() float64 {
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
	const upperQuartile = 0.6745
	return max(0, order.Quantile(excess, 0.75)) / upperQuartile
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
func (m *Model) findFaults(s *sizes) {
	misplaced := m.inPlume(func(r *reading) float64 { return s.variance(r) - r.known })
	for k := range m.readings {
		r := &m.readings[k]
		miss := r.value - r.signal - r.offset
		if r.bounded {
			miss = min(miss, 0)
		}
		r.faulty = miss*miss > faultDeviations*faultDeviations*(s.variance(r)+misplaced)
	}
}

// setTargets gives each reading the normal likelihood that is closest to its own near the estimate.
func (m *Model) setTargets(s *sizes) {
	floor := stray * stray * min(m.inPlume(s.sharedVariance), m.inPlume(func(r *reading) float64 { return r.residual * r.residual }))
	for k := range m.readings {
		r := &m.readings[k]
		modelled := r.signal + r.offset
		r.target, r.extra = r.value, floor
		miss := r.value - modelled
		if r.bounded && (r.value > 0 || m.instrument > 0) {
			// The same slope and curvature as the chance of lying under the bound.
			d := m.beneath(r, s, modelled)
			mean, variance := d.Moments()
			information := max(1-variance/(d.Sigma*d.Sigma), 1e-6)
			r.target, miss = modelled+(mean-modelled)/information, min(miss, 0)
			r.extra += d.Sigma * d.Sigma * (1/information - 1)
		}
		r.extra += max(0, miss*miss-s.variance(r)-kV*floor) / (tailFreedom + 1)
	}
}
