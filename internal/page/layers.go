package page

import (
	"cmp"
	"math"
)

// Line joins points. NaN breaks it.
type Line struct {
	Name string
	// X has one entry for each of Y; or one more, and then Y[i] holds from X[i] to X[i+1], as in a staircase.
	X, Y   []float64
	Colour Colour
	Dashed bool
}

func (l Line) reach(x, y *Extent) { x.Add(l.X...); y.Add(l.Y...) }

func (l Line) class() string {
	if l.Dashed {
		return "line dashed"
	}
	return "line"
}

func (l Line) draw(c canvas) {
	var p path
	xs, ys := corners(l.X, l.Y)
	for i := range ys {
		p.to(c.left(xs[i]), c.top(ys[i]))
	}
	c.put(stretched+`<path class="%s" stroke="%s" d="%s"/></svg>`, l.class(), l.Colour.css(), trusted(p.data))
}

func (l Line) legend(m *markup) { m.key(l.Name, l.class(), l.Colour) }

// corners returns the points of a line, or the corners of a staircase.
func corners(x, y []float64) (xs, ys []float64) {
	if len(x) <= len(y) {
		return x, y[:len(x)]
	}
	for i, v := range y {
		xs, ys = append(xs, x[i], x[i+1]), append(ys, v, v)
	}
	return xs, ys
}

// Band fills the space between two lines. NaN breaks it, and an infinite end reaches the edge of the plot.
type Band struct {
	Name string
	// X is as in [Line].
	X, Lower, Upper []float64
	Colour          Colour
}

func (b Band) reach(x, y *Extent) { x.Add(b.X...); y.Add(b.Lower...); y.Add(b.Upper...) }

func (b Band) draw(c canvas) {
	xs, lower := corners(b.X, b.Lower)
	_, upper := corners(b.X, b.Upper)
	count := min(len(lower), len(upper))
	var p path
	for from := 0; from < count; from++ {
		to := from
		for ; to < count && !math.IsNaN(lower[to]) && !math.IsNaN(upper[to]); to++ {
			p.to(c.left(xs[to]), c.top(upper[to]))
		}
		for i := to - 1; i >= from; i-- {
			p.to(c.left(xs[i]), c.top(lower[i]))
		}
		p.down, from = false, to
	}
	c.put(stretched+`<path class="band" fill="%s" d="%s"/></svg>`, b.Colour.css(), trusted(p.data))
}

func (b Band) legend(m *markup) { m.key(b.Name, "band", b.Colour) }

// Points are dots. Those outside the axes are left out.
type Points struct {
	Name   string
	X, Y   []float64
	Colour Colour
	// Radius is in CSS pixels, 3 by default. Radii, if set, gives each dot its own.
	Radius float64
	Radii  []float64
	// Hollow draws rings.
	Hollow bool
	// Values, if set, colour each dot by Scale.
	Values []float64
	Scale  Scale
	// Labels, if set, show when the pointer rests on a dot.
	Labels []string
}

func (p Points) reach(x, y *Extent) { x.Add(p.X...); y.Add(p.Y...) }

func (p Points) class() string {
	switch {
	case p.Hollow:
		return "rings"
	case p.Values != nil:
		return "dots scaled"
	}
	return "dots"
}

func (p Points) draw(c canvas) {
	scale := p.Scale.fitted(p.Values)
	// Dots that would hide each other are drawn once, which bounds the size of the page.
	const cellsPerPercent = 2
	taken := map[[2]int]bool{}
	c.put(`<g class="%s" color="%s">`, p.class(), p.Colour.css())
	for i := range min(len(p.X), len(p.Y)) {
		left, top := c.left(p.X[i]), c.top(p.Y[i])
		cell := [2]int{int(left * cellsPerPercent), int(top * cellsPerPercent)}
		if !inside(left) || !inside(top) || taken[cell] {
			continue
		}
		taken[cell] = p.Values == nil && p.Labels == nil
		radius := cmp.Or(p.Radius, 3)
		if i < len(p.Radii) {
			radius = p.Radii[i]
		}
		c.put(`<circle cx="%.2f%%" cy="%.2f%%" r="%.3g"`, left, top, radius)
		if i < len(p.Values) {
			c.put(` color="%s"`, hexColour(scale.colour(p.Values[i])))
		}
		if i < len(p.Labels) {
			c.put(`><title>%s</title></circle>`, p.Labels[i])
		} else {
			c.put("/>")
		}
	}
	c.put("</g>")
}

func (p Points) legend(m *markup) {
	if len(p.Values) > 0 {
		p.Scale.fitted(p.Values).legend(m)
	} else if len(p.X) > 0 {
		m.key(p.Name, p.class(), p.Colour)
	}
}

// Level is a dashed line across the plot at one value of y, or of x if Upright.
type Level struct {
	Name    string
	At      float64
	Upright bool
	Colour  Colour
}

func (l Level) reach(x, y *Extent) {
	if l.Upright {
		y = x
	}
	y.Add(l.At)
}

func (l Level) draw(c canvas) {
	var p path
	for _, end := range []float64{0, 100} {
		if l.Upright {
			p.to(c.left(l.At), end)
		} else {
			p.to(end, c.top(l.At))
		}
	}
	c.put(stretched+`<path class="line dashed" stroke="%s" d="%s"/></svg>`, l.Colour.css(), trusted(p.data))
}

func (l Level) legend(m *markup) { m.key(l.Name, "line dashed", l.Colour) }

// Span shades ranges of x over the whole height of the plot.
type Span struct {
	Name   string
	Ranges [][2]float64
	Colour Colour
}

func (s Span) reach(x, _ *Extent) {
	for _, r := range s.Ranges {
		x.Add(r[:]...)
	}
}

func (s Span) draw(c canvas) {
	var p path
	for _, r := range s.Ranges {
		p.down = false
		p.to(c.left(r[0]), 0)
		p.to(c.left(r[1]), 0)
		p.to(c.left(r[1]), 100)
		p.to(c.left(r[0]), 100)
	}
	c.put(stretched+`<path class="band" fill="%s" d="%s"/></svg>`, s.Colour.css(), trusted(p.data))
}

func (s Span) legend(m *markup) {
	if len(s.Ranges) > 0 {
		m.key(s.Name, "band", s.Colour)
	}
}
