package bayes

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/retrodict/retrodict"
	"github.com/retrodict/retrodict/dataset"
)

// run drives a loop and watches it settle.
type run struct {
	loop        *loop
	species     [][]int      // the unknowns of each
	accelerator *accelerator // nil for plain steps
	literal     bool
	direct      bool // precisions take [loop.leap] in place of the accelerator

	// modeFound is set once the loop has chosen among its fixed points, which takes plain steps.
	modeFound bool
	floors    []float64 // under which each precision may no longer fall

	lastMean, lastState     []float64
	totals, changes, bounds []float64
	calmest                 int     // the iteration that changed least
	plainSteps              int     // since the start or the last jump
	renewalChange           float64 // of the step after the stand-ins were last renewed
}

const (
	// Jumps end for good when so many iterations bring no change smaller than any before: they are going in circles.
	patience = 300
	// modeChange is the relative change under which the loop is taken to have chosen its mode.
	modeChange = 1e-3
	// A residual whose prior deviation moves the readings by less than this share of the noise is switched off.
	offSignal = 0.01
)

func newRun(l *loop, unknowns retrodict.Unknowns, options Options, limit int) *run {
	room, n := min(limit, defaultIterations), len(l.mean)
	r := &run{
		loop: l, literal: options.AsPublished,
		floors: make([]float64, n), lastMean: make([]float64, n), lastState: make([]float64, len(l.state.all)),
		totals: make([]float64, 0, room), changes: make([]float64, 0, room), bounds: make([]float64, 0, room),
	}
	for s := range unknowns.Species() {
		r.species = append(r.species, unknowns.Columns(dataset.Species, s))
	}
	switch {
	case options.AsPublished || options.Unaccelerated:
	case l.problem.signed && len(l.prior.links) == 0:
		r.direct = true
	default:
		r.accelerator = newAccelerator(l.state)
	}
	return r
}

// advance runs one iteration.
func (r *run) advance() error {
	l := r.loop
	if r.modeFound && r.accelerator != nil && r.accelerator.afterStep() {
		r.plainSteps = 0
	}
	if l.standIns.isDue() && r.plainSteps > 0 {
		if err := l.standIns.renew(l, r.lastState[0]); err != nil {
			return err
		}
	}
	if r.direct && len(r.changes) > 0 {
		l.leap(r.lastState[1:])
	}
	copy(r.lastMean, l.mean)
	copy(r.lastState, l.state.all)
	if err := l.step(); err != nil {
		if r.accelerator == nil || !r.accelerator.retreat() {
			return err
		}
		r.plainSteps = 0
		return r.advance()
	}
	for j, floor := range r.floors {
		l.state.precision[j] = max(l.state.precision[j], floor)
	}
	r.record()
	if !r.literal {
		r.watchMode()
	}
	return nil
}

func (r *run) record() {
	l := r.loop
	r.plainSteps++
	r.totals = append(r.totals, l.problem.unit*floats.Sum(l.mean))
	r.changes = append(r.changes, r.change())
	if last := len(r.changes) - 1; r.changes[last] < r.changes[r.calmest] {
		r.calmest = last
	} else if last > r.calmest+patience {
		r.accelerator = nil
	}
	if l.standIns != nil {
		if l.standIns.age++; l.standIns.age == 1 {
			r.renewalChange = r.changes[len(r.changes)-1]
		}
	} else if len(l.prior.links) == 0 {
		r.bounds = append(r.bounds, l.lowerBound())
	}
}

// watchMode fixes the mode once the loop has chosen it, unless the cut at zero has spoilt it. A spoilt loop may never
// choose, so that is also checked now and then.
func (r *run) watchMode() {
	chosen := !r.modeFound && r.settled(modeChange)
	if (chosen || len(r.changes)%200 == 0) && r.cutSpoilsFit() {
		r.loop.sites, r.modeFound, r.plainSteps = newSites(r.loop.prior, r.loop.state), false, 0
		clear(r.floors)
	} else if chosen {
		r.modeFound = true
		r.keepOff()
	}
}

// cutSpoilsFit reports whether the published rule, cutting each marginal on its own, causes half of the misfit.
// It does so when the readings leave a direction of x open, and its answer then means nothing.
func (r *run) cutSpoilsFit() bool {
	l := r.loop
	if l.sites != nil || l.problem.signed {
		return false
	}
	return *l.state.noise*(l.problem.misfit(l.mean)-l.problem.misfit(l.centre)) > l.standIns.readings(len(l.problem.y))/2
}

// keepOff keeps switched off what the mode has switched off. A step that the stations barely see would otherwise creep
// up over thousands of iterations, until a huge release there buys a slightly better fit.
func (r *run) keepOff() {
	l := r.loop
	if l.prior.tying == tied || l.problem.signed {
		return
	}
	strongest := 0.0
	for j, precision := range l.state.precision {
		strongest = max(strongest, *l.state.noise*l.problem.diagonal[j]/precision)
	}
	// Where nothing stands out of the noise yet, everything may still grow.
	for j := 0; strongest > 1 && j < len(r.floors); j++ {
		if precision := l.state.precision[j]; *l.state.noise*l.problem.diagonal[j] < offSignal*offSignal*precision {
			r.floors[j] = precision
		}
	}
}

// change returns the largest relative change that the last step made: of each species' profile and total, of the
// prior deviations, and of the noise. Precisions of unknowns that are switched off grow for ever, so deviations stand in.
func (r *run) change() float64 {
	l := r.loop
	// Noise that an exact fit takes to zero settles against a hundredth of the readings instead of itself.
	noise := 1 / math.Sqrt(*l.state.noise)
	largest := math.Abs(noise-1/math.Sqrt(r.lastState[0])) / max(noise, l.problem.readingSize/100)
	var overall float64
	for _, v := range l.mean {
		overall = max(overall, math.Abs(v))
	}
	for _, columns := range r.species {
		var moved, size, priorMoved float64
		for _, j := range columns {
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
	return r.plainSteps > 1 && max(r.changes[len(r.changes)-1], r.renewalChange) <= tolerance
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
