package main

import (
	"fmt"
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"math"
	"strings"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// compiler emits the body of one loop for one vector width.
type compiler struct {
	lanes     int
	index     reg.Register
	slices    map[string]reg.Register
	values    map[string]reg.VecVirtual // scalars and locals
	sum       reg.VecVirtual
	taken     reg.Register // inside an if, the lanes where it holds
	continues bool
}

var constants = map[uint32]operand.Mem{}

func vectorise(l loop, suffix string, lanes int) {
	build.TEXT(l.name+suffix, build.NOSPLIT, "func"+l.signature())
	build.Pragma("noescape")
	c := compiler{lanes: lanes, index: build.GP64(), slices: map[string]reg.Register{}, values: map[string]reg.VecVirtual{}}
	for _, p := range l.params {
		if p.slice {
			c.slices[p.name] = build.Load(build.Param(p.name).Base(), build.GP64())
			continue
		}
		at, _ := build.Param(p.name).Resolve()
		c.values[p.name] = c.vector()
		build.VBROADCASTSS(at.Addr, c.values[p.name])
	}
	count := build.Load(build.Param(l.ranged()).Len(), build.GP64())
	if l.sums {
		c.sum = c.constant(0)
	}
	build.XORQ(c.index, c.index)
	build.Label("next")
	c.statements(l.body)
	if c.continues {
		build.Label("done")
	}
	build.ADDQ(operand.U8(lanes), c.index)
	build.CMPQ(c.index, count)
	build.JL(operand.LabelRef("next"))
	if l.sums {
		c.returnSum()
	}
	build.VZEROUPPER()
	build.RET()
}

func (c *compiler) returnSum() {
	upper := build.YMM()
	if c.lanes == 16 {
		build.VEXTRACTF32X8(operand.U8(1), c.sum, upper)
		build.VADDPS(upper, c.sum.AsY(), c.sum.AsY())
	}
	total := c.sum.AsX()
	build.VEXTRACTF128(operand.U8(1), c.sum.AsY(), upper.AsX())
	build.VADDPS(upper.AsX(), total, total)
	build.VHADDPS(total, total, total)
	build.VHADDPS(total, total, total)
	build.VCVTSS2SD(total, total, total)
	build.Store(total, build.ReturnIndex(0))
}

func (c *compiler) vector() reg.VecVirtual {
	if c.lanes == 16 {
		return build.ZMM()
	}
	return build.YMM()
}

func (c *compiler) constant(bits uint32) reg.VecVirtual {
	if _, ok := constants[bits]; !ok {
		constants[bits] = build.ConstData(fmt.Sprintf("bits%08x", bits), operand.U32(bits))
	}
	v := c.vector()
	build.VBROADCASTSS(constants[bits], v)
	return v
}

func (c *compiler) number(e ast.Expr) reg.VecVirtual {
	number, _ := constant.Float32Val(evaluate(e))
	return c.constant(math.Float32bits(number))
}

func (c *compiler) element(e *ast.IndexExpr) operand.Mem {
	at := operand.Mem{Base: c.slices[e.X.(*ast.Ident).Name], Index: c.index, Scale: 4}
	if shifted, ok := e.Index.(*ast.BinaryExpr); ok {
		offset, _ := constant.Int64Val(evaluate(shifted.Y))
		return at.Offset(4 * int(offset))
	}
	return at
}

func (c *compiler) statements(list []ast.Stmt) {
	for _, s := range list {
		if branch, ok := s.(*ast.IfStmt); ok {
			c.branch(branch)
		} else {
			c.assign(s.(*ast.AssignStmt))
		}
	}
}

func (c *compiler) branch(s *ast.IfStmt) {
	test := s.Cond.(*ast.BinaryExpr)
	predicate := map[token.Token]operand.Op{token.LSS: operand.U8(0x11), token.GTR: operand.U8(0x1e)}[test.Op]
	if c.taken = build.YMM(); c.lanes == 16 {
		c.taken = build.K()
	}
	build.VCMPPS(predicate, c.value(test.Y), c.value(test.X), c.taken)
	if _, continues := s.Body.List[0].(*ast.BranchStmt); continues {
		c.skipIfAllTaken()
	} else {
		c.statements(s.Body.List)
	}
	c.taken = nil
}

func (c *compiler) skipIfAllTaken() {
	if c.continues = true; c.lanes == 16 {
		build.KORTESTW(c.taken, c.taken)
		build.JCS(operand.LabelRef("done"))
		return
	}
	mask := build.GP32()
	build.VMOVMSKPS(c.taken, mask)
	build.CMPL(mask, operand.U32(0xff))
	build.JEQ(operand.LabelRef("done"))
}

func (c *compiler) assign(s *ast.AssignStmt) {
	if types.ExprString(s.Lhs[0]) == "sum" {
		build.VADDPS(c.value(s.Rhs[0].(*ast.CallExpr).Args[0]), c.sum, c.sum)
		return
	}
	compound := map[token.Token]token.Token{token.ADD_ASSIGN: token.ADD, token.SUB_ASSIGN: token.SUB, token.MUL_ASSIGN: token.MUL, token.QUO_ASSIGN: token.QUO}
	results := make([]reg.VecVirtual, len(s.Rhs))
	for i, e := range s.Rhs {
		if op, ok := compound[s.Tok]; ok {
			e = &ast.BinaryExpr{X: s.Lhs[i], Op: op, Y: e}
		}
		results[i] = c.value(e)
		if c.taken != nil {
			results[i] = c.blend(results[i], c.value(s.Lhs[i]))
		}
	}
	for i, target := range s.Lhs {
		if element, ok := target.(*ast.IndexExpr); ok {
			build.VMOVUPS(results[i], c.element(element))
		} else {
			c.values[target.(*ast.Ident).Name] = results[i]
		}
	}
}

func (c *compiler) blend(taken, otherwise reg.VecVirtual) reg.VecVirtual {
	v := c.vector()
	if c.lanes == 16 {
		build.VBLENDMPS(taken, otherwise, c.taken, v)
	} else {
		build.VBLENDVPS(c.taken, taken, otherwise, v)
	}
	return v
}

// value emits an expression. Registers are never overwritten, so locals may share them.
func (c *compiler) value(e ast.Expr) reg.VecVirtual {
	v := c.vector()
	switch e := e.(type) {
	case *ast.ParenExpr:
		return c.value(e.X)
	case *ast.Ident:
		if local, ok := c.values[e.Name]; ok {
			return local
		}
		return c.number(e)
	case *ast.BasicLit:
		return c.number(e)
	case *ast.IndexExpr:
		build.VMOVUPS(c.element(e), v)
	case *ast.UnaryExpr:
		build.VXORPS(c.value(e.X), c.constant(1<<31), v)
	case *ast.BinaryExpr:
		x, y := c.value(e.X), c.value(e.Y)
		map[token.Token]func(...operand.Op){token.ADD: build.VADDPS, token.SUB: build.VSUBPS, token.MUL: build.VMULPS, token.QUO: build.VDIVPS}[e.Op](y, x, v)
	case *ast.CallExpr:
		switch name, x := strings.TrimPrefix(types.ExprString(e.Fun), "vec."), c.value(e.Args[0]); name {
		case "min":
			build.VMINPS(c.value(e.Args[1]), x, v)
		case "max":
			build.VMAXPS(c.value(e.Args[1]), x, v)
		case "Abs":
			build.VANDPS(c.constant(1<<31-1), x, v)
		case "Sqrt":
			build.VSQRTPS(x, v)
		case "bitsAsNumber":
			build.VCVTDQ2PS(x, v)
		case "numberAsBits":
			build.VCVTTPS2DQ(x, v)
		default:
			return c.expand(elementary(name), x)
		}
	default:
		panic("no vector form of " + types.ExprString(e))
	}
	return v
}

// expand emits a function whose body is assignments and then a return.
func (c *compiler) expand(f *ast.FuncDecl, argument reg.VecVirtual) reg.VecVirtual {
	inner := compiler{lanes: c.lanes, values: map[string]reg.VecVirtual{f.Type.Params.List[0].Names[0].Name: argument}}
	last := len(f.Body.List) - 1
	inner.statements(f.Body.List[:last])
	return inner.value(f.Body.List[last].(*ast.ReturnStmt).Results[0])
}
