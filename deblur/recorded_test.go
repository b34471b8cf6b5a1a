package deblur

import (
	"math"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/retrodict/retrodict/dataset"
	"github.com/retrodict/retrodict/internal/kernel/vec"
)

// levinPSNR drops a border of 15 pixels, and takes the best shift on a quarter-pixel grid.
func levinPSNR(restored, sharp *dataset.Picture) float64 {
	const reach, border = 5, 15
	w, h := sharp.Width, sharp.Height
	inner := func(pix []float32) *dataset.Picture {
		return grey(plane{w, h, pix}.crop(border-reach, border-reach, w-2*(border-reach), h-2*(border-reach)))
	}
	u, moved, best := restored.Planes[0], make([]float32, w*h), math.Inf(-1)
	for quarters := range 16 {
		right, down := float32(quarters%4)/4, float32(quarters/4)/4
		vec.Combine(moved[:w*h-w], 1-down, u, down, u[w:])
		vec.Combine(moved[:w*h-1], 1-right, moved, right, slices.Clone(moved[1:]))
		best = max(best, PSNR(inner(moved), inner(sharp.Planes[0]), reach))
	}
	return best
}

// TestRecordedShake uses the images of Levin, Weiss, Durand and Freeman (CVPR 2009).
func TestRecordedShake(t *testing.T) {
	folder := os.Getenv("RETRODICT_DATA")
	if folder == "" {
		t.Skip("RETRODICT_DATA is not set")
	}
	for name, least := range map[string]float64{"im01_ker02": 32, "im02_ker04": 29, "im02_ker07": 32} {
		path := filepath.Join(folder, "levin", name+".mat")
		var pictures [3]*dataset.Picture
		for i, variable := range []string{":x", ":y", ":f"} {
			var err error
			if pictures[i], err = ReadPicture(t.Context(), path+variable); err != nil {
				t.Fatal(err)
			}
		}
		kernel := &Kernel{pictures[2].Width, pictures[2].Height, pictures[2].Planes[0]}
		slices.Reverse(kernel.Taps)
		blind := levinPSNR(restore(t, pictures[1], nil).Picture, pictures[0])
		known := levinPSNR(restore(t, pictures[1], &Options{Kernel: kernel}).Picture, pictures[0])
		if !(blind > least && known > least+0.5) {
			t.Errorf("%s: %.2f dB blind, %.2f dB with the kernel", name, blind, known)
		}
	}
}
