package linop

import (
	"context"
	"errors"
	"math"
	"testing"

	"github.com/retrodict/retrodict/internal/kernel/simd"
)

// gradedChain returns a solver for a tridiagonal matrix whose diagonal spans two decades.
func gradedChain[T Float](tolerance float64) *CG[T] {
	return &CG[T]{MaxIterations: 500, Tolerance: tolerance, Apply: func(dst, x []T) {
		for i := range x {
			dst[i] = T(3+4*i) * x[i]
			if i > 0 {
				dst[i] -= x[i-1]
				dst[i-1] -= x[i]
			}
		}
	}}
}

func checkCG[T Float](t *testing.T, tolerance float64) {
	const n = 101
	cg, want, b, x := gradedChain[T](tolerance), make([]T, n), make([]T, n), make([]T, n)
	for i := range want {
		want[i] = T(math.Sin(float64(i)))
	}
	cg.Apply(b, want)
	solve := func() int {
		clear(x)
		steps, converged, err := cg.Solve(t.Context(), x, b)
		for i := range x {
			if !converged || err != nil || math.Abs(float64(x[i]-want[i])) > 1e3*tolerance {
				t.Fatalf("x[%d] = %v, want %v (converged %v, error %v)", i, x[i], want[i], converged, err)
			}
		}
		return steps
	}
	plain := solve()
	cg.Precondition = func(dst, r []T) {
		for i := range r {
			dst[i] = r[i] / T(3+4*i)
		}
	}
	if steps := solve(); 3*steps > plain {
		t.Errorf("%d steps with a preconditioner, %d without", steps, plain)
	}
	if allocations := testing.AllocsPerRun(2, func() { solve() }); allocations > 0 {
		t.Errorf("%v allocations", allocations)
	}
}

func TestCGSolves(t *testing.T) {
	for range simd.EachLevel {
		checkCG[float32](t, 1e-6)
		checkCG[float64](t, 1e-12)
	}
}

func TestCGStops(t *testing.T) {
	cg, x := gradedChain[float64](0), make([]float64, 3)
	if steps, converged, _ := cg.Solve(t.Context(), x, make([]float64, 3)); steps != 0 || !converged {
		t.Errorf("b = 0 took %d steps, converged %v", steps, converged)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, _, err := cg.Solve(ctx, x, []float64{1, 2, 3}); !errors.Is(err, context.Canceled) {
		t.Errorf("error %v after cancelling", err)
	}
}
