package bayes

import (
	"math"
	"math/rand/v2"
)

// addCommonErrors completes the draws with the factor and the shift in time that all readings share. Neither shows in
// the readings, so both are independent of all else, and come evenly spaced to add no noise of their own.
// The estimate takes the median factor.
func (r *autoRun) addCommonErrors(estimate []float64, rng *rand.Rand) {
	count, _ := r.draws.Dims()
	shifts, factors := make([]float64, count), map[int][]float64{}
	shift := r.errors.Shift()
	for i, rank := range rng.Perm(count) {
		shifts[i] = shift * deviations(float64(2*rank+1)/float64(count)-1)
	}
	medians, profile := map[int]float64{}, make([]float64, r.unknowns.Steps())
	for _, s := range r.unknowns.Series() {
		group := r.errors.Group(s.Species)
		if factors[group] == nil {
			f := r.errors.LogFactors(group, count)
			for i := range f {
				f[i] = math.Exp(f[i])
			}
			factors[group], medians[group] = f, f[count/2]
			rng.Shuffle(count, func(i, j int) { f[i], f[j] = f[j], f[i] })
		}
		for t := range s.Steps {
			estimate[s.Index(t)] *= medians[group]
		}
		for i := range count {
			x := r.draws.RawRowView(i)
			for t := range profile {
				profile[t] = factors[group][i] * x[s.Index(t)]
			}
			// A run of seen steps moves on its own, and what would leave it stays in its ends.
			for from, to := 0, 0; from < s.Steps; from = to {
				x[s.Index(from)] = 0
				for to = from + 1; to < s.Steps && r.seen(s.Index(from)) && r.seen(s.Index(to)); to++ {
					x[s.Index(to)] = 0
				}
				for t := from; t < to; t++ {
					whole, part := math.Modf(min(max(float64(t)+shifts[i], float64(from)), float64(to-1)))
					x[s.Index(int(whole))] += (1 - part) * profile[t]
					x[s.Index(min(int(whole)+1, to-1))] += part * profile[t]
				}
			}
		}
	}
}
