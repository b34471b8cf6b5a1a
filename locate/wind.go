package locate

import (
	"math"

	"gonum.org/v1/gonum/spatial/r3"
)

// An error that all fields share moves the source, and leaves the fit as good as it was. So no reading can size it.

// withinCell is the deviation, in cells, of a point that is anywhere in one. A field says nothing of what happens within a cell.
var withinCell = 1 / math.Sqrt(12)

// DefaultWindError is the typical error of a modelled trajectory along each axis, as a share of its length.
const DefaultWindError = 0.05

// windErrorRange is the factor within which that share is known.
const windErrorRange = 2.2

// drift returns the typical error of the trajectories from a cell to the detections, in cells along each axis.
// The nearer and the stronger ones count for more, as they do in the fit.
func (m *model) drift(cell int) point {
	centre := m.centreOf(cell)
	width := func(east, north float64) float64 {
		return 2 * r3.Norm(r3.Sub(m.inSpace(point{centre.column + east/4, centre.row + north/4}), m.inSpace(point{centre.column - east/4, centre.row - north/4})))
	}
	from, across, along, closeness, weights := m.inSpace(centre), width(1, 0), width(0, 1), 0.0, 0.0
	for i := range m.peaks {
		if weight := math.Abs(float64(m.readings.Least(i))) + negligible; m.readings.Detected[i] {
			closeness, weights = closeness+weight/(r3.Norm2(r3.Sub(from, m.peaks[i].place))+across*along), weights+weight
		}
	}
	distance := m.windError * math.Sqrt(weights/closeness)
	return point{min(distance/across, float64(len(m.X))), min(distance/along, float64(len(m.Y)))}
}

// displacement returns the deviations of an error in place: the least one, and a drift at the given quantile of its size.
func displacement(drift point, least, quantile float64) point {
	times := math.Exp(math.Log(windErrorRange) * (2*quantile - 1))
	return point{math.Hypot(least, times*drift.column), math.Hypot(least, times*drift.row)}
}
