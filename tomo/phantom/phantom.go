// Package phantom draws objects made of ellipses, and gives their exact sinograms.
package phantom

import (
	"math"
	"math/rand/v2"

	"github.com/retrodict/retrodict/internal/kernel/vec"
	"github.com/retrodict/retrodict/linop"
)

// oversampling is the number of points, along each side, over which a pixel or a reading is averaged.
const oversampling = 4

// Ellipse adds Density inside it. Its centre (X, Y) and its half-axes A and B are in units of half the image's width.
type Ellipse struct {
	Density, X, Y, A, B float64
	// Turn is the angle from x to the axis A, in radians.
	Turn float64
}

// Phantom is a sum of ellipses.
type Phantom []Ellipse

// Head returns a dense shell around soft matter, with random inclusions of many sizes and contrasts.
func Head(seed uint64) Phantom {
	rng := rand.New(rand.NewPCG(seed, 0))
	between := func(low, high float64) float64 { return low + (high-low)*rng.Float64() }
	p := Phantom{{Density: 1, A: 0.75, B: 0.9}, {Density: -0.6, Y: -0.01, A: 0.69, B: 0.83}}
	for i := range 12 {
		sin, cos := math.Sincos(float64(i) * 2.4) // The golden angle spreads them evenly.
		reach, size := 0.16*math.Sqrt(float64(i)), 0.2/(1+0.45*float64(i))
		density := between(0.1, 0.35)
		if i%3 == 0 {
			density /= -2
		}
		p = append(p, Ellipse{density, reach * cos, 1.2 * reach * sin, size * between(0.7, 1.4), size * between(0.7, 1.4), between(0, math.Pi)})
	}
	return p
}

// Image returns the mean density in each pixel, row by row.
func (p Phantom) Image(size int) []float32 {
	image, fine := make([]float32, size*size), size*oversampling
	for _, e := range p {
		sin, cos := math.Sincos(e.Turn)
		for row := range fine {
			for column := range fine {
				x, y := float64(2*column+1)/float64(fine)-1-e.X, 1-float64(2*row+1)/float64(fine)-e.Y
				if u, v := (x*cos+y*sin)/e.A, (y*cos-x*sin)/e.B; u*u+v*v <= 1 {
					image[row/oversampling*size+column/oversampling] += float32(e.Density / (oversampling * oversampling))
				}
			}
		}
	}
	return image
}

// Sinogram returns the line integrals, averaged over each detector pixel, with one row a view.
func (p Phantom) Sinogram(g linop.Geometry) []float32 {
	sinogram, unit := make([]float32, len(g.Angles)*g.Detectors), float64(g.Size)*g.Pixel/2
	for view, angle := range g.Angles {
		for k := range g.Detectors * oversampling {
			column := (float64(k)+0.5)/oversampling - 0.5
			fan := g.FanAngle(column)
			s := (column - g.Axis()) * g.PitchAtAxis() * math.Cos(fan)
			sinogram[view*g.Detectors+k/oversampling] += float32(p.integral(angle-fan, s/unit) * unit / oversampling)
		}
	}
	return sinogram
}

// integral is taken along the line x·cos θ + y·sin θ = s.
func (p Phantom) integral(theta, s float64) (sum float64) {
	sin, cos := math.Sincos(theta)
	for _, e := range p {
		across, along := math.Sincos(theta - e.Turn)
		reach, offset := e.A*e.A*along*along+e.B*e.B*across*across, s-e.X*cos-e.Y*sin
		sum += 2 * e.Density * e.A * e.B / reach * math.Sqrt(max(0, reach-offset*offset))
	}
	return sum
}

// Noisy returns a sinogram with Gaussian noise, whose deviation is a share of the readings' root mean square.
func Noisy(sinogram []float32, share float64, seed uint64) []float32 {
	rng, noisy := rand.New(rand.NewPCG(seed, 1)), make([]float32, len(sinogram))
	deviation := share * math.Sqrt(vec.Dot(sinogram, sinogram)/float64(len(sinogram)))
	for i, v := range sinogram {
		noisy[i] = v + float32(deviation*rng.NormFloat64())
	}
	return noisy
}
