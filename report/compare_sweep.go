package report

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/retrodict/retrodict/internal/english"
	"github.com/retrodict/retrodict/internal/jsonnum"
	"github.com/retrodict/retrodict/internal/kernel/finite"
	"github.com/retrodict/retrodict/internal/page"
	"github.com/retrodict/retrodict/release"
)

// sweepView presents how methods depend on their α.
type sweepView struct{ *release.Sweep }

// judged returns the error of a series where the truth is known, and otherwise its misfit.
func (s sweepView) judged(series release.Series) (name string, values []float64) {
	if s.Case.Truth != nil {
		return "error", series.Error
	}
	return "misfit", series.Misfit
}

// section returns the plots of the error and of the total against α, as in Fig. 6 of the LS-APCi paper.
func (s sweepView) section() page.Section {
	alpha := page.Axis{Label: "α", Log: true}
	quality := page.Plot{X: alpha, Title: "Misfit", Y: page.Axis{Label: "‖measured − modelled‖ / ‖measured‖"}, Height: 240}
	total := page.Plot{X: alpha, Title: "Total of all species", Y: page.Axis{Label: cmp.Or(s.Case.Unit, "total"), Zero: true}, Height: 240}
	if s.Case.Truth != nil {
		quality.Title, quality.Y = "Error against the truth", page.Axis{Label: "normalised mean squared error", Log: true}
		total.Layers = []page.Layer{page.Level{Name: "truth", At: floats.Sum(s.Case.Truth), Colour: page.Black}}
	}
	totals, unfinished := page.NewExtent(false), false
	for k, series := range s.Series {
		_, values := s.judged(series)
		quality.Layers = append(quality.Layers, s.layers(series, values, page.Nth(k))...)
		total.Layers = append(total.Layers, s.layers(series, series.Total, page.Nth(k))...)
		totals.Add(series.Total...)
		for k, converged := range series.Converged {
			unfinished = unfinished || !converged && finite.Is(series.Total[k])
		}
	}
	// Totals that run away under a weak penalty would flatten the rest.
	if usual := s.usualTotal(); totals.Low >= 0 && totals.High > 4*usual && usual > 0 {
		total.Y.Max, total.Caption = 4*usual, "Some totals reach above the plot."
	}
	text := "For Tikhonov and LASSO, α is the weight of the penalty. For LS-APCi, run as published, it is only the precision that the " +
		"iteration starts from. All are in the units of this case. A dot marks the α that each method takes by itself: " +
		"by cross-validation, or the paper's 1."
	if unfinished {
		text += " A ring marks a run that stopped before converging."
	}
	return page.Section{Title: "The answer against α", Blocks: []page.Block{
		page.Paragraph(text), page.Row{quality, total}, page.Folded{Summary: "The figures", Blocks: []page.Block{s.table()}},
	}}
}

// usualTotal returns the true total, or else that of the first method at its own α.
func (s sweepView) usualTotal() float64 {
	if s.Case.Truth != nil {
		return floats.Sum(s.Case.Truth)
	}
	return s.atDefault(s.Series[0], s.Series[0].Total)
}

// atDefault interpolates values at the α that the method takes by itself.
func (s sweepView) atDefault(series release.Series, values []float64) float64 {
	k, exact := slices.BinarySearch(s.Alphas, series.Default)
	switch {
	case exact:
		return values[k]
	case k == 0 || k == len(s.Alphas):
		return math.NaN()
	}
	share := math.Log(series.Default/s.Alphas[k-1]) / math.Log(s.Alphas[k]/s.Alphas[k-1])
	return values[k-1] + share*(values[k]-values[k-1])
}

func (s sweepView) layers(series release.Series, values []float64, colour page.Colour) []page.Layer {
	own := page.Points{X: []float64{series.Default}, Y: []float64{s.atDefault(series, values)}, Colour: colour, Radius: 5}
	unfinished := page.Points{Colour: colour, Hollow: true}
	for k, alpha := range s.Alphas {
		if !series.Converged[k] {
			unfinished.X, unfinished.Y = append(unfinished.X, alpha), append(unfinished.Y, values[k])
		}
	}
	return []page.Layer{page.Line{Name: series.Method, X: s.Alphas, Y: values, Colour: colour}, unfinished, own}
}

// table has a row for each power of ten.
func (s sweepView) table() page.Table {
	table := page.Table{Header: []string{"alpha"}}
	for _, series := range s.Series {
		name, _ := s.judged(series)
		table.Header = append(table.Header, series.Method+" total", name)
	}
	for k := 0; k < len(s.Alphas); k += 2 {
		row := []string{page.ShortFigure(s.Alphas[k])}
		for _, series := range s.Series {
			_, values := s.judged(series)
			row = append(row, english.Figure(series.Total[k]), english.Figure(values[k]))
		}
		table.Rows = append(table.Rows, row)
	}
	return table
}

// JSON returns the sweep as a value that [WriteJSON] can encode.
func (s sweepView) JSON() any {
	type seriesJSON struct {
		Method    string          `json:"method"`
		Default   jsonnum.Number  `json:"default_alpha"`
		Total     jsonnum.Numbers `json:"total"`
		Misfit    jsonnum.Numbers `json:"misfit"`
		Error     jsonnum.Numbers `json:"normalised_error"`
		Converged []bool          `json:"converged"`
	}
	out := struct {
		Alphas jsonnum.Numbers `json:"alphas"`
		Series []seriesJSON    `json:"series"`
	}{Alphas: s.Alphas}
	for _, e := range s.Series {
		out.Series = append(out.Series, seriesJSON{e.Method, jsonnum.Number(e.Default), e.Total, e.Misfit, e.Error, e.Converged})
	}
	return out
}
