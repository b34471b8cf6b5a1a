// Package dense holds the tuned kernels for dense float64 matrices: products, the Gram matrix,
// and the Cholesky factor with its solve and inverse.
package dense

import "github.com/retrodict/retrodict/internal/memory"

// Matrix is a row-major view: entry (i, j) is Data[i*Stride+j].
type Matrix struct {
	Rows, Cols, Stride int
	Data               []float64
}

// New returns a matrix of zeros.
func New(rows, cols int) Matrix { return View(rows, cols, memory.Zeros[float64](rows*cols)) }

// View wraps data whose rows follow each other without gaps.
func View(rows, cols int, data []float64) Matrix { return Matrix{rows, cols, cols, data} }

// Row returns row i, sharing its memory.
func (m Matrix) Row(i int) []float64 { return m.Data[i*m.Stride : i*m.Stride+m.Cols] }

// At returns entry (i, j).
func (m Matrix) At(i, j int) float64 { return m.Data[i*m.Stride+j] }

// Slice returns the block of the given size whose first entry is (i, j), sharing its memory.
func (m Matrix) Slice(i, j, rows, cols int) Matrix {
	if rows == 0 || cols == 0 {
		return Matrix{Rows: rows, Cols: cols}
	}
	return Matrix{rows, cols, m.Stride, m.Data[i*m.Stride+j:]}
}

// MulVec sets dst = m·x.
func (m Matrix) MulVec(dst, x []float64) {
	for i := range m.Rows {
		dst[i] = Dot(m.Row(i), x)
	}
}

// AddMulVecT adds mᵀ·y to dst.
func (m Matrix) AddMulVecT(dst, y []float64) {
	for i, v := range y[:m.Rows] {
		if v != 0 {
			Axpy(dst, v, m.Row(i))
		}
	}
}
