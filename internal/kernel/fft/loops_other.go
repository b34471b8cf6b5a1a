// Code generated from loops.go by internal/kernel/asmgen/loops. DO NOT EDIT.

//go:build !amd64

package fft

func multiplyAVX2(re []float32, im []float32, aRe []float32, aIm []float32, bRe []float32, bIm []float32, sign float32) {
	panic("amd64 only")
}

func multiplyAVX512(re []float32, im []float32, aRe []float32, aIm []float32, bRe []float32, bIm []float32, sign float32) {
	panic("amd64 only")
}

func filterAVX2(re []float32, im []float32, gain []float32, aRe []float32, aIm []float32) {
	panic("amd64 only")
}

func filterAVX512(re []float32, im []float32, gain []float32, aRe []float32, aIm []float32) {
	panic("amd64 only")
}

func powerAVX2(dst []float32, re []float32, im []float32) { panic("amd64 only") }

func powerAVX512(dst []float32, re []float32, im []float32) { panic("amd64 only") }
