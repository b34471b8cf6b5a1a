package tomo

import (
	"math"
	"slices"

	"github.com/retrodict/retrodict/internal/kernel/vec"
	"github.com/retrodict/retrodict/internal/levels"
)

const (
	// The ceiling starts startBelow under the densest level found, and moves by climbRate for each factor e between the
	// push on it and pushRatio. Both are shares of its distance from the next level.
	startBelow, climbRate, pushRatio = 0.15, 0.005, 8
	// pullStrength is the full pull toward a level, a whole step away from it, over the weight of total variation.
	pullStrength = 3
	// settlingRounds pass on a new grid before the levels move.
	settlingRounds = 4
)

// materials is the preference for a few levels: a penalty on each pixel's squared distance to the nearest, and a
// ceiling at the densest. With limited views the ceiling does most of the work, since it stops matter from
// piling up where the views cannot tell.
type materials struct {
	set levels.Set[float32]
	// precision is the weight of the penalty in the current round.
	precision float32
	// waiting counts the rounds that the image still gets to reach the levels, before they move.
	waiting int
	// least is the densest level of the free image. Smoothing only lowers that, so the ceiling never sinks below it.
	least float32
}

// newMaterials finds the levels in an image that was free of them. flatness is high for the pixels inside a material.
func newMaterials(image, flatness []float32, count int) *materials {
	const bins = 256
	peak := slices.Max(image)
	m := &materials{set: make(levels.Set[float32], 1, count)}
	if peak == 0 {
		m.set = m.set[:count]
		return m
	}
	values, weights := make([]float32, bins), make([]float32, bins)
	for bin := range values {
		values[bin] = peak * float32(bin) / (bins - 1)
	}
	for i, v := range image {
		weights[int(v/peak*(bins-1)+0.5)] += vec.Sqrt(flatness[i])
	}
	// Each new level goes where it lowers the penalty most, and then all settle.
	for len(m.set) < count {
		best, least := m.set, math.Inf(1)
		for _, candidate := range values[1:] {
			trial, penalty := levels.New(append(slices.Clone(m.set), candidate)...), 0.0
			for bin, v := range values {
				gap := float64(v - trial.Nearest(v))
				penalty += float64(weights[bin]) * gap * gap
			}
			if penalty < least {
				best, least = trial, penalty
			}
		}
		m.set = best
		for range 10 {
			m.centre(values, weights, len(m.set))
		}
	}
	// A ceiling that starts too low and rises finds the shapes; one that starts too high leaves them grey.
	m.least = m.top()
	m.set[count-1] -= startBelow * (m.top() - m.set[count-2])
	return m
}

func (m *materials) top() float32 { return m.set[len(m.set)-1] }

// centre moves the levels from 1 up to, but not including, end to the weighted means of the values nearest to them.
func (m *materials) centre(values, weights []float32, end int) {
	sums, totals := make([]float64, len(m.set)), make([]float64, len(m.set))
	for i, v := range values {
		k := m.set.Index(v)
		sums[k], totals[k] = sums[k]+float64(weights[i]*v), totals[k]+float64(weights[i])
	}
	for k := 1; k < end; k++ {
		if totals[k] > 0 {
			m.set[k] = float32(sums[k] / totals[k])
		}
	}
}

// learn moves the levels. The ceiling seeks the height at which the data push the densest material up a few times as hard
// as the prior holds it down. Below the true level that push grows very fast, so the factor matters little.
func (m *materials) learn(image, push, resistance, flatness []float32) {
	if m.waiting > 0 {
		m.waiting--
		return
	}
	last := len(m.set) - 1
	if last > 1 {
		m.centre(image, flatness, last)
	}
	var up, down float64
	threshold := (m.set[last-1] + m.set[last]) / 2
	for i, v := range image {
		if v > threshold {
			up, down = up+float64(push[i]), down+float64(resistance[i])
		}
	}
	excess := -1.0
	if up > 0 && down > 0 {
		excess = min(max(math.Log(up/(pushRatio*down)), -1), 4)
	}
	if m.top() < m.least {
		excess = max(excess, 2)
	}
	m.set[last] += float32(climbRate*excess) * (m.set[last] - m.set[last-1])
}

// attract adds the pull toward the levels to force, and returns its precision. weight is that of total variation.
func (m *materials) attract(force, image []float32, weight float64) float64 {
	if m.top() == 0 {
		return 0
	}
	m.precision = float32(pullStrength*weight) * float32(len(m.set)-1) / m.top()
	for i, v := range image {
		force[i] += m.precision * (m.set.Nearest(v) - v)
	}
	return float64(m.precision)
}
