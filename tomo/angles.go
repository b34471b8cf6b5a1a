package tomo

import (
	"fmt"
	"math"
	"slices"

	"github.com/retrodict/retrodict/linop"
)

const degree = math.Pi / 180

// EvenAngles returns count angles, in radians, from one angle in degrees up to, but not including, another.
func EvenAngles(fromDegrees, toDegrees float64, count int) []float64 {
	angles := make([]float64, max(0, count))
	for i := range angles {
		angles[i] = (fromDegrees + (toDegrees-fromDegrees)*float64(i)/float64(count)) * degree
	}
	return angles
}

// looksLikeRadians reports whether angles that were given in degrees span no more than one turn in radians.
func looksLikeRadians(degrees []float64) bool {
	return len(degrees) > 1 && slices.Max(degrees)-slices.Min(degrees) <= 2*math.Pi*1.01
}

// radians converts angles in degrees, unless they look like radians already.
func radians(degrees []float64) ([]float64, error) {
	if looksLikeRadians(degrees) {
		low, high := slices.Min(degrees), slices.Max(degrees)
		if low == high {
			return nil, fmt.Errorf("all angles are %g; the views need different ones", low)
		}
		return nil, fmt.Errorf("the angles run only from %.4g to %.4g, so they look like radians; give them in degrees (%.4g to %.4g)",
			low, high, low/degree, high/degree)
	}
	angles := make([]float64, len(degrees))
	for i, v := range degrees {
		angles[i] = v * degree
	}
	return angles, nil
}

// wrap returns an angle within [0, period).
func wrap(angle, period float64) float64 { return angle - period*math.Floor(angle/period) }

// circle holds the views in their order around a circle, starting after the widest gap.
type circle struct {
	period float64
	views  []int
	// start is the angle of the first view; offsets has each view's angle from there.
	start   float64
	offsets []float64
	// step is the mean gap between views, and closed says that the widest is no more than a few of those.
	step   float64
	closed bool
}

func newCircle(angles []float64, period float64) *circle {
	wrapped := make([]float64, len(angles))
	for i, angle := range angles {
		wrapped[i] = wrap(angle, period)
	}
	views, n := sortedViews(wrapped), len(angles)
	first, widest := 0, period+wrapped[views[0]]-wrapped[views[n-1]]
	var squares = widest * widest
	for i := 1; i < n; i++ {
		gap := wrapped[views[i]] - wrapped[views[i-1]]
		if squares += gap * gap; gap > widest {
			first, widest = i, gap
		}
	}
	c := &circle{period: period, views: slices.Concat(views[first:], views[:first]), start: wrapped[views[first]]}
	for _, view := range c.views {
		c.offsets = append(c.offsets, wrap(wrapped[view]-c.start, period))
	}
	// Each gap counts by its length, so repeated angles do not shorten the step.
	if c.step = period; period-widest > 1e-6 {
		c.step = (squares - widest*widest) / (period - widest)
	}
	c.closed = widest <= 3*c.step
	return c
}

func (c *circle) span() float64 { return c.offsets[len(c.offsets)-1] }

// allAround reports whether the views see every point from every direction. A fan needs its own width more than half a turn.
func allAround(g linop.Geometry) bool {
	turn, width := newCircle(g.Angles, 2*math.Pi), g.FanAngle(float64(g.Detectors-1))-g.FanAngle(0)
	return newCircle(g.Angles, math.Pi).closed && (!g.Fan() || turn.closed || turn.span()+turn.step >= math.Pi+width)
}

// seenRange returns the range of directions that the views stand for, up to π.
func seenRange(angles []float64) float64 {
	c := newCircle(angles, math.Pi)
	if c.closed {
		return math.Pi
	}
	return c.span() + c.step
}

// coverage weighs the rays of a scan so that each line through the object counts once.
type coverage struct {
	*circle
	geometry linop.Geometry
	// shares has the angle that each view stands for.
	shares []float64
}

func newCoverage(g linop.Geometry) *coverage {
	period := math.Pi
	if g.Fan() {
		period *= 2
	}
	c := &coverage{newCircle(g.Angles, period), g, make([]float64, len(g.Angles))}
	for i, view := range c.views {
		next, gap := 0, c.step
		if i+1 < len(c.views) {
			next, gap = i+1, c.offsets[i+1]-c.offsets[i]
		} else if c.closed {
			gap = period - c.span()
		}
		c.shares[view] += gap / 2
		c.shares[c.views[next]] += gap / 2
	}
	return c
}

// weight shares a fan's ray with its opposite, smoothly, by how far each lies from the ends of the scan.
func (c *coverage) weight(view int, fanAngle float64) float64 {
	switch {
	case !c.geometry.Fan():
		return c.shares[view]
	case c.closed:
		return c.shares[view] / 2
	}
	inside := func(angle float64) float64 {
		const taper = 20 * degree
		at := wrap(angle-c.start+c.step/2, c.period)
		return math.Pow(math.Sin(math.Pi/2*min(max(min(at, c.span()+c.step-at)/taper, 0), 1)), 2)
	}
	angle := c.geometry.Angles[view]
	own := inside(angle)
	return c.shares[view] * own / (own + inside(angle+math.Pi-2*fanAngle))
}
