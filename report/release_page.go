package report

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/retrodict/retrodict/internal/english"
	"github.com/retrodict/retrodict/release"
	"github.com/retrodict/retrodict/report/internal/page"
)

const provenanceTitle = "Provenance"

// WriteHTML writes [Release.Page].
func (r Release) WriteHTML(w io.Writer) error { return r.page().Write(w) }

// page returns the analyst's report: the answer and its limits first, and then the evidence.
func (r Release) page() page.Page {
	stations := r.Stations()
	lead := r.headline()
	if len(stations) > 0 {
		lead += " at " + english.Count(len(stations), "station")
	}
	return page.Page{
		Title: "Release estimate",
		Lead:  lead + ".",
		Sections: []page.Section{
			{Title: "How much, and when", Blocks: r.answer()},
			{Title: "What cannot be known", Blocks: r.limits()},
			{Title: "The release over time", Blocks: r.profiles()},
			{Title: "Ratios", Blocks: r.ratios()},
			{Title: "Measured against modelled", Blocks: r.agreement()},
			{Title: "Stations", Blocks: r.stations(stations)},
			{Title: "How well each step is seen", Blocks: r.visibility()},
			{Title: "Convergence", Blocks: r.convergence()},
			{Title: provenanceTitle, Blocks: r.provenance()},
			{Title: "Lists", Blocks: r.lists()},
		},
		Footer: strings.TrimSpace("Made by retrodict "+r.Provenance.Version) + ". Times are UTC. Steps and rows count from 1.",
	}
}

func (r Release) answer() []page.Block {
	var cards page.Cards
	for _, total := range r.Totals {
		card := page.Card{Label: total.Name, Value: english.Figure(total.Estimate), Unit: r.Case.Unit}
		if len(r.Case.Species) == 0 {
			card.Label = "Total released"
		}
		if r.Lower != nil {
			card.Notes = append(card.Notes, r.intervalName()+": "+bounds(total.Interval))
		}
		if r.Case.Truth != nil {
			card.Notes = append(card.Notes, "Truth: "+r.amount(total.Truth))
		}
		if total.Period != nil && len(r.Totals) > 1 && r.Case.Layout().Steps > 1 {
			card.Notes = append(card.Notes, "When: "+r.Case.PeriodName(*total.Period))
		}
		cards = append(cards, card)
	}
	if len(r.Totals) == 1 && r.Totals[0].Period != nil {
		cards = append(cards, r.periodCards(r.Totals[0])...)
	}
	var text []string
	if len(r.Totals) > 1 {
		together := "Together: " + r.amount(r.Sum.Estimate)
		if r.Lower != nil {
			together += fmt.Sprintf(" (%s: %s)", r.intervalName(), bounds(r.Sum))
		}
		text = append(text, together+".")
	}
	text = append(text, fmt.Sprintf("The release is taken to begin when %s of it is out, and to end when as much is left.", percent(release.PeriodTail)))
	if s := r.Score; s != nil {
		text = append(text, fmt.Sprintf("Against the truth, a step is off by %s on average (%s).", r.amount(s.MeanAbsolute), percent(s.Relative)))
	}
	return []page.Block{cards, page.Paragraph(strings.Join(text, " "))}
}

func (r Release) periodCards(total release.Total) page.Cards {
	p := *total.Period
	began, ended := page.Card{Label: "Began", Value: fmt.Sprintf("Step %d", p.First+1)}, page.Card{Label: "Ended", Value: fmt.Sprintf("Step %d", p.Last+1)}
	if r.Case.Times != nil {
		card := func(label string, at time.Time) page.Card {
			return page.Card{Label: label, Value: at.Format("2 Jan"), Unit: at.Format("15:04 UTC"), Notes: []string{at.Format("2006")}}
		}
		start, end := r.Case.Bounds(p)
		began, ended = card(began.Label, start), card(ended.Label, end)
	}
	if slices.Contains(total.Unseen, p.First-1) {
		began.Notes = append(began.Notes, "Or earlier: the step before is unseen")
	}
	if slices.Contains(total.Unseen, p.Last+1) {
		ended.Notes = append(ended.Notes, "Or later: the step after is unseen")
	}
	return page.Cards{began, ended}
}

func (r Release) limits() []page.Block {
	var cautions page.Cautions
	for _, warning := range r.Warnings {
		cautions = append(cautions, sentence(warning.Message))
	}
	if r.Lower == nil {
		cautions = append(cautions, "The method "+r.Result.Method+" gives no intervals, so this report cannot say how far off the estimate may be.")
	}
	blocks := []page.Block{cautions}
	if len(r.Result.Unseen)+len(r.Result.Unexplained) == 0 {
		blocks = append(blocks, page.Paragraph("The readings see every step, and every detection can come from some step."))
	}
	return append(blocks, page.Paragraph("The estimate rests on the transport matrix. If the whole matrix is too high or too low by some factor, "+
		"the estimate is off by that factor, and no reading can show it."))
}

// lists names in full what the warnings only count.
func (r Release) lists() (blocks []page.Block) {
	if len(r.Result.Unseen) > 0 {
		table := page.Table{Header: []string{"species", "period", "steps"}}
		for _, total := range r.Totals {
			for _, run := range total.UnseenPeriods() {
				table.Rows = append(table.Rows, []string{total.Name, r.Case.PeriodName(run), strconv.Itoa(run.Last - run.First + 1)})
			}
		}
		blocks = append(blocks, page.Folded{Summary: "Unseen steps (" + strconv.Itoa(len(r.Result.Unseen)) + ")", Blocks: []page.Block{table.KeepColumns(len(r.Totals) > 1, true, true)}})
	}
	blocks = append(blocks, r.readingList("Unexplained detections", r.Result.Unexplained)...)
	return append(blocks, r.readingList("Readings set aside", r.Result.Faulty)...)
}

// sentence ends a message with a full stop. It may begin with a file's name, so its first letter stays.
func sentence(message string) string { return strings.TrimSuffix(message, ".") + "." }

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
		start := r.readingTime(entry(d.Start, i), "2006-01-02 15:04")
		table.Rows = append(table.Rows, []string{
			strconv.Itoa(c.Row(i)), entry(d.Station, i), decimal(entry(d.Lon, i)), decimal(entry(d.Lat, i)), start,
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

func learnedMeaning(name string) string {
	return map[string]string{
		"alpha":           "the weight of the penalty",
		"common_error":    "the relative error that all modelled readings may share",
		"elbo":            "the lower bound on the evidence",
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
