package deblur

import (
	"math"
	"testing"

	"github.com/retrodict/retrodict/internal/kernel/vec"
)

// night returns the evidence in a dim scene with three lamps, under a blur.
func night(t *testing.T, kernel plane) *evidence {
	scene := green(Simulate(320, 256, 3, 2).Sharp)
	vec.Scale(scene.pix, 0.3, scene.pix)
	for _, at := range [][2]int{{60, 50}, {230, 90}, {140, 200}} {
		scene.row(at[1])[at[0]] = 25
	}
	c := newCanvas(scene.w+kernel.w, scene.h+kernel.h)
	c.load(scene, scene, scene)
	c.blur.SetKernel(kernel.pix, kernel.w)
	c.blur.Apply(c.residual.pix, c.sharp.pix)
	s, err := newSource(grey(c.residual.crop(c.left, c.top, scene.w, scene.h)))
	if err != nil {
		t.Fatal(err)
	}
	e, err := gather(t.Context(), s, Auto)
	if err != nil {
		t.Fatal(err)
	}
	return e
}

func TestTrailReplacesAPieceOfTheBlur(t *testing.T) {
	truth, _, _ := centred(arc(8))
	piece := candidate{kernel: normalised(filled(3, 1, 1))}
	got := night(t, truth).longerTrail(t.Context(), piece, 30)
	a, b := framed(got.kernel, 20, 20).pix, framed(truth, 20, 20).pix
	if likeness := vec.Dot(a, b) / math.Sqrt(vec.Dot(a, a)*vec.Dot(b, b)); likeness < 0.7 || !got.doubtful() {
		t.Errorf("the kernel is %d × %d, and like the true one by %.2f", got.kernel.w, got.kernel.h, likeness)
	}
}

func TestLinesOfTheSceneAreNoTrails(t *testing.T) {
	short := normalised(filled(3, 1, 1))
	e := night(t, short)
	e.image.paste(filled(1, 30, 0.9), 200, 180)
	if len(findTrails(e.image, e.trust, 30, 0)) == 0 {
		t.Fatal("the line is not even considered")
	}
	if got := e.longerTrail(t.Context(), candidate{kernel: short}, 30).kernel; got.w != 3 || got.h != 1 {
		t.Errorf("the kernel became %d × %d", got.w, got.h)
	}
}
