// Code generated from loops.go by internal/kernel/asmgen/loops. DO NOT EDIT.

//go:build !amd64

package tomo

func extrapolateAVX2(x []float32, previous []float32, momentum float32, ceiling float32) {
	panic("amd64 only")
}

func extrapolateAVX512(x []float32, previous []float32, momentum float32, ceiling float32) {
	panic("amd64 only")
}

func releaseAVX2(diagonal []float32, x []float32, force []float32, ceiling float32) {
	panic("amd64 only")
}

func releaseAVX512(diagonal []float32, x []float32, force []float32, ceiling float32) {
	panic("amd64 only")
}

func softenAVX2(weight []float32, trust []float32) { panic("amd64 only") }

func softenAVX512(weight []float32, trust []float32) { panic("amd64 only") }

func sumOfLengthsAVX2(down []float32, x []float32, right []float32) (sum float64) {
	panic("amd64 only")
}

func sumOfLengthsAVX512(down []float32, x []float32, right []float32) (sum float64) {
	panic("amd64 only")
}
