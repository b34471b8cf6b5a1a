package noise

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/retrodict/retrodict"
	"github.com/retrodict/retrodict/internal/kernel/dense"
	"github.com/retrodict/retrodict/internal/parallel"
)

// Learn fits the errors, given some draws of x under the last likelihood, and reports whether the fit has settled.
//
// It begins with one variance for all readings, and frees the rest only once that has settled. Shared errors that were
// free from the start could explain the readings by themselves, and would keep x from ever fitting them.
func (m *Model) Learn(draws dense.Matrix) (settled bool) {
	before, first := m.meanLogVariance(), m.estimate == nil
	mean := make([]float64, draws.Cols)
	draws.AddMulVecT(mean, slices.Repeat([]float64{1 / float64(draws.Rows)}, draws.Rows))
	absorbed := m.fittedFreedom(draws, mean)
	if m.fullRounds > 0 { // half of the last estimate stays, which evens out the chains' noise
		floats.Add(mean, m.estimate)
		floats.Scale(0.5, mean)
	}
	m.follow(mean)
	m.instrument = m.instrumentNoise()
	s := m.covariance.sizes()
	m.findFaults(&s)
	if m.fullRounds > 0 {
		m.setResiduals(&s, absorbed)
		m.fullRounds++
	} else if m.fitPlain(absorbed); !first && math.Abs(m.covariance[0]-math.Log(s.own[0])) < plainChange {
		if settled = m.few(); !settled {
			m.covariance, m.fullRounds = m.freedCovariance(), 1
		}
	}
	// Strong readings come first, so that their neighbours are strong too and can tell of an error that grows with the signal.
	// Neighbours are chosen again once it is known how far errors persist in space and in time.
	if s = m.covariance.sizes(); m.fullRounds == 1 || m.fullRounds == 3 {
		slices.SortStableFunc(m.readings, func(a, b reading) int { return cmp.Compare(math.Abs(b.signal), math.Abs(a.signal)) })
		m.findNeighbours(&s)
	}
	m.stray = m.strayVariance(&s)
	for k := 0; m.fullRounds > 0 && k < scoringSteps; k++ {
		m.improve()
	}
	s = m.covariance.sizes()
	m.findFaults(&s)
	m.setTargets(&s, draws)
	return settled || m.fullRounds >= leastFullRounds && math.Abs(m.meanLogVariance()-before) < fullChange
}

const (
	// The variances have settled when their logarithms move by less than these, first as one and then on average.
	plainChange, fullChange = 0.4, 0.3
	leastFullRounds         = 4
	scoringSteps            = 2 // in a round
	// With fewer readings than about three a parameter, those under limits aside, one variance is all that is learned.
	fewReadings = 30
)

func (m *Model) few() bool { return len(m.readings)-m.limited < fewReadings }

// fittedFreedom returns how many readings' worth of error x has absorbed: the trace of the curvature times the draws' covariance.
func (m *Model) fittedFreedom(draws dense.Matrix, mean []float64) float64 {
	// The more unknowns, the fewer draws give the same relative precision.
	count, sum := min(8+256/len(mean), draws.Rows), 0.0
	gap, pull := make([]float64, len(mean)), make([]float64, len(mean))
	for k := range count {
		floats.SubTo(gap, draws.Row((k+1)*draws.Rows/count-1), mean)
		m.curvature.Slice(0, 0, len(mean), len(mean)).MulVec(pull, gap)
		sum += dense.Dot(gap, pull)
	}
	return min(sum/float64(count), float64(len(mean)+m.nuisance.count()))
}

// follow sets what each reading's errors are proportional to.
func (m *Model) follow(mean []float64) {
	m.estimate = mean
	products := dense.New(2, len(m.readings))
	parallel.For(2, func(_, k int) { m.m.Apply(products.Row(k), [][]float64{mean, delayed(m.layout, mean)}[k]) })
	signal, trend := products.Row(0), products.Row(1)
	offset := m.nuisance.renew(mean, signal)
	typical := 0.0
	if squares := dense.Dot(signal, signal); squares > 0 {
		typical = squares / floats.Norm(signal, 1) / m.scale
	}
	for k := range m.readings {
		r := &m.readings[k]
		r.signal, r.offset = signal[r.row]/m.scale, offset[r.row]/m.scale
		r.shape = [shapeCount]float64{1, r.signal, math.Sqrt(math.Abs(r.signal) * typical), trend[r.row] / m.scale}
	}
}

// delayed returns how x changes, for each step by which the whole release is moved in time.
func delayed(layout retrodict.Layout, x []float64) []float64 {
	change := make([]float64, len(x))
	for species := range layout.Species {
		for t := range layout.Steps {
			earlier, here := layout.Index(species, max(t-1, 0)), layout.Index(species, t)
			later := layout.Index(species, min(t+1, layout.Steps-1))
			change[later] += x[here] / 2
			change[earlier] -= x[here] / 2
		}
	}
	return change
}

func (m *Model) meanLogVariance() (mean float64) {
	s, sample := m.covariance.sizes(), m.readings[:min(len(m.readings), 256)]
	for k := range sample {
		mean += math.Log(s.variance(&sample[k])+sample[k].extra) / float64(len(sample))
	}
	return mean
}
