package dense

import (
	"unsafe"

	"github.com/retrodict/retrodict/internal/kernel/simd"
)

var families = [...]kernels{
	simd.Portable: portable,
	simd.AVX2: assembly{
		[3]tileKernel{tile1AVX2, tile2AVX2, tile3AVX2},
		substituteAVX2, columnSumsAVX2, productSumsAVX2, rowSumsAVX2, spreadAVX2, dotAVX2, axpyAVX2, addSquaresAVX2,
		laneProductsAVX2, reciprocalAVX2, reciprocalRootAVX2,
	}.onSlices(),
	simd.AVX512: assembly{
		[3]tileKernel{tile1AVX512, tile2AVX512, tile3AVX512},
		substituteAVX512, columnSumsAVX512, productSumsAVX512, rowSumsAVX512, spreadAVX512, dotAVX512, axpyAVX512, addSquaresAVX512,
		laneProductsAVX512, reciprocalAVX512, reciprocalRootAVX512,
	}.onSlices(),
}

type tileKernel func(c *float64, cStride int, alpha float64, a, b *float64, bStride, depth, slope int)

// assembly is one family of generated kernels.
type assembly struct {
	tiles       [3]tileKernel
	substitute  func(c *float64, stride, panels int, u, reciprocals *float64, negligible float64)
	columnSums  func(dst, a, x *float64, depth int)
	productSums func(dst, a, b, x *float64, depth int)
	rowSums     func(dst, a *float64, stride, panels int, x *float64)
	spread      func(dst *float64, stride, count int, alpha float64, x *float64)
	dot         func(x, y *float64, n int) float64
	axpy        func(dst *float64, alpha float64, x *float64, n int)
	addSquares  func(dst *float64, alpha float64, x *float64, n int)

	laneProducts               func(dst, base *float64, alpha float64, a *float64, aStride int, b *float64, count int)
	reciprocal, reciprocalRoot func(dst, a *float64)
}

func first(x []float64) *float64 { return unsafe.SliceData(x) }

func firstLane(x []Lanes) *float64 { return (*float64)(unsafe.Pointer(unsafe.SliceData(x))) }

func (k assembly) onSlices() kernels {
	return kernels{
		tile: func(c []float64, cStride int, alpha float64, a, b []float64, bStride, depth, panels, slope int) {
			k.tiles[panels-1](first(c), cStride, alpha, first(a), first(b), bStride, depth, slope)
		},
		substitute: func(c []float64, stride, panels int, u, reciprocals []float64) {
			k.substitute(first(c), stride, panels, first(u), first(reciprocals), negligible)
		},
		columnSums:  func(dst, a, x []float64) { k.columnSums(first(dst), first(a), first(x), len(x)) },
		productSums: func(dst, a, b, x []float64) { k.productSums(first(dst), first(a), first(b), first(x), len(x)) },
		rowSums: func(dst, a []float64, stride int, x []float64) {
			k.rowSums(first(dst), first(a), stride, len(x)/width, first(x))
		},
		spread: func(dst []float64, stride int, alpha float64, x []float64) {
			k.spread(first(dst), stride, len(x)/width, alpha, first(x))
		},
		dot:        func(x, y []float64) float64 { return k.dot(first(x), first(y), len(x)) },
		axpy:       func(dst []float64, alpha float64, x []float64) { k.axpy(first(dst), alpha, first(x), len(x)) },
		addSquares: func(dst []float64, alpha float64, x []float64) { k.addSquares(first(dst), alpha, first(x), len(x)) },
		laneProducts: func(dst, base *Lanes, alpha float64, a []Lanes, step int, b []Lanes) {
			k.laneProducts(&dst[0], &base[0], alpha, firstLane(a), step*LaneCount, firstLane(b), len(b))
		},
		reciprocal: k.reciprocal, reciprocalRoot: k.reciprocalRoot,
	}
}
