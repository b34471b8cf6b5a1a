package deblur

import (
	"context"
	"math"
	"slices"

	"github.com/retrodict/retrodict/internal/parallel"
)

// levelStep is the ratio of the sizes of neighbouring levels.
const levelStep = math.Sqrt2

// scaleAt returns the size, against the picture's, of the level that lies depth steps above it.
func scaleAt(depth int) float64 { return math.Pow(levelStep, -float64(depth)) }

// search is the estimation of a kernel, from coarse to fine. It only proposes kernels; the [criterion] chooses.
type search struct {
	*view
	criterion
	method Method
	radius int

	progress    func(float64)
	done, total float64 // in pixels
}

// estimate returns the best kernel within a radius. It starts at the level where that radius is a few pixels.
func estimate(ctx context.Context, picture *source, radius int, method Method, progress func(float64)) (candidate, error) {
	v, err := newView(ctx, picture, method)
	if err != nil {
		return candidate{}, err
	}
	const coarsestRadius, coarsestSide = 3, 16
	shrinkage := max(1, min(float64(radius)/coarsestRadius, float64(min(v.image.w, v.image.h))/coarsestSide))
	coarsest := int(math.Log(shrinkage) / math.Log(levelStep))
	s := &search{view: v, criterion: make(criterion, coarsest+1), method: method, radius: radius, progress: progress}
	for depth := range coarsest + 1 {
		s.total += s.pixelsAt(depth)
	}
	ranked := []candidate{{kernel: identity()}}
	for depth := coarsest; depth >= 0; depth-- {
		if ranked = s.descend(ctx, depth, ranked); ctx.Err() != nil {
			return candidate{}, ctx.Err()
		}
	}
	best := ranked[0]
	best.kernel = normalised(framed(best.kernel, min(radius, best.kernel.w/2), min(radius, best.kernel.h/2)))
	return best, nil
}

func (s *search) pixelsAt(depth int) float64 {
	return min(windowSide*windowSide, float64(len(s.image.pix))*scaleAt(depth)*scaleAt(depth))
}

// start is a kernel to refine, and how.
type start struct {
	kernel plane
	schedule
}

// starts returns as many starts as a level can afford, the most promising first.
func (s *search) starts(depth, radius int, ranked []candidate) []start {
	finer := func(c candidate) plane {
		const skirt = 0.05 // of the peak: what interpolation adds
		k, _, _ := centred(pruned(magnified(c.kernel, levelStep), skirt, 0))
		return k
	}
	best := ranked[0]
	plan := coarse(depth)
	if depth == 0 {
		plan = fine()
	}
	if s.method == MAP {
		return []start{{finer(best), plan.classical()}}
	}
	// The spectrum cannot tell a kernel from its mirror image.
	mirrored := finer(best)
	slices.Reverse(mirrored.pix)
	// A piece of a long shake is found sooner than the whole, so the best longer kernel stays in the running.
	const longer = 1.3
	rival := ranked[min(1, len(ranked)-1)]
	if i := slices.IndexFunc(ranked, func(c candidate) bool { return spreadOf(c.kernel) > longer*spreadOf(best.kernel) }); i >= 0 {
		rival = ranked[i]
	}
	starts := []start{
		{finer(best), plan}, {finer(best), plan.sparse()}, {finer(rival), plan},
		{identity(), plan.sparse()}, // What a coarse level took for blur may be the scene's own pattern.
		{mirrored, plan}, {finer(best), plan.spreading()},
	}
	// From a point, a long and even shake grows into its autocorrelation, a peak with two arms.
	// Arcs as long as the best kernel, along it and across it, lead out of that.
	reach := min(float64(radius), max(3, math.Sqrt(3)*levelStep*max(spreadOf(best.kernel), spreadOf(rival.kernel))))
	for _, quarters := range [...]float64{1, 3, 0, 2} {
		starts = append(starts, start{arc(reach, axisOf(best.kernel)+quarters*math.Pi/2), plan})
	}
	// A coarse level may take about as long as one start takes at the full size.
	affordable := 1 + int(0.76*s.pixelsAt(0)/s.pixelsAt(depth))
	return starts[:min(len(starts), max(affordable, min(depth+2, 3)))]
}

// descend refines the kernels of the level above, and returns this level's candidates, the best first.
func (s *search) descend(ctx context.Context, depth int, ranked []candidate) []candidate {
	scale := scaleAt(depth)
	radius := int(math.Ceil(float64(s.radius) * scale))
	starts := s.starts(depth, radius, ranked)
	size := max(starts[0].kernel.w, starts[0].kernel.h)
	image, trust := s.around(scale, max(windowSide, 8*size))
	// An inexact kernel can slide toward no blur, so an early round competes with the last.
	const earlyRound = 3
	early, last := make([]candidate, len(starts)), make([]candidate, len(starts))
	parallel.For(len(starts), func(_, i int) {
		kernel := starts[i].kernel
		l := newLevel(image, trust, max(size, kernel.w, kernel.h)+2*growth, starts[i].schedule)
		l.radius, l.robust = radius, s.method == Auto
		if l.robust {
			l.variance = s.noise * s.noise * scale * scale
			l.balance()
		}
		for round := 0; round < l.rounds && ctx.Err() == nil; round++ {
			if kernel = l.improve(ctx, kernel, round); round == earlyRound {
				early[i] = candidate{kernel: kernel}
			}
			if i == 0 {
				s.done += s.pixelsAt(depth) / float64(l.rounds)
				s.progress(min(1, s.done/s.total))
			}
		}
		last[i] = candidate{kernel: kernel}
	})
	if s.method == MAP || ctx.Err() != nil {
		last[0].score = math.Inf(-1) // The classical scheme asks for no evidence.
		return last
	}
	s.criterion[depth] = newLikelihood(image, trust)
	pool := append(last, early[0])
	if depth == 0 {
		for _, k := range s.criterion[0].lensKernels(radius) {
			pool = append(pool, candidate{kernel: k, lens: true})
		}
	}
	s.rank(depth, pool)
	return pool
}

// arc returns an even shake that reaches some pixels to either side, and bends toward a direction.
func arc(reach, direction float64) plane {
	const sag = 0.5 // of the reach
	sin, cos := math.Sincos(direction)
	steps := 8 * int(reach+1)
	xs, ys := make([]float64, steps), make([]float64, steps)
	for i := range steps {
		t := 2*float64(i)/float64(steps-1) - 1
		along, out := reach*t, sag*reach*(1-t*t)
		xs[i], ys[i] = out*cos-along*sin, out*sin+along*cos
	}
	return traced(xs, ys, int(reach)+1)
}
