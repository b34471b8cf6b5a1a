package retrodict

import (
	"gonum.org/v1/gonum/mat"

	"github.com/retrodict/retrodict/dataset"
	"github.com/retrodict/retrodict/linop"
)

// Problem is y = Mx + e, with p readings and n unknowns, and what else is known about it.
// Only Y and one of M and Operator are required.
type Problem struct {
	// M is the p × n matrix: a *mat.Dense, a *linop.Sparse or any other mat.Matrix.
	M mat.Matrix
	// Operator stands in for M in the methods that need only its products.
	Operator linop.Operator[float64]
	// Y holds the p readings, all finite.
	Y []float64
	// Details give the readings' stations, times, deviations and detection limits.
	Details dataset.Details

	// Axes name the axes of the unknowns, slowest first; one Size may be left at 0. Without any, the unknowns are time steps.
	Axes []dataset.Dimension
	// Species names the species. Unless Axes has an axis for them, they cut the unknowns into equal blocks.
	Species []string
	// Interleaved says that species vary fastest instead.
	Interleaved bool
	// Ratios bound one species over another, at every step and place.
	Ratios []Ratio
	// AllowNegative lifts x ≥ 0.
	AllowNegative bool

	// FirstGuess is the release expected before any reading, n values. For a map it is the prior map.
	FirstGuess []float64
	// Background adds an unknown constant to the readings of each station.
	Background bool
	// Ensemble holds further matrices for the same readings, as credible as M.
	Ensemble []mat.Matrix
}

// Ratio says that Low ≤ Numerator/Denominator ≤ High. Both are names of species.
type Ratio struct {
	Numerator, Denominator string
	Low, High              float64
}

// Name returns "Numerator/Denominator".
func (r Ratio) Name() string { return r.Numerator + "/" + r.Denominator }

// Op returns M or Operator, whichever is set. When it is M, the result is also a [linop.Matrix].
func (p *Problem) Op() linop.Operator[float64] {
	if p.M != nil {
		return linop.AsMatrix(p.M)
	}
	return p.Operator
}

// Dims returns the numbers of readings and of unknowns.
func (p *Problem) Dims() (readings, unknowns int) {
	if p.M != nil {
		return p.M.Dims()
	}
	return p.Operator.Dims()
}
