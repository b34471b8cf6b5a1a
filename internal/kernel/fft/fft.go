// Package fft is the two-dimensional Fourier transform of real float32 images.
//
// Columns are transformed 16 at a time, with the even rows as real parts and the odd rows as
// imaginary parts. The half spectrum is then transposed into strips of 16 vertical frequencies, each
// of which is transformed along the rows while it stays in the cache.
package fft

import (
	"math"
	"math/cmplx"

	"github.com/retrodict/retrodict/internal/kernel/simd"
)

// Size returns the least width or height that is at least n and that a [Plan] takes.
func Size(n int) int {
	for n = max(lanes, (n+7)&^7); ; n += 8 {
		if _, ok := factor(n); ok {
			return n
		}
	}
}

// Plan transforms images of one size, stored row by row. It holds work space, so each goroutine
// needs its own.
type Plan struct {
	Width, Height int

	across, down     line
	strips           int
	untangle, tangle mixture
	packed, half     Spectrum // one strip of columns, before and after untangling
}

// mixture is the table of a mix kernel.
type mixture struct {
	sources [][2]int32
	factors [][4]float32
}

func (m *mixture) add(p, q int, a, b complex128) {
	m.sources = append(m.sources, [2]int32{int32(p * lanes), int32(q * lanes)})
	m.factors = append(m.factors, [4]float32{float32(real(a)), float32(imag(a)), float32(real(b)), float32(imag(b))})
}

// New returns a plan. The width and the height must come from [Size].
func New(width, height int) *Plan {
	n := height / 2
	p := &Plan{Width: width, Height: height, across: newLine(width), down: newLine(n), strips: n/lanes + 1}
	p.packed, p.half = newSpectrum(n*lanes), newSpectrum(p.strips*lanes*lanes)
	place := make([]int, n)
	for at, k := range p.down.frequency {
		place[k] = at
	}
	factors := func(k int) (a, b complex128) {
		turn := 1i * cmplx.Rect(1, -math.Pi*float64(k)/float64(n))
		return (1 - turn) / 2, (1 + turn) / 2
	}
	for k := range p.strips * lanes {
		a, b := factors(k)
		if k > n {
			a, b = 0, 0
		}
		p.untangle.add(place[k%n], place[(n-k%n)%n], a, b)
	}
	scale := complex(1/float64(n*width), 0)
	for _, k := range p.down.frequency {
		a, b := factors(k)
		p.tangle.add(k, n-k, scale*cmplx.Conj(a), scale*cmplx.Conj(b))
	}
	return p
}

// Forward sets dst to the transform of image.
func (p *Plan) Forward(dst Spectrum, image []float32) {
	k := p.check(dst, image)
	p.forwardColumns(k, dst, image)
	p.eachStrip(dst, func(part Spectrum, _ int) { p.across.forward(k, part.Re, part.Im) })
}

// Inverse sets image to the one whose transform is src. It overwrites src.
func (p *Plan) Inverse(image []float32, src Spectrum) {
	k := p.check(src, image)
	p.eachStrip(src, func(part Spectrum, _ int) { p.across.inverse(k, part.Re, part.Im) })
	p.inverseColumns(k, image, src)
}

// Through transforms src, lets change work on the spectrum, and sets dst, which may be src, to the inverse. The change
// gets the bins part by part, each while it is in the cache, with the place of its first bin.
func (p *Plan) Through(dst, src []float32, work Spectrum, change func(part Spectrum, from int)) {
	p.forwardColumns(p.check(work, src), work, src)
	k := p.check(work, dst)
	p.eachStrip(work, func(part Spectrum, from int) {
		p.across.forward(k, part.Re, part.Im)
		change(part, from)
		p.across.inverse(k, part.Re, part.Im)
	})
	p.inverseColumns(k, dst, work)
}

func (p *Plan) eachStrip(s Spectrum, visit func(part Spectrum, from int)) {
	for at, strip := 0, p.Width*lanes; at < len(s.Re); at += strip {
		visit(Spectrum{s.Re[at : at+strip], s.Im[at : at+strip]}, at)
	}
}

func (p *Plan) forwardColumns(k *kernels, dst Spectrum, image []float32) {
	w, strip := p.Width, p.Width*lanes
	for x := 0; x < w; x += lanes {
		x := min(x, w-lanes) // The last strip may overlap its neighbour.
		k.move(p.packed.Re, image[x:], lanes, 2*w, p.Height/2)
		k.move(p.packed.Im, image[x+w:], lanes, 2*w, p.Height/2)
		p.down.forward(k, p.packed.Re, p.packed.Im)
		k.mix(p.half.Re, p.half.Im, p.packed.Re, p.packed.Im, p.untangle.sources, p.untangle.factors)
		k.transpose(dst.Re[x*lanes:], p.half.Re, strip, lanes*lanes, p.strips)
		k.transpose(dst.Im[x*lanes:], p.half.Im, strip, lanes*lanes, p.strips)
	}
}

func (p *Plan) inverseColumns(k *kernels, image []float32, src Spectrum) {
	w, strip := p.Width, p.Width*lanes
	for x := 0; x < w; x += lanes {
		x := min(x, w-lanes)
		k.transpose(p.half.Re, src.Re[x*lanes:], lanes*lanes, strip, p.strips)
		k.transpose(p.half.Im, src.Im[x*lanes:], lanes*lanes, strip, p.strips)
		k.mix(p.packed.Re, p.packed.Im, p.half.Re, p.half.Im, p.tangle.sources, p.tangle.factors)
		p.down.inverse(k, p.packed.Re, p.packed.Im)
		k.move(image[x:], p.packed.Re, 2*w, lanes, p.Height/2)
		k.move(image[x+w:], p.packed.Im, 2*w, lanes, p.Height/2)
	}
}

// check makes the bounds checks that the assembly leaves out, and returns the kernels to use.
func (p *Plan) check(s Spectrum, image []float32) *kernels {
	if len(image) != p.Width*p.Height || len(s.Re) != p.Bins() || len(s.Im) != p.Bins() {
		panic("fft: the sizes differ from the plan's")
	}
	return families[simd.Active]
}
