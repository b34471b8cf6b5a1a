package tomo_test

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/retrodict/retrodict/internal/kernel/simd"
	"github.com/retrodict/retrodict/internal/kernel/vec"
	"github.com/retrodict/retrodict/tomo"
	"github.com/retrodict/retrodict/tomo/phantom"
)

const size = 64

var methods = []tomo.Method{tomo.Auto, tomo.FBP, tomo.Tikhonov}

// simulate scans an object with 1% of noise, after the changes to the geometry.
func simulate(object phantom.Phantom, views int, changes ...func(*tomo.Scan)) *tomo.Scan {
	scan := tomo.NewScan(views, size)
	for _, change := range changes {
		change(scan)
	}
	scan.Sinograms = [][]float32{phantom.Noisy(object.Sinogram(scan.Geometry), 0.01, 1)}
	return scan
}

func over(degrees float64) func(*tomo.Scan) {
	return func(s *tomo.Scan) { s.Angles = tomo.EvenAngles(10, 10+degrees, len(s.Angles)) }
}

func fan(s *tomo.Scan) {
	s.SourceToAxis, s.SourceToDetector, s.Pixel, s.Pitch, s.Detectors = 30, 60, 0.25, 0.5, 80
}

func reconstruct(t testing.TB, scan *tomo.Scan, options tomo.Options) tomo.Slice {
	t.Helper()
	result, err := tomo.Reconstruct(t.Context(), scan, &options)
	if err != nil {
		t.Fatal(err)
	}
	return result.Slices[0]
}

// decibels is the PSNR for a peak of 1.
func decibels(image, truth []float32) float64 {
	gap := make([]float32, len(image))
	vec.Sub(gap, image, truth)
	return -10 * math.Log10(vec.Dot(gap, gap)/float64(len(gap)))
}

func TestEachMethodRecoversAFullScan(t *testing.T) {
	head := phantom.Head(1)
	for name, scan := range map[string]*tomo.Scan{
		"parallel":   simulate(head, 90),
		"odd size":   simulate(head, 90, func(s *tomo.Scan) { s.Size = 63 }),
		"full turn":  simulate(head, 120, over(360), func(s *tomo.Scan) { s.SetAxis(29.7) }),
		"fan":        simulate(head, 120, over(360), fan),
		"short scan": simulate(head, 120, over(225), fan),
	} {
		truth := head.Image(scan.Size)
		for method, least := range map[tomo.Method]float64{tomo.Auto: 30, tomo.FBP: 21, tomo.Tikhonov: 24} {
			image := reconstruct(t, scan, tomo.Options{Method: method}).Image
			if score, mass := decibels(image, truth), vec.Sum(image)/vec.Sum(truth); score < least || math.Abs(mass-1) > 0.03 {
				t.Errorf("%s, %s: %.1f dB and %.3f of the mass", name, method, score, mass)
			}
		}
	}
}

func TestFewViewsOnEveryKernel(t *testing.T) {
	head := phantom.Head(2)
	scan, truth := simulate(head, 12), head.Image(size)
	classical := decibels(reconstruct(t, scan, tomo.Options{Method: tomo.Tikhonov}).Image, truth)
	for level := range simd.EachLevel {
		image := reconstruct(t, scan, tomo.Options{}).Image
		if gain := decibels(image, truth) - classical; gain < 8 || slices.Min(image) < 0 {
			t.Errorf("%v: a gain of %.1f dB, and a least value of %g", level, gain, slices.Min(image))
		}
	}
}

func TestNoiseIsLearned(t *testing.T) {
	for _, share := range []float64{0.02, 0.1} {
		scan := tomo.NewScan(45, size)
		clean := phantom.Head(3).Sinogram(scan.Geometry)
		scan.Sinograms = [][]float32{phantom.Noisy(clean, share, 2)}
		want := share * math.Sqrt(vec.Dot(clean, clean)/float64(len(clean)))
		if got := reconstruct(t, scan, tomo.Options{}).Noise; math.Abs(got/want-1) > 0.2 {
			t.Errorf("the noise is %.3f, want %.3f", got, want)
		}
	}
}

func TestUnitsAndOrderOfViewsDoNotMatter(t *testing.T) {
	scan := simulate(phantom.Head(4), 20)
	for _, method := range methods {
		want := reconstruct(t, scan, tomo.Options{Method: method}).Image
		other := tomo.NewScan(20, size, make([]float32, 20*size))
		other.Pitch, other.Pixel = 1e-6, 1e-6
		for i, view := range rand.New(rand.NewPCG(1, 1)).Perm(20) {
			other.Angles[i] = scan.Angles[view]
			vec.Scale(other.Sinograms[0][i*size:][:size], 1e15, scan.Sinograms[0][view*size:])
		}
		got := reconstruct(t, other, tomo.Options{Method: method}).Image
		if vec.Scale(got, 1e-21, got); !(decibels(got, want) > 48) {
			t.Errorf("%s: the images agree to %.1f dB", method, decibels(got, want))
		}
	}
}

func TestStacksAreTheSameOnAnyThreads(t *testing.T) {
	stack, _ := cone(tomo.ChainLength + 2)
	before := slices.Clone(stack.Sinograms[1])
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(4))
	var done float64
	result, err := tomo.Reconstruct(t.Context(), stack, &tomo.Options{Progress: func(d float64) { done = d }})
	if err != nil {
		t.Fatal(err)
	}
	runtime.GOMAXPROCS(1)
	if again, err := tomo.Reconstruct(t.Context(), stack, nil); err != nil || !slices.Equal(result.Slices[5].Image, again.Slices[5].Image) {
		t.Errorf("one thread gives another image, or %v", err)
	}
	if math.Abs(done-1) > 1e-9 || !slices.Equal(before, stack.Sinograms[1]) {
		t.Errorf("the progress ended at %g, or the input changed", done)
	}
}

func TestBadReadingsCostLittle(t *testing.T) {
	head := phantom.Head(5)
	scan, truth := simulate(head, 60), head.Image(size)
	clean := reconstruct(t, scan, tomo.Options{})
	rng, sinogram := rand.New(rand.NewPCG(2, 2)), scan.Sinograms[0]
	for view := range 60 {
		row := sinogram[view*size:]
		row[20], row[38], row[47] = 0, 90, float32(math.NaN())
		row[rng.IntN(size)] += 50
	}
	broken := reconstruct(t, scan, tomo.Options{})
	if loss := decibels(clean.Image, truth) - decibels(broken.Image, truth); !(loss < 1.5) {
		t.Errorf("%.1f dB were lost", loss)
	}
	if clean.BadColumns != nil || !slices.Equal(broken.BadColumns, []int{20, 38}) || broken.Outliers < 50 {
		t.Errorf("bad columns %v and %v, %d outliers", clean.BadColumns, broken.BadColumns, broken.Outliers)
	}
}

func TestWideDeadBandIsLeftOut(t *testing.T) {
	scan := simulate(phantom.Head(5), 30)
	for view := range 30 {
		clear(scan.Sinograms[0][view*size:][40:46])
	}
	if got := reconstruct(t, scan, tomo.Options{}).BadColumns; !slices.Equal(got, []int{40, 41, 42, 43, 44, 45}) {
		t.Errorf("the bad columns are %v", got)
	}
}

func TestSmallerImageIsACrop(t *testing.T) {
	scan := simulate(phantom.Head(6), 30)
	whole := reconstruct(t, scan, tomo.Options{}).Image
	scan.Size = size / 2
	var want []float32
	for y := range scan.Size {
		want = append(want, whole[(y+size/4)*size+size/4:][:scan.Size]...)
	}
	if score := decibels(reconstruct(t, scan, tomo.Options{}).Image, want); score < 40 {
		t.Errorf("the crop agrees to %.1f dB", score)
	}
}

func TestTrueRingsAndWiresAreKept(t *testing.T) {
	object := phantom.Phantom{{Density: 1, A: 0.8, B: 0.8}, {Density: -1, A: 0.76, B: 0.76}, {Density: 5, A: 0.03, B: 0.03}}
	slice := reconstruct(t, simulate(object, 40), tomo.Options{})
	if centre := slice.Image[size/2*size+size/2]; slice.BadColumns != nil || centre < 2.5 {
		t.Errorf("bad columns %v, and the wire has %g", slice.BadColumns, centre)
	}
}

func TestLevelsFillInLimitedViews(t *testing.T) {
	plate := phantom.Phantom{{Density: 1, A: 0.85, B: 0.7, Turn: 0.4}, {Density: -1, X: 0.35, Y: 0.2, A: 0.2, B: 0.15},
		{Density: -1, X: -0.3, Y: 0.1, A: 0.12, B: 0.25}, {Density: -1, Y: -0.35, A: 0.22, B: 0.12}}
	scan, truth := simulate(plate, 35, over(70)), plate.Image(size)
	free, bound := reconstruct(t, scan, tomo.Options{}), reconstruct(t, scan, tomo.Options{Levels: 2})
	if gain := decibels(bound.Image, truth) - decibels(free.Image, truth); gain < 2.5 || bound.Levels[0] != 0 || math.Abs(bound.Levels[1]-1) > 0.04 {
		t.Errorf("a gain of %.1f dB, with the levels %v", gain, bound.Levels)
	}

	for i, v := range scan.Sinograms[0] {
		scan.Sinograms[0][i] = 0.5 + v*(1-v/300)
	}
	hardened := reconstruct(t, scan, tomo.Options{Levels: 2})
	if vec.Scale(hardened.Image, float32(1/hardened.Levels[1]), hardened.Image); decibels(hardened.Image, truth) < decibels(bound.Image, truth)-2 {
		t.Errorf("with a hardened beam, %.1f dB against %.1f", decibels(hardened.Image, truth), decibels(bound.Image, truth))
	}
}

func TestThreeLevelsAreLearned(t *testing.T) {
	object := phantom.Phantom{{Density: 0.4, A: 0.8, B: 0.7}, {Density: 0.6, X: 0.3, A: 0.2, B: 0.3}, {Density: -0.4, X: -0.3, A: 0.2, B: 0.2}}
	if got := reconstruct(t, simulate(object, 12), tomo.Options{Levels: 3}).Levels; math.Abs(got[1]-0.4) > 0.02 || math.Abs(got[2]-1) > 0.06 {
		t.Errorf("the levels are %v", got)
	}
}

func TestAwkwardScansStayFinite(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 3))
	fills := []func() float32{
		func() float32 { return 0 }, func() float32 { return 7 }, func() float32 { return -1 },
		func() float32 { return float32(rng.NormFloat64()) }, func() float32 { return float32(math.Exp(40*rng.Float64() - 20)) },
	}
	for trial := range 60 {
		views, detectors := 1+rng.IntN(12), 1+rng.IntN(1+trial/3)
		scan := tomo.NewScan(views, detectors, make([]float32, views*detectors))
		scan.Size, scan.Pitch = 1+rng.IntN(1+trial), math.Exp(4*rng.Float64()-2)
		for i := range scan.Sinograms[0] {
			scan.Sinograms[0][i] = fills[trial%len(fills)]()
		}
		for _, options := range []tomo.Options{{Deviation: trial%2 == 0}, {Method: tomo.FBP}, {Method: tomo.Tikhonov}, {Levels: 2 + trial%3}} {
			slice := reconstruct(t, scan, options)
			if sum := vec.Sum(slice.Image) + vec.Sum(slice.Deviation) + slice.Noise + slice.Misfit; sum-sum != 0 || len(slice.Image) != scan.Size*scan.Size || trial%len(fills) == 0 && slices.Max(slice.Image) != 0 {
				t.Errorf("trial %d, %+v: the image adds up to %g", trial, options, sum)
			}
		}
		if _, err := tomo.Align(t.Context(), scan.Volume(), tomo.AxisIfPlain); err != nil {
			t.Errorf("trial %d: %v", trial, err)
		}
		if column, err := tomo.FindAxis(t.Context(), scan); err == nil && !(column >= 0) {
			t.Errorf("trial %d: the axis is at %g", trial, column)
		}
	}
}

func TestWrongSignIsRefusedUnlessTheMethodAllowsIt(t *testing.T) {
	scan := simulate(phantom.Head(1), 30)
	for i := range scan.Sinograms[0] {
		scan.Sinograms[0][i] *= -1
	}
	if _, err := tomo.Reconstruct(t.Context(), scan, nil); err == nil || !strings.Contains(err.Error(), "mostly negative") {
		t.Errorf("got the error %v", err)
	}
	if _, err := tomo.Reconstruct(t.Context(), scan, &tomo.Options{Method: tomo.FBP}); err != nil {
		t.Error(err)
	}
}

func TestWarningsNameTheCause(t *testing.T) {
	head := phantom.Head(1)
	transposed, counts, wrong := simulate(head, size), simulate(head, 30), simulate(head[2:], 60, over(360))
	for i, v := range slices.Clone(transposed.Sinograms[0]) {
		transposed.Sinograms[0][i%size*size+i/size] = v
	}
	for i, v := range counts.Sinograms[0] {
		counts.Sinograms[0][i] = float32(1000 * math.Exp(-float64(v)/30))
	}
	wrong.SetAxis(35)
	for want, scan := range map[string]*tomo.Scan{"": simulate(head, 30), "transposed": transposed, "counts": counts, "misfit": wrong,
		"narrow_range": simulate(head, 15, over(30)),
		"truncated":    simulate(phantom.Phantom{{Density: 1, A: 1.3, B: 1.2}}, 30)} {
		result, err := tomo.Reconstruct(t.Context(), scan, nil)
		if err != nil {
			t.Fatal(err)
		}
		got := ""
		for _, warning := range result.Warnings {
			got += warning.Code
		}
		if got != want {
			t.Errorf("got the warning %q, want %q", got, want)
		}
	}
}

func TestBadRequestsAreRefused(t *testing.T) {
	good := simulate(phantom.Head(1), 4)
	for want, c := range map[string]struct {
		scan    *tomo.Scan
		options tomo.Options
	}{
		"no method":         {good, tomo.Options{Method: "sart"}},
		"counts air":        {good, tomo.Options{Levels: 1}},
		"need the method":   {good, tomo.Options{Levels: 2, Method: tomo.FBP}},
		"0 slices":          {tomo.NewScan(4, 4), tomo.Options{}},
		"has 3 readings":    {tomo.NewScan(2, 2, make([]float32, 3)), tomo.Options{}},
		"no usable reading": {tomo.NewScan(1, 1, []float32{float32(math.NaN())}), tomo.Options{}},
	} {
		if _, err := tomo.Reconstruct(t.Context(), c.scan, &c.options); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	for _, method := range methods {
		ctx, cancel := context.WithCancel(t.Context())
		if _, err := tomo.Reconstruct(ctx, good, &tomo.Options{Method: method, Progress: func(float64) { cancel() }}); !errors.Is(err, context.Canceled) {
			t.Errorf("%s: after cancelling, got %v", method, err)
		}
		cancel()
	}
}

func TestFindAxis(t *testing.T) {
	small := phantom.Phantom{{Density: 1, X: 0.2, Y: 0.15, A: 0.4, B: 0.3}, {Density: 1, X: -0.1, Y: 0.3, A: 0.1, B: 0.15}}
	wide := append(phantom.Phantom{{Density: 0.1, A: 1.5, B: 1.4}}, small...)
	for _, want := range []float64{27.3, 36.8} {
		axis := func(s *tomo.Scan) { s.SetAxis(want) }
		for name, scan := range map[string]*tomo.Scan{
			"half turn":            simulate(small, 45, axis),
			"limited":              simulate(small, 45, over(120), axis),
			"full turn":            simulate(small, 61, over(360), axis),
			"fan":                  simulate(small, 60, over(360), fan, axis),
			"short fan":            simulate(small, 60, over(210), fan, axis),
			"truncated, half turn": simulate(wide, 90, axis),
			"truncated, full turn": simulate(wide, 90, over(360), axis),
		} {
			scan.AxisOffset = 0
			if got, err := tomo.FindAxis(t.Context(), scan); err != nil || math.Abs(got-want) > 0.2 {
				t.Errorf("%s: got %.2f, want %g: %v", name, got, want, err)
			}
		}
	}
	if _, err := tomo.FindAxis(t.Context(), simulate(wide, 30, over(90))); err == nil {
		t.Error("an axis was found where the views cannot tell it")
	}
}

func TestLineIntegralsOfBadCounts(t *testing.T) {
	got, err := tomo.LineIntegrals([]float32{60, 35, 0, 50, 10, -4, 0, 50}, []float32{10, 10, 10, 10}, []float32{110, 110, 110, 10})
	if err != nil {
		t.Fatal(err)
	}
	for i, halvings := range []float64{1, 2, math.NaN(), math.NaN(), 3, 3, math.NaN(), math.NaN()} {
		if v := float64(got[i]); math.IsNaN(v) != math.IsNaN(halvings) || math.Abs(v-halvings*math.Ln2) > 1e-6 {
			t.Errorf("reading %d is %g, want %g", i, v, halvings*math.Ln2)
		}
	}
}
