package main

import (
	"fmt"
	"math"
)

// machine is what a butterfly is written for: Go source, or vector registers.
type machine[V any] interface {
	add(x, y V) V
	sub(x, y V) V
	mul(x, y V) V
	mulAdd(x, y, z V) V // z + x·y; z is not used again
	mulSub(x, y, z V) V // z − x·y; z is not used again
	constant(c float64) V
}

type complexOf[V any] struct{ re, im V }

type arithmetic[V any] struct{ machine[V] }

func (m arithmetic[V]) plus(x, y complexOf[V]) complexOf[V] {
	return complexOf[V]{m.add(x.re, y.re), m.add(x.im, y.im)}
}

func (m arithmetic[V]) plusMinus(x, y complexOf[V]) (sum, difference complexOf[V]) {
	return m.plus(x, y), complexOf[V]{m.sub(x.re, y.re), m.sub(x.im, y.im)}
}

// turned returns x − iy and x + iy.
func (m arithmetic[V]) turned(x, y complexOf[V]) (minus, plus complexOf[V]) {
	return complexOf[V]{m.add(x.re, y.im), m.sub(x.im, y.re)}, complexOf[V]{m.sub(x.re, y.im), m.add(x.im, y.re)}
}

func (m arithmetic[V]) scaled(c float64, x complexOf[V]) complexOf[V] {
	factor := m.constant(c)
	return complexOf[V]{m.mul(factor, x.re), m.mul(factor, x.im)}
}

// blend returns a·x + b·y.
func (m arithmetic[V]) blend(a float64, x complexOf[V], b float64, y complexOf[V]) complexOf[V] {
	sum, factor := m.scaled(a, x), m.constant(b)
	return complexOf[V]{m.mulAdd(factor, y.re, sum.re), m.mulAdd(factor, y.im, sum.im)}
}

func (m arithmetic[V]) times(x, w complexOf[V]) complexOf[V] {
	return complexOf[V]{m.mulSub(x.im, w.im, m.mul(x.re, w.re)), m.mulAdd(x.im, w.re, m.mul(x.re, w.im))}
}

// butterfly emits a discrete Fourier transform of a few points. It asks for each input as late as
// it can and hands over each output at once, so that radix 5 fits in 16 registers.
func (m arithmetic[V]) butterfly(radix int, in func(int) complexOf[V], out func(int, complexOf[V])) {
	pair := func(j, k int) func(x, y complexOf[V]) {
		return func(x, y complexOf[V]) { out(j, x); out(k, y) }
	}
	sin, cos := math.Sincos(2 * math.Pi / float64(radix))
	switch radix {
	case 2:
		pair(0, 1)(m.plusMinus(in(0), in(1)))
	case 3:
		sum, difference := m.plusMinus(in(1), in(2))
		first := in(0)
		out(0, m.plus(first, sum))
		pair(1, 2)(m.turned(m.plus(first, m.scaled(cos, sum)), m.scaled(sin, difference)))
	case 4:
		evenSum, evenDifference := m.plusMinus(in(0), in(2))
		oddSum, oddDifference := m.plusMinus(in(1), in(3))
		pair(0, 2)(m.plusMinus(evenSum, oddSum))
		pair(1, 3)(m.turned(evenDifference, oddDifference))
	case 5:
		sin2, cos2 := math.Sincos(4 * math.Pi / 5)
		outerSum, outerDifference := m.plusMinus(in(1), in(4))
		innerSum, innerDifference := m.plusMinus(in(2), in(3))
		first := in(0)
		out(0, m.plus(first, m.plus(outerSum, innerSum)))
		near, far := m.plus(first, m.blend(cos, outerSum, cos2, innerSum)), m.plus(first, m.blend(cos2, outerSum, cos, innerSum))
		nearOdd, farOdd := m.blend(sin, outerDifference, sin2, innerDifference), m.blend(sin2, outerDifference, -sin, innerDifference)
		pair(1, 4)(m.turned(near, nearOdd))
		pair(2, 3)(m.turned(far, farOdd))
	}
}

// twiddled emits a butterfly whose inputs (join) or outputs (split) after the first are twiddled.
func (m arithmetic[V]) twiddled(radix int, join bool, load, twiddle func(int) complexOf[V], store func(int, complexOf[V])) {
	m.butterfly(radix, func(k int) complexOf[V] {
		if join && k > 0 {
			return m.times(load(k), twiddle(k))
		}
		return load(k)
	}, func(k int, x complexOf[V]) {
		if !join && k > 0 {
			x = m.times(x, twiddle(k))
		}
		store(k, x)
	})
}

// source is the machine that writes Go.
type source struct {
	text  string
	names int
}

func (s *source) let(format string, args ...any) string {
	s.names++
	s.text += fmt.Sprintf("v%d := %s\n", s.names, fmt.Sprintf(format, args...))
	return fmt.Sprint("v", s.names)
}

func (s *source) add(x, y string) string       { return s.let("%s + %s", x, y) }
func (s *source) sub(x, y string) string       { return s.let("%s - %s", x, y) }
func (s *source) mul(x, y string) string       { return s.let("%s * %s", x, y) }
func (s *source) mulAdd(x, y, z string) string { return s.let("%s + %s*%s", z, x, y) }
func (s *source) mulSub(x, y, z string) string { return s.let("%s - %s*%s", z, x, y) }
func (s *source) constant(c float64) string    { return fmt.Sprintf("(%.9g)", c) }

func portablePass(radix int, join bool) string {
	s := &source{text: fmt.Sprintf(`
func %sGo(re, im, twiddles []float32, span int) {
for block := 0; block < len(re); block += %d*span*lanes {
for j := range span {
w := (*[%[3]d]float32)(twiddles[%[3]d*j:])
`, passName(radix, join), radix, 2*(radix-1))}
	for k := range radix {
		s.text += fmt.Sprintf("re%[1]d, im%[1]d := element(re, im, block+(j+%[1]d*span)*lanes)\n", k)
	}
	s.text += "for i := range lanes {\n"
	arithmetic[string]{s}.twiddled(radix, join,
		func(k int) complexOf[string] { return complexOf[string]{s.let("re%d[i]", k), s.let("im%d[i]", k)} },
		func(k int) complexOf[string] {
			return complexOf[string]{fmt.Sprintf("w[%d]", 2*k-2), fmt.Sprintf("w[%d]", 2*k-1)}
		},
		func(k int, x complexOf[string]) {
			s.text += fmt.Sprintf("re%[1]d[i], im%[1]d[i] = %s, %s\n", k, x.re, x.im)
		})
	return s.text + "}\n}\n}\n}\n"
}
