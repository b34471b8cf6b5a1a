// Package noise learns how readings depart from the transport model, and turns that into a Gaussian likelihood for x.
//
// A reading is the modelled signal, plus background, plus an error of its own, plus an error that it shares with
// readings nearby in space and time. Both errors grow with the signal and have heavy tails. The shared one moves
// material about but makes none, so it sums to zero over the readings. The model is fitted by stochastic
// expectation-maximisation: [Model.Learn] and a sampler under [Model.Likelihood] take turns.
package noise

import (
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
	residual       float64 // about one draw of x
	// The likelihood takes the reading as target, with extra variance of its own.
	target, extra float64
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
	instrument float64 // deviation of readings that hold no signal
	rounds     int

	curvature dense.Matrix
}

// New starts from a model that trusts no single reading much. The readings must not all be zero without limits.
func New(ctx context.Context, p *retrodict.Problem, rng *rand.Rand) (*Model, error) {
	m := &Model{layout: p.Layout(), rng: rng, scale: readingScale(p), covariance: startingCovariance()}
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
	for k, i := range rng.Perm(len(p.Y)) {
		r := &m.readings[k]
		*r = reading{row: i, value: p.Y[i] / m.scale, place: places[i], reached: sights[i].size > 0, bounded: clipped && p.Y[i] == 0}
		r.target, r.shape[0] = r.value, 1
		if len(d.Limit) > 0 && d.Limit[i] > 0 && (p.Y[i] == 0 || len(d.Below) > 0 && d.Below[i]) {
			r.value, r.target, r.bounded = d.Limit[i]/m.scale, d.Limit[i]/m.scale/2, true
		}
		if len(d.Sigma) > 0 {
			r.known = math.Pow(d.Sigma[i]/m.scale, 2)
		}
		r.extra = r.value * r.value
	}
	return m, nil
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

// Learn fits the errors, given the mean of some draws of x and one of them.
// It returns how far the variances moved, as the mean of a logarithm.
func (m *Model) Learn(mean, draw []float64) (moved float64) {
	before := m.meanLogVariance()
	m.rounds++
	drawn := m.follow(mean, draw)
	m.instrument = m.instrumentNoise()
	s := m.covariance.sizes()
	m.findFaults(&s)
	for k := range m.readings {
		r := &m.readings[k]
		value, modelled := r.value, drawn[r.row]/m.scale+r.offset
		if r.bounded {
			value = m.beneath(r, &s, modelled).Rand(m.rng)
		}
		r.residual = value - modelled
	}
	// Neighbours are chosen again once it is known how far errors persist in space and in time.
	if m.rounds == 1 || m.rounds == kAgain {
		m.findNeighbours(&s)
	}
	m.improve()
	m.improve()
	s = m.covariance.sizes()
	m.findFaults(&s)
	m.setTargets(&s)
	if kDebug > 0 {
		fmt.Printf("  round %d instrument %.3g faults %d misfit %.3f:", m.rounds, m.instrument, len(m.Faulty()), m.transport(&s).misfit)
		for _, v := range m.covariance {
			fmt.Printf(" %.3f", math.Exp(v/2))
		}
		fmt.Println()
	}
	return math.Abs(m.meanLogVariance() - before)
}

// follow sets what each reading's errors are proportional to, and returns M·draw.
func (m *Model) follow(mean, draw []float64) (drawn []float64) {
	products := dense.New(3, len(m.readings))
	parallel.For(3, func(_, k int) { m.m.Apply(products.Row(k), [][]float64{mean, draw, delayed(m.layout, mean)}[k]) })
	signal, trend := products.Row(0), products.Row(2)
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
	return products.Row(1)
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
	return map[string]float64{"noise_sd": m.scale * math.Sqrt(s.own[0]+s.shared[0]), "transport_error": t.misfit, "common_error": t.commonError()}
}

var kAgain = int(knob.K("AGAIN", 3))
var kDebug = knob.K("DEBUG", 0)
