package errormodel

import (
	"context"
	"math"
	"slices"

	"github.com/retrodict/retrodict"
	"github.com/retrodict/retrodict/dataset"
	"github.com/retrodict/retrodict/internal/kernel/dense"
	"github.com/retrodict/retrodict/internal/nearest"
	"github.com/retrodict/retrodict/internal/parallel"
	"github.com/retrodict/retrodict/linop"
)

// sight sums up one row of M: how strongly the reading sees the release, and the mean and deviation of the steps that it sees.
type sight struct{ size, middle, width float64 }

func describeRows(ctx context.Context, m linop.Matrix, u retrodict.Unknowns) ([]sight, error) {
	rows, cols := m.Dims()
	steps, squares := make([]float64, cols), make([]float64, cols)
	for j := range steps {
		steps[j] = float64(u.Position(dataset.Time, j))
		squares[j] = steps[j] * steps[j]
	}
	sights, ones := make([]sight, rows), slices.Repeat([]float64{1}, cols)
	parallel.Ranges(rows, 1+(1<<18)/cols, func(_, from, to int) {
		sizes := make([]float64, cols)
		_ = linop.EachRow(ctx, m, from, to, func(i int, row []float64) { // the context's end is reported below
			for j, v := range row {
				sizes[j] = math.Abs(v)
			}
			if size := dense.Dot(sizes, ones); size > 0 {
				middle := dense.Dot(sizes, steps) / size
				sights[i] = sight{size, middle, math.Sqrt(max(0, dense.Dot(sizes, squares)/size-middle*middle))}
			}
		})
	})
	return sights, ctx.Err()
}

// placeRows gives the rows that d describes their coordinates, with space and time each scaled to a deviation of 1.
// What the table does not say, M stands in for: readings that see the same steps were taken at about the same time,
// and those that see them as strongly and as sharply lie at about the same distance.
func placeRows(d dataset.Details, rows []int, sights []sight) []nearest.Point {
	located, timed := nearest.Located(d), nearest.Timed(d)
	points := make([]nearest.Point, len(rows))
	for i, row := range rows {
		p, s := &points[i], sights[row]
		if *p = nearest.Place(&d, i); !located {
			// Both are skewed: the roots spread them out. A step's own length is a deviation of √(1/12).
			p[0], p[1], p[2] = math.Log(s.width*s.width+1.0/12), math.Sqrt(math.Sqrt(s.size)), 0
		}
		if !timed {
			p[nearest.Time] = s.middle
		}
	}
	if !located {
		standardise(points, 0, 1)
		standardise(points, 1, 2)
	}
	standardise(points, 0, nearest.Time)
	standardise(points, nearest.Time, nearest.Axes)
	return points
}

// standardise centres axes [from, to) and scales them together to a deviation of 1. It rounds the result,
// so that which of two equally near readings is the neighbour does not hang on the units of M.
func standardise(points []nearest.Point, from, to int) {
	mean, scale := nearest.Spread(points, from, to)
	for i := range points {
		for a := from; a < to; a++ {
			points[i][a] = math.Round((points[i][a]-mean[a])*scale*(1<<20)) / (1 << 20)
		}
	}
}
