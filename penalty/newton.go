package penalty

import (
	"cmp"
	"context"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/retrodict/retrodict/internal/kernel/dense"
)

// newton minimises with any convex term, by the proximal point method: it adds ½·damping·‖x − anchor‖²
// and solves the dual of that by Newton's method, whose unknown is an image and whose systems involve only
// the face that x lies on. Every x comes out of region.shrink, so zeros and ranges are exact throughout.
type newton struct {
	*data
	fit fit

	// dual stands for M·x, and descent is Mᵀ(y − dual). They determine x.
	dual, descent []float64
	x, anchor     []float64
	damping       float64

	// gap is M·x − dual, and step the change of dual; the others are these times Mᵀ.
	gap, pulledGap, step, pulledStep []float64
	pull, trial                      []float64
	face                             []direction
}

func newNewton(d *data, f fit) *newton {
	unknowns := func() []float64 { return make([]float64, d.n) }
	image := func() []float64 { return make([]float64, f.imageSize()) }
	return &newton{data: d, fit: f, dual: image(), gap: image(), step: image(), descent: unknowns(), x: unknowns(),
		anchor: unknowns(), pulledGap: unknowns(), pulledStep: unknowns(), pull: unknowns(), trial: unknowns()}
}

func (s *newton) solve(ctx context.Context, penalty term, goal goal) (outcome, error) {
	if s.damping == 0 {
		copy(s.x, penalty.centre)
		s.damping = s.steepest / penalty.unit / 10
	} else {
		// A change of the strength then moves x by about its own size.
		s.damping = min(s.steepest, max(penalty.strength, 1e-6*s.steepest)) / max(penalty.unit, floats.Norm(s.x, math.Inf(1))) / 3
	}
	out, err := s.descend(ctx, &penalty, goal)
	if err != nil || goal.rough || !out.converged {
		return out, err
	}
	if refined, err := s.fit.refine(ctx, s.x); err != nil || !refined {
		return out, err
	}
	again, err := s.descend(ctx, &penalty, goal)
	out.converged = again.converged
	return out, err
}

// allowed returns the largest violation of the optimality conditions that ends a solve.
func (s *newton) allowed(penalty *term, goal goal) float64 {
	strength := cmp.Or(penalty.strength, s.steepest)
	switch {
	case goal.tolerance > 0 && !goal.rough:
		return goal.tolerance * s.steepest
	case goal.rough:
		return max(1e-10*s.steepest, min(1e-4*s.steepest, 1e-2*strength))
	case s.form == byProducts:
		return max(1e-10*s.steepest, min(1e-7*s.steepest, 1e-4*strength))
	}
	return 1e-11 * s.steepest
}

func (s *newton) descend(ctx context.Context, penalty *term, goal goal) (outcome, error) {
	allowed, limit := s.allowed(penalty, goal), cmp.Or(goal.iterations, 500)
	copy(s.anchor, s.x)
	s.fit.image(s.dual, s.x)
	s.fit.descent(s.descent, s.x)
	clear(s.pulledStep)
	s.locate(s.x, penalty, 0)
	stepsHere := 0
	for iteration := 0; ; iteration++ {
		s.fit.image(s.gap, s.x)
		dense.Axpy(s.gap, -1, s.dual)
		s.fit.pullBack(s.pulledGap, s.gap)
		violation := 0.0
		for j, v := range s.x {
			violation = max(violation, math.Abs(s.damping*(v-s.anchor[j])-s.pulledGap[j]))
		}
		if violation <= allowed || iteration >= limit || ctx.Err() != nil {
			return outcome{x: s.x, iterations: iteration, converged: violation <= allowed}, ctx.Err()
		}
		if math.IsNaN(violation) {
			return outcome{}, errRange
		}
		// The subproblem is solved well enough once its error is small beside the move that it makes.
		if floats.Norm(s.pulledGap, 2) <= s.damping*floats.Distance(s.x, s.anchor, 2)/2 {
			copy(s.anchor, s.x)
			s.damping = max(s.damping/easing(stepsHere), 1e-14*s.steepest/penalty.unit)
			stepsHere = 0
			s.locate(s.x, penalty, 0)
			continue
		}
		advanced, err := s.advance(ctx, penalty)
		if err != nil {
			return outcome{}, err
		}
		if stepsHere++; !advanced || stepsHere > 25 {
			s.damping *= 10
			stepsHere = 0
			s.locate(s.x, penalty, 0)
		}
	}
}

// easing returns the factor by which the damping falls after a subproblem that took so many steps.
func easing(steps int) float64 {
	switch {
	case steps <= 2:
		return 20
	case steps <= 6:
		return 5
	case steps <= 12:
		return 2
	}
	return 1
}

// locate sets dst to the x that belongs to dual + length·step.
func (s *newton) locate(dst []float64, penalty *term, length float64) {
	for j, v := range s.descent {
		s.pull[j] = v - length*s.pulledStep[j] + s.damping*s.anchor[j]
	}
	s.region.shrink(dst, s.pull, s.damping, penalty)
}

// advance takes one Newton step on the dual, and reports whether there was one to take.
func (s *newton) advance(ctx context.Context, penalty *term) (bool, error) {
	s.face = s.region.face(s.face, s.x, s.damping, penalty)
	if ok, err := s.fit.relax(ctx, s.step, s.gap, s.pulledGap, s.face); !ok || err != nil {
		return false, err
	}
	s.fit.pullBack(s.pulledStep, s.step)
	start, curvature := -s.fit.inner(s.step, s.gap, s.pulledGap), s.fit.inner(s.step, s.step, s.pulledStep)
	if !(start < 0) {
		return false, nil
	}
	length := nearRoot(start, func(length float64) float64 {
		s.locate(s.trial, penalty, length)
		slope := start + length*curvature
		for j, v := range s.trial {
			slope -= s.pulledStep[j] * (v - s.x[j])
		}
		return slope
	})
	dense.Axpy(s.dual, length, s.step)
	dense.Axpy(s.descent, -length, s.pulledStep)
	copy(s.x, s.trial)
	return true, nil
}

// nearRoot returns the length in (0, 1] at which it last called the rising function slope: one where
// little is left of start, its negative value at 0. It is the Illinois form of false position.
func nearRoot(start float64, slope func(float64) float64) float64 {
	length, value := 1.0, slope(1)
	if value <= -0.1*start {
		return length
	}
	other, otherValue := 0.0, start
	for range 60 {
		next := (other*value - length*otherValue) / (value - otherValue)
		nextValue := slope(next)
		if (nextValue < 0) == (value < 0) {
			otherValue /= 2
		} else {
			other, otherValue = length, value
		}
		if length, value = next, nextValue; math.Abs(value) <= -0.1*start {
			break
		}
	}
	return length
}
