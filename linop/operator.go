// Package linop provides linear operators (dense, sparse, difference, convolution and projection),
// a test of their adjoints, and the conjugate-gradient solver.
package linop

import (
	"math"
	"math/rand/v2"
)

// Float is the precision that an operator works in. Images use float32, all else float64.
type Float interface{ float32 | float64 }

// Operator is a linear map A, known only by its products.
type Operator[T Float] interface {
	// Dims returns the lengths of A·x and of x.
	Dims() (rows, cols int)
	// Apply sets dst = A·x.
	Apply(dst, x []T)
	// Adjoint sets dst = Aᵀ·y.
	Adjoint(dst, y []T)
}

// AdjointError returns |⟨Ax, y⟩ − ⟨x, Aᵀy⟩| / (‖Ax‖·‖y‖) for seeded random x and y.
// It is at the level of rounding when Adjoint is the exact transpose of Apply.
func AdjointError[T Float](a Operator[T], seed uint64) float64 {
	rng := rand.New(rand.NewPCG(seed, 0))
	random := func(n int) []T {
		v := make([]T, n)
		for i := range v {
			v[i] = T(rng.NormFloat64())
		}
		return v
	}
	dot := func(u, v []T) (sum float64) {
		for i := range u {
			sum += float64(u[i]) * float64(v[i])
		}
		return sum
	}
	rows, cols := a.Dims()
	// The destinations start as noise, so that an operator that adds to them fails.
	x, y, ax, aty := random(cols), random(rows), random(rows), random(cols)
	a.Apply(ax, x)
	a.Adjoint(aty, y)
	gap := math.Abs(dot(ax, y) - dot(x, aty))
	if gap == 0 {
		return 0
	}
	return gap / math.Sqrt(dot(ax, ax)*dot(y, y))
}
