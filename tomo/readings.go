package tomo

import (
	"cmp"

	"github.com/retrodict/retrodict/internal/edge"
	"github.com/retrodict/retrodict/internal/kernel/finite"
	"github.com/retrodict/retrodict/internal/kernel/vec"
	"github.com/retrodict/retrodict/internal/order"
	"github.com/retrodict/retrodict/linop"
)

const (
	// leastNoise, as a share of a strong reading, stands for the error of describing any object by pixels.
	leastNoise = 3e-4
	// airShare of a strong reading divides the rays that miss the object from those that cross it.
	airShare = 0.05
	// sampleSize is enough readings for a quantile.
	sampleSize = 4096
)

// readings is a sinogram in units that keep float32 safe: a pixel of the user's image is 1 long, and a strong reading is 1.
type readings struct {
	linop.Geometry
	// values has its gaps filled from their neighbours in the view.
	values []float32
	// observed is 1 for a reading and 0 for a gap. On a coarser grid, it is the share of readings in the bin.
	observed []float32
	// unit is the user's value of a reading of 1.
	unit float64
	// freeNoise is the noise that an image without levels left, or 0 if there was none.
	freeNoise float64
}

func newReadings(g linop.Geometry, sinogram []float32) *readings {
	r := &readings{Geometry: g, values: make([]float32, len(sinogram)), observed: make([]float32, len(sinogram))}
	r.Pitch, r.SourceToAxis, r.SourceToDetector, r.Pixel = g.Pitch/g.Pixel, g.SourceToAxis/g.Pixel, g.SourceToDetector/g.Pixel, 1
	sizes := make([]float32, 0, len(sinogram))
	for _, v := range sinogram {
		if finite.Is(v) && v != 0 {
			sizes = append(sizes, vec.Abs(v))
		}
	}
	r.unit = cmp.Or(float64(sampledQuantile(sizes, 0.9)), 1)
	for i, v := range sinogram {
		if finite.Is(v) {
			const absurd = 1e5
			r.values[i], r.observed[i] = float32(min(max(float64(v)/r.unit, -absurd), absurd)), 1
		}
	}
	r.fillGaps()
	return r
}

func (r *readings) view(i int) []float32 { return r.values[i*r.Detectors:][:r.Detectors] }

func (r *readings) fillGaps() {
	n := r.Detectors
	for view := range r.Angles {
		row, last := r.values[view*n:][:n], -1
		for k, seen := range r.observed[view*n:][:n] {
			if seen == 0 {
				row[k] = row[max(last, 0)]
				continue
			}
			for gap := last + 1; gap < k; gap++ {
				if last < 0 {
					row[gap] = row[k]
				} else {
					row[gap] += (row[k] - row[last]) * float32(gap-last) / float32(k-last)
				}
			}
			last = k
		}
	}
}

// roughness estimates the noise from second differences along the detector. Fine detail makes it too large.
func (r *readings) roughness() float64 {
	const deviations = 2.449489742783178 // √(1 + 4 + 1)
	var differences []float32
	for i, step := 1, sampleStep(len(r.values)); i < len(r.values)-1; i += step {
		k := i % r.Detectors
		if k > 0 && k < r.Detectors-1 && r.values[i] > airShare && r.observed[i-1]*r.observed[i]*r.observed[i+1] > 0 {
			differences = append(differences, r.values[i-1]-2*r.values[i]+r.values[i+1])
		}
	}
	return max(leastNoise, edge.Deviation(differences)/deviations)
}

// exposure is a typical diagonal entry of AᵀA: what the readings, at unit noise, know about one pixel.
func (r *readings) exposure() float64 {
	// A pixel's shadow spreads over the larger of its own width and a detector pixel's.
	const overlap = 0.65
	pitch := r.PitchAtAxis()
	share := min(overlap*r.Pixel/pitch*max(1, min(1.4, r.Pixel/pitch)), 0.85*r.Pixel*r.Pixel/(pitch*pitch))
	return share * r.Pixel * r.Pixel * max(1, vec.Sum(r.observed)/float64(r.Detectors))
}

// sampleStep returns a stride that visits about sampleSize of n readings. It is prime, so that it visits all columns.
func sampleStep(n int) int {
	step := max(1, n/sampleSize)
	for divisor := 2; divisor*divisor <= step; divisor++ {
		if step%divisor == 0 {
			step, divisor = step+1, 1
		}
	}
	return step
}

// sampledQuantile estimates from a sample the value below which a share of the values lie. It is 0 if there are none.
func sampledQuantile(values []float32, share float64) float32 {
	sample := make([]float32, 0, min(len(values), 2*sampleSize))
	for i, step := 0, sampleStep(len(values)); i < len(values); i += step {
		sample = append(sample, values[i])
	}
	if len(sample) == 0 {
		return 0
	}
	return order.Quantile(sample, share)
}
