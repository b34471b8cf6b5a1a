package noise

import (
	"context"
	"slices"

	"github.com/retrodict/retrodict/internal/kernel/dense"
	"github.com/retrodict/retrodict/internal/normal"
)

// whitened is M, and after it the nuisance's columns, with each row replaced by what it adds to its neighbours,
// in units of its own error. Reading rows also fills in their targets.
type whitened struct {
	*Model
	sizes   sizes
	targets []float64
}

func (w *whitened) Dims() (rows, cols int) {
	rows, cols = w.m.Dims()
	return rows, cols + w.nuisance.count()
}

func (w *whitened) RowBlock(buffer []float64, from, to int) []float64 {
	_, n := w.m.Dims()
	_, cols := w.Dims()
	out, spare := dense.View(to-from, cols, buffer[:(to-from)*cols]), make([]float64, n)
	clear(out.Data)
	b := batches.Get().(*batch)
	defer batches.Put(b)
	for first := from; first < to; first += dense.LaneCount {
		count := min(dense.LaneCount, to-first)
		b.factor(w.Model, &w.sizes, first, 1, count, true)
		for lane := range count {
			row := out.Row(first - from + lane)
			for i := range groupSize {
				r, weight := b.members[i][lane], b.weights[i][lane]
				if r == nil {
					continue
				}
				w.targets[first+lane] += weight * r.target
				if r.reached {
					dense.Axpy(row, weight/w.scale, w.m.RowBlock(spare, r.row, r.row+1))
				}
				w.nuisance.addRow(row[n:], weight/w.scale, r.row)
			}
		}
	}
	return out.Data
}

// Likelihood returns the curvature of the log likelihood in x and its slope at x = 0, with the background and the
// ensemble integrated out. The next call reuses the memory of both.
func (m *Model) Likelihood(ctx context.Context) (curvature dense.Matrix, slope []float64, err error) {
	w := &whitened{m, m.covariance.sizes(), make([]float64, len(m.readings))}
	t := m.transport(&w.sizes)
	// Slow errors barely show between neighbours, so their fitted size is capped by that of the residuals.
	for k := range w.sizes.shared {
		w.sizes.shared[k] *= m.inflation / t.overstated
	}
	// The first round overrates the readings tenfold. From a fit that is too close the variance rises to its level at once,
	// but from one that is too loose it may never fall.
	var trust []float64
	if m.estimate == nil && m.limited < len(m.readings) {
		trust = slices.Repeat([]float64{10}, len(m.readings))
	}
	if m.equations, err = normal.Rebuild(ctx, m.equations, w, w.targets, trust); err != nil {
		return curvature, nil, err
	}
	if size := len(m.equations.RHS); m.curvature.Data == nil {
		m.curvature = dense.New(size, size)
	}
	m.equations.Gram.Store(m.curvature)
	m.balance(t, m.curvature, m.equations.RHS)
	return m.nuisance.integrateOut(m.curvature, m.equations.RHS)
}
