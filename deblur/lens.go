package deblur

import (
	"math"

	"github.com/retrodict/retrodict/internal/kernel/vec"
)

// lens is a family of round kernels. One number fixes each, so it needs far fewer edges than free taps do.
type lens struct {
	// tap is the kernel at a distance from its centre, and transfer its transform at frequency × size.
	tap      func(distance, size float64) float64
	transfer func(phase float64) float64
	// reach is the kernel's radius, in sizes.
	reach float64
}

// lenses are defocus, which draws a disc, and the Gaussian of seeing and of soft optics.
var lenses = [...]lens{
	{
		tap:      func(distance, radius float64) float64 { return min(1, max(0, radius+0.5-distance)) },
		transfer: func(phase float64) float64 { return 2 * math.J1(phase) / phase },
		reach:    1,
	},
	{
		tap: func(distance, deviation float64) float64 {
			return math.Exp(-distance * distance / (2 * deviation * deviation))
		},
		transfer: func(phase float64) float64 { return math.Exp(-phase * phase / 2) },
		reach:    3.5,
	},
}

func (f lens) kernel(size float64) plane {
	r := int(f.reach*size + 0.5)
	k := newPlane(2*r+1, 2*r+1)
	for i := range k.pix {
		k.pix[i] = float32(f.tap(math.Hypot(float64(i%k.w-r), float64(i/k.w-r)), size))
	}
	return normalised(k)
}

// lensKernels returns the member of each family, within a radius, that suits the picture's spectrum best.
func (l *likelihood) lensKernels(radius int) (kernels []plane) {
	const rings, step = 1024, 1.03
	across, down := frequenciesOf(l.plan)
	ring := make([]int, len(l.picked))
	for j, i := range l.picked {
		ring[j] = int(math.Hypot(float64(across[i]), float64(down[i])) * rings / (1.5 * math.Pi))
	}
	fit := spectrumFit{measured: l.measured, signal: make([]float32, len(ring)), noise: gathered(l.roughness, l.picked)}
	shape, power := gathered(l.shapes[2], l.picked), make([]float32, rings)
	for _, family := range lenses {
		best, least := 0.0, math.Inf(1)
		for size := 1 / math.Sqrt(family.reach); family.reach*size <= float64(radius); size *= step {
			for i := range power {
				gain := family.transfer((float64(i) + 0.5) * 1.5 * math.Pi / rings * size)
				power[i] = float32(gain*gain + 1e-12)
			}
			vec.Mul(fit.signal, shape, gathered(power, ring))
			if _, _, deviance := fit.solve(); deviance < least {
				best, least = size, deviance
			}
		}
		if best > 0 {
			kernels = append(kernels, family.kernel(best))
		}
	}
	return kernels
}
