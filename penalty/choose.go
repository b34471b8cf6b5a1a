package penalty

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/retrodict/retrodict"
	"github.com/retrodict/retrodict/internal/parallel"
)

// Rule is a way to choose the weight of a penalty. No rule depends on the units of x or y.
type Rule int

const (
	// CrossValidation takes the weight that best predicts readings left out, in five folds of whole
	// stations, or of single readings where the stations are unknown.
	CrossValidation Rule = iota
	// GCV, generalised cross-validation, takes the least ‖y − Mx‖²/(p − degrees of freedom)².
	// It assumes independent errors.
	GCV
	// LCurve takes the corner of log Σ|x|ᵖ against log ‖y − Mx‖.
	LCurve
)

var ruleNames = [...]string{"cv", "gcv", "l-curve"}

// String returns "cv", "gcv" or "l-curve".
func (r Rule) String() string {
	if r < 0 || int(r) >= len(ruleNames) {
		return fmt.Sprintf("Rule(%d)", int(r))
	}
	return ruleNames[r]
}

// MarshalText returns the rule's name.
func (r Rule) MarshalText() ([]byte, error) { return []byte(r.String()), nil }

// UnmarshalText sets the rule from its name.
func (r *Rule) UnmarshalText(name []byte) error {
	index := slices.Index(ruleNames[:], string(name))
	if index < 0 {
		return fmt.Errorf("%q is no rule for choosing alpha: use cv, gcv or l-curve", name)
	}
	*r = Rule(index)
	return nil
}

const (
	foldCount = 5
	// plentyHeldOut is the number of readings from which one fold judges an iterative solve well enough.
	plentyHeldOut = 2000
)

// A ladder is the strengths that a rule tries, from one that leaves x at the centre down to nearly none.
type ladder struct {
	top              float64
	perDecade, rungs int
}

func (d *data) ladder(rule Rule) ladder {
	l, decades := ladder{top: d.steepest, perDecade: 4}, 9
	switch power := d.penalty.power; {
	case power < 1:
		l.top, l.perDecade = 10*d.steepest, 2
	case power > 1:
		// x shrinks as a root of the strength, so both ends lie further out for a higher power.
		above := math.Ceil(2 * min(power-1, 4))
		l.top, decades = d.steepest*math.Pow(10, above), decades+2*int(above)
		if rule == CrossValidation {
			l.perDecade = 2
		}
	}
	l.rungs = decades*l.perDecade + 1
	return l
}

func (l ladder) strength(rung float64) float64 {
	return l.top * math.Pow(10, -rung/float64(l.perDecade))
}

// A choice is the strength that a rule picked.
type choice struct {
	strength float64
	// lowest says that the rule would have gone on to weaker ones.
	lowest bool
}

func (d *data) choose(ctx context.Context, rule Rule, shared bool, settings retrodict.Settings) (choice, error) {
	l := d.ladder(rule)
	var score scorer
	switch rule {
	case CrossValidation:
		score = d.crossValidation(shared)
	case GCV:
		score = d.generalised()
	default:
		return d.corner(ctx, l, settings)
	}
	var scores []float64
	best := 0
	for rung := range l.rungs {
		value, converged, err := score(ctx, d.penalty.withStrength(l.strength(float64(rung))))
		if err != nil {
			return choice{}, err
		}
		if !converged && rung > 0 {
			break
		}
		// The margin keeps rounding from deciding between equal scores.
		if scores = append(scores, value); value < scores[best]*(1-1e-6) {
			best = rung
		}
		settings.Report(float64(rung+1) / float64(l.rungs+1))
		if d.isPastBest(scores, best, l.perDecade) {
			break
		}
	}
	if best == 0 || best == len(scores)-1 {
		return choice{l.strength(float64(best)), best > 0}, nil
	}
	before, after := scores[best-1]-scores[best], max(0, scores[best+1]-scores[best])
	vertex := (before - after) / (before + after) / 2
	if math.IsNaN(vertex) {
		vertex = 0
	}
	return choice{strength: l.strength(float64(best) + vertex)}, nil
}

// isPastBest says whether to give up on weaker penalties, which cost the most to solve: once the score
// has doubled a decade past its best, or has not improved for three. Iterative solves wait only one.
func (d *data) isPastBest(scores []float64, best, perDecade int) bool {
	last := len(scores) - 1
	decades := (last - best) / perDecade
	if best == 0 && scores[last] <= scores[0]*(1+1e-6) {
		return false // Nothing has left the centre yet.
	}
	return decades >= 3 || decades >= 1 && (d.form == byProducts || scores[last] > 2*scores[best])
}

// A scorer judges a penalty, lower being better. It is called with falling strengths.
type scorer func(ctx context.Context, penalty term) (score float64, converged bool, err error)

// crossValidation solves the folds side by side, if the operator can be shared.
func (d *data) crossValidation(shared bool) scorer {
	count := d.folds.count
	if d.form == byProducts && d.p/count >= plentyHeldOut {
		count = 1
	}
	fits, solvers, kept := make([]fit, count), make([]solver, count), make([]float64, d.folds.count)
	for _, fold := range d.folds.fold {
		kept[fold]++
	}
	for k := range fits {
		fits[k] = d.fitWithout(k)
		solvers[k] = d.newSolver(fits[k], d.penalty.power)
		kept[k] = 1 - kept[k]/float64(d.p)
	}
	return func(ctx context.Context, penalty term) (float64, bool, error) {
		scores, errs, converged := make([]float64, count), make([]error, count), make([]bool, count)
		solve := func(_, k int) {
			var out outcome
			// Fewer readings are balanced by a penalty that is weaker in proportion.
			out, errs[k] = solvers[k].solve(ctx, penalty.withStrength(kept[k]*penalty.strength), goal{rough: true})
			if errs[k] == nil {
				scores[k], converged[k] = fits[k].heldOut(out.x), out.converged
			}
		}
		if shared {
			parallel.For(count, solve)
		} else {
			for k := range count {
				solve(0, k)
			}
		}
		return floats.Sum(scores), !slices.Contains(converged, false), cmp.Or(errs...)
	}
}

func (d *data) generalised() scorer {
	f := d.fitWithout(noFold)
	s := d.newSolver(f, d.penalty.power)
	return func(ctx context.Context, penalty term) (float64, bool, error) {
		out, err := s.solve(ctx, penalty, goal{rough: true})
		if err != nil {
			return 0, false, err
		}
		face := d.region.face(nil, out.x, 1e-14*d.steepest/penalty.unit, &penalty)
		freedom := float64(len(face))
		if penalty.power > 1 && len(face) > 0 {
			freedom, err = f.freedom(ctx, face)
		}
		// With less than one reading to spare, the quotient is 0/0.
		spare := float64(d.p-len(d.stationWeight)) - freedom
		if spare < 1 {
			return math.Inf(1), out.converged, err
		}
		return f.misfit(out.x) / (spare * spare), out.converged, err
	}
}

// corner finds the point of the L-curve that lies furthest below a chord from one side of it to the other.
// Unlike the curvature, that is not upset by the kinks that constraints put in the curve.
func (d *data) corner(ctx context.Context, l ladder, settings retrodict.Settings) (choice, error) {
	f := d.fitWithout(noFold)
	s := d.newSolver(f, d.penalty.power)
	type point struct{ strength, misfit, size float64 }
	var curve []point
	for rung := range l.rungs {
		penalty := d.penalty.withStrength(l.strength(float64(rung)))
		out, err := s.solve(ctx, penalty, goal{rough: true})
		if err != nil {
			return choice{}, err
		}
		if !out.converged {
			break
		}
		if size, misfit := penalty.size(out.x), f.misfit(out.x); size > 0 && misfit > 0 {
			curve = append(curve, point{penalty.strength, math.Log(misfit) / 2, math.Log(size) / penalty.power})
		}
		settings.Report(float64(rung+1) / float64(l.rungs+1))
	}
	best, deepest := choice{l.strength(float64(l.rungs - 1)), true}, 1e-3
	for i, a := range curve {
		for k := i + 2; k < len(curve); k++ {
			c := curve[k]
			chord := math.Hypot(c.misfit-a.misfit, c.size-a.size)
			for _, b := range curve[i+1 : k] {
				depth := ((c.size-a.size)*(a.misfit-b.misfit) - (a.misfit-c.misfit)*(b.size-a.size)) / chord
				if depth > deepest*(1+1e-6) {
					best, deepest = choice{strength: b.strength}, depth
				}
			}
		}
	}
	return best, nil
}
