// Code generated from loops.go by internal/kernel/asmgen/loops. DO NOT EDIT.

package dct

import "github.com/retrodict/retrodict/internal/kernel/simd"

// analyse transforms eight rows, column by column, into the rows of the work array c.
func analyse(x0 []float32, x1 []float32, x2 []float32, x3 []float32, x4 []float32, x5 []float32, x6 []float32, x7 []float32, c []float32) {
	from := 0
	for whole := len(x0) &^ 15; from < whole && simd.Active != simd.Portable; {
		to := whole
		if simd.Active == simd.AVX512 {
			analyseAVX512(x0[from:to], x1[from:to], x2[from:to], x3[from:to], x4[from:to], x5[from:to], x6[from:to], x7[from:to], c[from:to])
		} else {
			analyseAVX2(x0[from:to], x1[from:to], x2[from:to], x3[from:to], x4[from:to], x5[from:to], x6[from:to], x7[from:to], c[from:to])
		}
		from = to
	}
	analyseLoop(x0[from:], x1[from:], x2[from:], x3[from:], x4[from:], x5[from:], x6[from:], x7[from:], c[from:])
}

// synthesise adds the inverse transform of the rows of the work array c to eight rows.
func synthesise(x0 []float32, x1 []float32, x2 []float32, x3 []float32, x4 []float32, x5 []float32, x6 []float32, x7 []float32, c []float32) {
	from := 0
	for whole := len(x0) &^ 15; from < whole && simd.Active != simd.Portable; {
		to := whole
		if simd.Active == simd.AVX512 {
			synthesiseAVX512(x0[from:to], x1[from:to], x2[from:to], x3[from:to], x4[from:to], x5[from:to], x6[from:to], x7[from:to], c[from:to])
		} else {
			synthesiseAVX2(x0[from:to], x1[from:to], x2[from:to], x3[from:to], x4[from:to], x5[from:to], x6[from:to], x7[from:to], c[from:to])
		}
		from = to
	}
	synthesiseLoop(x0[from:], x1[from:], x2[from:], x3[from:], x4[from:], x5[from:], x6[from:], x7[from:], c[from:])
}

// garrote sets dst = scale·c·max(0, 1 − (threshold/c²)²), where threshold is a positive square.
func garrote(dst []float32, c []float32, threshold float32, scale float32) {
	from := 0
	for whole := len(dst) &^ 15; from < whole && simd.Active != simd.Portable; {
		to := whole
		if simd.Active == simd.AVX512 {
			garroteAVX512(dst[from:to], c[from:to], threshold, scale)
		} else {
			garroteAVX2(dst[from:to], c[from:to], threshold, scale)
		}
		from = to
	}
	garroteLoop(dst[from:], c[from:], threshold, scale)
}

// overlap sums the rows of the work array c, each moved one place further to the right than the
// one before, and the first by −7.
func overlap(dst []float32, c []float32) {
	from := 0
	for whole := len(dst) &^ 15; from < whole && simd.Active != simd.Portable; {
		to := whole
		if simd.Active == simd.AVX512 {
			overlapAVX512(dst[from:to], c[from:to])
		} else {
			overlapAVX2(dst[from:to], c[from:to])
		}
		from = to
	}
	overlapLoop(dst[from:], c[from:])
}
