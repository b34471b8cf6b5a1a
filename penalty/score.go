package penalty

import (
	"cmp"
	"context"
	"math"

	"github.com/retrodict/retrodict/internal/parallel"
)

// A scorer judges a penalty. It is called with falling strengths.
type scorer func(ctx context.Context, penalty term) (verdict, error)

type verdict struct {
	// score is lower for a better penalty.
	score     float64
	converged bool
	// exhausted says that the readings are fitted so closely that weaker penalties would change nothing.
	exhausted bool
}

// crossValidation solves the folds side by side, if the operator can be shared.
func (d *data) crossValidation(shared bool) scorer {
	count := d.folds.count
	if d.form == byProducts && d.p/count >= plentyHeldOut {
		count = 1
	}
	try, kept := make([]trier, count), make([]float64, d.folds.count)
	for _, fold := range d.folds.fold {
		kept[fold]++
	}
	for k := range try {
		try[k], kept[k] = d.trierWithout(k), 1-kept[k]/float64(d.p)
	}
	return func(ctx context.Context, penalty term) (verdict, error) {
		trials, errs := make([]trial, count), make([]error, count)
		solve := func(_, k int) {
			// Fewer readings are balanced by a penalty that is weaker in proportion.
			trials[k], errs[k] = try[k](ctx, penalty.withStrength(kept[k]*penalty.strength))
		}
		if shared {
			parallel.For(count, solve)
		} else {
			for k := range count {
				solve(0, k)
			}
		}
		v, misfit := verdict{converged: true}, 0.0
		for _, t := range trials {
			v.score, v.converged, misfit = v.score+t.heldOut, v.converged && t.converged, misfit+t.misfit
		}
		v.exhausted = misfit < 1e-4*v.score && d.n > fewUnknowns
		return v, cmp.Or(errs...)
	}
}

// A trial is a rough solve without one fold.
type trial struct {
	misfit, heldOut float64
	converged       bool
}

type trier func(ctx context.Context, penalty term) (trial, error)

func (d *data) trierWithout(fold int) trier {
	f := d.fitWithout(fold)
	s := d.newSolver(f, d.penalty.power)
	if ridge, ok := s.(*closedForm); ok {
		return ridge.try
	}
	return func(ctx context.Context, penalty term) (trial, error) {
		out, err := s.solve(ctx, penalty, goal{rough: true})
		if err != nil {
			return trial{}, err
		}
		return trial{f.misfit(out.x), f.heldOut(out.x), out.converged}, nil
	}
}

func (d *data) generalised() scorer {
	f := d.fitWithout(noFold)
	s := d.newSolver(f, d.penalty.power)
	return func(ctx context.Context, penalty term) (verdict, error) {
		out, err := s.solve(ctx, penalty, goal{rough: true})
		if err != nil {
			return verdict{}, err
		}
		face := d.region.face(nil, out.x, 1e-14*d.steepest/penalty.unit, &penalty)
		freedom := float64(len(face))
		if penalty.power > 1 && len(face) > 0 {
			freedom, err = f.freedom(ctx, face)
		}
		// With less than one reading to spare, the quotient is 0/0.
		spare := float64(d.counted-len(d.stationWeight)) - freedom
		if spare < 1 {
			return verdict{math.Inf(1), out.converged, true}, err
		}
		return verdict{score: f.misfit(out.x) / (spare * spare), converged: out.converged}, err
	}
}
