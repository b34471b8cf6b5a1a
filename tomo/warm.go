package tomo

import (
	"math"

	"github.com/retrodict/retrodict/internal/kernel/vec"
)

// mostWarmMisfit is how many times more a neighbour may miss a slice's readings than a coarser grid would. From further
// away, the edges that it brings take longer to fade than a fresh start.
const mostWarmMisfit = 3

// leadsTo reports whether a finished fit is a good start for the next slice. A nil fit is none.
func (f *fit) leadsTo(next *readings) bool {
	if f == nil || f.materials != nil || f.data.Size != next.Size {
		return false
	}
	// The readings less the residual are the fit's projection and column offsets.
	miss := f.weighted
	vec.Sub(miss, f.data.values, f.residual)
	f.offsets.shift(miss, -1)
	vec.Combine(miss, 1, next.values, float32(-f.data.unit/next.unit), miss)
	return next.rootMeanSquare(miss)*next.unit <= f.coldMisfit*mostWarmMisfit
}

// moveTo keeps the image, the projector and what is known of the noise, for the readings of the next slice.
func (f *fit) moveTo(next *readings) {
	vec.Scale(f.image, float32(f.data.unit/next.unit), f.image)
	f.data, f.noise.observed, f.offsets = next, next.observed, newOffsets(next)
	vec.Mul(f.noise.Trust, f.noise.scale, f.noise.scale)
	vec.Mul(f.noise.Trust, f.noise.Trust, next.observed)
	if f.toeplitz != nil {
		f.toeplitz.image = nil
	}
}

// rootMeanSquare is taken over the readings that were observed.
func (r *readings) rootMeanSquare(residual []float32) float64 {
	var squares float64
	for i, v := range residual {
		squares += float64(v * v * r.observed[i])
	}
	return math.Sqrt(squares / max(1, vec.Sum(r.observed)))
}
