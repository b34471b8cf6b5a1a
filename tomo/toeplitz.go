package tomo

import (
	"math"
	"slices"

	"github.com/retrodict/retrodict/internal/kernel/fft"
	"github.com/retrodict/retrodict/internal/kernel/vec"
	"github.com/retrodict/retrodict/linop"
)

// toeplitzViews is the number of views from which a pair of Fourier transforms costs much less than a pair of projections.
const toeplitzViews = 20

// mostExcess is the understatement of the curvature at which exact products take over.
const mostExcess = 3

// toeplitz stands in for AᵀWA while a step is sought. With views all around, AᵀA is nearly a convolution, whose cost does
// not grow with the views. The gradient stays exact, so the approximation changes the path and not where it ends.
type toeplitz struct {
	size     int
	plan     *fft.Plan
	transfer []float32
	// root is the square root of the mean weight of the rays through each pixel, or nil if all are alike.
	root []float32
	// excess is the most that the true curvature has been seen to exceed the convolution's, as a factor.
	excess float64

	// image and projection are those last given to calibrate.
	image, projection []float32

	padded, result []float32
	work           fft.Spectrum
}

// newToeplitz returns nil where exact products are as cheap, or where the views leave out a wedge.
func newToeplitz(g linop.Geometry) *toeplitz {
	if len(g.Angles) < toeplitzViews || !allAround(g) {
		return nil
	}
	n := fft.Size(int(float64(g.Size) * 1.25))
	t := &toeplitz{size: g.Size, plan: fft.New(n, n), excess: 1.1, padded: make([]float32, n*n), result: make([]float32, n*n)}
	t.work, t.transfer = t.plan.NewSpectrum(), make([]float32, t.plan.Bins())
	for _, angle := range g.Angles {
		addRay(t.result, n, g, angle)
	}
	t.plan.Forward(t.work, t.result)
	vec.Clamp(t.transfer, t.work.Re, 0, slices.Max(t.work.Re))
	return t
}

// addRay adds one view's share of the point response of AᵀA to an n × n kernel that is centred on its corner: a line,
// as wide as a pixel's shadow on the detector, and tapered so that its transform stays positive.
func addRay(kernel []float32, n int, g linop.Geometry, angle float64) {
	sin, cos := math.Sincos(angle)
	along, across := n, 1
	if math.Abs(sin) > math.Abs(cos) {
		sin, cos, along, across = cos, sin, 1, n
	}
	pitch := g.PitchAtAxis() / g.Pixel
	// The shadow is the overlap of a pixel and a detector pixel, each met twice.
	variance := (pitch*pitch/(cos*cos) + 1) / 6
	mass := g.Pixel * g.Pixel / pitch / math.Abs(cos)
	for i := 1 - n/2; i < n/2; i++ {
		centre, spread := -float64(i)*sin/cos, variance
		if g.Fan() { // Away from the axis, a fan's rays run at other angles.
			spread += math.Pow(float64(i)*2*math.Pi/float64(len(g.Angles))/2, 2)
		}
		reach, height := 3.5*math.Sqrt(spread), mass/math.Sqrt(2*math.Pi*spread)
		for j := int(math.Ceil(centre - reach)); float64(j) <= centre+reach; j++ {
			gap := float64(j) - centre
			kernel[(i+n)%n*along+(j%n+n)%n*across] += float32(height * math.Exp(-gap*gap/(2*spread)))
		}
	}
}

// apply sets dst to about AᵀWA·u, for weights that are precision times those given to [toeplitz.weigh].
func (t *toeplitz) apply(dst, u []float32, precision float64) {
	n, width := t.size, t.plan.Width
	if t.root != nil {
		vec.Mul(dst, u, t.root)
		u = dst
	}
	for y := range n {
		copy(t.padded[y*width:], u[y*n:][:n])
	}
	t.plan.Through(t.result, t.padded, t.work, func(part fft.Spectrum, from int) { part.Filter(t.transfer[from:], part) })
	for y := range n {
		vec.Scale(dst[y*n:][:n], float32(precision*t.excess), t.result[y*width:])
	}
	if t.root != nil {
		vec.Mul(dst, dst, t.root)
	}
}

// calibrate takes each image that is projected exactly, and holds the change since the last against the convolution. Steps
// that understate the curvature overshoot and grow, so that it is their direction in which the change is measured.
// If the convolution is too far off to be of use, it puts the last image back and returns false.
func (t *toeplitz) calibrate(image, projection, weights, scratch []float32, sigma float64) (usable bool) {
	if t.image != nil {
		vec.Sub(t.image, t.image, image)
		vec.Sub(t.projection, t.projection, projection)
		vec.Mul(t.projection, t.projection, t.projection)
		t.apply(scratch, t.image, 1)
		// A change far below the noise does no harm, and is lost in rounding.
		harmless := sigma * sigma / 400 * float64(len(projection))
		if ratio := vec.Dot(t.projection, weights) / (vec.Dot(scratch, t.image) + harmless); ratio > 1 {
			t.excess *= ratio
		}
		if t.excess > mostExcess {
			vec.Add(image, image, t.image)
			return false
		}
	}
	t.image, t.projection = append(t.image[:0], image...), append(t.projection[:0], projection...)
	return true
}

// weigh takes the relative weights of the readings.
func (t *toeplitz) weigh(projector *linop.Projector, weights, observed []float32) {
	if t.root = nil; slices.Equal(weights, observed) {
		return
	}
	t.root = make([]float32, t.size*t.size)
	rays := t.result[:len(t.root)]
	projector.Adjoint(t.root, weights)
	projector.Adjoint(rays, observed)
	for i, sum := range t.root {
		t.root[i] = vec.Sqrt((max(sum, 0) + 1) / (max(rays[i], 0) + 1))
	}
}
