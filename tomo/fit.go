package tomo

import (
	"context"
	"math"
	"math/rand/v2"

	"github.com/retrodict/retrodict/internal/edge/contour"
	"github.com/retrodict/retrodict/internal/kernel/vec"
	"github.com/retrodict/retrodict/linop"
)

// fit is the image on one grid, with the noise and the prior that go with it. Each round fits those two to the image,
// and then moves the image by conjugate gradients on (AᵀWA + Λ)·step = force, with the pixels at a bound held still.
type fit struct {
	data      *readings
	projector *linop.Projector
	noise     *noise
	prior     *contour.Prior
	// materials and hardening are nil unless the object has few levels.
	materials *materials
	hardening *hardening
	// offsets is nil where none are learned.
	offsets *offsets
	// toeplitz is nil where the products are exact.
	toeplitz *toeplitz
	solver   linop.CG[float32]
	// atOrigin says that the solver's next product is that of its start, which is zero.
	atOrigin bool
	// pixelNoise is the deviation of a pixel if all others were known.
	pixelNoise float64
	priorScale float64
	// coldMisfit is the misfit of the first image on this grid, in the user's units.
	coldMisfit float64

	image, previous, force, step, inverseDiagonal []float32
	residual, weighted                            []float32
}

// newFit starts from the fit on a coarser grid, or else from an empty image.
func newFit(ctx context.Context, s stage, coarser *fit) (*fit, error) {
	data := s.data
	projector, err := newProjector(ctx, data.Geometry)
	if err != nil {
		return nil, err
	}
	f := &fit{data: data, priorScale: s.priorScale, projector: projector, noise: newNoise(data), prior: contour.NewPrior(data.Size, data.Size),
		residual: make([]float32, len(data.values)), weighted: make([]float32, len(data.values))}
	for _, field := range []*[]float32{&f.image, &f.previous, &f.force, &f.step, &f.inverseDiagonal} {
		*field = make([]float32, data.Size*data.Size)
	}
	f.solver = linop.CG[float32]{Apply: f.product, MaxIterations: s.steps,
		Precondition: func(dst, r []float32) { vec.Mul(dst, r, f.inverseDiagonal) }}
	if f.toeplitz = newToeplitz(data.Geometry); !s.trial {
		f.offsets = newOffsets(data)
	}
	if coarser != nil {
		enlarge(f.image, data.Size, coarser.image, coarser.data.Size)
	}
	return f, nil
}

// bind makes the image prefer the levels of m.
func (f *fit) bind(m *materials) {
	f.materials, f.hardening, m.waiting = m, newHardening(f.data), settlingRounds
	// The hardening is no convolution. In limited views, the misfit of levels that are still wrong would pass for offsets.
	if f.toeplitz = nil; !allAround(f.data.Geometry) {
		f.offsets = nil
	}
	if f.data.freeNoise > 0 {
		// The misfit under wrong levels is no noise. Taken for noise, it would hide that they are wrong.
		f.noise.most = 2 * f.data.freeNoise
	}
}

func (f *fit) ceiling() float32 {
	if f.materials == nil {
		return math.MaxFloat32
	}
	return f.materials.top()
}

// measure updates the residual.
func (f *fit) measure() {
	f.projector.Apply(f.residual, f.image)
	if f.toeplitz != nil && !f.toeplitz.calibrate(f.image, f.residual, f.noise.Trust, f.force, f.noise.Sigma) {
		f.toeplitz = nil
		copy(f.previous, f.image)
		f.projector.Apply(f.residual, f.image)
	}
	vec.Sub(f.residual, f.data.values, f.residual)
	f.offsets.shift(f.residual, -1)
	// On coarser grids a free β also takes up the misfit of levels that are still wrong, which lets the shapes form.
	if f.data.finest() {
		f.hardening.detect(f.residual)
	}
	f.hardening.remove(f.residual)
}

// weightedMisfit is the size of the residual, in which bad readings have little say.
func (f *fit) weightedMisfit() float64 {
	vec.Mul(f.weighted, f.residual, f.noise.Weights)
	return f.noise.Sigma * math.Sqrt(vec.Dot(f.weighted, f.residual))
}

// improve runs one round, and returns the length of its step, as a share of the image's.
func (f *fit) improve(ctx context.Context, r round) (change float64, err error) {
	extrapolate(f.image, f.previous, r.momentum, f.ceiling())
	f.measure()
	if f.coldMisfit == 0 {
		f.coldMisfit = f.data.rootMeanSquare(f.residual) * f.data.unit
	}
	f.noise.learn(f.data.values, f.residual, r.trend)
	f.noise.weigh(f.residual, r.strict)
	if r.trend {
		f.noise.learnColour(f.data, f.residual)
		if f.toeplitz != nil {
			f.toeplitz.weigh(f.projector, f.noise.Trust, f.data.observed)
		}
	}
	// The weights came from the residual without the offsets, which are now found anew.
	f.offsets.shift(f.residual, 1)
	f.offsets.learn(f.residual, f.noise.Weights)
	f.offsets.remove(f.residual, f.noise.Weights)
	f.hardening.reweigh(f.noise.Weights)
	f.hardening.remove(f.residual)
	f.learnPrior(r.loose)

	vec.Mul(f.weighted, f.residual, f.noise.Weights)
	f.projector.Adjoint(f.force, f.weighted)
	resistance := f.step
	clear(resistance)
	f.prior.AddProduct(resistance, f.image)
	// The data couple each pixel to many, so their diagonal understates them.
	stiffness := 4 / (f.pixelNoise * f.pixelNoise)
	if f.materials != nil {
		f.materials.learn(f.image, f.force, resistance, f.prior.Precisions())
		stiffness += f.materials.attract(f.force, f.image, r.pull*f.prior.Weight)
	}
	vec.Sub(f.force, f.force, resistance)
	vec.Fill(f.inverseDiagonal, float32(stiffness))
	f.prior.AddDiagonal(f.inverseDiagonal)
	release(f.inverseDiagonal, f.image, f.force, f.ceiling())

	if err := f.solve(ctx); err != nil {
		return 0, err
	}
	vec.Add(f.image, f.image, f.step)
	vec.Clamp(f.image, f.image, 0, f.ceiling())
	vec.Sub(f.step, f.image, f.previous)
	change = math.Sqrt(vec.Dot(f.step, f.step) / max(vec.Dot(f.image, f.image), math.SmallestNonzeroFloat32))
	if r.probe {
		err = f.countFreedom(ctx)
	}
	return change, err
}

// learnPrior sets the weight of total variation from the noise and the image. One over the noise of a pixel just flattens
// what noise alone would raise. The prior's own estimate, one over the image's mean slope, has a quarter of the say.
// The evidence and generalised cross-validation both choose a weight several times too small, and leave noise in the image.
func (f *fit) learnPrior(loose bool) {
	// usualSlope is the mean slope, in units of that noise, at which the two agree. Slopes below flat, in those units too, count as none.
	// Noise alone leaves slopes up to about noiseSlope.
	const usualSlope, noiseSlope = 0.2, 0.1
	flat := 0.004
	f.pixelNoise = f.noise.Sigma / math.Sqrt(f.data.exposure())
	f.prior.Weight = f.priorScale / f.pixelNoise
	if f.materials == nil {
		down := f.step[f.data.Size:]
		vec.Sub(down, f.image[f.data.Size:], f.image)
		slope := sumOfLengths(down, f.image, f.image[1:]) / float64(len(f.image)) / f.pixelNoise
		f.prior.Weight *= math.Pow(min(max(usualSlope/slope, 0.1), 10), 0.25) * f.noise.colour
		f.prior.Faint = noiseSlope * f.pixelNoise * f.noise.colour
	}
	if loose || f.materials != nil && !f.data.finest() {
		flat = 0.05 // Shapes that are still moving must not freeze.
	}
	f.prior.Adapt(f.image, math.Pow(flat*f.pixelNoise, -2))
}

// solve sets step to the response to force.
func (f *fit) solve(ctx context.Context) error {
	clear(f.step)
	f.atOrigin = true
	_, _, err := f.solver.Solve(ctx, f.step, f.force)
	return err
}

func (f *fit) product(dst, u []float32) {
	if f.atOrigin {
		f.atOrigin = false
		clear(dst)
		return
	}
	if f.toeplitz != nil {
		f.toeplitz.apply(dst, u, 1/(f.noise.Sigma*f.noise.Sigma))
	} else {
		f.projector.Apply(f.weighted, u)
		f.offsets.project(f.weighted, f.noise.Weights)
		f.hardening.remove(f.weighted)
		vec.Mul(f.weighted, f.weighted, f.noise.Weights)
		f.projector.Adjoint(dst, f.weighted)
	}
	f.prior.AddProduct(dst, u)
	if f.materials != nil {
		vec.Axpy(dst, f.materials.precision, u)
	}
}

// countFreedom measures what share of pure noise the image would absorb, by Hutchinson's estimate of a trace.
// The residual understates the noise by that share.
func (f *fit) countFreedom(ctx context.Context) error {
	rng := rand.New(rand.NewPCG(1, 1))
	for _, view := range sortedViews(f.data.Angles) {
		for i := view * f.data.Detectors; i < (view+1)*f.data.Detectors; i++ {
			f.weighted[i] = vec.Sqrt(f.noise.Weights[i]) * float32(2*int(rng.Uint32()&1)-1)
		}
	}
	f.projector.Adjoint(f.force, f.weighted)
	if err := f.solve(ctx); err != nil {
		return err
	}
	f.noise.fitted = min(max(vec.Dot(f.step, f.force)/max(1, vec.Sum(f.data.observed)), 0), 0.75)
	return nil
}
