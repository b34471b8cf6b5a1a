// Code generated from loops.go by internal/kernel/asmgen/loops. DO NOT EDIT.

package quasi

import "github.com/retrodict/retrodict/internal/kernel/simd"

// deviance sets dst to the deviance of each reading from gain·signal, with the sign of the residual.
// The variance is (m + p)(m + p + gap)/precision, and under the baseline that of m = 0.
func deviance(dst []float32, signal []float32, gain []float32, low []float32, high []float32, p []float32, gap []float32, precision []float32) {
	from := 0
	for whole := len(dst) &^ 15; from < whole && simd.Active != simd.Portable; {
		to := whole
		if simd.Active == simd.AVX512 {
			devianceAVX512(dst[from:to], signal[from:to], gain[from:to], low[from:to], high[from:to], p[from:to], gap[from:to], precision[from:to])
		} else {
			devianceAVX2(dst[from:to], signal[from:to], gain[from:to], low[from:to], high[from:to], p[from:to], gap[from:to], precision[from:to])
		}
		from = to
	}
	devianceLoop(dst[from:], signal[from:], gain[from:], low[from:], high[from:], p[from:], gap[from:], precision[from:])
}

// tails turns signed deviances, each cut to its most, into the normal residuals that are as likely under Student's tails.
// It returns the sum of their squares.
func tails(z []float32, most []float32, freedom float32) (sum float64) {
	from := 0
	for whole := len(z) &^ 15; from < whole && simd.Active != simd.Portable; {
		to := min(whole, from+2048)
		if simd.Active == simd.AVX512 {
			sum += tailsAVX512(z[from:to], most[from:to], freedom)
		} else {
			sum += tailsAVX2(z[from:to], most[from:to], freedom)
		}
		from = to
	}
	sum += tailsLoop(z[from:], most[from:], freedom)
	return sum
}

// variance factors (√(known + floor) + c·m)² + b·m as c²(m + p)(m + p + gap).
func variance(p []float32, gap []float32, known []float32, floor float32, b float32, c float32) {
	from := 0
	for whole := len(p) &^ 15; from < whole && simd.Active != simd.Portable; {
		to := whole
		if simd.Active == simd.AVX512 {
			varianceAVX512(p[from:to], gap[from:to], known[from:to], floor, b, c)
		} else {
			varianceAVX2(p[from:to], gap[from:to], known[from:to], floor, b, c)
		}
		from = to
	}
	varianceLoop(p[from:], gap[from:], known[from:], floor, b, c)
}

// normaliser sets dst to the part of each log-likelihood that does not depend on the modelled value. Where exact is 0,
// that is the chance that noise alone stays under the limit, by Page's approximation of the normal distribution.
func normaliser(dst []float32, high []float32, exact []float32, p []float32, gap []float32, precision []float32) {
	from := 0
	for whole := len(dst) &^ 15; from < whole && simd.Active != simd.Portable; {
		to := whole
		if simd.Active == simd.AVX512 {
			normaliserAVX512(dst[from:to], high[from:to], exact[from:to], p[from:to], gap[from:to], precision[from:to])
		} else {
			normaliserAVX2(dst[from:to], high[from:to], exact[from:to], p[from:to], gap[from:to], precision[from:to])
		}
		from = to
	}
	normaliserLoop(dst[from:], high[from:], exact[from:], p[from:], gap[from:], precision[from:])
}
