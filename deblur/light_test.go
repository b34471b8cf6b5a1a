package deblur

import (
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/retrodict/retrodict/internal/kernel/vec"
)

func given(k plane) *Options { return &Options{Kernel: &Kernel{k.w, k.h, k.pix}} }

// counted replaces light by the photons that are counted, in place.
func counted(light plane) plane {
	source := rand.NewPCG(3, 3)
	for i, mean := range light.pix {
		light.pix[i] = float32(distuv.Poisson{Lambda: max(1e-9, float64(mean)), Src: source}.Rand())
	}
	return light
}

func misfit(got []float32, want plane) float64 {
	gap := want.clone()
	vec.Sub(gap.pix, gap.pix, got)
	gap = gap.crop(10, 10, gap.w-20, gap.h-20)
	return math.Sqrt(vec.Dot(gap.pix, gap.pix) / float64(len(gap.pix)))
}

func TestStarsKeepTheirLight(t *testing.T) {
	stars := map[[2]int]float32{{30, 30}: 2e4, {95, 35}: 1e5, {35, 90}: 5e5, {90, 95}: 3e6}
	for name, kernel := range map[string]plane{"disc": lenses[0].kernel(4), "Gaussian": lenses[1].kernel(1.5), "shake": arc(5, 1)} {
		for _, nebula := range []float32{0, 3000} {
			sky := leaves(128, 1)
			sky.soften(30)
			vec.Scale(sky.pix, nebula, sky.pix)
			vec.Shift(sky.pix, 50, sky.pix)
			scene := sky.clone()
			for at, flux := range stars {
				scene.row(at[1])[at[0]] += flux
			}
			result := restore(t, grey(counted(blurredBy(scene, kernel))), given(kernel))
			got := plane{128, 128, result.Picture.Planes[0]}
			if slices.Min(got.pix) < 0 || nebula == 0 && !result.Emission {
				t.Errorf("%s: the least value is %g, and emission is %v", name, slices.Min(got.pix), result.Emission)
			}
			vec.Sub(got.pix, got.pix, sky.pix)
			for at, flux := range stars {
				if kept := vec.Sum(got.crop(at[0]-10, at[1]-10, 21, 21).pix) / float64(flux); math.Abs(kept-1) > 0.12 {
					t.Errorf("%s, nebula %g: the star of %g keeps %.2f of its light", name, nebula, flux, kept)
				}
			}
		}
	}
}

func TestFilamentsBeatRichardsonLucyOnAnyThreads(t *testing.T) {
	scene, kernel := newPlane(128, 128), lenses[1].kernel(2)
	for i := range 4 {
		thread := arc(25, float64(2*i))
		vec.Axpy(scene.pix, 8000, thread.crop(-15-15*i, -60+14*i, 128, 128).pix)
	}
	scene.soften(2)
	vec.Shift(scene.pix, 3, scene.pix)
	counts := counted(blurredBy(scene, kernel))
	guess, peer := filled(128, 128, 5), math.Inf(1)
	for range 60 {
		ratio := blurredBy(guess, kernel)
		vec.Div(ratio.pix, counts.pix, ratio.pix)
		vec.Mul(guess.pix, guess.pix, blurredBy(ratio, kernel).pix)
		peer = min(peer, misfit(guess.pix, scene))
	}
	got := restore(t, grey(counts), given(kernel)).Picture.Planes[0]
	if ours := misfit(got, scene); !(ours < 0.95*peer) {
		t.Errorf("the error is %.2f, and Richardson-Lucy's at its best step %.2f", ours, peer)
	}
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	if !slices.Equal(got, restore(t, grey(counts), given(kernel)).Picture.Planes[0]) {
		t.Error("one thread gives another picture")
	}
}

func TestThePictureChoosesTheToneCurve(t *testing.T) {
	scene, kernel := leaves(150, 2), arc(6, 1)
	for _, gamma := range []float64{1, cameraGamma} {
		light := scene.clone()
		newPower(gamma).apply(light.pix, light.pix)
		light = blurredBy(light, kernel)
		encode(light.pix, gamma, 1)
		noisy(light, 0.004)
		vec.Clamp(light.pix, light.pix, 0, 1)
		result := restore(t, grey(light), given(kernel))
		if ratio := misfit(result.Picture.Planes[0], scene) / misfit(light.pix, scene); result.Gamma != gamma || ratio > 0.3 {
			t.Errorf("gamma %g is taken for %g, and %.2f of the error is left", gamma, result.Gamma, ratio)
		}
	}
}

func TestPowerAgreesWithPow(t *testing.T) {
	x := []float32{0, 1e-9, 0.003, 0.5, 1, 1.999, 70000, -0.2}
	got := make([]float32, len(x))
	newPower(cameraGamma).apply(got, x)
	for i, v := range x {
		if want := math.Copysign(math.Pow(math.Abs(float64(v)), cameraGamma), float64(v)); math.Abs(float64(got[i])-want) > 1e-5*math.Abs(want) {
			t.Errorf("%g gives %g, want %g", v, got[i], want)
		}
	}
}

func TestKernelsAsTheyAreSaved(t *testing.T) {
	scene, truth := leaves(120, 3), framed(lenses[1].kernel(1.6), 12, 12)
	picture := noisy(blurredBy(scene, truth), 0.004)
	sound := misfit(restore(t, grey(picture), given(truth)).Picture.Planes[0], scene)
	corner := rolledByHalf(truth.crop(0, 0, 24, 24))
	bead := func(k plane) plane {
		k = k.clone()
		vec.Scale(k.pix, 3e4, k.pix)
		vec.Shift(k.pix, 100, k.pix)
		return noisy(k, 2)
	}
	for i, c := range []struct {
		kernel   plane
		warnings int
	}{{corner, 1}, {bead(truth), 1}, {bead(corner), 2}} {
		result := restore(t, grey(picture), given(c.kernel))
		if got := misfit(result.Picture.Planes[0], scene); got > 1.05*sound || len(result.Warnings) != c.warnings {
			t.Errorf("kernel %d: the error is %.4f against %.4f, with the warnings %v", i, got, sound, result.Warnings)
		}
	}
	// These only look like it.
	for name, k := range map[string]plane{
		"double image": {9, 1, []float32{0.5, 0, 0, 0, 0, 0, 0, 0, 0.5}}, "box": normalised(filled(5, 5, 1)), "cut Gaussian": normalised(framed(lenses[1].kernel(2), 3, 3)),
	} {
		if result := restore(t, grey(noisy(blurredBy(scene, k), 0.004)), given(k)); len(result.Warnings) > 0 {
			t.Errorf("the %s has the warnings %v", name, result.Warnings)
		}
	}
}
