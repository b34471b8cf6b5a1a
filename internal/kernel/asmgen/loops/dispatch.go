package main

import (
	"fmt"
	"go/format"
	"log"
	"os"
	"path/filepath"
	"strings"
)

const header = "// Code generated from loops.go by internal/kernel/asmgen/loops. DO NOT EDIT.\n\n"

// sumBlock is how many terms a kernel adds in float32 before the total moves to a float64.
const sumBlock = 2048

// call returns a call of one form of the loop on the given part of each slice.
func (l loop) call(suffix, part string) string {
	var args []string
	for _, p := range l.params {
		if p.slice {
			args = append(args, p.name+part)
		} else {
			args = append(args, p.name)
		}
	}
	call := l.name + suffix + "(" + strings.Join(args, ", ") + ")"
	if l.sums {
		return "sum += " + call
	}
	return call
}

// writeDispatch writes the functions that pick a kernel, and stand-ins for other processors.
func writeDispatch(dir, pkg string, loops []loop, export bool) {
	dispatch := header + "package " + pkg + "\n\nimport \"github.com/retrodict/retrodict/internal/kernel/simd\"\n"
	other := header + "//go:build !amd64\n\npackage " + pkg + "\n"
	for _, l := range loops {
		name, end, finish := l.name, "whole", ""
		if export {
			name = strings.ToUpper(name[:1]) + name[1:]
		}
		if l.sums {
			end, finish = fmt.Sprintf("min(whole, from+%d)", sumBlock), "\nreturn sum"
		}
		dispatch += fmt.Sprintf(`
// %s %s
func %s%s {
	from := 0
	for whole := len(%s) &^ 15; from < whole && simd.Active != simd.Portable; {
		to := %s
		if simd.Active == simd.AVX512 {
			%s
		} else {
			%s
		}
		from = to
	}
	%s%s
}
`, name, strings.ReplaceAll(l.doc, "\n", "\n// "), name, l.signature(), l.ranged(), end,
			l.call("AVX512", "[from:to]"), l.call("AVX2", "[from:to]"), l.call("Loop", "[from:]"), finish)
		for _, suffix := range []string{"AVX2", "AVX512"} {
			other += fmt.Sprintf("\nfunc %s%s%s { panic(\"amd64 only\") }\n", l.name, suffix, l.signature())
		}
	}
	for name, text := range map[string]string{"loops_dispatch.go": dispatch, "loops_other.go": other} {
		source, err := format.Source([]byte(text))
		if err == nil {
			err = os.WriteFile(filepath.Join(dir, name), source, 0o644)
		}
		if err != nil {
			log.Fatal(err)
		}
	}
}
