package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/retrodict/retrodict/dataset"
	"github.com/retrodict/retrodict/internal/english"
	"github.com/retrodict/retrodict/internal/kernel/finite"
	"github.com/retrodict/retrodict/internal/order"
	"github.com/retrodict/retrodict/internal/page"
	"github.com/retrodict/retrodict/release"
)

// stationsOf returns the stations as the readings of one kind alone make them.
func (r Release) stationsOf(fit release.KindFit, all []release.Station) (stations []release.Station) {
	own, faulty := marks(len(r.Case.Y), fit.Readings), marks(len(r.Case.Y), r.Result.Faulty)
	for _, s := range all {
		s.Readings, s.Measured, s.Modelled = slices.DeleteFunc(slices.Clone(s.Readings), func(i int) bool { return !own[i] }), 0, 0
		for _, i := range s.Readings {
			if !faulty[i] {
				s.Measured += r.Result.Fitted[i] + r.Residual(i)
				s.Modelled += r.Result.Fitted[i]
			}
		}
		if len(s.Readings) > 0 {
			stations = append(stations, s)
		}
	}
	slices.SortStableFunc(stations, func(s, t release.Station) int { return cmp.Compare(t.Measured, s.Measured) })
	return stations
}

func (r Release) stations(fit release.KindFit, all []release.Station) (blocks []page.Block) {
	stations, unit := r.stationsOf(fit, all), fit.Kind.Unit
	mostSeries := 6
	if len(r.Fits) > 1 {
		mostSeries = 3
	}
	var series, overview page.Row
	for _, station := range stations {
		if len(series) < mostSeries && len(station.Readings) > 1 && fit.Detections > 0 {
			series = append(series, r.timeSeries(station, unit))
		}
	}
	if len(series) > 0 {
		blocks = append(blocks, page.Paragraph("The stations that measured most."), series)
	}
	if slices.ContainsFunc(stations, func(s release.Station) bool { return finite.Is(s.Lon + s.Lat) }) {
		overview = append(overview, r.stationMap(stations, unit))
	}
	if len(stations) > 0 && fit.Detections > 0 {
		overview = append(overview, worstStations(stations, unit))
	}
	if overview != nil {
		blocks = append(blocks, overview)
	}
	return blocks
}

func worstStations(stations []release.Station, unit string) page.Table {
	const mostListed = 10
	misfit := func(s release.Station) float64 { return math.Abs(s.Modelled - s.Measured) }
	stations = slices.SortedStableFunc(slices.Values(stations), func(s, t release.Station) int { return cmp.Compare(misfit(t), misfit(s)) })
	m := measureOf(release.Interval{Estimate: max(stations[0].Measured, stations[0].Modelled)}, unit)
	table := page.Table{Title: "Largest misfits", Header: []string{"station", "readings", "measured", "modelled"}, Caption: joined(", in ", "Sums over each station's readings", m.unit) + "."}
	for _, s := range stations[:min(len(stations), mostListed)] {
		table.Rows = append(table.Rows, []string{s.Name, strconv.Itoa(len(s.Readings)), m.figure(s.Measured), m.figure(s.Modelled)})
	}
	return table
}

func (r Release) timeSeries(station release.Station, unit string) page.Plot {
	d := r.Case.Details
	timed := !slices.ContainsFunc(station.Readings, func(i int) bool { return entry(d.Start, i).IsZero() })
	plot := page.Plot{Title: station.Name, X: page.Axis{Label: "reading", Whole: true}, Y: page.Axis{Unit: unit, Zero: true}, Height: 130}
	place := seconds
	switch {
	case timed && d.Undated:
		plot.X, place = page.Axis{Label: "time, as in the file"}, dataset.UndatedNumber
	case timed:
		plot.X = page.Axis{Time: true}
	}
	statuses, statusOf := r.dotsByStatus(page.Black)
	modelled := page.Line{Name: "modelled"}
	usual := 1.0
	if timed {
		var gaps []float64
		for k, i := range station.Readings[1:] {
			gaps = append(gaps, place(d.Start[i])-place(d.Start[station.Readings[k]]))
		}
		usual = order.Quantile(gaps, 0.5)
	}
	for k, i := range station.Readings {
		from, to := float64(k)+0.5, float64(k)+1.5
		if timed {
			from, to = place(d.Start[i]), place(cmp.Or(entry(d.End, i), d.Start[i]))
		}
		// A long gap between two samples breaks the line.
		if last := len(modelled.X) - 1; last >= 0 && from-modelled.X[last] > 2*usual {
			modelled.X, modelled.Y = append(modelled.X, from), append(modelled.Y, math.NaN())
		}
		modelled.X, modelled.Y = append(modelled.X, from, to), append(modelled.Y, r.Result.Fitted[i], r.Result.Fitted[i])
		dots := &statuses[statusOf(i)]
		dots.X, dots.Y = append(dots.X, (from+to)/2), append(dots.Y, r.shown(i))
	}
	plot.Layers = []page.Layer{modelled}
	for _, dots := range statuses {
		plot.Layers = append(plot.Layers, dots)
	}
	return plot
}

// stationMap plots the stations by position, sized by their signal and coloured by their misfit.
func (r Release) stationMap(stations []release.Station, unit string) page.Map {
	largest := 0.0
	for _, s := range stations {
		largest = max(largest, s.Measured, s.Modelled)
	}
	quiet := page.Points{Name: "next to no signal", Colour: page.Grey, Radius: 1.5}
	dots := page.Points{Scale: page.Scale{Label: "modelled ÷ measured:", Min: 0.2, Max: 5, Log: true, Diverging: true}}
	for _, s := range stations {
		signal := max(s.Measured, s.Modelled) / largest
		if !(signal > 0.01) {
			quiet.X, quiet.Y = append(quiet.X, s.Lon), append(quiet.Y, s.Lat)
			continue
		}
		dots.X, dots.Y = append(dots.X, s.Lon), append(dots.Y, s.Lat)
		dots.Radii = append(dots.Radii, 2+9*math.Sqrt(signal))
		dots.Values = append(dots.Values, max(s.Modelled, 0)/max(s.Measured, 0))
		dots.Labels = append(dots.Labels, fmt.Sprintf("%s: measured %s, modelled %s", s.Name, english.Quantity(s.Measured, unit), english.Quantity(s.Modelled, unit)))
	}
	chart := page.Map{Title: "Misfit by position", Layers: []page.Layer{quiet, dots, r.sourceMarkers()}}
	if dots.X == nil {
		quiet.Colour, quiet.Radius = page.Black, 2.5
		chart.Title, chart.Layers[0] = "Where the readings were taken", quiet
	} else {
		chart.Caption = "Each dot sums one station's readings, and grows with that sum. " +
			"Red on one side of the plume and blue on the other suggests that the transport model has it in the wrong place."
	}
	return chart
}
