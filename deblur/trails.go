package deblur

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/retrodict/retrodict/internal/parallel"
)

// A point of light draws the kernel itself. Night scenes have such trails, and few of the plain edges that a sketch needs.

// longerTrail returns a trail in place of a kernel that is only a piece of the blur, if one explains the picture plainly
// better. Each is compared with the kernel at the scale where it is a few pixels long, and at twice that for its shape.
func (e *evidence) longerTrail(ctx context.Context, found candidate, radius int) candidate {
	const searched = 1.5e6 // pixels, at which trails are still thin
	shrink := min(1, math.Sqrt(searched/float64(len(e.image.pix))))
	image, trust := e.scaled(shrink)
	trails := findTrails(image, trust, int(float64(radius)*shrink), 2*spreadOf(found.kernel)*shrink)
	gains := make([]float64, len(trails))
	parallel.For(len(trails), func(_, i int) {
		if shrink < 1 {
			trails[i], _, _ = centred(magnified(trails[i], 1/shrink))
		}
		coarse := int(math.Round(math.Log(spreadOf(trails[i])/2) / math.Log(levelStep)))
		for _, depth := range [...]int{coarse, max(0, coarse-2)} {
			verdicts := e.judgeAt(ctx, depth, identity(), found.kernel, trails[i])
			score, _ := verdicts[2].against(verdicts[0])
			rival, _ := verdicts[1].against(verdicts[0])
			gains[i] = min(gains[i], score-min(0, rival))
		}
	})
	best := plain
	for i, gain := range gains {
		if gain < best {
			// No sketch has borne it out, so it stays doubtful.
			found, best = candidate{kernel: trails[i], energy: math.Inf(1)}, gain
		}
	}
	return found
}

// judgeAt gives the verdicts on kernels of the full size, the largest last, at a coarser level.
func (e *evidence) judgeAt(ctx context.Context, depth int, kernels ...plane) []verdict {
	scale, largest := math.Pow(levelStep, -float64(depth)), kernels[len(kernels)-1]
	size := int(float64(max(largest.w, largest.h))*scale) + 2*growth
	image, trust := e.around(scale, max(windowSide, 8*size))
	verdicts := make([]verdict, len(kernels))
	for i, k := range kernels {
		if len(k.pix) > 1 {
			rim := int(2 / scale)
			k = magnified(framed(k, k.w/2+rim, k.h/2+rim), scale)
		}
		l := newLevel(image, trust, size, temperaments[steady].coarse(depth))
		l.variance = e.noise * e.noise * scale * scale
		verdicts[i] = l.judge(ctx, k)
	}
	return verdicts
}

// trail is a thin bright line that stands alone.
type trail struct {
	kernel  plane
	clarity float32 // its mean height over that of the lines around it
}

// findTrails returns the clearest trails that fit within the radius and exceed a spread, as kernels.
func findTrails(image, trust plane, radius int, spread float64) []plane {
	const (
		faintest = 0.04 // peak of a trail, on the working scale
		shortest = 4    // spread, in pixels
		most     = 12
	)
	ridges := ridgesOf(image)
	var peaks []int
	for i, height := range ridges.pix {
		if height > faintest {
			peaks = append(peaks, i)
		}
	}
	slices.SortStableFunc(peaks, func(i, j int) int { return cmp.Compare(ridges.pix[j], ridges.pix[i]) })
	var trails []trail
	owner := make([]int32, len(ridges.pix))
	for k, peak := range peaks {
		if owner[peak] == 0 {
			if t, ok := follow(ridges, trust, owner, int32(k+1), peak, radius); ok && spreadOf(t.kernel) > max(shortest, spread) {
				trails = append(trails, t)
			}
		}
	}
	slices.SortStableFunc(trails, func(a, b trail) int { return cmp.Compare(b.clarity, a.clarity) })
	kernels := make([]plane, min(most, len(trails)))
	for i := range kernels {
		kernels[i] = trails[i].kernel
	}
	return kernels
}

// trailReach is how far from its middle a trail has faded.
const trailReach = 3

// ridgesOf returns how far each pixel stands above both of its sides, in the direction where that is most.
func ridgesOf(image plane) plane {
	ridges, w := newPlane(image.w, image.h), image.w
	for y := trailReach; y < image.h-trailReach; y++ {
		for i := y*w + trailReach; i < (y+1)*w-trailReach; i++ {
			for _, step := range [...]int{trailReach, trailReach * w, (trailReach - 1) * (w + 1), (trailReach - 1) * (w - 1)} {
				ridges.pix[i] = max(ridges.pix[i], image.pix[i]-max(image.pix[i-step], image.pix[i+step]))
			}
		}
	}
	return ridges
}

// follow claims the line that runs through a peak. It fails if that is too long, or runs into another or into pixels without trust.
func follow(ridges, trust plane, owner []int32, id int32, peak, radius int) (t trail, ok bool) {
	const foot = 0.2 // of the peak
	w, line := ridges.w, []int{peak}
	left, right, top, bottom := w, 0, ridges.h, 0
	owner[peak], ok = id, true
	for next := 0; next < len(line); next++ {
		at := line[next]
		left, right, top, bottom = min(left, at%w), max(right, at%w), min(top, at/w), max(bottom, at/w)
		for _, i := range [...]int{at - w - 1, at - w, at - w + 1, at - 1, at + 1, at + w - 1, at + w, at + w + 1} {
			if ok = ok && trust.pix[i] > 0 && (owner[i] == 0 || owner[i] == id); owner[i] == 0 && ridges.pix[i] > foot*ridges.pix[peak] {
				owner[i], line = id, append(line, i)
			}
		}
	}
	if !ok || max(right-left, bottom-top) > 2*radius {
		return trail{}, false
	}
	const margin = 2 * trailReach
	around := ridges.crop(left-margin, top-margin, right-left+2*margin+1, bottom-top+2*margin+1)
	t.kernel = newPlane(around.w, around.h)
	var own, others float32
	for _, at := range line {
		i := (at/w-top+margin)*around.w + at%w - left + margin
		t.kernel.pix[i], around.pix[i] = around.pix[i], 0
		own += t.kernel.pix[i] / float32(len(line))
	}
	for _, height := range around.pix {
		others += height / float32(len(around.pix)-len(line))
	}
	t.kernel, _, _ = centred(normalised(t.kernel))
	t.clarity = own / (others + 1e-6)
	return t, true
}
