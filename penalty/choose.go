package penalty

import (
	"context"
	"math"
	"slices"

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
	if d.form == byProducts {
		l.perDecade = 2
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
	for rung := range l.rungs {
		v, err := score(ctx, d.penalty.withStrength(l.strength(float64(rung))))
		if err != nil {
			return choice{}, err
		}
		if math.IsNaN(v.score) {
			return choice{}, errRange
		}
		if !v.converged && rung > 0 {
			break
		}
		scores = append(scores, v.score)
		settings.Report(float64(rung+1) / float64(l.rungs+1))
		if v.exhausted || d.isPastBest(scores, l.perDecade) {
			break
		}
	}
	rung, bar := firstGood(scores)
	if rung == 0 {
		return choice{strength: l.top}, nil
	}
	above := (bar - scores[rung]) / (scores[rung-1] - scores[rung])
	return choice{l.strength(float64(rung) - above), rung == len(scores)-1}, nil
}

// firstGood returns the strongest rung that scores as well as the best, and the bar for that. Unknowns that
// the readings barely see can grow huge without changing a score, so a thousandth counts as no difference.
func firstGood(scores []float64) (rung int, bar float64) {
	bar = 1.001 * slices.Min(scores)
	return slices.IndexFunc(scores, func(s float64) bool { return s <= bar }), bar
}

// isPastBest says whether to give up on weaker penalties, which cost the most to solve. A small problem
// tries them all, since the score can have two valleys. A larger one stops once the score is a tenth above
// its best two rungs later, or has not improved for three decades; one by products waits for one decade only.
func (d *data) isPastBest(scores []float64, perDecade int) bool {
	best, bar := firstGood(scores)
	last := len(scores) - 1
	if d.n <= fewUnknowns || best == 0 && scores[last] <= bar {
		return false
	}
	decades := float64(last-best) / float64(perDecade)
	return decades >= 3 || decades >= 1 && d.form == byProducts || last-best >= 2 && scores[last] > 1.1*bar
}

// corner finds the point of the L-curve that lies furthest below a chord from one side of it to the other.
// Unlike the curvature, that is not upset by the kinks that constraints put in the curve.
func (d *data) corner(ctx context.Context, l ladder, settings retrodict.Settings) (choice, error) {
	f := d.fitWithout(noFold)
	s := d.newSolver(f, d.penalty.power)
	type sample struct{ strength, misfit, size float64 }
	var curve []sample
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
			curve = append(curve, sample{penalty.strength, math.Log(misfit) / 2, math.Log(size) / penalty.power})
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
