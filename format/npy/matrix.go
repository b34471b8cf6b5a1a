package npy

import (
	"io"
	"sync/atomic"

	"gonum.org/v1/gonum/mat"

	"github.com/retrodict/retrodict/format/internal/raw"
	"github.com/retrodict/retrodict/internal/kernel/dense"
	"github.com/retrodict/retrodict/internal/parallel"
)

// Matrix is a matrix that stays in its file, and is read again for each product. It is both a linop.Matrix and
// a gonum mat.Matrix. Entries that cannot be read count as 0, so check [Matrix.Err] after using it.
type Matrix struct {
	file    *File
	failure atomic.Pointer[error]
}

// Err returns the first failure to read the file.
func (m *Matrix) Err() error {
	if failure := m.failure.Load(); failure != nil {
		return *failure
	}
	return nil
}

// Dims returns the numbers of rows and columns.
func (m *Matrix) Dims() (rows, cols int) { return m.file.header.shape[0], m.file.header.shape[1] }

// T returns the transpose, without copying.
func (m *Matrix) T() mat.Matrix { return mat.Transpose{Matrix: m} }

// At reads entry (i, j).
func (m *Matrix) At(i, j int) float64 {
	rows, cols := m.Dims()
	first := i*cols + j
	if m.file.header.columnMajor {
		first = j*rows + i
	}
	var entry [1]float64
	m.fill(entry[:], first)
	return entry[0]
}

// RowBlock reads rows [from, to) into buffer.
func (m *Matrix) RowBlock(buffer []float64, from, to int) []float64 {
	rows, cols := m.Dims()
	height := to - from
	block := buffer[:height*cols]
	if !m.file.header.columnMajor || height == 0 {
		m.fill(block, from*cols)
		return block
	}
	_ = raw.FromColumnMajor(block, []int{height, cols}, func(columns []float64, left, right int) error {
		for j := left; j < right; j++ {
			m.fill(columns[(j-left)*height:][:height], j*rows+from)
		}
		return nil
	})
	return block
}

// fill reads entries from number first on, in the file's order.
func (m *Matrix) fill(dst []float64, first int) {
	h := m.file.header
	section := io.NewSectionReader(m.file.source, h.length+int64(first*h.itemSize), int64(len(dst)*h.itemSize))
	if err := h.Fill(dst, section); err != nil {
		m.failure.CompareAndSwap(nil, &err)
		clear(dst)
	}
}

// Apply sets dst = M·x.
func (m *Matrix) Apply(dst, x []float64) {
	m.sweep(func(_, from int, block dense.Matrix) { block.MulVec(dst[from:], x) })
}

// Adjoint sets dst = Mᵀ·y.
func (m *Matrix) Adjoint(dst, y []float64) {
	sums := dense.New(bands, len(dst))
	m.sweep(func(band, from int, block dense.Matrix) { block.AddMulVecT(sums.Row(band), y[from:]) })
	clear(dst)
	for band := range bands {
		dense.Axpy(dst, 1, sums.Row(band))
	}
}

// bands is how many runs of rows a product is cut into. It is fixed, so that sums do not depend on the threads.
const bands = 16

// sweep visits all rows in blocks. The blocks of one band come in order, on one thread.
func (m *Matrix) sweep(visit func(band, from int, block dense.Matrix)) {
	rows, cols := m.Dims()
	height := max(1, (1<<16)/cols)
	if m.file.header.columnMajor {
		height = max(1, (1<<20)/cols) // each column of a block is a read of its own
	}
	buffers := make([][]float64, parallel.Workers())
	parallel.For(bands, func(worker, band int) {
		if buffers[worker] == nil {
			buffers[worker] = make([]float64, height*cols)
		}
		for from, end := band*rows/bands, (band+1)*rows/bands; from < end; from += height {
			to := min(end, from+height)
			visit(band, from, dense.View(to-from, cols, m.RowBlock(buffers[worker], from, to)))
		}
	})
}
