package main

import (
	"fmt"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
)

// laneCount is the length of dense.Lanes.
const laneCount = 64

// laneProducts sets dst = base + alpha·Σ a[k·aStride]∘b[k], eight registers of lanes at a time.
func (f family) laneProducts() {
	f.begin("laneProducts", "func(dst, base *float64, alpha float64, a *float64, aStride int, b *float64, count int)")
	const held, spare = 8, 8
	dst, base, aStride := param("dst"), param("base"), strideParam("aStride")
	for left := 0; left < laneCount; left += held * f.lanes {
		offset := func(i int) int { return 8 * (left + i*f.lanes) }
		a, b, count := param("a"), param("b"), param("count")
		f.zero(held)
		while(fmt.Sprint("term", left), count, 1, func() {
			for i := range held {
				build.VMOVUPD(at(a, offset(i)), f.vec(spare))
				build.VFMADD231PD(at(b, offset(i)), f.vec(spare), f.vec(i))
			}
			build.ADDQ(aStride, a)
			advance(8*laneCount, b)
		})
		f.broadcastParam("alpha", spare)
		for i := range held {
			build.VFMADD213PD(at(base, offset(i)), f.vec(spare), f.vec(i))
			build.VMOVUPD(f.vec(i), at(dst, offset(i)))
		}
	}
	finish()
}

// laneReciprocal sets dst = 1/a, or 1/√a.
func (f family) laneReciprocal(name string, root bool) {
	f.begin(name, "func(dst, a *float64)")
	dst, a, one := param("dst"), param("a"), build.GP64()
	build.MOVQ(operand.U64(0x3ff0000000000000), one)
	build.VMOVQ(one, xmm(0))
	build.VBROADCASTSD(xmm(0), f.vec(0))
	for offset := 0; offset < 8*laneCount; offset += 8 * f.lanes {
		if root {
			build.VSQRTPD(at(a, offset), f.vec(1))
			build.VDIVPD(f.vec(1), f.vec(0), f.vec(1))
		} else {
			build.VDIVPD(at(a, offset), f.vec(0), f.vec(1))
		}
		build.VMOVUPD(f.vec(1), at(dst, offset))
	}
	finish()
}
