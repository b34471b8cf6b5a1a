package profile

import "math"

// ratio is one member of a family over its parent, as a random walk of its logarithm.
//
// That of two species has its place in its range, from 0 to 1, and is reflected at the ends: at any one step it is
// log-uniform. That of two heights has its place in units of the family's layering, as an autoregression of variance 1.
type ratio struct {
	parent    int       // among the family's members
	low, span float64   // of the logarithm, for species
	layering  *float64  // for heights
	guessed   []float64 // the first guess of two heights' ratio, which multiplies it
	wander    float64   // deviation of a step in the place
	place     []float64
}

// width is the change in the logarithm for one in the place. It is 0 for a fixed ratio.
func (r *ratio) width() float64 {
	if r.layering != nil {
		return *r.layering
	}
	return r.span
}

func (r *ratio) wanderRange() (least, most float64) {
	if r.layering != nil {
		return leastHeightWander, mostHeightWander
	}
	return leastWander, mostWander
}

// logWalk is the log density of the steps into and out of [from, to), less the logarithm of wander for each, and a constant.
func (r *ratio) logWalk(from, to int) (sum float64) {
	scale, steps := 0.5/(r.wander*r.wander), r.place[max(from, 1)-1:min(to+1, len(r.place))]
	if r.layering != nil {
		if from == 0 {
			sum = -r.place[0] * r.place[0] / 2
		}
		memory := math.Sqrt(1 - r.wander*r.wander)
		for t, next := range steps[1:] {
			sum -= (next - memory*steps[t]) * (next - memory*steps[t]) * scale
		}
		return sum
	}
	for _, place := range r.place[from:to] {
		if !(0 <= place && place <= 1) {
			return math.Inf(-1)
		}
	}
	for t, b := range steps[1:] {
		// The paths by way of each end add to the direct one.
		a := steps[t]
		sum += logSum(logSum(-(b-a)*(b-a)*scale, -(b+a)*(b+a)*scale), -(2-b-a)*(2-b-a)*scale)
	}
	return sum
}

func logWalks(ratios []ratio, from, to int) (sum float64) {
	for k := range ratios {
		sum += ratios[k].logWalk(from, to)
	}
	return sum
}
