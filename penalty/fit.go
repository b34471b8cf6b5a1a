package penalty

import "context"

// A fit is ‖y − Mx‖² over the readings outside one fold, or over all of them.
// It has scratch memory, so it serves one goroutine.
type fit interface {
	// descent sets dst = Mᵀ(y − Mx).
	descent(dst, x []float64)
	// descentAt is descent for the listed unknowns; it may leave the others as they were.
	descentAt(dst, x []float64, unknowns []int)
	// misfit returns ‖y − Mx‖², and heldOut the same for the fold left out.
	misfit(x []float64) float64
	heldOut(x []float64) float64
	// couplings sets dst[k] = (M·a)ᵀ(M·others[k]).
	couplings(dst []float64, a direction, others []direction)
	// freedom returns tr (I + BᵀB)⁻¹BᵀB for B = M·face: the degrees of freedom of a solution on that face.
	freedom(ctx context.Context, face []direction) (float64, error)
	// refine makes descent as exact near x as the rows of M allow, and reports whether it was less so.
	refine(ctx context.Context, x []float64) (bool, error)
	images
}

// images are vectors of the form M·z, each held in whatever way is cheapest for the fit.
type images interface {
	imageSize() int
	// image sets dst to M·x.
	image(dst, x []float64)
	// pullBack sets dst = Mᵀ·image.
	pullBack(dst, image []float64)
	// inner returns aᵀb, given also pulledB = Mᵀ·b.
	inner(a, b, pulledB []float64) float64
	// relax sets dst = (I + BBᵀ)⁻¹·image for B = M·face, given also pulled = Mᵀ·image.
	// It reports false when rounding made that impossible.
	relax(ctx context.Context, dst, image, pulled []float64, face []direction) (bool, error)
}

// folds say which readings are left out together. The zero value has none.
type folds struct {
	fold  []int
	count int
}

// noFold is the fold that a fit of all readings leaves out.
const noFold = -1
