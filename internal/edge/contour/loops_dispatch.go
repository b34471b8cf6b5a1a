// Code generated from loops.go by internal/kernel/asmgen/loops. DO NOT EDIT.

package contour

import "github.com/retrodict/retrodict/internal/kernel/simd"

// moments sets the products of each cell's two diagonal differences.
func moments(falling []float32, mixed []float32, rising []float32, inside []float32, topLeft []float32, topRight []float32, bottomLeft []float32, bottomRight []float32) {
	from := 0
	for whole := len(falling) &^ 15; from < whole && simd.Active != simd.Portable; {
		to := whole
		if simd.Active == simd.AVX512 {
			momentsAVX512(falling[from:to], mixed[from:to], rising[from:to], inside[from:to], topLeft[from:to], topRight[from:to], bottomLeft[from:to], bottomRight[from:to])
		} else {
			momentsAVX2(falling[from:to], mixed[from:to], rising[from:to], inside[from:to], topLeft[from:to], topRight[from:to], bottomLeft[from:to], bottomRight[from:to])
		}
		from = to
	}
	momentsLoop(falling[from:], mixed[from:], rising[from:], inside[from:], topLeft[from:], topRight[from:], bottomLeft[from:], bottomRight[from:])
}

// smooth sets dst to the mean of x and its neighbours, weighted 1, 2, 1.
func smooth(dst []float32, before []float32, x []float32, after []float32) {
	from := 0
	for whole := len(dst) &^ 15; from < whole && simd.Active != simd.Portable; {
		to := whole
		if simd.Active == simd.AVX512 {
			smoothAVX512(dst[from:to], before[from:to], x[from:to], after[from:to])
		} else {
			smoothAVX2(dst[from:to], before[from:to], x[from:to], after[from:to])
		}
		from = to
	}
	smoothLoop(dst[from:], before[from:], x[from:], after[from:])
}

// orient turns smoothed moments, in place, into a precision along the contour. It is total variation's
// precision, weight/|gradient|, times a factor that grows as the nearby gradients agree in direction.
func orient(falling []float32, mixed []float32, rising []float32, inside []float32, topLeft []float32, topRight []float32, bottomLeft []float32, bottomRight []float32, weight float32, variance float32, slack float32) {
	from := 0
	for whole := len(falling) &^ 15; from < whole && simd.Active != simd.Portable; {
		to := whole
		if simd.Active == simd.AVX512 {
			orientAVX512(falling[from:to], mixed[from:to], rising[from:to], inside[from:to], topLeft[from:to], topRight[from:to], bottomLeft[from:to], bottomRight[from:to], weight, variance, slack)
		} else {
			orientAVX2(falling[from:to], mixed[from:to], rising[from:to], inside[from:to], topLeft[from:to], topRight[from:to], bottomLeft[from:to], bottomRight[from:to], weight, variance, slack)
		}
		from = to
	}
	orientLoop(falling[from:], mixed[from:], rising[from:], inside[from:], topLeft[from:], topRight[from:], bottomLeft[from:], bottomRight[from:], weight, variance, slack)
}

// flux multiplies each cell's diagonal differences by its precision.
func flux(down []float32, up []float32, falling []float32, mixed []float32, rising []float32, topLeft []float32, topRight []float32, bottomLeft []float32, bottomRight []float32) {
	from := 0
	for whole := len(down) &^ 15; from < whole && simd.Active != simd.Portable; {
		to := whole
		if simd.Active == simd.AVX512 {
			fluxAVX512(down[from:to], up[from:to], falling[from:to], mixed[from:to], rising[from:to], topLeft[from:to], topRight[from:to], bottomLeft[from:to], bottomRight[from:to])
		} else {
			fluxAVX2(down[from:to], up[from:to], falling[from:to], mixed[from:to], rising[from:to], topLeft[from:to], topRight[from:to], bottomLeft[from:to], bottomRight[from:to])
		}
		from = to
	}
	fluxLoop(down[from:], up[from:], falling[from:], mixed[from:], rising[from:], topLeft[from:], topRight[from:], bottomLeft[from:], bottomRight[from:])
}

// addCorners adds to each pixel what its four cells give it: a + b + sign·(c + d).
func addCorners(dst []float32, a []float32, b []float32, c []float32, d []float32, sign float32) {
	from := 0
	for whole := len(dst) &^ 15; from < whole && simd.Active != simd.Portable; {
		to := whole
		if simd.Active == simd.AVX512 {
			addCornersAVX512(dst[from:to], a[from:to], b[from:to], c[from:to], d[from:to], sign)
		} else {
			addCornersAVX2(dst[from:to], a[from:to], b[from:to], c[from:to], d[from:to], sign)
		}
		from = to
	}
	addCornersLoop(dst[from:], a[from:], b[from:], c[from:], d[from:], sign)
}
