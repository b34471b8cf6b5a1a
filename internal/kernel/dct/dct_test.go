package dct

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/retrodict/retrodict/internal/kernel/simd"
)

func rmsGap(x, y []float32) float64 {
	var sum float64
	for i := range x {
		sum += float64(x[i]-y[i]) * float64(x[i]-y[i])
	}
	return math.Sqrt(sum / float64(len(x)))
}

func TestShrink(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for level := range simd.EachLevel {
		for _, size := range [][2]int{{16, 16}, {40, 24}, {288, 16}} {
			w, h := size[0], size[1]
			clean, noisy, got := make([]float32, w*h), make([]float32, w*h), make([]float32, w*h)
			for i := range clean {
				clean[i] = float32(math.Sin(2 * math.Pi * float64(i%w) / float64(w)))
				noisy[i] = clean[i] + 0.1*float32(rng.NormFloat64())
			}
			d := New(w, h)
			for _, step := range []int{1, 2, 4, 8} {
				if d.Shrink(got, noisy, 1e-9, step, 3); !(rmsGap(got, noisy) < 1e-6) {
					t.Errorf("%v, %v, step %d: with no threshold the image moved by %g", level, size, step, rmsGap(got, noisy))
				}
			}
			if d.Shrink(got, noisy, 0.3, 1, 0); !(rmsGap(got, clean) < 0.04) {
				t.Errorf("%v, %v: noise of 0.1 fell only to %g", level, size, rmsGap(got, clean))
			}
		}
	}
}
