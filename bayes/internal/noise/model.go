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
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/retrodict/retrodict"
	"github.com/retrodict/retrodict/internal/kernel/dense"
	"github.com/retrodict/retrodict/internal/normal"
	"github.com/retrodict/retrodict/internal/order"
	"github.com/retrodict/retrodict/linop"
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

	readings   []reading // at first in random order, and then by falling signal
	neighbours []int32   // neighbourCount for each reading, among those before it; −1 where there are too few
	limited    int       // readings under a detection limit
	inflation  float64   // of the shared variance in the likelihood

	covariance covariance
	nuisance   *nuisance
	estimate   []float64 // of x, which the errors are proportional to
	instrument float64   // deviation of readings that hold no signal
	stray      float64   // variance allowed to every reading
	fullRounds int       // of learning, since the covariance was freed

	equations *normal.Equations
	curvature dense.Matrix
}

// hiddenError is the shared variance over the part of it that residuals show. The rest looks like another release, and is
// fitted as one. The value brings intervals to their level on simulated releases. It does not apply when places and times
// come from M alone: errors that are shared between those look like another release by construction.
const hiddenError = 3

// hiddenMix raises it where species are tied by ratios, since an error can then also look like another mix of them.
const hiddenMix = 3

// startingShare is the first guess at the noise, as a share of a large reading or of the reading itself.
const startingShare = 0.1

// New returns the model before any learning. The readings must not all be zero without limits.
func New(ctx context.Context, p *retrodict.Problem, rng *rand.Rand) (*Model, error) {
	m := &Model{layout: p.Layout(), rng: rng, scale: readingScale(p), covariance: uniform(startingShare * startingShare)}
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
	if m.inflation = 1; located(d) || timed(d) {
		m.inflation = hiddenError
	}
	if len(p.Ratios) > 0 {
		m.inflation *= hiddenMix
	}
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
		r.extra = math.Pow(startingShare*r.value, 2)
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

// Warnings says what the readings were too few to tell, or what they hold that the problem left out.
func (m *Model) Warnings() []retrodict.Warning {
	if m.few() {
		return []retrodict.Warning{{Code: "few_readings", Message: fmt.Sprintf("With fewer than %d readings above their limits, "+
			"little can be learned about their errors, and the intervals are rough. A sigma for each reading helps.", fewReadings)}}
	}
	// Noise falls on both sides of the model, and a misplaced plume on few readings; a background lifts them all.
	excess := m.quietExcess()
	if low := order.Quantile(excess, 0.1); low > 0.02 && 4*low > order.Quantile(excess, 0.5) && m.nuisance.station == nil {
		return []retrodict.Warning{{Code: "background_likely", Message: "Nine in ten of the readings that see least of the release " +
			"lie well above the model. If they hold a background, it has been taken for release: subtract it, or have it learned (--background)."}}
	}
	return nil
}

// Describe returns what was learned, in the user's units.
func (m *Model) Describe() map[string]float64 {
	s := m.covariance.sizes()
	t := m.transport(&s)
	return map[string]float64{"noise_sd": m.scale * math.Sqrt(s.own[0]+s.shared[0]+m.stray), "transport_error": t.misfit, "common_error": math.Hypot(t.commonError(), m.nuisance.gainSpread)}
}
