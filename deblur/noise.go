package deblur

import (
	"math"

	"github.com/retrodict/retrodict/internal/edge"
	"github.com/retrodict/retrodict/internal/kernel/vec"
)

// bin is one frequency of the observed image.
type bin struct {
	power  float64 // measured, for each pixel
	signal float64 // what a natural scene has left after the blur, up to a factor
}

// measureNoise returns the deviation of the noise in the loaded image, under the canvas's kernel.
//
// The spectrum of a scene falls as a power law, so what the image holds where the kernel passes
// little is noise, or error of the kernel, which does the same harm. Cameras and JPEG smooth their
// noise, so it is measured at middle frequencies, and band scales their |D|².
func (c *canvas) measureNoise(band float64) float64 {
	const low, high, falloff = 0.8, 2.5, 1.3
	_, noise := fitSpectrum(c.periodogram(c.sharp, band*low, band*high, falloff))
	return math.Sqrt(noise)
}

// grain returns the deviation of the finest diagonal detail of the trusted pixels. It is that of the
// noise if the noise is white, and less if it was smoothed.
func grain(image plane, trust []float32) float64 {
	var diagonals []float32
	for i := range spread(len(image.pix)-image.w-1, sampleSize) {
		if p := image.pix[i:]; trust[i] > 0 {
			diagonals = append(diagonals, (p[0]-p[1]-p[image.w]+p[image.w+1])/2)
		}
	}
	return edge.Deviation(diagonals)
}

// periodogram returns a sample of the bins of an image on the canvas, which is faded out at its
// borders: those where |D|² lies between low and high. A scene's power is taken to fall as |D|² to the
// power of −falloff.
func (c *canvas) periodogram(image plane, low, high, falloff float64) []bin {
	fade := func(n, margin int) []float32 {
		window, inner := make([]float32, n), n-2*margin
		for i := range inner {
			t := min(1, 8*(float64(min(i, inner-1-i))+0.5)/float64(inner))
			window[margin+i] = float32(1-math.Cos(math.Pi*t)) / 2
		}
		return window
	}
	faded := c.residual
	across, down := fade(faded.w, c.left), fade(faded.h, c.top)
	vec.Shift(faded.pix, -float32(vec.Sum(image.pix)/float64(len(faded.pix))), image.pix)
	for y, weight := range down {
		vec.Mul(faded.row(y), faded.row(y), across)
		vec.Scale(faded.row(y), weight, faded.row(y))
	}
	c.plan.Forward(c.spectrum, faded.pix)
	area := vec.Dot(across, across) * vec.Dot(down, down)
	var bins []bin
	const wanted = 3000 // The band holds about (high − low)/8 of all bins.
	for i := range spread(len(c.power), int(wanted*8/(high-low))) {
		if roughness := float64(c.roughness[i]); c.shares[i] > 0 && roughness > low && roughness < high {
			re, im := float64(c.spectrum.Re[i]), float64(c.spectrum.Im[i])
			bins = append(bins, bin{(re*re + im*im) / area, float64(c.power[i]) * math.Pow(roughness, -falloff)})
		}
	}
	return bins
}

// fitSpectrum fits power ≈ scene·signal + noise by maximum likelihood, with multiplicative updates.
func fitSpectrum(bins []bin) (scene, noise float64) {
	const tiny = 1e-20
	scene, noise = 1e-3, 1e-5
	for range 25 {
		sceneUp, sceneDown, noiseUp, noiseDown := 0.0, tiny, 0.0, tiny
		for _, b := range bins {
			inverse := 1 / (scene*b.signal + noise)
			ratio := b.power * inverse * inverse
			sceneUp, sceneDown = sceneUp+b.signal*ratio, sceneDown+b.signal*inverse
			noiseUp, noiseDown = noiseUp+ratio, noiseDown+inverse
		}
		scene, noise = scene*sceneUp/sceneDown+tiny, noise*noiseUp/noiseDown+tiny
	}
	return scene, noise
}

// surprise returns the mean negative log-likelihood of the observed image's spectrum, if it is that of a
// natural scene under the canvas's kernel.
func (c *canvas) surprise() (mean float64) {
	const low, high, falloff = 0.02, 1, 1.2
	bins := c.periodogram(c.observed, low, high, falloff)
	scene, noise := fitSpectrum(bins)
	for _, b := range bins {
		expected := scene*b.signal + noise
		mean += (math.Log(expected) + b.power/expected) / float64(len(bins))
	}
	return mean
}
