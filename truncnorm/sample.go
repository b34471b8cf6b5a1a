package truncnorm

import (
	"math"
	"math/rand/v2"
)

// Rand draws one value, by rejection from a normal, an exponential or a uniform proposal (after Robert, 1995).
// Whatever the interval, it needs fewer than four proposals on average.
func (d Dist) Rand(rng *rand.Rand) float64 {
	a, b := (d.Low-d.Mu)/d.Sigma, (d.High-d.Mu)/d.Sigma
	if a+b < 0 {
		return -d.mirrored().Rand(rng)
	}
	if math.IsNaN(a) || math.IsNaN(b) || math.IsInf(a, 1) || d.Low >= d.High {
		return d.mode()
	}
	width, peak := (d.High-d.Low)/d.Sigma, max(a, 0)
	switch {
	case width*(peak+0.5) < 1:
		for {
			if x := d.Low + rng.Float64()*(d.High-d.Low); rng.ExpFloat64() >= -d.logHeight(x) {
				return x
			}
		}
	case a < 0:
		for {
			if z := rng.NormFloat64(); a <= z && z <= b {
				return min(max(d.Mu+d.Sigma*z, d.Low), d.High)
			}
		}
	}
	// The best rate is a + shift; this form of it does not cancel.
	shift := 2 / (a + math.Hypot(a, 2))
	for {
		if step := rng.ExpFloat64() / (a + shift); step <= width && 2*rng.ExpFloat64() >= (step-shift)*(step-shift) {
			return min(d.Low+d.Sigma*step, d.High)
		}
	}
}
