package penalty

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/retrodict/retrodict/internal/kernel/dense"
)

// settle moves to the minimum over the working edges, dropping those whose amounts reach an end on the way.
func (s *activeSet) settle(ctx context.Context) error {
	defer s.rebuild()
	for len(s.edges) > 0 {
		if err := ctx.Err(); err != nil {
			return err
		}
		s.step = append(s.step[:0], s.reduced...)
		s.factor.solveUpper(s.step)
		length, blocker, blocked := s.room()
		if blocked == 0 {
			s.advance(1)
			return nil
		}
		if blocked < 8 || !s.leap(length) {
			s.advance(length)
			s.amounts[blocker].value = s.amounts[blocker].end(s.step[blocker])
			floats.Scale(1-length, s.reduced)
		}
		if err := s.dropBlocked(ctx); err != nil {
			return err
		}
	}
	return nil
}

// end returns the end of the interval that a step heads for.
func (a amount) end(step float64) float64 {
	if step > 0 {
		return a.high
	}
	return a.low
}

func (a amount) moved(step float64) float64 { return min(max(a.value+step, a.low), a.high) }

// room returns the share of the step that is free, the edge that ends it, and how many the whole step would stop.
func (s *activeSet) room() (length float64, blocker, blocked int) {
	length = 1
	for k, a := range s.amounts {
		if s.step[k] == 0 {
			continue
		}
		if free := (a.end(s.step[k]) - a.value) / s.step[k]; free < 1 {
			if blocked++; free < length {
				length, blocker = free, k
			}
		}
	}
	return length, blocker, blocked
}

func (s *activeSet) advance(length float64) {
	for k, a := range s.amounts {
		s.amounts[k].value = a.moved(length * s.step[k])
	}
}

// leap tries longer steps than the free one, stopping each amount at its end, so that many edges leave at once.
// It takes the first that gains more than the free step would.
func (s *activeSet) leap(free float64) bool {
	k := len(s.edges)
	s.spare = resized(s.spare, 2*k)
	move, rest := s.spare[:k], s.spare[k:]
	toBeat := (1 - free) * (1 - free) * dense.Dot(s.reduced, s.reduced)
	for length := 1.0; length > max(free, 0.01); length /= 3 {
		for i, a := range s.amounts {
			move[i] = a.moved(length*s.step[i]) - a.value
		}
		s.factor.mulVec(rest, move)
		if floats.SubTo(rest, s.reduced, rest); dense.Dot(rest, rest) < toBeat {
			s.advance(length)
			copy(s.reduced, rest)
			return true
		}
	}
	return false
}

// dropBlocked removes the edges that stand at the end that the step heads for.
func (s *activeSet) dropBlocked(ctx context.Context) error {
	var leaving []int
	cost := 0
	for k, a := range slices.Backward(s.amounts) {
		if s.step[k] != 0 && a.value == a.end(s.step[k]) {
			leaving = append(leaving, k)
			cost += len(s.edges) - k - len(leaving)
		}
	}
	afresh := s.ridge > 0 && worthRefactoring(2*cost/len(s.edges), len(s.edges))
	for _, k := range leaving {
		if !afresh {
			s.factor.remove(k, s.reduced)
			s.reduced = s.reduced[:s.factor.size]
		}
		j := s.edges[k].unknowns[0]
		s.x[j], s.working[j] = s.amounts[k].value, false
		s.edges, s.amounts = slices.Delete(s.edges, k, k+1), slices.Delete(s.amounts, k, k+1)
	}
	if !afresh {
		return nil
	}
	if err := s.refactor(ctx); err != nil {
		return err
	}
	s.rebuild()
	s.measure()
	return nil
}

// rebuild sets x from the amounts. A single unknown that is not working stays at the end where it stopped.
func (s *activeSet) rebuild() {
	for _, t := range s.region.trees {
		for _, j := range t.unknowns {
			s.x[j] = 0
		}
	}
	for k, edge := range s.edges {
		if len(edge.unknowns) == 1 {
			s.x[edge.unknowns[0]] = s.amounts[k].value
		} else {
			edge.addTo(s.x, s.amounts[k].value)
		}
	}
	for _, t := range s.region.trees {
		t.confine(s.x)
	}
	s.fresh = false
}
