// Code generated from loops.go by internal/kernel/asmgen/loops. DO NOT EDIT.

//go:build !amd64

package dct

func analyseAVX2(x0 []float32, x1 []float32, x2 []float32, x3 []float32, x4 []float32, x5 []float32, x6 []float32, x7 []float32, c []float32) {
	panic("amd64 only")
}

func analyseAVX512(x0 []float32, x1 []float32, x2 []float32, x3 []float32, x4 []float32, x5 []float32, x6 []float32, x7 []float32, c []float32) {
	panic("amd64 only")
}

func synthesiseAVX2(x0 []float32, x1 []float32, x2 []float32, x3 []float32, x4 []float32, x5 []float32, x6 []float32, x7 []float32, c []float32) {
	panic("amd64 only")
}

func synthesiseAVX512(x0 []float32, x1 []float32, x2 []float32, x3 []float32, x4 []float32, x5 []float32, x6 []float32, x7 []float32, c []float32) {
	panic("amd64 only")
}

func garroteAVX2(dst []float32, c []float32, threshold float32, scale float32) { panic("amd64 only") }

func garroteAVX512(dst []float32, c []float32, threshold float32, scale float32) { panic("amd64 only") }

func overlapAVX2(dst []float32, c []float32) { panic("amd64 only") }

func overlapAVX512(dst []float32, c []float32) { panic("amd64 only") }
