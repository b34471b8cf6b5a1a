package edge

import (
	"math"
	"slices"

	"github.com/retrodict/retrodict/internal/kernel/vec"
)

// Noise gives each datum a precision of its own, γ/σ², with a Gamma prior on γ. That makes the
// errors Student's t, so a datum that the model cannot explain loses its say.
type Noise struct {
	// Sigma is σ, the deviation of the ordinary errors. It is positive.
	Sigma float64
	// Dof is the degrees of freedom: a datum has half its weight at √Dof deviations.
	Dof float64
	// Trust scales each weight: 1 for an ordinary datum, 0 for one that was not observed.
	Trust []float32
	// Weights holds Trust·γ, which is near 1 for data that fit.
	Weights []float32
}

// NewNoise returns the noise of n data that are all trusted.
func NewNoise(n int, sigma float64) *Noise {
	noise := &Noise{Sigma: sigma, Dof: 8, Trust: make([]float32, n), Weights: make([]float32, n)}
	vec.Fill(noise.Trust, 1)
	vec.Fill(noise.Weights, 1)
	return noise
}

// Adapt fits the weights to the residuals, and keeps Sigma. It returns Σ weight·residual².
func (n *Noise) Adapt(residual []float32) float64 {
	return student(n.Weights, n.Trust, residual, float32(1/(n.Sigma*n.Sigma)), float32(n.Dof))
}

// Learn is [Noise.Adapt], and also moves Sigma to its estimate, but not below floor. fitted is the
// share of the data's degrees of freedom that the image has absorbed, in [0, 1).
func (n *Noise) Learn(residual []float32, fitted, floor float64) {
	n.Sigma = max(floor, math.Sqrt(n.Adapt(residual)/(max(1, vec.Sum(n.Trust))*(1-fitted))))
}

// Deviation estimates the standard deviation of zero-mean Gaussian samples from their median size,
// which outliers hardly move. It overwrites the samples.
func Deviation(samples []float32) float64 {
	if len(samples) == 0 {
		return 0
	}
	for i, v := range samples {
		samples[i] = vec.Abs(v)
	}
	slices.Sort(samples)
	const normalQuartile = 0.6744897501960817
	return float64(samples[len(samples)/2]) / normalQuartile
}
