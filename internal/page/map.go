package page

import (
	"iter"
	"math"
	"slices"
	"strconv"

	"github.com/retrodict/retrodict/internal/coast"
)

// Map is a plot of places, with distances true at its middle. It finds its own extent, over the date line too.
type Map struct {
	Title, Caption string
	// Plane says that X and Y are not degrees east and north, but lengths in this unit, such as "m" or "cell".
	// Such a map has no coastlines.
	Plane string
	// Layers are [Raster], [Outline], [Points] and [Markers]. Coastlines lie over the rasters and under the rest.
	Layers []Layer
}

func (p Map) render(m *markup) {
	degrees := p.Plane == ""
	x, y := Axis{longitude: degrees}, Axis{latitude: degrees}
	if !degrees {
		x.Label, y.Label = "x, "+p.Plane, "y, "+p.Plane
	}
	// A grid may fill the map to its rim; a point needs room around it.
	all, filled := [2]Extent{x.extent(), y.extent()}, [2]Extent{x.extent(), y.extent()}
	var under, over []Layer
	for _, layer := range p.Layers {
		layer.reach(&all[0], &all[1])
		if raster, ok := layer.(Raster); !ok {
			over = append(over, layer)
		} else if under = append(under, layer); !raster.Crop {
			layer.reach(&filled[0], &filled[1])
		}
	}
	if all[0].Low > all[0].High || all[1].Low > all[1].High {
		return
	}
	for k := range all {
		all[k].closeUp()
		filled[k].closeUp()
	}
	width, height, margin, shrink := all[0].High-all[0].Low, all[1].High-all[1].Low, 1.0, 1.0
	if width > 1.001*(filled[0].High-filled[0].Low) || height > 1.001*(filled[1].High-filled[1].Low) {
		margin = 1.14
	}
	if degrees {
		shrink = max(0.2, math.Cos((all[1].Low+all[1].High)/2*math.Pi/180))
	}
	if width == 0 && height == 0 {
		height = 2
	}
	width, height = margin*max(width*shrink, 0.7*height), margin*max(height, width*shrink/2.4)
	x.Min, x.Max = all[0].around(width / shrink)
	y.Min, y.Max = all[1].around(height)
	plot := Plot{Title: p.Title, Caption: p.Caption, Layers: slices.Concat(under, over)}
	if degrees {
		x.Min, x.Max = all[0].around(min(width/shrink, 360))
		y.Min, y.Max = max(y.Min, -90), min(y.Max, 90)
		// On a smaller map, the coastlines' own error would mislead.
		const leastDegrees = 0.25
		if height >= leastDegrees {
			plot.Layers = slices.Concat([]Layer{land{}}, under, []Layer{shores{}}, over)
			m.credit = coast.Credit
		}
	}
	plot.X, plot.Y, plot.Aspect = x, y, shrink*(x.Max-x.Min)/(y.Max-y.Min)
	plot.render(m)
}

func (e Extent) around(size float64) (low, high float64) {
	return (e.Low + e.High - size) / 2, (e.Low + e.High + size) / 2
}

// closeUp sets a range of longitudes to the shortest arc that holds them all.
func (e *Extent) closeUp() {
	if len(e.longitudes) == 0 {
		return
	}
	slices.Sort(e.longitudes)
	e.Low, e.High = e.longitudes[0], e.longitudes[len(e.longitudes)-1]
	for i, east := range e.longitudes[1:] {
		if west := e.longitudes[i]; west+360-east < e.High-e.Low {
			e.Low, e.High = east, west+360
		}
	}
	if e.High-e.Low > 320 {
		e.Low, e.High = -180, 180
	}
}

// land is the tint under a map, and shores are its lines.
type (
	land   struct{}
	shores struct{ land }
)

func (land) reach(_, _ *Extent) {}
func (land) legend(*markup)     {}

func (land) draw(c canvas) {
	c.put(`<rect class="sea" width="100%%" height="100%%"/>`)
	c.trace("land", coast.Land)
}

func (shores) draw(c canvas) {
	c.trace("border", coast.Borders)
	c.trace("shore", coast.Land)
}

// trace draws lines in whole thousandths of the map. Maps of one place share the drawing.
func (c canvas) trace(class string, lines func(coast.Box) iter.Seq[[]coast.Point]) {
	const size, leastStep = 1000, 3
	box := coast.Box{West: c.x.from, East: c.x.to, South: c.y.from, North: c.y.to}
	beyond := func(p spot) (sides int) {
		for bit, out := range [...]bool{p.x < -leastStep, p.x > size+leastStep, p.y < -leastStep, p.y > size+leastStep} {
			if out {
				sides |= 1 << bit
			}
		}
		return sides
	}
	place := func(p coast.Point) spot {
		return spot{int(size * (p.Lon - box.West) / (box.East - box.West)), int(size * (box.North - p.Lat) / (box.North - box.South))}
	}
	var data []byte
	for line := range lines(box) {
		last, start, steps := place(line[0]), len(data), 0
		data = append(last.appendTo(append(data, 'M')), 'l')
		for i := 1; i < len(line); i++ {
			p := place(line[i])
			step := spot{p.x - last.x, p.y - last.y}
			// A point is left out if it is too near to tell from the last, or if it and both neighbours are off one side.
			if i+1 < len(line) && (max(step.x, -step.x, step.y, -step.y) < leastStep || beyond(last)&beyond(p)&beyond(place(line[i+1])) != 0) {
				continue
			}
			if class == "shore" && onSeam(line[i-1]) && onSeam(line[i]) {
				data = append(step.appendTo(append(data, 'm')), "l0 0"...)
			} else {
				data = step.appendTo(data)
			}
			last, steps = p, steps+1
		}
		if steps < 3 && last == place(line[0]) {
			data = data[:start]
		}
	}
	c.put(`<svg viewBox="0 0 %d %[1]d" preserveAspectRatio="none">`, size)
	id := slices.Index(c.traced, string(data))
	if id < 0 {
		id, c.traced = len(c.traced), append(c.traced, string(data))
		c.put(`<defs><path id="t%d" vector-effect="non-scaling-stroke" d="%s"/></defs>`, id, trusted(data))
	}
	c.put(`<use class="%s" href="#t%d"/></svg>`, class, id)
}

// onSeam reports whether a point lies on the date line, along which the data cut the land in two.
func onSeam(p coast.Point) bool { return math.Abs(math.Remainder(p.Lon, 360)) > 179.9 }

// spot is a place or a step in a drawing.
type spot struct{ x, y int }

func (p spot) appendTo(data []byte) []byte {
	for _, v := range [...]int{p.x, p.y} {
		if last := data[len(data)-1]; v >= 0 && last >= '0' && last <= '9' {
			data = append(data, ' ')
		}
		data = strconv.AppendInt(data, int64(v), 10)
	}
	return data
}

// Markers single out a few places, such as a source.
type Markers struct {
	Name   string
	X, Y   []float64
	Colour Colour
	Shape  Shape
	// Labels, if set, are written beside them.
	Labels []string
}

// Shape is the form of a marker.
type Shape int

// The zero Shape is Star.
const (
	Star Shape = iota
	Triangle
	Diamond
	// Bare shows the label alone.
	Bare
)

func (s Shape) path() string {
	return [...]string{"M0-9 2.4-3.2 8.6-2.8 3.8 1.2 5.3 7.3 0 4-5.3 7.3-3.8 1.2-8.6-2.8-2.4-3.2z", "M0-7 6.5 5-6.5 5z", "M0-7 6 0 0 7-6 0z", ""}[s]
}

func (k Markers) reach(x, y *Extent) { x.Add(k.X...); y.Add(k.Y...) }

func (k Markers) draw(c canvas) {
	for i := range min(len(k.X), len(k.Y)) {
		left, top := c.left(k.X[i]), c.top(k.Y[i])
		if !inside(left) || !inside(top) {
			continue
		}
		c.put(`<svg class="marker" x="%.2f%%" y="%.2f%%"><path fill="%s" d="%s"/>`, left, top, k.Colour.css(), k.Shape.path())
		switch {
		case i >= len(k.Labels):
		case k.Shape == Bare:
			c.put(`<text y="4" text-anchor="middle">%s</text>`, k.Labels[i])
		case left < 60:
			c.put(`<text x="10" y="4">%s</text>`, k.Labels[i])
		default:
			c.put(`<text x="-10" y="4" text-anchor="end">%s</text>`, k.Labels[i])
		}
		c.put("</svg>")
	}
}

func (k Markers) legend(m *markup) {
	if k.Name != "" && len(k.X) > 0 {
		m.put(`<span><svg class="marker" viewBox="-9 -9 18 18"><path fill="%s" d="%s"/></svg>%s</span>`, k.Colour.css(), k.Shape.path(), k.Name)
	}
}
