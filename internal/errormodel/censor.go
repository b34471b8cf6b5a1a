package errormodel

import (
	"math"

	"github.com/retrodict/retrodict/internal/kernel/dense"
	"github.com/retrodict/retrodict/internal/parallel"
	"github.com/retrodict/retrodict/truncnorm"
)

// censor gives each censored reading the normal likelihood that has the same effect as its range, given all other
// readings: a step of expectation propagation.
func (m *Model) censor(fit *referenceFit) {
	var censored []*reading
	for i := range m.all {
		if m.all[i].Censored() {
			censored = append(censored, &m.all[i])
		}
	}
	sizes := make([]sizes, len(m.kinds))
	for k := range sizes {
		sizes[k] = m.kinds[k].sizes()
	}
	parallel.Ranges(len(censored), 128, func(_, from, to int) {
		rows, spread := dense.New(to-from, len(m.solution)), dense.New(to-from, len(m.solution))
		spare := make([]float64, m.unknowns.Len())
		for i, r := range censored[from:to] {
			m.addRow(rows.Row(i), 1, r, spare)
		}
		dense.MulAdd(spread, 1, rows, dense.Plain, fit.whole, dense.Plain)
		for i, r := range censored[from:to] {
			if r.clipped { // only the instrument's noise can bring a reading under zero
				r.Low = -max(r.High, LimitDeviations*m.kinds[r.Kind].instrument)
			}
			r.censor(sizes[r.Kind].variance(r), max(0, dense.Dot(rows.Row(i), spread.Row(i))))
		}
	})
}

// censor takes the variance of the reading's error, and that of its modelled value.
func (r *reading) censor(errorVariance, modelVariance float64) {
	const damping, leastInformation = 0.3, 1e-6
	leverage := min(modelVariance/(errorVariance+r.censoring+r.outlying), 0.9)
	modelled, variance := r.signal+r.offset, errorVariance+modelVariance/(1-leverage)
	modelled -= leverage / (1 - leverage) * (r.target - modelled)
	mean, within := truncnorm.Dist{Mu: modelled, Sigma: math.Sqrt(variance), Low: r.Low, High: r.High}.Moments()
	// As shares of what a plain reading would tell.
	information := max(1-within/variance, leastInformation)
	pull, old := information*modelled+mean-modelled, variance/(variance+r.censoring)
	information, pull = information+damping*(old-information), pull+damping*(old*r.target-pull)
	r.target, r.censoring = pull/information, variance*(1/information-1)
}
