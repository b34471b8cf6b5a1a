package penalty

import (
	"context"
	"math"

	"github.com/retrodict/retrodict"
)

const (
	foldCount = 5
	// fewUnknowns is the size up to which solves cost too little to be saved.
	fewUnknowns = 150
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
		v, err := score(ctx, d.penalty.withStrength(l.strength(float64(rung))))
		if err != nil {
			return choice{}, err
		}
		if !v.converged && rung > 0 {
			break
		}
		// The margin keeps rounding from deciding between equal scores.
		if scores = append(scores, v.score); v.score < scores[best]*(1-1e-6) {
			best = rung
		}
		settings.Report(float64(rung+1) / float64(l.rungs+1))
		if v.exhausted || d.isPastBest(scores, best, l.perDecade) {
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

// isPastBest says whether to give up on weaker penalties, which cost the most to solve. A small problem
// tries them all, since the score can have two valleys. A larger one stops once the score is a tenth above
// its best a decade later, or has not improved for three decades; one by products waits for one decade only.
func (d *data) isPastBest(scores []float64, best, perDecade int) bool {
	last := len(scores) - 1
	decades := (last - best) / perDecade
	if d.n <= fewUnknowns || best == 0 && scores[last] <= scores[0]*(1+1e-6) {
		return false
	}
	return decades >= 3 || decades >= 1 && (d.form == byProducts || scores[last] > 1.1*scores[best])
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
