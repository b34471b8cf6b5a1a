package deblur

import (
	"math"

	"github.com/retrodict/retrodict/internal/kernel/fft"
	"github.com/retrodict/retrodict/internal/kernel/vec"
	"github.com/retrodict/retrodict/linop"
)

// likelihood says how well kernels explain one picture.
//
// A scene's power falls with frequency by a power law, at a level of its own in each direction, so the
// picture's gradients have the spectrum V = gain·(scene·(|H|² + ε) + noise). ε is the variance of the kernel's
// errors, and the gain of each ring of frequencies stands for what the camera did to scene and noise alike.
// The filter H*/(|H|·√V) whitens the gradients, and turns the kernel's phase back. What comes out, z, is taken
// as Gaussian with a variance that changes from place to place. With the filter's Jacobian, each pixel has
//
//	deviance = −2·log p(picture | kernel) = mean log V + mean log ⟨z²⟩ + constant,
//
// where ⟨z²⟩ is a local mean. The first term rewards a kernel whose zeros are those of the picture, and the
// second one that gathers each edge into one place. Neither leans toward no blur.
type likelihood struct {
	blur      *linop.Convolution
	plan      *fft.Plan
	transfer  fft.Spectrum
	gradients [2]fft.Spectrum
	// weight is how much each pixel counts, and pixels is its sum.
	weight plane
	pixels float64
	// unblurred is the deviance of no blur.
	unblurred float64

	roughness, shares []float32
	sector, ring      []uint8
	shapes            [len(falloffs)][]float32 // the spectra of a scene's gradients
	// picked is a sample of the bins, and measured the power of the gradients in each.
	picked   []int
	measured []float32

	power, variance []float32
	work            fft.Spectrum
	whitened, local plane
}

// falloffs are the powers of |D|² by which the spectrum of a scene's gradients may fall.
var falloffs = [...]float64{-0.25, 0, 0.25, 0.5}

const (
	// sectors is how many directions a scene's spectrum tells apart. They are narrow, or the spike that
	// upright walls put into it would pass for a streak in the kernel.
	sectors = 48
	// rings is about how many bands of frequency have a gain of their own.
	rings = 16
	// lensSoftness is the deviation, in pixels, of the blur that the edges of a sharp photograph have.
	// Without it that blur would be taken for part of the kernel.
	lensSoftness = 0.5
)

func newLikelihood(image, trust plane) *likelihood {
	l := &likelihood{blur: linop.NewConvolution(image.w, image.h)}
	l.plan, l.transfer = l.blur.Fourier()
	w, h, bins := l.blur.Width, l.blur.Height, l.plan.Bins()
	l.whitened, l.local, l.work = newPlane(w, h), newPlane(w, h), l.plan.NewSpectrum()
	l.power, l.variance = make([]float32, bins), make([]float32, bins)
	l.roughness, l.shares, l.sector = roughnessOf(l.plan), l.plan.Shares(), sectorsOf(l.plan, sectors)
	l.ring = make([]uint8, bins)
	across, down := frequenciesOf(l.plan)
	for i, x := range across { // Rings are narrower at low frequencies, where spectra change faster.
		l.ring[i] = uint8(rings / 2 * vec.Sqrt(vec.Sqrt(x*x+down[i]*down[i])))
	}
	for i := range l.shapes {
		l.shapes[i] = make([]float32, bins)
	}
	for i, r := range l.roughness {
		r += 1e-5
		root, soft := vec.Sqrt(vec.Sqrt(r)), float32(math.Exp(-lensSoftness*lensSoftness*float64(r)))
		l.shapes[0][i], l.shapes[1][i], l.shapes[2][i], l.shapes[3][i] = soft*root, soft, soft/root, soft/(root*root)
	}
	for i := range spread(bins, 9000) {
		if l.shares[i] > 0 && l.roughness[i] > 1e-9 {
			l.picked = append(l.picked, i)
		}
	}
	l.load(image, trust)
	l.unblurred = l.deviance(identity())
	return l
}

// load transforms the gradients of the picture, faded out at its borders and where it is not trusted.
func (l *likelihood) load(image, trust plane) {
	fade := trust.clone()
	// Around a clipped light lies the rest of its trail, which is bright and is no whole kernel.
	const steep = 8
	fade.soften(14)
	vec.Scale(fade.pix, steep, fade.pix)
	vec.Shift(fade.pix, 1-steep, fade.pix)
	vec.Clamp(fade.pix, fade.pix, 0, 1)
	fade.soften(7)
	vec.Mul(fade.pix, fade.pix, trust.pix)
	across, down := taper(image.w, min(16, image.w/4)), taper(image.h, min(16, image.h/4))
	across[image.w-1], down[image.h-1] = 0, 0 // They have no neighbour.
	for y, share := range down {
		vec.Mul(fade.row(y), fade.row(y), across)
		vec.Scale(fade.row(y), share, fade.row(y))
	}
	l.weight = fade.crop(0, 0, l.local.w, l.local.h)
	padded, slope := image.crop(0, 0, l.local.w, l.local.h), l.whitened.pix
	l.measured = make([]float32, len(l.picked))
	area := float32(vec.Dot(fade.pix, fade.pix)) + 1
	for axis, step := range [...]int{1, padded.w} {
		vec.Sub(slope[:len(slope)-step], padded.pix[step:], padded.pix)
		vec.Mul(slope, slope, l.weight.pix)
		l.gradients[axis] = l.plan.NewSpectrum()
		l.plan.Forward(l.gradients[axis], slope)
		l.gradients[axis].Power(l.power)
		for j, i := range l.picked {
			l.measured[j] += l.power[i] / area
		}
	}
	vec.Mul(l.weight.pix, l.weight.pix, l.weight.pix)
	l.pixels = float64(area)
}

// taper returns a window of n weights that rise from 0 to 1 over a ramp at either end.
func taper(n, ramp int) []float32 {
	window := make([]float32, n)
	for i := range window {
		t := min(1, (float64(min(i, n-1-i))+0.5)/float64(ramp))
		window[i] = float32(1-math.Cos(math.Pi*t)) / 2
	}
	return window
}

// deviance returns −2·log p(picture | kernel) for each pixel, up to a constant.
func (l *likelihood) deviance(kernel plane) float64 {
	l.blur.SetKernel(kernel.pix, kernel.w)
	l.transfer.Power(l.power)
	l.fitVariance(float32(vec.Dot(kernel.pix, kernel.pix)))
	deviance := weightedLogSum(l.variance, l.shares)
	whitener(l.power, l.variance)
	for _, gradient := range l.gradients {
		l.work.MulConj(gradient, l.transfer)
		l.work.Filter(l.power, l.work)
		z := l.whitened
		l.plan.Inverse(z.pix, l.work)
		vec.Mul(z.pix, z.pix, z.pix)
		z.softenWith(l.local.pix, 3)
		// Calm areas count little, since an inexact kernel leaves ripples there although it sharpens the edges.
		const floor = 2 // in means of z²
		vec.Shift(z.pix, float32(floor*vec.Sum(z.pix)/l.pixels)+1e-20, z.pix)
		deviance += weightedLogSum(z.pix, l.weight.pix) / l.pixels / 2
	}
	return deviance
}

// fitVariance sets V to the spectrum that suits the picture best under the current kernel, whose squared taps sum to energy.
func (l *likelihood) fitVariance(energy float32) {
	fit := spectrumFit{measured: l.measured, signal: make([]float32, len(l.picked)), noise: gathered(l.roughness, l.picked)}
	power, best, shape := gathered(l.power, l.picked), math.Inf(1), l.shapes[0]
	var scene, noise float64
	var tapError float32
	set := func(shape []float32, tapError float32) {
		vec.Shift(fit.signal, tapError, power)
		vec.Mul(fit.signal, fit.signal, gathered(shape, l.picked))
	}
	try := func(other []float32, e float32) {
		set(other, e)
		if s, n, deviance := fit.solve(); deviance < best {
			scene, noise, best, shape, tapError = s, n, deviance, other, e
		}
	}
	for _, other := range l.shapes {
		try(other, 0.02*energy)
	}
	for _, share := range [...]float32{0, 0.15, 0.7} {
		try(shape, share*energy)
	}
	set(shape, tapError)
	l.fitDirections(fit, shape, tapError, scene, noise)
}

// fitDirections gives each sector its level and each ring its gain, by multiplicative updates, and sets V.
func (l *likelihood) fitDirections(fit spectrumFit, shape []float32, tapError float32, scene, noise float64) {
	var levels [sectors]float32
	vec.Fill(levels[:], float32(scene))
	var gains [rings + 1]float32
	vec.Fill(gains[:], 1)
	for range 4 {
		var up, down [sectors]float32
		for j, i := range l.picked {
			s := l.sector[i]
			inverse := 1 / (levels[s]*fit.signal[j] + float32(noise)*fit.noise[j])
			up[s], down[s] = up[s]+fit.signal[j]*inverse*(l.measured[j]*inverse/gains[l.ring[i]]), down[s]+fit.signal[j]*inverse
		}
		for s := range levels {
			levels[s] *= (up[s]*levels[s] + 1) / (down[s]*levels[s] + 1)
		}
		var sum, count [rings + 1]float32
		for j, i := range l.picked {
			sum[l.ring[i]] += l.measured[j] / (levels[l.sector[i]]*fit.signal[j] + float32(noise)*fit.noise[j])
			count[l.ring[i]]++
		}
		for r := range gains {
			gains[r] = (sum[r] + 2) / (count[r] + 2)
		}
	}
	for i, s := range l.sector {
		l.variance[i] = gains[l.ring[i]] * (levels[s]*shape[i]*(l.power[i]+tapError) + float32(noise)*(l.roughness[i]+1e-5))
	}
}

func gathered(values []float32, indices []int) []float32 {
	picked := make([]float32, len(indices))
	for j, i := range indices {
		picked[j] = values[i]
	}
	return picked
}

// weightedLogSum returns Σ weight·log x for positive x. It reads the exponent off the bits, and the rest from a cubic.
func weightedLogSum(x, weight []float32) (sum float64) {
	for i, v := range x {
		bits := math.Float32bits(v)
		m := math.Float32frombits(bits&0x7fffff|0x3f800000) - 1
		sum += float64(weight[i] * (float32(int32(bits>>23)-127) + m*(1.4208645+m*(-0.5772507+m*0.1563862))))
	}
	return sum * math.Ln2
}
