// Command sweep generates the kernels of linop's projector; linop/sweep.go has their definition.
//
// Neighbouring rays read neighbouring cells, so a vector of them loads one window of the table and
// permutes it, which is several times faster than a gather.
package main

//go:generate go run . -pkg linop -out ../../../../linop/sweep_amd64.s -stubs ../../../../linop/sweep_stubs_amd64.go
//go:generate go run ../loops -dir ../../../edge/contour -pkg contour -out ../../../edge/contour/loops_amd64.s -stubs ../../../edge/contour/loops_amd64.go
//go:generate go run ../loops -dir ../../../../tomo -pkg tomo -out ../../../../tomo/loops_amd64.s -stubs ../../../../tomo/loops_amd64.go

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// The fields of linop's mapping, in order.
const (
	offset = iota
	gain
	scale
	cellOffset
	cellGain
	perspective
	lastCell
	fields
)

// kernel is one form of the sweep. window is in vectors; 0 gathers.
type kernel struct {
	lanes, window int
	divides       bool
}

func main() {
	for _, family := range []struct {
		name  string
		lanes int
	}{{"AVX2", 8}, {"AVX512", 16}} {
		kernel{family.lanes, 1, false}.emit("sweepNarrow" + family.name)
		kernel{family.lanes, 2, false}.emit("sweepWide" + family.name)
		kernel{family.lanes, 1, true}.emit("sweepNarrowFan" + family.name)
		kernel{family.lanes, 2, true}.emit("sweepWideFan" + family.name)
		kernel{family.lanes, 0, true}.emit("sweepGather" + family.name)
	}
	build.Generate()
}

func (k kernel) vector() reg.VecVirtual {
	if k.lanes == 16 {
		return build.ZMM()
	}
	return build.YMM()
}

func (k kernel) emit(name string) {
	build.TEXT(name, build.NOSPLIT, "func(sums, at, intercepts, slopes *float32, count int, mapping *float32)")
	build.Pragma("noescape")
	load := func(param string) reg.Register { return build.Load(build.Param(param), build.GP64()) }
	sums, at, intercepts, slopes, count, mapping := load("sums"), load("at"), load("intercepts"), load("slopes"), load("count"), load("mapping")
	var m [fields]reg.VecVirtual
	for field := range m {
		if field != perspective || k.divides {
			m[field] = k.vector()
			build.VBROADCASTSS(operand.Mem{Base: mapping, Disp: 4 * field}, m[field])
		}
	}
	zero, one, i := k.vector(), k.vector(), build.GP64()
	build.VXORPS(zero, zero, zero)
	if k.divides {
		bits := build.GP32()
		build.MOVL(operand.U32(0x3f800000), bits)
		build.VMOVD(bits, one.AsX())
		build.VBROADCASTSS(one.AsX(), one)
	}
	build.XORQ(i, i)

	build.Label("next")
	z, cell := k.vector(), k.vector()
	build.VMOVUPS(operand.Mem{Base: at, Index: i, Scale: 4}, z)
	build.VFMADD213PS(m[offset], m[gain], z)
	build.VMOVAPS(z, cell)
	if k.divides {
		depth := k.vector()
		build.VMOVAPS(z, depth)
		build.VFMADD213PS(one, m[perspective], depth)
		build.VDIVPS(depth, cell, cell)
	}
	build.VFMADD213PS(m[cellOffset], m[cellGain], cell)
	build.VMAXPS(zero, cell, cell)
	build.VMINPS(m[lastCell], cell, cell)
	build.VCVTTPS2DQ(cell, cell)
	lookUp := k.lookUp(cell)
	value, sum := lookUp(intercepts), operand.Mem{Base: sums, Index: i, Scale: 4}
	build.VFMADD231PS(z, lookUp(slopes), value)
	build.VFMADD213PS(sum, m[scale], value)
	build.VMOVUPS(value, sum)
	build.ADDQ(operand.U8(k.lanes), i)
	build.CMPQ(i, count)
	build.JL(operand.LabelRef("next"))
	build.VZEROUPPER()
	build.RET()
}

// lookUp returns a function that emits the reading of a table at the given cells, which rise from lane to lane.
func (k kernel) lookUp(cell reg.VecVirtual) func(table reg.Register) reg.VecVirtual {
	if k.window == 0 {
		return func(table reg.Register) reg.VecVirtual { return k.gather(table, cell) }
	}
	first, spread, upper := build.GP64(), k.vector(), k.vector()
	build.VMOVD(cell.AsX(), first.As32())
	build.VPBROADCASTD(cell.AsX(), spread)
	build.VPSUBD(spread, cell, cell)
	if k.window == 2 && k.lanes == 8 {
		build.VPSLLD(operand.U8(28), cell, upper) // The bit that picks the second vector becomes the sign.
	}
	return func(table reg.Register) reg.VecVirtual {
		v, window := k.vector(), operand.Mem{Base: table, Index: first, Scale: 4}
		switch {
		case k.window == 1:
			build.VPERMPS(window, cell, v)
		case k.lanes == 16:
			build.VMOVUPS(window, v)
			build.VPERMT2PS(window.Offset(64), cell, v)
		default:
			second := k.vector()
			build.VPERMPS(window, cell, v)
			build.VPERMPS(window.Offset(32), cell, second)
			build.VBLENDVPS(upper, second, v, v)
		}
		return v
	}
}

func (k kernel) gather(table reg.Register, cell reg.VecVirtual) reg.VecVirtual {
	v, entries := k.vector(), operand.Mem{Base: table, Index: cell, Scale: 4}
	build.VXORPS(v, v, v)
	if k.lanes == 16 {
		all := build.K()
		build.KXNORW(reg.K0, reg.K0, all)
		build.VGATHERDPS(entries, all, v)
	} else {
		all := k.vector()
		build.VPCMPEQD(cell, cell, all)
		build.VGATHERDPS(all, entries, v)
	}
	// A gather faults if its destination is its index register, so the index must outlive it.
	build.VPCMPEQD(cell.AsX(), cell.AsX(), build.XMM())
	return v
}
