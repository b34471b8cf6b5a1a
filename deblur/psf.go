package deblur

import (
	"math"
	"slices"

	"github.com/retrodict/retrodict/internal/edge"
	"github.com/retrodict/retrodict/internal/kernel/vec"
	"github.com/retrodict/retrodict/internal/order"
)

// reading is one way to understand the taps of a given kernel.
type reading struct {
	kernel         plane
	corner, offset bool
	// plateau says that the offset is flat and far below the peak, as the rim of no real kernel is.
	plateau bool
}

// readingsOf returns the taps as they stand, and then what else they may mean: a kernel centred on its
// corner, as Fourier transforms leave it, and one measured on a camera's offset and noise.
func readingsOf(taps plane) []reading {
	readings := []reading{{kernel: taps}}
	if rolled := rolledByHalf(taps); peakSpread(rolled) < peakSpread(taps)/2 {
		readings = append(readings, reading{kernel: rolled, corner: true})
	}
	for _, r := range readings {
		if k, plateau, ok := withoutOffset(r.kernel); ok {
			readings = append(readings, reading{kernel: k, corner: r.corner, offset: true, plateau: plateau})
		}
	}
	for i, r := range readings {
		readings[i].kernel = trimmed(r.kernel)
	}
	return readings
}

// likeliest returns the reading that explains the picture best. The first stands unless another earns its place.
func (v *view) likeliest(readings []reading) reading {
	best, least := readings[0], math.Inf(1)
	image, trust := v.around(1, max(windowSide, best.kernel.w, best.kernel.h))
	l := newLikelihood(image, trust)
	// An offset shows at the lowest frequencies only, so the picture says little about it.
	const margin, headStart = 0.001, 0.05 // of deviance
	for _, r := range readings {
		deviance := l.deviance(r.kernel)
		if r.plateau {
			deviance -= headStart
		}
		if deviance < least-margin {
			best, least = r, deviance
		}
	}
	return best
}

// rolledByHalf moves the first tap to the centre.
func rolledByHalf(k plane) plane {
	rolled := newPlane(k.w, k.h)
	for i, tap := range k.pix {
		rolled.row((i/k.w + k.h/2) % k.h)[(i%k.w+k.w/2)%k.w] = tap
	}
	return rolled
}

// peakSpread is the spread of the brightest taps, which an offset does not change.
func peakSpread(k plane) float64 {
	k = k.clone()
	vec.Shift(k.pix, -slices.Min(k.pix), k.pix)
	vec.Mul(k.pix, k.pix, k.pix)
	return spreadOf(normalised(k))
}

// withoutOffset subtracts the level of the outermost taps, and clears what is then lost in their noise.
// It reports whether that changes a hundredth of the light.
func withoutOffset(k plane) (_ plane, plateau, ok bool) {
	var frame []float32
	for i, tap := range k.pix {
		if x, y := i%k.w, i/k.w; k.w > 1 && (x == 0 || x == k.w-1) || k.h > 1 && (y == 0 || y == k.h-1) {
			frame = append(frame, tap)
		}
	}
	if frame == nil {
		return k, false, false
	}
	level, clean := order.OfSorted(sample(frame), 0.5), k.clone()
	vec.Shift(frame, -level, frame)
	vec.Shift(clean.pix, -level, clean.pix)
	// Smoothing leaves 3/8 of the noise, so the floor lies four deviations up.
	smooth := clean.crop(-1, -1, k.w+2, k.h+2)
	smooth.soften(1)
	smooth = smooth.crop(1, 1, k.w, k.h)
	floor, change := 1.5*float32(edge.Deviation(frame)), float32(0)
	for i := range clean.pix {
		if smooth.pix[i] <= floor || clean.pix[i] < 0 {
			clean.pix[i] = 0
		}
		change += vec.Abs(clean.pix[i] - k.pix[i])
	}
	return normalised(clean), floor < 0.3*level && slices.Max(k.pix) > 3*level, change > 0.01 && slices.Max(clean.pix) > 0
}

// trimmed returns k with odd sides and no frame of zeros, about the same centre.
func trimmed(k plane) plane {
	var rx, ry int
	for i, tap := range k.pix {
		if x, y := i%k.w-k.w/2, i/k.w-k.h/2; tap != 0 {
			rx, ry = max(rx, x, -x), max(ry, y, -y)
		}
	}
	return framed(k, rx, ry)
}
