package deblur

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/retrodict/retrodict/internal/kernel/vec"
)

// leaves returns a square scene of discs of all sizes that hide each other, which has the statistics of a photograph.
func leaves(side int, seed uint64) plane {
	rng, p := rand.New(rand.NewPCG(seed, 1)), painting{filled(side, side, 0.5), newPlane(side, side), newPlane(side, side)}
	for range side * side / 60 {
		radius := min(40, 3/math.Sqrt(rng.Float64()))
		p.disc(rng.Float64()*float64(side), rng.Float64()*float64(side), radius, colour{0.05 + 0.9*rng.Float32()})
	}
	return p[0]
}

func blurredBy(scene, kernel plane) plane {
	c := newCanvas(scene.w+2*kernel.w, scene.h+2*kernel.h)
	c.load(scene, scene, scene)
	c.blur.SetKernel(kernel.pix, kernel.w)
	c.blur.Apply(c.residual.pix, c.sharp.pix)
	return c.residual.crop(c.left, c.top, scene.w, scene.h)
}

// noisy adds white noise in place.
func noisy(p plane, deviation float32) plane {
	rng := rand.New(rand.NewPCG(2, 2))
	for i := range p.pix {
		p.pix[i] += deviation * float32(rng.NormFloat64())
	}
	return p
}

// criterionOf returns the criterion of a picture at its full size, and at half of it.
func criterionOf(image plane) criterion {
	v := &view{image: image, trust: filled(image.w, image.h, 1)}
	return criterion{newLikelihood(v.scaled(1)), nil, newLikelihood(v.scaled(0.5))}
}

func TestTheTrueKernelScoresBest(t *testing.T) {
	truth := arc(7, 1)
	mirrored := truth.clone()
	slices.Reverse(mirrored.pix)
	pool := []candidate{{kernel: identity()}, {kernel: mirrored}, {kernel: arc(5, 1)}, {kernel: arc(9, 1)}, {kernel: lenses[1].kernel(2), lens: true}, {kernel: truth}}
	criterionOf(noisy(blurredBy(leaves(160, 1), truth), 0.005)).rank(0, pool)
	if !slices.Equal(pool[0].kernel.pix, truth.pix) || !pool[0].earnsItsPlace() || pool[0].uncertain() {
		t.Errorf("the best kernel is %d wide, with the score %.3f", pool[0].kernel.w, pool[0].score)
	}
}

func TestTapsAndGapsHaveTheirPrice(t *testing.T) {
	levels := criterionOf(noisy(leaves(100, 1), 0.01))[:1]
	l := levels[0]
	for _, c := range []struct{ taps, gaps float64 }{{3, 0}, {2, 1}} {
		k := plane{7, 1, []float32{0, 0, 0.33, 0.33, 0.335, 0.005, 0}}
		if c.gaps > 0 {
			k.pix = []float32{0.5, 0, 0, 0, 0, 0, 0.5}
		}
		price := levels.score(0, candidate{kernel: k}) - (l.deviance(k) - l.unblurred)
		if want := 4*c.taps/l.pixels + 0.005*c.gaps; math.Abs(price-want) > 1e-9 {
			t.Errorf("%v costs %g, want %g", c, price, want)
		}
	}
}

func TestOnlyOctavesOfSomeSizeHaveASay(t *testing.T) {
	for side, want := range map[int]bool{100: false, 130: true} {
		levels, c := criterionOf(leaves(side, 1)), candidate{kernel: arc(4, 0)}
		if got := levels.score(0, c) != levels[:1].score(0, c); got != want {
			t.Errorf("half of %d pixels has a say: %v", side, got)
		}
	}
}

func TestWhatEarnsAPlace(t *testing.T) {
	for _, c := range []struct {
		score, deviation  float64
		earned, uncertain bool
	}{{-0.008, 2, false, true}, {-0.015, 2, true, true}, {-0.025, 1, true, false}, {-0.5, 0.7, false, false}} {
		if k := (candidate{kernel: lenses[1].kernel(c.deviation), score: c.score}); k.earnsItsPlace() != c.earned || k.uncertain() != c.uncertain {
			t.Errorf("%+v: earned %v, uncertain %v", c, k.earnsItsPlace(), k.uncertain())
		}
	}
}

func TestSceneAndCameraAreNoBlur(t *testing.T) {
	posts, rng := leaves(200, 2), rand.New(rand.NewPCG(1, 1))
	across := make([]float32, posts.w)
	for x := range across {
		across[x] = float32(rng.IntN(2))
	}
	for y := range posts.h {
		vec.Axpy(posts.row(y), 0.3, across)
	}
	streak := filled(1, 21, 0.03)
	streak.pix[10] = 0.4
	if score := criterionOf(noisy(posts, 0.005)).score(0, candidate{kernel: streak}); score < requiredScore {
		t.Errorf("upright posts give a streak the score %.3f", score)
	}
	smoothed := noisy(leaves(200, 2), 0.1)
	smoothed.soften(1)
	if score := criterionOf(noisy(smoothed, 0.001)).score(0, candidate{kernel: lenses[1].kernel(0.9), lens: true}); score < 3*requiredScore {
		t.Errorf("a camera's smoothing has the score %.3f", score)
	}
}

func TestAnInexactKernelStillEarnsItsPlace(t *testing.T) {
	scene := filled(200, 200, 0.5)
	scene.paste(leaves(60, 3), 70, 70)
	levels := criterionOf(noisy(blurredBy(scene, arc(8, 1)), 0.001))
	if score := levels.score(0, candidate{kernel: arc(8, 1.2)}); score > requiredScore {
		t.Errorf("its score is %.3f", score)
	}
}

func TestAFaintLonePieceIsDropped(t *testing.T) {
	ghosted := newPlane(15, 1)
	ghosted.pix[7], ghosted.pix[14] = 0.985, 0.015
	l := newLevel(blurredBy(leaves(90, 6), ghosted), filled(90, 90, 1), 20, schedule{rounds: 2, firstCost: 0.01, lastCost: 0.01, edgeShare: 1})
	l.radius = 9
	k := l.improve(t.Context(), ghosted, 0)
	for _, piece := range piecesOf(k, 0) {
		if mass := vec.Sum(gathered(k.pix, piece)); mass < 0.02 {
			t.Errorf("a piece holds %.3f of the light", mass)
		}
	}
}

func TestAClippedLightDoesNotHideTheBlur(t *testing.T) {
	truth, scene := arc(7, 1), leaves(140, 4)
	for _, at := range [][2]int{{30, 40}, {100, 60}, {60, 105}} {
		scene.paste(filled(3, 3, 12), at[0], at[1])
	}
	image, trust := noisy(blurredBy(scene, truth), 0.005), filled(140, 140, 1)
	clearAbove(trust.pix, image.pix, 1)
	vec.Clamp(image.pix, image.pix, 0, 1)
	if score := (criterion{newLikelihood(image, trust)}).score(0, candidate{kernel: truth}); score > -0.08 {
		t.Errorf("the true kernel has the score %.3f", score)
	}
}

func TestALongerKernelStaysInTheRunning(t *testing.T) {
	s := &search{view: &view{image: newPlane(300, 300)}}
	ranked := []candidate{{kernel: arc(10, 0)}, {kernel: arc(11.5, 0)}, {kernel: arc(15, 0)}, {kernel: arc(25, 0)}}
	starts := s.starts(1, 60, ranked)
	if got, want := spreadOf(starts[len(starts)-1].kernel), levelStep*spreadOf(ranked[2].kernel); math.Abs(got/want-1) > 0.05 {
		t.Errorf("the rival has a spread of %.1f, want %.1f", got, want)
	}
}

func TestTheSketchOfATextureStaysSparse(t *testing.T) {
	texture := noisy(newPlane(96, 96), 0.6)
	texture.soften(2)
	for most, plan := range map[float64]schedule{0.6: coarse(1), 0.3: coarse(1).sparse()} {
		l := newLevel(texture, filled(96, 96, 1), 0, plan)
		l.setKernel(identity())
		l.sketchScene(t.Context(), 0)
		if share := countWithin(l.work, 0, math.MaxFloat32) / (96 * 96); share > most || share < most/10 {
			t.Errorf("%.2f of the pixels are edges, want up to %.1f", share, most)
		}
	}
}

func TestBlindFindsLensesAndLongArcs(t *testing.T) {
	for name, truth := range map[string]plane{"defocus": lenses[0].kernel(4.3), "Gaussian": lenses[1].kernel(2), "arc": arc(13, 2)} {
		found, _ := restore(t, grey(noisy(blurredBy(leaves(170, 5), truth), 0.005)), nil).Kernel.plane()
		a, b := framed(found, 20, 20), framed(truth, 20, 20)
		a.soften(1)
		b.soften(1)
		if cosine := vec.Dot(a.pix, b.pix) / math.Sqrt(vec.Dot(a.pix, a.pix)*vec.Dot(b.pix, b.pix)); cosine < 0.85 {
			t.Errorf("the %s is like the truth by %.2f", name, cosine)
		}
	}
}

func TestShrinkingKeepsTheTransferFunction(t *testing.T) {
	transfer := func(k plane, frequency float64) (sum float64) {
		for i, tap := range k.pix {
			sum += float64(tap) * math.Cos(frequency*float64(i%k.w-k.w/2))
		}
		return sum
	}
	k := arc(9, 1)
	for _, frequency := range []float64{0.1, 0.5, 1} {
		if got, want := transfer(shrunk(k, 0.5), 2*frequency), transfer(k, frequency); math.Abs(got-want) > 0.005 {
			t.Errorf("at %g it is %.3f, want %.3f", frequency, got, want)
		}
	}
}

func TestAFinerStartHasNoSkirt(t *testing.T) {
	s := &search{view: &view{image: newPlane(300, 300)}}
	k := s.starts(1, 60, []candidate{{kernel: arc(6, 1)}})[0].kernel
	if faint := countWithin(k.pix, 0, 0.04*slices.Max(k.pix)); faint > 0 {
		t.Errorf("%g taps are faint", faint)
	}
}

func TestALevelOffersAnEarlyKernelToo(t *testing.T) {
	image := noisy(blurredBy(leaves(90, 6), arc(4, 1)), 0.03)
	s := &search{view: &view{image: image, trust: filled(90, 90, 1)}, criterion: make(criterion, 2), radius: 12, total: 1, progress: func(float64) {}}
	pool := s.descend(t.Context(), 1, []candidate{{kernel: identity()}})
	for i, c := range pool {
		if slices.ContainsFunc(pool[:i], func(other candidate) bool { return other.score == c.score }) {
			pool[i].score = math.NaN()
		}
	}
	// The best and the rival are the same start here, so they end alike.
	if distinct := slices.DeleteFunc(pool, func(c candidate) bool { return math.IsNaN(c.score) }); len(distinct) != 3 {
		t.Errorf("%d kernels differ, want those of two schedules and an early one", len(distinct))
	}
}
