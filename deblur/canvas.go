package deblur

import (
	"github.com/retrodict/retrodict/internal/edge"
	"github.com/retrodict/retrodict/internal/kernel/fft"
	"github.com/retrodict/retrodict/internal/kernel/vec"
	"github.com/retrodict/retrodict/linop"
)

// canvas is the model g = h∗u + e on a grid that is larger than the observed image. The rim is
// unobserved, so nothing is assumed about the scene beyond the borders.
type canvas struct {
	blur     *linop.Convolution
	plan     *fft.Plan
	transfer fft.Spectrum
	// power is |H|² and roughness is |D|², bin by bin; shares averages over bins.
	power, roughness, shares []float32
	spectrum                 fft.Spectrum // work space

	left, top       int // where the observed image lies
	observed, sharp plane
	residual        plane
	noise           *edge.Noise
}

// newCanvas returns a canvas of at least w × h, rim included.
func newCanvas(w, h int) *canvas {
	c := &canvas{blur: linop.NewConvolution(w, h)}
	c.plan, c.transfer = c.blur.Fourier()
	c.roughness, c.shares = roughnessOf(c.plan), c.plan.Shares()
	c.power, c.spectrum = make([]float32, c.plan.Bins()), c.plan.NewSpectrum()
	c.observed, c.sharp, c.residual = c.newPlane(), c.newPlane(), c.newPlane()
	c.noise = edge.NewNoise(len(c.sharp.pix), 1)
	c.noise.Dof = 30 // Edges are never fitted exactly, so only a gross error may cost weight.
	return c
}

func (c *canvas) newPlane() plane { return newPlane(c.blur.Width, c.blur.Height) }

func (c *canvas) asPlane(pix []float32) plane { return plane{c.blur.Width, c.blur.Height, pix} }

// load places in the middle an image, a first guess of the scene, and how far each pixel is trusted.
func (c *canvas) load(image, guess, trust plane) {
	c.left, c.top = (c.blur.Width-image.w)/2, (c.blur.Height-image.h)/2
	c.observed.paste(image, c.left, c.top)
	c.observed.bridge(c.left, c.top, image.w, image.h)
	clear(c.noise.Trust)
	c.asPlane(c.noise.Trust).paste(trust, c.left, c.top)
	copy(c.noise.Weights, c.noise.Trust)
	c.sharp.paste(guess, c.left, c.top)
	c.sharp.bridge(c.left, c.top, image.w, image.h)
}

// updateResidual sets residual = g − h∗u.
func (c *canvas) updateResidual() {
	c.blur.Apply(c.residual.pix, c.sharp.pix)
	vec.Sub(c.residual.pix, c.observed.pix, c.residual.pix)
}

// filter sets dst to src with each frequency multiplied by its gain.
func (c *canvas) filter(dst, src, gain []float32) {
	c.plan.Through(dst, src, c.spectrum, func(part fft.Spectrum, from int) { part.Filter(gain[from:], part) })
}
