package flux

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"
)

// survey compares settings by their posterior probability, with the readings linearised as they now are.
type survey struct {
	ctx    context.Context
	fit    *fit
	pull   []float64
	scores map[setting]float64
	err    error
}

func newSurvey(ctx context.Context, f *fit) *survey {
	return &survey{ctx: ctx, fit: f, pull: f.pull(f.residual()), scores: map[setting]float64{}}
}

// score returns the logarithm of a setting's probability, up to a constant.
func (s *survey) score(at setting) float64 {
	if score, known := s.scores[at]; known {
		return score
	}
	f, score := s.fit, at.logPrior(&s.fit.grid, s.fit.base.signed)
	if math.IsInf(score, -1) || s.err != nil {
		return math.Inf(-1)
	}
	if s.err = f.setPrior(f.work, at); s.err == nil {
		s.err = f.linearise(s.ctx, f.work)
	}
	if s.err != nil {
		return math.Inf(-1)
	}
	_, gain := f.newton(f.work, s.pull)
	_, cost := f.restraint(f.work, f.w)
	s.scores[at] = score + (gain-cost+f.work.priorLogDet-f.work.factor.LogDet())/2
	return s.scores[at]
}

// around returns the neighbours of a setting. The readings fix sd²/length far better than either or, for lengths that they
// cannot resolve, sd·length. So they include steps along both ridges.
func around(at setting) []setting {
	var neighbours []setting
	for _, sign := range []int{1, -1} {
		for _, step := range []setting{{1, lengths{}}, {1, lengths{space: 1}}, {-2, lengths{space: 1}}, {0, lengths{time: 1}}} {
			neighbours = append(neighbours, setting{at.size + sign*step.size, lengths{at.space + sign*step.space, at.time + sign*step.time}})
		}
	}
	return neighbours
}

// climb returns the best setting that steps uphill from the given one lead to.
func (s *survey) climb(at setting) setting {
	const worthwhile = 0.2 // a smaller gain would only keep the fit from coming to rest
	for moved := true; moved; {
		moved = false
		for _, next := range around(at) {
			if s.score(next) > s.score(at)+worthwhile {
				at, moved = next, true
				break
			}
		}
	}
	return at
}

// strata returns count settings that stand for equal shares of the probability.
func (s *survey) strata(at setting, count int) []setting {
	const reach = 2 // how far below the best a setting may lie, and still have its neighbours tried
	best := s.score(at)
	for queue, tried := []setting{at}, map[setting]bool{at: true}; len(queue) > 0; queue = queue[1:] {
		if best = max(best, s.score(queue[0])); s.score(queue[0]) <= best-reach {
			continue
		}
		for _, next := range around(queue[0]) {
			if !tried[next] {
				tried[next], queue = true, append(queue, next)
			}
		}
	}
	settings := slices.SortedFunc(maps.Keys(s.scores), func(a, b setting) int {
		return cmp.Or(a.time-b.time, a.space-b.space, a.size-b.size)
	})
	var total, sum float64
	for _, at := range settings {
		total += math.Exp(s.scores[at] - best)
	}
	var strata []setting
	for _, at := range settings {
		for sum += math.Exp(s.scores[at]-best) / total; float64(len(strata))+0.5 < sum*float64(count); {
			strata = append(strata, at)
		}
	}
	return strata
}
