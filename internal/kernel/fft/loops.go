package fft

// internal/kernel/asmgen/loops generates vector kernels from these definitions.

// multiplyLoop multiplies a by b, whose imaginary part takes the given sign.
func multiplyLoop(re, im, aRe, aIm, bRe, bIm []float32, sign float32) {
	for i := range re {
		p, q, r, s := aRe[i], aIm[i], bRe[i], sign*bIm[i]
		re[i], im[i] = p*r-q*s, p*s+q*r
	}
}

// filterLoop multiplies a by a real gain.
func filterLoop(re, im, gain, aRe, aIm []float32) {
	for i := range re {
		re[i], im[i] = gain[i]*aRe[i], gain[i]*aIm[i]
	}
}

// powerLoop sets dst = re² + im².
func powerLoop(dst, re, im []float32) {
	for i := range dst {
		dst[i] = re[i]*re[i] + im[i]*im[i]
	}
}
