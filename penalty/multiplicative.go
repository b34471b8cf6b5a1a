package penalty

import (
	"math"

	"github.com/retrodict/retrodict/internal/levels"
)

// Multiplicative is the smallest blind problem: one reading y = x₁·x₂. Every (x₁·t, x₂/t) fits it equally
// well, so only a preference can decide. Its loss is
//
//	(y − x₁x₂)² + α·Σ (xᵢ − the nearest level)²
type Multiplicative struct {
	Y, Alpha float64
	// Levels are the preferred values. Without any they are the whole numbers.
	Levels []float64
}

func (m Multiplicative) levelsAround(x [2]float64) levels.Set[float64] {
	if len(m.Levels) == 0 {
		return levels.New(math.Round(x[0]), math.Round(x[1]))
	}
	return levels.New(m.Levels...)
}

// Loss returns the loss at x.
func (m Multiplicative) Loss(x [2]float64) float64 {
	misfit := m.Y - x[0]*x[1]
	return misfit*misfit + m.Alpha*m.levelsAround(x).Penalty(x[:])
}

// Descend returns the points from start to a local minimum. Each step moves one factor to its best value
// with the other one and its nearest level held fixed, so for Alpha ≥ 0 the loss never rises.
// It ends when neither factor moves by more than 1e-12 of its size, or after 100,000 steps.
func (m Multiplicative) Descend(start [2]float64) [][2]float64 {
	path, x := [][2]float64{start}, start
	for step, still := 0, 0; step < 100_000 && still < 2; step++ {
		i, other := step%2, x[1-step%2]
		before := x[i]
		if curvature := other*other + m.Alpha; curvature > 0 {
			x[i] = (m.Y*other + m.Alpha*m.levelsAround(x).Nearest(before)) / curvature
		}
		if still++; math.Abs(x[i]-before) > 1e-12*math.Abs(before) {
			path, still = append(path, x), 0
		}
	}
	return path
}
