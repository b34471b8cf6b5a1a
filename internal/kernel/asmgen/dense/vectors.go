package main

import (
	"fmt"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/reg"
)

const unrolled = 4

// overVectors runs body on whole vectors of n entries, several at a time while that many are left.
func (f family) overVectors(n reg.Register, body func(i, offset int), pointers ...reg.Register) {
	for _, count := range []int{unrolled, 1} {
		while(fmt.Sprint("vectors", count), n, count*f.lanes, func() {
			for i := range count {
				body(i, 8*i*f.lanes)
			}
			advance(8*count*f.lanes, pointers...)
		})
	}
}

func (f family) dot() {
	f.begin("dot", "func(x, y *float64, n int) float64")
	const spare = unrolled
	x, y, n := param("x"), param("y"), param("n")
	f.zero(unrolled)
	f.overVectors(n, func(i, offset int) {
		build.VMOVUPD(at(x, offset), f.vec(spare))
		build.VFMADD231PD(at(y, offset), f.vec(spare), f.vec(i))
	}, x, y)
	build.VADDPD(f.vec(1), f.vec(0), f.vec(0))
	build.VADDPD(f.vec(3), f.vec(2), f.vec(2))
	build.VADDPD(f.vec(2), f.vec(0), f.vec(0))
	f.sumLanes(0, spare)
	while("tail", n, 1, func() {
		build.VMOVSD(at(x, 0), xmm(spare))
		build.VFMADD231SD(at(y, 0), xmm(spare), xmm(0))
		advance(8, x, y)
	})
	build.VZEROUPPER()
	build.Store(xmm(0), build.ReturnIndex(0))
	build.RET()
}

// accumulate adds alpha·x to dst, or alpha·x² if squared.
func (f family) accumulate(name string, squared bool) {
	f.begin(name, "func(dst *float64, alpha float64, x *float64, n int)")
	const alpha = unrolled
	dst, x, n := param("dst"), param("x"), param("n")
	f.broadcastParam("alpha", alpha)
	f.overVectors(n, func(i, offset int) {
		build.VMOVUPD(at(x, offset), f.vec(i))
		if squared {
			build.VMULPD(f.vec(i), f.vec(i), f.vec(i))
		}
		build.VFMADD213PD(at(dst, offset), f.vec(alpha), f.vec(i))
		build.VMOVUPD(f.vec(i), at(dst, offset))
	}, dst, x)
	while("tail", n, 1, func() {
		build.VMOVSD(at(x, 0), xmm(0))
		if squared {
			build.VMULSD(xmm(0), xmm(0), xmm(0))
		}
		build.VFMADD213SD(at(dst, 0), xmm(alpha), xmm(0))
		build.VMOVSD(xmm(0), at(dst, 0))
		advance(8, dst, x)
	})
	finish()
}
