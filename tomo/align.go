package tomo

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/retrodict/retrodict"
	"github.com/retrodict/retrodict/linop"
)

// AxisRule says how far [Align] may move the axis.
type AxisRule int

// The rules.
const (
	// AxisIfPlain moves the axis to where the data plainly show it, and otherwise keeps it.
	AxisIfPlain AxisRule = iota
	// AxisFixed keeps the axis, with a warning if the data plainly show another.
	AxisFixed
	// AxisFound takes that of [FindAxis], or fails as it does.
	AxisFound
)

const (
	// leastShift, in detector pixels, is the smallest error of the axis that is worth a trial.
	leastShift = 0.1
	// Another axis must lower the misfit by the share axisMargin, and the other sense of a fan by senseMargin.
	axisMargin, senseMargin = 0.01, 0.05
	// grossSize bounds the grid of a trial in which only a gross change can win.
	grossSize = 128
)

// Align corrects a volume's geometry where the readings contradict it: the axis, and the sense in which a fan turns.
// A change must win a trial reconstruction. It returns a warning for each change that the caller did not ask for.
func Align(ctx context.Context, v *Volume, rule AxisRule) ([]retrodict.Warning, error) {
	data, err := v.sample(ctx)
	if err != nil {
		return nil, err
	}
	data.clean()
	best, err := data.placeAxis(ctx, rule)
	var warnings []retrodict.Warning
	if v.Fan() {
		// Parallel beams that turn the other way give the mirror image, and nothing tells. Those of a fan give no image at all.
		reversed := *data
		reversed.Angles = slices.Clone(v.Angles)
		floats.Scale(-1, reversed.Angles)
		if other, otherErr := reversed.placeAxis(ctx, rule); otherErr == nil {
			rival := best
			if err != nil {
				rival = data
			}
			if wins, trialErr := other.fitsBetter(ctx, rival, grossSize, senseMargin); trialErr != nil {
				return nil, trialErr
			} else if wins {
				best, err, v.Angles = other, nil, other.Angles
				warnings = append(warnings, retrodict.Warning{Code: "reversed", Message: "the fan fits the readings only if it turns the other way, " +
					"so the angles were negated; if instead the detector's columns run the other way, the image is mirrored"})
			}
		}
	}
	if err != nil {
		return nil, err
	}
	switch moved := math.Abs(best.AxisOffset-v.AxisOffset) >= 0.5; {
	case moved && rule == AxisFixed:
		warnings = append(warnings, retrodict.Warningf("axis", "the axis was given as column %.2f, but the readings fit better with it at %.2f", v.Axis(), best.Axis()))
	case moved && rule == AxisIfPlain:
		warnings = append(warnings, retrodict.Warningf("axis", "the readings show the axis at column %.2f, which was used in place of %.2f", best.Axis(), v.Axis()))
	}
	if rule != AxisFixed {
		v.AxisOffset = best.AxisOffset
	}
	return warnings, ctx.Err()
}

// placeAxis returns the readings with the axis that they show.
func (r *readings) placeAxis(ctx context.Context, rule AxisRule) (*readings, error) {
	column, err := r.findAxis(ctx)
	moved, shift := *r, column-r.Axis()
	moved.AxisOffset += shift
	switch {
	case rule == AxisFound:
		return &moved, err
	case err != nil || math.Abs(shift) < leastShift || moved.Check() != nil:
		return r, ctx.Err()
	}
	// The trial's pixels are no wider than the shift.
	size := max(trialSize, int(2*float64(r.Size)/math.Abs(shift*r.PitchAtAxis())))
	if !allAround(r.Geometry) {
		size = min(size, grossSize)
	}
	if wins, err := moved.fitsBetter(ctx, r, size, axisMargin); err != nil || !wins {
		return r, err
	}
	return &moved, nil
}

// fitsBetter reports whether an image of about the given size misses the rival's readings by a share margin more.
// Limited views can fit almost any geometry, so the margin grows fast as their range narrows.
func (r *readings) fitsBetter(ctx context.Context, rival *readings, size int, margin float64) (bool, error) {
	margin = 1 + margin*math.Pow(math.Pi/seenRange(r.Angles), 3)
	var misfits [2]float64
	wide := r.holdingObject().Size
	for i, data := range []readings{*r, *rival} {
		if data.Size = wide; data.Check() != nil {
			return false, nil
		}
		var err error
		if misfits[i], err = trialMisfit(ctx, &data, size*wide/r.Size); err != nil {
			return false, err
		}
	}
	return margin*misfits[0] < misfits[1], nil
}

// trialMisfit returns what a quick reconstruction, of at most the given size, leaves of the readings.
func trialMisfit(ctx context.Context, data *readings, size int) (float64, error) {
	trial := *data
	var stages []stage
	for _, grid := range pyramid(&trial, min(size, coarsestSize)) {
		if grid.Size <= size || stages == nil {
			s := freeStage(grid, usualSteps, usualTolerance, false)
			s.trial = true
			stages = append(stages, s)
		}
	}
	f, err := climb(ctx, stages, nil, nil, func(float64) {})
	if err != nil {
		return 0, err
	}
	f.measure()
	return f.weightedMisfit(), nil
}

// SetAxis places the axis of rotation on a detector column, counted from 0.
func (s *Scan) SetAxis(column float64) { setAxis(&s.Geometry, column) }

// SetAxis places the axis of rotation on a detector column, counted from 0.
func (v *Volume) SetAxis(column float64) { setAxis(&v.Geometry, column) }

func setAxis(g *linop.Geometry, column float64) { g.AxisOffset = column - float64(g.Detectors-1)/2 }
