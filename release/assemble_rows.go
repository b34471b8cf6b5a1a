package release

import (
	"context"
	"fmt"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/retrodict/retrodict/internal/kernel/dense"
	"github.com/retrodict/retrodict/internal/kernel/finite"
	"github.com/retrodict/retrodict/internal/match"
	"github.com/retrodict/retrodict/internal/parallel"
	"github.com/retrodict/retrodict/linop"
)

// copyRowsUpTo is the most entries that are copied to leave rows out. A larger matrix is viewed instead.
const copyRowsUpTo = 8 << 20

// finiteRows returns the given rows of a matrix, after checking that they hold only finite numbers.
// A matrix that stays in its file is not read for this: Solve checks it on its first pass.
func finiteRows(part Part, whole mat.Matrix, rows []int) (mat.Matrix, error) {
	for _, row := range rows {
		if column := firstNotFinite(whole, row); column >= 0 {
			what := "infinite"
			if math.IsNaN(whole.At(row, column)) {
				what = "empty or NaN"
			}
			return nil, fmt.Errorf("%s: %s, column %d of the matrix is %s; write 0 where a release cannot reach a reading",
				part.Name, match.Place(part.Rows, row), column+1, what)
		}
	}
	return selectRows(whole, rows)
}

// firstNotFinite returns the first column in which a row in memory holds no finite number, or -1.
func firstNotFinite(whole mat.Matrix, row int) int {
	switch m := whole.(type) {
	case *linop.Sparse:
		columns, values := m.Row(row)
		if k := finite.FirstNot(values); k >= 0 {
			return int(columns[k])
		}
	case *mat.Dense:
		if values := m.RawRowView(row); !finite.Is(dense.Dot(values, values)) {
			return finite.FirstNot(values)
		}
	}
	return -1
}

// selectRows returns the given rows of a matrix.
func selectRows(whole mat.Matrix, rows []int) (mat.Matrix, error) {
	height, width := whole.Dims()
	adjacent := true
	for i, row := range rows {
		adjacent = adjacent && row == rows[0]+i
	}
	if adjacent && len(rows) == height {
		return whole, nil
	}
	switch m := whole.(type) {
	case *mat.Dense:
		if adjacent {
			return m.Slice(rows[0], rows[0]+len(rows), 0, width), nil
		}
	case *linop.Sparse:
		picked := &linop.Sparse{Rows: len(rows), Cols: width, RowStart: make([]int, 1, len(rows)+1)}
		for _, row := range rows {
			columns, values := m.Row(row)
			picked.Columns, picked.Values = append(picked.Columns, columns...), append(picked.Values, values...)
			picked.RowStart = append(picked.RowStart, len(picked.Values))
		}
		return picked, nil
	}
	view := &rowView{whole, linop.AsMatrix(whole), rows}
	if len(rows)*width > copyRowsUpTo {
		return view, nil
	}
	entries := view.RowBlock(make([]float64, len(rows)*width), 0, len(rows))
	return mat.NewDense(len(rows), width, entries), view.Err()
}

// rowView is some rows of a matrix, in any order. It is both a linop.Matrix and a mat.Matrix.
type rowView struct {
	whole  mat.Matrix
	blocks linop.Matrix
	rows   []int
}

func (v *rowView) Dims() (rows, cols int) {
	_, cols = v.whole.Dims()
	return len(v.rows), cols
}

func (v *rowView) At(i, j int) float64 { return v.whole.At(v.rows[i], j) }

func (v *rowView) T() mat.Matrix { return mat.Transpose{Matrix: v} }

// Err passes on a failure to read a matrix that stays in its file.
func (v *rowView) Err() error {
	if file, ok := v.whole.(interface{ Err() error }); ok {
		return file.Err()
	}
	return nil
}

// Apply and Adjoint read the view's own rows only, since the others may be many, or hold NaN.
func (v *rowView) Apply(dst, x []float64) {
	parallel.Ranges(len(v.rows), 64, func(_, from, to int) {
		v.eachRow(from, to, func(i int, row []float64) { dst[i] = dense.Dot(row, x) })
	})
}

func (v *rowView) Adjoint(dst, y []float64) {
	const parts = 8 // fixed, so that the sum does not depend on the number of threads
	sums := dense.New(parts, len(dst))
	parallel.For(parts, func(_, k int) {
		v.eachRow(k*len(y)/parts, (k+1)*len(y)/parts, func(i int, row []float64) { dense.Axpy(sums.Row(k), y[i], row) })
	})
	clear(dst)
	for k := range parts {
		dense.Axpy(dst, 1, sums.Row(k))
	}
}

func (v *rowView) eachRow(from, to int, visit func(i int, row []float64)) {
	_ = linop.EachRow(context.Background(), v, from, to, visit) // it fails only when its context ends
}

func (v *rowView) RowBlock(buffer []float64, from, to int) []float64 {
	_, width := v.whole.Dims()
	for i := from; i < to; {
		run := 1
		for i+run < to && v.rows[i+run] == v.rows[i]+run {
			run++
		}
		place := buffer[(i-from)*width:][:run*width]
		block := v.blocks.RowBlock(place, v.rows[i], v.rows[i]+run)
		if run == to-from {
			return block
		}
		copy(place, block)
		i += run
	}
	return buffer[:(to-from)*width]
}
