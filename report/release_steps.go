package report

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/retrodict/retrodict"
	"github.com/retrodict/retrodict/release"
	"github.com/retrodict/retrodict/report/internal/page"
)

// stepAxis returns the axis of the steps, and their edges on it.
func (r Release) stepAxis() (axis page.Axis, edges []float64) {
	c, steps := r.Case, r.Case.Layout().Steps
	if c.Times == nil {
		for edge := range steps + 1 {
			edges = append(edges, float64(edge)+0.5)
		}
		return page.Axis{Label: "step", Whole: true}, edges
	}
	for _, start := range c.Times {
		edges = append(edges, seconds(start))
	}
	_, end := c.Bounds(release.Period{Last: steps - 1})
	return page.Axis{Time: true}, append(edges, seconds(end))
}

// seconds places a time on an [Axis].
func seconds(t time.Time) float64 { return float64(t.UnixMilli()) / 1e3 }

func unseenSpan(total release.Total, edges []float64) page.Span {
	span := page.Span{Name: "unseen", Colour: page.Grey}
	for _, run := range total.UnseenPeriods() {
		span.Ranges = append(span.Ranges, [2]float64{edges[run.First], edges[run.Last+1]})
	}
	return span
}

// sideBySide gives plots of few steps one row, and others the full width each.
func (r Release) sideBySide(plots []page.Block) []page.Block {
	if r.Case.Layout().Steps <= 24 {
		return []page.Block{page.Row(plots)}
	}
	return plots
}

func (r Release) profiles() []page.Block {
	c, layout := r.Case, r.Case.Layout()
	axis, edges := r.stepAxis()
	var plots []page.Block
	for species, total := range r.Totals {
		plot := page.Plot{X: axis, Y: page.Axis{Label: cmp.Or(c.Unit, "release") + " in each step", Zero: true}, Layers: []page.Layer{unseenSpan(total, edges)}}
		if len(c.Species) > 0 {
			plot.Title = total.Name
		}
		lines := []page.Line{{Name: "estimate", X: edges, Y: layout.Profile(r.Result.X, species), Colour: page.Nth(species)}}
		if c.FirstGuess != nil {
			lines = append(lines, page.Line{Name: "first guess", X: edges, Y: layout.Profile(c.FirstGuess, species), Colour: page.Grey, Dashed: true})
		}
		if c.Truth != nil {
			lines = append(lines, page.Line{Name: "truth", X: edges, Y: layout.Profile(c.Truth, species), Colour: page.Black, Dashed: true})
		}
		shown := page.NewExtent(false)
		shown.Add(0)
		for _, line := range lines {
			shown.Add(line.Y...)
		}
		if r.Lower != nil {
			band := page.Band{Name: r.intervalName(), X: edges, Lower: layout.Profile(r.Lower, species), Upper: layout.Profile(r.Upper, species), Colour: page.Nth(species)}
			for _, step := range total.Unseen {
				band.Upper[step] = math.NaN()
			}
			// The wide intervals of barely seen steps would flatten the estimate.
			const headroom = 2.5
			if shown.High > 0 && shown.Low == 0 && slices.ContainsFunc(band.Upper, func(v float64) bool { return v > headroom*shown.High }) &&
				!slices.ContainsFunc(band.Lower, func(v float64) bool { return v < 0 }) {
				plot.Y.Max, plot.Caption = headroom*shown.High, "Some intervals reach above the plot."
			}
			plot.Layers = append(plot.Layers, band)
		}
		for _, line := range lines {
			plot.Layers = append(plot.Layers, line)
		}
		plots = append(plots, plot)
	}
	return r.sideBySide(plots)
}

func (r Release) ratios() []page.Block {
	if len(r.Ratios) == 0 {
		return nil
	}
	c, layout := r.Case, r.Case.Layout()
	axis, edges := r.stepAxis()
	ends := []float64{edges[0], edges[layout.Steps]}
	var plots page.Row
	for i, ratio := range r.Ratios {
		above := layout.Profile(r.Result.X, slices.Index(c.Species, c.Ratios[i].Numerator))
		below := layout.Profile(r.Result.X, slices.Index(c.Species, c.Ratios[i].Denominator))
		steps := page.Points{Name: "steps", Colour: page.Blue}
		// The ratio of two amounts near 0 means nothing.
		least := slices.Max(below) / 50
		for step := range below {
			if below[step] > least {
				steps.X, steps.Y = append(steps.X, (edges[step]+edges[step+1])/2), append(steps.Y, above[step]/below[step])
			}
		}
		layers := []page.Layer{page.Band{Name: "given range", X: ends, Lower: []float64{ratio.Low}, Upper: []float64{ratio.High}, Colour: page.Grey}}
		if r.Lower != nil {
			layers = append(layers, page.Band{Name: r.intervalName(), X: ends, Lower: []float64{ratio.Lower}, Upper: []float64{ratio.Upper}})
		}
		layers = append(layers, page.Line{Name: "totals", X: ends, Y: []float64{ratio.Estimate}}, steps)
		if c.Truth != nil {
			layers = append(layers, page.Level{Name: "truth", At: ratio.Truth, Colour: page.Black})
		}
		plot := page.Plot{Title: ratio.Name, X: axis, Y: page.Axis{Zero: true}, Layers: layers, Height: 150}
		if ratio.DecidedBy != release.Undecided {
			plot.Title += ", decided by the " + string(ratio.DecidedBy)
		}
		plots = append(plots, plot)
	}
	return []page.Block{r.ratiosTable(), plots}
}

func (r Release) visibility() []page.Block {
	if r.Result.Visibility == nil {
		return nil
	}
	layout := r.Case.Layout()
	axis, edges := r.stepAxis()
	plot := page.Plot{
		X: axis, Y: page.Axis{Label: "signal over noise", Log: true},
		Caption: "What the readings would show, over their noise, if a species' typical step were released at that time. " +
			"Below 2, a release of that size would go unnoticed, so a low estimate there is no evidence that nothing was released.",
	}
	seen := page.NewExtent(true)
	seen.Add(retrodict.Noticed)
	seen.Add(r.Result.Visibility...)
	plot.Y.Min, plot.Y.Max = max(seen.Low, 1e-3)/2, 2*seen.High
	// Species that ratios tie together are seen together, and share a line.
	var lines []page.Line
	for species := range r.Totals {
		line := page.Line{Name: entry(r.Case.Species, species), X: edges, Y: layout.Profile(r.Result.Visibility, species), Colour: page.Nth(species)}
		if k := slices.IndexFunc(lines, func(other page.Line) bool { return slices.Equal(other.Y, line.Y) }); k >= 0 {
			lines[k].Name += ", " + line.Name
		} else {
			lines = append(lines, line)
		}
	}
	if len(lines) == 1 {
		plot.Layers = append(plot.Layers, unseenSpan(r.Totals[0], edges))
	}
	for _, line := range lines {
		plot.Layers = append(plot.Layers, line)
	}
	plot.Layers = append(plot.Layers, page.Level{Name: "just noticed", At: retrodict.Noticed, Colour: page.Black})
	return []page.Block{plot}
}
