package noise

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/retrodict/retrodict"
	"github.com/retrodict/retrodict/internal/kernel/dense"
	"github.com/retrodict/retrodict/linop"
)

// mostStations bounds the backgrounds, each of which is one more unknown.
const mostStations = 10000

// nuisance is what adds to the readings besides the release, as further columns of M with normal priors.
//
// An ensemble gives one column a member: how that member's readings of the estimated release differ from those
// of the members' mean, which takes the place of M. The true matrix is taken as one more member. Differences in
// overall size are left out of the columns: no reading can reveal them, so they join the common error.
// A background gives one column for all readings and one for each station's departure from that, of a learned size.
type nuisance struct {
	rows       int
	members    []linop.Matrix
	departures dense.Matrix // one row a member
	gainSpread float64      // deviation of the logarithm of the true matrix's overall size
	station    []int        // of each reading, counted from 1, or 0 if unknown; nil without a background
	stations   int
	spread     float64 // of the stations' backgrounds

	// Given x, the columns' coefficients have the mean centre − coupling·x and these variances.
	centre, variance []float64
	coupling         dense.Matrix
}

// newNuisance also returns the matrix to work with.
func newNuisance(ctx context.Context, p *retrodict.Problem) (*nuisance, linop.Matrix, error) {
	rows, cols := p.Dims()
	u, m := &nuisance{rows: rows}, linop.AsMatrix(p.M)
	if p.Background {
		u.station, u.spread = make([]int, rows), readingScale(p)
		numbers := map[string]int{"": 0}
		for i, name := range p.Details.Station {
			if _, known := numbers[name]; !known {
				numbers[name] = len(numbers)
			}
			u.station[i] = numbers[name]
		}
		if u.stations = len(numbers) - 1; u.stations > mostStations {
			return nil, nil, fmt.Errorf("a background can be learned for up to %d stations, and there are %d: subtract it beforehand", mostStations, u.stations)
		}
	}
	if len(p.Ensemble) == 0 {
		return u, m, nil
	}
	mean := dense.New(rows, cols)
	u.departures = dense.New(1+len(p.Ensemble), rows)
	for _, member := range append([]mat.Matrix{p.M}, p.Ensemble...) {
		u.members = append(u.members, linop.AsMatrix(member))
		add := func(i int, row []float64) { dense.Axpy(mean.Row(i), 1/float64(u.departures.Rows), row) }
		if err := linop.EachRow(ctx, u.members[len(u.members)-1], 0, rows, add); err != nil {
			return nil, nil, err
		}
	}
	return u, linop.AsMatrix(mat.NewDense(rows, cols, mean.Data)), nil
}

// count is the number of columns: the members', the common background, and the stations'.
func (u *nuisance) count() int {
	if u.station == nil {
		return len(u.members)
	}
	return len(u.members) + 1 + u.stations
}

// memberVariance is that of each member's coefficient, which gives one more member its spread about the mean of the others.
func (u *nuisance) memberVariance() float64 {
	members := float64(len(u.members))
	return (members + 1) / (members * (members - 1))
}

func (u *nuisance) addRow(dst []float64, weight float64, row int) {
	for k := range u.members {
		dst[k] += weight * u.departures.At(k, row)
	}
	if u.station == nil {
		return
	}
	if dst[len(u.members)] += weight; u.station[row] > 0 {
		dst[len(u.members)+u.station[row]] += weight
	}
}

// integrateOut takes the curvature and slope over x and the columns' coefficients, and returns those over x alone, in their memory.
func (u *nuisance) integrateOut(curvature dense.Matrix, slope []float64) (dense.Matrix, []float64, error) {
	count := u.count()
	if count == 0 {
		return curvature, slope, nil
	}
	n := len(slope) - count
	precision := dense.NewSymmetric(count)
	precision.Load(curvature.Slice(n, n, count, count))
	for k := range count {
		switch {
		case k < len(u.members):
			precision.Add(k, k, 1/u.memberVariance())
		case k > len(u.members):
			precision.Add(k, k, 1/(u.spread*u.spread))
		}
		// The common background has a flat prior, but for this guard against rounding.
		precision.Set(k, k, precision.At(k, k)*(1+1e-12))
	}
	var cholesky dense.Cholesky
	if !cholesky.Factor(precision) {
		return curvature, nil, errors.New("the readings do not determine a background")
	}
	u.centre, u.variance, u.coupling = slices.Clone(slope[n:]), make([]float64, count), dense.New(n, count)
	cholesky.Solve(u.centre)
	cross := curvature.Slice(0, n, n, count)
	for j := range n {
		copy(u.coupling.Row(j), cross.Row(j))
		cholesky.Solve(u.coupling.Row(j))
		slope[j] -= dense.Dot(cross.Row(j), u.centre)
	}
	dense.MulAdd(curvature.Slice(0, 0, n, n), -1, cross, dense.Plain, u.coupling, dense.Transposed)
	cholesky.Invert()
	for k := range count {
		u.variance[k] = precision.At(k, k)
	}
	return curvature.Slice(0, 0, n, n), slope[:n], nil
}

func (u *nuisance) coefficients(x []float64) []float64 {
	coefficients := make([]float64, u.count())
	u.coupling.AddMulVecT(coefficients, x)
	return floats.SubTo(coefficients, u.centre, coefficients)
}

// renew follows a new estimate of x, whose readings under the mean matrix are signal, and returns what the columns add to them.
func (u *nuisance) renew(x, signal []float64) []float64 {
	offset := u.background(x)
	if offset == nil {
		offset = make([]float64, u.rows)
	}
	coefficients := u.coefficients(x)
	u.departures.AddMulVecT(offset, coefficients)
	u.gainSpread = 0
	for k, member := range u.members {
		readings := u.departures.Row(k)
		member.Apply(readings, x)
		if gain := floats.Norm(readings, 1) / floats.Norm(signal, 1); gain > 0 {
			floats.Scale(1/gain, readings)
			u.gainSpread = math.Hypot(u.gainSpread, math.Log(gain)*math.Sqrt(u.memberVariance()))
		}
		floats.Sub(readings, signal)
	}
	if first := u.count() - u.stations; u.stations > 0 {
		u.spread = math.Sqrt((dense.Dot(coefficients[first:], coefficients[first:]) + floats.Sum(u.variance[first:])) / float64(u.stations))
	}
	return offset
}

func (u *nuisance) background(x []float64) []float64 {
	if u.station == nil {
		return nil
	}
	levels, background := u.coefficients(x)[len(u.members):], make([]float64, u.rows)
	for i, station := range u.station {
		if background[i] = levels[0]; station > 0 {
			background[i] += levels[station]
		}
	}
	return background
}
