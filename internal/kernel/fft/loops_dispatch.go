// Code generated from loops.go by internal/kernel/asmgen/loops. DO NOT EDIT.

package fft

import "github.com/retrodict/retrodict/internal/kernel/simd"

// multiply multiplies a by b, whose imaginary part takes the given sign.
func multiply(re []float32, im []float32, aRe []float32, aIm []float32, bRe []float32, bIm []float32, sign float32) {
	from := 0
	for whole := len(re) &^ 15; from < whole && simd.Active != simd.Portable; {
		to := whole
		if simd.Active == simd.AVX512 {
			multiplyAVX512(re[from:to], im[from:to], aRe[from:to], aIm[from:to], bRe[from:to], bIm[from:to], sign)
		} else {
			multiplyAVX2(re[from:to], im[from:to], aRe[from:to], aIm[from:to], bRe[from:to], bIm[from:to], sign)
		}
		from = to
	}
	multiplyLoop(re[from:], im[from:], aRe[from:], aIm[from:], bRe[from:], bIm[from:], sign)
}

// filter multiplies a by a real gain.
func filter(re []float32, im []float32, gain []float32, aRe []float32, aIm []float32) {
	from := 0
	for whole := len(re) &^ 15; from < whole && simd.Active != simd.Portable; {
		to := whole
		if simd.Active == simd.AVX512 {
			filterAVX512(re[from:to], im[from:to], gain[from:to], aRe[from:to], aIm[from:to])
		} else {
			filterAVX2(re[from:to], im[from:to], gain[from:to], aRe[from:to], aIm[from:to])
		}
		from = to
	}
	filterLoop(re[from:], im[from:], gain[from:], aRe[from:], aIm[from:])
}

// power sets dst = re² + im².
func power(dst []float32, re []float32, im []float32) {
	from := 0
	for whole := len(dst) &^ 15; from < whole && simd.Active != simd.Portable; {
		to := whole
		if simd.Active == simd.AVX512 {
			powerAVX512(dst[from:to], re[from:to], im[from:to])
		} else {
			powerAVX2(dst[from:to], re[from:to], im[from:to])
		}
		from = to
	}
	powerLoop(dst[from:], re[from:], im[from:])
}
