// Code generated from loops.go by internal/kernel/asmgen/loops. DO NOT EDIT.

//go:build !amd64

package quasi

func devianceAVX2(dst []float32, signal []float32, gain []float32, low []float32, high []float32, p []float32, gap []float32, precision []float32) {
	panic("amd64 only")
}

func devianceAVX512(dst []float32, signal []float32, gain []float32, low []float32, high []float32, p []float32, gap []float32, precision []float32) {
	panic("amd64 only")
}

func tailsAVX2(z []float32, most []float32, freedom float32) (sum float64) { panic("amd64 only") }

func tailsAVX512(z []float32, most []float32, freedom float32) (sum float64) { panic("amd64 only") }

func varianceAVX2(p []float32, gap []float32, known []float32, floor float32, b float32, c float32) {
	panic("amd64 only")
}

func varianceAVX512(p []float32, gap []float32, known []float32, floor float32, b float32, c float32) {
	panic("amd64 only")
}

func normaliserAVX2(dst []float32, high []float32, exact []float32, p []float32, gap []float32, precision []float32) {
	panic("amd64 only")
}

func normaliserAVX512(dst []float32, high []float32, exact []float32, p []float32, gap []float32, precision []float32) {
	panic("amd64 only")
}
