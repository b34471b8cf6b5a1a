package tomo

import (
	"context"
	"math"
	"math/bits"

	"gonum.org/v1/gonum/dsp/fourier"

	"github.com/retrodict/retrodict/internal/kernel/vec"
	"github.com/retrodict/retrodict/internal/parallel"
)

// filteredBackProjection follows Kak and Slaney's formulas for parallel beams and for a flat detector.
func filteredBackProjection(ctx context.Context, data *readings) (Slice, error) {
	// The filtered views are wider than the detector, since their negative tails reach the image's corners.
	wide := data.Geometry
	margin := max(0, int(float64(data.Size)/math.Sqrt2/data.PitchAtAxis()+math.Abs(data.AxisOffset))-data.Detectors/2+2)
	for wide.Detectors += 2 * margin; wide.Check() != nil && margin > 0; wide.Detectors = data.Detectors + 2*margin {
		margin = margin * 3 / 4
	}
	back, err := newProjector(ctx, wide)
	if err != nil {
		return Slice{}, err
	}
	n, length := data.Detectors, 2<<bits.Len(uint(data.Detectors+margin-1))
	filter, coverage := rampFilter(length, data.PitchAtAxis()), newCoverage(data.Geometry)
	filtered := make([]float32, len(data.Angles)*wide.Detectors)
	parallel.Ranges(len(data.Angles), 16, func(_, from, to int) {
		transform, row, spectrum := fourier.NewFFT(length), make([]float64, length), make([]complex128, len(filter))
		for view := from; view < to && ctx.Err() == nil; view++ {
			clear(row)
			for k, v := range data.values[view*n:][:n] {
				fan := data.FanAngle(float64(k))
				row[margin+k] = float64(v) * math.Cos(fan) * coverage.weight(view, fan)
			}
			for i, c := range transform.Coefficients(spectrum, row) {
				spectrum[i] = c * complex(filter[i], 0)
			}
			for k, v := range transform.Sequence(row, spectrum)[:wide.Detectors] {
				filtered[view*wide.Detectors+k] = float32(v)
			}
		}
	})
	image := make([]float32, data.Size*data.Size)
	back.BackProject(image, filtered)

	forward, err := newProjector(ctx, data.Geometry)
	if err != nil {
		return Slice{}, err
	}
	residual := make([]float32, len(data.values))
	forward.Apply(residual, image)
	vec.Sub(residual, data.values, residual)
	return Slice{Image: image, Residual: residual, Noise: data.roughness()}, nil
}

// rampFilter returns the gains of the ramp under a Hann window, divided by the length for the inverse transform.
// They come from the ramp's taps, which gets the mean of the image right.
func rampFilter(length int, pitch float64) []float64 {
	taps := make([]float64, length)
	taps[0] = 0.25
	for k := 1; k <= length/2; k += 2 {
		taps[k] = -1 / (math.Pi * math.Pi * float64(k) * float64(k))
		taps[length-k] = taps[k]
	}
	gains := make([]float64, length/2+1)
	for i, c := range fourier.NewFFT(length).Coefficients(nil, taps) {
		gains[i] = real(c) * (1 + math.Cos(2*math.Pi*float64(i)/float64(length))) / 2 / pitch / float64(length)
	}
	return gains
}
