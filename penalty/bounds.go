package penalty

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/retrodict/retrodict"
	"github.com/retrodict/retrodict/internal/kernel/dense"
)

// A censored reading costs nothing on its own side of its limit, and on the other as much as a measurement at the limit.
// That misfit is convex, and quadratic for as long as the same bounds are broken. So the finite Newton method of
// Mangasarian (2002) minimises it by a few plain solves, each without the readings whose bounds are slack.

// maxNewtonSteps is far above the dozen or so that the broken bounds take to settle.
const maxNewtonSteps = 200

// censoring is the state of that method. It carries over from one penalty to the next.
type censoring struct {
	problem *retrodict.Problem
	// slack marks the readings that a solve leaves out. It is nil without bounds.
	slack []bool
}

func newCensoring(problem *retrodict.Problem) *censoring {
	c := &censoring{problem: problem}
	if problem.Details.HasBounds() {
		c.slack = make([]bool, len(problem.Y))
		copy(c.slack, problem.Details.Below)
	}
	return c
}

// A point is a solution with the background under each reading, and the readings that the two predict.
type point struct {
	outcome
	background, predicted []float64
}

// minimise returns the x with the least misfit + alpha·Σ|x − centre|ᵖ. It starts from d, which must leave out the slack
// readings. Solve minimises the same on any data, with the plain misfit.
func (c *censoring) minimise(ctx context.Context, d *data, alpha float64, solve func(*data) (outcome, error)) (point, error) {
	var best point
	weights := c.problem.Details.Weights(c.problem.Y)
	for step := 1; ; step++ {
		out, err := solve(d)
		if err != nil {
			return point{}, err
		}
		next := point{outcome: out, background: d.background(out.x)}
		if c.slack == nil {
			return next, nil
		}
		next.x, next.predicted = slices.Clone(out.x), make([]float64, d.p)
		d.op.Apply(next.predicted, next.x)
		if next.background != nil {
			floats.Add(next.predicted, next.background)
		}
		if c.agreesWith(next.predicted) {
			return next, nil
		}
		objective := func(at point) float64 {
			return c.misfit(at.predicted, weights) + alpha*math.Pow(floats.Distance(at.x, d.penalty.centre, d.penalty.power), d.penalty.power)
		}
		if best.x != nil && !(objective(next) < objective(best)) {
			if next = lowestBetween(best, next, objective); !(objective(next) < objective(best)*(1-1e-12)) {
				return best, nil
			}
		}
		if best = next; step == maxNewtonSteps {
			best.converged = false
			return best, nil
		}
		for i, v := range best.predicted {
			c.slack[i] = c.excess(i, v) < 0
		}
		if d, err = newData(ctx, c.problem, d.penalty.power, folds{}, c.slack); err != nil {
			return point{}, err
		}
	}
}

// excess returns how far a prediction breaks a reading's bound, and 0 for a reading that is none.
func (c *censoring) excess(i int, predicted float64) float64 {
	return c.problem.Details.Side(i) * (predicted - c.problem.Details.Limit[i])
}

// agreesWith reports whether the bounds that a prediction keeps are the slack ones, but for rounding.
func (c *censoring) agreesWith(predicted []float64) bool {
	for i, v := range predicted {
		if excess := c.excess(i, v); math.Abs(excess) > 1e-9*c.problem.Details.Limit[i] && c.slack[i] != (excess < 0) {
			return false
		}
	}
	return true
}

func (c *censoring) misfit(predicted, weights []float64) (sum float64) {
	for i, v := range predicted {
		residual := v - c.problem.Y[i]
		if c.problem.Details.Side(i) != 0 {
			residual = max(0, c.excess(i, v))
		}
		if weights != nil {
			residual *= weights[i]
		}
		sum += residual * residual
	}
	return sum
}

// lowestBetween searches the segment from a to b, on which the objective is convex unless the power is below 1.
func lowestBetween(a, b point, objective func(point) float64) point {
	at := func(share float64) point {
		mix := func(from, to []float64) []float64 {
			if from == nil {
				return nil
			}
			mixed := floats.ScaleTo(make([]float64, len(from)), 1-share, from)
			dense.Axpy(mixed, share, to)
			return mixed
		}
		return point{outcome{mix(a.x, b.x), b.iterations, a.converged && b.converged}, mix(a.background, b.background), mix(a.predicted, b.predicted)}
	}
	// The best share may be tiny, where a steep bound lies just ahead, so it is its logarithm that is narrowed.
	low, high := math.Log(epsilon), 0.0
	for high-low > 1e-9 {
		left, right := low+(high-low)/3, high-(high-low)/3
		if cmp.Less(objective(at(math.Exp(left))), objective(at(math.Exp(right)))) {
			high = right
		} else {
			low = left
		}
	}
	return at(math.Exp(high))
}
