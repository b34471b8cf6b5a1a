package tomo

import (
	"math"
	"slices"

	"github.com/retrodict/retrodict/internal/edge"
	"github.com/retrodict/retrodict/internal/kernel/vec"
	"github.com/retrodict/retrodict/internal/order"
	"github.com/retrodict/retrodict/linop"
)

const (
	// columnReach is the number of neighbours on each side that a column is held against, and so the widest bad band found.
	columnReach = 3
	// columnViews is how many views are asked; with fewer than leastColumnViews, the object's own detail would stand out.
	columnViews, leastColumnViews = 64, 8
)

// dropBadColumns finds the detector columns that stand out from their neighbours in nearly all views, and turns them into gaps.
// An image would explain them by rings. A true ring shows on both sides of the axis, and is kept, as is a pore or
// a wire that the turn hardly moves. Milder faults are left to the [offsets].
func (r *readings) dropBadColumns() (bad []int) {
	n := r.Detectors
	if len(r.Angles) < leastColumnViews || n <= 4*columnReach {
		return nil
	}
	drop := func(column int) {
		bad = append(bad, column)
		for view := range r.Angles {
			r.observed[view*n+column] = 0
		}
	}
	for _, k := range r.deadBands() {
		drop(k)
	}
	r.fillGaps()
	excess, median := r.columnExcess()
	limit := float32(max(6*edge.Deviation(slices.Clone(median)), 3*r.roughness()))
	travel := leastTravel(r.Geometry)
	for k, e := range excess {
		if vec.Abs(e) > limit && (travel[k] > columnReach && !mirrored(median, k, r.Axis(), limit) || vec.Abs(e) > airShare && r.stuck(k)) {
			drop(k)
		}
	}
	r.fillGaps()
	slices.Sort(bad)
	return slices.Compact(bad)
}

// leastTravel returns, for each column, the least distance in columns that a point's shadow moves from it during the scan.
// A stripe that is narrower than that is no part of the object.
func leastTravel(g linop.Geometry) []float64 {
	travel, share := make([]float64, g.Detectors), 1-math.Cos(seenRange(g.Angles)/2)
	for k := range travel {
		travel[k] = share * math.Abs(float64(k)-g.Axis())
	}
	return travel
}

// deadBands returns the runs of columns, however wide, that hold one number in all views and break off from the
// changing readings on both sides.
func (r *readings) deadBands() (dead []int) {
	n := r.Detectors
	constant := func(column int) bool {
		for i := column; i < len(r.values); i += n {
			if r.values[i] != r.values[column] {
				return false
			}
		}
		return true
	}
	breaksOff := func(band, beside int) bool {
		steps := make([]float32, len(r.Angles))
		for view := range steps {
			steps[view] = vec.Abs(r.values[view*n+beside] - r.values[band])
		}
		return !constant(beside) && sampledQuantile(steps, 0.5) > 2*airShare
	}
	for from := 1; from < n-1; from++ {
		to := from
		for to < n && r.values[to] == r.values[from] && constant(to) {
			to++
		}
		if to > from && to < n && breaksOff(from, from-1) && breaksOff(from, to) {
			for k := from; k < to; k++ {
				dead = append(dead, k)
			}
		}
		from = max(from, to-1)
	}
	return dead
}

// columnExcess returns the excess over the median of its neighbours that each column has in nine views out of
// ten, and in half of them.
func (r *readings) columnExcess() (excess, median []float32) {
	n, views := r.Detectors, sortedViews(r.Angles)
	excess, median = make([]float32, n), make([]float32, n)
	samples := make([]float32, min(columnViews, len(views)))
	var window [2*columnReach + 1]float32
	for k := range excess {
		first := min(max(k-columnReach, 0), n-len(window))
		for i := range samples {
			row := r.values[views[i*len(views)/len(samples)]*n:]
			copy(window[:], row[first:])
			slices.Sort(window[:])
			samples[i] = row[k] - window[columnReach]
			if first != k-columnReach {
				// At the detector's ends the window is lopsided, so a slope alone gives an excess.
				slope := window[columnReach+1] - window[columnReach-1]
				samples[i] -= min(max(samples[i], -2*slope), 2*slope)
			}
		}
		median[k] = order.Quantile(samples, 0.5)
		excess[k] = min(max(0, order.Quantile(samples, 0.1)), order.Quantile(samples, 0.9))
	}
	return excess, median
}

// mirrored reports whether a like excess lies about as far from the axis on its other side.
func mirrored(excess []float32, column int, axis float64, limit float32) bool {
	mirror := int(math.Round(2*axis)) - column
	for k := max(0, mirror-columnReach); k <= min(len(excess)-1, mirror+columnReach); k++ {
		if ratio := excess[k] / excess[column]; ratio > 0.25 && ratio < 4 && vec.Abs(excess[k]) > limit/4 {
			return true
		}
	}
	return false
}

// stuck reports whether a column hardly changes from view to view, while those around it do.
func (r *readings) stuck(column int) bool {
	spread := func(k int) float32 {
		values := make([]float32, len(r.Angles))
		for view := range values {
			values[view] = r.values[view*r.Detectors+min(max(k, 0), r.Detectors-1)]
		}
		return sampledQuantile(values, 0.9) - sampledQuantile(values, 0.1)
	}
	return 4*spread(column) < min(spread(column-columnReach), spread(column+columnReach))
}
