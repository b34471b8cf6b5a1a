package deblur

import (
	"context"
	"math"

	"github.com/retrodict/retrodict/internal/kernel/vec"
)

// leeway is what the restoration knows about the errors of an estimated kernel. It is zero for a given one.
type leeway struct {
	spread   float64
	doubtful bool
	// trails says that the picture may have trails of lights, which the kernel is too far off to gather.
	trails bool
}

// shortSpread is the spread, in pixels, up to which the errors of a sound estimate are lost in the noise.
const shortSpread = 8

func leewayOf(best candidate, kernel, image plane) leeway {
	l := leeway{spread: spreadOf(kernel), doubtful: best.doubtful()}
	l.trails = l.doubtful && l.long() && brightOnDark(image, l.spread)
	return l
}

func (l leeway) long() bool { return l.spread > shortSpread }

// brightOnDark reports whether the details of a given size are skewed toward light, as lamps are and print is not.
func brightOnDark(image plane, size float64) bool {
	detail, squares := image.pooled(size).pix, make([]float32, len(image.pix))
	vec.Sub(detail, image.pix, detail)
	vec.Mul(squares, detail, detail)
	return vec.Dot(squares, detail) > 0
}

// band says where to measure the noise; see [canvas.measureNoise]. The errors of an estimate count as
// noise, and lie at frequencies that fall with its length.
func (l leeway) band() float64 {
	band := math.Pow(shortSpread/max(shortSpread, l.spread), 2)
	if l.doubtful {
		return band / 2
	}
	return band
}

// discountTrails adds the light that is left unexplained around each pixel to the variance of its noise.
// A trail that the kernel cannot gather into a point then fades as a whole, and does not ring.
func (r *restorer) discountTrails(sigma float64) {
	excess := r.residual
	vec.Clamp(excess.pix, excess.pix, 0, math.MaxFloat32)
	vec.Scale(excess.pix, float32(1/sigma), excess.pix)
	vec.Mul(excess.pix, excess.pix, r.noise.Trust)
	vec.Mul(excess.pix, excess.pix, excess.pix)
	excess.soften(3)
	vec.Shift(excess.pix, 1, excess.pix)
	vec.Div(r.noise.Weights, r.noise.Weights, excess.pix)
}

// calm takes out the ripples that the errors of a kernel leave beside strong edges. A sketch of flat
// areas and sharp edges has none, so they are the smooth and faint part of the scene's difference from it.
func (r *restorer) calm(ctx context.Context, kernelError float64) {
	const edgeCost = 10       // in variances of the error
	const share, reach = 2, 3 // of the light that the blur moves, and of the kernel's spread
	scene, l := r.sharp.clone(), levelOn(r.canvas, schedule{})
	r.updateResidual()
	l.complete()
	l.draw(ctx, edgeCost*kernelError*kernelError)
	// Ripples grow with the edges nearby, so texture far from any is safe.
	moved := r.newPlane()
	r.blur.Apply(moved.pix, r.sharp.pix)
	vec.Sub(moved.pix, moved.pix, r.sharp.pix)
	vec.Mul(moved.pix, moved.pix, moved.pix)
	ripples := r.residual
	for i, power := range moved.pooled(reach * r.leeway.spread).pix {
		most := share * vec.Sqrt(max(0, power))
		ripples.pix[i] = max(-most, min(most, scene.pix[i]-r.sharp.pix[i]))
	}
	ripples.soften(6)
	vec.Sub(r.sharp.pix, scene.pix, ripples.pix)
}
