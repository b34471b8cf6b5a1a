package errormodel

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/retrodict/retrodict/internal/ablation"
	"github.com/retrodict/retrodict/internal/kernel/dense"
	"github.com/retrodict/retrodict/internal/normal"
	"github.com/retrodict/retrodict/linop"
)

// addRow adds a multiple of a reading's row, over x and the nuisance. spare has room for a row of M.
func (m *Model) addRow(dst []float64, weight float64, r *reading, spare []float64) {
	if k := &m.kinds[r.Kind]; r.reached {
		dense.Axpy(dst, weight*k.perUnit(), m.m.RowBlock(spare, r.Row, r.Row+1))
	}
	m.nuisance.addRow(dst[len(spare):], weight, r)
}

// dotRow returns the product of that row with v.
func (m *Model) dotRow(v []float64, r *reading, spare []float64) float64 {
	sum := m.nuisance.dotRow(v[len(spare):], r)
	if k := &m.kinds[r.Kind]; r.reached {
		sum += k.perUnit() * dense.Dot(m.m.RowBlock(spare, r.Row, r.Row+1), v)
	}
	return sum
}

// addSurprises adds to each row of dst what a lane's reading tells beyond its neighbours, in units of its own error.
func (m *Model) addSurprises(dst dense.Matrix, b *batch, spare []float64) {
	for lane := range dst.Rows {
		for i := range groupSize {
			if r := b.members[i][lane]; r != nil {
				m.addRow(dst.Row(lane), b.weights[i][lane], r, spare)
			}
		}
	}
}

// whitened is those rows for all readings. Reading them also fills in their targets and precisions.
type whitened struct {
	*Model
	targets, precisions []float64
	// inflation multiplies the variance of the shared error.
	inflation float64
}

func (w *whitened) Dims() (rows, cols int) { return len(w.all), len(w.solution) }

func (w *whitened) RowBlock(buffer []float64, from, to int) []float64 {
	cols := len(w.solution)
	out, spare := dense.View(to-from, cols, buffer[:(to-from)*cols]), make([]float64, w.unknowns.Len())
	clear(out.Data)
	b := batches.Get().(*batch)
	defer batches.Put(b)
	for first := from; first < to; {
		k := &w.kinds[w.all[first].Kind]
		count, s := min(dense.LaneCount, to-first, k.End-first), k.sizes()
		if floats.Scale(w.inflation, s.shared[floor+1:]); k.isDeposit() && len(w.kinds) > 1 {
			// A deposit sums the whole passage, so an error in its pattern is most easily taken for another release over time.
			floats.Scale(w.inflation, s.shared[floor+1:])
			floats.Scale(w.inflation, s.own[floor+1:])
		}
		b.factor(k, &s, first-k.First, 1, count, false)
		w.addSurprises(out.Slice(first-from, 0, count, cols), b, spare)
		for lane := range count {
			w.precisions[first+lane] = b.weights[last][lane] / k.Scale
			for i := range groupSize {
				if r := b.members[i][lane]; r != nil {
					w.targets[first+lane] += b.weights[i][lane] * r.target
				}
			}
		}
		first += count
	}
	return out.Data
}

// assemble builds the normal equations of x and the nuisance, under the errors as they stand.
func (m *Model) assemble(ctx context.Context, inflation float64) (err error) {
	w := &whitened{m, make([]float64, len(m.all)), make([]float64, len(m.all)), inflation}
	if m.equations, err = normal.Rebuild(ctx, m.equations, w, w.targets, nil); err != nil {
		return err
	}
	m.logVolume = 0
	for i := range m.all {
		r := &m.all[i]
		if m.logVolume += math.Log(math.Sqrt(2*math.Pi) / w.precisions[i]); r.Censored() {
			// The normal site stands for a probability, and not for a density.
			m.logVolume -= math.Log(m.kinds[r.Kind].Scale * math.Sqrt(2*math.Pi*(r.censoring+leastVariance)))
		}
	}
	return nil
}

// Likelihood is log L(x) = Slope·x − xᵀ·Curvature·x/2, up to a constant.
type Likelihood struct {
	Curvature dense.Matrix
	Slope     []float64
}

// hiddenError is a transport error over the part of it that residuals show. The rest looks like another release, or another mix of species.
const hiddenError = 3

// Likelihood returns that of x, with the nuisance integrated out.
func (m *Model) Likelihood(ctx context.Context) (l Likelihood, err error) {
	// The species of a mixture are told apart by small differences in pattern, which a shared error can mimic.
	// And kinds that see one plume share its errors, which their likelihoods take as independent.
	inflation := 1.0
	if (len(m.unknowns.Links) > 0 || !slices.Equal(m.nuisance.group, newGroups(len(m.kinds)))) && m.omitted != ablation.HiddenError {
		inflation = hiddenError * hiddenError
	}
	if err := m.assemble(ctx, inflation); err != nil {
		return l, err
	}
	curvature, slope := dense.New(len(m.solution), len(m.solution)), m.equations.RHS
	m.equations.Gram.Store(curvature)
	if m.omitted != ablation.StepFactors {
		m.integrateStepFactors(curvature, slope)
	}
	add := func(row []float64) {
		for i, v := range row {
			dense.Axpy(curvature.Row(i), v, row)
		}
	}
	if m.pinSums(slope, add); m.omitted != ablation.Phases && m.omitted != ablation.Sum {
		m.pinPhases(slope, add)
	}
	l.Curvature, l.Slope, err = m.nuisance.integrateOut(curvature, slope)
	return l, err
}

// Sensitivity returns the signal-to-noise ratio that one unit of each unknown would give over the noise and a stray plume.
// Errors that grow with the signal have no part in it, or a release would hide itself.
func (m *Model) Sensitivity(ctx context.Context) ([]float64, error) {
	weights, squares := make([]float64, len(m.all)), make([]float64, m.unknowns.Len())
	for number := range m.kinds {
		k := &m.kinds[number]
		s := k.sizes()
		for i := range k.readings {
			r := &k.readings[i]
			variance := r.Known + leastVariance + s.own[floor] + s.shared[floor] + r.outlying + k.stray
			if r.Censored() {
				variance = max(variance, min(r.Low*r.Low, r.High*r.High)/(LimitDeviations*LimitDeviations))
			}
			weights[r.Row] = k.perUnit() * k.perUnit() / variance
		}
	}
	err := linop.EachRow(ctx, m.m, 0, len(m.all), func(i int, row []float64) { dense.AddSquares(squares, weights[i], row) })
	for j, square := range squares {
		squares[j] = math.Sqrt(square)
	}
	return squares, err
}
