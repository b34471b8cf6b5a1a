package deblur

import (
	"math"
	"slices"

	"github.com/retrodict/retrodict/internal/kernel/fft"
	"github.com/retrodict/retrodict/internal/kernel/vec"
	"github.com/retrodict/retrodict/linop"
)

// growth is how many taps the kernel may reach beyond its support in one round.
const growth = 3

// fit returns the non-negative kernel, not yet scaled, that best turns the sketch into the picture.
// The errors are measured on first and second differences, where the sketch is most nearly right.
func (l *level) fit(kernel plane, cost float64) plane {
	rx, ry := min(l.radius, kernel.w/2+growth), min(l.radius, kernel.h/2+growth)
	pixels := float64(len(l.work))
	emphasis := l.emphasis

	l.spectrum.MulConj(l.data, l.sketch)
	l.spectrum.Filter(emphasis, l.spectrum)
	target := l.lags(rx, ry)

	// ⟨|U|²⟩ is the sketch's power, its posterior variance, and a term that keeps noise and texture from
	// breaking the kernel into dots.
	const stiffness = 0.6 // of the Gaussian prior that stands in for the sketch's
	expectPower(l.spectrum.Re, l.sketch.Re, l.sketch.Im, emphasis, l.optics, l.power, l.roughness,
		float32(l.covariance*cost*pixels), stiffness, float32((2*l.variance+l.smoothness*cost)*pixels))
	clear(l.spectrum.Im)
	gram := l.lags(2*rx, 2*ry)
	diagonal := gram.pix[len(gram.pix)/2]
	if !(diagonal > 1e-6) { // The picture is flat.
		return identity()
	}

	kernel = framed(kernel, rx, ry)
	if l.significance > 0 {
		// Relevance determination: a tap pays a penalty of some standard errors, which fades as it and
		// its neighbours stand clear of the noise.
		vec.Mul(l.work, l.residual.pix, l.noise.Weights)
		l.plan.Forward(l.spectrum, l.work)
		deviation := float32(math.Sqrt(scatter(l.shares, emphasis, l.sketch.Re, l.sketch.Im, l.spectrum.Re, l.spectrum.Im)/pixels)) + 1e-20
		near := kernel.clone()
		near.soften(1)
		for i, tap := range near.pix {
			target.pix[i] -= float32(l.significance) * deviation / (1 + tap*diagonal/(2*deviation))
		}
	}
	return l.taps.solve(gram, target, kernel)
}

// lags transforms the work spectrum back, and returns the part around the origin.
func (l *level) lags(rx, ry int) plane {
	l.plan.Inverse(l.work, l.spectrum)
	whole, part := l.asPlane(l.work), newPlane(2*rx+1, 2*ry+1)
	wrap := func(i, n int) int { return (i%n + n) % n }
	for y := range part.h {
		from, to := whole.row(wrap(y-ry, whole.h)), part.row(y)
		for x := 0; x < part.w; {
			x += copy(to[x:], from[wrap(x-rx, whole.w):])
		}
	}
	return part
}

// tapSolver minimises ½hᵀAh − bᵀh over h ≥ 0, where A is a convolution, by accelerated projected
// gradients. Its transforms are only twice as wide as the kernel.
type tapSolver struct{ product *linop.Convolution }

func (s *tapSolver) solve(gram, target, start plane) plane {
	if s.product == nil || s.product.Width != fft.Size(gram.w) || s.product.Height != fft.Size(gram.h) {
		s.product = linop.NewConvolution(gram.w, gram.h)
	}
	s.product.SetKernel(gram.pix, gram.w)
	_, eigenvalues := s.product.Fourier()
	padded := func(p plane) plane { return p.crop(0, 0, s.product.Width, s.product.Height) }
	taps, ahead, product, b := padded(start), padded(start), padded(start), padded(target)
	// The step is 0 in the padding, which so stays empty.
	step := padded(filled(start.w, start.h, 1/slices.Max(eigenvalues.Re)))
	const steps = 25
	for i := range steps {
		s.product.Apply(product.pix, ahead.pix)
		descend(taps.pix, ahead.pix, product.pix, b.pix, step.pix, float32(i)/float32(i+3))
	}
	return taps.crop(0, 0, start.w, start.h)
}
