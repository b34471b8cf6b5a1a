package vec

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/retrodict/retrodict/internal/kernel/simd"
)

func TestKernels(t *testing.T) {
	type slice = []float32
	kernels := map[string]struct {
		run  func(dst, x, y slice)
		want func(dst, x, y float32) float32
	}{
		"Fill":    {func(d, _, _ slice) { Fill(d, 3) }, func(_, _, _ float32) float32 { return 3 }},
		"Axpy":    {func(d, x, _ slice) { Axpy(d, 3, x) }, func(d, x, _ float32) float32 { return d + 3*x }},
		"Combine": {func(d, x, y slice) { Combine(d, 3, x, -2, y) }, func(_, x, y float32) float32 { return 3*x - 2*y }},
		"Scale":   {func(d, x, _ slice) { Scale(d, 3, x) }, func(_, x, _ float32) float32 { return 3 * x }},
		"Shift":   {func(d, x, _ slice) { Shift(d, 3, x) }, func(_, x, _ float32) float32 { return 3 + x }},
		"Clamp":   {func(d, x, _ slice) { Clamp(d, x, 1.2, 1.7) }, func(_, x, _ float32) float32 { return max(1.2, min(x, 1.7)) }},
		"Add":     {Add, func(_, x, y float32) float32 { return x + y }},
		"Sub":     {Sub, func(_, x, y float32) float32 { return x - y }},
		"Mul":     {Mul, func(_, x, y float32) float32 { return x * y }},
		"Div":     {Div, func(_, x, y float32) float32 { return x / y }},
		"MulAdd":  {MulAdd, func(d, x, y float32) float32 { return d + x*y }},
	}
	rng := rand.New(rand.NewPCG(1, 1))
	for level := range simd.EachLevel {
		for _, n := range []int{0, 1, 15, 16, 17, 100, 5003} {
			x, y := make(slice, n), make(slice, n)
			var sum, dot float64
			for i := range x {
				x[i], y[i] = 1+rng.Float32(), 1+rng.Float32()
				sum, dot = sum+float64(x[i]), dot+float64(x[i])*float64(y[i])
			}
			if math.Abs(Sum(x)-sum) > 1e-6*sum || math.Abs(Dot(x, y)-dot) > 1e-6*dot {
				t.Errorf("%v, %d: Sum %g and Dot %g, want %g and %g", level, n, Sum(x), Dot(x, y), sum, dot)
			}
			for name, kernel := range kernels {
				dst := append(append(slice{}, y...), -1)
				kernel.run(dst[:n], x, y)
				for i := range x {
					if want := kernel.want(y[i], x[i], y[i]); Abs(dst[i]-want) > 1e-6 {
						t.Fatalf("%v, %s, %d: entry %d is %g, want %g", level, name, n, i, dst[i], want)
					}
				}
				if dst[n] != -1 {
					t.Errorf("%v, %s, %d: wrote past the end", level, name, n)
				}
			}
		}
	}
}

func TestLogAndExp(t *testing.T) {
	for x := float32(-85); x < 85; x += 0.0137 {
		want := math.Exp(float64(x))
		if got := Exp(x); math.Abs(float64(got)/want-1) > 5e-7+1e-7*math.Abs(float64(x)) {
			t.Fatalf("Exp(%g) = %g, want %g", x, got, want)
		}
		if got, exact := Log(float32(want)), math.Log(float64(float32(want))); math.Abs(float64(got)-exact) > 3e-7*math.Abs(exact) {
			t.Fatalf("Log(%g) = %g, want %g", want, got, exact)
		}
	}
	if got := Log(0); got > -85 || got < -95 {
		t.Errorf("Log(0) = %g", got)
	}
}
