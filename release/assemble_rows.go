package release

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/retrodict/retrodict/internal/kernel/dense"
	"github.com/retrodict/retrodict/linop"
)

// copyRowsUpTo is the most entries that are copied to leave rows out. A larger matrix is viewed instead.
const copyRowsUpTo = 8 << 20

// finiteRows returns the given rows of a matrix, after checking that they hold only finite numbers.
// A matrix that stays in its file is not read for this: Solve checks it on its first pass.
func finiteRows(part Part, whole mat.Matrix, rows []int) (mat.Matrix, error) {
	height, width := whole.Dims()
	sparse, isSparse := whole.(*linop.Sparse)
	same := len(rows) == height
	for i, row := range rows {
		same = same && row == i
		var columns []int32
		var values []float64
		if isSparse {
			columns, values = sparse.Row(row)
		} else if part.Data != nil {
			values = part.Data[row*width:][:width]
		}
		if dense.Dot(values, values) <= math.MaxFloat64 {
			continue
		}
		if k := slices.IndexFunc(values, func(v float64) bool { return math.IsNaN(v) || math.IsInf(v, 0) }); k >= 0 {
			column := k
			if isSparse {
				column = int(columns[k])
			}
			what := "infinite"
			if math.IsNaN(values[k]) {
				what = "empty or NaN"
			}
			return nil, fmt.Errorf("%s: %s, column %d of the matrix is %s; write 0 where a release cannot reach a reading",
				part.Name, placeOf(part.Rows, row), column+1, what)
		}
	}
	switch {
	case same:
		return whole, nil
	case isSparse:
		picked := &linop.Sparse{Rows: len(rows), Cols: width, RowStart: make([]int, 1, len(rows)+1)}
		for _, row := range rows {
			columns, values := sparse.Row(row)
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

func (v *rowView) Apply(dst, x []float64) {
	height, _ := v.whole.Dims()
	all := make([]float64, height)
	v.blocks.Apply(all, x)
	for i, row := range v.rows {
		dst[i] = all[row]
	}
}

func (v *rowView) Adjoint(dst, y []float64) {
	height, _ := v.whole.Dims()
	all := make([]float64, height)
	for i, row := range v.rows {
		all[row] += y[i]
	}
	v.blocks.Adjoint(dst, all)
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
