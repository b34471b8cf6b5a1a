package report

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/retrodict/retrodict/internal/english"
	"github.com/retrodict/retrodict/internal/page"
	"github.com/retrodict/retrodict/release"
)

const limitsTitle, provenanceTitle = "What cannot be known", "Provenance"

// WriteHTML writes the report.
func (r Release) WriteHTML(w io.Writer) error { return r.page().Write(w) }

// page returns the report: what an authority decides by and signs, and then the evidence for the analyst.
func (r Release) page() page.Page {
	stations, outlooks := r.Stations(), r.outlooks()
	title, answer, where := "Release estimate", "How much, and when", "By region"
	if !r.hasPeriod() {
		answer = "How much"
	}
	if r.isMap() {
		title, where = "Emission estimate", "Where"
	}
	return page.Page{
		Title: cmp.Or(r.Case.Title, title), Subtitle: r.Case.Site, Lead: r.lead(len(stations)),
		Sections: []page.Section{
			{Title: answer, Blocks: r.answer(outlooks)},
			{Title: "Forecast", Blocks: r.forecastSection(outlooks)},
			{Title: where, Blocks: r.fluxMaps()},
			{Title: "What has changed", Blocks: r.changes()},
			{Title: "The release over time", Blocks: r.profiles()},
			{Title: "By site", Blocks: r.sites()},
			{Title: "By height", Blocks: r.heights()},
			{Title: "Where to measure next", Blocks: r.nextStations()},
			{Title: limitsTitle, Blocks: r.limits()},
			{Title: "Approval", Blocks: r.signature()},
			{Title: "Measured against modelled", Blocks: r.eachKind(r.agreement)},
			{Title: "Stations", Blocks: r.eachKind(func(fit release.KindFit) []page.Block { return r.stations(fit, stations) })},
			{Title: "Ratios", Blocks: r.ratios()},
			{Title: "How well each step is seen", Blocks: r.visibility()},
			{Title: "Convergence", Blocks: r.convergence()},
			{Title: provenanceTitle, Blocks: r.provenance()},
			{Title: "Lists", Blocks: r.lists()},
		},
		Footer: strings.TrimSpace("Made by retrodict "+r.Provenance.Version) + ". Times are UTC. Steps and rows count from 1.",
	}
}

func (r Release) limits() []page.Block {
	_, technical := r.cautions()
	blocks := []page.Block{page.Paragraph("The estimate rests on the transport model. If that model is too high or too low everywhere by some factor, " +
		"the estimate is off by that factor, and no reading can show it.")}
	if r.hasPeriod() {
		blocks = append(blocks, page.Paragraph(fmt.Sprintf("The release is taken to begin when %s of it is out, and to end when as much is left.", percent(release.PeriodTail))))
	}
	return append(blocks, technical)
}

// lists names in full what the warnings only count.
func (r Release) lists() (blocks []page.Block) {
	if slices.ContainsFunc(r.Totals, func(t release.Total) bool { return len(t.Unseen) > 0 }) {
		steps := 0
		table := page.Table{Header: []string{"species", "period", "steps"}}
		for _, total := range r.Totals {
			steps += len(total.Unseen)
			for _, run := range total.UnseenPeriods() {
				table.Rows = append(table.Rows, []string{total.Name, r.Case.PeriodName(run), strconv.Itoa(run.Last - run.First + 1)})
			}
		}
		blocks = append(blocks, page.Folded{Summary: "Unseen steps (" + strconv.Itoa(steps) + ")", Blocks: []page.Block{table.KeepColumns(len(r.Totals) > 1, true, true)}})
	}
	blocks = append(blocks, r.readingList("Unexplained detections", r.Result.Unexplained)...)
	return append(blocks, r.readingList("Readings set aside", r.Result.Faulty)...)
}

func (r Release) readingList(title string, readings []int) []page.Block {
	const mostListed = 200
	if len(readings) == 0 {
		return nil
	}
	c, d := r.Case, r.Case.Details
	table := page.Table{Header: []string{"row", "station", "lon", "lat", "start", "measured", "modelled"}}
	if len(readings) > mostListed {
		table.Caption = fmt.Sprintf("These are the largest %d. fit.csv marks them all.", mostListed)
	}
	for _, i := range c.LargestFirst(readings)[:min(len(readings), mostListed)] {
		start := readingTime(entry(d.Start, i), d.Undated, "2006-01-02 15:04")
		table.Rows = append(table.Rows, []string{
			strconv.Itoa(c.Row(i)), entry(d.Station, i), english.Decimal(entry(d.Lon, i)), english.Decimal(entry(d.Lat, i)), start,
			english.Figure(c.Y[i]), english.Figure(r.Result.Fitted[i]),
		})
	}
	table = table.KeepColumns(true, len(d.Station) > 0, len(d.Lon) > 0, len(d.Lat) > 0, len(d.Start) > 0, true, true)
	return []page.Block{page.Folded{Summary: fmt.Sprintf("%s (%d)", title, len(readings)), Blocks: []page.Block{table}}}
}

func (r Release) convergence() []page.Block {
	blocks := []page.Block{page.Paragraph("Method: " + r.methodLine() + ".")}
	var plots page.Row
	for _, trace := range r.Result.Traces {
		if len(trace.Values) < 2 {
			continue
		}
		// Traces of one name, from several chains, share a plot.
		k := slices.IndexFunc(plots, func(b page.Block) bool { return b.(page.Plot).Title == trace.Name })
		if k < 0 {
			low, high := slices.Min(trace.Values), slices.Max(trace.Values)
			k, plots = len(plots), append(plots, page.Plot{Title: trace.Name, X: page.Axis{Label: "iteration", Whole: true}, Y: page.Axis{Log: low > 0 && high > 100*low}, Height: 130})
		}
		plot := plots[k].(page.Plot)
		if trace.Name == "total" {
			plot.Y.Unit = r.Case.Unit
		}
		line := page.Line{Colour: page.Nth(len(plot.Layers))}
		const mostPoints = 1000
		for i := 0; i < len(trace.Values); i += 1 + len(trace.Values)/mostPoints {
			line.X, line.Y = append(line.X, float64(i+1)), append(line.Y, trace.Values[i])
		}
		if plot.Layers = append(plot.Layers, line); len(plot.Layers) > 1 {
			plot.Caption = "Each line is an independent chain. They should cover the same range, without drifting."
		}
		plots[k] = plot
	}
	if len(plots) > 0 {
		blocks = append(blocks, plots)
	}
	if learned := r.Result.Learned; len(learned) > 0 {
		table := page.Table{Title: "What the method learned"}
		for _, name := range slices.Sorted(maps.Keys(learned)) {
			table.Rows = append(table.Rows, []string{name, page.ShortFigure(learned[name]), learnedMeaning(name)})
		}
		blocks = append(blocks, table)
	}
	return blocks
}

// learnedMeaning explains a name, which may be followed by that of a kind of reading.
func learnedMeaning(name string) string {
	name, _, _ = strings.Cut(name, " ")
	return map[string]string{
		"alpha":           "the weight of the penalty",
		"common_error":    "the relative error that all modelled readings may share",
		"elbo":            "the lower bound on the evidence",
		"duration_steps":  "how many steps the factor on the first guess stays alike",
		"factor_sd":       "the standard deviation of the logarithm of the factor on the first guess",
		"length_cells":    "the correlation length of that factor, in cells",
		"length_km":       "the correlation length of that factor",
		"point_sources":   "how many cells hold a source that the first guess lacks",
		"patches":         "into how many patches the cells were gathered for the fit",
		"shared_error":    "the relative error that neighbouring readings share",
		"bias":            "how much higher this kind reads than modelled, against the other kinds",
		"log_evidence":    "the logarithm of the evidence",
		"offset":          "what all readings hold besides the release",
		"relative_error":  "the relative error of a reading on its own",
		"timing_error":    "the error in timing that all readings share",
		"noise_sd":        "the standard deviation of the noise in a reading",
		"rhat":            "R̂, which is near 1 when the chains agree",
		"transport_error": "the relative error of a modelled reading",
	}[name]
}

func (r Release) provenance() []page.Block {
	p := r.Provenance
	table := page.Table{Rows: [][]string{
		{"version", cmp.Or(p.Version, "not recorded")},
		{"matrix size", fmt.Sprintf("%d × %d", len(r.Case.Y), len(r.Result.X))},
		{"seed", strconv.FormatUint(p.Seed, 10)},
	}}
	for _, input := range p.Inputs {
		table.Rows = append(table.Rows, []string{input.Role, strings.TrimSuffix(input.Path+":"+input.Name, ":")}, []string{"its SHA-256", input.SHA256})
	}
	if p.ProblemFile == "" {
		return []page.Block{table}
	}
	return []page.Block{table, page.Paragraph("“retrodict solve problem.toml” repeats this result from these settings:"), page.Code(p.ProblemFile)}
}
