package plume

import (
	"context"
	"fmt"
	"time"

	"gonum.org/v1/gonum/mat"
)

// Field is what a station would read in each cell of a square grid, free of noise.
type Field struct {
	// West, East, South and North are the edges of the grid, in degrees.
	West, East, South, North float64
	// Values holds Size rows of Size cells, from south to north and from west to east.
	Values []float64
	Size   int
	// Start and End bound the sample.
	Start, End time.Time
}

// Field maps one sample, counted from 0, under the actual weather. The grid covers the source and the stations.
func (e Experiment) Field(ctx context.Context, sample, size int) (*Field, error) {
	if err := e.check(); err != nil {
		return nil, err
	}
	if sample < 0 || size < 1 {
		return nil, fmt.Errorf("plume: there is no sample %d on a grid of size %d", sample, size)
	}
	var low, high Station
	for _, s := range e.Stations {
		low.East, low.North = min(low.East, s.East), min(low.North, s.North)
		high.East, high.North = max(high.East, s.East), max(high.North, s.North)
	}
	side := 1.1 * max(high.East-low.East, high.North-low.North)
	at := func(column, row float64) Station {
		return Station{
			East:  (low.East+high.East)/2 + side*(column/float64(size)-0.5),
			North: (low.North+high.North)/2 + side*(row/float64(size)-0.5),
		}
	}
	e.Stations, e.Samples = nil, sample+1
	for cell := range size * size {
		e.Stations = append(e.Stations, at(float64(cell%size)+0.5, float64(cell/size)+0.5))
	}
	readings, err := e.exactReadings(ctx)
	if err != nil {
		return nil, err
	}
	start := e.Start.Add(time.Duration(sample) * e.Sample)
	f := &Field{Values: mat.Col(nil, sample, mat.NewDense(size*size, e.Samples, readings)), Size: size, Start: start, End: start.Add(e.Sample)}
	f.West, f.South = e.position(at(0, 0))
	f.East, f.North = e.position(at(float64(size), float64(size)))
	return f, nil
}
