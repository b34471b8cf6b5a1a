package deblur

import (
	"context"
	"math"

	"github.com/retrodict/retrodict/internal/edge"
	"github.com/retrodict/retrodict/internal/kernel/dct"
	"github.com/retrodict/retrodict/internal/kernel/fft"
	"github.com/retrodict/retrodict/internal/kernel/vec"
	"github.com/retrodict/retrodict/internal/order"
	"github.com/retrodict/retrodict/linop"
)

// model is the noise and the prior of one channel, on the working scale.
type model struct {
	noiseLaw
	// sigma is the deviation at the mean signal, and weight that of total variation.
	sigma, weight float64
}

// textbook is what the classical scheme assumes of every picture.
var textbook = model{noiseLaw: noiseLaw{base: 1e-4}, sigma: 0.01, weight: 20}

// stabilise sets dst to the scene on a scale where the noise is sigma everywhere.
func (m model) stabilise(dst, scene []float32) {
	stabilise(dst, scene, float32(math.Sqrt(m.base)/m.sigma), float32(m.growth/(m.sigma*m.sigma)))
}

func (m model) unstabilise(scene []float32) {
	unstabilise(scene, float32(math.Sqrt(m.base)/m.sigma), float32(m.growth/(m.sigma*m.sigma)))
}

// The prior and the weights are updated in rounds, each after some steps of conjugate gradients.
const rounds = 5

// solverSteps is their number. The last four gain a tenth of a decibel, which on a large picture is not worth their seconds.
func solverSteps(pixels int) int {
	if pixels > 4e6 {
		return 4
	}
	return 8
}

// restorer finds the scene behind one tile under a given kernel.
type restorer struct {
	*canvas
	*tiling
	allowed allowance

	prior                      *edge.Prior
	solver                     linop.CG[float32]
	denoiser                   *dct.Denoiser
	seen, precision, rhs, gain []float32
	// stop passes the frequencies that the kernel passes least, and keeps the height of a lone pixel.
	stop     []float32
	stopGain float32 // for the variance of white noise
}

// newRestorer returns a restorer for tiles of up to w × h.
func newRestorer(t *tiling, w, h int) *restorer {
	kernel := t.kernel
	// The denoiser's kernels work on whole vectors.
	width := fft.Size(w + kernel.w - 1)
	for width%16 != 0 {
		width = fft.Size(width + 1)
	}
	r := &restorer{canvas: newCanvas(width, h+kernel.h-1), tiling: t, allowed: allowanceOf(kernel)}
	r.blur.SetKernel(kernel.pix, kernel.w)
	r.transfer.Power(r.power)
	r.prior, r.denoiser = edge.NewPrior(r.sharp.w, r.sharp.h, 1), dct.New(r.sharp.w, r.sharp.h)
	r.seen, r.precision, r.rhs, r.gain = r.newPlane().pix, r.newPlane().pix, r.newPlane().pix, make([]float32, len(r.power))
	r.stop = make([]float32, len(r.power))
	vec.Div(r.stop, r.power, r.roughness)
	stopBand(r.stop, order.OfSorted(sample(r.stop), 0.25)+1e-7)
	vec.Scale(r.stop, float32(1/(vec.Dot(r.stop, r.shares)+1e-9)), r.stop)
	vec.Mul(r.gain, r.stop, r.stop)
	r.stopGain = float32(vec.Dot(r.gain, r.shares)) + 1e-9
	r.solver.Apply = func(dst, u []float32) {
		r.blur.Apply(dst, u)
		vec.Mul(dst, dst, r.precision)
		r.blur.Adjoint(dst, dst)
		r.prior.AddProduct(dst, u)
	}
	r.solver.Precondition = func(dst, residual []float32) { r.filter(dst, residual, r.gain) }
	r.solver.MaxIterations = solverSteps(t.source.w * t.source.h)
	return r
}

// open loads a part of one channel. Pixels that look broken start without weight.
func (r *restorer) open(channel int, part window) {
	image, seen := r.source.read(channel, part)
	sound := seen
	if r.result.Method == Auto {
		sound = screen(image, seen, r.allowed, func(sound plane) []float32 { return r.unexplained(image, seen, sound) })
	}
	r.load(image, mended(image, sound), seen)
	copy(r.seen, r.noise.Trust)
	r.asPlane(r.noise.Weights).paste(sound, r.left, r.top)
}

// run restores the open tile. What is 0 in the model is learned, and the whole model is returned.
func (r *restorer) run(ctx context.Context, m model) (model, error) {
	if m.sigma == 0 {
		m = r.measure()
	}
	m, err := r.fit(ctx, m)
	if err != nil || r.emission || r.result.Method == MAP {
		return m, err
	}
	return m, r.polish(ctx, m)
}

// fit finds the scene and the pixels' weights under the prior.
func (r *restorer) fit(ctx context.Context, m model) (model, error) {
	if r.emission {
		return m, r.emit(ctx, m)
	}
	const typicalSlope = 0.05
	r.prior.Reset(typicalSlope)
	for round := range rounds {
		// The noise starts high, so that the rim settles and outliers show before they are fitted.
		sigma := m.sigma * math.Pow(max(2, textbook.sigma/m.sigma), max(0, 1-float64(round)/float64(rounds-2)))
		certainty, err := r.solve(ctx, sigma)
		if err != nil {
			return m, err
		}
		if m.stabilise(r.rhs, r.sharp.pix); m.weight == 0 {
			r.prior.Learn(r.rhs, certainty)
		} else {
			r.prior.Weight = m.weight
			r.prior.Adapt(r.rhs, certainty)
		}
		if r.result.Method == Auto {
			r.updateResidual()
			r.weigh(m, sigma/m.sigma)
		}
	}
	m.weight = r.prior.Weight
	return m, nil
}

// solve moves the scene toward its posterior mean. It returns the precision that the data give a
// gradient, taken from the nearest model that is the same everywhere, which also preconditions.
func (r *restorer) solve(ctx context.Context, sigma float64) (certainty float64, err error) {
	typical := math.Pow((1+sumRoots(r.prior.Precisions(), r.seen))/(1+vec.Sum(r.seen)), 2)
	fitted := min(0.999, wiener(r.gain, r.power, r.roughness, r.shares, float32(typical*sigma*sigma)))
	vec.Scale(r.precision, float32(1/(sigma*sigma)), r.noise.Weights)
	vec.Mul(r.rhs, r.precision, r.observed.pix)
	r.blur.Adjoint(r.rhs, r.rhs)
	_, _, err = r.solver.Solve(ctx, r.sharp.pix, r.rhs)
	return 8 * typical * fitted / (1 - fitted), err
}

// weigh sets each pixel's weight from its residual. A saturated pixel only says that the light was at
// least that bright, so it counts only while the prediction is darker.
func (r *restorer) weigh(m model, inflation float64) {
	censor(r.noise.Trust, r.seen, r.observed.pix, r.residual.pix, r.source.saturated)
	// An error that the trusted neighbours share is light that is not fitted yet, such as a star's, and no outlier.
	shared, variance := r.asPlane(r.rhs), r.precision
	clampedProduct(shared.pix, r.residual.pix, r.noise.Weights)
	vec.Mul(shared.pix, shared.pix, shared.pix)
	shared.softenWith(variance, 2)
	vec.Sub(variance, r.observed.pix, r.residual.pix)
	m.variances(variance, variance)
	vec.Combine(variance, float32(inflation*inflation), variance, 0.5, shared.pix)
	squareRoot(variance, variance)
	vec.Div(r.residual.pix, r.residual.pix, variance)
	r.noise.Sigma = 1
	r.noise.Adapt(r.residual.pix)
}

// polish brings back the texture that total variation flattens. It alternates between shrinking the
// scene's local cosine transforms and a step back toward the data.
func (r *restorer) polish(ctx context.Context, m model) error {
	// The threshold falls through the geometric mean of the noise and a typical gradient.
	first, last := 2.8*math.Sqrt(m.sigma/m.weight), 1.3*math.Sqrt(m.sigma/m.weight)
	price := 1.8 * m.sigma * m.sigma // of a pixel's coefficients, in squared error
	const steps, rowStep = 12, 4     // Each step takes a quarter of the blocks, in turn.
	u := r.sharp.pix
	m.stabilise(r.precision, u)
	shrink := func(threshold float64, rowStep, phase int) {
		m.stabilise(u, u)
		r.denoiser.Shrink(u, u, float32(threshold), rowStep, phase)
		m.unstabilise(u)
		vec.Clamp(u, u, r.source.lowest, math.MaxFloat32)
	}
	for step := range steps {
		if err := ctx.Err(); err != nil {
			return err
		}
		threshold := first * math.Pow(last/first, float64(step)/float64(steps-1))
		vec.Shift(r.gain, float32(price/(threshold*threshold)), r.power)
		shrink(threshold, rowStep, step*3)
		r.updateResidual()
		clampedProduct(r.rhs, r.residual.pix, r.noise.Weights)
		r.plan.Through(r.rhs, r.rhs, r.spectrum, func(part fft.Spectrum, from int) {
			part.MulConj(part, r.transfer.From(from))
			vec.Div(part.Re, part.Re, r.gain[from:])
			vec.Div(part.Im, part.Im, r.gain[from:])
		})
		vec.Add(u, u, r.rhs)
	}
	// The two estimates err in different places, so a little of the first helps the second.
	m.stabilise(u, u)
	vec.Combine(u, 0.8, u, 0.2, r.precision)
	m.unstabilise(u)
	shrink(0.4*last, rowStep/2, 0)
	return nil
}
