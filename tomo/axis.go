package tomo

import (
	"context"
	"errors"
	"math"
	"slices"
	"sort"

	"gonum.org/v1/gonum/mat"

	"github.com/retrodict/retrodict/internal/kernel/vec"
)

// FindAxis returns the detector column on which the axis of rotation falls. Set it with [Scan.SetAxis].
//
// A scan of a full turn sees each line twice, and the axis is where the two readings agree best. Otherwise the centre
// of mass of the views swings around the axis. If the object is too wide for that, or the beam is a fan, the two
// ends of a half turn are matched.
func FindAxis(ctx context.Context, scan *Scan) (column float64, err error) {
	if err := scan.Check(); err != nil {
		return 0, err
	}
	data, err := scan.Volume().sample(ctx)
	if err != nil {
		return 0, err
	}
	data.clean()
	return data.findAxis(ctx)
}

// clean removes the faults that would mislead the search for the axis.
func (r *readings) clean() {
	r.dropBadColumns()
	r.removeSpikes()
	r.removeDrift(false)
}

func (r *readings) findAxis(ctx context.Context) (column float64, err error) {
	turn := newCircle(r.Angles, 2*math.Pi)
	found, halfTurn := false, turn.span() >= math.Pi-1.5*turn.step
	switch {
	case halfTurn && (turn.span() >= 1.5*math.Pi || r.Fan() || r.truncated()):
		column, found = r.mirrorCentre(ctx, turn)
	case !r.truncated():
		column, found = r.swingCentre()
	}
	if err := ctx.Err(); err != nil {
		return 0, err
	}
	if !found || !(column >= 0 && column <= float64(r.Detectors-1)) {
		return 0, errors.New("the axis cannot be found: that needs an object that stays within the detector, or views over half a turn; give the axis's column")
	}
	return column, nil
}

// removeSpikes replaces the readings that are far from both their neighbours.
func (r *readings) removeSpikes() {
	limit := float32(8 * r.roughness())
	for row := range slices.Chunk(r.values, r.Detectors) {
		for k := 1; k < len(row)-1; k++ {
			if near := min(max(row[k], min(row[k-1], row[k+1])), max(row[k-1], row[k+1])); vec.Abs(row[k]-near) > limit && min(row[k-1], row[k+1]) < airShare {
				row[k] = near
			}
		}
	}
}

// swingCentre fits c + a·cos θ + b·sin θ to the centres of mass of the views, and returns c.
func (r *readings) swingCentre() (column float64, found bool) {
	first, last := r.ends()
	left, right := float64(sampledQuantile(first, 0.5)), float64(sampledQuantile(last, 0.5))
	// Far from the object, noise and a drifting flat field have a long lever, so only its shadow and as much
	// again on each side are weighed.
	threshold := max(airShare, 5*r.roughness())
	var design, centres []float64
	for view, row := range slices.Collect(slices.Chunk(r.values, r.Detectors)) {
		least := min(threshold, float64(slices.Max(row))/2)
		shadow := func(v float32) bool { return float64(v) > max(left, right)+least }
		from, to := slices.IndexFunc(row, shadow), len(row)-1
		if from < 0 {
			continue
		}
		for !shadow(row[to]) {
			to--
		}
		margin := 3 + to - from
		var mass, moment, sinSum, cosSum float64
		for k := max(0, from-margin); k <= min(len(row)-1, to+margin); k++ {
			// Each ray of a fan is a parallel ray of another angle.
			fan := r.FanAngle(float64(k))
			v := (float64(row[k]) - (left+right)/2) * math.Pow(math.Cos(fan), 3)
			sin, cos := math.Sincos(r.Angles[view] - fan)
			mass, sinSum, cosSum = mass+v, sinSum+v*sin, cosSum+v*cos
			moment += v * (float64(k) - r.Axis()) * math.Cos(fan)
		}
		design, centres = append(design, mass, cosSum, sinSum), append(centres, moment)
	}
	var fit mat.VecDense
	if len(centres) < 3 || fit.SolveVec(mat.NewDense(len(centres), 3, design), mat.NewVecDense(len(centres), centres)) != nil {
		return 0, false
	}
	return r.Axis() + fit.AtVec(0), true
}

// mirrorCentre tries each half column, which needs no interpolation along the detector, and refines the best by a parabola.
func (r *readings) mirrorCentre(ctx context.Context, turn *circle) (column float64, found bool) {
	const views = 24
	n, count := r.Detectors, len(turn.views)
	asked := []int{turn.views[0], turn.views[count-1]}
	for i := 1; i < min(views, count-1); i++ {
		asked = append(asked, turn.views[i*(count-1)/min(views, count-1)])
	}
	search := func(from, to, stride int) (twice int, misses []float64) {
		for twice := from; twice <= to && ctx.Err() == nil; twice++ {
			misses = append(misses, r.mirrorMiss(turn, asked, twice, stride))
		}
		if len(misses) < 3 {
			return from, nil
		}
		best := slices.Index(misses, slices.Min(misses))
		if best == 0 || best == len(misses)-1 || misses[best] > 0.5 {
			return from, nil
		}
		return from + best, misses[best-1 : best+2]
	}
	// The wide search asks only some columns, of which a tenth must overlap their mirror images.
	overlap, near := max(4, n/10), 4+n/100
	twice, misses := search(overlap, 2*(n-1)-overlap, 1+n/200)
	if misses != nil {
		twice, misses = search(twice-near, twice+near, 1)
	}
	if misses == nil {
		return 0, false
	}
	return (float64(twice) + (misses[0]-misses[2])/(2*(misses[0]-2*misses[1]+misses[2]))) / 2, true
}

// mirrorMiss compares readings with those of the opposite rays, for an axis at twice/2. It is 0 if they agree,
// and about 1 if they are unrelated.
func (r *readings) mirrorMiss(turn *circle, views []int, twice, stride int) float64 {
	g, n := r.Geometry, r.Detectors
	g.AxisOffset = float64(twice-n+1) / 2
	var gaps, sum, squares, count float64
	for k := max(0, twice-n+1); k <= min(n-1, twice); k += stride {
		fan := g.FanAngle(float64(k))
		for _, view := range views {
			before, after, share, ok := turn.around(r.Angles[view] + math.Pi - 2*fan)
			if !ok {
				continue
			}
			own := float64(r.values[view*n+k])
			opposite := (1-share)*float64(r.values[before*n+twice-k]) + share*float64(r.values[after*n+twice-k])
			gaps += (own - opposite) * (own - opposite)
			sum, squares, count = sum+own+opposite, squares+own*own+opposite*opposite, count+2
		}
	}
	if spread := squares - sum*sum/count; spread > 0 {
		return gaps / spread
	}
	return 1
}

// around returns two views whose mix stands for an angle. It reaches a little over one step past the ends of the scan.
func (c *circle) around(angle float64) (before, after int, share float64, ok bool) {
	reach := 1.5 * c.step
	at := wrap(angle-c.start+reach, c.period) - reach
	if at > c.span()+reach || len(c.views) < 2 {
		return 0, 0, 0, false
	}
	i := min(max(sort.SearchFloat64s(c.offsets, at), 1), len(c.views)-1)
	if gap := c.offsets[i] - c.offsets[i-1]; gap > c.step/4 {
		share = (at - c.offsets[i-1]) / gap
	}
	return c.views[i-1], c.views[i], share, true
}
