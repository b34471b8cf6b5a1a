package errormodel

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/retrodict/retrodict"
	"github.com/retrodict/retrodict/internal/ablation"
	"github.com/retrodict/retrodict/internal/kernel/dense"
	"github.com/retrodict/retrodict/internal/nearest"
	"github.com/retrodict/retrodict/internal/normal"
	"github.com/retrodict/retrodict/linop"
)

// reading is a [Reading] under one matrix.
type reading struct {
	Reading
	place   nearest.Point
	station int  // its column among the nuisance's, or 0
	reached bool // its row of M is not empty

	signal, offset float64 // as modelled: from the release, and from the nuisance
	measured       float64 // signal that the reference fit and the reading agree on
	shape          [shapeCount]float64
	// The likelihood takes the reading as target, with further variances: for being censored, for a plume that strays, and for being an outlier.
	target, censoring, stray, outlying float64
	faulty                             bool
}

func (r *reading) residual() float64 { return r.target - r.signal - r.offset }

// kind is the errors of one [Kind].
type kind struct {
	Kind
	parameters
	// uncertainty is the covariance of the parameters' posterior.
	uncertainty [parameterCount][parameterCount]float64

	readings   []reading // by falling signal
	neighbours []int32   // neighbourCount for each reading, among those before it; −1 where there are too few
	sum        weightedSum
	located    bool

	gain       float64 // the learned bias against the other kinds
	typical    float64 // signal in the plume
	stray      float64 // the most variance that a misplaced plume adds to a reading
	timeScale  float64 // the steps by which the release must move for the signal to change by its own size
	instrument float64 // deviation of readings that hold no signal
	lift       float64 // their median
}

// perUnit turns a row of M into the kind's scale.
func (k *kind) perUnit() float64 { return k.gain / k.Scale }

// Model is the errors of some readings under one matrix.
type Model struct {
	// Reference is the fit of x, under next to no prior, that the errors were learned from.
	Reference []float64
	// Evidence is the log density of the readings, with x integrated out under that prior, which is normal.
	Evidence float64

	unknowns retrodict.Unknowns
	signed   bool
	censored bool // some reading is
	omitted  ablation.Part
	m        linop.Matrix
	all      []reading
	kinds    []kind
	nuisance nuisance

	norms, scales []float64 // of M's columns, and of the reference's prior
	pull          float64   // the norm of the readings that a step explains at most
	solution      []float64 // x, and then the nuisance's coefficients
	// anchor is the release that the errors are in proportion to, and blurred that release under the error in timing.
	anchor, blurred []float64
	equations       *normal.Equations
	logVolume       float64 // the logarithm of the normalising constant of the errors and of the reference's prior
}

const (
	// Neighbours are chosen at once, and again when it is known how far errors persist in space and in time.
	firstNeighbours, lastNeighbours, mostRounds = 1, 3, 25
	// The errors have settled when the logarithms of their variances move by less than this, on average.
	settled = 0.05
)

// Fit learns the errors of a valid problem's prepared readings. It draws no random numbers.
//
// It goes in rounds: a weighted fit of x, and a step of restricted maximum likelihood on its residuals. The fit has next
// to no prior, so only what no release can explain counts as error, and only other readings can make one an outlier.
//
// The first fit is weighted by the readings themselves, and stays the anchor. Errors that followed each later fit
// would excuse a release wherever that fit had put one.
func Fit(ctx context.Context, readings *Readings, p *retrodict.Problem) (*Model, error) {
	m, err := newModel(ctx, readings, p)
	if err != nil {
		return nil, err
	}
	for round := range mostRounds {
		fit, err := m.fitReference(ctx)
		if err != nil {
			return nil, err
		}
		if floats.Norm(m.anchor, 1) == 0 || m.omitted == ablation.Anchor {
			m.anchor = m.Reference
		}
		m.model()
		change := 0.0
		for number := range m.kinds {
			if m.kinds[number].measureInstrument(); round > 0 {
				change = max(change, m.improve(&m.kinds[number], fit))
			}
		}
		m.nuisance.learn(m, fit)
		m.censor(fit)
		m.reshape()
		for number := range m.kinds {
			k := &m.kinds[number]
			if round == 0 {
				k.parameters = k.typicalParameters(m.omitted, 0)
			}
			if round > firstNeighbours && m.omitted != ablation.Tails {
				k.findOutliers()
			}
			if round == firstNeighbours || round == lastNeighbours {
				k.findNeighbours()
			}
		}
		m.reweigh()
		if round > lastNeighbours+1 && change < settled {
			break
		}
	}
	if !m.censored { // or else each round has weighed it
		return m, m.weighEvidence(ctx, &dense.Cholesky{Stop: func() bool { return ctx.Err() != nil }})
	}
	return m, ctx.Err()
}

// Follow lets the errors follow a better estimate of x than the reference. It keeps their parameters, and which readings are outliers.
func (m *Model) Follow(x []float64) {
	for i := range m.all {
		r := &m.all[i]
		r.measured = max(0, min(r.signal, r.Nearest(0)-r.offset))
	}
	m.anchor = x
	copy(m.solution, x)
	m.model()
	m.reshape()
	m.reweigh()
}

func newModel(ctx context.Context, readings *Readings, p *retrodict.Problem) (m *Model, err error) {
	m = &Model{unknowns: p.Unknowns(), signed: p.AllowNegative, omitted: ablation.Omitted(ctx), all: make([]reading, len(readings.All))}
	if m.m, err = meanMatrix(ctx, p); err != nil {
		return nil, err
	}
	sights, err := describeRows(ctx, m.m, m.unknowns)
	if err != nil {
		return nil, err
	}
	for _, prepared := range readings.Kinds {
		k := kind{Kind: prepared, readings: m.all[prepared.First:prepared.End], gain: 1, parameters: startingParameters()}
		rows := make([]int, len(k.readings))
		for i := range rows {
			rows[i] = readings.All[k.First+i].Row
		}
		details := p.Details.Select(rows)
		k.located = nearest.Located(details) && m.omitted != ablation.FewStations
		for i, place := range placeRows(details, rows, sights) {
			r := &k.readings[i]
			*r = reading{Reading: readings.All[k.First+i], place: place, reached: sights[rows[i]].size > 0}
			// Until there is a model, the readings stand in for it.
			r.target = r.Nearest(0)
			r.shape = [shapeCount]float64{floor: 1, proportional: r.target}
			if m.omitted == ablation.Censoring {
				r.Low, r.High = r.target, r.target
			} else if r.Censored() {
				r.censoring, m.censored = r.Low*r.Low, true
			}
		}
		m.kinds = append(m.kinds, k)
	}
	if err := m.nuisance.init(m, p); err != nil {
		return nil, err
	}
	m.solution = make([]float64, m.unknowns.Len()+len(m.nuisance.variance))
	return m, m.findScales(ctx)
}

// apply returns the signal that x gives to each row, in the scale of its kind.
func (m *Model) apply(matrix linop.Matrix, x []float64) []float64 {
	signal := make([]float64, len(m.all))
	matrix.Apply(signal, x)
	for i := range m.all {
		signal[m.all[i].Row] *= m.kinds[m.all[i].Kind].perUnit()
	}
	return signal
}

// model works out the modelled readings of the solution.
func (m *Model) model() {
	n := m.unknowns.Len()
	signal := m.apply(m.m, m.solution[:n])
	for i := range m.all {
		r := &m.all[i]
		r.signal, r.offset = signal[r.Row], m.nuisance.dotRow(m.solution[n:], r)
	}
}

// meanOverKinds weighs each kind by how well it knows the size of the release.
func (m *Model) meanOverKinds(quantity func(*kind) float64) float64 {
	var sum, weights float64
	for number := range m.kinds {
		k := &m.kinds[number]
		sum, weights = sum+quantity(k)/k.sum.relativeVariance(), weights+1/k.sum.relativeVariance()
	}
	return sum / weights
}

// Faulty lists the rows that are set aside.
func (m *Model) Faulty() (rows []int) {
	for i := range m.all {
		if r := &m.all[i]; r.faulty {
			rows = append(rows, r.Row)
		}
	}
	slices.Sort(rows)
	return rows
}

// Modelled returns the readings that x gives, in the user's units and order, and the part of each that is offset or background.
// That part is nil where there is next to none.
func (m *Model) Modelled(x []float64) (fitted, background []float64) {
	fitted, background = m.apply(m.m, x), make([]float64, len(m.all))
	coefficients, shown := m.nuisance.given(x), m.nuisance.hasBackground
	for i := range m.all {
		r := &m.all[i]
		k := &m.kinds[r.Kind]
		if fitted[r.Row] *= k.Scale; m.nuisance.hasBackground || m.nuisance.offsetShown[r.Kind] {
			background[r.Row], shown = k.Scale*m.nuisance.background(coefficients, r), true
		}
	}
	if floats.Add(fitted, background); !shown {
		background = nil
	}
	return fitted, background
}

// Describe returns what was learned, in the user's units. With several kinds, each name ends in that of its kind.
func (m *Model) Describe() map[string]float64 {
	learned := map[string]float64{"log_evidence": m.Evidence, "timing_error": m.Shift()}
	for number := range m.kinds {
		k, suffix := &m.kinds[number], ""
		if len(m.kinds) > 1 {
			suffix = " " + cmp.Or(k.Label(), "other")
			learned["bias"+suffix] = k.gain
		}
		s := k.sizes()
		learned["noise_sd"+suffix] = k.Scale * math.Sqrt(s.own[floor]+s.shared[floor])
		learned["relative_error"+suffix] = math.Sqrt(s.own[proportional] + s.own[root])
		learned["transport_error"+suffix] = s.transport()
		if m.nuisance.offsetShown[number] {
			learned["offset"+suffix] = k.Scale * m.solution[m.unknowns.Len()+number]
		}
	}
	return learned
}
