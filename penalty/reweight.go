package penalty

import (
	"cmp"
	"context"
	"math"
	"slices"
)

// reweighting minimises with a power below 1. Such a term lies under its tangents, so solving a lasso
// weighted by them never raises the objective. That ends in a local minimum; it keeps the best from several starts.
type reweighting struct {
	*data
	fit   fit
	lasso solver
}

// held is the factor that keeps an unknown at its centre, where the true slope is infinite.
const held = 1e30

func (s *reweighting) solve(ctx context.Context, penalty term, goal goal) (outcome, error) {
	var best outcome
	lowest := math.Inf(1)
	// Weaker starts keep more unknowns. They cost more, and are tried for as long as they pay.
	for start := 1.0; start > 1e-4; start /= 5 {
		out, err := s.descend(ctx, penalty, start, goal)
		if err != nil {
			return outcome{}, err
		}
		objective := s.fit.misfit(out.x)/2 + penalty.cost(penalty.unit)*penalty.size(out.x)
		if best.x == nil || objective < lowest*(1-1e-6) {
			best, lowest = out, objective
			best.x = slices.Clone(out.x)
		} else if goal.rough || start < 0.05 {
			break
		}
	}
	return best, nil
}

// descend starts from the lasso whose strength is start times the penalty's.
func (s *reweighting) descend(ctx context.Context, penalty term, start float64, whole goal) (outcome, error) {
	tangent := penalty
	tangent.power, tangent.factors = 1, slices.Repeat([]float64{start}, s.n)
	tolerance := cmp.Or(whole.tolerance, 1e-9)
	if whole.rough {
		tolerance = 1e-3
	}
	// The active set's rough solves are exact but for refinement, which reads M again and can wait for the end.
	_, exact := s.lasso.(*activeSet)
	inner, before := goal{rough: whole.rough || exact}, make([]float64, s.n)
	for round := 1; ; round++ {
		out, err := s.lasso.solve(ctx, tangent, inner)
		if err != nil {
			return outcome{}, err
		}
		violation := s.turnTangents(&penalty, tangent.factors, out.x)
		// Rounding can keep x wandering in a flat valley long after the slopes agree.
		settled := isSettled(before, out.x, tolerance) || violation <= 1e-12*s.steepest
		if round > 1 && settled && !s.prune(&penalty, tangent.factors, out.x) {
			if inner.rough == whole.rough {
				out.iterations = round
				return out, nil
			}
			inner.rough, tolerance = false, max(tolerance, 1e-7)
		}
		if round >= cmp.Or(whole.iterations, 2000) {
			return outcome{x: out.x, iterations: round}, nil
		}
		copy(before, out.x)
	}
}

// turnTangents sets the factors to the term's slopes at x, and returns the largest change of a slope.
func (s *reweighting) turnTangents(penalty *term, factors, x []float64) (change float64) {
	for j, v := range x {
		factor := held
		if d := math.Abs(v - penalty.centre[j]); d > 1e-12*math.Abs(v) {
			factor = min(held, math.Pow(d/penalty.unit, penalty.power-1))
		}
		factors[j], change = factor, max(change, penalty.strength*math.Abs(factor-factors[j]))
	}
	return change
}

// prune holds at their centres the unknowns whose jumps there lower the objective, and reports whether there
// were any. Tangents alone cannot see that, since a hill lies between.
func (s *reweighting) prune(penalty *term, factors, x []float64) (pruned bool) {
	if s.form == byProducts {
		return false
	}
	type jump struct{ length, saving, descent, curvature float64 }
	var edges []direction
	var support []int
	for i, j := range s.region.singles {
		if factors[j] != held {
			edges, support = append(edges, direction{s.region.singles[i : i+1], s.one}), append(support, j)
		}
	}
	jumps, couplings, descent := make([]jump, len(edges)), make([]float64, len(edges)), make([]float64, s.n)
	s.fit.descentAt(descent, x, support)
	for k, j := range support {
		s.fit.couplings(couplings, edges[k], edges[k:k+1])
		jumps[k] = jump{x[j] - penalty.centre[j], penalty.cost(x[j] - penalty.centre[j]), descent[j], couplings[0]}
	}
	for {
		best, largest := -1, 0.0
		for k, u := range jumps {
			if gain := u.saving - u.length*(u.descent+u.length*u.curvature/2); gain > largest {
				best, largest = k, gain
			}
		}
		if best < 0 {
			return pruned
		}
		s.fit.couplings(couplings, edges[best], edges)
		for k := range jumps {
			jumps[k].descent += jumps[best].length * couplings[k]
		}
		jumps[best], factors[support[best]], pruned = jump{}, held, true
	}
}
