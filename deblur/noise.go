package deblur

import (
	"math"

	"github.com/retrodict/retrodict/internal/edge"
	"github.com/retrodict/retrodict/internal/kernel/vec"
)

// noiseLaw is noise that grows with the signal, as that of photons does. On the working scale, where the
// darkest parts of the picture are near 0, its variance is base + growth·max(0, signal).
type noiseLaw struct{ base, growth float64 }

func (n noiseLaw) deviationAt(signal float32) float64 {
	return math.Sqrt(n.base + n.growth*float64(max(0, signal)))
}

func (n noiseLaw) variances(dst, signal []float32) {
	variances(dst, signal, float32(n.base), float32(n.growth))
}

// quietest is the least deviation. Below it, rounding and the error of any kernel take over.
const quietest = 3e-4

// leastVariance keeps the precisions of points and filaments finite where there is no light at all.
const leastVariance = 1e-12

// measureLaw fits the law to what a noisy image holds at the frequencies that the kernel passes least.
// It also returns the mean signal.
func (r *restorer) measureLaw(noisy, signal []float32) (law noiseLaw, mean float32) {
	seen := r.noise.Weights
	r.filter(r.rhs, noisy, r.stop)
	var fit spectrumFit
	for i := range spread(len(seen), 4*sampleSize) {
		if e := r.rhs[i]; seen[i] > 0.5 {
			fit.measured, fit.signal, fit.noise = append(fit.measured, e*e/r.stopGain), append(fit.signal, max(0, signal[i])), append(fit.noise, 1)
		}
	}
	limit := make([]float32, len(fit.measured))
	for range 2 { // The second fit is without outliers.
		law.growth, law.base, _ = fit.solve()
		law.variances(limit, fit.signal)
		vec.Scale(limit, 9, limit)
		lower(fit.measured, limit)
	}
	return law, float32(vec.Sum(fit.signal) / float64(max(1, len(fit.signal))))
}

// measureNoise returns the deviation of the noise in the loaded image, under the canvas's kernel.
//
// The spectrum of a scene falls as a power law, so what the image holds where the kernel passes
// little is noise, or error of the kernel, which does the same harm. Cameras and JPEG smooth their
// noise, so it is measured at middle frequencies too.
func (c *canvas) measureNoise(spread float64) float64 {
	faded := c.residual
	w, h := faded.w-2*c.left, faded.h-2*c.top
	across, down := make([]float32, faded.w), make([]float32, faded.h)
	copy(across[c.left:], taper(w, max(1, w/8)))
	copy(down[c.top:], taper(h, max(1, h/8)))
	vec.Shift(faded.pix, -float32(vec.Sum(c.sharp.pix)/float64(len(faded.pix))), c.sharp.pix)
	for y, weight := range down {
		vec.Mul(faded.row(y), faded.row(y), across)
		vec.Scale(faded.row(y), weight/float32(math.Sqrt(vec.Dot(across, across)*vec.Dot(down, down))), faded.row(y))
	}
	c.plan.Forward(c.spectrum, faded.pix)
	// The highest band is the only one where a short blur leaves the noise bare.
	sigma := max(c.noiseInBand(1), c.noiseInBand(3))
	// The errors of a kernel lie at frequencies that fall with its length. The scene leaks into them, hence the bound.
	const short = 10 // pixels of spread
	if spread > short {
		sigma = min(max(sigma, c.noiseInBand(short*short/(spread*spread))), 3*sigma)
	}
	return sigma
}

// noiseInBand fits the scene and the noise to the bins of the work spectrum whose |D|² is near a value.
func (c *canvas) noiseInBand(band float64) float64 {
	const low, high, wanted = 0.8, 2.5, 3000
	var fit spectrumFit
	var steeper []float32
	// The band holds about an eighth of its width of all bins.
	for i := range spread(len(c.power), int(wanted*8/(band*(high-low)))) {
		if r := c.roughness[i]; c.shares[i] > 0 && float64(r) > band*low && float64(r) < band*high {
			re, im := c.spectrum.Re[i], c.spectrum.Im[i]
			fit.measured, fit.noise = append(fit.measured, re*re+im*im), append(fit.noise, 1)
			fit.signal, steeper = append(fit.signal, c.power[i]/vec.Sqrt(r)), append(steeper, 1/vec.Sqrt(r))
		}
	}
	best, least := 0.0, math.Inf(1)
	for range 4 { // The scene may fall as |D| to the power of −1 to −4.
		if _, variance, deviance := fit.solve(); deviance < least {
			best, least = variance, deviance
		}
		vec.Mul(fit.signal, fit.signal, steeper)
	}
	return math.Sqrt(best)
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

// measure returns the noise of the open tile.
func (r *restorer) measure() model {
	smooth := r.sharp.clone()
	smooth.soften(2)
	law, mean := r.measureLaw(r.sharp.pix, smooth.pix)
	if r.emission {
		// Bright points leak into the measure until they are fitted.
		if calm := grain(r.sharp, r.seen); calm > 0 {
			law.base = min(law.base, calm*calm)
		}
		law.base = max(law.base, leastVariance)
		law.growth = min(law.growth, math.Sqrt(law.base))
		return model{noiseLaw: law, sigma: law.deviationAt(mean)}
	}
	// Fine patterns pass for noise in the spectrum, but they leave most pixels calm.
	sigma := max(quietest, min(r.measureNoise(spreadOf(r.kernel)), max(0.01, 8*grain(r.sharp, r.seen))))
	law.base += 0.03 * law.growth * float64(mean) // Bright noise leaks into the dark.
	// What the middle frequencies hold beyond the law is error of the kernel, which does not follow the signal.
	law.base += max(0, sigma*sigma-math.Pow(law.deviationAt(mean), 2))
	gain := math.Pow(sigma/law.deviationAt(mean), 2)
	return model{noiseLaw: noiseLaw{gain * law.base, gain * law.growth}, sigma: sigma}
}
