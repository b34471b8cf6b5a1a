package deblur

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/retrodict/retrodict/dataset"
	"github.com/retrodict/retrodict/internal/kernel/vec"
	"github.com/retrodict/retrodict/linop"
)

// Simulation is a photograph whose truth is known.
type Simulation struct {
	Sharp, Blurred *dataset.Picture
	Kernel         Kernel
}

// Simulate draws a town at dusk and photographs it in 8-bit colour with a shaking camera, whose trail
// is about shake pixels long. The lamps saturate, the sensor is noisy, and one pixel in 2,000 is stuck.
// Sizes are raised to at least 32 × 32, and shake is cut to the range from 1 to a quarter of the shorter side.
func Simulate(width, height, shake int, seed uint64) Simulation {
	width, height = max(width, smallestSide), max(height, smallestSide)
	rng := rand.New(rand.NewPCG(seed, 6))
	kernel := drawShake(rng, min(max(shake, 1), width/4, height/4))
	blur := linop.NewConvolution(width+kernel.w, height+kernel.h)
	blur.SetKernel(kernel.pix, kernel.w)
	s := Simulation{
		Sharp: dataset.NewPicture(width, height, 3, dataset.Depth8), Blurred: dataset.NewPicture(width, height, 3, dataset.Depth8),
		Kernel: Kernel{kernel.w, kernel.h, kernel.pix},
	}
	const noise = 0.004
	for channel, scene := range drawTown(rng, blur.Width, blur.Height) {
		vec.Clamp(s.Sharp.Planes[channel], scene.crop(kernel.w/2, kernel.h/2, width, height).pix, 0, 1)
		blur.Apply(scene.pix, scene.pix)
		for i, v := range scene.crop(kernel.w/2, kernel.h/2, width, height).pix {
			s.Blurred.Planes[channel][i] = float32(math.Round(255*min(1, max(0, float64(v)+noise*rng.NormFloat64())))) / 255
		}
	}
	for range width * height / 2000 {
		s.Blurred.Planes[rng.IntN(3)][rng.IntN(width*height)] = float32(rng.IntN(2))
	}
	return s
}

// drawShake returns the trail of a point that moves with inertia under random pushes.
func drawShake(rng *rand.Rand, length int) plane {
	const steps = 600
	xs, ys := make([]float64, steps), make([]float64, steps)
	vx, vy := rng.NormFloat64(), rng.NormFloat64()
	for i := 1; i < steps; i++ {
		vx, vy = 0.995*vx+0.1*rng.NormFloat64()-1e-4*xs[i-1], 0.995*vy+0.1*rng.NormFloat64()-1e-4*ys[i-1]
		xs[i], ys[i] = xs[i-1]+vx, ys[i-1]+vy
	}
	scale := float64(length) / max(slices.Max(xs)-slices.Min(xs), slices.Max(ys)-slices.Min(ys))
	for i := range xs {
		xs[i], ys[i] = scale*xs[i], scale*ys[i]
	}
	return traced(xs, ys, length)
}

type colour [3]float32

// painting is a scene in red, green and blue.
type painting [3]plane

// shape paints a box with rounded corners, turned about its middle, with the soft edge that a lens gives.
func (p painting) shape(x, y, halfW, halfH, corner, turn float64, c colour) {
	const edge = 1.5 // pixels
	sin, cos := math.Sincos(turn)
	reachX, reachY := math.Abs(cos*halfW)+math.Abs(sin*halfH)+edge, math.Abs(sin*halfW)+math.Abs(cos*halfH)+edge
	for j := max(0, int(y-reachY)); j < min(p[0].h, int(y+reachY)+1); j++ {
		for i := max(0, int(x-reachX)); i < min(p[0].w, int(x+reachX)+1); i++ {
			dx, dy := float64(i)-x, float64(j)-y
			u, v := math.Abs(cos*dx+sin*dy)-halfW+corner, math.Abs(cos*dy-sin*dx)-halfH+corner
			outside := max(u, v)
			if u > 0 && v > 0 {
				outside = math.Hypot(u, v)
			}
			cover := float32(min(1, max(0, 0.5-(outside-corner)/edge)))
			for channel, value := range c {
				pixel := &p[channel].row(j)[i]
				*pixel += cover * (value - *pixel)
			}
		}
	}
}

func (p painting) disc(x, y, radius float64, c colour) { p.shape(x, y, radius, radius, radius, 0, c) }

// drawTown paints streets of houses one below the other, as on a hillside.
func drawTown(rng *rand.Rand, w, h int) painting {
	p := painting{newPlane(w, h), newPlane(w, h), newPlane(w, h)}
	for y := range h {
		t := min(1, 3*float32(y)/float32(h))
		for channel, value := range (colour{0.2 + 0.6*t, 0.3 + 0.25*t, 0.6 - 0.2*t}) {
			vec.Fill(p[channel].row(y), value)
		}
	}
	between := func(low, high float64) float64 { return low + (high-low)*rng.Float64() }
	near := func(c colour, spread float64) colour {
		shade := between(1-spread, 1+spread)
		for i := range c {
			c[i] *= float32(shade * between(0.8, 1.2))
		}
		return c
	}
	unit := min(float64(min(w, h))/14, 64) // half the width of a house
	p.disc(0.8*float64(w), 1.3*unit, 0.7*unit, colour{0.95, 0.93, 0.8})
	for street := 4.5 * unit; street < float64(h)+2*unit; street += 2.6 * unit {
		for x := between(0, unit); x < float64(w)+unit; x += between(1.8, 2.8) * unit {
			half, y := between(0.7, 1.1)*unit, street+between(-0.6, 0.6)*unit
			p.shape(x, y-half, 0.75*half, 0.75*half, 0, math.Pi/4, near(colour{0.35, 0.14, 0.1}, 0.5))
			p.shape(x, y+2*half, half, 3*half, 0, 0, near(colour{0.5, 0.45, 0.4}, 0.45))
			for pane := range 6 {
				glass := [...]colour{{0.06, 0.08, 0.12}, {0.8, 0.7, 0.35}}[rng.IntN(3)/2]
				p.shape(x+0.6*half*float64(pane%3-1), y+0.8*half*(float64(pane/3)-0.6), 0.15*half, 0.23*half, 0, 0, near(glass, 0.1))
			}
			for range 25 * rng.IntN(2) { // a tree
				p.disc(x-half+0.3*unit*rng.NormFloat64(), y+half+0.3*unit*rng.NormFloat64(), between(0.08, 0.25)*unit, near(colour{0.12, 0.28, 0.12}, 0.7))
			}
			if rng.IntN(5) == 0 {
				p.disc(x, y-1.3*half, 0.12*unit, colour{5, 4.5, 3})
			}
		}
	}
	return p
}

// PSNR returns the peak signal-to-noise ratio of a picture against the truth, in decibels, for a peak
// of 1. A blind estimate fixes the scene only up to a shift, so the best one of up to reach whole
// pixels counts, and a border that wide is left out. It is NaN if the pictures differ in size or
// channels, or are too small for that border.
func PSNR(picture, truth *dataset.Picture, reach int) float64 {
	w, h := truth.Width-2*reach, truth.Height-2*reach
	if picture.Check() != nil || truth.Check() != nil || reach < 0 || w < 1 || h < 1 ||
		picture.Width != truth.Width || picture.Height != truth.Height || len(picture.Planes) != len(truth.Planes) {
		return math.NaN()
	}
	least, gap := math.Inf(1), make([]float32, w)
	for dy := range 2*reach + 1 {
		for dx := range 2*reach + 1 {
			sum := 0.0
			for channel, samples := range picture.Planes {
				for y := range h {
					vec.Clamp(gap, samples[(y+dy)*truth.Width+dx:], 0, 1)
					vec.Sub(gap, gap, truth.Planes[channel][(y+reach)*truth.Width+reach:])
					sum += vec.Dot(gap, gap)
				}
			}
			least = min(least, sum)
		}
	}
	return 10 * math.Log10(float64(w*h*len(truth.Planes))/least)
}
