package deblur

import (
	"context"
	"math"

	"github.com/retrodict/retrodict/internal/kernel/vec"
	"github.com/retrodict/retrodict/internal/order"
)

// emitter finds a scene of points and filaments, u = background + ψ². No light lies below the background,
// which resolves what a linear filter cannot. Like Good's roughness, the prior asks for a smooth ψ:
//
//	β·Σ local·(Rψ)², with R = L + steepness·L², the Laplacian L, and local = 1/√(light + noise).
type emitter struct {
	*restorer
	background float32
	stiffness  float32   // β
	local      []float32 // 1 where the light is typical
	spectrum   []float32 // |R|²
	scratch    []float32
}

const steepness = 0.3

// emit restores the open tile. Each round updates the noise, the weights and β, and then ψ.
func (r *restorer) emit(ctx context.Context, m model) error {
	const steps = 12
	e := &emitter{restorer: r, local: r.newPlane().pix, scratch: r.newPlane().pix, spectrum: make([]float32, len(r.roughness))}
	for i, l := range r.roughness {
		e.spectrum[i] = l * l * (1 + steepness*l) * (1 + steepness*l)
	}
	// light is the blurred scene, which sets each pixel's noise.
	root, light, scaling := r.newPlane().pix, r.sharp.clone(), r.newPlane().pix
	light.soften(2)
	smooth := light.clone()
	smooth.soften(8)
	// The background is the common level, unless a part of the picture is darker by more than the noise.
	levels := sample(smooth.pix)
	darkest, common := order.OfSorted(levels, 0.005), order.OfSorted(levels, 0.3)
	e.background = max(r.source.lowest, min(common, darkest+float32(m.deviationAt(common))))
	noise := float32(m.deviationAt(e.background))
	r.blur.Adjoint(root, light.pix)
	vec.Shift(root, -e.background, root)
	vec.Clamp(root, root, noise/8, math.MaxFloat32)
	squareRoot(root, root)
	descent := newLBFGS(len(root))
	for round := range rounds {
		m.variances(scaling, light.pix)
		vec.Div(r.precision, r.noise.Weights, scaling)
		vec.Shift(light.pix, -e.background, light.pix)
		vec.Clamp(light.pix, light.pix, 0, math.MaxFloat32)
		e.learn(root, light.pix, noise)
		// The curvature along ψ is about Hᵀ(light/variance), as in Richardson and Lucy's iteration.
		vec.Shift(light.pix, 2*noise, light.pix)
		vec.Div(scaling, light.pix, scaling)
		r.blur.Adjoint(scaling, scaling)
		inverseRoot(scaling, 0)
		vec.Mul(scaling, scaling, scaling)
		if err := descent.minimise(ctx, e.objective, root, scaling, steps); err != nil {
			return err
		}
		vec.Mul(r.sharp.pix, root, root)
		vec.Shift(r.sharp.pix, e.background, r.sharp.pix)
		r.updateResidual()
		vec.Sub(light.pix, r.observed.pix, r.residual.pix)
		if round > 0 { // Light that is not fitted yet passes for noise, so the law may only fall.
			clampedProduct(r.rhs, r.residual.pix, r.noise.Weights)
			law, _ := r.measureLaw(r.rhs, light.pix)
			m.base, m.growth = max(leastVariance, min(m.base, law.base)), min(m.growth, law.growth)
		}
		r.weigh(m, 1)
	}
	return nil
}

// learn sets the local weights, and moves β to MacKay's estimate: the number of pixels that the data
// determine, over twice the roughness. The mode is smoother than the mean, so only a share of that is taken.
func (e *emitter) learn(root, light []float32, noise float32) {
	const share = 0.45
	vec.Mul(e.local, root, root)
	e.asPlane(e.local).softenWith(e.scratch, 2)
	inverseRoot(e.local, noise)
	// The data's curvature along ψ is 4·light·precision·|H|². It is taken to be its typical value where there is light.
	vec.Mul(e.scratch, light, e.precision)
	total := vec.Sum(e.scratch) + 1e-20
	typical := vec.Dot(e.scratch, e.scratch)/total + 1e-20
	vec.Scale(e.local, float32(total/(vec.Dot(e.scratch, e.local)+1e-20)), e.local)
	roughness := e.addRoughness(e.scratch, root, 1) + 1e-20
	if e.stiffness == 0 {
		e.stiffness = float32(0.01 * typical)
	}
	for range 3 {
		determined := total / typical * wiener(e.gain, e.power, e.spectrum, e.shares, e.stiffness/float32(2*typical)+1e-9)
		e.stiffness = float32(min(typical, share*determined/(2*roughness)))
	}
}

// objective returns ½Σ precision·(g − h∗u)² plus the prior's penalty, and sets its gradient.
func (e *emitter) objective(gradient, root []float32) float64 {
	residual := e.residual.pix
	vec.Mul(residual, root, root)
	e.blur.Apply(residual, residual)
	misfit := weighResidual(residual, e.observed.pix, e.precision, e.background)
	e.blur.Adjoint(gradient, residual)
	vec.Mul(gradient, gradient, root)
	return misfit/2 + e.addRoughness(gradient, root, e.stiffness)
}

// addRoughness returns weight·Σ local·(Rψ)², and adds its gradient.
func (e *emitter) addRoughness(gradient, root []float32, weight float32) float64 {
	w, n, rough, spare := e.sharp.w, len(root), e.rhs, e.residual.pix
	// addLaplacian sets dst = keep·x + gain·Lx, where L leaves out the first and the last row.
	addLaplacian := func(dst, x []float32, keep, gain float32) {
		vec.Scale(dst[:w], keep, x)
		vec.Scale(dst[n-w:], keep, x[n-w:])
		laplacian(dst[w:n-w], x[w:], x[w-1:], x[w+1:], x, x[2*w:], keep, gain)
	}
	addLaplacian(spare, root, 0, 1)
	addLaplacian(rough, spare, 1, steepness)
	vec.Mul(spare, rough, e.local)
	sum := vec.Dot(spare, rough)
	addLaplacian(rough, spare, 1, steepness)
	addLaplacian(spare, rough, 0, 1)
	vec.Axpy(gradient, 2*weight, spare)
	return float64(weight) * sum
}
