package edge

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/retrodict/retrodict/internal/kernel/simd"
	"github.com/retrodict/retrodict/internal/kernel/vec"
	"github.com/retrodict/retrodict/linop"
)

func normals(n int, deviation float64) []float32 {
	rng, v := rand.New(rand.NewPCG(1, 1)), make([]float32, n)
	for i := range v {
		v[i] = float32(deviation * rng.NormFloat64())
	}
	return v
}

func TestProductAndDiagonalMatchTheDifferenceOperator(t *testing.T) {
	for level := range simd.EachLevel {
		for _, d := range []linop.Difference{{Width: 1, Height: 5}, {Width: 7, Height: 1}, {Width: 5, Height: 2}, {Width: 19, Height: 12}} {
			rows, n := d.Dims()
			u, p := normals(n, 1), NewPrior(d.Width, d.Height, 1)
			p.Learn(u, 3)
			product := func(u []float32) []float32 {
				gradient, result := make([]float32, rows), make([]float32, n)
				d.Apply(gradient, u)
				vec.Mul(gradient[:n], gradient, p.Precisions())
				vec.Mul(gradient[n:], gradient[n:], p.Precisions())
				d.Adjoint(result, gradient)
				return result
			}
			got, diagonal := make([]float32, n), make([]float32, n)
			p.AddProduct(got, u)
			p.AddDiagonal(diagonal)
			for i, want := range product(u) {
				unit := make([]float32, n)
				unit[i] = 1
				if vec.Abs(got[i]-want) > 1e-5 || vec.Abs(diagonal[i]-product(unit)[i]) > 1e-5 {
					t.Fatalf("%v, %v, pixel %d: product %g, want %g; diagonal %g, want %g", level, d, i, got[i], want, diagonal[i], product(unit)[i])
				}
			}
		}
	}
}

func TestWeightOfARampIsItsInverseSlope(t *testing.T) {
	const side, slope = 100, 0.25
	u, p := make([]float32, side*side), NewPrior(side, side, 1)
	for i := range u {
		u[i] = slope * float32(i%side)
	}
	if p.Learn(u, 1e12); math.Abs(p.Weight*slope-1) > 0.02 {
		t.Errorf("weight %g, want %g", p.Weight, 1/slope)
	}
}

func TestNoiseIgnoresOutliers(t *testing.T) {
	residual := normals(5000, 0.1)
	for i := 0; i < len(residual); i += 100 {
		residual[i] = 50
	}
	noise := NewNoise(len(residual), 1)
	noise.Trust[1] = 0
	for range 20 {
		noise.Learn(residual, 0, 1e-6)
	}
	if math.Abs(noise.Sigma-0.1) > 0.015 || noise.Weights[0] > 1e-3 || noise.Weights[1] != 0 {
		t.Errorf("σ = %g, an outlier weighs %g and an unobserved datum %g", noise.Sigma, noise.Weights[0], noise.Weights[1])
	}
	if got := Deviation(residual); math.Abs(got-0.1) > 0.005 {
		t.Errorf("deviation %g, want 0.1", got)
	}
}
