package format

import (
	"context"
	"math"

	"github.com/retrodict/retrodict/dataset"
	"github.com/retrodict/retrodict/linop"
)

// Range describes some numbers. Min, Max and Mean are of the finite ones, and NaN if there are none.
type Range struct {
	Min, Max, Mean           float64
	Zeros, Missing, Infinite int

	finite int
}

func (r *Range) add(values []float64) {
	low, high, sum, count := math.Inf(1), math.Inf(-1), 0.0, 0
	for _, v := range values {
		switch {
		case math.IsNaN(v):
			r.Missing++
		case math.IsInf(v, 0):
			r.Infinite++
		default:
			if v == 0 {
				r.Zeros++
			}
			low, high, sum, count = min(low, v), max(high, v), sum+v, count+1
		}
	}
	r.merge(low, high, sum, count)
}

func (r *Range) merge(low, high, sum float64, count int) {
	if count == 0 {
		return
	}
	if r.finite == 0 {
		r.Min, r.Max, r.Mean = low, high, 0
	}
	r.finite += count
	r.Min, r.Max = min(r.Min, low), max(r.Max, high)
	r.Mean += (sum - r.Mean*float64(count)) / float64(r.finite)
}

// RangeOf describes the entries of an array, without writing out one that is sparse or stays in its file.
func RangeOf(ctx context.Context, array *dataset.Array) (Range, error) {
	r := Range{Min: math.NaN(), Max: math.NaN(), Mean: math.NaN()}
	r.add(array.Data)
	switch stored := array.Stored.(type) {
	case *linop.Sparse:
		r.add(stored.Values)
		unlisted := stored.Rows*stored.Cols - len(stored.Values)
		r.merge(0, 0, 0, unlisted)
		r.Zeros += unlisted
	case interface {
		linop.Matrix
		Err() error
	}:
		rows, cols := stored.Dims()
		height := max(1, (1<<20)/cols)
		buffer := make([]float64, height*cols)
		for from := 0; from < rows && ctx.Err() == nil; from += height {
			r.add(stored.RowBlock(buffer, from, min(rows, from+height)))
		}
		if err := stored.Err(); err != nil {
			return r, err
		}
	}
	return r, ctx.Err()
}
