// Package edge has the two models that image restoration shares: a prior that smooths an image but
// keeps its edges, and noise in which bad data are weighed down.
//
// Both are Gaussians with a precision for each pixel or datum, so a restoration alternates between
// their updates and a few conjugate-gradient steps on
//
//	(AᵀΓA/σ² + DᵀΛD) u = AᵀΓy/σ²,
//
// where Γ is [Noise.Weights], σ is [Noise.Sigma] and DᵀΛD is [Prior.AddProduct].
package edge

import (
	"github.com/retrodict/retrodict/internal/kernel/vec"
	"github.com/retrodict/retrodict/linop"
)

// Prior is total variation, p(u) ∝ θᴺ·exp(−θ·Σ|Du|), in its variational form: the gradient at each
// pixel is Gaussian with the precision λ = θ/√⟨|Du|²⟩.
type Prior struct {
	// Weight is θ.
	Weight float64

	grid              linop.Difference
	precision         []float32 // λ
	across, down      []float32 // λ on the links to the right and downward; 0 where there is none
	gradient, squared []float32
}

// NewPrior returns the prior of an image whose gradients are typically as long as slope, which is positive.
func NewPrior(width, height int, slope float64) *Prior {
	n := width * height
	p := &Prior{
		grid:      linop.Difference{Width: width, Height: height},
		precision: make([]float32, n), across: make([]float32, n), down: make([]float32, n),
		gradient: make([]float32, 2*n), squared: make([]float32, n),
	}
	p.Reset(slope)
	return p
}

// Reset forgets all edges, and returns to the state that [NewPrior] gives.
func (p *Prior) Reset(slope float64) {
	p.Weight = 1 / slope
	vec.Fill(p.precision, float32(1/(slope*slope)))
	p.link()
}

// Learn is [Prior.Adapt], and also moves Weight to its estimate, θ = N/Σ√⟨|Du|²⟩.
func (p *Prior) Learn(u []float32, certainty float64) {
	p.Weight = float64(len(u)) / p.measure(u, certainty)
	p.reweigh()
}

// Adapt fits the precisions to the edges of the posterior mean u, and keeps Weight.
//
// certainty is the precision that the data alone give a gradient, so that its posterior variance is
// 1/(λ + certainty). A quarter of a typical diagonal entry of AᵀΓA/σ² is the mean-field value. A
// larger one brings the result nearer to the posterior mode, with flatter plateaus.
func (p *Prior) Adapt(u []float32, certainty float64) {
	p.measure(u, certainty)
	p.reweigh()
}

// measure leaves √⟨|Du|²⟩ in squared, and returns its sum.
func (p *Prior) measure(u []float32, certainty float64) float64 {
	p.grid.Apply(p.gradient, u)
	clear(p.squared)
	addSquares(p.squared, p.gradient, p.gradient[len(u):])
	return expectLength(p.squared, p.squared, p.precision, float32(certainty))
}

func (p *Prior) reweigh() {
	invert(p.precision, float32(p.Weight), p.squared)
	p.link()
}

func (p *Prior) link() {
	w, n := p.grid.Width, len(p.precision)
	copy(p.across, p.precision)
	for i := w - 1; i < n; i += w {
		p.across[i] = 0
	}
	copy(p.down, p.precision[:n-w])
}

// Precisions returns λ, one for each pixel. The slice is the prior's own.
func (p *Prior) Precisions() []float32 { return p.precision }

// AddProduct adds DᵀΛD·u to dst.
func (p *Prior) AddProduct(dst, u []float32) {
	w, n := p.grid.Width, len(u)
	if n > 2*w {
		addFlow(dst[w:n-w], u[w:], u[w-1:], u[w+1:], u, u[2*w:], p.across[w-1:], p.across[w:], p.down, p.down[w:])
	}
	for i := range w {
		dst[i] += p.flow(u, i)
	}
	for i := max(w, n-w); i < n; i++ {
		dst[i] += p.flow(u, i)
	}
}

// flow is one entry of DᵀΛD·u, for the first and last rows.
func (p *Prior) flow(u []float32, i int) (sum float32) {
	for _, links := range [...]struct {
		step      int
		precision []float32
	}{{1, p.across}, {p.grid.Width, p.down}} {
		if j := i - links.step; j >= 0 {
			sum += links.precision[j] * (u[i] - u[j])
		}
		if j := i + links.step; j < len(u) {
			sum += links.precision[i] * (u[i] - u[j])
		}
	}
	return sum
}

// AddDiagonal adds the diagonal of DᵀΛD to dst.
func (p *Prior) AddDiagonal(dst []float32) {
	vec.Add(dst, dst, p.across)
	vec.Add(dst, dst, p.down)
	vec.Add(dst[1:], dst[1:], p.across)
	vec.Add(dst[p.grid.Width:], dst[p.grid.Width:], p.down)
}
