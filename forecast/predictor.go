package forecast

import (
	"cmp"
	"context"
	"math"
	"slices"
	"time"

	"gonum.org/v1/gonum/floats"

	"github.com/retrodict/retrodict/dataset"
	"github.com/retrodict/retrodict/internal/errormodel"
	"github.com/retrodict/retrodict/internal/kernel/dense"
	"github.com/retrodict/retrodict/linop"
	"github.com/retrodict/retrodict/release"
)

// scenarios is the number of draws behind each forecast.
const scenarios = 256

// In one scenario in so many, the release runs at its typical rate or more through all unseen steps. That is enough to show in a 90% interval.
const resumedOneIn = 8

// predictor is what all rows share.
type predictor struct {
	*release.Analysis
	matrix linop.Matrix // of the rows without readings
	// releases has one column a scenario, and then the estimate and the typical release in the unseen steps.
	releases dense.Matrix
	// totals has, for each species, its scenarios as departures from their mean, in deviations of its reported interval.
	totals [][]float64
	// fields has one entry for each kind of row without a reading, and fieldOf one for each row.
	fields  []*field
	fieldOf []int
	// openFrom is the end of the last step, if the release may go on past it.
	openFrom time.Time
}

const estimateColumn, unseenColumn, columnCount = scenarios, scenarios + 1, scenarios + 2

func newPredictor(ctx context.Context, a *release.Analysis) (*predictor, error) {
	c := a.Case
	p := &predictor{Analysis: a, matrix: linop.AsMatrix(c.Unread.M)}
	readings := errormodel.Prepare(c.Y, c.Details)
	p.chooseReleases(readings)
	if len(c.Times) > 0 && slices.ContainsFunc(a.Totals, func(t release.Total) bool { return t.Ongoing }) {
		p.openFrom = c.Times[len(c.Times)-1].Add(c.Step)
	}
	var kinds []dataset.Kind
	kinds, p.fieldOf = c.Unread.Details.Kinds(len(c.Unread.Rows))
	for _, kind := range kinds {
		// Rows that name no unit or kind are of the readings' own.
		number := slices.IndexFunc(readings.Kinds, func(k errormodel.Kind) bool {
			return k.Kind == kind || len(readings.Kinds) == 1 && (kind == dataset.Kind{} || k.Kind == dataset.Kind{} && kind.Unit == c.ReadingUnit)
		})
		f := &field{gain: 1, floor: 1, neverNegative: true}
		if number >= 0 {
			f = p.learnField(readings, &readings.Kinds[number])
		} else {
			f.calibrate(nil)
		}
		f.threshold = c.ThresholdFor(kind)
		p.fields = append(p.fields, f)
	}
	return p, ctx.Err()
}

// chooseReleases spreads the scenarios evenly over the draws. The common factor scales the release and the transport
// against each other, and no reading, so it is taken out again.
func (p *predictor) chooseReleases(readings *errormodel.Readings) {
	c, r, u := p.Case, p.Result, p.Case.Unknowns()
	typical := p.typicalUnseen()
	weights, reach := make([]float64, len(c.Y)), make([]float64, len(r.X))
	for _, reading := range readings.All {
		if !reading.Censored() {
			weights[reading.Row] = 1 / readings.Kinds[reading.Kind].Scale
		}
	}
	c.Op().Adjoint(reach, weights)
	p.releases = dense.New(len(r.X), columnCount)
	x, signal := make([]float64, len(r.X)), floats.Dot(reach, r.X)
	counted := slices.Repeat([]float64{1}, len(x))
	for _, j := range r.Unseen {
		counted[j] = 0
	}
	p.totals = slices.Collect(slices.Chunk(make([]float64, u.Species()*scenarios), scenarios))
	spreads := make([][]float64, u.Species())
	speciesOf, _ := u.Groups(dataset.Species)
	for k := range scenarios {
		copy(x, r.X)
		if r.Draws != nil {
			copy(x, r.Draws.RawRowView(k*r.Draws.RawMatrix().Rows/scenarios))
		}
		factor := 1.0
		if own := floats.Dot(reach, x); own > 0 && signal > 0 && !c.AllowNegative {
			factor = signal / own
		}
		for species := range spreads {
			spreads[species] = append(spreads[species], 0)
		}
		for j, v := range x {
			spreads[speciesOf[j]][k] += counted[j] * v
			p.totals[speciesOf[j]][k] += counted[j] * v * factor
			if p.releases.Row(j)[k] = v * factor; k%resumedOneIn == 0 && counted[j] == 0 {
				p.releases.Row(j)[k] = max(v*factor, typical[j])
			}
		}
	}
	for j, v := range r.X {
		p.releases.Row(j)[estimateColumn], p.releases.Row(j)[unseenColumn] = v, typical[j]
	}
	for species, total := range p.totals {
		standardise(total, spreads[species], p.Totals[species].Interval)
	}
}

// typicalUnseen returns, in each unseen step, the amount that most of its species and site was released at. Where nothing
// was, it is the most that could have gone unnoticed.
func (p *predictor) typicalUnseen() []float64 {
	r, u := p.Result, p.Case.Unknowns()
	sourceOf, sources := u.Groups(dataset.Species, dataset.Site, dataset.Height)
	sums, squares, typical := make([]float64, sources), make([]float64, sources), make([]float64, len(r.X))
	for j, v := range r.X {
		sums[sourceOf[j]], squares[sourceOf[j]] = sums[sourceOf[j]]+math.Abs(v), squares[sourceOf[j]]+v*v
	}
	for _, j := range r.Unseen {
		typical[j] = squares[sourceOf[j]] / cmp.Or(sums[sourceOf[j]], 1)
		if total := p.Totals[u.Position(dataset.Species, j)]; total.Estimate == 0 && total.Upper < math.Inf(1) {
			typical[j] = total.Upper
		}
	}
	return typical
}

// standardise measures a total's scenarios, without the common factor, against the spread that they have with it.
// Both go through asinh, so that a few huge draws do not decide.
func standardise(total, reported []float64, interval release.Interval) {
	scale := cmp.Or(math.Abs(interval.Estimate), interval.Upper, 1)
	for _, values := range [][]float64{total, reported} {
		for k, v := range values {
			values[k] = math.Asinh(v / scale)
		}
		floats.AddConst(-floats.Sum(values)/scenarios, values)
	}
	if size := floats.Norm(reported, 2); size > 1e-9 {
		floats.Scale(math.Sqrt(scenarios)/size, total)
	} else {
		clear(total)
	}
}
