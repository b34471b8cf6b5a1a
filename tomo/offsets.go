package tomo

import (
	"math"
	"slices"

	"github.com/retrodict/retrodict/internal/edge"
	"github.com/retrodict/retrodict/internal/kernel/vec"
)

const (
	// sectors is the number of runs of views that must agree on an offset.
	sectors = 4
	// The odd part's power counts as far as it exceeds so many times its noise: over the whole detector, and in one place.
	usualEvidence, localEvidence = 2, 6
	// evenShare of a true ring's power may pass for odd, since the two sides of the axis are not sampled alike.
	evenShare = 0.25
	// offsetBound, in deviations of the faults, limits what the offsets can take from a true ring.
	offsetBound = 1.6
)

// offsets is the error in each detector column's gain, which the logarithm turns into a constant added to the column.
// An image would explain it by rings. A true ring casts the same shadow on both sides of the axis, and a fault of the
// detector does not, so the part of the columns' mean residual that is odd about the axis tells how large the faults
// are, at each width and place. Within that size they are eliminated from every residual, by a Wiener filter on
// undecimated Haar wavelets, and the image's prior decides between ring and fault. A nil offsets does nothing.
type offsets struct {
	data   *readings
	views  []int
	travel []float64
	// root is the square root of each column's total weight. It gives the columns' means unit noise.
	root []float32
	// gains and limits have the filter's gain and the bound on its output for each wavelet, from narrow to broad.
	gains, limits [][]float32
	// found has the offsets that were last removed from a residual, and absent says that all limits are zero.
	found  []float32
	absent bool
}

func newOffsets(data *readings) *offsets {
	if len(data.Angles) < 2*sectors || data.Detectors < 16 {
		return nil
	}
	return &offsets{data: data, views: sortedViews(data.Angles), travel: leastTravel(data.Geometry), absent: true, found: make([]float32, data.Detectors)}
}

// means returns each column's weighted sum over some views, divided by root.
func (o *offsets) means(residual, weights []float32, views []int) []float32 {
	n := o.data.Detectors
	sums := make([]float32, n)
	for _, view := range views {
		vec.MulAdd(sums, residual[view*n:], weights[view*n:])
	}
	vec.Div(sums, sums, o.root)
	return sums
}

// mirrored splits a profile into its parts that are odd and even about the axis, each with the noise of the profile.
// Both are 0 where the detector has no mirror image.
func (o *offsets) mirrored(profile []float32) (odd, even []float32) {
	n := len(profile)
	odd, even = make([]float32, n), make([]float32, n)
	for k, v := range profile {
		if at := 2*o.data.Axis() - float64(k); at >= 0 && at <= float64(n-1) {
			share := float32(at - math.Floor(at))
			opposite := (1-share)*profile[int(at)] + share*profile[min(int(at)+1, n-1)]
			odd[k], even[k] = (v-opposite)/math.Sqrt2, (v+opposite)/math.Sqrt2
		}
	}
	return odd, even
}

// learn sets the filter from a residual that still holds the offsets.
func (o *offsets) learn(residual, weights []float32) {
	if o == nil {
		return
	}
	n := o.data.Detectors
	o.root = make([]float32, n)
	for row := range slices.Chunk(weights, n) {
		vec.Add(o.root, o.root, row)
	}
	for k, total := range o.root {
		o.root[k] = vec.Sqrt(total) + 1e-12
	}
	whole := make([]float32, n)
	var parts [sectors][][]float32
	for i := range parts {
		part := o.means(residual, weights, o.views[i*len(o.views)/sectors:(i+1)*len(o.views)/sectors])
		vec.Add(whole, whole, part)
		odd, _ := o.mirrored(part)
		parts[i] = haar(odd)
	}
	odd, even := o.mirrored(whole)
	odds, evens := haar(odd), haar(even)
	o.gains, o.limits, o.absent = nil, nil, true
	for level, odd := range odds {
		// What the sectors disagree on is the image's misfit, and counts as noise.
		noise, scatter, local := haarNoise(level), make([]float32, n), make([]float32, n)
		var samples, scatters []float32
		for k, v := range odd {
			for _, part := range parts {
				gap := part[level][k] - v/sectors
				scatter[k] += gap * gap * sectors / (sectors - 1)
			}
			if v != 0 {
				samples, scatters = append(samples, v), append(scatters, scatter[k])
			}
			if o.travel[k] > float64(int(1)<<level) {
				local[k] = v*v - evenShare*evens[level][k]*evens[level][k] - localEvidence*max(noise, scatter[k])
			}
		}
		usual := float32(math.Pow(edge.Deviation(samples), 2)) - usualEvidence*max(noise, sampledQuantile(scatters, 0.5))
		local = boxMean(local, 1<<level)
		gain, limit := make([]float32, n), make([]float32, n)
		for k := range gain {
			if variance := max(usual, 2*local[k]); variance > 0 {
				gain[k], limit[k], o.absent = variance/(variance+noise), offsetBound*vec.Sqrt(variance), false
			}
		}
		o.gains, o.limits = append(o.gains, gain), append(o.limits, limit)
	}
}

// remove takes from a residual what the offsets explain.
func (o *offsets) remove(residual, weights []float32) {
	if o == nil {
		return
	}
	if clear(o.found); o.absent {
		return
	}
	details := haar(o.means(residual, weights, o.views))
	for level, detail := range details {
		for k, v := range detail {
			limit := o.limits[level][k]
			if detail[k] = v * o.gains[level][k]; vec.Abs(detail[k]) > limit {
				detail[k], o.gains[level][k] = min(max(detail[k], -limit), limit), limit/vec.Abs(v)
			}
		}
	}
	o.found = o.subtract(residual, details)
}

// project is the linear part of remove, for the change that a step makes to the residual.
func (o *offsets) project(change, weights []float32) {
	if o == nil || o.absent {
		return
	}
	details := haar(o.means(change, weights, o.views))
	for level, detail := range details {
		vec.Mul(detail, detail, o.gains[level])
	}
	o.subtract(change, details)
}

func (o *offsets) subtract(sinogram []float32, details [][]float32) (profile []float32) {
	profile = unhaar(details, len(o.root))
	for k, root := range o.root {
		if profile[k] /= root; root < 1e-6 {
			profile[k] = 0
		}
	}
	for row := range slices.Chunk(sinogram, len(profile)) {
		vec.Sub(row, row, profile)
	}
	return profile
}

// size is the root mean square of the offsets that were last found.
func (o *offsets) size() float64 {
	if o == nil {
		return 0
	}
	return math.Sqrt(vec.Dot(o.found, o.found) / float64(len(o.found)))
}

// shift adds a multiple of the offsets that were last found to each view.
func (o *offsets) shift(sinogram []float32, factor float32) {
	if o != nil && !o.absent {
		for row := range slices.Chunk(sinogram, len(o.found)) {
			vec.Axpy(row, factor, o.found)
		}
	}
}
