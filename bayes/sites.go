package bayes

import (
	"math"
	"slices"

	"github.com/retrodict/retrodict/truncnorm"
)

// sites stand in for x ≥ 0 by expectation propagation: one Gaussian factor on each unknown, chosen so that the others
// feel its bound. Cutting each marginal on its own, as the papers do, raises every member of a set of look-alike
// unknowns and lowers none, which can give a fit worse than x = 0. A nil *sites is that published rule.
type sites struct {
	// The factors are kept relative to a precision, so that they follow it as it grows: υ, or 1 where links share it out.
	reference                       []float64
	relativePrecision, relativePull []float64
	precision, pull                 []float64
}

// siteDamping is the share of the way that a factor moves in a step. All move at once, so whole steps would overshoot.
const siteDamping = 0.5

func newSites(prior *linkedPrior, s hyperState) *sites {
	n, reference := prior.n, s.precision
	if len(prior.links) > 0 {
		reference = slices.Repeat([]float64{1}, n)
	}
	return &sites{reference, make([]float64, n), make([]float64, n), make([]float64, n), make([]float64, n)}
}

// apply adds the factors' pull to rhs, and returns their precisions.
func (s *sites) apply(rhs []float64) []float64 {
	if s == nil {
		return nil
	}
	for j, v := range s.reference {
		s.precision[j], s.pull[j] = s.relativePrecision[j]*v, s.relativePull[j]*math.Sqrt(v)
		rhs[j] += s.pull[j]
	}
	return s.precision
}

// cut takes unknown j's own factor out of its marginal, returns the moments of what is left, and renews the factor to match.
func (s *sites) cut(j int, d *truncnorm.Dist) (mean, variance float64) {
	if s == nil {
		return d.Moments()
	}
	whole, reference := 1/(d.Sigma*d.Sigma), s.reference[j]
	precision, pull := max(whole-s.precision[j], 1e-12*whole), d.Mu*whole-s.pull[j]
	d.Mu, d.Sigma = pull/precision, 1/math.Sqrt(precision)
	mean, variance = d.Moments()
	s.relativePrecision[j] += siteDamping * (max(0, 1/variance-precision)/reference - s.relativePrecision[j])
	s.relativePull[j] += siteDamping * ((mean/variance-pull)/math.Sqrt(reference) - s.relativePull[j])
	return mean, variance
}
