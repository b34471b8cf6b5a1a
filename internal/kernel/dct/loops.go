package dct

// internal/kernel/asmgen/loops generates vector kernels from these definitions.

// pitch is the distance between the eight rows of a work array.
const pitch = 304

// cosN is cos(Nπ/16)/2, which makes the eight-point transform orthonormal. Its odd half is two
// rotations after two rounds of sums, and the inverse runs the same steps backwards.
const (
	cos1 = 0.4903926402016152
	cos2 = 0.46193976625564337
	cos3 = 0.4157348061512726
	cos4 = 0.3535533905932738
	cos5 = 0.27778511650980114
	cos6 = 0.19134171618254492
	cos7 = 0.09754516100806417
	root = 2 * cos4
)

// analyseLoop transforms eight rows, column by column, into the rows of the work array c.
func analyseLoop(x0, x1, x2, x3, x4, x5, x6, x7, c []float32) {
	for i := range x0 {
		s0, d0, s3, d3 := x0[i]+x7[i], x0[i]-x7[i], x3[i]+x4[i], x3[i]-x4[i]
		s1, d1, s2, d2 := x1[i]+x6[i], x1[i]-x6[i], x2[i]+x5[i], x2[i]-x5[i]
		s0, s3, s1, s2 = s0+s3, s0-s3, s1+s2, s1-s2
		c[i], c[i+4*pitch] = cos4*(s0+s1), cos4*(s0-s1)
		c[i+2*pitch], c[i+6*pitch] = cos2*s3+cos6*s2, cos6*s3-cos2*s2
		d1, d2 = root*(d1+d2), root*(d1-d2)
		d0, d1, d3, d2 = d0+d1, d0-d1, d3+d2, d3-d2
		c[i+pitch], c[i+7*pitch] = cos1*d0+cos7*d3, cos7*d0-cos1*d3
		c[i+3*pitch], c[i+5*pitch] = cos3*d1-cos5*d2, cos5*d1+cos3*d2
	}
}

// synthesiseLoop adds the inverse transform of the rows of the work array c to eight rows.
func synthesiseLoop(x0, x1, x2, x3, x4, x5, x6, x7, c []float32) {
	for i := range x0 {
		d0, d3 := cos1*c[i+pitch]+cos7*c[i+7*pitch], cos7*c[i+pitch]-cos1*c[i+7*pitch]
		d1, d2 := cos3*c[i+3*pitch]+cos5*c[i+5*pitch], cos3*c[i+5*pitch]-cos5*c[i+3*pitch]
		d0, d1, d3, d2 = d0+d1, d0-d1, d3+d2, d3-d2
		d1, d2 = root*(d1+d2), root*(d1-d2)
		s0, s1 := cos4*(c[i]+c[i+4*pitch]), cos4*(c[i]-c[i+4*pitch])
		s3, s2 := cos2*c[i+2*pitch]+cos6*c[i+6*pitch], cos6*c[i+2*pitch]-cos2*c[i+6*pitch]
		s0, s3, s1, s2 = s0+s3, s0-s3, s1+s2, s1-s2
		x0[i], x7[i] = x0[i]+(s0+d0), x7[i]+(s0-d0)
		x1[i], x6[i] = x1[i]+(s1+d1), x6[i]+(s1-d1)
		x2[i], x5[i] = x2[i]+(s2+d2), x5[i]+(s2-d2)
		x3[i], x4[i] = x3[i]+(s3+d3), x4[i]+(s3-d3)
	}
}

// garroteLoop sets dst = scale·c·max(0, 1 − (threshold/c²)²), where threshold is a positive square.
func garroteLoop(dst, c []float32, threshold, scale float32) {
	for i := range dst {
		ratio := threshold / max(c[i]*c[i], threshold)
		dst[i] = scale * c[i] * (1 - ratio*ratio)
	}
}

// overlapLoop sums the rows of the work array c, each moved one place further to the right than the
// one before, and the first by −7.
func overlapLoop(dst, c []float32) {
	for i := range dst {
		dst[i] = c[i+7] + c[i+(pitch+6)] + c[i+(2*pitch+5)] + c[i+(3*pitch+4)] +
			(c[i+(4*pitch+3)] + c[i+(5*pitch+2)] + c[i+(6*pitch+1)] + c[i+7*pitch])
	}
}
