package penalty

import (
	"context"
	"math"
	"slices"

	"github.com/retrodict/retrodict"
	"github.com/retrodict/retrodict/dataset"
	"github.com/retrodict/retrodict/internal/kernel/dense"
	"github.com/retrodict/retrodict/linop"
)

// smallMatrix is the most entries that a sparse matrix or an operator is written out to.
const smallMatrix = 1 << 22

// readings turn a problem into plain least squares without copying M: each row is divided by its
// deviation, and with a background, each station's weighted mean is taken off.
type readings struct {
	p, n int
	// counted is p less the slack bounds.
	counted int
	op      linop.Operator[float64]
	// matrix has the rows of op, when they can be read.
	matrix linop.Matrix
	// measured is y with its limit for each censored reading, and y is that, whitened.
	measured, y []float64
	// scale is 1/sigma, and 0 for a bound that is slack. It is nil when all are 1.
	scale []float64
	// station numbers the readings' stations, or is nil without a background.
	station []int
	// stationWeight is Σ scale² of each station.
	stationWeight []float64
}

func newReadings(ctx context.Context, problem *retrodict.Problem, slack []bool) (*readings, error) {
	r := &readings{op: problem.Op(), measured: slices.Clone(problem.Y), scale: problem.Details.Weights(problem.Y)}
	r.p, r.n = problem.Dims()
	r.matrix, _ = r.op.(linop.Matrix)
	if r.matrix == nil && r.p*r.n <= smallMatrix {
		var err error
		if r.matrix, err = writeOut(ctx, r.op); err != nil {
			return nil, err
		}
		r.op = r.matrix
	}
	if r.counted = r.p; slack != nil && r.scale == nil {
		r.scale = slices.Repeat([]float64{1}, r.p)
	}
	for i, isSlack := range slack {
		if problem.Details.Side(i) != 0 {
			r.measured[i] = problem.Details.Limit[i]
		}
		if isSlack {
			r.scale[i], r.counted = 0, r.counted-1
		}
	}
	if problem.Background {
		r.groupStations(problem.Details)
	}
	r.y = slices.Clone(r.measured)
	r.whiten(r.y)
	return r, nil
}

func (r *readings) scaleOf(i int) float64 {
	if r.scale == nil {
		return 1
	}
	return r.scale[i]
}

func (r *readings) groupStations(details dataset.Details) {
	var count int
	r.station, count = details.Places(r.p)
	r.stationWeight = make([]float64, count)
	for i, s := range r.station {
		r.stationWeight[s] += r.scaleOf(i) * r.scaleOf(i)
	}
}

// shareOfStation is the weight of reading i in its station's mean.
func (r *readings) shareOfStation(i int) float64 {
	if r.scaleOf(i) == 0 {
		return 0
	}
	return r.scaleOf(i) * r.scaleOf(i) / r.stationWeight[r.station[i]]
}

// stationMeans returns the weighted mean of v at each station.
func (r *readings) stationMeans(v []float64) []float64 {
	means := make([]float64, len(r.stationWeight))
	for i, s := range r.station {
		means[s] += r.shareOfStation(i) * v[i]
	}
	return means
}

// offMean returns v − mean, and exactly 0 when that is only rounding, which a fit would take for a signal.
func offMean(v, mean float64) float64 {
	if math.Abs(v-mean) <= 256*epsilon*math.Abs(mean) {
		return 0
	}
	return v - mean
}

// whiten does to the p values v what is done to each column of M.
func (r *readings) whiten(v []float64) {
	means := r.stationMeans(v)
	for i, s := range r.station {
		v[i] = offMean(v[i], means[s])
	}
	for i, s := range r.scale {
		v[i] *= s
	}
}

// whitenAdjoint applies the transpose of whiten.
func (r *readings) whitenAdjoint(v []float64) {
	for i, s := range r.scale {
		v[i] *= s
	}
	sums := make([]float64, len(r.stationWeight))
	for i, s := range r.station {
		sums[s] += v[i]
	}
	for i, s := range r.station {
		v[i] -= r.shareOfStation(i) * sums[s]
	}
}

// background returns the constant under each reading that fits best with x, or nil when there is none.
func (r *readings) background(x []float64) []float64 {
	if r.station == nil {
		return nil
	}
	rest := make([]float64, r.p)
	r.op.Apply(rest, x)
	for i := range rest {
		rest[i] = r.measured[i] - rest[i]
	}
	means := r.stationMeans(rest)
	for i, s := range r.station {
		rest[i] = means[s]
	}
	return rest
}

// centreRows takes each station's mean row off the matrix, when there is a background.
func (r *readings) centreRows(ctx context.Context) error {
	if r.station == nil {
		return nil
	}
	centred := centredRows{r.matrix, r.station, dense.New(len(r.stationWeight), r.n)}
	r.matrix = centred
	return linop.EachRow(ctx, centred.Matrix, 0, r.p, func(i int, row []float64) {
		dense.Axpy(centred.means.Row(r.station[i]), r.shareOfStation(i), row)
	})
}

// centredRows changes only the rows of a matrix; for its products there is whiten.
type centredRows struct {
	linop.Matrix
	station []int
	means   dense.Matrix
}

func (c centredRows) RowBlock(buffer []float64, from, to int) []float64 {
	block, n := c.Matrix.RowBlock(buffer, from, to), c.means.Cols
	for k, s := range c.station[from:to] {
		for j, mean := range c.means.Row(s) {
			buffer[k*n+j] = offMean(block[k*n+j], mean)
		}
	}
	return buffer[:len(block)]
}

// eachRow visits the whitened rows [from, to), each given as scale·row. The row is only lent.
func (r *readings) eachRow(ctx context.Context, from, to int, visit func(i int, scale float64, row []float64)) error {
	return linop.EachRow(ctx, r.matrix, from, to, func(i int, row []float64) { visit(i, r.scaleOf(i), row) })
}
