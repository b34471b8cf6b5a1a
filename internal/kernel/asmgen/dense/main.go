// Command dense generates the float64 kernels of package dense, for AVX2 and for AVX-512.
package main

//go:generate go run . -out ../../dense/kernels_amd64.s -stubs ../../dense/kernels_amd64.go -pkg dense

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// A panel is eight columns wide, so each of its rows is one cache line.
const (
	width    = 8
	rowBytes = 8 * width
)

// family is one instruction set.
type family struct {
	name  string
	lanes int
}

func main() {
	for _, f := range []family{{"AVX2", 4}, {"AVX512", 8}} {
		for panels := 1; panels <= 3; panels++ {
			f.tile(panels)
		}
		f.substitute()
		f.columnSums("columnSums", false)
		f.columnSums("productSums", true)
		f.rowSums()
		f.spread()
		f.dot()
		f.laneProducts()
		f.laneReciprocal("reciprocal", false)
		f.laneReciprocal("reciprocalRoot", true)
		f.accumulate("axpy", false)
		f.accumulate("addSquares", true)
	}
	build.Generate()
}

func (f family) begin(name, signature string) {
	build.TEXT(name+f.name, build.NOSPLIT, signature)
	build.Pragma("noescape")
}

func finish() {
	build.VZEROUPPER()
	build.RET()
}

// vec returns vector register i. The kernels place their registers themselves, to stay clear of spills.
func (f family) vec(i int) reg.Register {
	return reg.Vector.Lookup(reg.Index(i), map[int]reg.Spec{4: reg.S256, 8: reg.S512}[f.lanes])
}

func xmm(i int) reg.Register { return reg.Vector.Lookup(reg.Index(i), reg.S128) }
func ymm(i int) reg.Register { return reg.Vector.Lookup(reg.Index(i), reg.S256) }

func (f family) zero(count int) {
	for i := range count {
		build.VXORPD(f.vec(i), f.vec(i), f.vec(i))
	}
}

// sumLanes leaves the sum of register i in its lowest lane, using register spare.
func (f family) sumLanes(i, spare int) {
	if f.lanes == 8 {
		build.VEXTRACTF64X4(operand.U8(1), f.vec(i), ymm(spare))
		build.VADDPD(ymm(spare), ymm(i), ymm(i))
	}
	build.VEXTRACTF128(operand.U8(1), ymm(i), xmm(spare))
	build.VADDPD(xmm(spare), xmm(i), xmm(i))
	build.VUNPCKHPD(xmm(i), xmm(i), xmm(spare))
	build.VADDSD(xmm(spare), xmm(i), xmm(i))
}

func param(name string) reg.Register { return build.Load(build.Param(name), build.GP64()) }

// strideParam loads a distance in entries as one in bytes.
func strideParam(name string) reg.Register {
	r := param(name)
	build.SHLQ(operand.U8(3), r)
	return r
}

func (f family) broadcastParam(name string, i int) {
	argument, err := build.Param(name).Resolve()
	if err != nil {
		panic(err)
	}
	build.VBROADCASTSD(argument.Addr, f.vec(i))
}

func at(base reg.Register, offset int) operand.Mem { return operand.Mem{Base: base, Disp: offset} }

func advance(bytes int, pointers ...reg.Register) {
	for _, p := range pointers {
		build.ADDQ(operand.U32(bytes), p)
	}
}

// while runs body as long as count holds at least step, and takes step off it each time.
func while(label string, count reg.Register, step int, body func()) {
	build.CMPQ(count, operand.U32(step))
	build.JL(operand.LabelRef(label + "_done"))
	build.Label(label)
	body()
	build.SUBQ(operand.U32(step), count)
	build.CMPQ(count, operand.U32(step))
	build.JGE(operand.LabelRef(label))
	build.Label(label + "_done")
}
