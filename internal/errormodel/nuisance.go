package errormodel

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/retrodict/retrodict"
	"github.com/retrodict/retrodict/dataset"
	"github.com/retrodict/retrodict/internal/ablation"
	"github.com/retrodict/retrodict/internal/kernel/dense"
	"github.com/retrodict/retrodict/linop"
)

// mostStations bounds the backgrounds, each of which is one more unknown.
const mostStations = 10000

// nuisance is what moves the readings besides the release, as further columns of M with normal priors. In order:
//
//   - An offset for each kind.
//   - A bias for each kind, as a change in the logarithm of its gain against the other kinds of its group.
//   - For each member of an ensemble, how its readings of the release differ from those of the members' mean, which takes
//     the place of M. The true matrix is taken as one more member. Differences in overall size join the common factor.
//   - With a background, each station's departure from the offset of its kind.
type nuisance struct {
	kinds          int
	mean, variance []float64 // of each column's prior
	hasBackground  bool
	offsetShown    []bool // for each kind

	// Kinds that see the same species, or species that ratios tie together, form a group, named by its first kind.
	group        groups
	speciesGroup []int
	share        []float64 // of each kind in its group's mean bias

	members     []linop.Matrix
	departures  dense.Matrix // one row a reading, in its kind's scale
	sizeSpread  float64      // deviation of the logarithm of the true matrix's overall size
	stationKind []int

	// Given x, the coefficients have the mean centre − x·coupling.
	centre   []float64
	coupling dense.Matrix
}

// meanMatrix returns M, or the mean of the ensemble.
func meanMatrix(ctx context.Context, p *retrodict.Problem) (linop.Matrix, error) {
	if len(p.Ensemble) == 0 {
		return linop.AsMatrix(p.M), nil
	}
	mean := dense.New(p.Dims())
	for _, member := range append([]mat.Matrix{p.M}, p.Ensemble...) {
		add := func(i int, row []float64) { dense.Axpy(mean.Row(i), 1/float64(1+len(p.Ensemble)), row) }
		if err := linop.EachRow(ctx, linop.AsMatrix(member), 0, mean.Rows, add); err != nil {
			return nil, err
		}
	}
	return linop.AsMatrix(mat.NewDense(mean.Rows, mean.Cols, mean.Data)), nil
}

func (u *nuisance) init(m *Model, p *retrodict.Problem) error {
	u.kinds, u.hasBackground = len(m.kinds), p.Background
	u.variance = slices.Repeat([]float64{1e-8}, 2*u.kinds)
	u.offsetShown = make([]bool, u.kinds)
	u.findGroups(m)
	if len(p.Ensemble) > 0 {
		members := float64(1 + len(p.Ensemble))
		for _, member := range append([]mat.Matrix{p.M}, p.Ensemble...) {
			// This variance gives one more member its spread about the mean of the others.
			u.members, u.variance = append(u.members, linop.AsMatrix(member)), append(u.variance, (members+1)/(members*(members-1)))
		}
		u.departures = dense.New(len(m.all), len(u.members))
	}
	for number := 0; p.Background && number < u.kinds; number++ {
		const wide = 100 // times a large reading, squared
		u.variance[number] = wide
		columns := map[string]int{"": 0}
		for i := 0; len(p.Details.Station) > 0 && i < len(m.kinds[number].readings); i++ {
			r := &m.kinds[number].readings[i]
			name := p.Details.Station[r.Row]
			if _, known := columns[name]; !known {
				columns[name], u.variance, u.stationKind = len(u.variance), append(u.variance, 1), append(u.stationKind, number)
			}
			r.station = columns[name]
		}
	}
	if len(u.stationKind) > mostStations {
		return fmt.Errorf("a background can be learned for up to %d stations, and there are %d: subtract it beforehand", mostStations, len(u.stationKind))
	}
	u.mean = make([]float64, len(u.variance))
	return nil
}

func (u *nuisance) findGroups(m *Model) {
	u.group, u.share = newGroups(u.kinds), slices.Repeat([]float64{1}, u.kinds)
	u.speciesGroup = make([]int, m.unknowns.Species())
	if u.kinds == 1 {
		return
	}
	families := m.unknowns.Families()
	firstKind := slices.Repeat([]int{-1}, len(families))
	reach, weights := make([]float64, m.unknowns.Len()), make([]float64, len(m.all))
	for number := range m.kinds {
		clear(weights)
		for i := range m.kinds[number].readings {
			weights[m.kinds[number].readings[i].Row] = 1
		}
		m.m.Adjoint(reach, weights)
		for species, sum := range m.unknowns.Sum(reach, dataset.Species) {
			if first := &firstKind[families[species]]; sum != 0 && *first < 0 {
				*first = number
			} else if sum != 0 {
				u.group.join(*first, number)
			}
		}
	}
	for species, family := range families {
		u.speciesGroup[species] = u.group[max(0, firstKind[family])]
	}
}

// addGain adds the part of a reading's row that the biases have.
func (u *nuisance) addGain(dst []float64, weight float64, r *reading) {
	if u.kinds == 1 {
		return
	}
	weight *= r.shape[proportional]
	dst[u.kinds+r.Kind] += weight
	for k, group := range u.group {
		if group == u.group[r.Kind] {
			dst[u.kinds+k] -= weight * u.share[k]
		}
	}
}

func (u *nuisance) addRow(dst []float64, weight float64, r *reading) {
	if dst[r.Kind] += weight; r.station > 0 {
		dst[r.station] += weight
	}
	u.addGain(dst, weight, r)
	if u.members != nil {
		dense.Axpy(dst[2*u.kinds:], weight, u.departures.Row(r.Row))
	}
}

func (u *nuisance) dotRow(coefficients []float64, r *reading) float64 {
	sum := u.background(coefficients, r)
	if u.kinds > 1 {
		sum += r.shape[proportional] * u.bias(coefficients, r.Kind)
	}
	if u.members != nil {
		sum += dense.Dot(u.departures.Row(r.Row), coefficients[2*u.kinds:])
	}
	return sum
}

func (u *nuisance) background(coefficients []float64, r *reading) float64 {
	if r.station > 0 {
		return coefficients[r.Kind] + coefficients[r.station]
	}
	return coefficients[r.Kind]
}

// bias returns a kind's coefficient less the mean of its group's.
func (u *nuisance) bias(coefficients []float64, kind int) float64 {
	bias := coefficients[u.kinds+kind]
	for k, group := range u.group {
		if group == u.group[kind] {
			bias -= u.share[k] * coefficients[u.kinds+k]
		}
	}
	return bias
}

// learn renews the columns and their priors after a fit, by a step of expectation maximisation.
func (u *nuisance) learn(m *Model, fit *referenceFit) {
	n := m.unknowns.Len()
	coefficients, first := m.solution[n:], len(fit.free)-len(u.variance)
	square := func(c int) float64 { return coefficients[c]*coefficients[c] + fit.absorbed.At(first+c, first+c) }
	spread, count := make([]float64, u.kinds), make([]float64, u.kinds)
	firstStation := len(u.variance) - len(u.stationKind)
	for station, k := range u.stationKind {
		spread[k], count[k] = spread[k]+square(firstStation+station), count[k]+1
	}
	for station, k := range u.stationKind {
		u.variance[firstStation+station] = spread[k]/count[k] + leastVariance
	}
	for k := 0; !u.hasBackground && m.omitted != ablation.Offset && k < u.kinds; k++ {
		// An offset is held at 0 until the readings alone would show one, and most of the quiet ones do.
		const held = 1e-4
		told := max(1-fit.absorbed.At(first+k, first+k)/u.variance[k], 1e-9)
		offset, variance := coefficients[k]/told, u.variance[k]*(1-told)/told
		shown := min(offset*offset-retrodict.Detected*retrodict.Detected*variance, m.kinds[k].lift*m.kinds[k].lift)
		u.variance[k], u.offsetShown[k] = max(min(held*variance, 1), shown), shown > variance
	}
	if u.kinds > 1 && m.omitted != ablation.Bias {
		u.learnBiases(m)
	}
	if u.members != nil {
		u.compareMembers(m)
	}
	if u.kinds > 1 || u.members != nil {
		m.model()
	}
}

// learnBiases moves the fitted biases into the gains.
func (u *nuisance) learnBiases(m *Model) {
	coefficients := m.solution[m.unknowns.Len():]
	logGains := make([]float64, len(coefficients))
	squares, count, precision := make([]float64, u.kinds), make([]float64, u.kinds), make([]float64, u.kinds)
	for k, group := range u.group {
		logGains[u.kinds+k] = math.Log(m.kinds[k].gain) + min(max(u.bias(coefficients, k), -1), 1)
		squares[group], count[group] = squares[group]+logGains[u.kinds+k]*logGains[u.kinds+k], count[group]+1
	}
	clear(coefficients[u.kinds : 2*u.kinds])
	for k, group := range u.group {
		u.variance[u.kinds+k] = retrodict.Detected*retrodict.Detected*typicalError*typicalError + squares[group]/count[group]
		precision[group] += 1 / (u.variance[u.kinds+k] + m.kinds[k].sum.relativeVariance())
	}
	for k, group := range u.group {
		u.share[k] = 1 / (u.variance[u.kinds+k] + m.kinds[k].sum.relativeVariance()) / precision[group]
	}
	for k := range u.group {
		u.mean[u.kinds+k] = -u.bias(logGains, k)
		m.kinds[k].gain = math.Exp(-u.mean[u.kinds+k])
	}
}

func (u *nuisance) compareMembers(m *Model) {
	x := m.solution[:m.unknowns.Len()]
	mean := m.apply(m.m, x)
	u.sizeSpread = 0
	for c, matrix := range u.members {
		member := m.apply(matrix, x)
		if size := floats.Norm(member, 1) / floats.Norm(mean, 1); size > 0 {
			floats.Scale(1/size, member)
			u.sizeSpread = math.Hypot(u.sizeSpread, math.Log(size)*math.Sqrt(u.variance[2*u.kinds+c]))
		}
		for row := range member {
			u.departures.Row(row)[c] = member[row] - mean[row]
		}
	}
}

// integrateOut takes the curvature and slope over x and the coefficients, and returns those over x alone.
func (u *nuisance) integrateOut(curvature dense.Matrix, slope []float64) (dense.Matrix, []float64, error) {
	count := len(u.variance)
	n := len(slope) - count
	precision := dense.NewSymmetric(count)
	precision.Load(curvature.Slice(n, n, count, count))
	u.centre, slope = slices.Clone(slope[n:]), slices.Clone(slope[:n])
	for c, variance := range u.variance {
		precision.Add(c, c, 1/variance+1e-12*precision.At(c, c))
		u.centre[c] += u.mean[c] / variance
	}
	var ok bool
	if u.coupling, ok = eliminate(curvature.Slice(0, 0, n, n), slope, curvature.Slice(0, n, n, count), precision, u.centre); !ok {
		return curvature, nil, errors.New("the readings do not determine a background")
	}
	return curvature.Slice(0, 0, n, n), slope, nil
}

// given returns the coefficients' mean for an x, under the last likelihood.
func (u *nuisance) given(x []float64) []float64 {
	coefficients := make([]float64, len(u.variance))
	u.coupling.AddMulVecT(coefficients, x)
	return floats.SubTo(coefficients, u.centre, coefficients)
}
