// Code generated from loops.go by internal/kernel/asmgen/loops. DO NOT EDIT.

package locate

import "github.com/retrodict/retrodict/internal/kernel/simd"

// bilinear sets dst to the weighted mean of four signals, and returns its sum.
func bilinear(dst []float32, a []float32, b []float32, c []float32, d []float32, wa float32, wb float32, wc float32, wd float32) (sum float64) {
	from := 0
	for whole := len(dst) &^ 15; from < whole && simd.Active != simd.Portable; {
		to := min(whole, from+2048)
		if simd.Active == simd.AVX512 {
			sum += bilinearAVX512(dst[from:to], a[from:to], b[from:to], c[from:to], d[from:to], wa, wb, wc, wd)
		} else {
			sum += bilinearAVX2(dst[from:to], a[from:to], b[from:to], c[from:to], d[from:to], wa, wb, wc, wd)
		}
		from = to
	}
	sum += bilinearLoop(dst[from:], a[from:], b[from:], c[from:], d[from:], wa, wb, wc, wd)
	return sum
}

// powerMean replaces that mean by the eighth power of the weighted sum of the signals' eighth roots, and returns its sum.
func powerMean(mean []float32, a []float32, b []float32, c []float32, d []float32, wa float32, wb float32, wc float32, wd float32) (sum float64) {
	from := 0
	for whole := len(mean) &^ 15; from < whole && simd.Active != simd.Portable; {
		to := min(whole, from+2048)
		if simd.Active == simd.AVX512 {
			sum += powerMeanAVX512(mean[from:to], a[from:to], b[from:to], c[from:to], d[from:to], wa, wb, wc, wd)
		} else {
			sum += powerMeanAVX2(mean[from:to], a[from:to], b[from:to], c[from:to], d[from:to], wa, wb, wc, wd)
		}
		from = to
	}
	sum += powerMeanLoop(mean[from:], a[from:], b[from:], c[from:], d[from:], wa, wb, wc, wd)
	return sum
}

// kernels returns the sum of Student's kernels with four degrees of freedom, in four dimensions, at one point.
func kernels(us []float32, vs []float32, ws []float32, xs []float32, u float32, v float32, w float32, x float32) (sum float64) {
	from := 0
	for whole := len(us) &^ 15; from < whole && simd.Active != simd.Portable; {
		to := min(whole, from+2048)
		if simd.Active == simd.AVX512 {
			sum += kernelsAVX512(us[from:to], vs[from:to], ws[from:to], xs[from:to], u, v, w, x)
		} else {
			sum += kernelsAVX2(us[from:to], vs[from:to], ws[from:to], xs[from:to], u, v, w, x)
		}
		from = to
	}
	sum += kernelsLoop(us[from:], vs[from:], ws[from:], xs[from:], u, v, w, x)
	return sum
}
