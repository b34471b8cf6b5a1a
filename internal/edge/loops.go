package edge

import "github.com/retrodict/retrodict/internal/kernel/vec"

// internal/kernel/asmgen/loops generates vector kernels from these definitions.

// addSquaresLoop adds x² + y² to dst.
func addSquaresLoop(dst, x, y []float32) {
	for i := range dst {
		dst[i] += x[i]*x[i] + y[i]*y[i]
	}
}

// expectLengthLoop sets length = √⟨|Du|²⟩ from the squared gradient of the mean and the variance
// 1/(precision + certainty), and returns Σ length.
func expectLengthLoop(length, squared, precision []float32, certainty float32) (sum float64) {
	for i := range length {
		s := vec.Sqrt(squared[i] + 1/(precision[i]+certainty))
		length[i] = s
		sum += float64(s)
	}
	return sum
}

// invertLoop sets dst = a/x.
func invertLoop(dst []float32, a float32, x []float32) {
	for i := range dst {
		dst[i] = a / x[i]
	}
}

// addFlowLoop adds to dst each pixel's weighted differences from its four neighbours.
func addFlowLoop(dst, u, left, right, up, down, toLeft, toRight, toUp, toDown []float32) {
	for i := range dst {
		c := u[i]
		dst[i] += toLeft[i]*(c-left[i]) + toRight[i]*(c-right[i]) + toUp[i]*(c-up[i]) + toDown[i]*(c-down[i])
	}
}

// studentLoop sets weight = trust·(dof + 1)/(dof + precision·residual²), and returns Σ weight·residual².
func studentLoop(weight, trust, residual []float32, precision, dof float32) (sum float64) {
	for i := range weight {
		squared := residual[i] * residual[i]
		w := trust[i] * (dof + 1) / (dof + precision*squared)
		weight[i] = w
		sum += float64(w * squared)
	}
	return sum
}
