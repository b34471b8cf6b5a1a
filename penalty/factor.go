package penalty

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/retrodict/retrodict/internal/kernel/dense"
)

// cholesky overwrites s with its factor. It returns nil when s is not positive definite or ctx ends.
func cholesky(ctx context.Context, s *dense.Symmetric) *dense.Cholesky {
	factor := &dense.Cholesky{Stop: func() bool { return ctx.Err() != nil }}
	if !factor.Factor(s) || ctx.Err() != nil {
		return nil
	}
	return factor
}

// sturdyCholesky factors the semidefinite matrix that build returns. Where rounding has made it indefinite,
// it raises the diagonal just enough. It returns nil when ctx ends or the matrix is not finite.
func sturdyCholesky(ctx context.Context, build func() *dense.Symmetric) *dense.Cholesky {
	for raise := 0.0; raise < 1 && ctx.Err() == nil; raise = max(16*raise, 16*epsilon) {
		s := build()
		for i := range s.Size() {
			s.Add(i, i, raise*s.At(i, i))
		}
		if factor := cholesky(ctx, s); factor != nil {
			return factor
		}
	}
	return nil
}

// smootherTrace returns tr (I − s⁻¹), from the factor of s, which it uses up.
func smootherTrace(s *dense.Symmetric, factor *dense.Cholesky) float64 {
	trace := float64(s.Size())
	if factor != nil {
		factor.Invert()
		for i := range s.Size() {
			trace -= s.At(i, i)
		}
	}
	return trace
}

// harmless is the amplification up to which a solve keeps eleven digits, and is not worth refining.
const harmless = 1e4

// amplification estimates ‖H⁻¹‖ for H scaled to a unit diagonal: the factor by which a solve enlarges
// rounding errors. It takes the square roots of H's diagonal, and a function that overwrites b with H⁻¹·b.
func amplification(norms []float64, solve func(b []float64)) float64 {
	v, growth := make([]float64, len(norms)), 1.0
	for i := range v {
		v[i] = math.Sin(float64(i*i + 1))
	}
	for range 3 {
		floats.Scale(1/floats.Norm(v, 2), v)
		floats.Mul(v, norms)
		solve(v)
		floats.Mul(v, norms)
		growth = floats.Norm(v, 2)
	}
	return growth
}

// A triangle is the Cholesky factor U of a matrix UᵀU that gains and loses one row and column at a time.
type triangle struct {
	size, stride int
	data         []float64
}

// row returns row i from its diagonal on.
func (u *triangle) row(i int) []float64 { return u.data[i*u.stride+i : i*u.stride+u.size] }

func (u *triangle) reserve(size int) {
	if size <= u.stride {
		return
	}
	old := *u
	u.stride = (max(size+size/8, 2*old.stride) + 8) | 8 // never a power of two, whose columns would share cache sets
	u.data = make([]float64, u.stride*u.stride)
	for i := range u.size {
		copy(u.row(i), old.row(i))
	}
}

func (u *triangle) load(factor *dense.Cholesky, size int) {
	u.size = 0
	u.reserve(size)
	u.size = size
	for i := range size {
		factor.Row(u.row(i), i)
	}
}

// solveLower overwrites b with U⁻ᵀ·b.
func (u *triangle) solveLower(b []float64) {
	for i := range u.size {
		row := u.row(i)
		b[i] /= row[0]
		dense.Axpy(b[i+1:], -b[i], row[1:])
	}
}

// solveUpper overwrites b with U⁻¹·b.
func (u *triangle) solveUpper(b []float64) {
	for i := u.size - 1; i >= 0; i-- {
		row := u.row(i)
		b[i] = (b[i] - dense.Dot(row[1:], b[i+1:])) / row[0]
	}
}

// mulVec sets dst = U·x.
func (u *triangle) mulVec(dst, x []float64) {
	for i := range u.size {
		dst[i] = dense.Dot(u.row(i), x[i:])
	}
}

// push adds a last column, its diagonal entry included.
func (u *triangle) push(column []float64) {
	u.reserve(u.size + 1)
	for i, v := range column {
		u.data[i*u.stride+u.size] = v
	}
	u.size++
}

// remove takes out row and column k of UᵀU. It turns b with the rows, so that Uᵀ·b only loses its entry k.
func (u *triangle) remove(k int, b []float64) {
	for i := range k + 1 {
		row := u.row(i)[k-i:]
		copy(row, row[1:])
	}
	u.size--
	for i := k; i < u.size; i++ {
		upper, lower := u.row(i), u.data[(i+1)*u.stride+i:][:u.size-i+1]
		copy(lower, lower[1:])
		length := math.Copysign(math.Sqrt(upper[0]*upper[0]+lower[0]*lower[0]), upper[0])
		cos, sin := upper[0]/length, lower[0]/length
		// Three shears make a rotation, and run on the vector kernels.
		shear := sin / (1 + cos)
		lower = lower[:len(upper)]
		dense.Axpy(upper, shear, lower)
		dense.Axpy(lower, -sin, upper)
		dense.Axpy(upper, shear, lower)
		b[i], b[i+1] = cos*b[i]+sin*b[i+1], cos*b[i+1]-sin*b[i]
	}
}
