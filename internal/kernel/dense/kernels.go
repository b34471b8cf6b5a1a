package dense

import "github.com/retrodict/retrodict/internal/kernel/simd"

// kernels are the innermost loops, in one family of instructions. portable.go defines what each does.
type kernels struct {
	tile        func(c []float64, cStride int, alpha float64, a, b []float64, bStride, depth, panels, slope int)
	substitute  func(c []float64, stride, panels int, u, reciprocals []float64)
	columnSums  func(dst, a, x []float64)
	productSums func(dst, a, b, x []float64)
	rowSums     func(dst, a []float64, stride int, x []float64)
	spread      func(dst []float64, stride int, alpha float64, x []float64)
	dot         func(x, y []float64) float64
	axpy        func(dst []float64, alpha float64, x []float64)
	addSquares  func(dst []float64, alpha float64, x []float64)

	laneProducts               func(dst, base *Lanes, alpha float64, a []Lanes, step int, b []Lanes)
	reciprocal, reciprocalRoot func(dst, a *float64)
}

func active() *kernels { return &families[simd.Active] }

// Dot returns Σ x[i]·y[i] over the length of x.
func Dot(x, y []float64) float64 { return active().dot(x, y[:len(x)]) }

// Axpy adds a·x to dst over the length of x.
func Axpy(dst []float64, a float64, x []float64) { active().axpy(dst[:len(x)], a, x) }

// AddSquares adds a·x[i]² to each dst[i] over the length of x.
func AddSquares(dst []float64, a float64, x []float64) { active().addSquares(dst[:len(x)], a, x) }
