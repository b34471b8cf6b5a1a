package linop

import (
	"math"
	"testing"

	"github.com/retrodict/retrodict/internal/kernel/simd"
)

func TestConvolution(t *testing.T) {
	for level := range simd.EachLevel {
		for _, size := range [][4]int{{5, 5, 1, 1}, {33, 33, 5, 5}, {64, 20, 4, 6}, {21, 50, 7, 2}} {
			c, width, height := NewConvolution(size[0], size[1]), size[2], size[3]
			taps := make([]float32, width*height)
			for i := range taps {
				taps[i] = float32(i + 1)
			}
			c.SetKernel(taps, width)
			if e := AdjointError[float32](c, 1); !(e < 1e-6) {
				t.Errorf("%v, %v: adjoint error %g", level, size, e)
			}
			// A point of light comes out as the kernel, unturned and centred on it.
			image := make([]float32, c.Width*c.Height)
			image[8*c.Width+8] = 1
			c.Apply(image, image)
			for i, want := range taps {
				if got := image[(8+i/width-height/2)*c.Width+8+i%width-width/2]; math.Abs(float64(got-want)) > 1e-4 {
					t.Fatalf("%v, %v: tap %d is %g, want %g", level, size, i, got, want)
				}
			}
		}
	}
}
