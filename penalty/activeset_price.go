package penalty

import (
	"math"
	"slices"
	"sort"

	"github.com/retrodict/retrodict/internal/kernel/dense"
)

// price lists the edges whose slope is more than tolerance times what rounding acts on.
func (s *activeSet) price(tolerance float64) {
	reach := s.normY
	for j, v := range s.x {
		reach += s.norms[j] * math.Abs(v)
	}
	noise := func(j int) float64 {
		return tolerance * (s.norms[j]*reach + s.ridge*math.Abs(s.penalty.centre[j]))
	}
	s.candidates = s.candidates[:0]
	kinked, singles := s.penalty.kinked(), s.region.singles
	if s.shortlist != nil {
		singles = s.shortlist
	}
	for i, j := range singles {
		if s.working[j] {
			continue
		}
		x, centre := s.x[j], s.penalty.centre[j]
		up := amount{value: x, low: s.region.floor, high: math.Inf(1), side: 1}
		down := up
		if kinked {
			if down.high, down.side = centre, -1; x < centre {
				up = down
			} else {
				up.low = max(centre, up.low)
			}
		}
		chosen, slope := up, s.downhill(j, up.side)
		if slope <= noise(j) {
			if chosen, slope = down, s.downhill(j, down.side); x == s.region.floor || slope >= -noise(j) {
				continue
			}
		}
		score := math.Abs(slope) / math.Sqrt(s.norms[j]*s.norms[j]+s.ridge)
		s.candidates = append(s.candidates, candidate{direction{singles[i : i+1], s.one}, chosen, slope, score})
	}
	for _, t := range s.region.trees {
		s.step, s.spare = resized(s.step, len(t.unknowns)), resized(s.spare, len(t.unknowns))
		for k, j := range t.unknowns {
			s.spare[k] = s.downhill(j, 1)
		}
		slope, floor := t.bestCorner(s.step, s.spare), 0.0
		for k, j := range t.unknowns {
			floor += s.step[k] * noise(j)
		}
		if slope > floor {
			corner := direction{t.unknowns, slices.Clone(s.step)}
			score := slope / math.Sqrt(math.Pow(corner.dot(s.norms), 2)+s.ridge*dense.Dot(s.step, s.step))
			s.candidates = append(s.candidates, candidate{corner, amount{high: math.Inf(1), side: 1}, slope, score})
		}
	}
}

// beats does not leave a tie to rounding, which would make one of many equally good answers depend on the units.
// The edge that needs the smaller amount wins it, and after that the earlier one.
func (c *candidate) beats(other *candidate) bool {
	const tie = 1 + 1e-9
	return c.score > tie*other.score || tie*c.score > other.score && math.Abs(c.slope) > tie*math.Abs(other.slope)
}

// best returns at most count candidates, best first.
func (s *activeSet) best(count int) []candidate {
	top := make([]candidate, 0, count+1)
	for _, c := range s.candidates {
		if len(top) < count || c.beats(&top[count-1]) {
			at := sort.Search(len(top), func(k int) bool { return c.beats(&top[k]) })
			top = slices.Insert(top, at, c)[:min(count, len(top)+1)]
		}
	}
	return top
}

// drawShortlist keeps the working edges and the best candidates, where a look at all unknowns means a pass over M.
func (s *activeSet) drawShortlist() {
	if s.form != byColumns || len(s.region.trees) > 0 || len(s.candidates) == 0 {
		return
	}
	s.candidates = s.best(32 + s.p)
	for _, edge := range s.edges {
		s.shortlist = append(s.shortlist, edge.unknowns[0])
	}
	for _, c := range s.candidates {
		s.shortlist = append(s.shortlist, c.edge.unknowns[0])
	}
}
