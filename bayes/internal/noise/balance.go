package noise

import (
	"math"

	"github.com/retrodict/retrodict/internal/kernel/dense"
)

// transport sums up the shared error, and the balance of material that it must keep.
type transport struct {
	// misfit is the size of the shared error over that of the signal.
	misfit float64
	// overstated is the factor, at least 1, by which its fitted variance exceeds that of the residuals.
	overstated float64
	// certainty, from 0 to 1, is how clearly that error stands out of the readings' own.
	certainty float64
	// The weighted readings sum to measured, and their own errors give that sum its variance.
	weights            []float64
	measured, variance float64
}

const (
	// A shared error counts once it moves the sum of the readings by three times what their own errors do.
	clearly = 3
	// It must also exceed this share of the signal, which is what the fit finds in readings that share nothing.
	leastMisfit = 0.02
	// No transport model knows its wind speed and mixing height to better than about a tenth, and both scale every reading.
	leastCommonError = 0.12
	// A model that is seen to be wrong in its pattern is taken to be wrong in its size too, by half as much.
	commonShare = 0.5
)

func (m *Model) transport(s *sizes) transport {
	t := transport{overstated: 1, weights: make([]float64, len(m.readings))}
	var modelled, shared, missed, squares float64
	for k := range m.readings {
		r := &m.readings[k]
		if r.faulty || !r.reached {
			continue
		}
		// Readings far under the instruments' noise would add nothing but that noise.
		weight, value := 1.0, r.value
		if m.instrument > 0 {
			weight = math.Abs(r.signal) / (math.Abs(r.signal) + m.instrument)
		}
		if r.bounded && (r.value > 0 || m.instrument > 0) {
			value, _ = m.beneath(r, s, r.signal+r.offset).Moments()
		}
		modelled += weight * r.signal
		miss := value - r.signal - r.offset
		t.weights[r.row] = weight / m.scale
		t.measured, t.variance = t.measured+weight*value, t.variance+weight*weight*s.ownVariance(r)
		shared, missed, squares = shared+s.sharedVariance(r)-s.shared[0], missed+miss*miss, squares+r.signal*r.signal
	}
	if few := m.few(); modelled > 0 && m.conserving && (few || m.fullRounds > 0) {
		if few { // shared errors cannot be told from the others, so all might be shared
			shared = missed
		}
		t.overstated = max(1, shared/(missed+leastVariance))
		t.misfit = math.Sqrt(max(0, min(shared, missed)) / squares)
		stands := t.misfit * t.misfit * modelled * modelled
		t.certainty = stands / (stands + clearly*clearly*t.variance + math.Pow(leastMisfit*modelled, 2))
	}
	return t
}

// commonError is the deviation of the logarithm of a factor on all of M, which no reading can reveal.
func (t transport) commonError() float64 {
	return t.certainty * math.Hypot(leastCommonError, commonShare*t.misfit/(1+t.misfit))
}

// balance conditions the shared error on summing to zero, which is one more reading: the sum of all the others.
// Least squares alone shrinks a release whose plume is modelled in the wrong place.
func (m *Model) balance(t transport, curvature dense.Matrix, slope []float64) {
	if t.certainty == 0 {
		return
	}
	sums, precision := make([]float64, len(slope)), t.certainty/t.variance
	_, n := m.m.Dims()
	m.m.Adjoint(sums[:n], t.weights)
	for row, weight := range t.weights {
		m.nuisance.addRow(sums[n:], weight, row)
	}
	dense.Axpy(slope, precision*t.measured, sums)
	for i, v := range sums {
		dense.Axpy(curvature.Row(i), precision*v, sums)
	}
}
