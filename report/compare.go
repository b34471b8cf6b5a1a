package report

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/retrodict/retrodict"
	"github.com/retrodict/retrodict/internal/english"
	"github.com/retrodict/retrodict/internal/page"
	"github.com/retrodict/retrodict/release"
)

// Comparison presents methods side by side.
type Comparison struct {
	*release.Comparison
	// Sweep and Influence may be nil.
	Sweep      *release.Sweep
	Influence  *release.Influence
	Provenance Provenance
}

// WriteText writes the tables for a terminal. It leaves the warnings to the caller.
func (c Comparison) WriteText(w io.Writer, style Style) error {
	parts := []string{style.strong(c.headline()) + "\n", tableText(c.table(), style), style.faint(strings.Join(c.legend(), "\n")) + "\n"}
	if c.Sweep != nil {
		parts = append(parts, style.strong("The answer against alpha")+"\n", tableText(sweepView{c.Sweep}.table(), style))
	}
	if c.Influence != nil {
		stations := influence{c.Influence}
		parts = append(parts, style.strong(stations.headline())+"\n", tableText(stations.table(10), style))
	}
	_, err := io.WriteString(w, strings.Join(parts, "\n"))
	return err
}

// WriteHTML writes [Comparison.Page].
func (c Comparison) WriteHTML(w io.Writer) error { return c.page().Write(w) }

// page returns the table, each method's profiles, and the sweep and the stations if there are any.
func (c Comparison) page() page.Page {
	var cautions page.Cautions
	for _, warning := range c.Warnings() {
		cautions = append(cautions, sentence(warning.Message))
	}
	table := c.table()
	table.Caption = strings.Join(c.legend(), " ")
	sections := []page.Section{{Title: "Side by side", Blocks: []page.Block{table, cautions}}, {Title: "Totals", Blocks: c.totals()}, {Title: "The release over time", Blocks: c.profiles()}}
	if c.Sweep != nil {
		sections = append(sections, sweepView{c.Sweep}.section())
	}
	if c.Influence != nil {
		sections = append(sections, influence{c.Influence}.section())
	}
	first := Release{Analysis: c.answered()[0].Analysis, Provenance: c.Provenance}
	return page.Page{
		Title: "Methods compared", Lead: c.headline() + ".",
		Sections: append(sections, page.Section{Title: "Provenance", Blocks: first.provenance()}),
		Footer:   strings.TrimSpace("Made by retrodict "+c.Provenance.Version) + ". Times are UTC. Steps count from 1.",
	}
}

// Warnings returns the notes on the case, and what went wrong with any method or was said by it.
// What an analysis says about the readings themselves is left to the report of that analysis.
func (c Comparison) Warnings() []retrodict.Warning {
	// Methods that say the same share one warning.
	var said []retrodict.Warning
	speakers := map[retrodict.Warning][]string{}
	add := func(method string, w retrodict.Warning) {
		if rest, named := strings.CutPrefix(w.Message, method+" "); named {
			w.Message = "this method " + rest
		}
		if speakers[w] == nil {
			said = append(said, w)
		}
		if !slices.Contains(speakers[w], method) {
			speakers[w] = append(speakers[w], method)
		}
	}
	for _, entry := range c.Entries {
		name := entry.Method.Name()
		if entry.Err != nil {
			add(name, retrodict.Warning{Code: "method_failed", Message: entry.Err.Error()})
			continue
		}
		if !entry.Result.Converged {
			add(name, retrodict.Warning{Code: "not_converged", Message: "stopped before converging; the table shows the last iterate"})
		}
		for _, warning := range entry.Result.Warnings {
			add(name, warning)
		}
	}
	if c.Sweep != nil {
		for _, series := range c.Sweep.Series {
			if series.Err != nil {
				add(series.Method, retrodict.Warning{Code: "method_failed", Message: series.Err.Error()})
			}
		}
	}
	warnings := append([]retrodict.Warning{}, c.Case.Notes...)
	for _, w := range said {
		warnings = append(warnings, retrodict.Warning{Code: w.Code, Message: strings.Join(speakers[w], ", ") + ": " + w.Message})
	}
	return warnings
}

func (c Comparison) answered() []release.Entry {
	return slices.DeleteFunc(slices.Clone(c.Entries), func(e release.Entry) bool { return e.Err != nil })
}

func (c Comparison) headline() string {
	return fmt.Sprintf("%s on %s and %s", english.Count(len(c.Entries), "method"),
		english.Count(len(c.Case.Y), "reading"), english.Count(len(c.answered()[0].Result.X), "unknown"))
}

func (c Comparison) legend() []string {
	part := "readings"
	if c.ByStation {
		part = "stations"
	}
	lines := []string{
		"Misfit is ‖measured − modelled‖ / ‖measured‖.",
		fmt.Sprintf("Held out is the same for %s that the method did not see, in %s.", part, english.Count(c.Folds, "fold")),
	}
	if c.Case.Unit != "" {
		lines = slices.Insert(lines, 0, "Totals are in "+english.Printable(c.Case.Unit)+".")
	}
	if c.Case.Truth != nil {
		lines = append(lines, "Error is the mean squared error, with each species scaled to a true peak of 1.")
	}
	return lines
}

func (c Comparison) table() page.Table {
	names := c.Case.SpeciesNames()
	// With several species, an interval for each would not fit.
	intervals := slices.IndexFunc(c.Entries, func(e release.Entry) bool { return e.Err == nil && e.Lower != nil && len(names) == 1 })
	table := page.Table{Header: slices.Concat([]string{"method"}, names, []string{"", "misfit", "held out", "error", "alpha", "seconds"})}
	if intervals >= 0 {
		table.Header[2] = Release{Analysis: c.Entries[intervals].Analysis}.intervalName()
	}
	row := func(cells ...string) {
		table.Rows = append(table.Rows, append(cells, make([]string, len(table.Header)-len(cells))...))
	}
	weighted := false
	for _, entry := range c.Entries {
		cells := []string{entry.Method.Name()}
		if entry.Err != nil {
			row(append(cells, slices.Repeat([]string{english.Figure(math.NaN())}, len(names))...)...)
			continue
		}
		for _, total := range entry.Totals {
			cells = append(cells, english.Figure(total.Estimate))
		}
		interval, score, alpha := "", "", ""
		if entry.Lower != nil {
			interval = bounds(entry.Sum)
		}
		if entry.Score != nil {
			score = english.Figure(entry.Score.Normalised)
		}
		if value, ok := entry.Result.Learned["alpha"]; ok {
			alpha, weighted = english.Figure(value), true
		}
		row(append(cells, interval, english.Figure(entry.Misfit), english.Figure(entry.HeldOut), score, alpha, fmt.Sprintf("%.3f", entry.Elapsed.Seconds()))...)
	}
	if c.Case.Truth != nil {
		cells := []string{"truth"}
		for _, total := range c.answered()[0].Totals {
			cells = append(cells, english.Figure(total.Truth))
		}
		row(cells...)
	}
	return table.KeepColumns(append(slices.Repeat([]bool{true}, 1+len(names)), intervals >= 0, true, true, c.Case.Truth != nil, weighted, true)...)
}

// typicalRange returns an axis that holds the sensible values. Least squares without a penalty can be
// off by many orders of magnitude, and would flatten the others.
func typicalRange(label string, values []float64, truth float64) (axis page.Axis, cut bool) {
	sizes := make([]float64, len(values))
	for k, v := range values {
		sizes[k] = math.Abs(v)
	}
	slices.Sort(sizes)
	reach := 4.5 * sizes[(len(sizes)-1)/2]
	shown := page.NewExtent(false)
	shown.Add(0, truth)
	for _, v := range values {
		if math.Abs(v) <= max(reach, shown.High) {
			shown.Add(v)
		} else {
			cut = true
		}
	}
	return page.Axis{Label: label, Min: 1.15 * shown.Low, Max: 1.15 * shown.High}, cut
}

func (c Comparison) totals() []page.Block {
	entries := c.answered()
	var names []string
	for _, entry := range slices.Backward(entries) {
		names = append(names, entry.Method.Name())
	}
	var plots page.Row
	for species, total := range entries[0].Totals {
		plot := page.Plot{Y: page.Axis{Names: names, Min: -0.5, Max: float64(len(names)) - 0.5}, Height: 24 * len(names)}
		if len(c.Case.Species) > 0 {
			plot.Title = total.Name
		}
		dots := page.Points{Radius: 4}
		for k, entry := range entries {
			t, at := entry.Totals[species], float64(len(entries)-1-k)
			dots.X, dots.Y = append(dots.X, t.Estimate), append(dots.Y, at)
			plot.Layers = append(plot.Layers, page.Line{X: []float64{t.Lower, t.Upper}, Y: []float64{at, at}})
		}
		var cut bool
		if plot.X, cut = typicalRange(cmp.Or(c.Case.Unit, "total"), dots.X, total.Truth); cut {
			plot.Caption = "A method without a dot lies outside the plot."
		}
		if c.Case.Truth != nil {
			plot.Layers = append(plot.Layers, page.Level{Name: "truth", At: total.Truth, Upright: true, Colour: page.Black})
		}
		plot.Layers = append(plot.Layers, dots)
		plots = append(plots, plot)
	}
	return []page.Block{page.Paragraph("Lines are the intervals of the methods that give any."), plots}
}

// profiles draws one small plot a method, with the same axes for all that fit in them.
func (c Comparison) profiles() (blocks []page.Block) {
	entries, u := c.answered(), c.Case.Unknowns()
	if u.Steps() < 2 {
		return nil
	}
	axis, edges := Release{Analysis: entries[0].Analysis}.stepAxis()
	if c.Case.Truth != nil {
		blocks = append(blocks, page.Paragraph("The dashed line is the truth."))
	}
	for species, name := range c.Case.SpeciesNames() {
		var truth []page.Layer
		var extremes []float64
		peak := math.NaN()
		if c.Case.Truth != nil {
			profile := u.Profile(c.Case.Truth, species)
			truth, peak = []page.Layer{page.Line{X: edges, Y: profile, Colour: page.Black, Dashed: true}}, slices.Max(profile)
		}
		for _, entry := range entries {
			extremes = append(extremes, slices.Max(u.Profile(entry.Result.X, species)))
		}
		shared, _ := typicalRange(c.Case.Unit, extremes, peak)
		var plots page.Row
		for _, entry := range entries {
			profile := u.Profile(entry.Result.X, species)
			plot := page.Plot{Title: entry.Method.Name(), X: axis, Y: shared, Height: 110,
				Layers: append([]page.Layer{page.Line{X: edges, Y: profile, Colour: page.Nth(species)}}, truth...)}
			if len(c.Case.Species) > 0 {
				plot.Title = name + ", " + plot.Title
			}
			if slices.Max(profile) > shared.Max || slices.Min(profile) < shared.Min {
				plot.Y, plot.Caption = page.Axis{Label: c.Case.Unit, Zero: true}, "On a scale of its own."
			}
			plots = append(plots, plot)
		}
		if species == 0 {
			blocks = append(blocks, plots)
		} else {
			blocks = append(blocks, page.Folded{Summary: name, Blocks: []page.Block{plots}})
		}
	}
	return blocks
}
