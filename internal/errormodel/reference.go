package errormodel

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	"github.com/retrodict/retrodict"
	"github.com/retrodict/retrodict/dataset"
	"github.com/retrodict/retrodict/internal/kernel/dense"
	"github.com/retrodict/retrodict/linop"
)

// referenceFit is the uncertainty that a fit of x and of the nuisance leaves.
type referenceFit struct {
	// free lists the unknowns that the fit did not hold at 0, and absorbed is their covariance.
	free     []int
	absorbed dense.Matrix
	// whole is the covariance with none held, or empty where no reading is censored.
	whole dense.Matrix
}

var errSingular = errors.New("the readings' weights broke down: check their sigmas and limits")

// fitReference fits x and the nuisance under the errors as they stand.
func (m *Model) fitReference(ctx context.Context) (*referenceFit, error) {
	if err := m.assemble(ctx, 1); err != nil {
		return nil, err
	}
	curvature, slope := m.equations.Gram, m.equations.RHS
	n, size := m.unknowns.Len(), len(slope)
	bounded, cholesky := n, dense.Cholesky{Stop: func() bool { return ctx.Err() != nil }}
	if m.signed {
		bounded = 0
	}
	if m.Reference == nil {
		m.widenScales(&cholesky, bounded)
	}
	precision := m.priorPrecision()
	for j := range size {
		curvature.Add(j, j, precision[j]+rounding*curvature.At(j, j))
		m.logVolume -= math.Log(precision[j]) / 2
	}
	for c, mean := range m.nuisance.mean {
		slope[n+c] += precision[n+c] * mean
	}
	pinned, pull := dense.NewSymmetric(size), slices.Clone(slope)
	pinned.Scale(1, curvature)
	gram := dense.NewGram(pinned)
	m.pinSums(pull, func(row []float64) { gram.AddRow(1, row) })
	gram.Flush()
	if !solveNonNegative(&cholesky, m.solution, pinned, pull, bounded) {
		return nil, cmp.Or(ctx.Err(), errSingular)
	}
	m.Reference = slices.Clone(m.solution[:n])

	fit := &referenceFit{}
	for j, v := range m.solution {
		if v != 0 || j >= n {
			fit.free = append(fit.free, j)
		}
	}
	invert := func(s *dense.Symmetric) (inverse dense.Matrix) {
		inverse = dense.New(s.Size(), s.Size())
		cholesky.Invert()
		s.Store(inverse)
		return inverse
	}
	free := curvature.Select(fit.free)
	if !cholesky.Factor(free) {
		return nil, cmp.Or(ctx.Err(), errSingular)
	}
	fit.absorbed = invert(free)
	if m.censored {
		if err := m.weighEvidence(ctx, &cholesky); err != nil {
			return nil, err
		}
		fit.whole = invert(curvature)
	}
	return fit, ctx.Err()
}

// weighEvidence integrates x out of the last fit's equations, and leaves their factor in place of them.
func (m *Model) weighEvidence(ctx context.Context, cholesky *dense.Cholesky) error {
	if !cholesky.Factor(m.equations.Gram) {
		return cmp.Or(ctx.Err(), errSingular)
	}
	slope := m.equations.RHS
	cholesky.SolveLower(slope)
	m.Evidence = (dense.Dot(slope, slope)-m.equations.YY-cholesky.LogDet())/2 - m.logVolume
	return ctx.Err()
}

// findScales sets the deviations of the reference's prior. A species has the largest amount that one of its steps would
// need if it were as well seen as the best. What the readings that see a step best would need of it is at most
// three deviations: within reach of precise readings, but not of a misplaced plume.
func (m *Model) findScales(ctx context.Context) error {
	n := m.unknowns.Len()
	pull, squares, ownPull, ownSquares := make([]float64, n), make([]float64, n), make([]float64, n), make([]float64, n)
	byRow, sizes := make([]*reading, len(m.all)), make([]float64, n)
	for i := range m.all {
		byRow[m.all[i].Row] = &m.all[i]
	}
	err := linop.EachRow(ctx, m.m, 0, len(m.all), func(i int, row []float64) {
		r, best := byRow[i], 0
		for j, v := range row {
			if sizes[j] = math.Abs(v) * m.kinds[r.Kind].perUnit(); sizes[j] > sizes[best] {
				best = j
			}
		}
		dense.AddSquares(squares, 1, sizes)
		dense.Axpy(pull, math.Abs(r.target)+math.Sqrt(r.censoring+r.Known), sizes)
		ownPull[best], ownSquares[best] = ownPull[best]+sizes[best]*r.target, ownSquares[best]+sizes[best]*sizes[best]
	})
	m.norms, m.scales = make([]float64, n), make([]float64, n)
	for species := range m.unknowns.Species() {
		var most, best float64
		columns := m.unknowns.Columns(dataset.Species, species)
		for _, j := range columns {
			most, best = max(most, pull[j]), max(best, squares[j])
		}
		for _, j := range columns {
			m.norms[j], m.scales[j] = math.Sqrt(squares[j]), cmp.Or(most/cmp.Or(best, 1), 1)
			m.pull = max(m.pull, pull[j]/cmp.Or(m.norms[j], 1))
			if ownSquares[j] > 0 {
				m.scales[j] = max(m.scales[j], math.Abs(ownPull[j])/squares[j]/retrodict.Detected)
			}
		}
	}
	return err
}

// widenScales lets every step be as large as it would need to be to explain all readings, if that makes their misfit
// several times smaller. Precise readings can ask for a huge amount in a faint step; a misplaced plume must not.
func (m *Model) widenScales(cholesky *dense.Cholesky, bounded int) {
	misfit := func() float64 {
		curvature, x := dense.NewSymmetric(len(m.solution)), make([]float64, len(m.solution))
		curvature.Scale(1, m.equations.Gram)
		for j, precision := range m.priorPrecision() {
			curvature.Add(j, j, precision+rounding*curvature.At(j, j))
		}
		solveNonNegative(cholesky, x, curvature, m.equations.RHS, bounded)
		return 1 + m.equations.YY - 2*dense.Dot(x, m.equations.RHS) + m.equations.Gram.Quadratic(x)
	}
	narrow, before := slices.Clone(m.scales), misfit()
	for j, norm := range m.norms {
		if norm > 0 {
			m.scales[j] = max(m.scales[j], min(m.pull/norm, m.scales[j]/rounding))
		}
	}
	if before < retrodict.Detected*retrodict.Detected*misfit() {
		m.scales = narrow
	}
}

// rounding is added to a diagonal, as a share of it, so that steps which look alike can be factored.
const rounding = 1e-11

func (m *Model) priorPrecision() []float64 {
	precision := make([]float64, len(m.solution))
	for j, scale := range m.scales {
		precision[j] = 1 / (scale * scale)
	}
	for c, variance := range m.nuisance.variance {
		precision[m.unknowns.Len()+c] = 1 / variance
	}
	return precision
}

// solveNonNegative minimises xᵀ·curvature·x/2 − slope·x with the first so many entries at least 0, starting from those that x has free.
// It frees all that pull upward at once, and fewer whenever that did not help.
func solveNonNegative(cholesky *dense.Cholesky, x []float64, curvature *dense.Symmetric, slope []float64, bounded int) bool {
	const mostChanges = 30
	best, gradient, reach := math.Inf(-1), make([]float64, len(x)), len(x)
	var rising []int
	for range mostChanges {
		free := slices.Clone(rising[:min(reach, len(rising))])
		for j, v := range x {
			if v > 0 || j >= bounded {
				free = append(free, j)
			}
		}
		slices.Sort(free)
		var values []float64
		for settled := false; !settled; {
			values = values[:0]
			for _, j := range free {
				values = append(values, slope[j])
			}
			if !cholesky.Factor(curvature.Select(free)) {
				return false
			}
			cholesky.Solve(values)
			kept := free[:0]
			for a, j := range free {
				if values[a] > 0 || j >= bounded {
					kept = append(kept, j)
				}
			}
			settled, free = len(kept) == len(free), kept
		}
		gain := 0.0
		for a, j := range free {
			gain += slope[j] * values[a] / 2
		}
		if gain <= best {
			if reach = min(reach, len(rising)) / 4; reach == 0 {
				break
			}
			continue
		}
		// A hundredth in the log likelihood is no gain worth another turn.
		const negligible = 0.01
		best, rising = gain, rising[:0]
		clear(x)
		for a, j := range free {
			x[j] = values[a]
		}
		curvature.MulVec(gradient, x)
		for j := range bounded {
			if gradient[j] = (slope[j] - gradient[j]) / math.Sqrt(curvature.At(j, j)); x[j] == 0 && gradient[j] > negligible {
				rising = append(rising, j)
			}
		}
		if len(rising) == 0 {
			break
		}
		slices.SortStableFunc(rising, func(i, j int) int { return cmp.Compare(gradient[j], gradient[i]) })
	}
	return true
}
