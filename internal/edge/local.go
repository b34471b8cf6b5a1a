package edge

import "github.com/retrodict/retrodict/internal/kernel/vec"

// Modulate multiplies Weight by a factor of each pixel's own, until the precisions are next fitted.
func (p *Prior) Modulate(factors []float32) {
	vec.Mul(p.precision[:len(factors)], p.precision, factors)
	p.link()
}
