package tomo

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/retrodict/retrodict/dataset"
)

// The roles of an array's axes. The frames of a dark or flat field stand in place of views.
const (
	sliceAxis = iota
	viewAxis
	columnAxis
	absent = -1
)

// axisOrder has the place, in an array's shape, of the axis with each role, or absent.
type axisOrder [3]int

var (
	oneSinogram     = axisOrder{absent, 0, 1}
	sinogramOrder   = axisOrder{0, 1, 2}
	projectionOrder = axisOrder{1, 0, 2}
)

// frames is an array of detector readings that stays in its file.
type frames struct {
	shape []int
	order axisOrder
	block func(ctx context.Context, start, shape []int) ([]float64, error)
	// stated is the file's own word on the order of the axes, if any.
	stated string
}

func (f frames) length(role int) int {
	if f.order[role] == absent {
		return 1
	}
	return f.shape[f.order[role]]
}

// read returns some slices, each with one row a view. An array of one slice serves for all.
func (f frames) read(ctx context.Context, from, to int) ([][]float32, error) {
	start, shape := make([]int, len(f.shape)), slices.Clone(f.shape)
	several := f.length(sliceAxis) > 1
	if several {
		start[f.order[sliceAxis]], shape[f.order[sliceAxis]] = from, to-from
	}
	values, err := f.block(ctx, start, shape)
	if err != nil {
		return nil, err
	}
	var strides [3]int
	for role, axis := range f.order {
		if axis != absent && (role != sliceAxis || several) {
			strides[role] = 1
			for _, length := range shape[axis+1:] {
				strides[role] *= length
			}
		}
	}
	views, columns, sinograms := f.length(viewAxis), f.length(columnAxis), make([][]float32, to-from)
	for slice := range sinograms {
		sinograms[slice] = make([]float32, views*columns)
		for view := range views {
			row := values[slice*strides[sliceAxis]+view*strides[viewAxis]:]
			for k := range columns {
				sinograms[slice][view*columns+k] = float32(row[k*strides[columnAxis]])
			}
		}
	}
	return sinograms, nil
}

// fitTo finds the order in which a dark or flat field holds frames of the scan. A number, or a single row, serves
// all slices. Its error continues a sentence.
func (f *frames) fitTo(scan frames) error {
	rows, columns := scan.length(sliceAxis), scan.length(columnAxis)
	var orders []axisOrder
	switch stated, ok := parseAxes(f.stated, len(f.shape)); {
	case dataset.Rank(f.shape) == 0:
		f.order = axisOrder{absent, absent, absent}
		return nil
	case dataset.Rank(f.shape) == 1 && slices.Contains(f.shape, columns):
		f.order = axisOrder{absent, absent, slices.Index(f.shape, columns)}
		return nil
	case ok:
		orders = []axisOrder{stated}
	case len(f.shape) == 2:
		orders = []axisOrder{{0, absent, 1}, oneSinogram}
	case len(f.shape) == 3 && scan.stated != "":
		orders = []axisOrder{scan.order, projectionOrder}
	case len(f.shape) == 3:
		orders = []axisOrder{projectionOrder}
	}
	for _, f.order = range orders {
		if f.length(sliceAxis) == rows && f.length(columnAxis) == columns {
			return nil
		}
	}
	return fmt.Errorf("is %s, but a frame of the scan is %d × %d; give one or more such frames", dataset.ShapeString(f.shape), rows, columns)
}

// meanFrame averages the frames of one slice of a field, which may be one column wide, into a row of the detector.
func meanFrame(field []float32, width, columns int) []float32 {
	sums, counts := make([]float64, width), make([]float64, width)
	for i, v := range field {
		if !math.IsNaN(float64(v)) {
			sums[i%width] += float64(v)
			counts[i%width]++
		}
	}
	mean := make([]float32, columns)
	for k := range mean {
		mean[k] = float32(sums[k%width] / counts[k%width])
	}
	return mean
}
