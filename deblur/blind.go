package deblur

import (
	"context"
	"math"
	"slices"

	"github.com/retrodict/retrodict/internal/parallel"
)

// levelStep is the ratio of the sizes of neighbouring levels.
const levelStep = math.Sqrt2

// plain is a score that proves a blur.
const plain = -0.12

// noticeable is a gain in the spectrum's likelihood that a sharp texture seldom gives a kernel.
const noticeable = -0.1

// candidate is one line of the search.
type candidate struct {
	kernel      plane
	temperament schedule
	// score is negative where the kernel explains the last level better than no blur does.
	score float64
	// energy is the kernel's, as a share of that of no blur; see [verdict].
	energy float64
}

// slippery says that the edges hardly prefer the kernel to no blur, so that a plain descent slides there.
func (c candidate) slippery() bool { return c.energy > 0.98 }

// contradicted says that the edges clearly prefer no blur.
func (c candidate) contradicted() bool { return c.energy > 1.1 }

// weak says that the last level alone does not prove the blur.
func (c candidate) weak() bool { return c.score > plain || c.contradicted() }

// refuted says that the edges prefer no blur by more than even a shake that changes across the picture makes them.
func (c candidate) refuted() bool { return c.energy > 1.9 }

// doubtful says that there is a blur, but that this kernel fits it only loosely.
func (c candidate) doubtful() bool { return c.contradicted() || c.slippery() && c.score > 2*plain }

// search is the estimation of a kernel, from coarse to fine.
type search struct {
	*evidence
	method     Method
	radius     int
	phase      float64 // enlarges the coarse levels by a part of a step
	candidates []candidate
	// proven, unless it is empty, is a blur that the picture has plainly shown. A long blur shows best
	// at the scale where it is a few pixels long; finer levels may then shape it, but not lose it.
	proven plane
	// witnessed says that at some level the spectrum showed a blur that the edges did not contradict.
	witnessed bool

	progress    func(float64)
	done, total float64 // in pixels
}

// estimate finds the kernel, and says how far it may be off.
func estimate(ctx context.Context, picture *source, radius int, method Method, progress func(float64)) (kernel plane, allow leeway, err error) {
	e, err := gather(ctx, picture, method)
	if err != nil {
		return plane{}, leeway{}, err
	}
	first := &search{evidence: e, method: method, radius: radius, progress: progress}
	best := first.run(ctx)
	// A long blur that the spectrum plainly has and the edges do not support may be a wrong turn at a
	// coarse level. Levels of other sizes often avoid it.
	for _, phase := range [...]float64{0.33, 0.67} {
		if !best.contradicted() || best.score > 2*plain {
			break
		}
		again := (&search{evidence: e, method: method, radius: radius, phase: phase, progress: func(float64) {}}).run(ctx)
		// A much shorter kernel may be only a piece of the blur, unless it explains the spectrum about as well.
		whole := spreadOf(again.kernel) > spreadOf(best.kernel)/2 || again.score < 0.9*best.score
		if !again.slippery() && again.score < best.score/2 && whole {
			best = again
		}
	}
	// A texture can win over the edges at one scale and the spectrum at another, but hardly both at once.
	if method == Auto && (best.refuted() || !first.witnessed && best.weak()) {
		best = candidate{kernel: identity()}
	}
	if method == Auto && best.doubtful() {
		best = e.longerTrail(ctx, best, radius)
	}
	kernel = normalised(framed(best.kernel, min(radius, best.kernel.w/2), min(radius, best.kernel.h/2)))
	return kernel, leewayOf(best, kernel, e.image), ctx.Err()
}

// run starts at the scale where the largest kernel allowed is a few pixels wide, and lets the support
// grow from one tap as far as the picture asks. It gives up when the context ends.
func (s *search) run(ctx context.Context) candidate {
	for _, temperament := range temperaments {
		s.candidates = append(s.candidates, candidate{kernel: identity(), temperament: temperament})
	}
	if s.method == MAP {
		s.candidates = s.candidates[:1]
	}
	const coarsestRadius, coarsestSide = 3, 16
	coarsest := min(
		int(math.Ceil(math.Log(max(1, float64(s.radius)/coarsestRadius))/math.Log(levelStep))),
		int(math.Log(float64(min(s.image.w, s.image.h))/coarsestSide)/math.Log(levelStep)))
	for depth := range coarsest + 1 {
		s.total += s.work(depth)
	}
	for depth := coarsest; depth >= 0 && ctx.Err() == nil; depth-- {
		if depth < coarsest {
			s.magnify(s.scale(depth) / s.scale(depth+1))
		}
		if s.refine(ctx, depth); s.method == Auto {
			s.weed(depth)
		}
	}
	best := s.candidates[0]
	if s.method == Auto && s.proven.pix == nil && best.weak() {
		return candidate{kernel: identity()}
	}
	return best
}

// scale returns the size of a level against the picture's.
func (s *search) scale(depth int) float64 {
	return math.Pow(levelStep, -max(0, float64(depth)-s.phase))
}

func (s *search) work(depth int) float64 {
	return min(windowSide*windowSide, float64(len(s.image.pix))*s.scale(depth)*s.scale(depth))
}

func (s *search) magnify(factor float64) {
	finer := func(k plane) plane {
		const skirt = 0.05 // of the peak: what interpolation adds
		k, _, _ = centred(pruned(magnified(k, factor), skirt, 0))
		return k
	}
	for i := range s.candidates {
		s.candidates[i].kernel = finer(s.candidates[i].kernel)
	}
	if s.proven.pix != nil {
		s.proven = finer(s.proven)
	}
}

// refine improves and scores each candidate at one level.
func (s *search) refine(ctx context.Context, depth int) {
	scale, size, count := s.scale(depth), 0, len(s.candidates)
	for _, c := range s.candidates {
		size = max(size, c.kernel.w, c.kernel.h)
	}
	image, trust := s.around(scale, max(windowSide, 8*size))
	// One more task judges no blur at all.
	tasks, verdicts := append(slices.Clone(s.candidates), s.candidates[0]), make([]verdict, count+1)
	parallel.For(len(tasks), func(_, i int) {
		c := &tasks[i]
		plan := c.temperament.coarse(depth)
		if c.slippery() && s.proven.pix != nil {
			plan.rounds = 4 // enough to thin the trail, and too few to slide
		} else if depth == 0 {
			plan = fine()
		}
		if s.method == MAP {
			plan = plan.classical()
		}
		if i == count {
			c.kernel, plan.rounds = identity(), 0
		}
		l := newLevel(image, trust, size+2*growth, plan)
		l.radius, l.robust = int(math.Ceil(float64(s.radius)*scale)), s.method == Auto
		if l.robust {
			l.variance = s.noise * s.noise * scale * scale
			l.balance()
		}
		for round := 0; round < l.rounds && ctx.Err() == nil; round++ {
			if c.kernel = l.improve(ctx, c.kernel, round); i == 0 {
				s.done += s.work(depth) / float64(l.rounds)
				s.progress(min(1, s.done/s.total))
			}
		}
		if l.robust && ctx.Err() == nil {
			verdicts[i] = l.judge(ctx, c.kernel)
		}
	})
	for i, c := range tasks[:count] {
		c.score, c.energy = verdicts[i].against(verdicts[count])
		s.witnessed = s.witnessed || verdicts[i].surprise-verdicts[count].surprise < noticeable && !c.contradicted()
		// Among the faint edges of the full size, a fine pattern can scatter a sound kernel into dots.
		if start := s.candidates[i]; depth == 0 && c.contradicted() && c.score > plain && !start.slippery() && start.score < plain {
			c.kernel = start.kernel
		}
		s.candidates[i] = c
	}
}

// weed gives the best kernel to each candidate that is clearly worse. Toward the end, when the choice
// is made, only the best candidate goes on.
func (s *search) weed(depth int) {
	const (
		clearly   = 0.15 // a gap between scores
		shrinkage = 0.8  // of a proven blur's spread, below which it counts as lost
		settled   = 7    // pixels of spread, from which on the candidates no longer part
	)
	if !slices.ContainsFunc(s.candidates, func(c candidate) bool { return c.score < clearly }) {
		s.proven = plane{} // Finer detail refutes it: it was the scene's own pattern.
	}
	best := 0
	for i := range s.candidates {
		c := &s.candidates[i]
		if s.proven.pix != nil && spreadOf(c.kernel) < shrinkage*spreadOf(s.proven) && c.score > 3*plain {
			c.kernel, c.score, c.energy, c.temperament = s.proven, 1, 1, temperaments[steady]
		}
		if c.score < s.candidates[best].score {
			best = i
		}
	}
	winner := s.candidates[best]
	switch {
	case spreadOf(winner.kernel) > 2 && winner.score < plain && (s.proven.pix != nil || !winner.slippery() || winner.score < 2*plain):
		s.proven = winner.kernel
	case s.proven.pix == nil && winner.score > 0 && depth > 1:
		winner.kernel, winner.score = identity(), 0
	}
	if depth <= 1 || s.proven.pix != nil && spreadOf(s.proven) > settled {
		if winner.slippery() && s.proven.pix != nil {
			winner.temperament = temperaments[steady]
		}
		s.candidates = []candidate{winner}
	}
	for i, c := range s.candidates {
		if c.score > winner.score+clearly {
			s.candidates[i].kernel = winner.kernel
		}
	}
}
