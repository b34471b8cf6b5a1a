package locate

import "github.com/retrodict/retrodict/internal/kernel/vec"

// internal/kernel/asmgen/loops generates the kernels from these definitions.

// bilinearLoop sets dst to the weighted mean of four signals, and returns its sum.
func bilinearLoop(dst, a, b, c, d []float32, wa, wb, wc, wd float32) (sum float64) {
	for i := range dst {
		mean := wa*a[i] + wb*b[i] + (wc*c[i] + wd*d[i])
		dst[i] = mean
		sum += float64(mean)
	}
	return sum
}

// powerMeanLoop replaces that mean by the eighth power of the weighted sum of the signals' eighth roots, and returns its sum.
func powerMeanLoop(mean, a, b, c, d []float32, wa, wb, wc, wd float32) (sum float64) {
	for i := range mean {
		if mean[i] < 1e-37 {
			continue
		}
		roots := wa*vec.Sqrt(vec.Sqrt(vec.Sqrt(a[i]))) + wb*vec.Sqrt(vec.Sqrt(vec.Sqrt(b[i]))) +
			(wc*vec.Sqrt(vec.Sqrt(vec.Sqrt(c[i]))) + wd*vec.Sqrt(vec.Sqrt(vec.Sqrt(d[i]))))
		square := max(roots*roots, 1e-8) // keeps the power a normal number
		raised := square * square * (square * square)
		if mean[i] < 1e-37 {
			raised = mean[i]
		}
		mean[i] = raised
		sum += float64(raised)
	}
	return sum
}

// kernelsLoop returns the sum of Student's kernels with four degrees of freedom, in four dimensions, at one point.
func kernelsLoop(us, vs, ws, xs []float32, u, v, w, x float32) (sum float64) {
	for i := range us {
		du, dv, dw, dx := u-us[i], v-vs[i], w-ws[i], x-xs[i]
		t := 1 / (4 + du*du + dv*dv + (dw*dw + dx*dx))
		sum += float64(t * t * (t * t))
	}
	return sum
}
