// Code generated from loops.go by internal/kernel/asmgen/loops. DO NOT EDIT.

//go:build !amd64

package locate

func bilinearAVX2(dst []float32, a []float32, b []float32, c []float32, d []float32, wa float32, wb float32, wc float32, wd float32) (sum float64) {
	panic("amd64 only")
}

func bilinearAVX512(dst []float32, a []float32, b []float32, c []float32, d []float32, wa float32, wb float32, wc float32, wd float32) (sum float64) {
	panic("amd64 only")
}

func powerMeanAVX2(mean []float32, a []float32, b []float32, c []float32, d []float32, wa float32, wb float32, wc float32, wd float32) (sum float64) {
	panic("amd64 only")
}

func powerMeanAVX512(mean []float32, a []float32, b []float32, c []float32, d []float32, wa float32, wb float32, wc float32, wd float32) (sum float64) {
	panic("amd64 only")
}

func kernelsAVX2(us []float32, vs []float32, ws []float32, xs []float32, u float32, v float32, w float32, x float32) (sum float64) {
	panic("amd64 only")
}

func kernelsAVX512(us []float32, vs []float32, ws []float32, xs []float32, u float32, v float32, w float32, x float32) (sum float64) {
	panic("amd64 only")
}
