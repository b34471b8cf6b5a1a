package linop

import (
	"errors"
	"fmt"
	"math"

	"github.com/retrodict/retrodict/internal/kernel/finite"
)

// Limits of a [Geometry].
const (
	// MaxImageSize limits the pixels along a side of the image.
	MaxImageSize = 1 << 13
	// MaxRays limits views × detectors.
	MaxRays = 1 << 27
	// maxGridRatio limits how much finer or coarser than the pixels the detector may be, seen at the axis.
	maxGridRatio = 64
	// maxHalfFan is in degrees. Beyond 45°, a ray could run along the lines of pixels that it must cross.
	maxHalfFan = 44
)

// Geometry describes a tomographic scan of a square image. x points right and y up, with row 0 at the top, and the
// axis of rotation passes through the middle of the image. All lengths are in one unit.
type Geometry struct {
	// Angles has one angle θ a view, in radians. A parallel view measures along s = x·cos θ + y·sin θ.
	Angles []float64
	// Detectors is the number of readings in a view, and Pitch their spacing.
	Detectors int
	Pitch     float64
	// AxisOffset is how many detector pixels the axis lies beyond the middle one, (Detectors − 1)/2.
	AxisOffset float64
	// Size is the number of pixels along a side of the image, and Pixel their spacing.
	Size  int
	Pixel float64
	// SourceToAxis and SourceToDetector are both 0 for parallel beams. Otherwise a fan leaves the
	// source at (sin θ, −cos θ)·SourceToAxis and falls on a flat detector.
	SourceToAxis, SourceToDetector float64
}

// Fan reports whether the rays come from one point.
func (g Geometry) Fan() bool { return g.SourceToAxis != 0 || g.SourceToDetector != 0 }

// Axis returns the detector column on which the axis of rotation falls.
func (g Geometry) Axis() float64 { return float64(g.Detectors-1)/2 + g.AxisOffset }

// PitchAtAxis returns the spacing of the rays where they pass the axis.
func (g Geometry) PitchAtAxis() float64 {
	if g.Fan() {
		return g.Pitch * g.SourceToAxis / g.SourceToDetector
	}
	return g.Pitch
}

// FanAngle returns the angle, in radians, from the central ray to the one that meets a detector column.
// That ray is the parallel ray of the view θ − FanAngle.
func (g Geometry) FanAngle(column float64) float64 {
	if !g.Fan() {
		return 0
	}
	return math.Atan((column - g.Axis()) * g.Pitch / g.SourceToDetector)
}

// Check returns an error that names the cause if the geometry is impossible or past the limits.
func (g Geometry) Check() error {
	switch {
	case len(g.Angles) == 0 || g.Detectors < 1:
		return fmt.Errorf("the scan has %d views of %d detector pixels; it needs at least one of each", len(g.Angles), g.Detectors)
	case g.Detectors > MaxRays/len(g.Angles):
		return fmt.Errorf("%d views of %d detector pixels are past the limit of %d rays a slice: bin the detector", len(g.Angles), g.Detectors, MaxRays)
	case g.Size < 1 || g.Size > MaxImageSize:
		return fmt.Errorf("the image size is %d; it must be from 1 to %d pixels", g.Size, MaxImageSize)
	case !positive(g.Pitch) || !positive(g.Pixel):
		return fmt.Errorf("the detector pitch is %g and the pixel %g; both must be positive", g.Pitch, g.Pixel)
	case !(math.Abs(g.AxisOffset) <= float64(g.Detectors)/2):
		return fmt.Errorf("the axis at column %g misses the detector, whose columns are 0 to %d", g.Axis(), g.Detectors-1)
	}
	for view, angle := range g.Angles {
		if !finite.Is(angle) {
			return fmt.Errorf("the angle of view %d is %g; it must be a finite number", view, angle)
		}
	}
	if g.Fan() {
		if err := g.checkFan(); err != nil {
			return err
		}
	}
	if ratio := g.PitchAtAxis() / g.Pixel; ratio > maxGridRatio || ratio < 1.0/maxGridRatio {
		return fmt.Errorf("the rays pass the axis %.3g apart and a pixel is %.3g, which differ more than %d times: give both in one unit",
			g.PitchAtAxis(), g.Pixel, maxGridRatio)
	}
	return nil
}

func (g Geometry) checkFan() error {
	corner := float64(g.Size) * g.Pixel / math.Sqrt2
	halfFan := max(-g.FanAngle(-0.5), g.FanAngle(float64(g.Detectors)-0.5)) * 180 / math.Pi
	switch {
	case !positive(g.SourceToAxis) || !positive(g.SourceToDetector):
		return errors.New("a fan needs positive distances from the source to the axis and to the detector")
	case g.SourceToDetector < g.SourceToAxis:
		return fmt.Errorf("the detector (%g from the source) lies before the axis (%g): give the distance to the axis first, and measure both from the source",
			g.SourceToDetector, g.SourceToAxis)
	case g.SourceToAxis <= corner:
		return fmt.Errorf("the source (%g from the axis) passes through the image, whose corners reach %.4g: give the pixel in the unit of the distances, or a smaller size",
			g.SourceToAxis, corner)
	case halfFan > maxHalfFan:
		return fmt.Errorf("the fan reaches %.0f° from its central ray, and the limit is %d°: give the detector pitch in the unit of the distances", halfFan, maxHalfFan)
	}
	return nil
}

func positive(length float64) bool { return length > 0 && !math.IsInf(length, 1) }
