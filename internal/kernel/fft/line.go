package fft

import "math"

// line is a complex transform along a strip. It works in place and never sorts its output, since
// a convolution does not care where each frequency lies.
type line struct {
	passes []pass
	// frequency says which frequency lies at each place of the output.
	frequency []int
}

type pass struct {
	radix, span int
	twiddles    []float32
}

// factor returns the radices of n, or false if it has a prime factor above 5.
func factor(n int) (radices []int, ok bool) {
	for _, radix := range [...]int{4, 2, 3, 5} {
		for ; n%radix == 0; n /= radix {
			radices = append(radices, radix)
		}
	}
	return radices, n == 1
}

func newLine(n int) line {
	radices, ok := factor(n)
	if !ok {
		panic("fft: the size does not come from Size")
	}
	l := line{frequency: make([]int, n)}
	length := n
	for _, radix := range radices {
		p := pass{radix: radix, span: length / radix}
		for j := range p.span {
			for k := 1; k < radix; k++ {
				sin, cos := math.Sincos(-2 * math.Pi * float64(j*k) / float64(length))
				p.twiddles = append(p.twiddles, float32(cos), float32(sin))
			}
		}
		for place := range l.frequency {
			l.frequency[place] += place % length / p.span * (n / length)
		}
		l.passes, length = append(l.passes, p), p.span
	}
	return l
}

func (l *line) forward(k *kernels, re, im []float32) {
	for _, p := range l.passes {
		k.split[p.radix](re, im, p.twiddles, p.span)
	}
}

// inverse undoes forward, up to the factor n. Swapping the parts turns the direction around.
func (l *line) inverse(k *kernels, re, im []float32) {
	for i := len(l.passes) - 1; i >= 0; i-- {
		p := &l.passes[i]
		k.join[p.radix](im, re, p.twiddles, p.span)
	}
}
