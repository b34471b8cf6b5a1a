package deblur

import (
	"math"
	"testing"

	"github.com/retrodict/retrodict/internal/kernel/vec"
)

// arc returns a shake of 31 pixels from side to side, which sags in the middle.
func arc(sag float64) plane {
	k := newPlane(35, 35)
	for x := -15; x <= 15; x++ {
		k.row(17 + int(math.Round(sag*(float64(x*x)/225-0.35))))[17+x] = 1
	}
	k.soften(2)
	return normalised(k)
}

// ringing blurs features on a flat background by one arc, clips them, restores them with another arc,
// and returns the root-mean-square error of the background.
func ringing(t *testing.T, scene plane, allow leeway, m model) float64 {
	c := newCanvas(scene.w, scene.h)
	c.load(scene, scene, scene)
	c.blur.SetKernel(arc(8).pix, 35)
	c.blur.Apply(c.residual.pix, c.sharp.pix)
	blurred := c.residual.crop(c.left, c.top, scene.w, scene.h)
	vec.Clamp(blurred.pix, blurred.pix, 0, 1)
	s, err := newSource(grey(blurred))
	if err != nil {
		t.Fatal(err)
	}
	r := newRestorer(&tiling{result: &Result{}, source: s, kernel: arc(11), leeway: allow}, s.w, s.h)
	r.open(0, window{0, 0, s.w, s.h})
	if _, err := r.run(t.Context(), m); err != nil {
		t.Fatal(err)
	}
	restored := r.sharp.crop(r.left, r.top, s.w, s.h)
	vec.Scale(restored.pix, s.span, restored.pix)
	vec.Shift(restored.pix, s.offset, restored.pix)
	// Only the background counts, from two pixels off the features.
	errs, near := restored.pix, scene.clone()
	vec.Shift(near.pix, -scene.pix[0], near.pix)
	vec.Mul(near.pix, near.pix, near.pix)
	near.soften(2)
	vec.Sub(errs, errs, scene.pix)
	clearAbove(errs, near.pix, 0)
	return math.Sqrt(vec.Dot(errs, errs) / float64(len(errs)))
}

func TestTrailsFadeInsteadOfRinging(t *testing.T) {
	scene := filled(192, 160, 0.1)
	scene.paste(filled(192, 20, 0.6), 0, 140) // sets the contrast
	for _, at := range [][2]int{{50, 40}, {130, 70}, {80, 100}} {
		scene.paste(filled(3, 3, 4), at[0], at[1])
	}
	m := model{sigma: 0.02, weight: 20}
	with, without := ringing(t, scene, leewayOf(candidate{energy: 2}, arc(11), scene), m), ringing(t, scene, leeway{}, m)
	if !(with < 0.7*without) {
		t.Errorf("the ringing is %.4f with trails discounted, and %.4f without", with, without)
	}
}

func TestRipplesAroundPrintAreCalmed(t *testing.T) {
	scene := filled(192, 160, 0.8)
	for i := range 6 {
		scene.paste(filled(4, 30+5*i, 0.1), 35+21*i+i*i%5, 45)
		scene.paste(filled(14, 4, 0.1), 35+21*i, 45+9*i)
	}
	allow := leewayOf(candidate{energy: 2}, arc(11), scene)
	if allow.trails {
		t.Fatal("print is taken for lights")
	}
	with := ringing(t, scene, allow, model{sigma: 0.04, weight: 15, unabsorbed: 0.04})
	without := ringing(t, scene, allow, model{sigma: 0.04, weight: 15})
	if !(with < without) {
		t.Errorf("the ripples are %.4f calmed, and %.4f otherwise", with, without)
	}
}
