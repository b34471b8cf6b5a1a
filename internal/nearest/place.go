// Package nearest places readings in space and time, and finds their neighbours.
package nearest

import (
	"math"
	"slices"
	"time"

	"github.com/retrodict/retrodict/dataset"
)

// Point lies on three axes of space and one of time.
type Point [Axes]float64

// Time is the last of the Axes.
const Axes, Time = 4, 3

// SquareTo returns the square of the distance to q.
func (p *Point) SquareTo(q *Point) (sum float64) {
	for k, v := range p {
		sum += (v - q[k]) * (v - q[k])
	}
	return sum
}

// Scaled multiplies space by one factor and time by another.
func (p *Point) Scaled(space, time float64) Point {
	return Point{p[0] * space, p[1] * space, p[2] * space, p[Time] * time}
}

// Located reports whether every reading has a position.
func Located(d dataset.Details) bool {
	return len(d.Lon) > 0 && len(d.Lat) > 0 && !slices.ContainsFunc(d.Lon, math.IsNaN) && !slices.ContainsFunc(d.Lat, math.IsNaN)
}

// Timed reports whether every reading has a time.
func Timed(d dataset.Details) bool {
	return len(d.Start) > 0 && !slices.ContainsFunc(d.Start, time.Time.IsZero)
}

// Place puts reading i on a sphere of radius 1, at the middle of its period in hours since 1970. It leaves 0 what is not known.
func Place(d *dataset.Details, i int) (p Point) {
	if len(d.Lon) > 0 && len(d.Lat) > 0 && !math.IsNaN(d.Lon[i]+d.Lat[i]) {
		sinLon, cosLon := math.Sincos(d.Lon[i] * math.Pi / 180)
		sinLat, cosLat := math.Sincos(d.Lat[i] * math.Pi / 180)
		p = Point{cosLat * cosLon, cosLat * sinLon, sinLat}
	}
	if len(d.Start) > 0 && !d.Start[i].IsZero() {
		if p[Time] = dataset.UndatedNumber(d.Start[i]); len(d.End) > 0 && !d.End[i].IsZero() {
			p[Time] += d.End[i].Sub(d.Start[i]).Hours() / 2
		}
	}
	return p
}

// Spread returns the mean of some points, and the reciprocal of their deviation along axes [from, to), or 0 if they have none.
func Spread(points []Point, from, to int) (mean Point, perDeviation float64) {
	var variance, square float64
	for i := range points {
		for a := from; a < to; a++ {
			mean[a] += points[i][a] / float64(len(points))
		}
	}
	for i := range points {
		for a := from; a < to; a++ {
			square += points[i][a] * points[i][a] / float64(len(points))
			variance += (points[i][a] - mean[a]) * (points[i][a] - mean[a]) / float64(len(points))
		}
	}
	if variance > 1e-20*square {
		perDeviation = 1 / math.Sqrt(variance)
	}
	return mean, perDeviation
}
