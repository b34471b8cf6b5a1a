package errormodel

import (
	"math"

	"github.com/retrodict/retrodict/internal/kernel/dense"
)

// integrateStepFactors takes out of the normal equations a factor on each step, as large as the transport error, and larger for a misplaced plume.
//
// What leaves in one step meets its own weather. An error in that looks just like another release, so no residual shows
// it, and it is judged by those that do. The factors of a series are an autoregression over the signal's time scale.
func (m *Model) integrateStepFactors(curvature dense.Matrix, slope []float64) {
	size := m.meanOverKinds(func(k *kind) float64 {
		s := k.sizes()
		f := s.transport()
		// Several series are told apart by their amounts in each step, which larger factors would hide.
		if m.unknowns.Len() == m.unknowns.Steps() {
			f += tailVariance * math.Sqrt(beyondInstruments(f*f))
		}
		return factorOf(f)
	})
	timeScale := m.meanOverKinds(func(k *kind) float64 { return k.timeScale })
	var columns []int
	var memory []float64 // of each factor's predecessor
	for _, s := range m.unknowns.Series() {
		last := math.Inf(-1)
		for t := range s.Steps {
			// A factor that moves the readings by under a tenth of their noise changes nothing.
			if j := s.Index(t); size*math.Abs(m.blurred[j])*math.Sqrt(curvature.At(j, j)) > 0.1 {
				columns, memory, last = append(columns, j), append(memory, math.Exp((last-float64(t))/timeScale)), float64(t)
			}
		}
	}
	if columns == nil {
		return
	}
	cross, precision, pull := dense.New(len(slope), len(columns)), dense.NewSymmetric(len(columns)), make([]float64, len(columns))
	for a, j := range columns {
		scale := size * math.Abs(m.blurred[j])
		for i, v := range curvature.Row(j) {
			cross.Row(i)[a] = scale * v
		}
		for b := range a + 1 {
			precision.Set(b, a, scale*cross.At(j, b))
		}
		pull[a] = scale * slope[j]
	}
	for a, rho := range memory {
		if precision.Add(a, a, 1/(1-rho*rho)); rho > 0 {
			precision.Add(a-1, a-1, rho*rho/(1-rho*rho))
			precision.Add(a-1, a, -rho/(1-rho*rho))
		}
	}
	eliminate(curvature, slope, cross, precision, pull)
}

// eliminate integrates further unknowns out of normal equations, given their cross terms with the rest, their own curvature
// and their slope. Given x, their mean is that slope, as it is left, less x·coupling. It fails if their curvature is singular.
func eliminate(curvature dense.Matrix, slope []float64, cross dense.Matrix, own *dense.Symmetric, ownSlope []float64) (coupling dense.Matrix, ok bool) {
	var cholesky dense.Cholesky
	if !cholesky.Factor(own) {
		return coupling, false
	}
	cholesky.Solve(ownSlope)
	coupling = dense.New(cross.Rows, cross.Cols)
	for j := range cross.Rows {
		copy(coupling.Row(j), cross.Row(j))
		cholesky.Solve(coupling.Row(j))
		slope[j] -= dense.Dot(cross.Row(j), ownSlope)
	}
	dense.MulAdd(curvature, -1, cross, dense.Plain, coupling, dense.Transposed)
	return coupling, true
}
