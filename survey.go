package retrodict

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/retrodict/retrodict/internal/kernel/dense"
	"github.com/retrodict/retrodict/internal/parallel"
	"github.com/retrodict/retrodict/linop"
)

// survey is what one pass over the matrix shows. It is empty for an Operator.
type survey struct {
	columnSquares []float64
	emptyRow      []bool
}

// largestEntry keeps sums of squares finite.
const largestEntry = 1e140

// surveyMatrix checks that all entries are numbers, those of the ensemble too.
func surveyMatrix(ctx context.Context, p *Problem) (survey, error) {
	if p.M == nil {
		return survey{}, nil
	}
	found, err := scan(ctx, linop.AsMatrix(p.M), "the matrix")
	for k := 0; k < len(p.Ensemble) && err == nil; k++ {
		var member survey
		member, err = scan(ctx, linop.AsMatrix(p.Ensemble[k]), fmt.Sprint("ensemble matrix ", k+1))
		for i, empty := range member.emptyRow {
			found.emptyRow[i] = found.emptyRow[i] && empty
		}
	}
	return found, cmp.Or(readFailure(p), err)
}

func scan(ctx context.Context, m linop.Matrix, name string) (survey, error) {
	rows, cols := m.Dims()
	empty := make([]bool, rows)
	parts := min(8, 1+rows*cols>>20)
	squares, failures := dense.New(parts, cols), make([]error, parts)
	parallel.For(parts, func(_, k int) {
		// check takes the values of a row and the column of each.
		check := func(i int, values []float64, column func(int) int) {
			size := dense.Dot(values, values)
			empty[i] = size == 0
			if size < largestEntry*largestEntry || failures[k] != nil {
				return
			}
			if at := slices.IndexFunc(values, func(v float64) bool { return !(math.Abs(v) < largestEntry) }); at >= 0 {
				failures[k] = fmt.Errorf("%s holds %v in row %d, column %d: every entry must be a finite number, under %g in size",
					name, values[at], i+1, column(at)+1, largestEntry)
			}
		}
		from, to, sums := k*rows/parts, (k+1)*rows/parts, squares.Row(k)
		if sparse, ok := m.(*linop.Sparse); ok {
			for i := from; i < to; i++ {
				columns, values := sparse.Row(i)
				check(i, values, func(at int) int { return int(columns[at]) })
				for at, j := range columns {
					sums[j] += values[at] * values[at]
				}
			}
			return
		}
		ended := linop.EachRow(ctx, m, from, to, func(i int, row []float64) {
			check(i, row, func(at int) int { return at })
			dense.AddSquares(sums, 1, row)
		})
		failures[k] = cmp.Or(failures[k], ended)
	})
	for k := 1; k < parts; k++ {
		dense.Axpy(squares.Row(0), 1, squares.Row(k))
	}
	return survey{squares.Row(0), empty}, cmp.Or(failures...)
}

// readFailure returns the error of a matrix that stays in its file, since products cannot.
func readFailure(p *Problem) error {
	for _, m := range append([]mat.Matrix{p.M}, p.Ensemble...) {
		if stored, ok := m.(interface{ Err() error }); ok && stored.Err() != nil {
			return stored.Err()
		}
	}
	return nil
}
