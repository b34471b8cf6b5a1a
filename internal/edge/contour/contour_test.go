package contour

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/retrodict/retrodict/internal/kernel/simd"
	"github.com/retrodict/retrodict/internal/kernel/vec"
)

func TestPrecisionIsSymmetricWithItsDiagonal(t *testing.T) {
	const width, height, n = 9, 6, 9 * 6
	rng, image := rand.New(rand.NewPCG(1, 1)), make([]float32, n)
	for i := range image {
		image[i] = float32(i%width+2*(i/width)) + rng.Float32()
	}
	for level := range simd.EachLevel {
		p := NewPrior(width, height)
		p.Adapt(image, 100)
		var matrix [n][n]float32
		var diagonal [n]float32
		p.AddDiagonal(diagonal[:])
		for i := range matrix {
			var unit [n]float32
			unit[i] = 1
			p.AddProduct(matrix[i][:], unit[:])
		}
		for i := range matrix {
			if math.Abs(vec.Sum(matrix[i][:])) > 1e-3 || vec.Abs(matrix[i][i]/diagonal[i]-1) > 1e-5 {
				t.Errorf("%v: row %d adds up to %g, with %g for the diagonal %g", level, i, vec.Sum(matrix[i][:]), matrix[i][i], diagonal[i])
			}
			for j := range i {
				if vec.Abs(matrix[i][j]-matrix[j][i]) > 1e-4 {
					t.Errorf("%v: entries %d and %d differ", level, i, j)
				}
			}
		}
	}
}

func TestOnlyChangeAlongAnEdgeCostsMore(t *testing.T) {
	const side = 24
	for _, angle := range []float64{0, 0.5, math.Pi / 4, 2} {
		sin, cos := math.Sincos(angle)
		across, along := make([]float32, side*side), make([]float32, side*side)
		for i := range across {
			x, y := float64(i%side), float64(i/side)
			across[i], along[i] = float32(x*cos+y*sin), float32(y*cos-x*sin)
		}
		p := NewPrior(side, side)
		p.Adapt(across, 1e6)
		energy := func(u []float32) float64 {
			product := make([]float32, len(u))
			p.AddProduct(product, u)
			total := vec.Dot(product, u)
			clear(product)
			p.Prior.AddProduct(product, u)
			return (total - vec.Dot(product, u)) / ((side - 1) * (side - 1))
		}
		if math.Abs(energy(along)*slack/strength-1) > 0.01 || math.Abs(energy(across)) > 0.01 {
			t.Errorf("at %g, a cell costs %.3f along and %.3f across", angle, energy(along), energy(across))
		}
	}
}
