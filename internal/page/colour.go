package page

import (
	"fmt"
	"image/color"
	"math"
	"strings"

	"github.com/retrodict/retrodict/internal/kernel/finite"
)

// Colour is the colour of a layer. The zero value is Blue.
type Colour int

// The colours can be told apart with the common kinds of colour blindness.
const (
	Blue Colour = iota
	Orange
	Green
	Purple
	Sky
	Gold
	Brown
	Red
	Grey
	Black
)

// Nth returns the colour of the i-th of several series.
func Nth(i int) Colour { return Colour(i % int(Black+1)) }

func (c Colour) css() string {
	return [...]string{"#0b67a8", "#d55e00", "#009e73", "#b0569b", "#56b4e9", "#d9a000", "#7f5539", "#b3202c", "#8a929b", "#1b1f24"}[Nth(int(c))]
}

// Scale turns values into colours, and shows as a bar under its plot.
type Scale struct {
	// Label and Unit are as in [Axis].
	Label, Unit string
	// Min and Max are the values at its ends. When they are equal, the data set them.
	Min, Max float64
	Log      bool
	// Diverging runs from blue through grey to red, in place of dark to light.
	Diverging bool
	// Percent labels shares of 1 as percentages.
	Percent bool
	// Warm runs from pale yellow to dark red, which suits a plume or a probability on a map.
	Warm bool
}

// fitted returns the scale with its ends set.
func (s Scale) fitted(values []float64) Scale {
	if s.Min == s.Max {
		seen := NewExtent(s.Log)
		seen.Add(values...)
		s.Min, s.Max = seen.Low, seen.High
	}
	return s
}

func (s Scale) stops() []color.NRGBA {
	if s.Warm {
		return []color.NRGBA{{255, 247, 200, 255}, {253, 205, 110, 255}, {245, 135, 55, 255}, {205, 50, 40, 255}, {110, 10, 50, 255}}
	}
	if s.Diverging {
		return []color.NRGBA{{33, 82, 160, 255}, {103, 169, 207, 255}, {232, 232, 228, 255}, {239, 138, 98, 255}, {178, 24, 43, 255}}
	}
	return []color.NRGBA{{40, 24, 84, 255}, {56, 84, 140, 255}, {34, 144, 140, 255}, {98, 200, 98, 255}, {250, 230, 60, 255}}
}

// share places a value on the scale, from 0 to 1.
func (s Scale) share(v float64) float64 {
	share := (v - s.Min) / (s.Max - s.Min)
	if s.Log {
		share = math.Log(v/s.Min) / math.Log(s.Max/s.Min)
	}
	if math.IsNaN(share) {
		return 0
	}
	return min(max(share, 0), 1)
}

// colour is transparent for NaN.
func (s Scale) colour(v float64) color.NRGBA {
	if math.IsNaN(v) {
		return color.NRGBA{}
	}
	return s.shade(s.share(v))
}

func (s Scale) shade(share float64) color.NRGBA {
	stops := s.stops()
	place := share * float64(len(stops)-1)
	i := min(int(place), len(stops)-2)
	mix := func(a, b uint8) uint8 {
		return uint8(math.Round(float64(a) + (place-float64(i))*(float64(b)-float64(a))))
	}
	return color.NRGBA{mix(stops[i].R, stops[i+1].R), mix(stops[i].G, stops[i+1].G), mix(stops[i].B, stops[i+1].B), 255}
}

func hexColour(c color.NRGBA) string { return fmt.Sprintf("#%02x%02x%02x", c.R, c.G, c.B) }

func (s Scale) legend(m *markup) {
	if !finite.Is(s.Min + s.Max) {
		return
	}
	var stops []string
	for _, stop := range s.stops() {
		stops = append(stops, hexColour(stop))
	}
	bar := Axis{Label: strings.TrimSuffix(s.Label, ":"), Unit: s.Unit, Min: s.Min, Max: s.Max, Log: s.Log}.fit(NewExtent(s.Log), 0)
	m.put(`<div class="scale">%s<div style="background:linear-gradient(90deg,%s)">`, bar.title(), strings.Join(stops, ","))
	if s.Min == s.Max {
		m.put(`<span style="left:0">%s</span>`, ShortFigure(s.Min))
	} else {
		// Labels keep clear of each other, at about 3% of the bar a letter.
		free := math.Inf(-1)
		for _, t := range bar.ticks() {
			if s.Percent {
				t.label = fmt.Sprintf("%.0f%%", 100*t.value)
			}
			if at, half := bar.percent(t.value), 1.6*float64(len(t.label))+1; at-half >= free {
				m.put(`<span style="left:%.1f%%">%s</span>`, at, t.label)
				free = at + half
			}
		}
	}
	m.put("</div></div>")
}
