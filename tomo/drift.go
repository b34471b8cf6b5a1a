package tomo

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/retrodict/retrodict/internal/edge"
	"github.com/retrodict/retrodict/internal/kernel/vec"
)

// removeDrift shifts each view so that its rays through air read 0. A beam that fades or flickers after the flat field
// was taken adds one number to a whole view. Matter that passes the detector's end raises that end too, but it takes
// from the view's sum what a drift adds to it.
//
// A steady level within the noise may be the offset of just the outer columns, and is removed only if exact is set.
func (r *readings) removeDrift(exact bool) {
	views := sortedViews(r.Angles)
	air, noise := r.airLevels(views)
	if air == nil || slices.Min(air) > airShare {
		return
	}
	// What does not stand out from the noise of the few rays through air would only add to it.
	details := haar(air)
	for level, detail := range details {
		for i, v := range detail {
			if v*v > 9*noise*noise*haarNoise(level) {
				detail[i] = 0
			}
		}
	}
	typical := sampledQuantile(air, 0.5)
	vec.Sub(air, air, unhaar(details, len(air)))

	levels, means := make([]float64, len(views)), make([]float64, len(views))
	for i, view := range views {
		levels[i], means[i] = float64(air[i]), vec.Sum(r.view(view))/float64(r.Detectors)
	}
	if _, slope := stat.LinearRegression(levels, means, nil, false); !(slope > 0.5 && stat.StdDev(levels, nil) > float64(noise)) {
		if size := vec.Abs(typical); size > airShare || !exact && float64(size) < 3*r.roughness() {
			return
		}
		vec.Fill(air, typical)
	}
	for i, view := range views {
		vec.Shift(r.view(view), -air[i], r.view(view))
	}
}

// airLevels returns the reading at the detector's emptier end, or at both, in each of the views, and its noise. It
// takes in the columns that follow the outermost ones. It is nil for a detector too narrow to tell.
func (r *readings) airLevels(views []int) (air []float32, noise float32) {
	const fewest = 3
	n := r.Detectors
	if n < 8*fewest {
		return nil, 0
	}
	first, last := r.ends()
	differences := make([]float32, len(first))
	gap := func(column int, from func(view int) float32) float64 {
		for view := range differences {
			differences[view] = r.values[view*n+column] - from(view)
		}
		return math.Sqrt(vec.Dot(differences, differences) / float64(len(differences)))
	}
	neighbours := func(column int) float64 {
		gap(column, func(view int) float32 { return r.values[view*n+column+1] })
		return edge.Deviation(differences) / math.Sqrt2
	}
	sigma := max(leastNoise, min(neighbours(0), neighbours(n-2)))
	var columns []int
	for _, side := range []struct {
		end, other   []float32
		from, inward int
	}{{first, last, 0, 1}, {last, first, n - 1, -1}} {
		if (vec.Sum(side.end)-vec.Sum(side.other))/float64(len(first)) > 2*sigma {
			continue
		}
		run := fewest
		for run < n/4 && gap(side.from+run*side.inward, func(view int) float32 { return side.end[view] }) < 2*sigma {
			run++
		}
		// The inner half of the run may hold the faint rim of the shadow.
		for k := range max(fewest, run/2) {
			columns = append(columns, side.from+k*side.inward)
		}
	}
	sample := make([]float32, len(columns))
	for _, view := range views {
		for i, k := range columns {
			sample[i] = r.values[view*n+k]
		}
		slices.Sort(sample)
		air = append(air, (sample[len(sample)/2]+sample[(len(sample)-1)/2])/2)
	}
	// A median of normal samples has π/2 times the variance of their mean.
	return air, float32(sigma * math.Sqrt(math.Pi/2/float64(len(columns))))
}
