package penalty

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/retrodict/retrodict"
)

// Path returns the estimate of [Lp] with the given power for each of the weights, which must be above 0.
// It reads M once and starts each solve from its neighbour, so it costs little more than one solve.
// If any of them reaches its limit, the estimates come with [retrodict.ErrNotConverged].
func Path(ctx context.Context, problem *retrodict.Problem, power float64, alphas []float64) ([][]float64, error) {
	path := &pathMethod{power: power, alphas: alphas}
	if len(alphas) == 0 || !(slices.Min(alphas) > 0) {
		return nil, errors.New("a path needs at least one weight, and all must be above 0")
	}
	result, err := retrodict.Solve(ctx, problem, path, nil)
	if result == nil {
		return nil, err
	}
	return path.estimates, err
}

// pathMethod lets Solve check the problem.
type pathMethod struct {
	power     float64
	alphas    []float64
	estimates [][]float64
}

func (*pathMethod) Name() string { return "the path" }

func (*pathMethod) Uses() retrodict.Features { return Lp{}.Uses() }

func (m *pathMethod) Estimate(ctx context.Context, problem *retrodict.Problem, _ retrodict.Settings) (*retrodict.Result, error) {
	if err := (Lp{P: m.power, Alpha: slices.Max(m.alphas)}).check(); err != nil {
		return nil, err
	}
	bounds := newCensoring(problem)
	d, err := newData(ctx, problem, m.power, folds{}, bounds.slack)
	if err != nil {
		return nil, err
	}
	order := make([]int, len(m.alphas))
	for k := range order {
		order[k] = k
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Compare(m.alphas[b], m.alphas[a]) })
	s, result := d.newSolver(d.fitWithout(noFold), m.power), &retrodict.Result{Converged: true}
	m.estimates = make([][]float64, len(order))
	for _, k := range order {
		out, err := bounds.minimise(ctx, d, m.alphas[k], func(next *data) (outcome, error) {
			if next != d { // other bounds are broken now
				d, s = next, next.newSolver(next.fitWithout(noFold), m.power)
			}
			return s.solve(ctx, d.penalty.withAlpha(m.alphas[k]), goal{})
		})
		if err != nil {
			return nil, err
		}
		m.estimates[k] = slices.Clone(out.x)
		result.X, result.Converged = out.x, result.Converged && out.converged
	}
	return result, nil
}
