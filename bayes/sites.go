package bayes

import (
	"math"

	"github.com/retrodict/retrodict/truncnorm"
)

// sites stand in for x ≥ 0 by expectation propagation: one Gaussian factor on each unknown, chosen so that the others
// feel its bound. Cutting each marginal on its own, as the papers do, raises every member of a set of look-alike
// unknowns and lowers none, which can give a fit worse than x = 0. A nil *sites is that published rule.
type sites struct {
	// The factors are kept relative to the prior precision υ, so that they follow it as it grows.
	relativePrecision, relativePull []float64
	precision, pull                 []float64
}

// siteDamping is the share of the way that a factor moves in a step. All move at once, so whole steps would overshoot.
const siteDamping = 0.5

func newSites(n int) *sites {
	return &sites{make([]float64, n), make([]float64, n), make([]float64, n), make([]float64, n)}
}

// apply adds the factors' pull to rhs, and returns their precisions.
func (s *sites) apply(rhs, upsilon []float64) []float64 {
	if s == nil {
		return nil
	}
	for j, v := range upsilon {
		s.precision[j], s.pull[j] = s.relativePrecision[j]*v, s.relativePull[j]*math.Sqrt(v)
		rhs[j] += s.pull[j]
	}
	return s.precision
}

// cut takes unknown j's own factor out of its marginal, returns the moments of what is left, and renews the factor to match.
func (s *sites) cut(j int, d *truncnorm.Dist, upsilon float64) (mean, variance float64) {
	if s == nil {
		return d.Moments()
	}
	whole := 1 / (d.Sigma * d.Sigma)
	precision, pull := max(whole-s.precision[j], upsilon), d.Mu*whole-s.pull[j]
	d.Mu, d.Sigma = pull/precision, 1/math.Sqrt(precision)
	mean, variance = d.Moments()
	s.relativePrecision[j] += siteDamping * (max(0, 1/variance-precision)/upsilon - s.relativePrecision[j])
	s.relativePull[j] += siteDamping * ((mean/variance-pull)/math.Sqrt(upsilon) - s.relativePull[j])
	return mean, variance
}
