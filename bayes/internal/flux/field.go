package flux

import (
	"math"
	"math/rand/v2"

	"github.com/retrodict/retrodict/internal/kernel/fft"
	"github.com/retrodict/retrodict/internal/kernel/vec"
)

// quadrants is the number of maps that fit into the periodic grid on which the field is embedded.
const quadrants = 4

// field draws the prior's field, with a variance of 1, on the cells, and multiplies by their correlation.
type field struct {
	grid        *grid
	plan        *fft.Plan
	image       []float32
	work        fft.Spectrum
	power, root []float32
	// memory is the correlation, from one step to the next, of the part that changes.
	memory float32
}

func newField(g *grid, l lengths) *field {
	plan := fft.New(fft.Size(2*g.cols), fft.Size(2*g.rows))
	f := &field{
		grid: g, plan: plan, image: make([]float32, plan.Width*plan.Height), work: plan.NewSpectrum(),
		root: make([]float32, plan.Bins()), memory: float32(math.Exp(-1 / l.duration(g))),
	}
	length := l.length(g)
	for k := range f.image {
		y, x := k/plan.Width, k%plan.Width
		distance := math.Sqrt(square(g.aspect*float64(min(x, plan.Width-x))) + square(float64(min(y, plan.Height-y))))
		const forgotten = 20 // lengths, beyond which single precision would slow down on subnormal numbers
		f.image[k] = float32(math.Exp(-min(distance/length, forgotten)))
	}
	spectrum := plan.NewSpectrum()
	plan.Forward(spectrum, f.image)
	f.power = spectrum.Re
	for k, power := range f.power {
		f.root[k] = vec.Sqrt(max(0, power))
	}
	return f
}

// filter multiplies the image's spectrum by gain.
func (f *field) filter(gain []float32) {
	f.plan.Through(f.image, f.image, f.work, func(part fft.Spectrum, from int) { part.Filter(gain[from:], part) })
}

// row returns a row of the map in one quadrant of the image.
func (f *field) row(quadrant, y int) []float32 {
	return f.image[(quadrant/2*f.plan.Height/2+y)*f.plan.Width+quadrant%2*f.plan.Width/2:][:f.grid.cols]
}

// drawMaps sets the map that starts at the given cell, in each of the fields, to keep times the map before it plus fresh times a new one.
func (f *field) drawMaps(fields *[quadrants][]float32, rng *rand.Rand, cell int, keep, fresh float32) {
	// The filter sums many of them, so uniform numbers serve as well as normal ones.
	const unit = 2 * 1.7320508 / (1 << 16)
	for k := 0; k < len(f.image); k += 4 {
		bits, four := rng.Uint64(), f.image[k:k+4]
		four[0], four[1], four[2], four[3] = float32(int16(bits)), float32(int16(bits>>16)), float32(int16(bits>>32)), float32(int16(bits>>48))
	}
	vec.Shift(f.image, 0.5, f.image)
	f.filter(f.root)
	for quadrant, values := range fields {
		for y := range f.grid.rows {
			at := cell + y*f.grid.cols
			row := values[at:][:f.grid.cols]
			if vec.Scale(row, unit*fresh, f.row(quadrant, y)); keep > 0 {
				vec.Axpy(row, keep, values[at-f.grid.mapSize():])
			}
		}
	}
}

// draw sets four draws of the field, one from each quadrant. steady is work space of a map's size for each.
func (f *field) draw(fields, steady *[quadrants][]float32, rng *rand.Rand) {
	g, changing := f.grid, vec.Sqrt(1-steadyShare)
	for start := 0; start < g.size(); start += g.layerSize() {
		if g.steps == 1 {
			f.drawMaps(fields, rng, start, 0, 1)
			continue
		}
		f.drawMaps(fields, rng, start, 0, changing)
		for step := 1; step < g.steps; step++ {
			f.drawMaps(fields, rng, start+step*g.mapSize(), f.memory, changing*vec.Sqrt(1-f.memory*f.memory))
		}
		f.drawMaps(steady, rng, 0, 0, vec.Sqrt(steadyShare))
		for quadrant, values := range fields {
			for step := range g.steps {
				vec.Axpy(values[start+step*g.mapSize():][:g.mapSize()], 1, steady[quadrant])
			}
		}
	}
}

// correlate sets dst to the cells' correlation matrix times src, which it overwrites.
func (f *field) correlate(dst, src []float32) {
	g := f.grid
	size := g.mapSize()
	for start := 0; start < len(src); start += size {
		clear(f.image)
		for y := range g.rows {
			copy(f.row(0, y), src[start+y*g.cols:])
		}
		f.filter(f.power)
		for y := range g.rows {
			copy(src[start+y*g.cols:], f.row(0, y))
		}
	}
	copy(dst, src)
	if g.steps == 1 {
		return
	}
	running, total := make([]float32, size), make([]float32, size)
	for start := 0; start < len(src); start += g.layerSize() {
		at := func(values []float32, step int) []float32 { return values[start+step*size:][:size] }
		copy(total, at(src, 0))
		for step := 1; step < g.steps; step++ {
			vec.Axpy(at(dst, step), f.memory, at(dst, step-1))
			vec.Axpy(total, 1, at(src, step))
		}
		clear(running)
		for step := g.steps - 1; step >= 0; step-- {
			vec.Axpy(at(dst, step), 1, running)
			vec.Combine(at(dst, step), 1-steadyShare, at(dst, step), steadyShare, total)
			vec.Combine(running, f.memory, running, f.memory, at(src, step))
		}
	}
}
