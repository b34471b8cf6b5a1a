package bayes

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/retrodict/retrodict"
)

// run drives a loop and watches it settle.
type run struct {
	loop        *loop
	layout      retrodict.Layout
	accelerator *accelerator // nil for plain steps

	lastMean, lastState     []float64
	totals, changes, bounds []float64
	plainSteps              int // since the start or the last jump
}

func newRun(l *loop, layout retrodict.Layout, limit int) *run {
	room := min(limit, defaultIterations)
	return &run{
		loop: l, layout: layout, lastMean: make([]float64, len(l.mean)), lastState: make([]float64, len(l.state.all)),
		totals: make([]float64, 0, room), changes: make([]float64, 0, room), bounds: make([]float64, 0, room),
	}
}

// advance runs one iteration.
func (r *run) advance() error {
	l := r.loop
	if r.accelerator != nil && r.accelerator.before() {
		r.plainSteps = 0
	}
	copy(r.lastMean, l.mean)
	copy(r.lastState, l.state.all)
	if err := l.step(); err != nil {
		return err
	}
	r.plainSteps++
	r.totals = append(r.totals, l.problem.unit*floats.Sum(l.mean))
	r.changes = append(r.changes, r.change())
	if len(l.prior.links) == 0 {
		r.bounds = append(r.bounds, l.lowerBound())
	}
	return nil
}

// change returns the largest relative change that the last step made: of each species' profile and total, of the
// prior deviations, and of the noise. Precisions of unknowns that are switched off grow for ever, so deviations stand in.
func (r *run) change() float64 {
	l := r.loop
	largest := math.Abs(*l.state.noise/r.lastState[0] - 1)
	var overall float64
	for _, v := range l.mean {
		overall = max(overall, math.Abs(v))
	}
	for species := range r.layout.Species {
		var moved, size, priorMoved float64
		for step := range r.layout.Steps {
			j := r.layout.Index(species, step)
			deviation := 1 / math.Sqrt(l.state.precision[j])
			moved += math.Abs(l.mean[j] - r.lastMean[j]) // bounds the change of the total too
			priorMoved += math.Abs(deviation - 1/math.Sqrt(r.lastState[1+j]))
			size += max(math.Abs(l.mean[j]), deviation)
		}
		// A species that is itself being switched off has no size of its own to settle against.
		largest = max(largest, max(moved, priorMoved)/max(size, 1e-3*overall))
	}
	return largest
}

// settled reports whether a plain step changed nothing by more than the tolerance.
func (r *run) settled(tolerance float64) bool {
	return r.plainSteps > 1 && r.changes[len(r.changes)-1] <= tolerance
}

// progress guesses the share of the work done from how far the change has fallen.
func (r *run) progress(limit int, tolerance float64, fixed bool) float64 {
	done := float64(len(r.changes)) / float64(limit)
	if fixed {
		return done
	}
	fallen := math.Log(min(1, max(r.changes[len(r.changes)-1], tolerance))) / math.Log(min(tolerance, 0.5))
	return max(done, fallen*fallen)
}
