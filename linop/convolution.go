package linop

import "github.com/retrodict/retrodict/internal/kernel/fft"

// Convolution blurs an image, stored row by row, with wrap-around at its borders. To leave the borders
// unobserved instead, make the image larger than the data by the kernel's size, and give the rim no
// weight. A Convolution holds work space, so each goroutine needs its own.
type Convolution struct {
	// Width and Height are the image's.
	Width, Height int

	plan           *fft.Plan
	transfer, work fft.Spectrum
	spread         []float32
}

// NewConvolution returns the identity on images of at least the given size, which is rounded up to
// one that transforms quickly.
func NewConvolution(width, height int) *Convolution {
	plan := fft.New(fft.Size(width), fft.Size(height))
	c := &Convolution{
		Width: plan.Width, Height: plan.Height,
		plan: plan, transfer: plan.NewSpectrum(), work: plan.NewSpectrum(), spread: make([]float32, plan.Width*plan.Height),
	}
	c.SetKernel([]float32{1}, 1)
	return c
}

// SetKernel sets the taps, stored in rows of the given width. The centre is the tap in column
// width/2 of row height/2, rounded down.
func (c *Convolution) SetKernel(taps []float32, width int) {
	clear(c.spread)
	wrap := func(i, n int) int { return (i%n + n) % n }
	for y, height := 0, len(taps)/width; y < height; y++ {
		row := c.spread[wrap(y-height/2, c.Height)*c.Width:]
		for x, tap := range taps[y*width : (y+1)*width] {
			row[wrap(x-width/2, c.Width)] += tap
		}
	}
	c.plan.Forward(c.transfer, c.spread)
}

// Dims returns the number of pixels, twice.
func (c *Convolution) Dims() (rows, cols int) { return len(c.spread), len(c.spread) }

// Apply sets dst to x convolved with the kernel. dst may be x.
func (c *Convolution) Apply(dst, x []float32) {
	c.plan.Through(dst, x, c.work, func(part fft.Spectrum, from int) { part.Mul(part, c.transfer.From(from)) })
}

// Adjoint sets dst to y correlated with the kernel. dst may be y.
func (c *Convolution) Adjoint(dst, y []float32) {
	c.plan.Through(dst, y, c.work, func(part fft.Spectrum, from int) { part.MulConj(part, c.transfer.From(from)) })
}

// Fourier returns the transform that diagonalises the operator, and the diagonal. It serves this
// module's preconditioners.
func (c *Convolution) Fourier() (*fft.Plan, fft.Spectrum) { return c.plan, c.transfer }
