package tomo

import (
	"math"
	"testing"

	"github.com/retrodict/retrodict/internal/kernel/vec"
	"github.com/retrodict/retrodict/tomo/phantom"
)

func TestToeplitzHasTheCurvatureOfTheProjector(t *testing.T) {
	parallel, fan := NewScan(60, 64).Geometry, NewScan(120, 64).Geometry
	fan.Angles, fan.SourceToAxis, fan.SourceToDetector, fan.Pitch = EvenAngles(0, 360, 120), 200, 300, 1.8
	image := phantom.Head(1)[2:].Image(64)
	for name, scan := range map[string]Scan{"parallel": {Geometry: parallel}, "fan": {Geometry: fan}} {
		projector, _ := newProjector(t.Context(), scan.Geometry)
		sinogram, product, normal := make([]float32, len(scan.Angles)*64), make([]float32, len(image)), newToeplitz(scan.Geometry)
		projector.Apply(sinogram, image)
		normal.apply(product, image, 1/normal.excess)
		if ratio := vec.Dot(product, image) / vec.Dot(sinogram, sinogram); math.Abs(ratio-1) > 0.05 {
			t.Errorf("%s: the curvature is %.3f of the true one", name, ratio)
		}
	}
}

func TestFitRecoversFromAToeplitzThatIsFarOff(t *testing.T) {
	g := NewScan(40, 40).Geometry
	sinogram := phantom.Noisy(phantom.Head(1).Sinogram(g), 0.01, 1)
	misfit := func(understated float32) float64 {
		s := freeStage(newReadings(g, sinogram), usualSteps, usualTolerance, true)
		f, _ := newFit(t.Context(), s, nil)
		vec.Scale(f.toeplitz.transfer, 1/understated, f.toeplitz.transfer)
		for _, r := range s.rounds {
			if _, err := f.improve(t.Context(), r); err != nil {
				t.Fatal(err)
			}
		}
		f.measure()
		return f.data.rootMeanSquare(f.residual)
	}
	for _, understated := range []float32{2, 50} {
		if ratio := misfit(understated) / misfit(1); !(ratio < 1.1) {
			t.Errorf("a curvature understated %g times leaves %.2f times the misfit", understated, ratio)
		}
	}
}
