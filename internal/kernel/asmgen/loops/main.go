// Command loops turns the plain float32 loops in a package's loops.go into vector kernels, so that
// each formula is written once and the portable path is its own definition.
//
// A function named fooLoop yields foo (Foo with -export), which runs AVX2 or AVX-512 code on whole
// vectors and fooLoop on the rest. Its parameters are []float32 and float32, and its body is one
//
//	for i := range firstSlice { ... }
//
// of assignments to locals and to slice[i], over + − * /, min, max, the file's constants, and
// the functions of vec/elementary.go. An if with one < or > and no else may assign too. Or it may continue, to save time
// where the rest of the body would change nothing; a kernel skips a vector if all of it would. An index may be i+constant, whose
// bounds the kernels do not check. A result must be named sum, be a float64, and grow by
// sum += float64(...).
package main

//go:generate go run . -export -dir ../../vec -pkg vec -out ../../vec/loops_amd64.s -stubs ../../vec/loops_amd64.go
//go:generate go run . -dir ../../../edge -pkg edge -out ../../../edge/loops_amd64.s -stubs ../../../edge/loops_amd64.go
//go:generate go run . -dir ../../dct -pkg dct -out ../../dct/loops_amd64.s -stubs ../../dct/loops_amd64.go
//go:generate go run . -dir ../../../../deblur -pkg deblur -out ../../../../deblur/loops_amd64.s -stubs ../../../../deblur/loops_amd64.go
//go:generate go run . -dir ../../../errormodel/quasi -pkg quasi -out ../../../errormodel/quasi/loops_amd64.s -stubs ../../../errormodel/quasi/loops_amd64.go
//go:generate go run . -dir ../../../../locate -pkg locate -out ../../../../locate/loops_amd64.s -stubs ../../../../locate/loops_amd64.go
//go:generate go run . -dir ../../fft -pkg fft -out ../../fft/loops_amd64.s -stubs ../../fft/loops_amd64.go

import (
	"flag"
	"go/ast"
	"go/constant"
	"go/parser"
	"go/token"
	"go/types"
	"log"
	"path/filepath"
	"strings"

	"github.com/mmcloughlin/avo/build"
)

// loop is one function of loops.go.
type loop struct {
	name, doc string
	params    []param
	sums      bool
	body      []ast.Stmt
}

type param struct {
	name  string
	slice bool
}

// signature returns the parameters and the result as Go declares them.
func (l loop) signature() string {
	var list []string
	for _, p := range l.params {
		if p.slice {
			list = append(list, p.name+" []float32")
		} else {
			list = append(list, p.name+" float32")
		}
	}
	if l.sums {
		return "(" + strings.Join(list, ", ") + ") (sum float64)"
	}
	return "(" + strings.Join(list, ", ") + ")"
}

// ranged names the slice whose length the loop runs over.
func (l loop) ranged() string {
	for _, p := range l.params {
		if p.slice {
			return p.name
		}
	}
	panic(l.name + " has no slice")
}

var (
	files = token.NewFileSet()
	scope *types.Package
)

// evaluate returns the value of a constant expression of loops.go.
func evaluate(e ast.Expr) constant.Value {
	result, err := types.Eval(files, scope, token.NoPos, types.ExprString(e))
	if err != nil {
		log.Fatal(err)
	}
	return result.Value
}

func parseFile(path string) *ast.File {
	file, err := parser.ParseFile(files, path, nil, parser.ParseComments)
	if err != nil {
		log.Fatal(err)
	}
	return file
}

// elementary returns a function of one number that is expanded where it is called.
func elementary(name string) *ast.FuncDecl {
	for _, decl := range parseFile("../../vec/elementary.go").Decls {
		if f, ok := decl.(*ast.FuncDecl); ok && f.Name.Name == name {
			return f
		}
	}
	panic("no vector form of " + name)
}

func parse(path string) (pkg string, loops []loop) {
	file := parseFile(path)
	// Only the constants matter here, so the errors from unresolved imports do not.
	scope, _ = (&types.Config{Error: func(error) {}}).Check(path, files, []*ast.File{file}, nil)
	for _, decl := range file.Decls {
		f, ok := decl.(*ast.FuncDecl)
		if !ok || !strings.HasSuffix(f.Name.Name, "Loop") {
			continue
		}
		l := loop{
			name: strings.TrimSuffix(f.Name.Name, "Loop"),
			doc:  strings.TrimSpace(strings.TrimPrefix(f.Doc.Text(), f.Name.Name)),
			sums: f.Type.Results != nil,
			body: f.Body.List[0].(*ast.RangeStmt).Body.List,
		}
		for _, field := range f.Type.Params.List {
			_, slice := field.Type.(*ast.ArrayType)
			for _, name := range field.Names {
				l.params = append(l.params, param{name.Name, slice})
			}
		}
		loops = append(loops, l)
	}
	return file.Name.Name, loops
}

func main() {
	dir := flag.String("dir", ".", "folder that holds loops.go")
	export := flag.Bool("export", false, "export the generated functions")
	flag.Parse()
	pkg, loops := parse(filepath.Join(*dir, "loops.go"))
	for _, l := range loops {
		vectorise(l, "AVX2", 8)
		vectorise(l, "AVX512", 16)
	}
	writeDispatch(*dir, pkg, loops, *export)
	build.Generate()
}
