package deblur

import (
	"math"

	"github.com/retrodict/retrodict/dataset"
	"github.com/retrodict/retrodict/internal/kernel/vec"
	"github.com/retrodict/retrodict/internal/parallel"
)

// cameraGamma turns what a camera stores back into light. It is close to sRGB's curve.
const cameraGamma = 2.2

// white returns the size of the bright samples.
func (s *source) white() float32 { return vec.Abs(s.offset) + s.span }

// linearised returns the source raised to a power, in units of white. At a gamma of 1 it is s itself.
func (s *source) linearised(gamma float64) (*source, error) {
	if gamma == 1 {
		return s, nil
	}
	light, curve := dataset.NewPicture(s.w, s.h, len(s.Planes), s.Depth), newPower(gamma)
	light.Alpha = s.Alpha
	parallel.For(len(s.Planes), func(_, c int) {
		vec.Scale(light.Planes[c], 1/s.white(), s.Planes[c])
		curve.apply(light.Planes[c], light.Planes[c])
	})
	return newSource(light)
}

// encode undoes [source.linearised] in place.
func encode(light []float32, gamma float64, white float32) {
	if gamma != 1 {
		newPower(1/gamma).apply(light, light)
		vec.Scale(light, white, light)
	}
}

// power raises samples to a power, ten times as fast as [math.Pow], from tables for the two parts of a float.
type power struct {
	exponents [256]float32
	mantissas [257]float32
}

func newPower(gamma float64) *power {
	var p power
	for i := range p.mantissas {
		p.mantissas[i] = float32(math.Pow(1+float64(i)/256, gamma))
	}
	for i := 1; i < 255; i++ {
		p.exponents[i] = float32(math.Exp2(gamma * float64(i-127)))
	}
	p.exponents[255] = float32(math.NaN())
	return &p
}

// apply sets dst to |x| raised to the power, with the sign of x. What is not finite becomes NaN.
func (p *power) apply(dst, x []float32) {
	for i, v := range x {
		bits := math.Float32bits(v)
		low, high := p.mantissas[bits>>15&255], p.mantissas[bits>>15&255+1]
		size := p.exponents[bits>>23&255] * (low + (high-low)*float32(bits&0x7fff)/0x8000)
		dst[i] = math.Float32frombits(math.Float32bits(size) | bits&(1<<31))
	}
}
