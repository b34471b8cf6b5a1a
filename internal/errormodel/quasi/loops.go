package quasi

import "github.com/retrodict/retrodict/internal/kernel/vec"

// internal/kernel/asmgen/loops generates the kernels from these definitions.

// devianceLoop sets dst to the deviance of each reading from gain·signal, with the sign of the residual.
// The variance is (m + p)(m + p + gap)/precision, and under the baseline that of m = 0.
func devianceLoop(dst, signal, gain, low, high, p, gap, precision []float32) {
	for i := range dst {
		m := gain[i] * signal[i]
		y := min(max(m, low[i]), high[i])
		dst[i] = 0
		if vec.Abs(y-m) < 1e-30 {
			continue
		}
		over, under := max(y, 0), min(y, 0)
		q := p[i] + gap[i]
		both := (m + p[i]) * (over + q)
		// Each logarithm gets back what rounding took from a ratio near 1.
		ratio := (over + p[i]) * (m + q) / both
		first := vec.Log(ratio) + min(max(gap[i]*(over-m)/both-(ratio-1), -1e-6), 1e-6)
		ratio = (over + q) / (m + q)
		second := vec.Log(ratio) + min(max((over-m)/(m+q)-(ratio-1), -1e-6), 1e-6)
		d := vec.Abs(precision[i] * (2*((y+p[i])/gap[i]*first-second) + under*under/(p[i]*q)))
		if y < m {
			d = -d
		}
		dst[i] = d
	}
}

// tailsLoop turns signed deviances, each cut to its most, into the normal residuals that are as likely under Student's tails.
// It returns the sum of their squares.
func tailsLoop(z, most []float32, freedom float32) (sum float64) {
	for i := range z {
		if vec.Abs(z[i]) < 1e-30 {
			continue
		}
		square := (freedom + 1) * vec.Log(1+min(vec.Abs(z[i]), most[i])/freedom)
		root := vec.Sqrt(square)
		if z[i] < 0 {
			root = -root
		}
		z[i] = root
		sum += float64(square)
	}
	return sum
}

// varianceLoop factors (√(known + floor) + c·m)² + b·m as c²(m + p)(m + p + gap).
func varianceLoop(p, gap, known []float32, floor, b, c float32) {
	for i := range p {
		least := vec.Sqrt(known[i] + floor)
		apart := vec.Sqrt(b * (b + 4*least*c))
		p[i], gap[i] = 2*least*least/(b+2*least*c+apart), apart/(c*c)
	}
}

// normaliserLoop sets dst to the part of each log-likelihood that does not depend on the modelled value. Where exact is 0,
// that is the chance that noise alone stays under the limit, by Page's approximation of the normal distribution.
func normaliserLoop(dst, high, exact, p, gap, precision []float32) {
	for i := range dst {
		y := max(high[i], 0)
		t := min(y*vec.Sqrt(precision[i]/(p[i]*(p[i]+gap[i]))), 8)
		odds := 1 + vec.Exp(-t*(1.5976+0.070566*t*t))
		square := odds * odds
		if exact[i] > 0 {
			square = (y + p[i]) * (y + p[i] + gap[i]) / precision[i]
		}
		dst[i] = -0.5 * vec.Log(square)
	}
}
