package errormodel

import (
	"cmp"
	"math"
	"slices"

	"github.com/retrodict/retrodict"
	"github.com/retrodict/retrodict/dataset"
	"github.com/retrodict/retrodict/internal/ablation"
)

// reshape sets what each reading's errors are in proportion to: the signal of the blurred anchor, at the size of the present fit.
func (m *Model) reshape() {
	width := m.meanOverKinds(func(k *kind) float64 {
		s := k.sizes()
		return hiddenShare * min(1, s.transport()) * k.timeScale
	})
	m.blurred = blur(m.unknowns, m.anchor, width)
	level, trend := m.apply(m.m, m.blurred), m.apply(m.m, delayed(m.unknowns, m.blurred))
	for number := range m.kinds {
		k := &m.kinds[number]
		var signal, sum, squares, trends float64
		for i := range k.readings {
			r := &k.readings[i]
			signal, sum = signal+math.Abs(r.signal), sum+math.Abs(level[r.Row])
			squares, trends = squares+level[r.Row]*level[r.Row], trends+trend[r.Row]*trend[r.Row]
		}
		size := signal / cmp.Or(sum, 1)
		if k.typical, k.timeScale = size*squares/cmp.Or(sum, 1), 0; trends > 0 {
			k.timeScale = min(math.Sqrt(squares/trends), float64(m.unknowns.Steps()))
		}
		for i := range k.readings {
			r := &k.readings[i]
			// A prior that has explained a detection away does not make it precise.
			v := size * level[r.Row]
			if math.Abs(v) < r.measured/2 {
				v = r.measured / 2
			}
			r.shape = [shapeCount]float64{floor: 1, proportional: v, root: math.Sqrt(math.Abs(v) * k.typical), delay: size * k.timeScale * trend[r.Row]}
		}
	}
}

// reweigh renews what depends on both the shapes and the parameters.
func (m *Model) reweigh() {
	steady := m.apply(m.m, m.steadyRelease())
	for number := range m.kinds {
		k := &m.kinds[number]
		if m.omitted != ablation.Stray {
			k.allowStray(steady)
		}
		k.sum = k.weightedSum()
	}
}

// allowStray gives each reading a variance for what a misplaced plume might bring it or spare it. That is the square of the
// transport error, times the common signal, and no more than a steady release would give there. Without it the edges
// of the plume, where the modelled signal and so the errors are small, would decide the fit.
func (k *kind) allowStray(steady []float64) {
	s := k.sizes()
	k.stray = tailVariance * beyondInstruments(s.transport()*s.transport()) * math.Pow(k.commonSignal(), 2)
	for i := range k.readings {
		r := &k.readings[i]
		r.stray = 1 / (1/k.stray + 1/(steady[r.Row]*steady[r.Row]))
	}
}

// commonSignal is the geometric mean signal of the readings that stand out of their errors.
func (k *kind) commonSignal() float64 {
	s := k.sizes()
	var logs, weights float64
	for i := range k.readings {
		if r := &k.readings[i]; r.signal != 0 {
			weight := r.signal * r.signal / (s.variance(r) + r.censoring)
			logs, weights = logs+weight*math.Log(math.Abs(r.signal)), weights+weight
		}
	}
	return math.Exp(logs / cmp.Or(weights, 1))
}

// steadyRelease has each species' typical amount in all of its steps.
func (m *Model) steadyRelease() []float64 {
	steady := make([]float64, m.unknowns.Len())
	for species := range m.unknowns.Species() {
		var sum, weights float64
		columns := m.unknowns.Columns(dataset.Species, species)
		for _, j := range columns {
			weight := m.norms[j] * math.Abs(m.solution[j])
			sum, weights = sum+weight*math.Abs(m.solution[j]), weights+weight
		}
		for _, j := range columns {
			steady[j] = sum / cmp.Or(weights, 1)
		}
	}
	return steady
}

// blur smooths each series with an exponential kernel of the given width in steps.
func blur(u retrodict.Unknowns, x []float64, width float64) []float64 {
	x = slices.Clone(x)
	keep := math.Exp(-1 / width)
	for _, s := range u.Series() {
		for t := 1; t < s.Steps; t++ {
			x[s.Index(t)] += keep * (x[s.Index(t-1)] - x[s.Index(t)])
		}
		for t := s.Steps - 2; t >= 0; t-- {
			x[s.Index(t)] += keep * (x[s.Index(t+1)] - x[s.Index(t)])
		}
	}
	return x
}

// delayed returns how x changes, for each step by which the whole release is moved in time.
func delayed(u retrodict.Unknowns, x []float64) []float64 {
	change := make([]float64, len(x))
	for _, s := range u.Series() {
		for t := range s.Steps {
			change[s.Index(min(t+1, s.Steps-1))] += x[s.Index(t)] / 2
			change[s.Index(max(t-1, 0))] -= x[s.Index(t)] / 2
		}
	}
	return change
}
