package noise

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

// point places a reading on three axes of space and one of time.
type point [axisCount]float64

const (
	axisCount = 4
	timeAxis  = 3
)

// sight sums up one row of M: how strongly the reading sees the release, and the mean and deviation of the steps that it sees.
type sight struct{ size, middle, width float64 }

// describeRows also reports whether M has negative entries beyond the small ones that transport models leave.
func describeRows(ctx context.Context, m linop.Matrix, layout retrodict.Layout) (sights []sight, negative bool, err error) {
	rows, cols := m.Dims()
	steps, squares := make([]float64, cols), make([]float64, cols)
	for species := range layout.Species {
		for t := range layout.Steps {
			steps[layout.Index(species, t)], squares[layout.Index(species, t)] = float64(t), float64(t*t)
		}
	}
	sights = make([]sight, rows)
	sums, ones := make([]float64, rows), slices.Repeat([]float64{1}, cols)
	parallel.Ranges(rows, 1+(1<<18)/cols, func(_, from, to int) {
		sizes := make([]float64, cols)
		_ = linop.EachRow(ctx, m, from, to, func(i int, row []float64) { // the context's end is reported below
			for j, v := range row {
				sizes[j] = math.Abs(v)
			}
			if size := dense.Dot(sizes, ones); size > 0 {
				middle := dense.Dot(sizes, steps) / size
				sights[i] = sight{size, middle, math.Sqrt(max(0, dense.Dot(sizes, squares)/size-middle*middle))}
				sums[i] = dense.Dot(row, ones)
			}
		})
	})
	surplus := 0.0
	for i, s := range sights {
		surplus += sums[i] - 0.99*s.size
	}
	return sights, surplus < 0, ctx.Err()
}

func located(d dataset.Details) bool {
	return len(d.Lon) > 0 && len(d.Lat) > 0 && !slices.ContainsFunc(d.Lon, math.IsNaN) && !slices.ContainsFunc(d.Lat, math.IsNaN)
}

func timed(d dataset.Details) bool {
	return len(d.Start) > 0 && !slices.ContainsFunc(d.Start, time.Time.IsZero)
}

// placeReadings gives each reading its coordinates, with space and time each scaled to a deviation of 1.
// What the table does not say, M stands in for: readings that see the same steps were taken at about the same time,
// and those that see them as strongly and as sharply lie at about the same distance.
func placeReadings(d dataset.Details, sights []sight) []point {
	located, timed := located(d), timed(d)
	points := make([]point, len(sights))
	for i, s := range sights {
		p := &points[i]
		if located {
			sinLon, cosLon := math.Sincos(d.Lon[i] * math.Pi / 180)
			sinLat, cosLat := math.Sincos(d.Lat[i] * math.Pi / 180)
			*p = point{cosLat * cosLon, cosLat * sinLon, sinLat}
		} else {
			// Both are skewed: the roots spread them out. A step's own length is a deviation of √(1/12).
			*p = point{math.Log(s.width*s.width + 1.0/12), math.Sqrt(math.Sqrt(s.size))}
		}
		if p[timeAxis] = s.middle; timed {
			p[timeAxis] = d.Start[i].Sub(d.Start[0]).Hours()
		}
		if timed && len(d.End) > 0 && !d.End[i].IsZero() {
			p[timeAxis] += d.End[i].Sub(d.Start[i]).Hours() / 2
		}
	}
	if !located {
		standardise(points, 0, 1)
		standardise(points, 1, 2)
	}
	standardise(points, 0, timeAxis)
	standardise(points, timeAxis, axisCount)
	return points
}

// standardise centres axes [from, to) and scales them together to a deviation of 1. It rounds the result,
// so that which of two equally near readings is the neighbour does not hang on the units of M.
func standardise(points []point, from, to int) {
	var mean point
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
