package penalty

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/retrodict/retrodict/internal/kernel/dense"
)

// activeSet minimises with a term of power 1 or 2, exactly, in the manner of Lawson and Hanson.
//
// x is a sum of edges of the region: single unknowns, and corners of the ratio ranges. A tree has 2^links
// corners, so they are never listed; each round asks it for its best one. The objective is quadratic in the
// amounts of the working edges, and the factor of its Hessian is updated as edges come and go.
type activeSet struct {
	*data
	fit     fit
	penalty term

	x []float64
	// descent is Mᵀ(y − Mx), when fresh.
	descent []float64
	fresh   bool
	// shortlist, if set, has the only unknowns that are looked at for now.
	shortlist []int

	// The working edges, and their amounts.
	edges   []direction
	amounts []amount
	working []bool

	// factor is U, for the ridge noted here, and reduced is U⁻ᵀ·(the downhill slope along each edge).
	factor  triangle
	ridge   float64
	reduced []float64

	candidates  []candidate
	step, spare []float64
}

// An amount may move from low to high, where the objective stops being one quadratic.
type amount struct {
	value, low, high float64
	// side is the sign of x − centre in that interval.
	side float64
	// norm is the square root of the Hessian's diagonal entry.
	norm float64
}

// A candidate is an edge along which the objective falls by slope.
type candidate struct {
	edge         direction
	amount       amount
	slope, score float64
}

func newActiveSet(d *data, f fit) *activeSet {
	return &activeSet{data: d, fit: f, descent: make([]float64, d.n), working: make([]bool, d.n)}
}

func (s *activeSet) solve(ctx context.Context, penalty term, goal goal) (outcome, error) {
	if s.x == nil {
		if err := s.start(ctx, penalty); err != nil {
			return outcome{}, err
		}
	}
	s.penalty = penalty
	out, err := s.descend(ctx, goal)
	for range 4 {
		if err != nil || goal.rough || !out.converged || !s.illConditioned() {
			break
		}
		var refined bool
		if refined, err = s.fit.refine(ctx, s.x); err != nil || !refined {
			break
		}
		before := slices.Clone(s.x)
		s.fresh = false
		var again outcome
		again, err = s.descend(ctx, goal)
		if out.converged = again.converged; isSettled(before, s.x, 1e-6) {
			break
		}
	}
	out.x = s.x
	return out, err
}

// start puts x at the centre. With fewer readings than unknowns, it then comes down to a weak lasso in stages:
// going straight there would fit the readings exactly with the wrong edges, and swap them one by one.
func (s *activeSet) start(ctx context.Context, penalty term) error {
	s.x = make([]float64, s.n)
	if !penalty.kinked() {
		return nil
	}
	for _, j := range s.region.singles {
		s.x[j] = penalty.centre[j]
	}
	for strength := s.steepest / 3; s.p < s.n && strength > max(2*penalty.strength, 1e-9*s.steepest); strength /= 3 {
		s.penalty = penalty.withStrength(strength)
		if _, err := s.descend(ctx, goal{rough: true}); err != nil {
			return err
		}
	}
	return nil
}

// illConditioned says whether the Gram matrix may have cost the amounts digits that refinement can win back.
func (s *activeSet) illConditioned() bool {
	norms := make([]float64, len(s.amounts))
	for k, a := range s.amounts {
		norms[k] = a.norm
	}
	return amplification(norms, func(b []float64) { s.factor.solveLower(b); s.factor.solveUpper(b) }) > harmless
}

func (s *activeSet) descend(ctx context.Context, goal goal) (outcome, error) {
	tolerance := 16 * epsilon
	if goal.rough {
		tolerance = 1e-11
	}
	limit := cmp.Or(goal.iterations, 100+20*s.n)
	if len(s.edges) > 0 {
		if s.penalty.ridge() != s.ridge {
			if err := s.refactor(ctx); err != nil {
				return outcome{}, err
			}
		}
		s.measure()
		if err := s.settle(ctx); err != nil {
			return outcome{}, err
		}
	}
	s.ridge = s.penalty.ridge()
	for round := 0; ; {
		s.measure()
		s.price(tolerance)
		if round == limit && s.shortlist == nil {
			return outcome{iterations: round, converged: len(s.candidates) == 0}, nil
		}
		whole, before := s.shortlist == nil, len(s.edges)
		if whole {
			s.drawShortlist()
		}
		if round < limit {
			if err := s.admit(ctx); err != nil {
				return outcome{}, err
			}
		}
		if len(s.edges) > before {
			if err := s.settle(ctx); err != nil {
				return outcome{}, err
			}
			round++
			continue
		}
		// There is no candidate, or their slopes are rounding.
		if s.shortlist, s.fresh = nil, whole; whole {
			return outcome{iterations: round, converged: true}, nil
		}
	}
}

// downhill returns the objective's negative derivative in unknown j, on the given side of the centre.
func (s *activeSet) downhill(j int, side float64) float64 {
	return s.descent[j] - s.ridge*(s.x[j]-s.penalty.centre[j]) - side*s.penalty.kink(j)
}

// measure brings descent and reduced up to date.
func (s *activeSet) measure() {
	if s.shortlist != nil {
		s.fit.descentAt(s.descent, s.x, s.shortlist)
	} else if !s.fresh {
		s.fit.descent(s.descent, s.x)
		s.fresh = true
	}
	s.reduced = s.reduced[:0]
	for k, edge := range s.edges {
		slope := 0.0
		for m, j := range edge.unknowns {
			slope += edge.shares[m] * s.downhill(j, s.amounts[k].side)
		}
		s.reduced = append(s.reduced, slope)
	}
	s.factor.solveLower(s.reduced)
}

// admit makes the most promising candidates working edges.
func (s *activeSet) admit(ctx context.Context) error {
	if s.ridge > 0 && worthRefactoring(len(s.candidates), len(s.edges)) {
		for _, c := range s.candidates {
			s.enter(c)
		}
		if err := s.refactor(ctx); err != nil {
			return err
		}
		s.measure()
		return nil
	}
	before := len(s.edges)
	for _, c := range s.best(max(16, before/2)) {
		if err := ctx.Err(); err != nil {
			return err
		}
		k := len(s.edges)
		s.step = resized(s.step, k+1)
		column := s.step
		s.hessian(column, c.edge, append(s.edges, c.edge))
		s.factor.solveLower(column)
		diagonal := column[k]
		pivot := diagonal - dense.Dot(column[:k], column)
		slope := c.slope - dense.Dot(s.reduced, column)
		dependent := pivot < 64*epsilon*diagonal
		if slope*c.slope <= 0 || dependent && k > before {
			continue // The edges just admitted have taken its place.
		}
		// A dependent edge gets the least pivot. The long step that follows swaps it for one that it depends on.
		column[k] = math.Sqrt(max(pivot, 64*epsilon*diagonal, math.SmallestNonzeroFloat64))
		s.factor.push(column)
		s.reduced = append(s.reduced, slope/column[k])
		c.amount.norm = math.Sqrt(diagonal)
		s.enter(c)
		if dependent {
			break
		}
	}
	return nil
}

// worthRefactoring says whether a new factor costs less than so many updates of one of this size.
func worthRefactoring(changes, size int) bool { return changes > 16+size/32 }

func (s *activeSet) enter(c candidate) {
	s.edges, s.amounts = append(s.edges, c.edge), append(s.amounts, c.amount)
	s.working[c.edge.unknowns[0]] = true
}

// hessian sets dst to the second derivatives along a and each of the others.
func (s *activeSet) hessian(dst []float64, a direction, others []direction) {
	s.fit.couplings(dst, a, others)
	for k := 0; s.ridge > 0 && k < len(others); k++ {
		if b := &others[k]; b.unknowns[0] == a.unknowns[0] {
			dst[k] += s.ridge * dense.Dot(a.shares, b.shares)
		}
	}
}

func (s *activeSet) refactor(ctx context.Context) error {
	s.ridge = s.penalty.ridge()
	size := len(s.edges)
	if size == 0 {
		s.factor.size = 0
		return nil
	}
	s.step = resized(s.step, size)
	factor := sturdyCholesky(ctx, func() *dense.Symmetric {
		h := dense.NewSymmetric(size)
		for k, edge := range s.edges {
			s.hessian(s.step, edge, s.edges[k:])
			s.amounts[k].norm = math.Sqrt(s.step[0])
			h.SetRow(k, s.step)
		}
		return h
	})
	if factor == nil {
		return cmp.Or(ctx.Err(), errRange)
	}
	s.factor.load(factor, size)
	return nil
}

func resized(v []float64, n int) []float64 { return slices.Grow(v[:0], n)[:n] }
