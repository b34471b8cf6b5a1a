package profile

import (
	"math"
	"sync"
)

// The table covers gaps up to tableReach, past which the smaller term is under 1e-7 of the sum.
const tableReach, tableDensity = 16, 16

// softplus holds a parabola for each piece of log(1 + e^−gap). Chains fill it before they first need it.
var (
	softplus     [tableReach * tableDensity][3]float64
	fillSoftplus = sync.OnceFunc(func() {
		for k := range softplus {
			at := func(part float64) float64 { return math.Log1p(math.Exp(-(float64(k) + part) / tableDensity)) }
			left, middle, right := at(0), at(0.5), at(1)
			softplus[k] = [3]float64{left, 4*middle - 3*left - right, 2 * (left + right - 2*middle)}
		}
	})
)

// logSum returns log(e^a + e^b) to within 1e-6. Every move needs several, and the exact form would take half of its time.
func logSum(a, b float64) float64 {
	if a < b {
		a, b = b, a
	}
	place := (a - b) * tableDensity
	if !(place < tableReach*tableDensity) {
		return a
	}
	k := int(place)
	piece, part := &softplus[k], place-float64(k)
	return a + piece[0] + part*(piece[1]+part*piece[2])
}
