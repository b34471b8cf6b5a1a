package main

import (
	"fmt"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// tile adds alpha·aᵀb to eight rows of c, where a is one panel and b is up to three.
// A pass covers as many rows as a register has lanes, and up to three registers of columns, so AVX-512 takes a single one.
// AVX2 takes its columns side by side, to use the whole of each cache line that it loads.
func (f family) tile(panels int) {
	f.begin(fmt.Sprint("tile", panels), "func(c *float64, cStride int, alpha float64, a, b *float64, bStride, depth, slope int)")
	entry := func(base, stride reg.Register, row, column int) operand.Mem {
		m := at(base, row*rowBytes+8*(column%width))
		if column >= width {
			m.Index, m.Scale = stride, uint8(column/width)
		}
		return m
	}
	across := max(panels, width/f.lanes) // registers of columns in a pass
	sum := func(row, v int) reg.Register { return f.vec(row*across + v) }
	loaded, spare := f.lanes*across, f.lanes*across+across
	c, cStride, bStride := param("c"), strideParam("cStride"), strideParam("bStride")
	for left := 0; left < panels*width; left += across * f.lanes {
		for top := 0; top < width; top += f.lanes {
			a, b, depth := param("a"), param("b"), param("depth")
			if left > 0 {
				zeros := param("slope")
				build.IMUL3Q(operand.U32(left), zeros, zeros)
				build.SUBQ(zeros, depth)
				build.IMUL3Q(operand.U32(rowBytes), zeros, zeros)
				build.ADDQ(zeros, a)
				build.ADDQ(zeros, b)
			}
			f.zero(loaded)
			step := func(k int) {
				for v := range across {
					build.VMOVUPD(entry(b, bStride, k, left+v*f.lanes), f.vec(loaded+v))
				}
				for row := range f.lanes {
					build.VBROADCASTSD(at(a, k*rowBytes+8*(top+row)), f.vec(spare))
					for v := range across {
						build.VFMADD231PD(f.vec(loaded+v), f.vec(spare), sum(row, v))
					}
				}
			}
			while(fmt.Sprint("depth", top, "_", left), depth, 2, func() {
				step(0)
				step(1)
				advance(2*rowBytes, a, b)
			})
			f.broadcastParam("alpha", spare)
			for v := range across {
				for row := range f.lanes {
					target := entry(c, cStride, top+row, left+v*f.lanes)
					build.VFMADD213PD(target, f.vec(spare), sum(row, v))
					build.VMOVUPD(sum(row, v), target)
				}
			}
		}
	}
	finish()
}

// substitute solves uᵀz = c in place, for the same eight rows of several panels.
func (f family) substitute() {
	f.begin("substitute", "func(c *float64, stride, panels int, u, reciprocals *float64, negligible float64)")
	const factor, bound, magnitude, mask = 8, 9, 10, 11
	c, stride, panels, u, reciprocals := param("c"), strideParam("stride"), param("panels"), param("u"), param("reciprocals")
	f.broadcastParam("negligible", bound)
	build.VPCMPEQD(xmm(magnitude), xmm(magnitude), xmm(magnitude))
	build.VPSRLQ(operand.U8(1), xmm(magnitude), xmm(magnitude))
	build.VBROADCASTSD(xmm(magnitude), f.vec(magnitude))
	const notLess = operand.U8(5) // true for NaN, which must not be hidden
	while("panel", panels, 1, func() {
		for left := 0; left < width; left += f.lanes {
			for row := range width {
				build.VMOVUPD(at(c, row*rowBytes+8*left), f.vec(row))
			}
			for row := range width {
				for below := row + 1; below < width; below++ {
					build.VBROADCASTSD(at(u, below*rowBytes+8*row), f.vec(factor))
					build.VFNMADD231PD(f.vec(factor), f.vec(row), f.vec(below))
				}
				build.VBROADCASTSD(at(reciprocals, 8*row), f.vec(factor))
				build.VMULPD(f.vec(factor), f.vec(row), f.vec(row))
				build.VANDPD(f.vec(magnitude), f.vec(row), f.vec(mask))
				if f.lanes == 8 {
					build.VCMPPD(notLess, f.vec(bound), f.vec(mask), reg.K1)
					build.VMOVUPD_Z(f.vec(row), reg.K1, f.vec(mask))
				} else {
					build.VCMPPD(notLess, f.vec(bound), f.vec(mask), f.vec(mask))
					build.VANDPD(f.vec(row), f.vec(mask), f.vec(mask))
				}
				build.VMOVUPD(f.vec(mask), at(c, row*rowBytes+8*left))
			}
		}
		build.ADDQ(stride, c)
	})
	finish()
}

// columnSums sets dst to Σ x[k]·(row k of panel a), each row first multiplied by that of b in the product form.
func (f family) columnSums(name string, product bool) {
	panels := "a"
	if product {
		panels = "a, b"
	}
	f.begin(name, "func(dst, "+panels+", x *float64, depth int)")
	const chains, factor, entry = 4, 8, 9
	parts := width / f.lanes
	a, x, depth := param("a"), param("x"), param("depth")
	moving := []reg.Register{a}
	if product {
		moving = append(moving, param("b"))
	}
	f.zero(chains * parts)
	while("depth", depth, chains, func() {
		for k := range chains {
			build.VBROADCASTSD(at(x, 8*k), f.vec(factor))
			for part := range parts {
				offset := k*rowBytes + 8*part*f.lanes
				build.VMOVUPD(at(a, offset), f.vec(entry))
				if product {
					build.VMULPD(at(moving[1], offset), f.vec(entry), f.vec(entry))
				}
				build.VFMADD231PD(f.vec(entry), f.vec(factor), f.vec(k*parts+part))
			}
		}
		advance(chains*rowBytes, moving...)
		advance(8*chains, x)
	})
	dst := param("dst")
	for part := range parts {
		for k := 1; k < chains; k++ {
			build.VADDPD(f.vec(k*parts+part), f.vec(part), f.vec(part))
		}
		build.VMOVUPD(f.vec(part), at(dst, 8*part*f.lanes))
	}
	finish()
}

// rowSums sets dst to the product of x with the same eight rows of several panels.
func (f family) rowSums() {
	f.begin("rowSums", "func(dst, a *float64, stride, panels int, x *float64)")
	const spare = 8
	a, stride, panels, x := param("a"), strideParam("stride"), param("panels"), param("x")
	f.zero(width)
	while("panel", panels, 1, func() {
		for left := 0; left < width; left += f.lanes {
			build.VMOVUPD(at(x, 8*left), f.vec(spare))
			for row := range width {
				build.VFMADD231PD(at(a, row*rowBytes+8*left), f.vec(spare), f.vec(row))
			}
		}
		build.ADDQ(stride, a)
		advance(rowBytes, x)
	})
	dst := param("dst")
	for row := range width {
		f.sumLanes(row, spare)
		build.VMOVSD(xmm(row), at(dst, 8*row))
	}
	finish()
}

// spread writes alpha·x to dst, eight entries at a time and stride apart.
func (f family) spread() {
	f.begin("spread", "func(dst *float64, stride, count int, alpha float64, x *float64)")
	dst, stride, count, x := param("dst"), strideParam("stride"), param("count"), param("x")
	f.broadcastParam("alpha", 0)
	while("group", count, 1, func() {
		for left := 0; left < width; left += f.lanes {
			build.VMULPD(at(x, 8*left), f.vec(0), f.vec(1))
			build.VMOVUPD(f.vec(1), at(dst, 8*left))
		}
		build.ADDQ(stride, dst)
		advance(rowBytes, x)
	})
	finish()
}
