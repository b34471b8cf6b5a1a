package errormodel

import (
	"math"
	"sync"

	"github.com/retrodict/retrodict/internal/kernel/dense"
	"github.com/retrodict/retrodict/internal/nearest"
)

// The density of all errors is taken as the product of each one's density given its neighbours alone (Vecchia, 1988),
// so that the cost is in proportion to the number of readings.
const (
	neighbourCount = 12
	// A group is a reading's neighbours, and last the reading itself.
	groupSize = neighbourCount + 1
	last      = neighbourCount
)

// batch works on the groups of many readings at once, one group a lane. Matrices are stored row after row.
type batch struct {
	zero, one, sum *dense.Lanes
	// spared is the share of each reading that the fit of x has not absorbed.
	spared *dense.Lanes
	gap    []dense.Lanes // nearest.Axes

	// For each member. The shapes are scaled by the deviations of the shared error.
	members      [groupSize][dense.LaneCount]*reading // nil where a group is short
	place, shape []dense.Lanes
	own          []dense.Lanes
	// product is the expected product of the member's error with the reading's surprise.
	product []dense.Lanes
	// For each pair.
	closeness []dense.Lanes
	slope     [decayCount][]dense.Lanes // of the covariance, in the logarithm of each decay
	lower     []dense.Lanes             // the Cholesky factor, with reciprocals on its diagonal
	// weights make the reading's surprise, given its neighbours and of variance 1, from the members' errors.
	weights []dense.Lanes
	pushed  [parameterCount][]dense.Lanes
	spare   []dense.Lanes

	memory     [3][]float64
	multiplier dense.Multiplier
}

var batches = sync.Pool{New: func() any {
	few, pairs := dense.NewLanes(4+nearest.Axes), groupSize*groupSize
	b := &batch{
		zero: &few[0], one: &few[1], sum: &few[2], spared: &few[3], gap: few[4:],
		place: dense.NewLanes(groupSize * nearest.Axes), shape: dense.NewLanes(groupSize * shapeCount),
		own: dense.NewLanes(groupSize), product: dense.NewLanes(groupSize), weights: dense.NewLanes(groupSize), spare: dense.NewLanes(groupSize),
		closeness: dense.NewLanes(pairs), lower: dense.NewLanes(pairs),
	}
	for i := range b.one {
		b.one[i] = 1
	}
	for k := range b.slope {
		b.slope[k] = dense.NewLanes(pairs)
	}
	for k := range b.pushed {
		b.pushed[k] = dense.NewLanes(groupSize)
	}
	return b
}}

// gather loads count groups, from reading first on and stride apart. A missing member is one that shares nothing.
func (b *batch) gather(k *kind, s *sizes, first, stride, count int) {
	var deviation [shapeCount]float64
	for c, variance := range s.shared {
		deviation[c] = math.Sqrt(variance)
	}
	nobody := reading{}
	for lane := range dense.LaneCount {
		at := first + lane*stride
		for i := range groupSize {
			var member *reading
			if lane < count && i == last {
				member = &k.readings[at]
			} else if lane < count && k.neighbours != nil {
				if other := k.neighbours[at*neighbourCount+i]; other >= 0 {
					member = &k.readings[other]
				}
			}
			if b.members[i][lane] = member; member == nil {
				member = &nobody
			}
			for a, v := range member.place.Scaled(s.decay[0], s.decay[1]) {
				b.place[i*nearest.Axes+a][lane] = v
			}
			for c, v := range &member.shape {
				b.shape[i*shapeCount+c][lane] = deviation[c] * v
			}
			// The last term keeps the factor from failing by rounding where the shared error is all there is.
			b.own[i][lane] = member.stray + s.ownVariance(member) + member.censoring + member.outlying + 1e-9*s.sharedVariance(member)
		}
	}
}

// factor finds the weights of the groups that gather loads, and if asked the slopes that a score needs.
func (b *batch) factor(k *kind, s *sizes, first, stride, count int, slopes bool) {
	b.gather(k, s, first, stride, count)
	for i := range groupSize {
		row, shape := b.lower[i*groupSize:], b.shape[i*shapeCount:][:shapeCount]
		for j := range i {
			pair := i*groupSize + j
			for a := range b.gap {
				b.gap[a].Product(&b.place[i*nearest.Axes+a], -1, b.one, &b.place[j*nearest.Axes+a])
			}
			b.sum.Products(b.one, 1, b.gap, 1, b.gap)
			b.closeness[pair].Reciprocal(b.sum)
			b.sum.Products(b.zero, 1, b.shape[j*shapeCount:], 1, shape)
			b.sum.Product(b.zero, 1, b.sum, &b.closeness[pair])
			row[j].Products(b.sum, -1, b.lower[j*groupSize:], 1, row[:j])
			row[j].Product(b.zero, 1, &row[j], &b.lower[j*groupSize+j])
			if slopes {
				b.sum.Product(b.zero, -1, b.sum, &b.closeness[pair])
				for k, gap := range [decayCount][]dense.Lanes{b.gap[:nearest.Time], b.gap[nearest.Time:]} {
					b.slope[k][pair].Products(b.zero, 1, gap, 1, gap)
					b.slope[k][pair].Product(b.zero, 1, &b.slope[k][pair], b.sum)
				}
			}
		}
		b.sum.Products(&b.own[i], 1, shape, 1, shape)
		b.sum.Products(b.sum, -1, row, 1, row[:i])
		row[i].ReciprocalRoot(b.sum)
	}
	b.weights[last] = b.lower[last*groupSize+last]
	for i := last - 1; i >= 0; i-- {
		b.sum.Products(b.zero, -1, b.lower[(i+1)*groupSize+i:], groupSize, b.weights[i+1:])
		b.weights[i].Product(b.zero, 1, b.sum, &b.lower[i*groupSize+i])
	}
}

func (b *batch) solveLower(x []dense.Lanes) {
	for i := range x {
		x[i].Products(&x[i], -1, b.lower[i*groupSize:], 1, x[:i])
		x[i].Product(b.zero, 1, &x[i], &b.lower[i*groupSize+i])
	}
}

// addPairs sets dst = base + entry i of A·x, for the symmetric A that is given under its diagonal and is zero on it.
func (b *batch) addPairs(dst *dense.Lanes, i int, base *dense.Lanes, pairs, x []dense.Lanes) {
	dst.Products(base, 1, pairs[i*groupSize:], 1, x[:i])
	if i < last {
		dst.Products(dst, 1, pairs[(i+1)*groupSize+i:], groupSize, x[i+1:])
	}
}

// push sets each parameter's pushed to C′·weights, where C′ is the slope of the covariance in that parameter.
func (b *batch) push(s *sizes) {
	for c := range shapeCount {
		for i := range groupSize {
			b.spare[i].Product(b.zero, 1, &b.shape[i*shapeCount+c], &b.weights[i])
		}
		for i := range groupSize {
			shape := &b.shape[i*shapeCount+c]
			if c < ownCount {
				b.pushed[c][i].Product(b.zero, s.own[c]/s.shared[c], shape, &b.spare[i])
			}
			b.addPairs(b.sum, i, &b.spare[i], b.closeness, b.spare)
			b.pushed[ownCount+c][i].Product(b.zero, 1, shape, b.sum)
		}
	}
	for k, slope := range b.slope {
		for i := range groupSize {
			b.addPairs(&b.pushed[firstDecay+k][i], i, b.zero, slope, b.weights)
		}
	}
}

// score holds the gradient of a log likelihood and the lower triangle of its Fisher information.
type score struct {
	gradient    [parameterCount]float64
	information [parameterCount][parameterCount]float64
}

// expect sets the products and what is spared. A residual falls short of its error by what the fit has absorbed,
// so their expectation adds the fit's own covariance. That makes the likelihood the restricted one.
func (b *batch) expect(m *Model, fit *referenceFit) {
	size, spare := len(m.solution), make([]float64, m.unknowns.Len())
	rows, free, spread := b.scratch(0, size), b.scratch(1, len(fit.free)), b.scratch(2, len(fit.free))
	m.addSurprises(rows, b, spare)
	for lane := range dense.LaneCount {
		from, to := rows.Row(lane), free.Row(lane)
		for a, j := range fit.free {
			to[a] = from[j]
		}
	}
	b.multiplier.MulAdd(spread, 1, free, dense.Plain, fit.absorbed, dense.Plain)
	pulled := rows.Row(0)
	clear(pulled)
	for lane := range dense.LaneCount {
		for a, v := range spread.Row(lane) {
			pulled[fit.free[a]] = v
		}
		surprise := 0.0
		for i := range groupSize {
			if r := b.members[i][lane]; r != nil {
				surprise += b.weights[i][lane] * r.residual()
			}
		}
		for i := range groupSize {
			if b.product[i][lane] = 0; b.members[i][lane] != nil {
				b.product[i][lane] = surprise*b.members[i][lane].residual() + m.dotRow(pulled, b.members[i][lane], spare)
			}
		}
		b.spared[lane] = max(0, 1-dense.Dot(free.Row(lane), spread.Row(lane)))
	}
}

// scratch returns a matrix of zeros with one row a lane, in the batch's own memory.
func (b *batch) scratch(which, cols int) dense.Matrix {
	b.memory[which] = append(b.memory[which][:0], make([]float64, dense.LaneCount*cols)...)
	return dense.View(dense.LaneCount, cols, b.memory[which])
}

// score returns that of the readings' errors given their neighbours'. With z = L⁻¹·errors and v = L⁻¹·pushed,
// a reading adds v_last·(z_last² − 1)/2 + z_last·Σ vᵢzᵢ to the gradient, and v_last·v′_last/2 + Σ vᵢv′ᵢ to the information.
func (b *batch) score(s *sizes) (total score) {
	b.push(s)
	b.solveLower(b.product)
	shortfall := &b.product[last]
	shortfall.Product(b.one, -1, shortfall, b.one)
	for k, v := range b.pushed {
		b.solveLower(v)
		b.sum.Products(b.zero, 1, b.product, 1, v[:last])
		total.gradient[k] = dense.Dot(b.sum[:], b.one[:]) - dense.Dot(v[last][:], shortfall[:])/2
		for l, other := range b.pushed[:k+1] {
			b.sum.Products(b.zero, 1, other, 1, v[:last])
			b.sum.Product(b.sum, 0.5, &v[last], &other[last])
			total.information[k][l] = dense.Dot(b.sum[:], b.spared[:])
		}
	}
	return total
}
