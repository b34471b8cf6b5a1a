package locate

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/retrodict/retrodict/internal/order"
)

// A shape is what a leap changes of a source with one pulse: column, row, middle and length.
type shape [4]float64

func (s *source) shape() shape {
	return shape{s.column, s.row, s.pulses[0].middle, s.pulses[0].logLength}
}

func (s *source) setShape(to shape) {
	s.column, s.row, s.pulses[0].middle, s.pulses[0].logLength = to[0], to[1], to[2], to[3]
}

// A cloud is a kernel estimate of a source's posterior. Proposals from it leap between modes, which short steps
// never cross, and so give each its right weight.
type cloud struct {
	// centres holds each axis of them, in units of the kernel's widths.
	centres [len(shape{})][]float32
	widths  shape
}

// kernelWidth is in interquartile ranges. It is narrower than the usual rule's, since the posterior is a thin ridge.
const kernelWidth = 0.2

// newCloud returns nil if too few of the particles have one pulse, or they do not differ.
func newCloud(particles []particle, k int) *cloud {
	var shapes []shape
	for i := range particles {
		if s := &particles[i].sources[k]; s.count == 1 {
			shapes = append(shapes, s.shape())
		}
	}
	c, values := &cloud{}, make([]float64, len(shapes))
	for axis := 0; len(values) > 0 && axis < len(c.widths); axis++ {
		for i := range values {
			values[i] = shapes[i][axis]
		}
		c.widths[axis] = kernelWidth * (order.Quantile(values, 0.75) - order.Quantile(values, 0.25))
		for i := range values {
			c.centres[axis] = append(c.centres[axis], float32(shapes[i][axis]/c.widths[axis]))
		}
	}
	if slices.Min(c.widths[:]) <= 0 {
		return nil
	}
	return c
}

// The kernel is Student's with four degrees of freedom, so that a chain far from every centre can still leap.

func (c *cloud) draw(rng *rand.Rand) (drawn shape) {
	centre, stretch := rng.IntN(len(c.centres[0])), math.Sqrt(2/(rng.ExpFloat64()+rng.ExpFloat64()))
	for axis := range drawn {
		drawn[axis] = (float64(c.centres[axis][centre]) + stretch*rng.NormFloat64()) * c.widths[axis]
	}
	return drawn
}

func (c *cloud) density(at shape) float64 {
	on := func(axis int) float32 { return float32(at[axis] / c.widths[axis]) }
	return kernels(c.centres[0], c.centres[1], c.centres[2], c.centres[3], on(0), on(1), on(2), on(3))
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
