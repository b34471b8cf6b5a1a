package truncnorm

import "math"

const sqrt2Pi = math.Sqrt2 * math.SqrtPi

// summary holds the moments, and the area under the density in deviations, with its highest point counted as 1.
type summary struct{ mean, variance, area float64 }

// summarise picks the form that does not cancel. Each measures the mean from a point inside the interval.
func (d Dist) summarise() summary {
	if math.IsInf(d.Low, -1) && math.IsInf(d.High, 1) {
		return summary{d.Mu, d.Sigma * d.Sigma, sqrt2Pi}
	}
	a, b := (d.Low-d.Mu)/d.Sigma, (d.High-d.Mu)/d.Sigma
	if a+b < 0 {
		s := d.mirrored().summarise()
		return summary{-s.mean, s.variance, s.area}
	}
	var s summary
	var origin float64
	half := (d.High - d.Low) / d.Sigma / 2
	switch {
	case half <= 1 && half*(a+half) <= 2:
		s, origin = narrow((a+b)/2, half), d.Low/2+d.High/2
	case a < 0:
		s, origin = straddling(a, b), d.Mu
	default:
		s, origin = oneSide(a, 2*half), d.Low
	}
	return summary{origin + d.Sigma*s.mean, d.Sigma * d.Sigma * s.variance, s.area}
}

// narrow sums the power series of the density around the interval's middle, from which it measures the mean.
func narrow(middle, half float64) summary {
	slope, curve := middle*half, half*half
	var m0, m1, m2 float64
	even, odd := 1.0, -slope
	for k := 0.0; math.Abs(even)+math.Abs(odd) > 1e-17*(slope+curve); k += 2 {
		m0 += even / (k + 1)
		m1 += odd / (k + 3)
		m2 += even / (k + 3)
		even = (slope*odd + curve*even) * (-1 / (k + 2))
		odd = (slope*even + curve*odd) * (-1 / (k + 3))
	}
	mean, peak := m1/m0, max(middle-half, 0)
	return summary{half * mean, curve * (m2/m0 - mean*mean), 2 * half * m0 * math.Exp(-min(middle, half)*(middle+peak)/2)}
}

// straddling is the textbook form, which is safe for a wide interval around the peak: a < 0 ≤ a + b.
func straddling(a, b float64) summary {
	const noTail = 40 // the density is 0 from here on
	if a < -noTail {
		return summary{0, 1, sqrt2Pi}
	}
	height := math.Exp(-a * a / 2)
	if b > 2*noTail {
		area := sqrt2Pi / 2 * math.Erfc(a/math.Sqrt2)
		mean := height / area
		return summary{mean, 1 - mean*(mean-a), area}
	}
	area := sqrt2Pi / 2 * (math.Erf(b/math.Sqrt2) - math.Erf(a/math.Sqrt2))
	drop := -math.Expm1(-(b - a) * (b + a) / 2)
	mean := height * drop / area
	return summary{mean, 1 + height*(a-b*(1-drop))/area - mean*mean, area}
}

// oneSide covers [a, a+width] for a ≥ 0, as the tail beyond a less a small part, the tail beyond the far end.
// It measures the mean from a.
func oneSide(a, width float64) summary {
	near, fall := tail(a), width*(a+width/2)
	if fall > 50 {
		return near
	}
	far := tail(a + width)
	share := math.Exp(-fall) * far.area / near.area
	odds, gap := share/(1-share), width+far.mean-near.mean
	return summary{near.mean - odds*gap, near.variance + odds*(near.variance-far.variance-gap*gap/(1-share)), near.area * (1 - share)}
}

// tail covers [a, ∞) for a ≥ 0, and measures the mean from a.
func tail(a float64) summary {
	if a < 2.5 {
		area := sqrt2Pi / 2 * math.Erfc(a/math.Sqrt2) * math.Exp(a*a/2)
		mean := 1/area - a
		return summary{mean, 1 - mean/area, area}
	}
	// Laplace's continued fraction: mean = 1/(a + rest), with rest = 2/(a + 3/(a + …)).
	z := 1 / (a * a)
	p, q := 1.0, 1.0
	for k := math.Floor(6 + 50/a + 320*z); k >= 3; k-- {
		p, q = p+k*z*q, p
	}
	rest := 2 * q / (a * p)
	mean := 1 / (a + rest)
	return summary{mean, mean * (rest - mean), 1 / (a + mean)}
}
