package deblur

import (
	"cmp"
	"slices"
)

// criterion is the one measure by which kernels are chosen, among each other and against no blur:
//
//	score = mean over octaves of (deviance − deviance of no blur + tapCost·taps/pixels) + pieceCost·(pieces − 1).
//
// The deviance is that of the [likelihood], for each pixel. Every octave counts alike, because a long blur
// shows where it is a few pixels long, and the finest octave, which has most of the pixels, is mostly noise.
// The criterion holds the likelihood of each level of the search.
type criterion []*likelihood

const (
	// tapCost is twice Akaike's price of a fitted number, since the search tries many kernels.
	tapCost = 4
	// pieceCost is the price of a gap. A shake is one path, and a kernel in many pieces repeats a pattern of the scene.
	pieceCost = 0.005
	// requiredScore is the score below which a kernel earns its place.
	requiredScore = -0.01
	// sharpSpread is the root-mean-square radius, in pixels, that lenses and sensors give to any
	// photograph. A kernel within it is no blur to undo.
	sharpSpread = 1.2
	// fewestPixels is the size of the smallest octave that has a say in the score of a finer one.
	fewestPixels = 1500
)

// candidate is a kernel with its score.
type candidate struct {
	kernel plane
	// lens says that one number fixes all taps.
	lens  bool
	score float64
}

func (c candidate) earnsItsPlace() bool {
	return c.score < requiredScore && spreadOf(c.kernel) > sharpSpread
}

func (c candidate) uncertain() bool { return c.score > 2*requiredScore }

// rank scores the candidates of a level, and sorts them with the best first.
func (levels criterion) rank(depth int, pool []candidate) {
	for i, c := range pool {
		pool[i].score = levels.score(depth, c)
	}
	slices.SortStableFunc(pool, func(a, b candidate) int { return cmp.Compare(a.score, b.score) })
}

func (levels criterion) score(depth int, c candidate) float64 {
	var sum, octaves float64
	for d := depth; d < len(levels) && (d == depth || levels[d].pixels > fewestPixels); d += 2 {
		l, k, taps := levels[d], shrunk(c.kernel, scaleAt(d-depth)), 1.0
		if peak := slices.Max(k.pix); !c.lens {
			taps = countWithin(k.pix, haze*peak, peak)
		}
		sum += l.deviance(k) - l.unblurred + tapCost*taps/l.pixels
		octaves++
	}
	return sum/octaves + pieceCost*float64(len(piecesOf(c.kernel, 0))-1)
}
