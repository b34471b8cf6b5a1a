package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/retrodict/retrodict/dataset"
	"github.com/retrodict/retrodict/internal/english"
	"github.com/retrodict/retrodict/release"
	"github.com/retrodict/retrodict/report/internal/page"
)

// agreement shows the readings against their modelled values.
func (r Release) agreement() []page.Block {
	c, fit := r.Case, r.Fit
	statistics := page.Table{Rows: [][]string{
		{"Correlation", decimal(fit.Correlation)},
		{"Fractional bias", decimal(fit.FractionalBias) + " (positive when the model is high)"},
		{"FAC2, FAC5", fmt.Sprintf("%s and %s of the %d positive readings are modelled within a factor of 2 and of 5", percent(fit.FAC2), percent(fit.FAC5), fit.Detections)},
		{"Mean squared error", english.Figure(fit.MSE) + " (normalised: " + english.Figure(fit.NMSE) + ")"},
	}}

	measured, modelled := strings.TrimSuffix("measured, "+c.ReadingUnit, ", "), strings.TrimSuffix("modelled, "+c.ReadingUnit, ", ")
	all, positive := page.NewExtent(false), page.NewExtent(true)
	all.Add(0)
	all.Add(slices.Concat(c.Y, r.Result.Fitted)...)
	positive.Add(c.Y...)
	linearEnds := []float64{all.Low, all.High + 0.04*(all.High-all.Low)}
	linear := page.Plot{
		Title: "Linear axes", Aspect: 1,
		X: page.Axis{Label: measured, Min: linearEnds[0], Max: linearEnds[1]}, Y: page.Axis{Label: modelled, Min: linearEnds[0], Max: linearEnds[1]},
		Layers: append([]page.Layer{page.Line{Name: "equal", X: linearEnds, Y: linearEnds, Colour: page.Black, Dashed: true}}, r.readingDots(math.Inf(-1))...),
	}
	if fit.Detections == 0 {
		return []page.Block{page.Row{linear}, statistics}
	}
	const mostDecades = 5
	floor, top := max(positive.Low/2, positive.High/math.Pow10(mostDecades)), 2*all.High
	logEnds := []float64{floor, top}
	logarithmic := page.Plot{
		Title: "Logarithmic axes", Aspect: 1, Caption: "Values too small for the axes, 0 among them, lie on the edges.",
		X: page.Axis{Label: measured, Log: true, Min: floor, Max: top}, Y: page.Axis{Label: modelled, Log: true, Min: floor, Max: top},
		Layers: append([]page.Layer{
			page.Band{Name: "within a factor of 2", X: logEnds, Lower: []float64{floor / 2, top / 2}, Upper: []float64{2 * floor, 2 * top}, Colour: page.Grey},
			page.Line{X: logEnds, Y: logEnds, Colour: page.Black, Dashed: true},
		}, r.readingDots(floor)...),
	}
	return []page.Block{page.Row{linear, logarithmic}, statistics}
}

// kindsOfReading returns an empty layer for each kind of reading, and a function that says which a reading belongs to.
func (r Release) kindsOfReading(colour page.Colour) ([]page.Points, func(reading int) int) {
	unexplained, faulty := marks(len(r.Case.Y), r.Result.Unexplained), marks(len(r.Case.Y), r.Result.Faulty)
	kinds := []page.Points{
		{Name: "reading", Colour: colour, Radius: 2.4},
		{Name: "below this limit", Colour: page.Grey, Hollow: true},
		{Name: "unexplained", Colour: page.Orange},
		{Name: "set aside", Colour: page.Red, Hollow: true, Radius: 4},
	}
	return kinds, func(i int) int {
		switch {
		case unexplained[i]:
			return 2
		case faulty[i]:
			return 3
		case r.Case.BelowLimit(i):
			return 1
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
func (r Release) readingDots(floor float64) (layers []page.Layer) {
	kinds, kindOf := r.kindsOfReading(page.Blue)
	for i, modelled := range r.Result.Fitted {
		dots := &kinds[kindOf(i)]
		dots.X, dots.Y = append(dots.X, max(r.shown(i), floor)), append(dots.Y, max(modelled, floor))
	}
	for _, dots := range kinds {
		layers = append(layers, dots)
	}
	return layers
}

func (r Release) stations(stations []release.Station) []page.Block {
	const mostSeries = 6
	var series page.Row
	for _, station := range stations {
		if len(series) < mostSeries && len(station.Readings) > 1 {
			series = append(series, r.timeSeries(station))
		}
	}
	var blocks []page.Block
	if len(series) > 0 {
		blocks = append(blocks, page.Paragraph("The stations that measured most."), series)
	}
	if chart, ok := stationMap(stations); ok {
		return append(blocks, page.Row{chart, worstStations(stations)})
	}
	if len(stations) > 0 {
		blocks = append(blocks, worstStations(stations))
	}
	return blocks
}

func worstStations(stations []release.Station) page.Table {
	const mostListed = 10
	misfit := func(s release.Station) float64 { return math.Abs(s.Modelled - s.Measured) }
	stations = slices.SortedStableFunc(slices.Values(stations), func(s, t release.Station) int { return cmp.Compare(misfit(t), misfit(s)) })
	table := page.Table{Title: "Largest misfits", Header: []string{"station", "readings", "measured", "modelled"}, Caption: "Sums over each station's readings."}
	for _, s := range stations[:min(len(stations), mostListed)] {
		table.Rows = append(table.Rows, []string{s.Name, strconv.Itoa(len(s.Readings)), english.Figure(s.Measured), english.Figure(s.Modelled)})
	}
	return table
}

func (r Release) timeSeries(station release.Station) page.Plot {
	d := r.Case.Details
	timed := !slices.ContainsFunc(station.Readings, func(i int) bool { return entry(d.Start, i).IsZero() })
	plot := page.Plot{Title: station.Name, X: page.Axis{Label: "reading", Whole: true}, Y: page.Axis{Label: r.Case.ReadingUnit, Zero: true}, Height: 130}
	place := seconds
	switch {
	case timed && d.Undated:
		plot.X, place = page.Axis{Label: "time, as in the file"}, dataset.UndatedNumber
	case timed:
		plot.X = page.Axis{Time: true}
	}
	kinds, kindOf := r.kindsOfReading(page.Black)
	modelled := page.Line{Name: "modelled"}
	for k, i := range station.Readings {
		from, to := float64(k)+0.5, float64(k)+1.5
		if timed {
			from, to = place(d.Start[i]), place(cmp.Or(entry(d.End, i), d.Start[i]))
		}
		// A long gap between two samples breaks the line.
		if last := len(modelled.X) - 1; last >= 0 && to > from && from-modelled.X[last] >= 2*(to-from) {
			modelled.X, modelled.Y = append(modelled.X, from), append(modelled.Y, math.NaN())
		}
		modelled.X, modelled.Y = append(modelled.X, from, to), append(modelled.Y, r.Result.Fitted[i], r.Result.Fitted[i])
		dots := &kinds[kindOf(i)]
		dots.X, dots.Y = append(dots.X, (from+to)/2), append(dots.Y, r.shown(i))
	}
	plot.Layers = []page.Layer{modelled}
	for _, dots := range kinds {
		plot.Layers = append(plot.Layers, dots)
	}
	return plot
}

// stationMap plots the stations by position, sized by their signal and coloured by their misfit.
func stationMap(stations []release.Station) (page.Plot, bool) {
	stations = slices.DeleteFunc(slices.Clone(stations), func(s release.Station) bool { return !finite(s.Lon + s.Lat) })
	if len(stations) == 0 {
		return page.Plot{}, false
	}
	lons := compactLongitudes(stations)
	largest := 0.0
	for _, s := range stations {
		largest = max(largest, s.Measured, s.Modelled)
	}
	quiet := page.Points{Name: "next to no signal", Colour: page.Grey, Radius: 1.5}
	dots := page.Points{Scale: page.Scale{Label: "modelled ÷ measured:", Min: 0.2, Max: 5, Log: true, Diverging: true}}
	east, north := page.NewExtent(false), page.NewExtent(false)
	for k, s := range stations {
		east.Add(lons[k])
		north.Add(s.Lat)
		signal := max(s.Measured, s.Modelled) / largest
		if !(signal > 0.01) {
			quiet.X, quiet.Y = append(quiet.X, lons[k]), append(quiet.Y, s.Lat)
			continue
		}
		dots.X, dots.Y = append(dots.X, lons[k]), append(dots.Y, s.Lat)
		dots.Radii = append(dots.Radii, 2+9*math.Sqrt(signal))
		dots.Values = append(dots.Values, max(s.Modelled, 0)/max(s.Measured, 0))
		dots.Labels = append(dots.Labels, fmt.Sprintf("%s: measured %s, modelled %s", s.Name, english.Figure(s.Measured), english.Figure(s.Modelled)))
	}
	// A degree east is shorter than a degree north. The map keeps distances true at its middle.
	shrink := max(0.2, math.Cos((north.Low+north.High)/2*math.Pi/180))
	width, height := 1.12*shrink*(east.High-east.Low), 1.12*(north.High-north.Low)
	width, height = max(width, height, 0.01), max(height, width/1.6, 0.01)
	around := func(label string, e page.Extent, size float64) page.Axis {
		return page.Axis{Label: label, Min: (e.Low + e.High - size) / 2, Max: (e.Low + e.High + size) / 2}
	}
	return page.Plot{
		Title: "Misfit by position", Aspect: width / height,
		X: around("longitude, °E", east, width/shrink), Y: around("latitude, °N", north, height),
		Layers: []page.Layer{quiet, dots},
		Caption: "Each dot sums one station's readings, and grows with that sum. " +
			"Red on one side of the plume and blue on the other suggests that the transport model has it in the wrong place.",
	}, true
}

// compactLongitudes counts longitudes from −180 or from 0, whichever keeps the stations closer together.
func compactLongitudes(stations []release.Station) []float64 {
	var best []float64
	for _, west := range []float64{-180, 0} {
		lons := make([]float64, len(stations))
		for k, s := range stations {
			lons[k] = s.Lon - 360*math.Floor((s.Lon-west)/360)
		}
		if best == nil || slices.Max(lons)-slices.Min(lons) < slices.Max(best)-slices.Min(best)-1 {
			best = lons
		}
	}
	return best
}
