package main

import (
	"fmt"
	"math"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

type vector = reg.VecVirtual

// vectors is the machine that writes assembly, for registers of one size.
type vectors struct {
	suffix string
	bytes  int
}

var constants = map[uint32]operand.Mem{}

func (v vectors) emit(instruction func(...operand.Op), operands ...operand.Op) vector {
	result := build.YMM()
	if v.bytes == 64 {
		result = build.ZMM()
	}
	instruction(append(operands, result)...)
	return result
}

func (v vectors) add(x, y vector) vector         { return v.emit(build.VADDPS, y, x) }
func (v vectors) sub(x, y vector) vector         { return v.emit(build.VSUBPS, y, x) }
func (v vectors) mul(x, y vector) vector         { return v.emit(build.VMULPS, y, x) }
func (v vectors) mulAdd(x, y, z vector) vector   { build.VFMADD231PS(x, y, z); return z }
func (v vectors) mulSub(x, y, z vector) vector   { build.VFNMADD231PS(x, y, z); return z }
func (v vectors) load(m operand.Mem) vector      { return v.emit(build.VMOVUPS, m) }
func (v vectors) broadcast(m operand.Mem) vector { return v.emit(build.VBROADCASTSS, m) }

func (v vectors) constant(c float64) vector {
	bits := math.Float32bits(float32(c))
	if _, ok := constants[bits]; !ok {
		constants[bits] = build.ConstData(fmt.Sprintf("bits%08x", bits), operand.U32(bits))
	}
	return v.broadcast(constants[bits])
}

func (v vectors) begin(name, params string) {
	build.TEXT(name+v.suffix, build.NOSPLIT, "func("+params+")")
	build.Pragma("noescape")
}

func finish() {
	build.VZEROUPPER()
	build.RET()
}

func base(name string) reg.Register { return build.Load(build.Param(name).Base(), build.GP64()) }

// shifted loads an integer parameter times 2^bits.
func shifted(name string, bits uint8) reg.Register {
	r := build.Load(build.Param(name), build.GP64())
	build.SHLQ(operand.U8(bits), r)
	return r
}

func repeat(label string, count reg.Register) {
	build.DECQ(count)
	build.JNZ(operand.LabelRef(label))
}

func (v vectors) pass(radix int, join bool) {
	v.begin(passName(radix, join), "re, im, twiddles []float32, span int")
	re, im, step := base("re"), base("im"), shifted("span", 6)
	end, triple, twiddle, left := build.Load(build.Param("re").Len(), build.GP64()), build.GP64(), build.GP64(), build.GP64()
	build.LEAQ(operand.Mem{Base: re, Index: end, Scale: 4}, end)
	build.LEAQ(operand.Mem{Base: step, Index: step, Scale: 2}, triple)
	at := func(r reg.Register, k int) operand.Mem {
		switch k {
		case 0:
			return operand.Mem{Base: r}
		case 3:
			return operand.Mem{Base: r, Index: triple, Scale: 1}
		}
		return operand.Mem{Base: r, Index: step, Scale: uint8(k)}
	}
	m := arithmetic[vector]{v}
	butterflies := func(plain bool) {
		for part := 0; part < stripBytes; part += v.bytes {
			load := func(k int) complexOf[vector] {
				return complexOf[vector]{v.load(at(re, k).Offset(part)), v.load(at(im, k).Offset(part))}
			}
			store := func(k int, x complexOf[vector]) {
				build.VMOVUPS(x.re, at(re, k).Offset(part))
				build.VMOVUPS(x.im, at(im, k).Offset(part))
			}
			if plain {
				m.butterfly(radix, load, store)
				continue
			}
			m.twiddled(radix, join, load, func(k int) complexOf[vector] {
				w := operand.Mem{Base: twiddle, Disp: 8 * (k - 1)}
				return complexOf[vector]{v.broadcast(w), v.broadcast(w.Offset(4))}
			}, store)
		}
		build.ADDQ(operand.U8(stripBytes), re)
		build.ADDQ(operand.U8(stripBytes), im)
		build.ADDQ(operand.U8(8*(radix-1)), twiddle)
	}
	build.Label("block")
	build.Load(build.Param("twiddles").Base(), twiddle)
	build.Load(build.Param("span"), left)
	butterflies(true) // The first twiddles of a block are all 1.
	build.DECQ(left)
	build.JZ(operand.LabelRef("done"))
	build.Label("next")
	butterflies(false)
	repeat("next", left)
	build.Label("done")
	build.LEAQ(at(re, radix-1), re)
	build.LEAQ(at(im, radix-1), im)
	build.CMPQ(re, end)
	build.JB(operand.LabelRef("block"))
	finish()
}

func (v vectors) mix() {
	v.begin("mix", "dstRe, dstIm, re, im []float32, sources [][2]int32, factors [][4]float32")
	dstRe, dstIm, re, im, sources, factors := base("dstRe"), base("dstIm"), base("re"), base("im"), base("sources"), base("factors")
	count, p, q := build.Load(build.Param("sources").Len(), build.GP64()), build.GP64(), build.GP64()
	build.Label("next")
	build.MOVLQSX(operand.Mem{Base: sources}, p)
	build.MOVLQSX(operand.Mem{Base: sources, Disp: 4}, q)
	var f [4]vector
	for i := range f {
		f[i] = v.broadcast(operand.Mem{Base: factors, Disp: 4 * i})
	}
	for part := 0; part < stripBytes; part += v.bytes {
		load := func(array, index reg.Register) vector {
			return v.load(operand.Mem{Base: array, Index: index, Scale: 4, Disp: part})
		}
		sum := arithmetic[vector]{v}.times(complexOf[vector]{load(re, p), load(im, p)}, complexOf[vector]{f[0], f[1]})
		qRe, qIm := load(re, q), load(im, q)
		build.VMOVUPS(v.mulAdd(f[3], qIm, v.mulAdd(f[2], qRe, sum.re)), operand.Mem{Base: dstRe, Disp: part})
		build.VMOVUPS(v.mulSub(f[2], qIm, v.mulAdd(f[3], qRe, sum.im)), operand.Mem{Base: dstIm, Disp: part})
	}
	build.ADDQ(operand.U8(stripBytes), dstRe)
	build.ADDQ(operand.U8(stripBytes), dstIm)
	build.ADDQ(operand.U8(8), sources)
	build.ADDQ(operand.U8(16), factors)
	repeat("next", count)
	finish()
}

const strided = "dst, src []float32, dstStep, srcStep, count int"

// eachStep emits a loop that runs body count times, and moves dst and src on by their steps.
func eachStep(body func(dst, src operand.Mem)) {
	dst, src, dstStep, srcStep := base("dst"), base("src"), shifted("dstStep", 2), shifted("srcStep", 2)
	count := build.Load(build.Param("count"), build.GP64())
	build.Label("next")
	body(operand.Mem{Base: dst}, operand.Mem{Base: src})
	build.ADDQ(dstStep, dst)
	build.ADDQ(srcStep, src)
	repeat("next", count)
	finish()
}

func (v vectors) move() {
	v.begin("move", strided)
	eachStep(func(dst, src operand.Mem) {
		for part := 0; part < stripBytes; part += v.bytes {
			build.VMOVUPS(v.load(src.Offset(part)), dst.Offset(part))
		}
	})
}

// transpose gathers four columns of every fourth row with loads, which leaves only 4 × 4 transposes
// within 128-bit lanes: two rounds of a perfect shuffle.
func (v vectors) transpose() {
	v.begin("transpose", strided)
	eachStep(func(dst, src operand.Mem) {
		for top := 0; top < 16; top += v.bytes / 4 {
			for column := 0; column < 16; column += 4 {
				var rows [4]vector
				for r := range rows {
					rows[r] = v.gather(src.Offset((top+r)*stripBytes + 4*column))
				}
				for range 2 {
					rows = [4]vector{
						v.emit(build.VUNPCKLPS, rows[2], rows[0]), v.emit(build.VUNPCKHPS, rows[2], rows[0]),
						v.emit(build.VUNPCKLPS, rows[3], rows[1]), v.emit(build.VUNPCKHPS, rows[3], rows[1]),
					}
				}
				for r, row := range rows {
					build.VMOVUPS(row, dst.Offset((column+r)*stripBytes+4*top))
				}
			}
		}
	})
}

// gather loads 128 bits from every fourth row.
func (v vectors) gather(first operand.Mem) vector {
	if v.bytes == 32 {
		y := build.YMM()
		build.VBROADCASTF128(first, y)
		build.VINSERTF128(operand.U8(1), first.Offset(4*stripBytes), y, y)
		return y
	}
	z := v.emit(build.VBROADCASTF32X4, first)
	for lane := 1; lane < 4; lane++ {
		build.VINSERTF32X4(operand.U8(lane), first.Offset(4*lane*stripBytes), z, z)
	}
	return z
}
