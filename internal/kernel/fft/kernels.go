package fft

// lanes is how many one-dimensional transforms run side by side. An element is one entry of each,
// and a strip is a run of elements.
const lanes = 16

// passKernel runs, in place, the butterflies of one radix on elements that lie span apart.
type passKernel func(re, im, twiddles []float32, span int)

// kernels is the family of one instruction set.
type kernels struct {
	// split and join are, by radix, the passes of decimation in frequency and in time.
	split, join [6]passKernel
	// mix sets element k of dst to a·z[p] + b·conj(z[q]), where sources[k] holds the offsets p and q
	// and factors[k] the parts of a and b.
	mix func(dstRe, dstIm, re, im []float32, sources [][2]int32, factors [][4]float32)
	// move copies count elements, and transpose count blocks of 16 × 16.
	move, transpose func(dst, src []float32, dstStep, srcStep, count int)
}

func element(re, im []float32, at int) (_, _ *[lanes]float32) {
	return (*[lanes]float32)(re[at:]), (*[lanes]float32)(im[at:])
}

func mixGo(dstRe, dstIm, re, im []float32, sources [][2]int32, factors [][4]float32) {
	for k, at := range sources {
		outRe, outIm := element(dstRe, dstIm, k*lanes)
		pRe, pIm := element(re, im, int(at[0]))
		qRe, qIm := element(re, im, int(at[1]))
		f := factors[k]
		for i := range lanes {
			outRe[i] = f[0]*pRe[i] - f[1]*pIm[i] + f[2]*qRe[i] + f[3]*qIm[i]
			outIm[i] = f[0]*pIm[i] + f[1]*pRe[i] + f[3]*qRe[i] - f[2]*qIm[i]
		}
	}
}

func moveGo(dst, src []float32, dstStep, srcStep, count int) {
	for k := range count {
		*(*[lanes]float32)(dst[k*dstStep:]) = [lanes]float32(src[k*srcStep:])
	}
}

func transposeGo(dst, src []float32, dstStep, srcStep, count int) {
	for k := range count {
		to, from := (*[lanes * lanes]float32)(dst[k*dstStep:]), (*[lanes * lanes]float32)(src[k*srcStep:])
		for i := range lanes {
			for j := range lanes {
				to[j*lanes+i] = from[i*lanes+j]
			}
		}
	}
}
