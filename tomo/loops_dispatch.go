// Code generated from loops.go by internal/kernel/asmgen/loops. DO NOT EDIT.

package tomo

import "github.com/retrodict/retrodict/internal/kernel/simd"

// extrapolate carries x on along its last step, within [0, ceiling], and remembers it in previous.
func extrapolate(x []float32, previous []float32, momentum float32, ceiling float32) {
	from := 0
	for whole := len(x) &^ 15; from < whole && simd.Active != simd.Portable; {
		to := whole
		if simd.Active == simd.AVX512 {
			extrapolateAVX512(x[from:to], previous[from:to], momentum, ceiling)
		} else {
			extrapolateAVX2(x[from:to], previous[from:to], momentum, ceiling)
		}
		from = to
	}
	extrapolateLoop(x[from:], previous[from:], momentum, ceiling)
}

// release inverts a diagonal in place, but gives 0 to the pixels that the force holds against a bound.
func release(diagonal []float32, x []float32, force []float32, ceiling float32) {
	from := 0
	for whole := len(diagonal) &^ 15; from < whole && simd.Active != simd.Portable; {
		to := whole
		if simd.Active == simd.AVX512 {
			releaseAVX512(diagonal[from:to], x[from:to], force[from:to], ceiling)
		} else {
			releaseAVX2(diagonal[from:to], x[from:to], force[from:to], ceiling)
		}
		from = to
	}
	releaseLoop(diagonal[from:], x[from:], force[from:], ceiling)
}

// soften sets weight = √(weight·trust), which turns Student's weights into Huber's.
func soften(weight []float32, trust []float32) {
	from := 0
	for whole := len(weight) &^ 15; from < whole && simd.Active != simd.Portable; {
		to := whole
		if simd.Active == simd.AVX512 {
			softenAVX512(weight[from:to], trust[from:to])
		} else {
			softenAVX2(weight[from:to], trust[from:to])
		}
		from = to
	}
	softenLoop(weight[from:], trust[from:])
}

// sumOfLengths returns the sum of the lengths of the gradients (right − x, down).
func sumOfLengths(down []float32, x []float32, right []float32) (sum float64) {
	from := 0
	for whole := len(down) &^ 15; from < whole && simd.Active != simd.Portable; {
		to := min(whole, from+2048)
		if simd.Active == simd.AVX512 {
			sum += sumOfLengthsAVX512(down[from:to], x[from:to], right[from:to])
		} else {
			sum += sumOfLengthsAVX2(down[from:to], x[from:to], right[from:to])
		}
		from = to
	}
	sum += sumOfLengthsLoop(down[from:], x[from:], right[from:])
	return sum
}
