// Code generated from loops.go by internal/kernel/asmgen/loops. DO NOT EDIT.

package edge

import "github.com/retrodict/retrodict/internal/kernel/simd"

// addSquares adds x² + y² to dst.
func addSquares(dst []float32, x []float32, y []float32) {
	from := 0
	for whole := len(dst) &^ 15; from < whole && simd.Active != simd.Portable; {
		to := whole
		if simd.Active == simd.AVX512 {
			addSquaresAVX512(dst[from:to], x[from:to], y[from:to])
		} else {
			addSquaresAVX2(dst[from:to], x[from:to], y[from:to])
		}
		from = to
	}
	addSquaresLoop(dst[from:], x[from:], y[from:])
}

// expectLength sets length = √⟨|Du|²⟩ from the squared gradient of the mean and the variance
// 1/(precision + certainty), and returns Σ length.
func expectLength(length []float32, squared []float32, precision []float32, certainty float32) (sum float64) {
	from := 0
	for whole := len(length) &^ 15; from < whole && simd.Active != simd.Portable; {
		to := min(whole, from+2048)
		if simd.Active == simd.AVX512 {
			sum += expectLengthAVX512(length[from:to], squared[from:to], precision[from:to], certainty)
		} else {
			sum += expectLengthAVX2(length[from:to], squared[from:to], precision[from:to], certainty)
		}
		from = to
	}
	sum += expectLengthLoop(length[from:], squared[from:], precision[from:], certainty)
	return sum
}

// invert sets dst = a/x.
func invert(dst []float32, a float32, x []float32) {
	from := 0
	for whole := len(dst) &^ 15; from < whole && simd.Active != simd.Portable; {
		to := whole
		if simd.Active == simd.AVX512 {
			invertAVX512(dst[from:to], a, x[from:to])
		} else {
			invertAVX2(dst[from:to], a, x[from:to])
		}
		from = to
	}
	invertLoop(dst[from:], a, x[from:])
}

// addFlow adds to dst each pixel's weighted differences from its four neighbours.
func addFlow(dst []float32, u []float32, left []float32, right []float32, up []float32, down []float32, toLeft []float32, toRight []float32, toUp []float32, toDown []float32) {
	from := 0
	for whole := len(dst) &^ 15; from < whole && simd.Active != simd.Portable; {
		to := whole
		if simd.Active == simd.AVX512 {
			addFlowAVX512(dst[from:to], u[from:to], left[from:to], right[from:to], up[from:to], down[from:to], toLeft[from:to], toRight[from:to], toUp[from:to], toDown[from:to])
		} else {
			addFlowAVX2(dst[from:to], u[from:to], left[from:to], right[from:to], up[from:to], down[from:to], toLeft[from:to], toRight[from:to], toUp[from:to], toDown[from:to])
		}
		from = to
	}
	addFlowLoop(dst[from:], u[from:], left[from:], right[from:], up[from:], down[from:], toLeft[from:], toRight[from:], toUp[from:], toDown[from:])
}

// student sets weight = trust·(dof + 1)/(dof + precision·residual²), and returns Σ weight·residual².
func student(weight []float32, trust []float32, residual []float32, precision float32, dof float32) (sum float64) {
	from := 0
	for whole := len(weight) &^ 15; from < whole && simd.Active != simd.Portable; {
		to := min(whole, from+2048)
		if simd.Active == simd.AVX512 {
			sum += studentAVX512(weight[from:to], trust[from:to], residual[from:to], precision, dof)
		} else {
			sum += studentAVX2(weight[from:to], trust[from:to], residual[from:to], precision, dof)
		}
		from = to
	}
	sum += studentLoop(weight[from:], trust[from:], residual[from:], precision, dof)
	return sum
}
