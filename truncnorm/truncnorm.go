// Package truncnorm works with a normal distribution cut to an interval. Its moments are right to
// 1e-12 relative, in the far tails and on very narrow intervals too.
package truncnorm

import "math"

// Dist is N(Mu, Sigma²) cut to [Low, High]. Sigma must be above 0, and Low at most High; the ends may be infinite.
type Dist struct{ Mu, Sigma, Low, High float64 }

// Positive returns N(mu, sigma²) cut to [0, ∞).
func Positive(mu, sigma float64) Dist { return Dist{mu, sigma, 0, math.Inf(1)} }

// Moments returns the mean and the variance.
func (d Dist) Moments() (mean, variance float64) {
	s := d.summarise()
	return s.mean, s.variance
}

// LogMass returns the logarithm of the probability that the uncut distribution gives to the interval.
func (d Dist) LogMass() float64 {
	z := (d.mode() - d.Mu) / d.Sigma
	return math.Log(d.summarise().area/sqrt2Pi) - z*z/2
}

// Quantile returns the value below which the share p of the distribution lies.
func (d Dist) Quantile(p float64) float64 {
	switch {
	case p <= 0 || d.Low == d.High:
		return d.Low
	case p >= 1:
		return d.High
	case p > 0.5: // the smaller tail is the one known to full precision
		return -d.mirrored().Quantile(1 - p)
	}
	// The logarithm of the distribution function is concave, so Newton's steps close in from the left.
	whole := d.summarise()
	x := whole.mean
	for range 200 {
		part := Dist{d.Mu, d.Sigma, d.Low, x}
		area := part.summarise().area
		gap := math.Log(area/(whole.area*p)) + d.logHeight(part.mode())
		next := x - gap*d.Sigma*area*math.Exp(-part.logHeight(x))
		if next <= d.Low {
			next = d.Low + (x-d.Low)/16
		}
		if !(math.Abs(gap) > 1e-13) || next == x || next == d.Low {
			break
		}
		x = next
	}
	return x
}

func (d Dist) mirrored() Dist { return Dist{-d.Mu, d.Sigma, -d.High, -d.Low} }

func (d Dist) mode() float64 { return min(max(d.Mu, d.Low), d.High) }

// logHeight is the log density at x, less that at the mode.
func (d Dist) logHeight(x float64) float64 {
	mode := d.mode()
	return -(x - mode) / d.Sigma * ((x - d.Mu) + (mode - d.Mu)) / d.Sigma / 2
}
