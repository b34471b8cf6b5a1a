package flux

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/retrodict/retrodict"
	"github.com/retrodict/retrodict/dataset"
	"github.com/retrodict/retrodict/internal/kernel/dense"
	"github.com/retrodict/retrodict/internal/parallel"
	"github.com/retrodict/retrodict/linop"
)

const earthRadius = 6371 // km

// grid numbers the unknowns as cells, by layer, step, row and column, whatever the order of M's columns.
// A layer is one species at one site and height.
type grid struct {
	layers, steps, rows, cols int
	// aspect is a cell's width over its height. Lengths are in heights of a cell.
	aspect float64
	// kilometres is a cell's height, or 0 if unknown.
	kilometres float64
	cellOf     []int // for each column of M
}

func newGrid(u retrodict.Unknowns) grid {
	north, east, _ := u.Map()
	g := grid{steps: u.Steps(), rows: north.Size, cols: east.Size, aspect: 1}
	g.cellOf, _ = u.Groups(dataset.Species, dataset.Site, dataset.Height, dataset.Time, north.Name, east.Name)
	g.layers = len(g.cellOf) / g.layerSize()
	height, width := spacing(north.Values), spacing(east.Values)
	if height > 0 && north.Name == dataset.Lat {
		width *= math.Cos(stat.Mean(north.Values, nil) * math.Pi / 180)
		g.kilometres = height * math.Pi / 180 * earthRadius
	}
	if height > 0 && width > 0 {
		g.aspect = width / height
	}
	return g
}

// spacing returns the median step between coordinates, which a jump at the date line leaves alone, or 0 without any.
func spacing(values []float64) float64 {
	if len(values) < 2 {
		return 0
	}
	steps := make([]float64, len(values)-1)
	for i := range steps {
		steps[i] = math.Abs(values[i+1] - values[i])
	}
	slices.Sort(steps)
	return steps[(len(steps)-1)/2]
}

func (g *grid) size() int      { return len(g.cellOf) }
func (g *grid) mapSize() int   { return g.rows * g.cols }
func (g *grid) layerSize() int { return g.steps * g.mapSize() }

// extent is the length of the map's longer side.
func (g *grid) extent() float64 { return max(float64(g.rows), g.aspect*float64(g.cols)) }

// point is a place on the map and in time.
type point [3]float64

const eastAxis, northAxis, timeAxis = 0, 1, 2

func (g *grid) point(cell int) point {
	return point{g.aspect * float64(cell%g.cols), float64(cell / g.cols % g.rows), float64(cell / g.mapSize() % g.steps)}
}

// byColumn returns the cells' values in the order of M's columns.
func (g *grid) byColumn(values []float64) []float64 {
	ordered := make([]float64, len(values))
	for j, cell := range g.cellOf {
		ordered[j] = values[cell]
	}
	return ordered
}

// footprints is M, with cells for columns.
type footprints struct {
	m      linop.Matrix
	cellOf []int
}

// parts is the number of blocks of rows that a pass over M is cut into.
func (f footprints) parts() int {
	rows, cols := f.m.Dims()
	return min(8, 1+rows*cols>>20)
}

// each visits the entries of each row that are not zero. Calls with the same part never overlap.
func (f footprints) each(ctx context.Context, visit func(part, i int, cells []int, values []float64)) error {
	rows, cols := f.m.Dims()
	parts := f.parts()
	parallel.For(parts, func(_, part int) {
		from, to, cells := part*rows/parts, (part+1)*rows/parts, make([]int, cols)
		if sparse, ok := f.m.(*linop.Sparse); ok {
			for i := from; i < to && ctx.Err() == nil; i++ {
				columns, values := sparse.Row(i)
				for k, j := range columns {
					cells[k] = f.cellOf[j]
				}
				visit(part, i, cells[:len(columns)], values)
			}
			return
		}
		values := make([]float64, cols)
		_ = linop.EachRow(ctx, f.m, from, to, func(i int, row []float64) { // the context's end is reported below
			count := 0
			for j, v := range row {
				if v != 0 {
					cells[count], values[count] = f.cellOf[j], v
					count++
				}
			}
			visit(part, i, cells[:count], values[:count])
		})
	})
	return ctx.Err()
}

// sensitivity returns Σ |M[i, cell]| / scale[i] for each cell.
func (f footprints) sensitivity(ctx context.Context, scale []float64) ([]float64, error) {
	sums := dense.New(f.parts(), len(f.cellOf))
	err := f.each(ctx, func(part, i int, cells []int, values []float64) {
		sum, weight := sums.Row(part), 1/scale[i]
		for k, cell := range cells {
			sum[cell] += weight * math.Abs(values[k])
		}
	})
	return sumRows(sums), err
}

// sumRows adds the rows of m into its first, and returns that.
func sumRows(m dense.Matrix) []float64 {
	for i := 1; i < m.Rows; i++ {
		dense.Axpy(m.Row(0), 1, m.Row(i))
	}
	return m.Row(0)
}
