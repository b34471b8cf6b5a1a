package fft

import (
	"testing"

	"gonum.org/v1/gonum/dsp/fourier"
)

// BenchmarkAgainstGonum is why the project has a transform of its own: one real image of 512 × 512.
func BenchmarkAgainstGonum(b *testing.B) {
	const n = 512
	b.Run("own", func(b *testing.B) {
		plan := New(n, n)
		image, spectrum := make([]float32, n*n), plan.NewSpectrum()
		for b.Loop() {
			plan.Forward(spectrum, image)
		}
	})
	b.Run("gonum", func(b *testing.B) {
		rows, columns := fourier.NewFFT(n), fourier.NewCmplxFFT(n)
		image, spectrum, row := make([]float64, n*n), make([]complex128, (n/2+1)*n), make([]complex128, n/2+1)
		for b.Loop() {
			for y := range n {
				for x, c := range rows.Coefficients(row, image[y*n:][:n]) {
					spectrum[x*n+y] = c
				}
			}
			for x := range n/2 + 1 {
				columns.Coefficients(spectrum[x*n:][:n], spectrum[x*n:][:n])
			}
		}
	})
}
