package deblur

import "math"

// schedule says how one level of the pyramid is worked. Costs are on the working scale, where the
// picture's contrast is about 1.
type schedule struct {
	rounds int
	// firstCost and lastCost are the price of one pixel of edge, in squared error. A high price keeps
	// only edges that are wider than the blur, and a low one lets the detail sharpen the kernel.
	firstCost, lastCost float64
	// edgeShare is the most of the pixels that may be edges in the first round. In the last, twice as many may.
	edgeShare float64
	// softness is the deviation, in pixels, of the blur that the edges of a sharp photograph have.
	// Without it that blur would be taken for part of the kernel.
	softness float64
	// covariance scales the scene's posterior covariance, which keeps the kernel from collapsing to a point.
	covariance float64
	// smoothness, in costs of an edge, keeps texture from breaking the kernel into dots.
	smoothness float64
	// significance is how many standard errors a new tap has to reach.
	significance float64
	// haze is the share of the peak below which taps are cleared.
	haze float32
	// ceiling, if not 0, cuts the peaks of the kernel that the level starts from; see [shaved].
	ceiling float32
}

// haze is the share of its peak below which a tap is commonly an error.
const haze = 0.02

// edgeShare is more than a sketch of a photograph needs, and less than a texture would take.
const edgeShare = 0.4

// coarse returns the schedule for the level that lies depth steps above the full size.
func coarse(depth int) schedule {
	// Shrinking a picture steepens its edges, until the blur is too small to matter.
	cost := 5e-4 * math.Pow(1.5, min(4, float64(depth)))
	return schedule{rounds: 10, edgeShare: edgeShare, firstCost: 4 * cost, lastCost: cost, smoothness: 0.05, significance: 2, haze: haze, ceiling: 1.3}
}

// spreading returns a schedule that finds long, faint shakes, but may mistake a texture for blur.
func (s schedule) spreading() schedule {
	s.ceiling, s.covariance = 0.75, 0.1
	return s
}

// fine is the schedule that settles a kernel at full size.
func fine() schedule {
	return schedule{rounds: 20, edgeShare: edgeShare, firstCost: 8e-4, lastCost: 1e-4, softness: lensSoftness, smoothness: 0.05, significance: 2, haze: haze / 2}
}

// classical keeps only what the classical scheme has: scheduled weights and a threshold on the taps.
func (s schedule) classical() schedule {
	return schedule{rounds: s.rounds, edgeShare: 1, firstCost: s.firstCost, lastCost: s.lastCost, haze: s.haze}
}

// sparse returns a schedule that keeps a fine pattern, such as print, from scattering the kernel into dots.
func (s schedule) sparse() schedule {
	s.haze, s.edgeShare = 4*s.haze, s.edgeShare/2
	return s
}
