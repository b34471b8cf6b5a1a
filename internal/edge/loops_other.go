// Code generated from loops.go by internal/kernel/asmgen/loops. DO NOT EDIT.

//go:build !amd64

package edge

func addSquaresAVX2(dst []float32, x []float32, y []float32) { panic("amd64 only") }

func addSquaresAVX512(dst []float32, x []float32, y []float32) { panic("amd64 only") }

func expectLengthAVX2(length []float32, squared []float32, precision []float32, certainty float32) (sum float64) {
	panic("amd64 only")
}

func expectLengthAVX512(length []float32, squared []float32, precision []float32, certainty float32) (sum float64) {
	panic("amd64 only")
}

func invertAVX2(dst []float32, a float32, x []float32) { panic("amd64 only") }

func invertAVX512(dst []float32, a float32, x []float32) { panic("amd64 only") }

func addFlowAVX2(dst []float32, u []float32, left []float32, right []float32, up []float32, down []float32, toLeft []float32, toRight []float32, toUp []float32, toDown []float32) {
	panic("amd64 only")
}

func addFlowAVX512(dst []float32, u []float32, left []float32, right []float32, up []float32, down []float32, toLeft []float32, toRight []float32, toUp []float32, toDown []float32) {
	panic("amd64 only")
}

func studentAVX2(weight []float32, trust []float32, residual []float32, precision float32, dof float32) (sum float64) {
	panic("amd64 only")
}

func studentAVX512(weight []float32, trust []float32, residual []float32, precision float32, dof float32) (sum float64) {
	panic("amd64 only")
}
