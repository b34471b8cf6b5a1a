// Code generated from loops.go by internal/kernel/asmgen/loops. DO NOT EDIT.

//go:build !amd64

package vec

func fillAVX2(dst []float32, a float32) { panic("amd64 only") }

func fillAVX512(dst []float32, a float32) { panic("amd64 only") }

func sumAVX2(x []float32) (sum float64) { panic("amd64 only") }

func sumAVX512(x []float32) (sum float64) { panic("amd64 only") }

func dotAVX2(x []float32, y []float32) (sum float64) { panic("amd64 only") }

func dotAVX512(x []float32, y []float32) (sum float64) { panic("amd64 only") }

func axpyAVX2(dst []float32, a float32, x []float32) { panic("amd64 only") }

func axpyAVX512(dst []float32, a float32, x []float32) { panic("amd64 only") }

func combineAVX2(dst []float32, a float32, x []float32, b float32, y []float32) { panic("amd64 only") }

func combineAVX512(dst []float32, a float32, x []float32, b float32, y []float32) {
	panic("amd64 only")
}

func scaleAVX2(dst []float32, a float32, x []float32) { panic("amd64 only") }

func scaleAVX512(dst []float32, a float32, x []float32) { panic("amd64 only") }

func shiftAVX2(dst []float32, a float32, x []float32) { panic("amd64 only") }

func shiftAVX512(dst []float32, a float32, x []float32) { panic("amd64 only") }

func addAVX2(dst []float32, x []float32, y []float32) { panic("amd64 only") }

func addAVX512(dst []float32, x []float32, y []float32) { panic("amd64 only") }

func subAVX2(dst []float32, x []float32, y []float32) { panic("amd64 only") }

func subAVX512(dst []float32, x []float32, y []float32) { panic("amd64 only") }

func mulAVX2(dst []float32, x []float32, y []float32) { panic("amd64 only") }

func mulAVX512(dst []float32, x []float32, y []float32) { panic("amd64 only") }

func mulAddAVX2(dst []float32, x []float32, y []float32) { panic("amd64 only") }

func mulAddAVX512(dst []float32, x []float32, y []float32) { panic("amd64 only") }

func divAVX2(dst []float32, x []float32, y []float32) { panic("amd64 only") }

func divAVX512(dst []float32, x []float32, y []float32) { panic("amd64 only") }

func clampAVX2(dst []float32, x []float32, low float32, high float32) { panic("amd64 only") }

func clampAVX512(dst []float32, x []float32, low float32, high float32) { panic("amd64 only") }
