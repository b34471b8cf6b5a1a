package deblur

import (
	"context"
	"math"

	"github.com/retrodict/retrodict/internal/kernel/vec"
	"github.com/retrodict/retrodict/internal/parallel"
)

// view is what the kernel is estimated from: the picture in grey, and how far each pixel can be
// expected to follow the blur.
type view struct {
	image, trust plane
	noise        float64
	// focusX and focusY, from 0 to 1, are the middle of the part with the most edges.
	focusX, focusY float64
}

// windowSide is the side of the part of a large picture that is looked at, at each scale.
const windowSide = 520

func newView(ctx context.Context, s *source, method Method) (*view, error) {
	v := &view{image: newPlane(s.w, s.h), trust: newPlane(s.w, s.h)}
	unlit := filled(s.w, s.h, 1) // 0 where a colour is at or near saturation
	parallel.For(s.h, func(_, y int) {
		for channel := range s.Planes {
			image, seen := s.read(channel, window{0, y, s.w, 1})
			vec.Axpy(v.image.row(y), 1/float32(len(s.Planes)), image.pix)
			clearAbove(unlit.row(y), image.pix, s.saturated)
			if channel == 0 {
				copy(v.trust.row(y), seen.pix)
			}
			vec.Mul(v.trust.row(y), v.trust.row(y), seen.pix)
		}
	})
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if method == MAP {
		v.image = mended(v.image, v.trust)
	} else {
		v.distrust(unlit)
	}
	v.noise = grain(v.image, v.trust.pix)
	v.focus()
	return v, ctx.Err()
}

// distrust mends lone broken pixels, and sets aside patches of them and the trails of lights. The
// camera clips and compresses such a trail, so it looks like a sharp line and argues for no blur.
func (v *view) distrust(unlit plane) {
	sound := screen(v.image, v.trust, anyBlur, nil)
	v.image = mended(v.image, sound)
	// A lone stuck pixel is no light.
	lights := unlit
	vec.Combine(lights.pix, -1, unlit.pix, 1, filled(unlit.w, unlit.h, 1).pix)
	vec.Mul(lights.pix, lights.pix, sound.pix)
	// More white than this is paper or sky, whose edges are the best there are.
	if vec.Sum(lights.pix) < 0.1*float64(len(lights.pix)) {
		lights.soften(6)
		clearAbove(v.trust.pix, lights.pix, 0)
		v.image = mended(v.image, v.trust)
	}
}

// focus finds the window whose trusted edges are strongest in the direction where they are weakest.
func (v *view) focus() {
	v.focusX, v.focusY = 0.5, 0.5
	if v.image.w*v.image.h <= windowSide*windowSide {
		return
	}
	const shrink, stride = 8, 6
	image, trust := v.scaled(1.0 / shrink)
	w, h := min(image.w-2, windowSide/shrink), min(image.h-1, windowSide/shrink)
	best, change := 0.0, make([]float32, w)
	for top := 0; top+h < image.h; top += stride {
		for left := 1; left+w < image.w; left += stride {
			weakest := math.Inf(1)
			for _, step := range [...]int{1, image.w - 1, image.w, image.w + 1} {
				strength := 0.0
				for i := top*image.w + left; i < (top+h)*image.w; i += image.w {
					vec.Sub(change, image.pix[i:], image.pix[i+step:])
					vec.Mul(change, change, trust.pix[i:])
					strength += vec.Dot(change, change)
				}
				weakest = min(weakest, strength)
			}
			if weakest > best {
				best, v.focusX, v.focusY = weakest, float64(2*left+w)/float64(2*image.w), float64(2*top+h)/float64(2*image.h)
			}
		}
	}
}

// scaled returns the whole picture and its trust at a scale of at most 1.
func (v *view) scaled(scale float64) (image, trust plane) {
	if scale == 1 {
		return v.image, v.trust
	}
	w, h := int(float64(v.image.w)*scale), int(float64(v.image.h)*scale)
	both := [...]plane{v.image, v.trust}
	parallel.For(len(both), func(_, i int) { both[i] = both[i].resampled(w, h, scale) })
	image, trust = both[0], both[1]
	// A pixel keeps some trust only if most of what it covers had it.
	vec.Scale(trust.pix, 4, trust.pix)
	vec.Shift(trust.pix, -2, trust.pix)
	vec.Clamp(trust.pix, trust.pix, 0, 1)
	return image, trust
}

// around returns the part of the scaled picture around the focus, of about side × side pixels at most.
func (v *view) around(scale float64, side int) (image, trust plane) {
	image, trust = v.scaled(scale)
	h := min(image.h, max(side, side*side/image.w))
	w := min(image.w, side*side/h)
	x := min(max(0, int(v.focusX*float64(image.w))-w/2), image.w-w)
	y := min(max(0, int(v.focusY*float64(image.h))-h/2), image.h-h)
	return image.crop(x, y, w, h), trust.crop(x, y, w, h)
}
