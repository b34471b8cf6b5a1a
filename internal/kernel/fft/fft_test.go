package fft

import (
	"fmt"
	"math"
	"math/cmplx"
	"math/rand/v2"
	"testing"

	"github.com/retrodict/retrodict/internal/kernel/simd"
	"github.com/retrodict/retrodict/internal/kernel/vec"
)

func noise(n int) []float32 {
	rng, v := rand.New(rand.NewPCG(1, 2)), make([]float32, n)
	for i := range v {
		v[i] = float32(rng.NormFloat64())
	}
	return v
}

func TestAgainstTheDefinition(t *testing.T) {
	same, zero := func(f float64) float64 { return f }, func(float64) float64 { return 0 }
	for level := range simd.EachLevel {
		for _, size := range [][2]int{{16, 16}, {24, 40}, {120, 32}, {72, 200}} {
			p := New(size[0], size[1])
			image, s, shares := noise(p.Width*p.Height), p.NewSpectrum(), p.Shares()
			p.Forward(s, image)
			across, down := p.Tabulate(same, zero), p.Tabulate(zero, same)
			for bin := 0; bin < p.Bins(); bin += p.Bins()/40 | 1 {
				var want complex128
				for i, v := range image {
					want += cmplx.Rect(float64(v), -float64(across[bin])*float64(i%p.Width)-float64(down[bin])*float64(i/p.Width))
				}
				if shares[bin] == 0 {
					want = 0
				}
				if got := complex(float64(s.Re[bin]), float64(s.Im[bin])); cmplx.Abs(got-want) > 1e-4*math.Sqrt(float64(len(image))) {
					t.Fatalf("%v, %v: bin %d is %v, want %v", level, size, bin, got, want)
				}
			}
			energy := make([]float32, p.Bins())
			s.Power(energy)
			if got, want := vec.Dot(energy, shares), vec.Dot(image, image); math.Abs(got/want-1) > 1e-5 {
				t.Errorf("%v, %v: energy %g, want %g", level, size, got, want)
			}
			back := make([]float32, len(image))
			p.Inverse(back, s)
			for i := range back {
				if !(vec.Abs(back[i]-image[i]) < 1e-5) {
					t.Fatalf("%v, %v: pixel %d came back as %g, was %g", level, size, i, back[i], image[i])
				}
			}
		}
	}
}

func TestSize(t *testing.T) {
	for n, want := range map[int]int{1: 16, 17: 24, 49: 64, 256: 256, 281: 288, 289: 320} {
		if got := Size(n); got != want {
			t.Errorf("Size(%d) = %d, want %d", n, got, want)
		}
	}
}

func BenchmarkForwardAndInverse(b *testing.B) {
	for level := range simd.EachLevel {
		for _, n := range []int{256, 288, 320, 512, 640, 1024} {
			b.Run(fmt.Sprint(level, "/", n), func(b *testing.B) {
				p := New(n, n)
				image, s := noise(n*n), p.NewSpectrum()
				for b.Loop() {
					p.Forward(s, image)
					p.Inverse(image, s)
				}
			})
		}
	}
}
