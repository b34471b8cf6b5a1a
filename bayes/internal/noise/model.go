// Package noise learns how readings depart from the transport model, and turns that into a Gaussian likelihood for x.
//
// A reading is the modelled signal, plus background, plus an error of its own, plus an error that it shares with
// readings nearby in space and time. Both errors grow with the signal and have heavy tails. The shared one moves
// material about but makes none, so it sums to zero over the readings. To fit the model,
// [Model.Learn] and a sampler under [Model.Likelihood] take turns.
package noise

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"fmt"
	"github.com/retrodict/retrodict"
	"github.com/retrodict/retrodict/bayes/internal/knob"
	"github.com/retrodict/retrodict/bayes/internal/order"
	"github.com/retrodict/retrodict/internal/dense"
	"github.com/retrodict/retrodict/internal/parallel"
	"github.com/retrodict/retrodict/linop"
	"gonum.org/v1/gonum/floats"
)

// reading is one row of the problem, in units of the readings' scale.
type reading struct {
	row   int
	value float64 // or its upper bound, if bounded
	known float64 // variance, from the given sigma
	place point
	// A reading is reached if its row of M is not empty.
	bounded, reached, faulty bool

	signal, offset float64 // as modelled: from the release, and from the background and the ensemble
	shape          [shapeCount]float64
	residual       float64 // as the fit of the covariance takes it
	// The likelihood takes the reading as target, with extra variance of its own.
	target, extra     float64
	information, pull float64 // of a detection limit, as [boundSite] gives them
}

// Model is the errors of one problem's readings.
type Model struct {
	layout retrodict.Layout
	m      linop.Matrix
	scale  float64 // of the readings
	// conserving says that x and M are amounts, which cannot be negative, so that sums of readings mean something.
	conserving bool
	rng        *rand.Rand

	readings   []reading // in random order, which gives early ones far neighbours and late ones near ones
	neighbours []int32   // neighbourCount for each reading, among those before it; −1 where there are too few
	covariance covariance
	nuisance   *nuisance
	limited    int     // readings under a detection limit
	floor float64
	mean []float64
	instrument float64 // deviation of readings that hold no signal
	fullRounds int     // of learning, since the covariance was freed

	curvature dense.Matrix
}

// New starts from a model that trusts no single reading much. The readings must not all be zero without limits.
func New(ctx context.Context, p *retrodict.Problem, rng *rand.Rand) (*Model, error) {
	m := &Model{layout: p.Layout(), rng: rng, scale: readingScale(p), covariance: uniform(1)}
	var err error
	if m.nuisance, m.m, err = newNuisance(ctx, p); err != nil {
		return nil, err
	}
	sights, negative, err := describeRows(ctx, m.m, m.layout)
	if err != nil {
		return nil, err
	}
	m.conserving = !p.AllowNegative && !negative
	// Where no reading is negative, a zero stands for anything that was not above zero.
	clipped, d, places := m.conserving && slices.Min(p.Y) >= 0, p.Details, placeReadings(p.Details, sights)
	m.readings = make([]reading, len(p.Y))
	for k, i := range shuffle(p, places, rng) {
		r := &m.readings[k]
		*r = reading{row: i, value: p.Y[i] / m.scale, place: places[i], reached: sights[i].size > 0, bounded: clipped && p.Y[i] == 0}
		r.target, r.shape[0] = r.value, 1
		if len(d.Limit) > 0 && d.Limit[i] > 0 && (p.Y[i] == 0 || len(d.Below) > 0 && d.Below[i]) {
			r.value, r.bounded = d.Limit[i]/m.scale, true
			m.limited++
		}
		if len(d.Sigma) > 0 {
			r.known = math.Pow(d.Sigma[i]/m.scale, 2)
		}
		r.extra = r.value * r.value
	}
	if m.limited == len(m.readings) { // nothing else tells the noise, and a detection limit is three times that
		m.covariance = uniform(1.0 / 9)
	}
	return m, nil
}

// shuffle returns the rows in a random order that does not depend on the order they came in.
func shuffle(p *retrodict.Problem, places []point, rng *rand.Rand) []int {
	rows := make([]int, len(p.Y))
	for i := range rows {
		rows[i] = i
	}
	// Readings and rounded places sort the same way in any units.
	slices.SortFunc(rows, func(i, j int) int {
		if p.Y[i] != p.Y[j] {
			return cmp.Compare(p.Y[i], p.Y[j])
		}
		return cmp.Or(slices.Compare(places[i][:], places[j][:]), i-j)
	})
	rng.Shuffle(len(rows), func(a, b int) { rows[a], rows[b] = rows[b], rows[a] })
	return rows
}

// readingScale is a large reading, but not one of the very largest, which may be faults.
func readingScale(p *retrodict.Problem) float64 {
	var sizes []float64
	for _, values := range [][]float64{p.Y, p.Details.Limit} {
		for _, v := range values {
			if v != 0 {
				sizes = append(sizes, math.Abs(v))
			}
		}
		if len(sizes) > 0 {
			break
		}
	}
	return order.Quantile(sizes, 0.9)
}

// Learn fits the errors, given some draws of x under the last likelihood, and reports whether the fit has settled.
//
// It begins with one variance for all readings, and frees the rest only once that has settled. Shared errors that were
// free from the start could explain the readings by themselves, and would keep x from ever fitting them.
func (m *Model) Learn(draws dense.Matrix) (settled bool) {
	before := m.meanLogVariance()
	mean := make([]float64, draws.Cols)
	draws.AddMulVecT(mean, slices.Repeat([]float64{1 / float64(draws.Rows)}, draws.Rows))
	absorbed := m.fittedFreedom(draws, mean)
	if m.fullRounds > 0 {
		floats.Scale(1-kAvg, mean)
		floats.AddScaled(mean, kAvg, m.mean)
	}
	m.mean = mean
	m.follow(mean)
	m.instrument = m.instrumentNoise()
	s := m.covariance.sizes()
	m.findFaults(&s)
	if m.fullRounds > 0 {
		m.setResiduals(&s, absorbed)
		m.fullRounds++
	} else if m.fitPlain(absorbed); math.Abs(m.covariance[0]-math.Log(s.own[0])) < plainChange {
		if settled = m.few(); !settled {
			m.covariance, m.fullRounds = m.freedCovariance(), 1
		}
	}
	// Neighbours are chosen again once it is known how far errors persist in space and in time.
	if s = m.covariance.sizes(); m.fullRounds == 1 || m.fullRounds == kAgain {
		if kSort > 0 {
			slices.SortStableFunc(m.readings, func(a, b reading) int { return cmp.Compare(math.Abs(b.signal), math.Abs(a.signal)) })
			if kSort > 1 {
				for from, to := 0, 16; from < len(m.readings); from, to = to, 4*to {
					part := m.readings[from:min(to, len(m.readings))]
					m.rng.Shuffle(len(part), func(a, b int) { part[a], part[b] = part[b], part[a] })
				}
			}
		}
		m.findNeighbours(&s)
	}
	m.floor = kFit * kFit * m.strayVariance(&s)
	for k := 0; m.fullRounds > 0 && k < scoringSteps; k++ {
		m.improve()
	}
	s = m.covariance.sizes()
	m.findFaults(&s)
	m.setTargets(&s, draws)
	if kDebug > 0 {
		fmt.Printf("  round %d instrument %.3g faults %d misfit %.3f:", m.fullRounds, m.instrument, len(m.Faulty()), m.transport(&s).misfit)
		for _, v := range m.covariance {
			fmt.Printf(" %.3f", math.Exp(v/2))
		}
		fmt.Println()
	}
	return settled || m.fullRounds >= leastFullRounds && math.Abs(m.meanLogVariance()-before) < fullChange
}

// The variances have settled when their logarithms move by less than these, first as one and then on average.
const plainChange, fullChange = 0.5, 0.3

// fewReadings is the number, those under limits aside, below which one variance is all that is learned: about three for each parameter.
const fewReadings = 30

func (m *Model) few() bool { return len(m.readings)-m.limited < fewReadings }

// fittedFreedom returns how many readings' worth of error x has absorbed: the trace of the curvature times the draws' covariance.
func (m *Model) fittedFreedom(draws dense.Matrix, mean []float64) float64 {
	const enough = 8
	count, sum := min(enough, draws.Rows), 0.0
	gap, pull := make([]float64, len(mean)), make([]float64, len(mean))
	for k := range count {
		floats.SubTo(gap, draws.Row((k+1)*draws.Rows/count-1), mean)
		m.curvature.Slice(0, 0, len(mean), len(mean)).MulVec(pull, gap)
		sum += dense.Dot(gap, pull)
	}
	return min(sum/float64(count), float64(len(mean)+m.nuisance.count()))
}

var leastFullRounds, scoringSteps = int(knob.K("ROUNDS", 4)), int(knob.K("STEPS", 2))

// follow sets what each reading's errors are proportional to.
func (m *Model) follow(mean []float64) {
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

// Faulty lists the rows that are set aside.
func (m *Model) Faulty() (rows []int) {
	for k := range m.readings {
		if r := &m.readings[k]; r.faulty {
			rows = append(rows, r.row)
		}
	}
	slices.Sort(rows)
	return rows
}

// Background returns the background under each reading for an estimate of x, or nil if the problem has none.
func (m *Model) Background(x []float64) []float64 { return m.nuisance.background(x) }

// Describe returns what was learned, in the user's units.
func (m *Model) Describe() map[string]float64 {
	s := m.covariance.sizes()
	t := m.transport(&s)
	return map[string]float64{"noise_sd": m.scale * math.Sqrt(s.own[0]+s.shared[0]), "transport_error": t.misfit, "common_error": math.Hypot(t.commonError(), m.nuisance.gainSpread)}
}

var kAgain = int(knob.K("AGAIN", 3))
var kFit = knob.K("FIT", 1)
var kSort, kAvg = knob.K("SORT", 1), knob.K("AVG", 0.5)
var kDebug = knob.K("DEBUG", 0)
