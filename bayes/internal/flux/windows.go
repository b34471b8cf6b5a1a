package flux

import (
	"cmp"
	"context"
	"slices"

	"github.com/retrodict/retrodict/internal/kernel/dense"
)

// windows numbers the places where a point source may be: a cell of the map during 1, 4, 16, … or all steps.
// Window level·n + cell starts at that cell, and lasts 4^level steps.
type windows struct {
	grid *grid
	// first holds, for each level, the cell at which the window around each cell starts.
	first [][]int32
	count int
}

const windowGrowth = 4

func newWindows(g *grid) windows {
	w := windows{grid: g}
	for span := 1; span < windowGrowth*g.steps; span *= windowGrowth {
		first := make([]int32, g.size())
		for cell := range first {
			if first[cell] = int32(cell - cell/g.mapSize()%g.steps%span*g.mapSize()); int(first[cell]) == cell {
				w.count++
			}
		}
		w.first = append(w.first, first)
	}
	return w
}

// cells returns those of a window.
func (w *windows) cells(window int) []int {
	var cells []int
	first, start := w.first[window/w.grid.size()], window%w.grid.size()
	for cell := start; cell < len(first) && int(first[cell]) == start; cell += w.grid.mapSize() {
		cells = append(cells, cell)
	}
	return cells
}

// near returns a window, those next to it on the map, and the longer and shorter ones at its place.
func (w *windows) near(window int) []int {
	g := w.grid
	level, start := window/g.size(), window%g.size()
	row, col := start/g.cols%g.rows, start%g.cols
	var near []int
	for y := max(0, row-1); y < min(g.rows, row+2); y++ {
		for x := max(0, col-1); x < min(g.cols, col+2); x++ {
			near = append(near, window+(y-row)*g.cols+x-col)
		}
	}
	for other := max(0, level-1); other < min(len(w.first), level+2); other++ {
		for _, cell := range w.cells(window) {
			near = append(near, other*g.size()+int(w.first[other][cell]))
		}
	}
	return near
}

// likeliest returns the windows, at most count, in which a source would best explain the residuals.
// pull holds those times the errors' precision, and sd the errors' deviations.
func (w *windows) likeliest(ctx context.Context, m footprints, pull, sd []float64, count int) ([]int, error) {
	n, size := w.grid.size(), len(w.first)*w.grid.size()
	slopes, curvatures, pooled := dense.New(m.parts(), size), dense.New(m.parts(), size), dense.New(m.parts(), n)
	err := m.each(ctx, func(part, i int, cells []int, values []float64) {
		slope, curvature, sum, weight := slopes.Row(part), curvatures.Row(part), pooled.Row(part), 1/sd[i]
		for k, cell := range cells {
			slope[cell] += pull[i] * values[k]
			curvature[cell] += square(weight * values[k])
		}
		for _, first := range w.first[1:] {
			slope, curvature = slope[n:], curvature[n:]
			for k, cell := range cells {
				sum[first[cell]] += values[k]
			}
			for _, cell := range cells {
				if start := first[cell]; sum[start] != 0 {
					slope[start] += pull[i] * sum[start]
					curvature[start] += square(weight * sum[start])
					sum[start] = 0
				}
			}
		}
	})
	score, curvature := sumRows(slopes), sumRows(curvatures)
	var found []int
	for window, slope := range score {
		if slope > 0 && curvature[window] > 0 {
			// In single precision, windows that one reading alone sees tie in any units.
			score[window], found = float64(float32(slope*slope/curvature[window])), append(found, window)
		}
	}
	slices.SortStableFunc(found, func(a, b int) int { return cmp.Compare(score[b], score[a]) })
	return found[:min(len(found), count)], err
}

// columns returns the readings that a flux of 1 in each window gives, one row a reading.
func (w *windows) columns(ctx context.Context, m footprints, chosen []int) (dense.Matrix, error) {
	readings, _ := m.m.Dims()
	columns, within := dense.New(readings, len(chosen)), make([][]int, w.grid.size())
	wanted := make([]bool, len(within))
	for k, window := range chosen {
		for _, cell := range w.cells(window) {
			within[cell], wanted[cell] = append(within[cell], k), true
		}
	}
	return columns, m.each(ctx, func(_, i int, cells []int, values []float64) {
		row := columns.Row(i)
		for at, cell := range cells {
			if wanted[cell] {
				for _, k := range within[cell] {
					row[k] += values[at]
				}
			}
		}
	})
}
