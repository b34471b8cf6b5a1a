package bayes

import (
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/retrodict/retrodict"
	"github.com/retrodict/retrodict/internal/kernel/dense"
	"github.com/retrodict/retrodict/internal/normal"
	"github.com/retrodict/retrodict/linop"
)

// maxUnknowns bounds the methods of this package, which keep up to three n × n matrices: about 5 GB at the limit.
const maxUnknowns = 20000

// entries returns the problem's matrix, if these methods can work with it.
func entries(p *retrodict.Problem, method string) (linop.Matrix, error) {
	if p.M == nil {
		return nil, fmt.Errorf("%s needs the entries of M: for an operator, use tikhonov, lasso or nnls", method)
	}
	if _, n := p.Dims(); n > maxUnknowns {
		return nil, fmt.Errorf("%s takes up to %d unknowns, and there are %d: use longer steps, or tikhonov, lasso or nnls", method, maxUnknowns, n)
	}
	return linop.AsMatrix(p.M), nil
}

// scaledProblem is a problem in the units that the linked methods work in: A = diag(rowScale)·M·unit and b = diag(rowScale)·y.
type scaledProblem struct {
	m           linop.Matrix
	y           []float64
	rowScale    []float64
	unit        float64 // of x
	guess       []float64
	readingSize float64 // the root mean square of b
	signed      bool
	// censored lists the readings that are bounds. Their entries of y and rowScale stand in for them, and change.
	censored []censoredRow
	// silent is set when y or M is all zeros, and so gives nothing to derive units from.
	silent bool

	gram     *dense.Symmetric // AᵀA, or nil for a wide problem
	columns  dense.Matrix     // Aᵀ, for a wide problem
	diagonal []float64        // of AᵀA
	rhs      []float64        // Aᵀb

	// The misfit is expanded around an anchor, at which the residual r is known: it keeps ‖r‖² and Aᵀr.
	anchor, anchorSlope []float64
	anchorMisfit        float64
	step, residual      []float64
}

func newScaledProblem(ctx context.Context, p *retrodict.Problem, method string, options Options, wide bool) (*scaledProblem, error) {
	m, err := entries(p, method)
	if err != nil {
		return nil, err
	}
	rows, n := m.Dims()
	s := &scaledProblem{
		m: m, y: slices.Clone(p.Y), rowScale: p.Details.Weights(p.Y), unit: 1, signed: p.AllowNegative,
		diagonal: make([]float64, n), anchor: make([]float64, n), step: make([]float64, n), residual: make([]float64, rows),
	}
	if s.rowScale == nil {
		s.rowScale = slices.Repeat([]float64{1}, rows)
	}
	if !options.AsPublished {
		s.censored = censoredRows(p.Details)
	}
	if wide {
		s.columns = dense.New(n, rows)
	}
	if err := s.rebuild(ctx); err != nil {
		return nil, err
	}
	if s.silent = floats.Max(s.diagonal) == 0 || (s.anchorMisfit == 0 && !options.AsPublished); s.silent {
		return s, nil
	}
	if !options.AsPublished {
		s.rescale()
	}
	s.anchorSlope, s.readingSize = slices.Clone(s.rhs), math.Sqrt(s.anchorMisfit/float64(rows))
	if p.FirstGuess != nil {
		s.guess = floats.ScaleTo(make([]float64, n), 1/s.unit, p.FirstGuess)
	}
	return s, nil
}

// rebuild reads M, for the readings and the scales of the rows as they now are.
func (s *scaledProblem) rebuild(ctx context.Context) (err error) {
	if s.columns.Data != nil {
		err = s.buildColumns(ctx)
	} else {
		err = s.buildGram(ctx)
	}
	clear(s.anchor)
	s.anchorSlope = slices.Clone(s.rhs)
	return err
}

func (s *scaledProblem) buildGram(ctx context.Context) error {
	var earlier *normal.Equations
	if s.gram != nil {
		earlier = &normal.Equations{Gram: s.gram, RHS: s.rhs}
	}
	y, scale := floats.ScaleTo(make([]float64, len(s.y)), 1/s.unit, s.y), floats.ScaleTo(make([]float64, len(s.y)), s.unit, s.rowScale)
	equations, err := normal.Rebuild(ctx, earlier, s.m, y, scale)
	s.gram, s.rhs, s.anchorMisfit = equations.Gram, equations.RHS, equations.YY
	for j := range s.diagonal {
		s.diagonal[j] = s.gram.At(j, j)
	}
	return err
}

func (s *scaledProblem) buildColumns(ctx context.Context) error {
	clear(s.diagonal)
	s.rhs, s.anchorMisfit = make([]float64, len(s.diagonal)), 0
	return linop.EachRow(ctx, s.m, 0, len(s.y), func(i int, row []float64) {
		scale, b := s.unit*s.rowScale[i], s.rowScale[i]*s.y[i]
		for j, v := range row {
			s.columns.Row(j)[i] = scale * v
		}
		dense.AddSquares(s.diagonal, scale*scale, row)
		dense.Axpy(s.rhs, scale*b, row)
		s.anchorMisfit += b * b
	})
}

// energy returns ‖Ax‖².
func (s *scaledProblem) energy(x []float64) float64 {
	if s.gram != nil {
		return s.gram.Quadratic(x)
	}
	clear(s.residual)
	s.columns.AddMulVecT(s.residual, x)
	return dense.Dot(s.residual, s.residual)
}

// fork returns the same problem with scratch memory of its own, for another thread.
func (s *scaledProblem) fork() *scaledProblem {
	fork := *s
	fork.gram = dense.NewSymmetric(len(s.rhs))
	fork.gram.Scale(1, s.gram)
	fork.y, fork.rhs = slices.Clone(s.y), slices.Clone(s.rhs)
	fork.anchor, fork.anchorSlope, fork.step, fork.residual = slices.Clone(s.anchor), slices.Clone(s.anchorSlope), slices.Clone(s.step), slices.Clone(s.residual)
	return &fork
}

// rescale measures y by its root mean square, and x so that the starting precision of 1 is a tight prior: in hundredths
// of the best constant release. Started from a wide prior, cutting each marginal at zero inflates the dark steps for good.
// Signed unknowns are not cut and may sum to nothing, so their unit is the size that would give y its energy.
func (s *scaledProblem) rescale() {
	s.unit = math.Sqrt(s.anchorMisfit / floats.Sum(s.diagonal))
	if !s.signed {
		// A constant that explains next to nothing, as when M has both signs, is no measure of x.
		energy := s.energy(slices.Repeat([]float64{1}, len(s.rhs)))
		if sum := floats.Sum(s.rhs); sum > 1e-3*math.Sqrt(energy*s.anchorMisfit) {
			s.unit = sum / energy
		}
		s.unit /= 100
	}
	yUnit := math.Sqrt(s.anchorMisfit / float64(len(s.y)))
	floats.Scale(1/yUnit, s.rowScale)
	floats.Scale(s.unit/yUnit/yUnit, s.rhs)
	factor := s.unit / yUnit
	floats.Scale(factor, s.columns.Data)
	if floats.Scale(factor*factor, s.diagonal); s.gram != nil {
		s.gram.Scale(factor*factor, s.gram)
	}
	s.anchorMisfit = float64(len(s.y))
}

// misfit returns ‖b − Ax‖². The expanded form cancels as the fit becomes exact; the anchor then moves to x.
func (s *scaledProblem) misfit(x []float64) float64 {
	floats.SubTo(s.step, x, s.anchor)
	misfit := s.anchorMisfit - 2*dense.Dot(s.anchorSlope, s.step) + s.energy(s.step)
	if misfit >= 1e-6*s.anchorMisfit {
		return misfit
	}
	copy(s.anchor, x)
	s.m.Apply(s.residual, x)
	s.anchorMisfit = 0
	for i, scale := range s.rowScale {
		r := scale * (s.y[i] - s.unit*s.residual[i])
		s.anchorMisfit += r * r
		s.residual[i] = r * scale * s.unit
	}
	s.m.Adjoint(s.anchorSlope, s.residual)
	return s.anchorMisfit
}

// nothingSeen is the result when the readings or the matrix are all zeros. Zero readings are fitted exactly by x = 0.
func nothingSeen(p *retrodict.Problem) *retrodict.Result {
	_, n := p.Dims()
	x := make([]float64, n)
	if p.FirstGuess != nil {
		// The guess stands where no reading contradicts it.
		reach := make([]float64, n)
		p.Op().Adjoint(reach, slices.Repeat([]float64{1}, len(p.Y)))
		for j, v := range reach {
			if v == 0 {
				x[j] = p.FirstGuess[j]
			}
		}
	}
	return &retrodict.Result{Converged: true, X: x, Posterior: retrodict.Draws{Dense: mat.NewDense(1, n, slices.Clone(x))}}
}
