package page

import (
	"cmp"
	"fmt"
	"math"
	"strconv"
	"unicode/utf8"
)

// Plot is a chart with two axes. It stretches to the width it is given, while its text, lines and dots keep their size.
type Plot struct {
	Title, Caption string
	X, Y           Axis
	// Layers are drawn in order. Those with a name show in the legend.
	Layers []Layer
	// Aspect fixes the width over the height of the plotting area, such as 1 for a square. At 0 the height is fixed instead.
	Aspect float64
	// Height is that fixed height in CSS pixels, 200 by default.
	Height int
}

// Layer is something drawn in a [Plot]: [Line], [Band], [Points], [Level], [Span], [Raster], [Outline] or [Markers].
type Layer interface {
	// reach widens the extents to hold the layer.
	reach(x, y *Extent)
	draw(c canvas)
	legend(m *markup)
}

// canvas is the plotting area. Places on it are percentages from its top left corner.
type canvas struct {
	*markup
	x, y ruler
}

func (c canvas) left(x float64) float64 { return c.x.percent(x) }
func (c canvas) top(y float64) float64  { return 100 - c.y.percent(y) }

func (p Plot) render(m *markup) {
	xs, ys := p.X.extent(), p.Y.extent()
	sideMargin, topMargin := 0.0, 0.05
	for _, layer := range p.Layers {
		layer.reach(&xs, &ys)
		switch layer.(type) {
		case Points:
			sideMargin = 0.03
		case Raster:
			topMargin = 0
		}
	}
	if topMargin == 0 {
		sideMargin = 0
	}
	c := canvas{m, p.X.fit(xs, sideMargin), p.Y.fit(ys, topMargin)}
	xTicks, yTicks := c.x.ticks(), c.y.ticks()
	labelWidth, labelLines := 3, 1
	for _, t := range yTicks {
		labelWidth = max(labelWidth, utf8.RuneCountInString(t.label))
	}
	if p.X.Time {
		labelLines = 2
	}
	size := fmt.Sprintf("height:%dpx", cmp.Or(p.Height, 200))
	if p.Aspect > 0 {
		size = fmt.Sprintf("aspect-ratio:%.4f;max-width:%.0fpx", p.Aspect, 440*p.Aspect)
	}

	m.put(`<figure class="plot">`)
	m.element("h3", "", p.Title)
	m.element("div", "y-label", c.y.title())
	m.put(`<div class="frame" style="margin-left:calc(%dch + 8px);margin-bottom:%dpx;%s"><svg role="img" aria-label="%s">`,
		labelWidth, 8+14*labelLines+18*min(len(c.x.title()), 1), size, cmp.Or(p.Title, p.Y.Label, "Plot"))
	for _, t := range xTicks {
		m.put(`<line class="grid" x1="%.2f%%" x2="%.2[1]f%%" y2="100%%"/><text class="x" x="%.2[1]f%%" y="100%%" dy="16">%s</text>`, c.left(t.value), t.label)
		if t.under != "" {
			m.put(`<text class="x" x="%.2f%%" y="100%%" dy="30">%s</text>`, c.left(t.value), t.under)
		}
	}
	for _, t := range yTicks {
		m.put(`<line class="grid" y1="%.2f%%" y2="%.2[1]f%%" x2="100%%"/><text class="y" x="-6" y="%.2[1]f%%" dy="4">%s</text>`, c.top(t.value), t.label)
	}
	m.put(`<line class="axis" y1="100%%" y2="100%%" x2="100%%"/><line class="axis" y2="100%%"/>`)
	for _, layer := range p.Layers {
		layer.draw(c)
	}
	m.put("</svg>")
	if c.x.title() != "" {
		m.put(`<div class="x-label" style="margin-top:%dpx">%s</div>`, 7+14*labelLines, c.x.title())
	}
	m.put(`</div><div class="legend">`)
	for _, layer := range p.Layers {
		layer.legend(m)
	}
	m.put("</div>")
	m.element("figcaption", "", p.Caption)
	m.put("</figure>")
}

// stretched opens a drawing whose coordinates are percentages and which is cut off at the plotting area.
const stretched = `<svg viewBox="0 0 100 100" preserveAspectRatio="none">`

// path is the data of an SVG path.
type path struct {
	data []byte
	down bool
}

// to draws on to a place, or lifts the pen if the place is undefined.
func (p *path) to(left, top float64) {
	if math.IsNaN(left) || math.IsNaN(top) {
		p.down = false
		return
	}
	// Browsers draw nothing of a path that reaches too far.
	const far = 1e4
	command := byte('M')
	if p.down {
		command = 'L'
	}
	p.data = strconv.AppendFloat(append(p.data, command), min(max(left, -far), far), 'f', 2, 64)
	p.data = strconv.AppendFloat(append(p.data, ' '), min(max(top, -far), far), 'f', 2, 64)
	p.down = true
}

// key appends an entry to the legend, unless it has no name.
func (m *markup) key(name, class string, colour Colour) {
	if name != "" {
		m.put(`<span><i class="%s" style="color:%s"></i>%s</span>`, class, colour.css(), name)
	}
}
