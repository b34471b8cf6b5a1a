package errormodel

import (
	"context"
	"math"
	"slices"
	"time"

	"github.com/retrodict/retrodict"
	"github.com/retrodict/retrodict/dataset"
	"github.com/retrodict/retrodict/internal/kernel/dense"
	"github.com/retrodict/retrodict/internal/parallel"
	"github.com/retrodict/retrodict/linop"
)

// Point places a reading on three axes of space and one of time.
type Point [axisCount]float64

const (
	axisCount = 4
	// TimeAxis is the last.
	TimeAxis = 3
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

func located(d dataset.Details) bool {
	return len(d.Lon) > 0 && len(d.Lat) > 0 && !slices.ContainsFunc(d.Lon, math.IsNaN) && !slices.ContainsFunc(d.Lat, math.IsNaN)
}

func timed(d dataset.Details) bool {
	return len(d.Start) > 0 && !slices.ContainsFunc(d.Start, time.Time.IsZero)
}

// placeRows gives some rows their coordinates, with space and time each scaled to a deviation of 1.
// What the table does not say, M stands in for: readings that see the same steps were taken at about the same time,
// and those that see them as strongly and as sharply lie at about the same distance.
func placeRows(d dataset.Details, rows []int, sights []sight) []Point {
	d = d.Select(rows)
	located, timed := located(d), timed(d)
	points := make([]Point, len(rows))
	for i, row := range rows {
		p, s := &points[i], sights[row]
		if located {
			sinLon, cosLon := math.Sincos(d.Lon[i] * math.Pi / 180)
			sinLat, cosLat := math.Sincos(d.Lat[i] * math.Pi / 180)
			*p = Point{cosLat * cosLon, cosLat * sinLon, sinLat}
		} else {
			// Both are skewed: the roots spread them out. A step's own length is a deviation of √(1/12).
			*p = Point{math.Log(s.width*s.width + 1.0/12), math.Sqrt(math.Sqrt(s.size))}
		}
		if p[TimeAxis] = s.middle; timed {
			p[TimeAxis] = d.Start[i].Sub(d.Start[0]).Hours()
		}
		if timed && len(d.End) > 0 && !d.End[i].IsZero() {
			p[TimeAxis] += d.End[i].Sub(d.Start[i]).Hours() / 2
		}
	}
	if !located {
		standardise(points, 0, 1)
		standardise(points, 1, 2)
	}
	standardise(points, 0, TimeAxis)
	standardise(points, TimeAxis, axisCount)
	return points
}

// standardise centres axes [from, to) and scales them together to a deviation of 1. It rounds the result,
// so that which of two equally near readings is the neighbour does not hang on the units of M.
func standardise(points []Point, from, to int) {
	var mean Point
	var variance, square float64
	for i := range points {
		for a := from; a < to; a++ {
			mean[a] += points[i][a] / float64(len(points))
		}
	}
	for i := range points {
		for a := from; a < to; a++ {
			square += points[i][a] * points[i][a] / float64(len(points))
			points[i][a] -= mean[a]
			variance += points[i][a] * points[i][a] / float64(len(points))
		}
	}
	scale := 0.0
	if variance > 1e-20*square {
		scale = 1 / math.Sqrt(variance)
	}
	for i := range points {
		for a := from; a < to; a++ {
			points[i][a] = math.Round(points[i][a]*scale*(1<<20)) / (1 << 20)
		}
	}
}
