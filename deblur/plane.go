package deblur

import (
	"iter"
	"math"
	"slices"

	"github.com/retrodict/retrodict/internal/kernel/finite"
	"github.com/retrodict/retrodict/internal/kernel/vec"
)

// plane is one channel of an image, or a kernel, row by row.
type plane struct {
	w, h int
	pix  []float32
}

func newPlane(w, h int) plane { return plane{w, h, make([]float32, w*h)} }

func filled(w, h int, value float32) plane {
	p := newPlane(w, h)
	vec.Fill(p.pix, value)
	return p
}

func (p plane) row(y int) []float32 { return p.pix[y*p.w : (y+1)*p.w] }

func (p plane) clone() plane { return plane{p.w, p.h, slices.Clone(p.pix)} }

// paste copies src so that its corner lies at (x, y), as far as it fits.
func (p plane) paste(src plane, x, y int) {
	if x >= p.w || -x >= src.w {
		return
	}
	for row := max(0, y); row < min(p.h, y+src.h); row++ {
		copy(p.row(row)[max(0, x):], src.row(row - y)[max(0, -x):])
	}
}

// crop returns the part with its corner at (x, y). It is zero outside p.
func (p plane) crop(x, y, w, h int) plane {
	part := newPlane(w, h)
	part.paste(p, -x, -y)
	return part
}

func (p plane) transposed() plane {
	const band = 16 // rows at a time, which fill whole cache lines of the result
	t := newPlane(p.h, p.w)
	for top := 0; top < p.h; top += band {
		for x := range p.w {
			out := t.row(x)[top:min(top+band, p.h)]
			for i := range out {
				out[i] = p.pix[(top+i)*p.w+x]
			}
		}
	}
	return t
}

// resampled returns p magnified by scale about its middle, on a grid of the given size.
func (p plane) resampled(w, h int, scale float64) plane {
	return p.resampledRows(h, scale).transposed().resampledRows(w, scale).transposed()
}

func (p plane) resampledRows(h int, scale float64) plane {
	out, stretch := newPlane(p.w, h), max(1, 1/scale)
	for y := range h {
		at, total := (float64(y)-float64(h-1)/2)/scale+float64(p.h-1)/2, 0.0
		for j := int(math.Ceil(at - 2*stretch)); float64(j) < at+2*stretch; j++ {
			weight := catmullRom(math.Abs(float64(j)-at) / stretch)
			vec.Axpy(out.row(y), float32(weight), p.row(min(max(j, 0), p.h-1)))
			total += weight
		}
		vec.Scale(out.row(y), float32(1/total), out.row(y))
	}
	return out
}

func catmullRom(t float64) float64 {
	if t < 1 {
		return (1.5*t-2.5)*t*t + 1
	}
	return ((2.5-t/2)*t-4)*t + 2
}

// soften filters p in place with (¼, ½, ¼) along both axes. Rows run on into each other.
func (p plane) soften(times int) { p.softenWith(make([]float32, len(p.pix)), times) }

// softenWith is [plane.soften] with given work space.
func (p plane) softenWith(spare []float32, times int) {
	n := len(p.pix)
	for range times {
		for _, step := range [...]int{1, p.w} {
			if n > 2*step {
				copy(spare, p.pix)
				threeTaps(p.pix[step:n-step], spare, spare[step:], spare[2*step:])
			}
		}
	}
}

// pooled returns a smooth local mean of p, over about side × side pixels.
func (p plane) pooled(side float64) plane {
	return p.resampled(max(1, int(float64(p.w)/side)), max(1, int(float64(p.h)/side)), 1/side).resampled(p.w, p.h, side)
}

// bridge fills the rim around the w × h part at (x, y) with ramps from each border to the opposite
// one, so that the plane wraps around without a jump.
func (p plane) bridge(x, y, w, h int) {
	for j := y; j < y+h; j++ {
		row := p.row(j)
		for i := range p.w - w {
			t := float32(i+1) / float32(p.w-w+1)
			row[(x+w+i)%p.w] = (1-t)*row[x+w-1] + t*row[x]
		}
	}
	for j := range p.h - h {
		t := float32(j+1) / float32(p.h-h+1)
		vec.Combine(p.row((y+h+j)%p.h), 1-t, p.row(y+h-1), t, p.row(y))
	}
}

// sampleSize is how many values a quantile is taken from.
const sampleSize = 4000

// spread yields up to count indices below n, evenly. Steps of the golden ratio never fall in with the rows.
func spread(n, count int) iter.Seq[int] {
	return func(yield func(int) bool) {
		for i := range min(n, count) {
			if n > count {
				_, fraction := math.Modf(float64(i) * math.Phi)
				i = int(fraction * float64(n))
			}
			if !yield(i) {
				return
			}
		}
	}
}

// sample returns a few thousand of the finite values, sorted.
func sample(values []float32) []float32 { return sampleOf(values, sampleSize) }

func sampleOf(values []float32, count int) (picked []float32) {
	for i := range spread(len(values), count) {
		if finite.Is(values[i]) {
			picked = append(picked, values[i])
		}
	}
	slices.Sort(picked)
	return picked
}
