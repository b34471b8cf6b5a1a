package deblur

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/retrodict/retrodict"
	"github.com/retrodict/retrodict/dataset"
	"github.com/retrodict/retrodict/internal/kernel/finite"
	"github.com/retrodict/retrodict/internal/kernel/simd"
	"github.com/retrodict/retrodict/internal/kernel/vec"
)

func restore(t testing.TB, p *dataset.Picture, o *Options) *Result {
	t.Helper()
	result, err := Restore(t.Context(), p, o)
	if err != nil {
		t.Fatal(err)
	}
	for _, channel := range result.Picture.Planes {
		if i := slices.IndexFunc(channel, func(v float32) bool { return !finite.Is(v) }); i >= 0 {
			t.Fatalf("pixel %d of the result is %g", i, channel[i])
		}
	}
	return result
}

func grey(p plane) *dataset.Picture {
	return &dataset.Picture{Width: p.w, Height: p.h, Planes: [][]float32{p.pix}}
}

// green returns a copy of one channel.
func green(p *dataset.Picture) plane { return plane{p.Width, p.Height, p.Planes[1]}.clone() }

func warned(r *Result, code string) bool {
	return slices.ContainsFunc(r.Warnings, func(w retrodict.Warning) bool { return w.Code == code })
}

func TestBlindFindsTheShake(t *testing.T) {
	for seed := range uint64(2) {
		s := Simulate(220, 170, 13, seed)
		input := green(s.Blurred)
		var steps []float64
		result := restore(t, s.Blurred, &Options{Progress: func(done float64) { steps = append(steps, done) }})
		before, after := PSNR(s.Blurred, s.Sharp, 4), PSNR(result.Picture, s.Sharp, 4)
		if !(after > before+4) {
			t.Errorf("seed %d: %.1f dB before, %.1f dB after", seed, before, after)
		}
		if !slices.IsSorted(steps) || steps[len(steps)-1] != 1 || !slices.Equal(input.pix, s.Blurred.Planes[1]) {
			t.Errorf("seed %d: the input changed, or progress did not rise to 1: %v", seed, steps)
		}
	}
}

func TestKnownKernelOnEveryProcessor(t *testing.T) {
	s := Simulate(121, 90, 9, 1)
	blurred, sharp := grey(green(s.Blurred)), grey(green(s.Sharp))
	var first *dataset.Picture
	for level := range simd.EachLevel {
		result := restore(t, blurred, &Options{Kernel: &s.Kernel})
		if first == nil {
			first = result.Picture
			vec.Clamp(first.Planes[0], first.Planes[0], 0, 1)
		}
		gain := PSNR(result.Picture, sharp, 0) - PSNR(blurred, sharp, 0)
		if agreement := PSNR(result.Picture, first, 0); !(gain > 7 && agreement > 55) {
			t.Errorf("%v gains %.1f dB, and agrees with the portable code to %.1f dB", level, gain, agreement)
		}
	}
}

func TestBrokenPixelsAreWeighedDown(t *testing.T) {
	s := Simulate(200, 160, 11, 2)
	broken, sharp := green(s.Blurred), grey(green(s.Sharp))
	clean := PSNR(restore(t, grey(broken), &Options{Kernel: &s.Kernel}).Picture, sharp, 0)
	for i := range spread(len(broken.pix), 150) {
		broken.pix[i] = float32(math.Round(float64(1 - broken.pix[i])))
	}
	broken.pix[777] = float32(math.NaN())
	auto, classical := restore(t, grey(broken), &Options{Kernel: &s.Kernel}), restore(t, grey(broken), &Options{Kernel: &s.Kernel, Method: MAP})
	if got, naive := PSNR(auto.Picture, sharp, 0), PSNR(classical.Picture, sharp, 0); !(got > clean-1 && naive < got-3) {
		t.Errorf("%.1f dB clean, %.1f dB broken, %.1f dB by the classical scheme", clean, got, naive)
	}
	for i := range spread(len(broken.pix), 150) {
		if auto.Fit[i] > 0.5 && broken.pix[i] == 0 {
			t.Errorf("stuck pixel %d has the weight %g", i, auto.Fit[i])
		}
	}
	if !warned(auto, "missing-pixels") {
		t.Error("no warning of the NaN")
	}
}

func TestStarsAreSharpened(t *testing.T) {
	kernel := framed(identity(), 6, 6)
	kernel.soften(4)
	sky, stars := filled(120, 100, 10), map[[2]int]float32{{30, 20}: 300, {80, 30}: 5e4, {50, 70}: 2000}
	rng := rand.New(rand.NewPCG(1, 1))
	for i := range sky.pix {
		sky.pix[i] += 0.1 * float32(rng.NormFloat64())
	}
	for at, flux := range stars {
		for y := range kernel.h {
			vec.Axpy(sky.row(at[1] - 6 + y)[at[0]-6:][:kernel.w], flux, kernel.row(y))
		}
	}
	got := plane{120, 100, restore(t, grey(sky), &Options{Kernel: &Kernel{13, 13, kernel.pix}}).Picture.Planes[0]}
	for at, flux := range stars {
		// The blurred picture has half of the light in these nine pixels.
		if core := (vec.Sum(got.crop(at[0]-1, at[1]-1, 3, 3).pix) - 90) / float64(flux); core < 0.7 || core > 1.4 {
			t.Errorf("the star at %v has %.2f of its light in its core", at, core)
		}
	}
}

func TestOddShapesAndWildValues(t *testing.T) {
	for _, c := range [][3]int{{32, 32, 31}, {33, 900, 0}, {64, 40, 1}, {40, 40, 3}} {
		p := green(Simulate(c[0], c[1], 6, 1).Blurred)
		p.pix[0], p.pix[500], p.pix[600] = 1e30, -1e25, float32(math.Inf(1))
		if k := restore(t, grey(p), &Options{KernelSize: c[2]}).Kernel; c[2] > 0 && max(k.Width, k.Height) > c[2] {
			t.Errorf("%v: the kernel is %d × %d", c, k.Width, k.Height)
		}
	}
}

func TestClassicalSchemeSharpensACleanPicture(t *testing.T) {
	s := Simulate(200, 160, 9, 4)
	blurred, sharp := green(s.Blurred), grey(green(s.Sharp))
	blurred = mended(blurred, screen(blurred, filled(blurred.w, blurred.h, 1), anyBlur, nil))
	if gain := PSNR(restore(t, grey(blurred), &Options{Method: MAP}).Picture, sharp, 3) - PSNR(grey(blurred), sharp, 3); !(gain > 1) {
		t.Errorf("it gains %.1f dB", gain)
	}
}

func TestPicturesWithoutBlurStay(t *testing.T) {
	for name, p := range map[string]plane{
		"sharp": green(Simulate(200, 150, 1, 1).Sharp), "constant": filled(64, 50, 0.3), "black": filled(40, 70, 0), "tiny": filled(1, 1, 2),
	} {
		if result := restore(t, grey(p), nil); !slices.Equal(result.Picture.Planes[0], p.pix) || len(result.Warnings) != 1 {
			t.Errorf("the %s picture changed under a kernel of %d taps, with the warnings %v", name, len(result.Kernel.Taps), result.Warnings)
		}
	}
	for _, p := range []plane{filled(33, 20, 0.3), filled(3, 2, 0), filled(900, 2, -5)} {
		for _, v := range restore(t, grey(p), &Options{Kernel: &Kernel{3, 2, []float32{1, 2, 3, 4, 5, 6}}}).Picture.Planes[0] {
			if vec.Abs(v-p.pix[0]) > 1e-5 {
				t.Fatalf("a constant %g became %g", p.pix[0], v)
			}
		}
	}
}

func TestUnitsDepthAndThreadsDoNotMatter(t *testing.T) {
	blurred := green(Simulate(160, 130, 9, 5).Blurred)
	want := restore(t, grey(blurred), nil)
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	deep := grey(blurred)
	deep.Depth = dataset.Depth16
	if got := restore(t, deep, nil); !reflect.DeepEqual(got.Picture.Planes, want.Picture.Planes) || got.Picture.Depth != dataset.Depth16 {
		t.Error("one thread and 16 bits give another picture")
	}
	vec.Scale(blurred.pix, 255, blurred.pix)
	vec.Clamp(want.Picture.Planes[0], want.Picture.Planes[0], 0, 1)
	if agreement := PSNR(Scaled(restore(t, grey(blurred), nil).Picture, 255), want.Picture, 1); !(agreement > 38) {
		t.Errorf("counts of 0 to 255 agree only to %.1f dB", agreement)
	}
}

func TestTransparentPixelsHaveNoSay(t *testing.T) {
	s := Simulate(90, 80, 7, 1)
	var results [2]*Result
	for i := range results {
		p := grey(green(s.Blurred))
		p.Alpha = filled(90, 80, 1).pix
		clear(p.Alpha[:900])
		vec.Fill(p.Planes[0][:900], float32(9*i))
		if results[i] = restore(t, p, &Options{Kernel: &s.Kernel}); !slices.Equal(results[i].Picture.Alpha, p.Alpha) {
			t.Error("alpha changed")
		}
	}
	if !reflect.DeepEqual(results[0].Picture, results[1].Picture) {
		t.Error("the colour under alpha 0 changed the result")
	}
}

func TestTilesCoverThePictureOnce(t *testing.T) {
	for _, kernel := range []int{1, 15, 101, 301} {
		for length := kernel; length < 6000; length += 37 {
			total := make([]float32, length)
			for _, s := range cut(length, kernel) {
				vec.Add(total[s.from:s.from+len(s.share)], total[s.from:], s.share)
			}
			if slices.Min(total) < 0.9999 || slices.Max(total) > 1.0001 {
				t.Fatalf("length %d, kernel %d: shares sum to between %g and %g", length, kernel, slices.Min(total), slices.Max(total))
			}
		}
	}
}

func TestTilesLeaveNoSeam(t *testing.T) {
	s := Simulate(900, 200, 21, 3)
	got, want := restore(t, grey(green(s.Blurred)), &Options{Kernel: &s.Kernel}).Picture.Planes[0], green(s.Sharp).pix
	vec.Clamp(got, got, 0, 1)
	// jump is the error of the step from the column before x.
	jump := func(x int) (sum float64) {
		for i := x; i < len(got); i += 900 {
			sum += float64(vec.Abs(got[i] - got[i-1] - want[i] + want[i-1]))
		}
		return sum
	}
	seam, around := 450, 0.0
	for x := seam - 20; x < seam+20; x++ {
		around += jump(x) / 40
	}
	if jump(seam) > 1.5*around {
		t.Errorf("the error across the seam is %g, and %g around it", jump(seam), around)
	}
}

func TestBadInputIsRefused(t *testing.T) {
	p, nan := grey(filled(40, 40, 0.5)), float32(math.NaN())
	for want, c := range map[string]struct {
		picture *dataset.Picture
		options Options
	}{
		"no picture":              {},
		"not 40 × 41":             {&dataset.Picture{Width: 40, Height: 41, Planes: p.Planes}, Options{}},
		"every sample":            {grey(filled(9, 9, nan)), Options{}},
		"larger than the picture": {p, Options{Kernel: &Kernel{41, 1, make([]float32, 41)}}},
		"sums to zero":            {p, Options{Kernel: &Kernel{2, 1, []float32{1, -1}}}},
		"row 1, column 2":         {p, Options{Kernel: &Kernel{2, 1, []float32{1, nan}}}},
		"has 1 taps":              {p, Options{Kernel: &Kernel{2, 2, []float32{1}}}},
		"give at most 40":         {p, Options{KernelSize: 41}},
		"no method":               {p, Options{Method: 7}},
	} {
		if _, err := Restore(t.Context(), c.picture, &c.options); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("error %v, want one with %q", err, want)
		}
	}
}

func TestCancelling(t *testing.T) {
	s := Simulate(100, 100, 7, 1)
	for _, kernel := range []*Kernel{nil, &s.Kernel} {
		ctx, cancel := context.WithCancel(t.Context())
		if _, err := Restore(ctx, s.Blurred, &Options{Kernel: kernel, Progress: func(float64) { cancel() }}); !errors.Is(err, context.Canceled) {
			t.Errorf("error %v", err)
		}
	}
}

func benchmark(b *testing.B, blurred, sharp *dataset.Picture, options *Options) {
	var result *Result
	for b.Loop() {
		result = restore(b, blurred, options)
	}
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	b.ReportMetric(float64(memory.Sys)/1e6, "peak-MB")
	b.ReportMetric(PSNR(result.Picture, sharp, 3), "dB")
}

func BenchmarkSmallGrey(b *testing.B) {
	s := Simulate(255, 255, 19, 1)
	blurred, sharp := grey(green(s.Blurred)), grey(green(s.Sharp))
	b.Run("blind", func(b *testing.B) { benchmark(b, blurred, sharp, nil) })
	b.Run("known", func(b *testing.B) { benchmark(b, blurred, sharp, &Options{Kernel: &s.Kernel}) })
}

// BenchmarkTwelveMegapixels is blind and in colour. Its memory includes the simulation's.
func BenchmarkTwelveMegapixels(b *testing.B) {
	s := Simulate(4000, 3000, 45, 1)
	benchmark(b, s.Blurred, s.Sharp, nil)
}
