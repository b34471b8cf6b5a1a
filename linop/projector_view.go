package linop

import "math"

// view is one angle of a scan, seen from the lines of pixels (rows or columns) that its rays cross most squarely.
// In pixels from the axis, u runs along a line and v across. The ray that meets v = 0 at u = τ meets
// another line at u = shear·v + (1 + widening·v)·τ.
type view struct {
	index int
	// reversed says that the detector's columns run against u.
	reversed        bool
	shear, widening float32
	// bounds holds the τ of the bounds of the detector's cells, in rising order.
	bounds         []float32
	finest, widest float32
	// weights holds, for each cell, the length of its ray within one line, over its width in τ.
	weights []float32
	// toCell finds the cell of a τ.
	toCell mapping
}

// newView also reports whether the view's lines are the columns.
func newView(g Geometry, index int) (w view, columns bool) {
	sin, cos := math.Sincos(g.Angles[index])
	// The detector's direction is (su, sv) and the central ray's (ru, rv).
	su, sv, ru, rv := cos, -sin, -sin, -cos
	if columns = math.Abs(sin) > math.Abs(cos); columns {
		su, sv, ru, rv = sv, su, rv, ru
	}
	axis, pitch, nearness := g.Axis(), g.PitchAtAxis()/g.Pixel, 0.0
	if w.reversed = su < 0; w.reversed {
		su, sv, axis = -su, -sv, float64(g.Detectors-1)-axis
	}
	if g.Fan() {
		nearness = g.Pixel / g.SourceToAxis
	}
	w.index, w.shear, w.widening = index, float32(ru/rv), float32(nearness/rv)
	w.toCell = mapping{cellOffset: float32(axis + 1.5), cellGain: float32(su / pitch), perspective: float32(ru * nearness), lastCell: float32(g.Detectors + 1)}

	w.bounds, w.weights = make([]float32, padded(g.Detectors+1)), make([]float32, g.Detectors)
	for k := range w.bounds {
		s := (float64(min(k, g.Detectors)) - 0.5 - axis) * pitch
		w.bounds[k] = float32(s / (su - s*ru*nearness))
	}
	w.finest = math.MaxFloat32
	for k := range w.weights {
		width, tangent := w.bounds[k+1]-w.bounds[k], (float64(k)-axis)*pitch*nearness
		w.weights[k] = float32(g.Pixel*math.Sqrt(1+tangent*tangent)/math.Abs(rv+tangent*sv)) / width
		w.finest, w.widest = min(w.finest, width), max(w.widest, width)
	}
	return w, columns
}
