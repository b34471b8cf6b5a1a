package dense

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

// negligible is the size under which entries of a factor become 0. They fade exponentially away from
// the diagonal, and products of smaller ones would be subnormal, which many processors handle very slowly.
const negligible = 1e-150

var portable = kernels{
	tile: tilePortable, substitute: substitutePortable, columnSums: columnSumsPortable, productSums: productSumsPortable,
	rowSums: rowSumsPortable, spread: spreadPortable, dot: floats.Dot, axpy: floats.AddScaled, addSquares: addSquaresPortable,
	laneProducts: laneProductsPortable, reciprocal: reciprocalPortable, reciprocalRoot: reciprocalRootPortable,
}

// tilePortable adds alpha·aᵀb to eight rows of c, where a is one panel and b is up to three. The depth is even.
// Column j of b starts with j·slope zeros, which a kernel may skip.
func tilePortable(c []float64, cStride int, alpha float64, a, b []float64, bStride, depth, panels, slope int) {
	a = a[:depth*width]
	for p := range panels {
		panel := b[p*bStride:][:len(a)]
		for i := range width {
			var s0, s1, s2, s3, s4, s5, s6, s7 float64
			for k := p * slope * blockSize; k < len(a); k += width {
				v, r := a[k+i], (*[width]float64)(panel[k:])
				s0, s1, s2, s3 = s0+v*r[0], s1+v*r[1], s2+v*r[2], s3+v*r[3]
				s4, s5, s6, s7 = s4+v*r[4], s5+v*r[5], s6+v*r[6], s7+v*r[7]
			}
			row := c[p*cStride+i*width:][:width]
			for j, s := range [...]float64{s0, s1, s2, s3, s4, s5, s6, s7} {
				row[j] += alpha * s
			}
		}
	}
}

// substitutePortable solves uᵀz = c in place for one block of each panel. u is a block from [factorBlock].
func substitutePortable(c []float64, stride, panels int, u, reciprocals []float64) {
	for p := range panels {
		block := (*[blockSize]float64)(c[p*stride:])
		for i := range width {
			for j := range width {
				z := block[i*width+j]
				for below := i + 1; below < width; below++ {
					block[below*width+j] -= u[below*width+i] * z
				}
				z *= reciprocals[i]
				if math.Abs(z) < negligible {
					z = 0
				}
				block[i*width+j] = z
			}
		}
	}
}

// columnSumsPortable sets dst = aᵀx for one panel. The length of x is a multiple of eight, here and below.
func columnSumsPortable(dst, a, x []float64) {
	var sums [width]float64
	for k, v := range x {
		for j, entry := range a[k*width:][:width] {
			sums[j] += v * entry
		}
	}
	copy(dst, sums[:])
}

// productSumsPortable sets dst = (a∘b)ᵀx for one panel of each.
func productSumsPortable(dst, a, b, x []float64) {
	var sums [width]float64
	for k, v := range x {
		for j, entry := range a[k*width:][:width] {
			sums[j] += v * (entry * b[k*width+j])
		}
	}
	copy(dst, sums[:])
}

// rowSumsPortable sets dst = a·x for eight rows that run across panels.
func rowSumsPortable(dst, a []float64, stride int, x []float64) {
	var sums [width]float64
	for p := range len(x) / width {
		for k, entry := range a[p*stride:][:blockSize] {
			sums[k/width] += entry * x[p*width+k%width]
		}
	}
	copy(dst, sums[:])
}

// spreadPortable writes alpha·x to dst, eight entries at a time and stride apart.
func spreadPortable(dst []float64, stride int, alpha float64, x []float64) {
	for k, v := range x {
		dst[k/width*stride+k%width] = alpha * v
	}
}

func addSquaresPortable(dst []float64, alpha float64, x []float64) {
	for i, v := range x {
		dst[i] += alpha * (v * v)
	}
}
