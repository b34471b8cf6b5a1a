package vec

// internal/kernel/asmgen/loops generates the exported kernels from these definitions.

// fillLoop sets every entry of dst to a.
func fillLoop(dst []float32, a float32) {
	for i := range dst {
		dst[i] = a
	}
}

// sumLoop returns Σ x.
func sumLoop(x []float32) (sum float64) {
	for i := range x {
		sum += float64(x[i])
	}
	return sum
}

// dotLoop returns Σ x·y.
func dotLoop(x, y []float32) (sum float64) {
	for i := range x {
		sum += float64(x[i] * y[i])
	}
	return sum
}

// axpyLoop adds a·x to dst.
func axpyLoop(dst []float32, a float32, x []float32) {
	for i := range dst {
		dst[i] += a * x[i]
	}
}

// combineLoop sets dst = a·x + b·y.
func combineLoop(dst []float32, a float32, x []float32, b float32, y []float32) {
	for i := range dst {
		dst[i] = a*x[i] + b*y[i]
	}
}

// scaleLoop sets dst = a·x.
func scaleLoop(dst []float32, a float32, x []float32) {
	for i := range dst {
		dst[i] = a * x[i]
	}
}

// shiftLoop sets dst = a + x.
func shiftLoop(dst []float32, a float32, x []float32) {
	for i := range dst {
		dst[i] = a + x[i]
	}
}

// addLoop sets dst = x + y.
func addLoop(dst, x, y []float32) {
	for i := range dst {
		dst[i] = x[i] + y[i]
	}
}

// subLoop sets dst = x − y.
func subLoop(dst, x, y []float32) {
	for i := range dst {
		dst[i] = x[i] - y[i]
	}
}

// mulLoop sets dst = x·y.
func mulLoop(dst, x, y []float32) {
	for i := range dst {
		dst[i] = x[i] * y[i]
	}
}

// mulAddLoop adds x·y to dst.
func mulAddLoop(dst, x, y []float32) {
	for i := range dst {
		dst[i] += x[i] * y[i]
	}
}

// divLoop sets dst = x/y.
func divLoop(dst, x, y []float32) {
	for i := range dst {
		dst[i] = x[i] / y[i]
	}
}

// clampLoop sets dst to x, cut to [low, high].
func clampLoop(dst, x []float32, low, high float32) {
	for i := range dst {
		dst[i] = min(max(x[i], low), high)
	}
}
