package errormodel

import (
	"cmp"
	"math"
	"slices"

	"github.com/retrodict/retrodict/internal/order"
)

// faultDeviations is a miss that normal errors give less than once in a million readings.
const faultDeviations = 5

// MostFaults is one in twenty detections. More than that is a wrong model, and not wrong readings.
func MostFaults(detections int) int { return (detections + 19) / 20 }

// miss is how far the reading lies from the model. A range is missed only from outside.
func (r *reading) miss() float64 { return r.Nearest(r.signal+r.offset) - r.signal - r.offset }

// findOutliers gives the errors Student's tails. It judges each miss by the reading's own error together with
// that of the plume, which may have been misplaced there.
func (k *kind) findOutliers() {
	s := k.sizes()
	var misplaced, weights float64
	for i := range k.readings {
		r := &k.readings[i]
		misplaced, weights = misplaced+math.Abs(r.signal)*(s.variance(r)-r.Known), weights+math.Abs(r.signal)
	}
	misplaced /= cmp.Or(weights, 1)
	surprise := func(r *reading) float64 { return r.miss() * r.miss() / (s.variance(r) + misplaced) }
	var suspects []*reading
	detections := 0
	for i := range k.readings {
		r := &k.readings[i]
		r.faulty, r.outlying = false, max(0, surprise(r)-1)*(s.variance(r)+misplaced)/(freedom+1)
		if !r.Censored() {
			detections++
		}
		if surprise(r) > faultDeviations*faultDeviations {
			suspects = append(suspects, r)
		}
	}
	slices.SortStableFunc(suspects, func(a, b *reading) int { return cmp.Compare(surprise(b), surprise(a)) })
	for _, r := range suspects[:min(len(suspects), MostFaults(detections))] {
		r.faulty, r.outlying = true, r.miss()*r.miss()
	}
}

// measureInstrument reads the noise and the offset off the quarter of the readings with the least signal.
// Quantiles are not moved by a plume that strays onto some of them.
func (k *kind) measureInstrument() {
	signals := make([]float64, len(k.readings))
	for i := range k.readings {
		signals[i] = math.Abs(k.readings[i].signal)
	}
	quiet := order.Quantile(signals, 0.25)
	var misses, lifts []float64
	for i := range k.readings {
		if r := &k.readings[i]; math.Abs(r.signal) <= quiet {
			misses, lifts = append(misses, r.miss()), append(lifts, r.Nearest(r.signal)-r.signal)
		}
	}
	k.instrument, k.lift = max(k.Limit/LimitDeviations, order.UpperDeviation(misses)), order.Quantile(lifts, 0.5)
}
