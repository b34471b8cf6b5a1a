package deblur

import (
	"context"
	"math"

	"github.com/retrodict/retrodict/internal/edge"
	"github.com/retrodict/retrodict/internal/kernel/dct"
	"github.com/retrodict/retrodict/internal/kernel/fft"
	"github.com/retrodict/retrodict/internal/kernel/vec"
	"github.com/retrodict/retrodict/linop"
)

// model is the noise and the prior of one channel, on the working scale.
type model struct {
	sigma, weight float64
	// unabsorbed is the error of the kernel that sigma does not cover, up to as much again.
	unabsorbed float64
	// clean says that the kernel's error hardly shows in some tile. What shows in the others is then their own pattern.
	clean bool
}

// textbook is what the classical scheme assumes of every picture.
var textbook = model{sigma: 0.01, weight: 20}

// The prior and the weights are updated in rounds, each after some steps of conjugate gradients.
const rounds = 5

// solverSteps is their number. The last three gain a tenth of a decibel, which on a large picture is not worth their seconds.
func solverSteps(pixels int) int {
	if pixels > 4e6 {
		return 4
	}
	return 7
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
		sound = screen(image, seen, r.allowed)
	}
	r.load(image, mended(image, sound), seen)
	copy(r.seen, r.noise.Trust)
	r.asPlane(r.noise.Weights).paste(sound, r.left, r.top)
}

// run restores the open tile. What is 0 in the model is learned, and the whole model is returned.
func (r *restorer) run(ctx context.Context, m model) (model, error) {
	const quietest = 3e-4 // Below this, rounding and the error of any kernel take over.
	if m.sigma == 0 {
		// The highest band is the only one where a short blur leaves the noise bare.
		// Stars and fine patterns pass for noise in the spectrum, but they leave most pixels calm.
		most := max(0.01, 8*grain(r.sharp, r.seen))
		m.sigma = max(quietest, min(max(r.measureNoise(1), r.measureNoise(3)), most))
		if band := r.leeway.band(); band < 1 {
			// In a low band the scene leaks into the measure, hence the bound.
			bound := 4 * m.sigma
			if r.leeway.trails { // The largest errors are weighed down where they lie.
				bound /= 2
			}
			measured := r.measureNoise(band)
			m.clean = measured < 2*m.sigma
			m.sigma = max(textbook.sigma, m.sigma, min(measured, bound))
			if r.leeway.long() && !r.leeway.trails {
				m.unabsorbed = min(m.sigma, max(0, measured-m.sigma))
			}
		}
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
		if m.weight == 0 {
			r.prior.Learn(r.sharp.pix, certainty)
		} else {
			r.prior.Weight = m.weight
			r.prior.Adapt(r.sharp.pix, certainty)
		}
		if r.result.Method == Auto {
			r.updateResidual()
			r.weigh(sigma)
		}
	}
	m.weight = r.prior.Weight
	if r.result.Method == MAP {
		return m, nil
	}
	if err := r.polish(ctx, m); err != nil {
		return m, err
	}
	if m.unabsorbed > 0 && !m.clean {
		r.calm(ctx, m.unabsorbed)
	}
	return m, ctx.Err()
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
	return 2 * typical * fitted / (1 - fitted), err
}

// weigh sets each pixel's weight from its residual. A saturated pixel only says that the light was at
// least that bright, so it counts only while the prediction is darker.
func (r *restorer) weigh(sigma float64) {
	censor(r.noise.Trust, r.seen, r.observed.pix, r.residual.pix, r.source.saturated)
	forgive(r.residual.pix, r.observed.pix, float32(1/sigma))
	r.noise.Sigma = sigma
	r.noise.Adapt(r.residual.pix)
	if r.leeway.trails {
		r.discountTrails(sigma)
	}
}

// polish brings back the texture that total variation flattens. It alternates between shrinking the
// scene's local cosine transforms and a step back toward the data.
func (r *restorer) polish(ctx context.Context, m model) error {
	// The threshold falls through the geometric mean of the noise and a typical gradient.
	first, last := 2.8*math.Sqrt(m.sigma/m.weight), 1.1*math.Sqrt(m.sigma/m.weight)
	price := 2.2 * m.sigma * m.sigma // of a pixel's coefficients, in squared error
	const steps, rowStep = 12, 4     // Each step takes a quarter of the blocks, in turn.
	u := r.sharp.pix
	for step := range steps {
		if err := ctx.Err(); err != nil {
			return err
		}
		threshold := first * math.Pow(last/first, float64(step)/float64(steps-1))
		vec.Shift(r.gain, float32(price/(threshold*threshold)), r.power)
		r.denoiser.Shrink(u, u, float32(threshold), rowStep, step*3)
		vec.Clamp(u, u, r.source.lowest, math.MaxFloat32)
		r.updateResidual()
		clampedProduct(r.rhs, r.residual.pix, r.noise.Weights)
		r.plan.Through(r.rhs, r.rhs, r.spectrum, func(part fft.Spectrum, from int) {
			part.MulConj(part, r.transfer.From(from))
			vec.Div(part.Re, part.Re, r.gain[from:])
			vec.Div(part.Im, part.Im, r.gain[from:])
		})
		vec.Add(u, u, r.rhs)
	}
	r.denoiser.Shrink(u, u, float32(0.7*last), rowStep/2, 0)
	return nil
}
