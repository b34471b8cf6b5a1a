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
	kept := newPlane(k.w, k.h)
	for _, piece := range piecesOf(k, floor) {
		if float32(vec.Sum(gathered(k.pix, piece))) >= least {
			for _, i := range piece {
				kept.pix[i] = k.pix[i]
			}
		}
	}
	return normalised(kept)
}

// piecesOf groups the indices of the taps above a floor. A gap of one tap does not part a piece.
func piecesOf(k plane, floor float32) (pieces [][]int) {
	seen := make([]bool, len(k.pix))
	var piece []int
	visit := func(i int) {
		if !seen[i] && k.pix[i] > floor {
			seen[i], piece = true, append(piece, i)
		}
	}
	for start := range k.pix {
		visit(start)
		for next := 0; next < len(piece); next++ {
			x, y := piece[next]%k.w, piece[next]/k.w
			for j := max(0, y-2); j <= min(k.h-1, y+2); j++ {
				for i := max(0, x-2); i <= min(k.w-1, x+2); i++ {
					visit(j*k.w + i)
				}
			}
		}
		if piece != nil {
			pieces, piece = append(pieces, piece), nil
		}
	}
	return pieces
}

// spreadOf returns the root-mean-square distance of k's light from its centre of mass.
func spreadOf(k plane) float64 {
	xx, yy, _ := momentsOf(k)
	return math.Sqrt(max(0, xx+yy))
}

// axisOf returns the direction in which k is longest.
func axisOf(k plane) float64 {
	xx, yy, xy := momentsOf(k)
	return math.Atan2(2*xy, xx-yy) / 2
}

// momentsOf returns the second moments of k about its centre of mass.
func momentsOf(k plane) (xx, yy, xy float64) {
	var meanX, meanY float64
	for i, tap := range k.pix {
		x, y, mass := float64(i%k.w-k.w/2), float64(i/k.w-k.h/2), float64(tap)
		meanX, meanY, xx, yy, xy = meanX+mass*x, meanY+mass*y, xx+mass*x*x, yy+mass*y*y, xy+mass*x*y
	}
	return xx - meanX*meanX, yy - meanY*meanY, xy - meanX*meanY
}

// shaved cuts the peaks of k to a multiple of the tap below which half of the light lies.
func shaved(k plane, multiple float32) plane {
	vec.Clamp(k.pix, k.pix, 0, multiple*typicalTap(k, 0.5))
	return normalised(k)
}

// typicalTap returns the tap below which a share of the light lies.
func typicalTap(k plane, share float32) float32 {
	taps := slices.DeleteFunc(slices.Clone(k.pix), func(tap float32) bool { return tap <= 0 })
	slices.Sort(taps)
	rest := share * float32(vec.Sum(taps))
	for _, tap := range taps {
		if rest -= tap; rest < 0 {
			return tap
		}
	}
	return 0
}

// shrunk returns k on a grid that is coarser by a factor of at most 1. It keeps the transfer function at
// every frequency that the grid holds, so some taps are negative.
func shrunk(k plane, factor float64) plane {
	const lobes = 6
	rows := func(p plane) plane {
		out := newPlane(p.w, 2*(int(float64(p.h/2)*factor)+lobes)+1)
		for y := range out.h {
			for j := range p.h {
				if t := math.Pi * (float64(j-p.h/2)*factor - float64(y-out.h/2) + 1e-9); math.Abs(t) < math.Pi*lobes {
					vec.Axpy(out.row(y), float32(lobes*math.Sin(t)*math.Sin(t/lobes)/(t*t)), p.row(j))
				}
			}
		}
		return out.transposed()
	}
	if factor == 1 || len(k.pix) == 1 {
		return k
	}
	return normalised(rows(rows(k)))
}

// traced returns the kernel of a point that spends equal times at places within a reach of the origin.
func traced(xs, ys []float64, reach int) plane {
	k := newPlane(2*reach+3, 2*reach+3)
	for i := range xs {
		x, right := math.Modf(xs[i] + float64(reach+1))
		y, below := math.Modf(ys[i] + float64(reach+1))
		for j, share := range [...]float64{(1 - right) * (1 - below), right * (1 - below), (1 - right) * below, right * below} {
			k.row(int(y) + j/2)[int(x)+j%2] += float32(share)
		}
	}
	k, _, _ = centred(normalised(k))
	return k
}
