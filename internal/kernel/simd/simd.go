// Package simd says which family of vector kernels runs on this processor.
package simd

import "golang.org/x/sys/cpu"

// Level is a family of kernels. A processor that runs one also runs all below it.
type Level int

// The families, slowest first.
const (
	Portable Level = iota
	AVX2
	AVX512
)

func (l Level) String() string { return [...]string{"portable", "avx2", "avx512"}[l] }

// Active is the family in use. Kernels read it at each call; only [EachLevel] changes it.
var Active = best()

func best() Level {
	switch x := &cpu.X86; {
	case !x.HasAVX2 || !x.HasFMA:
		return Portable
	case x.HasAVX512F && x.HasAVX512DQ && x.HasAVX512VL && x.HasAVX512BW:
		return AVX512
	default:
		return AVX2
	}
}

// EachLevel makes each family that this processor can run the active one in turn. It is for tests
// and benchmarks, which must not run in parallel with others.
func EachLevel(yield func(Level) bool) {
	defer func() { Active = best() }()
	for Active = Portable; Active <= best(); Active++ {
		if !yield(Active) {
			return
		}
	}
}
