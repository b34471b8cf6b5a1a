// Code generated from loops.go by internal/kernel/asmgen/loops. DO NOT EDIT.

package vec

import "github.com/retrodict/retrodict/internal/kernel/simd"

// Fill sets every entry of dst to a.
func Fill(dst []float32, a float32) {
	from := 0
	for whole := len(dst) &^ 15; from < whole && simd.Active != simd.Portable; {
		to := whole
		if simd.Active == simd.AVX512 {
			fillAVX512(dst[from:to], a)
		} else {
			fillAVX2(dst[from:to], a)
		}
		from = to
	}
	fillLoop(dst[from:], a)
}

// Sum returns Σ x.
func Sum(x []float32) (sum float64) {
	from := 0
	for whole := len(x) &^ 15; from < whole && simd.Active != simd.Portable; {
		to := min(whole, from+2048)
		if simd.Active == simd.AVX512 {
			sum += sumAVX512(x[from:to])
		} else {
			sum += sumAVX2(x[from:to])
		}
		from = to
	}
	sum += sumLoop(x[from:])
	return sum
}

// Dot returns Σ x·y.
func Dot(x []float32, y []float32) (sum float64) {
	from := 0
	for whole := len(x) &^ 15; from < whole && simd.Active != simd.Portable; {
		to := min(whole, from+2048)
		if simd.Active == simd.AVX512 {
			sum += dotAVX512(x[from:to], y[from:to])
		} else {
			sum += dotAVX2(x[from:to], y[from:to])
		}
		from = to
	}
	sum += dotLoop(x[from:], y[from:])
	return sum
}

// Axpy adds a·x to dst.
func Axpy(dst []float32, a float32, x []float32) {
	from := 0
	for whole := len(dst) &^ 15; from < whole && simd.Active != simd.Portable; {
		to := whole
		if simd.Active == simd.AVX512 {
			axpyAVX512(dst[from:to], a, x[from:to])
		} else {
			axpyAVX2(dst[from:to], a, x[from:to])
		}
		from = to
	}
	axpyLoop(dst[from:], a, x[from:])
}

// Combine sets dst = a·x + b·y.
func Combine(dst []float32, a float32, x []float32, b float32, y []float32) {
	from := 0
	for whole := len(dst) &^ 15; from < whole && simd.Active != simd.Portable; {
		to := whole
		if simd.Active == simd.AVX512 {
			combineAVX512(dst[from:to], a, x[from:to], b, y[from:to])
		} else {
			combineAVX2(dst[from:to], a, x[from:to], b, y[from:to])
		}
		from = to
	}
	combineLoop(dst[from:], a, x[from:], b, y[from:])
}

// Scale sets dst = a·x.
func Scale(dst []float32, a float32, x []float32) {
	from := 0
	for whole := len(dst) &^ 15; from < whole && simd.Active != simd.Portable; {
		to := whole
		if simd.Active == simd.AVX512 {
			scaleAVX512(dst[from:to], a, x[from:to])
		} else {
			scaleAVX2(dst[from:to], a, x[from:to])
		}
		from = to
	}
	scaleLoop(dst[from:], a, x[from:])
}

// Shift sets dst = a + x.
func Shift(dst []float32, a float32, x []float32) {
	from := 0
	for whole := len(dst) &^ 15; from < whole && simd.Active != simd.Portable; {
		to := whole
		if simd.Active == simd.AVX512 {
			shiftAVX512(dst[from:to], a, x[from:to])
		} else {
			shiftAVX2(dst[from:to], a, x[from:to])
		}
		from = to
	}
	shiftLoop(dst[from:], a, x[from:])
}

// Add sets dst = x + y.
func Add(dst []float32, x []float32, y []float32) {
	from := 0
	for whole := len(dst) &^ 15; from < whole && simd.Active != simd.Portable; {
		to := whole
		if simd.Active == simd.AVX512 {
			addAVX512(dst[from:to], x[from:to], y[from:to])
		} else {
			addAVX2(dst[from:to], x[from:to], y[from:to])
		}
		from = to
	}
	addLoop(dst[from:], x[from:], y[from:])
}

// Sub sets dst = x − y.
func Sub(dst []float32, x []float32, y []float32) {
	from := 0
	for whole := len(dst) &^ 15; from < whole && simd.Active != simd.Portable; {
		to := whole
		if simd.Active == simd.AVX512 {
			subAVX512(dst[from:to], x[from:to], y[from:to])
		} else {
			subAVX2(dst[from:to], x[from:to], y[from:to])
		}
		from = to
	}
	subLoop(dst[from:], x[from:], y[from:])
}

// Mul sets dst = x·y.
func Mul(dst []float32, x []float32, y []float32) {
	from := 0
	for whole := len(dst) &^ 15; from < whole && simd.Active != simd.Portable; {
		to := whole
		if simd.Active == simd.AVX512 {
			mulAVX512(dst[from:to], x[from:to], y[from:to])
		} else {
			mulAVX2(dst[from:to], x[from:to], y[from:to])
		}
		from = to
	}
	mulLoop(dst[from:], x[from:], y[from:])
}

// MulAdd adds x·y to dst.
func MulAdd(dst []float32, x []float32, y []float32) {
	from := 0
	for whole := len(dst) &^ 15; from < whole && simd.Active != simd.Portable; {
		to := whole
		if simd.Active == simd.AVX512 {
			mulAddAVX512(dst[from:to], x[from:to], y[from:to])
		} else {
			mulAddAVX2(dst[from:to], x[from:to], y[from:to])
		}
		from = to
	}
	mulAddLoop(dst[from:], x[from:], y[from:])
}

// Div sets dst = x/y.
func Div(dst []float32, x []float32, y []float32) {
	from := 0
	for whole := len(dst) &^ 15; from < whole && simd.Active != simd.Portable; {
		to := whole
		if simd.Active == simd.AVX512 {
			divAVX512(dst[from:to], x[from:to], y[from:to])
		} else {
			divAVX2(dst[from:to], x[from:to], y[from:to])
		}
		from = to
	}
	divLoop(dst[from:], x[from:], y[from:])
}

// Clamp sets dst to x, cut to [low, high].
func Clamp(dst []float32, x []float32, low float32, high float32) {
	from := 0
	for whole := len(dst) &^ 15; from < whole && simd.Active != simd.Portable; {
		to := whole
		if simd.Active == simd.AVX512 {
			clampAVX512(dst[from:to], x[from:to], low, high)
		} else {
			clampAVX2(dst[from:to], x[from:to], low, high)
		}
		from = to
	}
	clampLoop(dst[from:], x[from:], low, high)
}
