package locate

import (
	"math"
	"math/rand/v2"

	"github.com/retrodict/retrodict/internal/order"
)

// A shape is what a leap changes of a source with one pulse: column, row, middle, length and sharpness.
type shape [5]float64

func (s *source) shape() shape {
	return shape{s.column, s.row, s.pulses[0].middle, s.pulses[0].logLength, s.sharpness}
}

func (s *source) setShape(to shape) {
	s.column, s.row, s.pulses[0].middle, s.pulses[0].logLength, s.sharpness = to[0], to[1], to[2], to[3], to[4]
}

// A cloud is a kernel estimate of a source's posterior. Proposals from it leap between modes, which short steps
// never cross, and so give each its right weight.
type cloud struct {
	// centres are in units of the kernel's widths.
	centres []shape
	widths  shape
}

// kernelWidth is in interquartile ranges. It is narrower than the usual rule's, since the posterior is a thin ridge.
const kernelWidth = 0.2

// newCloud returns nil if too few of the particles have one pulse, or they do not differ.
func newCloud(particles []particle, k int) *cloud {
	c := &cloud{}
	for i := range particles {
		if s := &particles[i].sources[k]; s.count == 1 {
			c.centres = append(c.centres, s.shape())
		}
	}
	values := make([]float64, len(c.centres))
	for axis := 0; len(values) > 0 && axis < len(c.widths); axis++ {
		for i := range values {
			values[i] = c.centres[i][axis]
		}
		c.widths[axis] = kernelWidth * (order.Quantile(values, 0.75) - order.Quantile(values, 0.25))
		for i := range values {
			c.centres[i][axis] /= c.widths[axis]
		}
	}
	if min(c.widths[0], c.widths[1], c.widths[2], c.widths[3], c.widths[4]) <= 0 {
		return nil
	}
	return c
}

// The kernel is Student's with three degrees of freedom, so that a chain far from every centre can still leap.

func (c *cloud) draw(rng *rand.Rand) shape {
	normal := rng.NormFloat64()
	drawn, stretch := c.centres[rng.IntN(len(c.centres))], 1/math.Sqrt((normal*normal+2*rng.ExpFloat64())/3)
	for axis := range drawn {
		drawn[axis] = (drawn[axis] + stretch*rng.NormFloat64()) * c.widths[axis]
	}
	return drawn
}

func (c *cloud) density(at shape) (sum float64) {
	for axis := range at {
		at[axis] /= c.widths[axis]
	}
	for i := range c.centres {
		centre := &c.centres[i]
		u, v, w, x, y := at[0]-centre[0], at[1]-centre[1], at[2]-centre[2], at[3]-centre[3], at[4]-centre[4]
		t := 3 + u*u + v*v + w*w + x*x + y*y
		t *= t
		sum += 1 / (t * t)
	}
	return sum
}

func (c *chain) leap(k int) {
	s, cloud := c.particle.sources[k], c.clouds[k]
	if cloud == nil || s.count > 1 {
		return
	}
	from, to := s.shape(), cloud.draw(c.rng)
	if s.setShape(to); s.column >= -0.5 && s.column < float64(len(c.X))-0.5 {
		c.try(k, s, math.Log(cloud.density(from)/cloud.density(to)), false)
	}
}
