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

// candidate is one line of the search.
type candidate struct {
	kernel      plane
	temperament schedule
	// score is negative where the kernel explains the last level better than no blur does.
	score float64
	// slippery says that the edges alone hardly prefer it to no blur, so that a plain descent slides there.
	slippery bool
}

// search is the estimation of a kernel, from coarse to fine.
type search struct {
	*evidence
	method     Method
	radius     int
	candidates []candidate
	// proven, unless it is empty, is a blur that the picture has plainly shown. A long blur shows best
	// at the scale where it is a few pixels long; finer levels may then shape it, but not lose it.
	proven plane

	progress    func(float64)
	done, total float64 // in pixels
}

// estimate finds the kernel. It starts at the scale where the largest kernel allowed is a few pixels
// wide, and lets the support grow from one tap as far as the picture asks.
func estimate(ctx context.Context, picture *source, radius int, method Method, progress func(float64)) (kernel plane, doubtful bool, err error) {
	e, err := gather(ctx, picture, method)
	if err != nil {
		return plane{}, false, err
	}
	s := &search{evidence: e, method: method, radius: radius, progress: progress}
	for _, temperament := range temperaments {
		s.candidates = append(s.candidates, candidate{kernel: identity(), temperament: temperament})
	}
	if method == MAP {
		s.candidates = s.candidates[:1]
	}
	const coarsestRadius, coarsestSide = 3, 16
	coarsest := min(
		int(math.Ceil(math.Log(max(1, float64(radius)/coarsestRadius))/math.Log(levelStep))),
		int(math.Log(float64(min(picture.w, picture.h))/coarsestSide)/math.Log(levelStep)))
	for depth := range coarsest + 1 {
		s.total += s.work(depth)
	}
	for depth := coarsest; depth >= 0; depth-- {
		if depth < coarsest {
			s.magnify()
		}
		if s.refine(ctx, depth); ctx.Err() != nil {
			return plane{}, false, ctx.Err()
		}
		if method == Auto {
			s.weed(depth)
		}
	}
	k := s.candidates[0].kernel
	if method == Auto && s.proven.pix == nil && s.candidates[0].score > plain {
		k = identity()
	}
	return normalised(framed(k, min(radius, k.w/2), min(radius, k.h/2))), s.candidates[0].slippery && s.candidates[0].score > 2*plain, nil
}

func (s *search) work(depth int) float64 {
	return min(windowSide*windowSide, float64(len(s.image.pix))/math.Pow(levelStep, float64(2*depth)))
}

func (s *search) magnify() {
	finer := func(k plane) plane {
		const skirt = 0.05 // of the peak: what interpolation adds
		k, _, _ = centred(pruned(magnified(k, levelStep), skirt, 0))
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
	scale, size, count := math.Pow(levelStep, -float64(depth)), 0, len(s.candidates)
	for _, c := range s.candidates {
		size = max(size, c.kernel.w, c.kernel.h)
	}
	image, trust := s.around(scale, max(windowSide, 8*size))
	// One more task judges no blur at all.
	tasks, verdicts := append(slices.Clone(s.candidates), s.candidates[0]), make([]verdict, count+1)
	parallel.For(len(tasks), func(_, i int) {
		c := &tasks[i]
		plan := c.temperament.coarse(depth)
		if c.slippery && s.proven.pix != nil {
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
		if l.robust {
			verdicts[i] = l.judge(ctx, c.kernel)
		}
	})
	s.candidates = tasks[:count]
	for i, v := range verdicts[:count] {
		s.candidates[i].score, s.candidates[i].slippery = v.against(verdicts[count]), v.energy > 0.98*verdicts[count].energy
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
	best := 0
	for i := range s.candidates {
		c := &s.candidates[i]
		if s.proven.pix != nil && spreadOf(c.kernel) < shrinkage*spreadOf(s.proven) && c.score > 3*plain {
			c.kernel, c.score, c.slippery, c.temperament = s.proven, 1, true, temperaments[steady]
		}
		if c.score < s.candidates[best].score {
			best = i
		}
	}
	winner := s.candidates[best]
	switch {
	case spreadOf(winner.kernel) > 2 && winner.score < plain && (s.proven.pix != nil || !winner.slippery || winner.score < 2*plain):
		s.proven = winner.kernel
	case s.proven.pix == nil && winner.score > 0 && depth > 1:
		winner.kernel, winner.score = identity(), 0
	}
	if depth <= 1 || s.proven.pix != nil && spreadOf(s.proven) > settled {
		if winner.slippery && s.proven.pix != nil {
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
