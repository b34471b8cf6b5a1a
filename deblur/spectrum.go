package deblur

import (
	"math"

	"github.com/retrodict/retrodict/internal/kernel/fft"
	"github.com/retrodict/retrodict/internal/kernel/vec"
)

// roughnessOf returns |D|², the power that the gradient passes, for each bin.
func roughnessOf(plan *fft.Plan) []float32 {
	secondDifference := func(frequency float64) float64 { return 2 - 2*math.Cos(frequency) + 1e-12 }
	return plan.Tabulate(secondDifference, secondDifference)
}

// frequenciesOf returns each bin's frequency along both axes, in radians a pixel.
func frequenciesOf(plan *fft.Plan) (across, down []float32) {
	signed := func(frequency float64) float64 { return math.Remainder(frequency, 2*math.Pi) }
	none := func(float64) float64 { return 0 }
	return plan.Tabulate(signed, none), plan.Tabulate(none, signed)
}

// sectorsOf returns which of count directions each bin lies in. The axes run through the middle of a sector.
func sectorsOf(plan *fft.Plan, count int) []uint8 {
	across, down := frequenciesOf(plan)
	sector := make([]uint8, len(across))
	for i, x := range across {
		// x/(|x| + |y|) rises with the angle nearly evenly.
		if s := int(0.5 + float32(count)/2*(1+x/(vec.Abs(x)+vec.Abs(down[i])+1e-9))); s < count {
			sector[i] = uint8(s)
		}
	}
	return sector
}

// spectrumFit is the model measured ≈ scene·signal + level·noise for the bins of a periodogram.
type spectrumFit struct{ measured, signal, noise []float32 }

// solve maximises Whittle's likelihood by multiplicative updates, and returns the mean deviance of a bin too.
func (f spectrumFit) solve() (scene, level, deviance float64) {
	const tiny = 1e-14
	n := len(f.measured)
	work := make([]float32, 2*n)
	inverse, ratio := work[:n], work[n:]
	total := vec.Sum(f.measured)
	scene, level = total/(vec.Sum(f.signal)+tiny)+tiny, 0.1*total/(vec.Sum(f.noise)+tiny)+tiny
	for range 20 {
		whittle(inverse, ratio, f.measured, f.signal, f.noise, float32(scene), float32(level))
		scene = scene*vec.Dot(f.signal, ratio)/(vec.Dot(f.signal, inverse)+tiny) + tiny
		level = level*vec.Dot(f.noise, ratio)/(vec.Dot(f.noise, inverse)+tiny) + tiny
	}
	vec.Fill(ratio, 1)
	return scene, level, (vec.Dot(f.measured, inverse) - weightedLogSum(inverse, ratio)) / float64(max(1, n))
}
