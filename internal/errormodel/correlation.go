package errormodel

import (
	"math"

	"github.com/retrodict/retrodict/internal/kernel/dense"
	"github.com/retrodict/retrodict/internal/nearest"
)

// Correlation is that of errors of variance 1, a part of which is shared between readings that are near in space and time.
type Correlation struct {
	// Share is that part of the variance.
	Share float64
	// LogDeterminant is that of the correlation matrix.
	LogDeterminant float64
	groups         []group
}

// A group makes a reading's surprise, given its neighbours, from their errors.
type group struct {
	members [groupSize]int32
	weights [groupSize]float32
}

// Squares returns zᵀ·C⁻¹·z.
func (c *Correlation) Squares(z []float32) (sum float64) {
	for k := range c.groups {
		g := &c.groups[k]
		even, odd := g.weights[last]*z[g.members[last]], float32(0)
		for i := 0; i < last; i += 2 {
			even, odd = even+g.weights[i]*z[g.members[i]], odd+g.weights[i+1]*z[g.members[i+1]]
		}
		sum += float64((even + odd) * (even + odd))
	}
	return sum
}

// LearnCorrelation finds the most probable share and lengths, from several draws of the standardised errors of some readings.
// Those are the first of a network, whose places it takes in any units.
func LearnCorrelation(network []nearest.Point, draws [][]float32) *Correlation {
	standardise(network, 0, nearest.Time)
	standardise(network, nearest.Time, nearest.Axes)
	k := &kind{readings: make([]reading, len(draws[0]))}
	for i := range k.readings {
		k.readings[i] = reading{Reading: Reading{Row: i}, place: network[i], shape: [shapeCount]float64{floor: 1}}
	}
	// The search is over the log odds of the share, and the parameters of the two lengths. Those are shorter than
	// in a fit of x, since a source that is free to move takes up the errors that reach furthest.
	typical, c := [1 + decayCount]float64{0, -2 * math.Log(typicalLength/2), -2 * math.Log(typicalLength/2)}, &Correlation{}
	set := func(at [1 + decayCount]float64) {
		c.Share = 1 / (1 + math.Exp(-at[0]))
		k.parameters = parameters{math.Log(1 - c.Share), nothing, nothing, math.Log(c.Share), nothing, nothing, nothing, at[1], at[2]}
	}
	logPosterior := func(at [1 + decayCount]float64) (sum float64) {
		set(at)
		scored := min(len(k.readings), mostScored/4)
		c.factor(k, len(k.readings)/scored, scored)
		squares := leastVariance // the errors' overall size is left free
		for _, z := range draws {
			squares += c.Squares(z)
		}
		for i, v := range at {
			sum -= (v - typical[i]) * (v - typical[i]) / (2 * typicalRange * typicalRange)
		}
		return sum - (c.LogDeterminant+float64(scored)*math.Log(squares))/2*float64(len(k.readings))/float64(scored)
	}
	// A compass search, which goes on in one direction while that gains.
	best := typical
	for _, step := range []float64{2, 1, 0.5} {
		set(best)
		k.findNeighbours()
		most := logPosterior(best)
		for axis, failures := 0, 0; failures < 2*len(best); axis++ {
			trial := best
			trial[axis/2%len(best)] += step * float64(1-axis%2*2)
			if value := logPosterior(trial); value > most {
				best, most, failures, axis = trial, value, 0, axis-1
			} else {
				failures++
			}
		}
	}
	set(best)
	c.factor(k, 1, len(k.readings))
	return c
}

// factor makes the groups of count readings, stride apart.
func (c *Correlation) factor(k *kind, stride, count int) {
	b, s := batches.Get().(*batch), k.sizes()
	defer batches.Put(b)
	c.groups, c.LogDeterminant = c.groups[:0], 0
	for first := 0; first < count; first += dense.LaneCount {
		lanes := min(dense.LaneCount, count-first)
		b.factor(k, &s, first*stride, stride, lanes, false)
		for lane := range lanes {
			var g group
			for i := range groupSize {
				if r := b.members[i][lane]; r != nil {
					g.members[i], g.weights[i] = int32(r.Row), float32(b.weights[i][lane])
				}
			}
			c.groups, c.LogDeterminant = append(c.groups, g), c.LogDeterminant-2*math.Log(b.weights[last][lane])
		}
	}
}
