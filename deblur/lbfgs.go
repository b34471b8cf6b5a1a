package deblur

import (
	"context"

	"github.com/retrodict/retrodict/internal/kernel/vec"
)

// lbfgs is the limited-memory BFGS method. Unlike gonum's it works in single precision, and takes a diagonal preconditioner.
type lbfgs struct {
	gradient, next, direction, trial []float32
	// moves and changes are the last steps of the point and of the gradient, in a ring.
	moves, changes [3][]float32
}

func newLBFGS(n int) *lbfgs {
	fresh := func() []float32 { return make([]float32, n) }
	l := &lbfgs{gradient: fresh(), next: fresh(), direction: fresh(), trial: fresh()}
	for i := range l.moves {
		l.moves[i], l.changes[i] = fresh(), fresh()
	}
	return l
}

// minimise improves x in place. scaling is about the inverse of the objective's curvature.
func (l *lbfgs) minimise(ctx context.Context, objective func(gradient, x []float32) float64, x, scaling []float32, steps int) error {
	const memory, tries = len(l.moves), 8
	var curvatures, shares [memory]float64
	value, known, size, d := objective(l.gradient, x), 0, 0.25, l.direction
	for range steps {
		if err := ctx.Err(); err != nil {
			return err
		}
		vec.Scale(d, -1, l.gradient)
		for k := known - 1; k >= max(0, known-memory); k-- {
			i := k % memory
			shares[i] = vec.Dot(l.moves[i], d) / curvatures[i]
			vec.Axpy(d, -float32(shares[i]), l.changes[i])
		}
		vec.Mul(d, d, scaling)
		vec.Scale(d, float32(size), d)
		for k := max(0, known-memory); k < known; k++ {
			i := k % memory
			vec.Axpy(d, float32(shares[i]-vec.Dot(l.changes[i], d)/curvatures[i]), l.moves[i])
		}
		for try := 0; ; try++ {
			vec.Add(l.trial, x, d)
			if next := objective(l.next, l.trial); next < value {
				value = next
				break
			}
			if try == tries { // Rounding has left nothing to gain.
				return nil
			}
			vec.Scale(d, 0.3, d)
		}
		copy(x, l.trial)
		change := l.trial
		vec.Sub(change, l.next, l.gradient)
		l.gradient, l.next = l.next, l.gradient
		if curvature := vec.Dot(d, change); curvature > 0 {
			i := known % memory
			copy(l.moves[i], d)
			copy(l.changes[i], change)
			vec.Mul(change, change, scaling)
			curvatures[i], size, known = curvature, curvature/vec.Dot(change, l.changes[i]), known+1
		}
	}
	return nil
}
