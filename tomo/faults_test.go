package tomo_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/retrodict/retrodict/internal/kernel/vec"
	"github.com/retrodict/retrodict/tomo"
	"github.com/retrodict/retrodict/tomo/phantom"
)

func sized(n int) func(*tomo.Scan) { return func(s *tomo.Scan) { s.Size, s.Detectors = n, n } }

// spoil adds a fault to each reading, as a multiple of the noise of [simulate].
func spoil(scan *tomo.Scan, fault func(view, column int) float64) *tomo.Scan {
	sinogram := scan.Sinograms[0]
	noise := 0.01 * math.Sqrt(vec.Dot(sinogram, sinogram)/float64(len(sinogram)))
	for i := range sinogram {
		sinogram[i] += float32(noise * fault(i/scan.Detectors, i%scan.Detectors))
	}
	return scan
}

func TestWhatHardlyMovesIsNoFaultOfTheDetector(t *testing.T) {
	const n = 97
	for name, c := range map[string]struct {
		x, density, degrees float64
	}{"a pore on the axis": {0, -1, 180}, "a pore beside it": {2, -1, 180}, "a wire in limited views": {8, 4, 40}} {
		object := phantom.Phantom{{Density: 1, A: 0.8, B: 0.8}, {Density: c.density, X: c.x * 2 / n, A: 0.03, B: 0.03}}
		scan := simulate(object, 60, sized(n), func(s *tomo.Scan) { s.Angles = tomo.EvenAngles(-c.degrees/2, c.degrees/2, 60) })
		slice := reconstruct(t, scan, tomo.Options{})
		if share := float64(slice.Image[n*n/2+int(c.x)]-1) / c.density; slice.BadColumns != nil || share < 0.5 {
			t.Errorf("%s keeps %.2f of its contrast, with the bad columns %v and offsets of %g", name, share, slice.BadColumns, slice.Rings)
		}
	}
}

func TestCapillaryBesideTheAxisKeepsItsWall(t *testing.T) {
	wall := phantom.Phantom{{Density: 1, X: 0.022, Y: 0.011, A: 0.8, B: 0.8}, {Density: -0.95, X: 0.022, Y: 0.011, A: 0.76, B: 0.76}}
	if bad := reconstruct(t, simulate(wall, 90, sized(128)), tomo.Options{}).BadColumns; bad != nil {
		t.Errorf("the columns %v were left out", bad)
	}
}

func TestFaultsOfBeamAndDetectorCostLittle(t *testing.T) {
	const n, views = 128, 90
	head, rng := phantom.Head(1), rand.New(rand.NewPCG(4, 4))
	truth := head.Image(n)
	clean := reconstruct(t, simulate(head, views, sized(n)), tomo.Options{})
	random := make([]float64, n)
	for k := range random {
		random[k] = rng.NormFloat64()
	}
	for name, fault := range map[string]func(view, column int) float64{
		"a gain in each column": func(_, k int) float64 { return 1.5 * random[k] },
		"broad bands": func(_, k int) float64 {
			return map[int]float64{5: 3, 13: -3}[k/6]
		},
		"a beam that fades":    func(view, _ int) float64 { return 30 * float64(view) / views },
		"a beam that flickers": func(view, _ int) float64 { return 10 * random[view] },
		"a dim flat field":     func(int, int) float64 { return -5 },
	} {
		slice := reconstruct(t, spoil(simulate(head, views, sized(n)), fault), tomo.Options{})
		if loss := decibels(clean.Image, truth) - decibels(slice.Image, truth); !(loss < 1.5) {
			t.Errorf("%s costs %.1f dB", name, loss)
		}
	}
	if clean.Rings > clean.Noise/10 {
		t.Errorf("a sound detector has offsets of %g under a noise of %g", clean.Rings, clean.Noise)
	}
}

func TestMatterAtTheDetectorsEndIsNoDrift(t *testing.T) {
	long := phantom.Phantom{{Density: 1, A: 1.25, B: 0.6}}
	image := reconstruct(t, simulate(long, 60), tomo.Options{}).Image
	if middle := image[size/2*size+size/2]; math.Abs(float64(middle)-1) > 0.03 {
		t.Errorf("the middle has %g", middle)
	}
}

func TestNoiseGrowsNoWorms(t *testing.T) {
	const n, views, contrast = 128, 120, 0.03
	object := phantom.Phantom{{Density: 1, A: 0.85, B: 0.8}, {Density: contrast, X: 0.4, A: 0.2, B: 0.2}}
	rng, white := rand.New(rand.NewPCG(5, 5)), make([]float64, n*views+2)
	for i := range white {
		white[i] = rng.NormFloat64()
	}
	for name, noise := range map[string]func(i int) float64{
		"white":      func(i int) float64 { return white[i] },
		"correlated": func(i int) float64 { return (white[i] + white[i+1] + white[i+2]) / math.Sqrt(3) },
	} {
		scan := tomo.NewScan(views, n)
		scan.Sinograms = [][]float32{object.Sinogram(scan.Geometry)}
		image := reconstruct(t, spoil(scan, func(view, k int) float64 { return noise(view*n + k) }), tomo.Options{}).Image
		var plateau []float32
		for y := 40; y < 88; y++ {
			plateau = append(plateau, image[y*n:][28:70]...)
		}
		if worms, insert := slices.Max(plateau)-slices.Min(plateau), image[64*n+89]-1; worms > 0.7*contrast || insert < 0.7*contrast {
			t.Errorf("%s noise: the plateau spans %.3f, and the insert has %.3f", name, worms, insert)
		}
	}
}

func TestAlign(t *testing.T) {
	head, at := phantom.Head(1), func(column float64) func(*tomo.Scan) { return func(s *tomo.Scan) { s.SetAxis(column) } }
	small := append(phantom.Phantom{{Density: 0.3, A: 0.7, B: 0.8}}, head[2:]...)
	backward := func(s *tomo.Scan) { s.Angles = tomo.EvenAngles(-10, -370, len(s.Angles)) }
	bands := func(_, k int) float64 { return map[int]float64{1: 3}[k/8] }
	for name, c := range map[string]struct {
		scan       *tomo.Scan
		rule       tomo.AxisRule
		axis, turn float64
		warning    string
	}{
		"centred":           {simulate(head, 40), tomo.AxisIfPlain, 31.5, 1, ""},
		"centred, in bands": {spoil(simulate(head, 40), bands), tomo.AxisIfPlain, 31.5, 1, ""},
		"off":               {simulate(small, 40, at(33.5)), tomo.AxisIfPlain, 33.5, 1, "axis"},
		"off, but given":    {simulate(small, 40, at(33.5)), tomo.AxisFixed, 31.5, 1, "axis"},
		"narrow views":      {spoil(simulate(head, 30, over(30)), bands), tomo.AxisIfPlain, 31.5, 1, ""},
		"fan":               {simulate(head, 40, over(360), fan), tomo.AxisIfPlain, 39.5, 1, ""},
		"round, in a fan":   {simulate(phantom.Phantom{{Density: 1, A: 0.8, B: 0.8}}, 40, over(360), fan), tomo.AxisIfPlain, 39.5, 1, ""},
		"reversed fan":      {simulate(small, 40, backward, fan, at(42)), tomo.AxisFound, 42, -1, "reversed"},
	} {
		if c.scan.AxisOffset = 0; c.turn < 0 {
			over(360)(c.scan)
		}
		volume := c.scan.Volume()
		warnings, err := tomo.Align(t.Context(), volume, c.rule)
		got := ""
		for _, warning := range warnings {
			got += warning.Code
		}
		if err != nil || got != c.warning || math.Abs(volume.Axis()-c.axis) > 0.1 || volume.Angles[1] != c.turn*c.scan.Angles[1] {
			t.Errorf("%s: the axis is at %.2f, with the warning %q: %v", name, volume.Axis(), got, err)
		}
	}
}

func TestDeviationHoldsAndFollowsTheError(t *testing.T) {
	head := phantom.Head(2)
	holes := phantom.Phantom{{Density: 1, A: 0.85, B: 0.85}, {Density: -1, X: 0.3, Y: 0.3, A: 0.2, B: 0.2},
		{Density: -1, X: 0.35, Y: -0.25, A: 0.2, B: 0.2}, {Density: -1, X: -0.35, A: 0.25, B: 0.25}}
	for name, c := range map[string]struct {
		object         phantom.Phantom
		degrees, match float64
	}{"few views": {head, 180, 0.5}, "limited views": {head, 90, 0.45}, "narrow views": {holes, 30, -1}} {
		slice, truth := reconstruct(t, simulate(c.object, 24, over(c.degrees)), tomo.Options{Deviation: true}), c.object.Image(size)
		var misses, deviations []float64
		var held float64
		for i, v := range truth {
			if miss, deviation := math.Abs(float64(slice.Image[i]-v)), float64(slice.Deviation[i]); v > 0.05 {
				if misses, deviations = append(misses, miss), append(deviations, deviation); miss <= 1.645*deviation {
					held++
				}
			}
		}
		if held, match := held/float64(len(misses)), stat.Correlation(misses, deviations, nil); held < 0.8 || held > 0.99 || match < c.match {
			t.Errorf("%s: the 90%% intervals hold %.2f, and correlate %.2f with the error", name, held, match)
		}
	}
}
