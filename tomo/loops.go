package tomo

import "github.com/retrodict/retrodict/internal/kernel/vec"

// internal/kernel/asmgen/loops generates vector kernels from these definitions.

// extrapolateLoop carries x on along its last step, within [0, ceiling], and remembers it in previous.
func extrapolateLoop(x, previous []float32, momentum, ceiling float32) {
	for i := range x {
		v := x[i]
		x[i], previous[i] = min(max(v+momentum*(v-previous[i]), 0), ceiling), v
	}
}

// releaseLoop inverts a diagonal in place, but gives 0 to the pixels that the force holds against a bound.
func releaseLoop(diagonal, x, force []float32, ceiling float32) {
	for i := range diagonal {
		room, inverse := x[i], 1/diagonal[i]
		if force[i] > 0 {
			room = ceiling - x[i]
		}
		if room < 1e-30 {
			inverse = 0
		}
		diagonal[i] = inverse
	}
}

// softenLoop sets weight = √(weight·trust), which turns Student's weights into Huber's.
func softenLoop(weight, trust []float32) {
	for i := range weight {
		weight[i] = vec.Sqrt(weight[i] * trust[i])
	}
}

// sumOfLengthsLoop returns the sum of the lengths of the gradients (right − x, down).
func sumOfLengthsLoop(down, x, right []float32) (sum float64) {
	for i := range down {
		across := right[i] - x[i]
		sum += float64(vec.Sqrt(across*across + down[i]*down[i]))
	}
	return sum
}
