package deblur

import (
	"math"
	"slices"

	"github.com/retrodict/retrodict/internal/kernel/vec"
)

// A kernel is a plane with odd sides, whose middle tap is its centre and whose taps sum to 1.

func identity() plane { return filled(1, 1, 1) }

// normalised scales k to sum to 1. A kernel with nothing left becomes the identity.
func normalised(k plane) plane {
	sum := vec.Sum(k.pix)
	if !(sum > 1e-12) {
		return identity()
	}
	vec.Scale(k.pix, float32(1/sum), k.pix)
	return k
}

// framed returns k with the given half-width and half-height.
func framed(k plane, rx, ry int) plane { return k.crop(k.w/2-rx, k.h/2-ry, 2*rx+1, 2*ry+1) }

// centred moves the centre of k to the tap nearest to its centre of mass, and trims the zeros around
// it. It also returns the move.
func centred(k plane) (_ plane, dx, dy int) {
	var meanX, meanY float64
	left, right, top, bottom := k.w, 0, k.h, 0
	for i, tap := range k.pix {
		if x, y := i%k.w, i/k.w; tap != 0 {
			meanX, meanY = meanX+float64(tap)*float64(x), meanY+float64(tap)*float64(y)
			left, right, top, bottom = min(left, x), max(right, x), min(top, y), max(bottom, y)
		}
	}
	x, y := int(math.Round(meanX)), int(math.Round(meanY))
	rx, ry := max(x-left, right-x), max(y-top, bottom-y)
	return k.crop(x-rx, y-ry, 2*rx+1, 2*ry+1), x - k.w/2, y - k.h/2
}

// magnified returns k on a grid that is finer by the given factor.
func magnified(k plane, factor float64) plane {
	k = framed(k, k.w/2+2, k.h/2+2)
	k = k.resampled(int(float64(k.w-2)*factor)|1, int(float64(k.h-2)*factor)|1, factor)
	vec.Clamp(k.pix, k.pix, 0, 1)
	return normalised(k)
}

// pruned clears the haze from k: the taps below a share of the peak, and then each connected group
// of taps that holds less than a share of the whole.
func pruned(k plane, ofPeak, ofWhole float32) plane {
	floor, least := ofPeak*slices.Max(k.pix), ofWhole*float32(vec.Sum(k.pix))
	kept, seen := newPlane(k.w, k.h), make([]bool, len(k.pix))
	var group []int
	visit := func(i int) {
		if !seen[i] && k.pix[i] > floor {
			seen[i], group = true, append(group, i)
		}
	}
	for start := range k.pix {
		group = group[:0]
		visit(start)
		var mass float32
		for next := 0; next < len(group); next++ {
			x, y := group[next]%k.w, group[next]/k.w
			mass += k.pix[group[next]]
			for j := max(0, y-2); j <= min(k.h-1, y+2); j++ {
				for i := max(0, x-2); i <= min(k.w-1, x+2); i++ {
					visit(j*k.w + i)
				}
			}
		}
		if mass >= least {
			for _, i := range group {
				kept.pix[i] = k.pix[i]
			}
		}
	}
	return normalised(kept)
}

// spreadOf returns the root-mean-square distance of k's light from its centre of mass.
func spreadOf(k plane) float64 {
	var meanX, meanY, squares float64
	for i, tap := range k.pix {
		x, y, mass := float64(i%k.w-k.w/2), float64(i/k.w-k.h/2), float64(tap)
		meanX, meanY, squares = meanX+mass*x, meanY+mass*y, squares+mass*(x*x+y*y)
	}
	return math.Sqrt(max(0, squares-meanX*meanX-meanY*meanY))
}

// shaved cuts the peaks of k to a multiple of the tap below which half of the light lies.
func shaved(k plane, multiple float32) plane {
	var mass float32
	for _, tap := range slices.Sorted(slices.Values(k.pix)) {
		if mass += tap; mass > 0.5 {
			vec.Clamp(k.pix, k.pix, 0, multiple*tap)
			break
		}
	}
	return normalised(k)
}
