package linop

import (
	"slices"

	"github.com/retrodict/retrodict/internal/kernel/vec"
	"github.com/retrodict/retrodict/internal/parallel"
)

const (
	// A task sweeps each table for this many views or lines, while it is in the cache.
	viewsPerTask, linesPerTask = 4, 16
	// Sums of running integrals grow large, so their differences are taken after this many terms.
	termsPerDifference = 32
)

// Projector takes an image, stored row by row, to its sinogram, which has one row a view. Each reading is the mean
// of the line integrals over its detector pixel, in the distance-driven model: on each line of pixels, a detector
// pixel takes what its shadow overlaps. Adjoint is the exact transpose.
//
// Both products are differences of running integrals, so neither scatters. A Projector uses all cores,
// and serves one call at a time.
type Projector struct {
	// Interrupt, once closed, makes the products return early, with no meaning. It may be nil.
	Interrupt <-chan struct{}

	size, detectors, views int
	// bundles holds the views that cross the rows, and those that cross the columns.
	bundles [2][]view
	// bounds holds the u of the bounds of a line's pixels.
	bounds       []float32
	lines, beams []integral
	scratch      [][]float32
}

// NewProjector returns the projector of a geometry, or the error of [Geometry.Check].
func NewProjector(g Geometry) (*Projector, error) {
	if err := g.Check(); err != nil {
		return nil, err
	}
	p := &Projector{size: g.Size, detectors: g.Detectors, views: len(g.Angles), bounds: make([]float32, padded(g.Size+1))}
	for i := range g.Angles {
		if w, columns := newView(g, i); columns {
			p.bundles[1] = append(p.bundles[1], w)
		} else {
			p.bundles[0] = append(p.bundles[0], w)
		}
	}
	for i := range p.bounds {
		p.bounds[i] = float32(min(i, g.Size)) - float32(g.Size)/2
	}
	p.lines, p.beams = newIntegrals(2*g.Size, g.Size), newIntegrals(p.views, g.Detectors)
	return p, nil
}

// Dims returns the number of readings and of pixels.
func (p *Projector) Dims() (rows, cols int) { return p.views * p.detectors, p.size * p.size }

// Apply sets dst to the sinogram of the image x.
func (p *Projector) Apply(dst, x []float32) {
	n := p.size
	blocks := (n + linesPerTask - 1) / linesPerTask
	parallel.For(2*blocks, func(_, task int) {
		if bundle, from := task/blocks, task%blocks*linesPerTask; len(p.bundles[bundle]) > 0 {
			p.integrateLines(x, bundle, from, min(n, from+linesPerTask))
		}
	})
	p.growScratch()
	first := (len(p.bundles[0]) + viewsPerTask - 1) / viewsPerTask
	parallel.For(first+(len(p.bundles[1])+viewsPerTask-1)/viewsPerTask, func(worker, task int) {
		bundle := 0
		if task >= first {
			bundle, task = 1, task-first
		}
		views := p.bundles[bundle][task*viewsPerTask:]
		p.project(dst, views[:min(viewsPerTask, len(views))], p.lines[bundle*n:][:n], p.scratch[worker])
	})
}

func (p *Projector) integrateLines(x []float32, bundle, from, to int) {
	n := p.size
	lines := p.lines[bundle*n:][from:to]
	if bundle == 0 {
		for j, line := range lines {
			copy(line.slopes[1:][:n], x[(from+j)*n:])
		}
	} else {
		copyColumns(lines, x[from:], n)
	}
	for _, line := range lines {
		line.accumulate(p.bounds[:n+1])
	}
}

// copyColumns sets the slopes of the lines to the first columns of a square image. Four at a time share each cache line.
func copyColumns(lines []integral, x []float32, n int) {
	for ; len(lines) >= 4; lines, x = lines[4:], x[4:] {
		a, b, c, d := lines[0].slopes[1:][:n], lines[1].slopes[1:][:n], lines[2].slopes[1:][:n], lines[3].slopes[1:][:n]
		for i := range a {
			row := (*[4]float32)(x[i*n:])
			a[i], b[i], c[i], d[i] = row[0], row[1], row[2], row[3]
		}
	}
	for j, line := range lines {
		for i := range n {
			line.slopes[1+i] = x[i*n+j]
		}
	}
}

func (p *Projector) project(dst []float32, views []view, lines []integral, scratch []float32) {
	if p.interrupted() {
		return
	}
	n, width := p.detectors, padded(p.detectors+1)
	sums, totals := scratch[:len(views)*width], scratch[len(views)*width:][:len(views)*width]
	clear(scratch[:2*len(sums)])
	m := mapping{cellOffset: float32(p.size)/2 + 1, cellGain: 1, lastCell: float32(p.size + 1)}
	for j := range lines {
		v := p.bounds[j] + 0.5
		for i := range views {
			w := &views[i]
			m.offset, m.gain = w.shear*v, 1+w.widening*v
			m.scale = 1 / m.gain
			sweep(sums[i*width:][:width], w.bounds, &lines[j], &m, w.widest*m.gain)
		}
		if (j+1)%termsPerDifference == 0 || j == len(lines)-1 {
			addDifferences(totals, sums)
		}
	}
	for i, w := range views {
		row := dst[w.index*n:][:n]
		if vec.Mul(row, totals[i*width:], w.weights); w.reversed {
			slices.Reverse(row)
		}
	}
}

// addDifferences adds sums[i+1] − sums[i] to totals[i], and clears the sums.
func addDifferences(totals, sums []float32) {
	vec.Add(totals[:len(sums)-1], totals, sums[1:])
	vec.Sub(totals, totals, sums)
	clear(sums)
}

// Adjoint sets dst to the transpose of the projection, applied to the sinogram y.
func (p *Projector) Adjoint(dst, y []float32) { p.spread(dst, y, false) }

// BackProject sets each pixel of dst to the sum, over the views, of the readings that it lies under. In a fan, each is
// divided by the square of the pixel's depth, its distance from the source along the central ray over that of the
// axis. This is the last step of filtered back-projection.
func (p *Projector) BackProject(dst, y []float32) { p.spread(dst, y, true) }

func (p *Projector) spread(dst, y []float32, byDepth bool) {
	p.growScratch()
	parallel.For(len(p.bundles), func(_, bundle int) {
		for i := range p.bundles[bundle] {
			p.integrateView(y, &p.bundles[bundle][i], byDepth)
		}
	})
	n, width := p.size, len(p.bounds)
	for bundle, views := range p.bundles {
		parallel.Ranges(n, linesPerTask, func(worker, from, to int) {
			totals := p.gatherLines(views, from, to, byDepth, p.scratch[worker])
			if bundle == 0 {
				for j := from; j < to; j++ {
					copy(dst[j*n:][:n], totals[(j-from)*width:])
				}
				return
			}
			for i := range n {
				row, column := dst[i*n:][from:to], totals[i:]
				for j := range row {
					row[j] += column[j*width]
				}
			}
		})
	}
}

func (p *Projector) integrateView(y []float32, w *view, byDepth bool) {
	n, beam := p.detectors, p.beams[w.index]
	slopes := beam.slopes[1:][:n]
	if copy(slopes, y[w.index*n:]); w.reversed {
		slices.Reverse(slopes)
	}
	if byDepth {
		for k := range slopes {
			depth := 1 + w.toCell.perspective*(w.bounds[k]+w.bounds[k+1])/2
			slopes[k] /= depth * depth
		}
	} else {
		vec.Mul(slopes, slopes, w.weights)
	}
	beam.accumulate(w.bounds[:n+1])
}

// gatherLines returns what the views give to some lines, each padded to the length of p.bounds.
func (p *Projector) gatherLines(views []view, from, to int, byDepth bool, scratch []float32) []float32 {
	width := len(p.bounds)
	sums, totals := scratch[:(to-from)*width], scratch[(to-from)*width:][:(to-from)*width]
	clear(scratch[:2*len(sums)])
	if p.interrupted() {
		return totals
	}
	for i := range views {
		w := &views[i]
		m, beam, cellsPerUnit := w.toCell, &p.beams[w.index], 1/w.finest
		m.scale = 1
		for j := from; j < to; j++ {
			v := p.bounds[j] + 0.5
			m.gain = 1 / (1 + w.widening*v)
			if m.offset = -w.shear * v * m.gain; byDepth {
				m.scale = m.gain
			}
			sweep(sums[(j-from)*width:][:width], p.bounds, beam, &m, cellsPerUnit*m.gain)
		}
		if (i+1)%termsPerDifference == 0 || i == len(views)-1 {
			addDifferences(totals, sums)
		}
	}
	return totals
}

func (p *Projector) growScratch() {
	for len(p.scratch) < parallel.Workers() {
		p.scratch = append(p.scratch, make([]float32, 2*max(viewsPerTask*padded(p.detectors+1), linesPerTask*len(p.bounds))))
	}
}

func (p *Projector) interrupted() bool {
	select {
	case <-p.Interrupt:
		return true
	default:
		return false
	}
}
