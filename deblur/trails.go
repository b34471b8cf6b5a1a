package deblur

import (
	"cmp"
	"context"
	"maps"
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
	byDepth := map[int][]plane{}
	for _, k := range trails {
		if shrink < 1 {
			k, _, _ = centred(magnified(k, 1/shrink))
		}
		coarse := int(math.Round(math.Log(spreadOf(k)/2) / math.Log(levelStep)))
		byDepth[coarse], byDepth[coarse-2] = append(byDepth[coarse], k), append(byDepth[coarse-2], k)
	}
	chosen, best := found, plain
	for _, depth := range slices.Sorted(maps.Keys(byDepth)) {
		scores := e.scoresAt(ctx, depth, append(byDepth[depth], found.kernel))
		for i, k := range byDepth[depth] {
			if gain := scores[i] - min(0, scores[len(scores)-1]); gain < best {
				// No sketch has borne it out, so it stays doubtful.
				chosen, best = candidate{kernel: k, energy: math.Inf(1)}, gain
			}
		}
	}
	return chosen
}

// scoresAt scores kernels of the full size against no blur, at a coarser level.
func (e *evidence) scoresAt(ctx context.Context, depth int, kernels []plane) []float64 {
	scale, scaled, size := math.Pow(levelStep, -float64(depth)), []plane{identity()}, 0
	for _, k := range kernels {
		rim := int(2 / scale)
		k, _, _ = centred(magnified(framed(k, k.w/2+rim, k.h/2+rim), scale))
		scaled, size = append(scaled, k), max(size, k.w, k.h)
	}
	image, trust := e.around(scale, windowSide)
	verdicts := make([]verdict, len(scaled))
	parallel.For(len(scaled), func(_, i int) {
		l := newLevel(image, trust, size, temperaments[steady].coarse(depth))
		l.variance = e.noise * e.noise * scale * scale
		verdicts[i] = l.judge(ctx, scaled[i])
	})
	scores := make([]float64, len(kernels))
	for i := range scores {
		scores[i], _ = verdicts[i+1].against(verdicts[0])
	}
	return scores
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
