package linop_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/retrodict/retrodict/internal/kernel/simd"
	"github.com/retrodict/retrodict/linop"
	"github.com/retrodict/retrodict/tomo/phantom"
)

func scanOf(size, detectors, views int, pitch float64) linop.Geometry {
	g := linop.Geometry{Size: size, Pixel: 0.5, Detectors: detectors, Pitch: pitch / 2}
	for i := range views {
		g.Angles = append(g.Angles, 2*math.Pi*float64(i)/float64(views))
	}
	return g
}

func asFan(g linop.Geometry, distance float64) linop.Geometry {
	g.SourceToAxis = distance * float64(g.Size) * g.Pixel
	g.SourceToDetector, g.Pitch = 1.5*g.SourceToAxis, 1.5*g.Pitch
	return g
}

func projectorOf(t testing.TB, g linop.Geometry) *linop.Projector {
	t.Helper()
	p, err := linop.NewProjector(g)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func TestProjectorMatchesLineIntegralsOfEllipses(t *testing.T) {
	object := phantom.Head(1)
	for _, size := range []int{128, 127} {
		image := object.Image(size)
		for _, pitch := range []float64{1, 0.7, 2.5} {
			parallel := scanOf(size, int(140/pitch), 24, pitch)
			parallel.AxisOffset = 1.3
			for _, g := range []linop.Geometry{parallel, asFan(parallel, 5), asFan(parallel, 1)} {
				want := object.Sinogram(g)
				for level := range simd.EachLevel {
					got := make([]float32, len(want))
					projectorOf(t, g).Apply(got, image)
					var gap, energy float64
					for i, v := range want {
						gap, energy = gap+float64((got[i]-v)*(got[i]-v)), energy+float64(v*v)
					}
					if miss := math.Sqrt(gap / energy); miss > 0.012 {
						t.Errorf("%v, size %d, pitch %g, source at %g: relative error %.4f", level, size, pitch, g.SourceToAxis, miss)
					}
				}
			}
		}
	}
}

func TestProjectorAdjointIsExact(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for trial := range uint64(150) {
		g := scanOf(1+rng.IntN(70), 1+rng.IntN(70), 1+rng.IntN(80), math.Exp(rng.Float64()*3-1.5))
		g.AxisOffset = (rng.Float64() - 0.5) * float64(g.Detectors) / 2
		if fan := asFan(g, 0.75+3*rng.Float64()); trial%2 == 1 && fan.Check() == nil {
			g = fan
		}
		for level := range simd.EachLevel {
			if miss := linop.AdjointError(projectorOf(t, g), trial); !(miss < 2e-5) {
				t.Errorf("%v, trial %d: adjoint error %g", level, trial, miss)
			}
		}
	}
}

func TestProjectorDoesNotDependOnThreads(t *testing.T) {
	g := asFan(scanOf(50, 61, 37, 1), 2)
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	var results [][]float32
	for _, threads := range []int{1, 5} {
		runtime.GOMAXPROCS(threads)
		p, image, sinogram := projectorOf(t, g), phantom.Head(2).Image(50), make([]float32, 61*37)
		p.Apply(sinogram, image)
		p.Adjoint(image, sinogram)
		results = append(results, image)
	}
	if !slices.Equal(results[0], results[1]) {
		t.Error("the results differ")
	}
}

func TestImpossibleGeometriesAreNamed(t *testing.T) {
	for want, spoil := range map[string]func(*linop.Geometry){
		"at least one":             func(g *linop.Geometry) { g.Angles = nil },
		"image size":               func(g *linop.Geometry) { g.Size = 1 << 20 },
		"must be positive":         func(g *linop.Geometry) { g.Pixel = math.NaN() },
		"misses the detector":      func(g *linop.Geometry) { g.AxisOffset = 40 },
		"finite":                   func(g *linop.Geometry) { g.Angles[3] = math.Inf(1) },
		"positive distances":       func(g *linop.Geometry) { g.SourceToAxis = 100 },
		"before the axis":          func(g *linop.Geometry) { g.SourceToAxis, g.SourceToDetector = 200, 100 },
		"passes through the image": func(g *linop.Geometry) { g.SourceToAxis, g.SourceToDetector = 10, 100 },
		"the fan reaches":          func(g *linop.Geometry) { g.SourceToAxis, g.SourceToDetector, g.Pitch = 50, 100, 5 },
		"in one unit":              func(g *linop.Geometry) { g.Pitch = 200 },
	} {
		g := scanOf(64, 64, 10, 1)
		spoil(&g)
		if _, err := linop.NewProjector(g); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func BenchmarkProjector(b *testing.B) {
	for _, g := range []linop.Geometry{scanOf(256, 256, 180, 1), scanOf(256, 256, 30, 1), asFan(scanOf(512, 560, 180, 1), 5)} {
		p, image, sinogram := projectorOf(b, g), phantom.Head(1).Image(g.Size), phantom.Head(1).Sinogram(g)
		for level := range simd.EachLevel {
			name := fmt.Sprintf("%v/size=%d/views=%d/fan=%t", level, g.Size, len(g.Angles), g.Fan())
			b.Run(name+"/forward", func(b *testing.B) {
				for b.Loop() {
					p.Apply(sinogram, image)
				}
			})
			b.Run(name+"/back", func(b *testing.B) {
				for b.Loop() {
					p.Adjoint(image, sinogram)
				}
			})
		}
	}
}
