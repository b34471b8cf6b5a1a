package report

import (
	"fmt"
	"math"
	"slices"

	"github.com/retrodict/retrodict/internal/english"
	"github.com/retrodict/retrodict/internal/page"
	"github.com/retrodict/retrodict/release"
)

// eachKind shows something of each kind of reading under its name. Those after the first few are folded away.
func (r Release) eachKind(show func(fit release.KindFit) []page.Block) (blocks []page.Block) {
	const mostOpen = 3
	for k, fit := range r.Fits {
		shown, name := show(fit), fmt.Sprintf("%s (%s)", kindName(fit.Kind), english.Count(len(fit.Readings), "reading"))
		switch {
		case len(r.Fits) == 1 || len(shown) == 0:
		case k < mostOpen:
			shown = slices.Insert(shown, 0, page.Block(page.Heading(name)))
		default:
			shown = []page.Block{page.Folded{Summary: name, Blocks: shown}}
		}
		blocks = append(blocks, shown...)
	}
	return blocks
}

// agreement shows the readings of one kind against their modelled values.
func (r Release) agreement(fit release.KindFit) []page.Block {
	if fit.Detections == 0 && r.NothingDetected {
		return []page.Block{page.Paragraph("No reading is a detection, and none is modelled as one.")}
	}
	statistics := page.Table{Rows: [][]string{
		{"Correlation", english.Decimal(fit.Correlation)},
		{"Fractional bias", english.Decimal(fit.FractionalBias)},
		{"Within a factor of 2", percent(fit.FAC2)},
		{"Within a factor of 5", percent(fit.FAC5)},
		{"Mean squared error", english.Figure(fit.MSE)},
		{"The same, normalised", english.Figure(fit.NMSE)},
	}, Caption: "The bias is positive when the model is high. The two shares, FAC2 and FAC5, are of the " + english.Count(fit.Detections, "detection") + "."}

	all, positive := page.NewExtent(false), page.NewExtent(true)
	all.Add(0)
	for _, i := range fit.Readings {
		all.Add(r.shown(i), r.Result.Fitted[i])
		positive.Add(r.shown(i))
	}
	square := func(title string, axis page.Axis, layers ...page.Layer) page.Plot {
		plot := page.Plot{Title: title, Aspect: 1, X: axis, Y: axis, Layers: layers}
		plot.X.Label, plot.Y.Label = "measured", "modelled"
		return plot
	}
	ends := []float64{all.Low, all.High + 0.04*(all.High-all.Low)}
	linear := square("Linear axes", page.Axis{Unit: fit.Kind.Unit, Min: ends[0], Max: ends[1]}, page.Line{Name: "equal", X: ends, Y: ends, Colour: page.Black, Dashed: true})
	linear.Layers = append(linear.Layers, r.readingDots(fit.Readings, math.Inf(-1))...)
	if fit.Detections == 0 {
		return []page.Block{page.Row{linear, statistics}}
	}
	const mostDecades = 5
	floor, top := max(positive.Low/2, positive.High/math.Pow10(mostDecades)), 2*all.High
	ends = []float64{floor, top}
	logarithmic := square("Logarithmic axes", page.Axis{Unit: fit.Kind.Unit, Log: true, Min: floor, Max: top},
		page.Band{Name: "within a factor of 2", X: ends, Lower: []float64{floor / 2, top / 2}, Upper: []float64{2 * floor, 2 * top}, Colour: page.Grey},
		page.Line{X: ends, Y: ends, Colour: page.Black, Dashed: true})
	logarithmic.Layers, logarithmic.Caption = append(logarithmic.Layers, r.readingDots(fit.Readings, floor)...), "Values too small for the axes, 0 among them, lie on the edges."
	return []page.Block{page.Row{linear, logarithmic, statistics}}
}

// dotsByStatus returns an empty layer for each status of a reading, and a function that says which a reading belongs to.
func (r Release) dotsByStatus(colour page.Colour) ([]page.Points, func(reading int) int) {
	unexplained, faulty := marks(len(r.Case.Y), r.Result.Unexplained), marks(len(r.Case.Y), r.Result.Faulty)
	statuses := []page.Points{
		{Name: "reading", Colour: colour, Radius: 2.4},
		{Name: "below this limit", Colour: page.Grey, Hollow: true},
		{Name: "unexplained", Colour: page.Orange},
		{Name: "set aside", Colour: page.Red, Hollow: true, Radius: 4},
		{Name: "above this limit", Colour: page.Purple, Hollow: true},
	}
	return statuses, func(i int) int {
		switch {
		case unexplained[i]:
			return 2
		case faulty[i]:
			return 3
		case r.Case.BelowLimit(i):
			return 1
		case entry(r.Case.Details.Above, i):
			return 4
		}
		return 0
	}
}

// shown returns where a reading is drawn: at its value, or at the limit that it is below.
func (r Release) shown(reading int) float64 {
	if r.Case.BelowLimit(reading) {
		return entry(r.Case.Details.Limit, reading)
	}
	return r.Case.Y[reading]
}

// readingDots draws modelled against measured, with smaller values raised to floor.
func (r Release) readingDots(readings []int, floor float64) (layers []page.Layer) {
	statuses, statusOf := r.dotsByStatus(page.Blue)
	for _, i := range readings {
		dots := &statuses[statusOf(i)]
		dots.X, dots.Y = append(dots.X, max(r.shown(i), floor)), append(dots.Y, max(r.Result.Fitted[i], floor))
	}
	for _, dots := range statuses {
		layers = append(layers, dots)
	}
	return layers
}
