package page

import (
	"image"
	"image/color"
	"math"
	"slices"
	"sort"

	"github.com/retrodict/retrodict/internal/kernel/finite"
)

// Raster colours a grid of values, and shows its scale as a bar.
type Raster struct {
	// X and Y are the cells' centres, or, with one more of each, their edges. They may rise or fall, evenly or not.
	X, Y []float64
	// Values holds one row for each place along Y. NaN stays clear.
	Values []float64
	Scale  Scale
	// Smooth blends neighbouring cells.
	Smooth bool
	// Crop lets the plot leave out the clear cells around the others.
	Crop bool
}

// Edges returns the edges of n equal cells.
func Edges(from, to float64, n int) []float64 {
	edges := make([]float64, n+1)
	for i := range edges {
		edges[i] = from + (to-from)*float64(i)/float64(n)
	}
	return edges
}

// cellEdges returns the edges of a grid of so many cells, or nil if x and y do not describe one.
// Longitudes run on over the date line.
func cellEdges(x, y []float64, cells int, longitude bool) (xs, ys []float64) {
	if cells == 0 || slices.ContainsFunc(slices.Concat(x, y), func(v float64) bool { return !finite.Is(v) }) {
		return nil, nil
	}
	if longitude {
		x = slices.Clone(x)
		for i := 1; i < len(x); i++ {
			x[i] = x[i-1] + math.Remainder(x[i]-x[i-1], 360)
		}
	}
	switch {
	case cells == len(x)*len(y):
		return between(x), between(y)
	case len(x) > 1 && cells == (len(x)-1)*(len(y)-1):
		return x, y
	}
	return nil, nil
}

// between returns the edges halfway between centres.
func between(centres []float64) []float64 {
	n := len(centres)
	if n == 1 {
		return []float64{centres[0] - 0.5, centres[0] + 0.5}
	}
	edges := make([]float64, n+1)
	for i := 1; i < n; i++ {
		edges[i] = (centres[i-1] + centres[i]) / 2
	}
	edges[0], edges[n] = 2*centres[0]-edges[1], 2*centres[n-1]-edges[n-1]
	return edges
}

func (r Raster) reach(x, y *Extent) {
	xs, ys := cellEdges(r.X, r.Y, len(r.Values), x.longitude)
	if !r.Crop || xs == nil {
		x.Add(xs...)
		y.Add(ys...)
		return
	}
	reachCells(x, y, xs, ys, func(cell int) bool { return !math.IsNaN(r.Values[cell]) })
}

func reachCells(x, y *Extent, xs, ys []float64, counts func(cell int) bool) {
	columns := len(xs) - 1
	added := make([]bool, columns)
	for cell := range columns * (len(ys) - 1) {
		if i, j := cell/columns, cell%columns; counts(cell) {
			y.Add(ys[i], ys[i+1])
			if !added[j] {
				x.Add(xs[j], xs[j+1])
			}
			added[j] = true
		}
	}
}

// pixels cuts the part of an axis that the cells cover into equal pixels, and returns each one's cell, or -1.
// They run from the percentage from to the percentage to. On an even grid, a pixel is a cell.
func (r ruler) pixels(edges []float64) (cells []int, from, to float64) {
	const most = 1500
	n, sign := len(edges)-1, math.Copysign(1, edges[len(edges)-1]-edges[0])
	first, span := min(edges[0], edges[n]), math.Abs(edges[n]-edges[0])
	low, high, step := min(r.from, r.to), max(r.from, r.to), span/float64(n)
	if !r.longitude {
		low, high = max(low, first), min(high, first+span)
	}
	for i, edge := range edges {
		if math.Abs(sign*(edge-edges[0])-float64(i)*span/float64(n)) > 0.05*span/float64(n) {
			step = (high - low) / (most / 3)
		}
	}
	if step = max(step, (high-low)/most); !(step > 0 && high > low && finite.Is(step)) {
		return nil, 0, 0
	}
	if r.longitude {
		first += 360 * math.Round((low+high-2*first-span)/720)
	}
	low = first + step*math.Floor((low-first)/step+1e-6)
	cells = make([]int, min(max(int(math.Ceil((high-low)/step-1e-6)), 1), most+2))
	for k := range cells {
		past := low + step*(float64(k)+0.5) - first
		if r.longitude {
			past -= 360 * math.Floor(past/360)
		}
		at := min(edges[0], edges[n]) + past
		if cells[k] = sort.Search(n+1, func(i int) bool { return sign*edges[i] > sign*at }) - 1; cells[k] == n {
			cells[k] = -1
		}
	}
	r.longitude = false
	if from, to = r.percent(low), r.percent(low+step*float64(len(cells))); from > to {
		slices.Reverse(cells)
		from, to = to, from
	}
	return cells, from, to
}

func (r Raster) draw(c canvas) {
	xs, ys := cellEdges(r.X, r.Y, len(r.Values), c.x.longitude)
	if xs == nil {
		return
	}
	columns, left, right := c.x.pixels(xs)
	rows, bottom, top := c.y.pixels(ys)
	if columns == nil || rows == nil {
		return
	}
	// Few shades keep the file small. Shade 0 is clear, and an odd number of others gives a diverging scale its middle.
	const shades = 63
	scale, palette := r.Scale.fitted(r.Values), color.Palette{color.NRGBA{}}
	for k := range shades {
		palette = append(palette, scale.shade(float64(k)/(shades-1)))
	}
	picture := image.NewPaletted(image.Rect(0, 0, len(columns), len(rows)), palette)
	for y, i := range rows {
		for x, j := range columns {
			if i >= 0 && j >= 0 && !math.IsNaN(r.Values[i*(len(xs)-1)+j]) {
				picture.SetColorIndex(x, len(rows)-1-y, 1+uint8(math.Round((shades-1)*scale.share(r.Values[i*(len(xs)-1)+j]))))
			}
		}
	}
	class := "pixelated"
	if r.Smooth {
		class = "smooth"
	}
	c.put(stretched+`<image class="%s" preserveAspectRatio="none" x="%.2f" y="%.2f" width="%.2f" height="%.2f" href="%s"/></svg>`,
		class, left, 100-top, right-left, top-bottom, c.embed(picture, false))
}

func (r Raster) legend(m *markup) { r.Scale.fitted(r.Values).legend(m) }

// Outline draws the edges of regions of a grid.
type Outline struct {
	Name string
	// X and Y are as in [Raster].
	X, Y []float64
	// Regions numbers each cell's region from 1, in the order of [Raster.Values]. A cell in none holds 0.
	Regions []int
	Colour  Colour
}

func (o Outline) reach(x, y *Extent) {
	if xs, ys := cellEdges(o.X, o.Y, len(o.Regions), x.longitude); xs != nil {
		reachCells(x, y, xs, ys, func(cell int) bool { return o.Regions[cell] > 0 })
	}
}

func (o Outline) draw(c canvas) {
	xs, ys := cellEdges(o.X, o.Y, len(o.Regions), c.x.longitude)
	if xs == nil {
		return
	}
	columns, left, right := c.x.pixels(xs)
	rows, bottom, top := c.y.pixels(ys)
	region := func(x, y int) int {
		if x < 0 || y < 0 || x == len(columns) || y == len(rows) || columns[x] < 0 || rows[y] < 0 {
			return 0
		}
		return max(o.Regions[rows[y]*(len(xs)-1)+columns[x]], 0)
	}
	var p path
	corner := func(x, y int) {
		p.to(left+(right-left)*float64(x)/float64(len(columns)), 100-bottom-(top-bottom)*float64(y)/float64(len(rows)))
	}
	// runs draws each unbroken stretch of one grid line that parts two regions.
	runs := func(length int, parts func(k int) bool, mark func(k int)) {
		for k := 0; k < length; k++ {
			if parts(k) {
				p.down = false
				for mark(k); k < length && parts(k); k++ {
				}
				mark(k)
			}
		}
	}
	for y := range len(rows) + 1 {
		runs(len(columns), func(x int) bool { return region(x, y-1) != region(x, y) }, func(x int) { corner(x, y) })
	}
	for x := range len(columns) + 1 {
		runs(len(rows), func(y int) bool { return region(x-1, y) != region(x, y) }, func(y int) { corner(x, y) })
	}
	c.put(stretched+`<path class="line outline" stroke="%s" d="%s"/></svg>`, o.Colour.css(), trusted(p.data))
}

func (o Outline) legend(m *markup) { m.key(o.Name, "line", o.Colour) }
