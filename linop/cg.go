package linop

import (
	"context"

	"github.com/retrodict/retrodict/internal/kernel/dense"
	"github.com/retrodict/retrodict/internal/kernel/vec"
)

// CG solves A·x = b by preconditioned conjugate gradients, for a symmetric A that is positive
// definite, or semidefinite with b in its range. It keeps its work space between calls, so only the
// first allocates.
type CG[T Float] struct {
	// Apply sets dst = A·x.
	Apply func(dst, x []T)
	// Precondition sets dst to a symmetric, positive approximation of A⁻¹·r. It may be nil.
	Precondition func(dst, r []T)
	// MaxIterations bounds the steps of one call.
	MaxIterations int
	// Tolerance ends a call once ‖b − A·x‖ ≤ Tolerance·‖b‖.
	Tolerance float64

	work []T
}

// Solve improves x in place. It returns the number of steps taken, and whether the tolerance was
// met. The only error is the context's.
func (cg *CG[T]) Solve(ctx context.Context, x, b []T) (steps int, converged bool, err error) {
	n := len(x)
	if len(cg.work) < 3*n {
		cg.work = make([]T, 3*n)
	}
	residual, direction, product := cg.work[:n], cg.work[n:2*n], cg.work[2*n:3*n]
	cg.Apply(product, x)
	copy(residual, b)
	addScaled(residual, -1, product)
	var goal, previous float64
	if cg.Tolerance > 0 {
		goal = cg.Tolerance * cg.Tolerance * innerProduct(b, b)
	}
	for ; ; steps++ {
		energy := innerProduct(residual, residual)
		if converged = energy <= goal; converged || steps >= cg.MaxIterations {
			return steps, converged, nil
		}
		if err := ctx.Err(); err != nil {
			return steps, false, err
		}
		descent := residual
		if cg.Precondition != nil {
			descent = product
			cg.Precondition(descent, residual)
			energy = innerProduct(residual, descent)
		}
		if steps == 0 {
			copy(direction, descent)
		} else {
			scaleAndAdd(direction, energy/previous, descent)
		}
		previous = energy
		cg.Apply(product, direction)
		curvature := innerProduct(direction, product)
		if !(curvature > 0 && energy > 0) { // Rounding has left nothing to gain.
			return steps, false, nil
		}
		addScaled(x, energy/curvature, direction)
		addScaled(residual, -energy/curvature, product)
	}
}

func innerProduct[T Float](x, y []T) float64 {
	if single, ok := any(x).([]float32); ok {
		return vec.Dot(single, any(y).([]float32))
	}
	return dense.Dot(any(x).([]float64), any(y).([]float64))
}

// addScaled adds a·x to dst.
func addScaled[T Float](dst []T, a float64, x []T) {
	if single, ok := any(dst).([]float32); ok {
		vec.Axpy(single, float32(a), any(x).([]float32))
		return
	}
	dense.Axpy(any(dst).([]float64), a, any(x).([]float64))
}

// scaleAndAdd sets dst = a·dst + x.
func scaleAndAdd[T Float](dst []T, a float64, x []T) {
	if single, ok := any(dst).([]float32); ok {
		vec.Combine(single, float32(a), single, 1, any(x).([]float32))
		return
	}
	for i, v := range x {
		dst[i] = T(a)*dst[i] + v
	}
}
