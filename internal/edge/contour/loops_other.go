// Code generated from loops.go by internal/kernel/asmgen/loops. DO NOT EDIT.

//go:build !amd64

package contour

func momentsAVX2(falling []float32, mixed []float32, rising []float32, inside []float32, topLeft []float32, topRight []float32, bottomLeft []float32, bottomRight []float32) {
	panic("amd64 only")
}

func momentsAVX512(falling []float32, mixed []float32, rising []float32, inside []float32, topLeft []float32, topRight []float32, bottomLeft []float32, bottomRight []float32) {
	panic("amd64 only")
}

func smoothAVX2(dst []float32, before []float32, x []float32, after []float32) { panic("amd64 only") }

func smoothAVX512(dst []float32, before []float32, x []float32, after []float32) { panic("amd64 only") }

func orientAVX2(falling []float32, mixed []float32, rising []float32, inside []float32, topLeft []float32, topRight []float32, bottomLeft []float32, bottomRight []float32, weight float32, variance float32, slack float32) {
	panic("amd64 only")
}

func orientAVX512(falling []float32, mixed []float32, rising []float32, inside []float32, topLeft []float32, topRight []float32, bottomLeft []float32, bottomRight []float32, weight float32, variance float32, slack float32) {
	panic("amd64 only")
}

func fluxAVX2(down []float32, up []float32, falling []float32, mixed []float32, rising []float32, topLeft []float32, topRight []float32, bottomLeft []float32, bottomRight []float32) {
	panic("amd64 only")
}

func fluxAVX512(down []float32, up []float32, falling []float32, mixed []float32, rising []float32, topLeft []float32, topRight []float32, bottomLeft []float32, bottomRight []float32) {
	panic("amd64 only")
}

func addCornersAVX2(dst []float32, a []float32, b []float32, c []float32, d []float32, sign float32) {
	panic("amd64 only")
}

func addCornersAVX512(dst []float32, a []float32, b []float32, c []float32, d []float32, sign float32) {
	panic("amd64 only")
}
