package deblur

import "math"

// schedule says how one level of the pyramid is worked. Costs are on the working scale, where the
// picture's contrast is about 1.
type schedule struct {
	rounds int
	// firstCost and lastCost are the price of one pixel of edge, in squared error. A high price keeps
	// only edges that are wider than the blur, and a low one lets the detail sharpen the kernel.
	firstCost, lastCost float64
	// judgeCost is the price at which kernels are compared.
	judgeCost float64
	// softness is the deviation, in pixels, of the blur that the edges of a sharp photograph have.
	// Without it that blur would be taken for part of the kernel.
	softness float64
	// doubt scales the scene's posterior covariance, which keeps the kernel from collapsing to a point.
	doubt float64
	// ridge is the share that is added to the diagonal of the kernel's equations.
	ridge float32
	// significance is how many standard errors a new tap has to reach.
	significance float64
	// haze is the share of the peak below which taps are cleared.
	haze float32
	// ceiling, if not 0, cuts the peaks of the kernel that the level starts from; see [shaved].
	ceiling float32
}

// temperaments are the ways to search the coarse levels. The bold one finds long, faint trails, but can
// mistake a texture for blur; the wary one errs the other way. They run side by side, and the best wins.
var temperaments = [...]schedule{
	steady: {significance: 2, haze: 0.02, ceiling: 1.3},
	bold:   {significance: 2, haze: 0.02, ceiling: 0.75, doubt: 0.1},
	wary:   {significance: 3, haze: 0.02},
	damped: {significance: 2, haze: 0.05, ceiling: 1.3, ridge: 0.1},
}

const (
	steady = iota
	bold
	wary
	damped
)

// coarse returns the temperament's schedule for the level that lies depth steps above the full size.
func (s schedule) coarse(depth int) schedule {
	// Shrinking a picture steepens its edges, until the blur is too small to matter.
	cost := 5e-4 * math.Pow(1.5, min(4, float64(depth)))
	s.judgeCost = 2 * cost
	s.rounds, s.firstCost, s.lastCost = 10, 4*cost, cost
	return s
}

// fine is the schedule that settles a kernel at full size.
func fine() schedule {
	return schedule{rounds: 20, firstCost: 8e-4, lastCost: 1e-4, judgeCost: 1e-3, softness: 0.5, significance: 2, haze: 0.01}
}

// classical keeps only what the classical scheme has: scheduled weights and a threshold on the taps.
func (s schedule) classical() schedule {
	return schedule{rounds: s.rounds, firstCost: s.firstCost, lastCost: s.lastCost, haze: s.haze}
}
