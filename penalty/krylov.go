package penalty

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/retrodict/retrodict/internal/kernel/dense"
)

// krylov solves (S + ridge)·z = b for many ridges by the method of Lanczos. In an orthonormal basis of
// b, S·b, S²·b and so on, S is tridiagonal, and that basis does not depend on the ridge.
type krylov struct {
	system *dense.Symmetric
	basis  [][]float64
	// next is the basis vector to come, times the last of beside.
	next []float64
	// beside[k] joins vectors k − 1 and k; beside[0] is ‖b‖.
	diagonal, beside []float64
}

func newKrylov(system *dense.Symmetric, b []float64) *krylov {
	return &krylov{system: system, next: slices.Clone(b), beside: []float64{floats.Norm(b, 2)}}
}

func (k *krylov) grow() {
	size := len(k.basis)
	v := k.next
	floats.Scale(1/k.beside[size], v)
	k.basis, k.next = append(k.basis, v), make([]float64, len(v))
	k.system.MulVec(k.next, v)
	k.diagonal = append(k.diagonal, dense.Dot(v, k.next))
	// The last two vectors hold all that must come off in exact arithmetic; the second round takes off rounding.
	for _, round := range [][][]float64{k.basis[max(0, size-1):], k.basis} {
		for _, u := range round {
			dense.Axpy(k.next, -dense.Dot(u, k.next), u)
		}
	}
	k.beside = append(k.beside, floats.Norm(k.next, 2))
}

// solve returns z within 1e-4 of its length, or nil if that takes more than limit vectors.
func (k *krylov) solve(ctx context.Context, ridge float64, limit int) []float64 {
	for ctx.Err() == nil {
		size := len(k.basis)
		weights, residual := k.project(ridge), k.beside[0]
		if size > 0 {
			residual = k.beside[size] * math.Abs(weights[size-1])
		}
		if residual <= 1e-4*ridge*floats.Norm(weights, 2) {
			z := make([]float64, len(k.next))
			for i, u := range k.basis {
				dense.Axpy(z, weights[i], u)
			}
			return z
		}
		if size >= limit || k.beside[size] == 0 {
			break
		}
		k.grow()
	}
	return nil
}

// project solves the tridiagonal system.
func (k *krylov) project(ridge float64) []float64 {
	z, ratios := make([]float64, len(k.basis)), make([]float64, len(k.basis))
	for i, d := range k.diagonal {
		pivot, right := d+ridge, k.beside[0]
		if i > 0 {
			pivot, right = pivot-k.beside[i]*ratios[i-1], -k.beside[i]*z[i-1]
		}
		z[i], ratios[i] = right/pivot, k.beside[i+1]/pivot
	}
	for i := len(z) - 2; i >= 0; i-- {
		z[i] -= ratios[i] * z[i+1]
	}
	return z
}
