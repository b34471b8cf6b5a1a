package penalty

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/retrodict/retrodict/internal/dense"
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
	s.penalty = penalty
	if s.x == nil {
		s.x = make([]float64, s.n)
		for _, j := range s.region.singles {
			if penalty.kinked() {
				s.x[j] = max(s.region.floor, penalty.centre[j])
			}
		}
	}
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

// illConditioned says whether the Gram matrix may have cost the amounts more than five digits.
func (s *activeSet) illConditioned() bool {
	norms := make([]float64, len(s.amounts))
	for k, a := range s.amounts {
		norms[k] = a.norm
	}
	return amplification(norms, func(b []float64) { s.factor.solveLower(b); s.factor.solveUpper(b) }) > 1e4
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
	for round := 0; ; round++ {
		s.measure()
		s.price(tolerance)
		if len(s.candidates) == 0 || round == limit {
			return outcome{iterations: round, converged: len(s.candidates) == 0}, nil
		}
		before := len(s.edges)
		if err := s.admit(ctx); err != nil {
			return outcome{}, err
		}
		if len(s.edges) == before { // The slopes left are rounding.
			return outcome{iterations: round, converged: true}, nil
		}
		if err := s.settle(ctx); err != nil {
			return outcome{}, err
		}
	}
}

// downhill returns the objective's negative derivative in unknown j, on the given side of the centre.
func (s *activeSet) downhill(j int, side float64) float64 {
	return s.descent[j] - s.ridge*(s.x[j]-s.penalty.centre[j]) - side*s.penalty.kink(j)
}

// measure brings descent and reduced up to date.
func (s *activeSet) measure() {
	if !s.fresh {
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
	kinked := s.penalty.kinked()
	for i, j := range s.region.singles {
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
		s.candidates = append(s.candidates, candidate{direction{s.region.singles[i : i+1], s.one}, chosen, slope, score})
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

// best returns at most count candidates, best first.
func (s *activeSet) best(count int) []candidate {
	top := make([]candidate, 0, count+1)
	for _, c := range s.candidates {
		if len(top) < count || c.score > top[count-1].score {
			at, _ := slices.BinarySearchFunc(top, c.score, func(t candidate, score float64) int { return cmp.Compare(score, t.score) })
			top = slices.Insert(top, at, c)[:min(count, len(top)+1)]
		}
	}
	return top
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
