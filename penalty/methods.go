package penalty

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/retrodict/retrodict"
	"github.com/retrodict/retrodict/internal/kernel/finite"
)

// NNLS minimises ‖y − Mx‖² under the constraints, with no penalty.
type NNLS struct{}

// Name returns "nnls".
func (NNLS) Name() string { return "nnls" }

// Estimate implements [retrodict.Method].
func (NNLS) Estimate(ctx context.Context, problem *retrodict.Problem, settings retrodict.Settings) (*retrodict.Result, error) {
	if problem.AllowNegative && len(problem.Ratios) == 0 {
		return OLS{}.Estimate(ctx, problem, settings)
	}
	bounds := newCensoring(problem)
	d, err := newData(ctx, problem, 1, folds{}, bounds.slack)
	if err != nil {
		return nil, err
	}
	best, err := bounds.solve(ctx, d, 0, settings)
	if err != nil {
		return nil, err
	}
	return constrainedResult(problem, best, settings)
}

// Tikhonov minimises ‖y − Mx‖² + α·‖x‖² under the constraints.
type Tikhonov struct {
	// Alpha is α, in the problem's units. If it is 0, Rule chooses it; Result.Learned["alpha"] has the value.
	Alpha float64
	Rule  Rule
}

// Name returns "tikhonov".
func (Tikhonov) Name() string { return "tikhonov" }

// Estimate implements [retrodict.Method].
func (m Tikhonov) Estimate(ctx context.Context, problem *retrodict.Problem, settings retrodict.Settings) (*retrodict.Result, error) {
	return Lp{2, m.Alpha, m.Rule}.Estimate(ctx, problem, settings)
}

// Lasso minimises ‖y − Mx‖² + α·Σ|x| under the constraints.
type Lasso struct {
	// Alpha is α, in the problem's units. If it is 0, Rule chooses it; Result.Learned["alpha"] has the value.
	Alpha float64
	Rule  Rule
}

// Name returns "lasso".
func (Lasso) Name() string { return "lasso" }

// Estimate implements [retrodict.Method].
func (m Lasso) Estimate(ctx context.Context, problem *retrodict.Problem, settings retrodict.Settings) (*retrodict.Result, error) {
	return Lp{1, m.Alpha, m.Rule}.Estimate(ctx, problem, settings)
}

// Lp minimises ‖y − Mx‖² + α·Σ|x|ᴾ under the constraints. For P < 1 the problem is not convex,
// and the result is the best of several local minima.
type Lp struct {
	// P is the power, above 0.
	P float64
	// Alpha is α, in the problem's units. If it is 0, Rule chooses it; Result.Learned["alpha"] has the value.
	Alpha float64
	Rule  Rule
}

// Name returns "lp".
func (Lp) Name() string { return "lp" }

func (m Lp) check() error {
	switch {
	case !(m.P > 0) || math.IsInf(m.P, 1):
		return fmt.Errorf("the power p is %v: give a finite number above 0, such as 0.5 or 1.5", m.P)
	case !(m.Alpha >= 0) || math.IsInf(m.Alpha, 1):
		return fmt.Errorf("the weight alpha is %v: give a finite number above 0, or leave it out to have it chosen", m.Alpha)
	}
	return new(Rule).UnmarshalText([]byte(m.Rule.String()))
}

// Estimate implements [retrodict.Method].
func (m Lp) Estimate(ctx context.Context, problem *retrodict.Problem, settings retrodict.Settings) (*retrodict.Result, error) {
	if err := m.check(); err != nil {
		return nil, err
	}
	var parts folds
	if m.Alpha == 0 && m.Rule == CrossValidation {
		parts.fold, parts.count = problem.Details.Folds(problem.Y, foldCount)
	}
	bounds, alpha := newCensoring(problem), m.Alpha
	var best point
	var caveat string
	// A rule sees only the bounds that are broken, which depend on the weight, so it chooses again once they are known.
	const mostChoices = 3
	for range mostChoices {
		seen := slices.Clone(bounds.slack)
		d, err := newData(ctx, problem, m.P, parts, bounds.slack)
		if err != nil {
			return nil, err
		}
		penalty := d.penalty.withAlpha(m.Alpha)
		if m.Alpha == 0 {
			if penalty.strength, caveat, err = d.chooseStrength(ctx, m.Rule, problem, settings); err != nil {
				return nil, err
			}
			alpha = penalty.alpha()
		}
		if penalty.strength == 0 || alpha == 0 || math.IsInf(penalty.strength+penalty.ridge()+alpha, 1) {
			return nil, errRange
		}
		if best, err = bounds.solve(ctx, d, alpha, settings); err != nil {
			return nil, err
		}
		if m.Alpha != 0 || slices.Equal(seen, bounds.slack) {
			break
		}
	}
	result, err := constrainedResult(problem, best, settings)
	if err != nil {
		return nil, err
	}
	result.Learned = map[string]float64{"alpha": alpha}
	if caveat != "" {
		result.Warnings = append(result.Warnings, retrodict.Warningf("alpha_undecided", "%s", caveat))
	}
	return result, nil
}

// chooseStrength also returns a caveat, if the rule found no best value between its extremes.
func (d *data) chooseStrength(ctx context.Context, rule Rule, problem *retrodict.Problem, settings retrodict.Settings) (float64, string, error) {
	l := d.ladder(rule)
	if d.counted <= 1 {
		return l.strength(float64(l.rungs - 1)), "one reading cannot tell how strong the penalty should be, so it is nearly 0.", nil
	}
	chosen, err := d.choose(ctx, rule, d.form != byProducts || problem.Operator == nil, settings)
	switch {
	case chosen.lowest:
		return chosen.strength, fmt.Sprintf("the rule %q found no better weight than the smallest that it tried, so the penalty does little.", rule), err
	case chosen.strength == l.top && d.normY > 0:
		return chosen.strength, fmt.Sprintf("by the rule %q, no estimate predicts the readings better than zero or the first guess does.", rule), err
	}
	return chosen.strength, "", err
}

// solve minimises on all readings, under the constraints.
func (c *censoring) solve(ctx context.Context, d *data, alpha float64, settings retrodict.Settings) (point, error) {
	return c.minimise(ctx, d, alpha, func(d *data) (outcome, error) {
		s := d.newSolver(d.fitWithout(noFold), d.penalty.power)
		return s.solve(ctx, d.penalty.withAlpha(alpha), goal{iterations: settings.MaxIterations, tolerance: settings.Tolerance})
	})
}

func constrainedResult(problem *retrodict.Problem, best point, settings retrodict.Settings) (*retrodict.Result, error) {
	settings.Report(1)
	result, err := best.result()
	if err == nil && problem.AllowNegative && len(problem.Ratios) > 0 {
		result.Warnings = append(result.Warnings, retrodict.Warningf("ratios_nonnegative",
			"species in a ratio range stay at or above zero; only the others may be negative."))
	}
	return result, err
}

func (p point) result() (*retrodict.Result, error) {
	if finite.FirstNot(p.x) >= 0 {
		return nil, errRange
	}
	return &retrodict.Result{X: p.x, Converged: p.converged, Iterations: p.iterations, Background: p.background}, nil
}
