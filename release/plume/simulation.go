package plume

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/mat"

	"github.com/retrodict/retrodict"
)

// Simulation is a problem whose answer is known.
type Simulation struct {
	retrodict.Problem
	// Truth is what was released, in Unit, in the order of the matrix's columns.
	Truth []float64
	Unit  string
	// Lon and Lat place the source. They are NaN for a map of sources.
	Lon, Lat float64
}

// measure sets Y to what instruments would read of the truth through the actual matrix:
// with a relative error, and one that is added. A reading under three times the latter is below its limit.
func (s *Simulation) measure(rng *rand.Rand, actual mat.Matrix, relative float64, added func(reading int) float64) {
	readings, _ := actual.Dims()
	s.Y, s.Details.Limit, s.Details.Below = make([]float64, readings), make([]float64, readings), make([]bool, readings)
	mat.NewVecDense(readings, s.Y).MulVec(actual, mat.NewVecDense(len(s.Truth), s.Truth))
	for i, exact := range s.Y {
		s.Y[i] = exact*math.Exp(relative*rng.NormFloat64()) + added(i)*rng.NormFloat64()
		if limit := 3 * added(i); s.Y[i] < limit {
			s.Y[i], s.Details.Limit[i], s.Details.Below[i] = 0, limit, true
		}
	}
}

// grid returns the centres of columns × rows square cells, from the south-west corner eastward. Lengths are in km.
func grid(west, south, cell float64, columns, rows int) (places []Station) {
	for i := range columns * rows {
		places = append(places, Station{East: west + cell*(float64(i%columns)+0.5), North: south + cell*(float64(i/columns)+0.5)})
	}
	return places
}
