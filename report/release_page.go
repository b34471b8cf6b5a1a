package report

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/retrodict/retrodict"
	"github.com/retrodict/retrodict/internal/english"
	"github.com/retrodict/retrodict/release"
)

const provenanceTitle = "Provenance"

// WriteHTML writes [Release.Page].
func (r Release) WriteHTML(w io.Writer) error { return r.Page().Write(w) }

// Page returns the analyst's report: the answer and its limits first, and then the evidence.
func (r Release) Page() Page {
	stations := r.Stations()
	lead := r.headline()
	if len(stations) > 0 {
		lead += " at " + english.Count(len(stations), "station")
	}
	return Page{
		Title: "Release estimate",
		Lead:  lead + ".",
		Sections: []Section{
			{"How much, and when", r.answer()},
			{"What cannot be known", r.limits()},
			{"The release over time", r.profiles()},
			{"Ratios", r.ratios()},
			{"Measured against modelled", r.agreement()},
			{"Stations", r.stations(stations)},
			{"How well each step is seen", r.visibility()},
			{"Convergence", r.convergence()},
			{provenanceTitle, r.provenance()},
			{"Lists", r.lists()},
		},
		Footer: strings.TrimSpace("Made by retrodict "+r.Provenance.Version) + ". Times are UTC. Steps and rows count from 1.",
	}
}

func (r Release) answer() []Block {
	var cards Cards
	for _, total := range r.Totals {
		card := Card{Label: total.Name, Value: Figure(total.Estimate), Unit: r.Case.Unit}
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
		cards = append(cards, r.periodCards(*r.Totals[0].Period)...)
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
	return []Block{cards, Paragraph(strings.Join(text, " "))}
}

func (r Release) periodCards(p release.Period) Cards {
	if r.Case.Times == nil {
		return Cards{{Label: "Began", Value: fmt.Sprintf("Step %d", p.First+1)}, {Label: "Ended", Value: fmt.Sprintf("Step %d", p.Last+1)}}
	}
	card := func(label string, at time.Time) Card {
		return Card{Label: label, Value: at.Format("2 Jan"), Unit: at.Format("15:04 UTC"), Notes: []string{at.Format("2006")}}
	}
	start, end := r.Case.Bounds(p)
	return Cards{card("Began", start), card("Ended", end)}
}

func (r Release) limits() []Block {
	var cautions Cautions
	for _, warning := range r.Warnings {
		cautions = append(cautions, sentence(warning.Message))
	}
	if r.Lower == nil {
		cautions = append(cautions, "The method "+r.Result.Method+" gives no intervals, so this report cannot say how far off the estimate may be.")
	}
	blocks := []Block{cautions}
	if len(r.Result.Unseen)+len(r.Result.Unexplained) == 0 {
		blocks = append(blocks, Paragraph("The readings see every step, and every detection can come from some step."))
	}
	return append(blocks, Paragraph("The estimate rests on the transport matrix. If the whole matrix is too high or too low by some factor, "+
		"the estimate is off by that factor, and no reading can show it."))
}

// lists names in full what the warnings only count.
func (r Release) lists() (blocks []Block) {
	if len(r.Result.Unseen) > 0 {
		table := Table{Header: []string{"species", "period", "steps"}}
		for _, total := range r.Totals {
			for _, run := range total.UnseenPeriods() {
				table.Rows = append(table.Rows, []string{total.Name, r.Case.PeriodName(run), strconv.Itoa(run.Last - run.First + 1)})
			}
		}
		blocks = append(blocks, Folded{"Unseen steps (" + strconv.Itoa(len(r.Result.Unseen)) + ")", []Block{table.keepColumns(len(r.Totals) > 1, true, true)}})
	}
	blocks = append(blocks, r.readingList("Unexplained detections", r.Result.Unexplained)...)
	return append(blocks, r.readingList("Readings set aside", r.Result.Faulty)...)
}

// sentence ends a message with a full stop. It may begin with a file's name, so its first letter stays.
func sentence(message string) string { return strings.TrimSuffix(message, ".") + "." }

func (r Release) readingList(title string, readings []int) []Block {
	const mostListed = 200
	if len(readings) == 0 {
		return nil
	}
	c, d := r.Case, r.Case.Details
	table := Table{Header: []string{"row", "station", "lon", "lat", "start", "measured", "modelled"}}
	if len(readings) > mostListed {
		table.Caption = fmt.Sprintf("These are the largest %d. fit.csv marks them all.", mostListed)
	}
	for _, i := range c.LargestFirst(readings)[:min(len(readings), mostListed)] {
		start := r.readingTime(entry(d.Start, i), "2006-01-02 15:04")
		table.Rows = append(table.Rows, []string{
			strconv.Itoa(c.Row(i)), entry(d.Station, i), decimal(entry(d.Lon, i)), decimal(entry(d.Lat, i)), start,
			Figure(c.Y[i]), Figure(r.Result.Fitted[i]),
		})
	}
	table = table.keepColumns(true, len(d.Station) > 0, len(d.Lon) > 0, len(d.Lat) > 0, len(d.Start) > 0, true, true)
	return []Block{Folded{fmt.Sprintf("%s (%d)", title, len(readings)), []Block{table}}}
}

// stepAxis returns the axis of the steps, and their edges on it.
func (r Release) stepAxis() (axis Axis, edges []float64) {
	c, steps := r.Case, r.Case.Layout().Steps
	if c.Times == nil {
		for edge := range steps + 1 {
			edges = append(edges, float64(edge)+0.5)
		}
		return Axis{Label: "step", Whole: true}, edges
	}
	for _, start := range c.Times {
		edges = append(edges, seconds(start))
	}
	_, end := c.Bounds(release.Period{Last: steps - 1})
	return Axis{Time: true}, append(edges, seconds(end))
}

// seconds places a time on an [Axis].
func seconds(t time.Time) float64 { return float64(t.UnixMilli()) / 1e3 }

func unseenSpan(total release.Total, edges []float64) Span {
	span := Span{Name: "unseen", Colour: Grey}
	for _, run := range total.UnseenPeriods() {
		span.Ranges = append(span.Ranges, [2]float64{edges[run.First], edges[run.Last+1]})
	}
	return span
}

// sideBySide gives plots of few steps one row, and others the full width each.
func (r Release) sideBySide(plots []Block) []Block {
	if r.Case.Layout().Steps <= 24 {
		return []Block{Row(plots)}
	}
	return plots
}

func (r Release) profiles() []Block {
	c, layout := r.Case, r.Case.Layout()
	axis, edges := r.stepAxis()
	var plots []Block
	for species, total := range r.Totals {
		plot := Plot{X: axis, Y: Axis{Label: cmp.Or(c.Unit, "release") + " in each step", Zero: true}, Layers: []Layer{unseenSpan(total, edges)}}
		if len(c.Species) > 0 {
			plot.Title = total.Name
		}
		lines := []Line{{Name: "estimate", X: edges, Y: layout.Profile(r.Result.X, species), Colour: Nth(species)}}
		if c.FirstGuess != nil {
			lines = append(lines, Line{Name: "first guess", X: edges, Y: layout.Profile(c.FirstGuess, species), Colour: Grey, Dashed: true})
		}
		if c.Truth != nil {
			lines = append(lines, Line{Name: "truth", X: edges, Y: layout.Profile(c.Truth, species), Colour: Black, Dashed: true})
		}
		shown := newExtent(false)
		shown.add(0)
		for _, line := range lines {
			shown.add(line.Y...)
		}
		if r.Lower != nil {
			band := Band{Name: r.intervalName(), X: edges, Lower: layout.Profile(r.Lower, species), Upper: layout.Profile(r.Upper, species), Colour: Nth(species)}
			for _, step := range total.Unseen {
				band.Upper[step] = math.NaN()
			}
			// The wide intervals of barely seen steps would flatten the estimate.
			const headroom = 2.5
			if shown.high > 0 && shown.low == 0 && slices.ContainsFunc(band.Upper, func(v float64) bool { return v > headroom*shown.high }) &&
				!slices.ContainsFunc(band.Lower, func(v float64) bool { return v < 0 }) {
				plot.Y.Max, plot.Caption = headroom*shown.high, "Some intervals reach above the plot."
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

func (r Release) ratios() []Block {
	if len(r.Ratios) == 0 {
		return nil
	}
	c, layout := r.Case, r.Case.Layout()
	axis, edges := r.stepAxis()
	ends := []float64{edges[0], edges[layout.Steps]}
	var plots Row
	for i, ratio := range r.Ratios {
		above := layout.Profile(r.Result.X, slices.Index(c.Species, c.Ratios[i].Numerator))
		below := layout.Profile(r.Result.X, slices.Index(c.Species, c.Ratios[i].Denominator))
		steps := Points{Name: "steps", Colour: Blue}
		// The ratio of two amounts near 0 means nothing.
		least := slices.Max(below) / 50
		for step := range below {
			if below[step] > least {
				steps.X, steps.Y = append(steps.X, (edges[step]+edges[step+1])/2), append(steps.Y, above[step]/below[step])
			}
		}
		layers := []Layer{Band{Name: "given range", X: ends, Lower: []float64{ratio.Low}, Upper: []float64{ratio.High}, Colour: Grey}}
		if r.Lower != nil {
			layers = append(layers, Band{Name: r.intervalName(), X: ends, Lower: []float64{ratio.Lower}, Upper: []float64{ratio.Upper}})
		}
		layers = append(layers, Line{Name: "totals", X: ends, Y: []float64{ratio.Estimate}}, steps)
		if c.Truth != nil {
			layers = append(layers, Level{Name: "truth", At: ratio.Truth, Colour: Black})
		}
		plot := Plot{Title: ratio.Name, X: axis, Y: Axis{Zero: true}, Layers: layers, Height: 150}
		if ratio.DecidedBy != release.Undecided {
			plot.Title += ", decided by the " + string(ratio.DecidedBy)
		}
		plots = append(plots, plot)
	}
	return []Block{r.ratiosTable(), plots}
}

func (r Release) visibility() []Block {
	if r.Result.Visibility == nil {
		return nil
	}
	layout := r.Case.Layout()
	axis, edges := r.stepAxis()
	plot := Plot{
		X: axis, Y: Axis{Label: "signal over noise", Log: true},
		Caption: "What the readings would show, over their noise, if a species' typical step were released at that time. " +
			"Below 2, a release of that size would go unnoticed, so a low estimate there is no evidence that nothing was released.",
	}
	seen := newExtent(true)
	seen.add(retrodict.Noticed)
	seen.add(r.Result.Visibility...)
	plot.Y.Min, plot.Y.Max = max(seen.low, 1e-3)/2, 2*seen.high
	// Species that ratios tie together are seen together, and share a line.
	var lines []Line
	for species := range r.Totals {
		line := Line{Name: entry(r.Case.Species, species), X: edges, Y: layout.Profile(r.Result.Visibility, species), Colour: Nth(species)}
		if k := slices.IndexFunc(lines, func(other Line) bool { return slices.Equal(other.Y, line.Y) }); k >= 0 {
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
	plot.Layers = append(plot.Layers, Level{Name: "just noticed", At: retrodict.Noticed, Colour: Black})
	return []Block{plot}
}

func (r Release) convergence() []Block {
	blocks := []Block{Paragraph("Method: " + r.methodLine() + ".")}
	var plots Row
	for _, trace := range r.Result.Traces {
		if len(trace.Values) < 2 {
			continue
		}
		// Traces of one name, from several chains, share a plot.
		k := slices.IndexFunc(plots, func(b Block) bool { return b.(Plot).Title == trace.Name })
		if k < 0 {
			low, high := slices.Min(trace.Values), slices.Max(trace.Values)
			k, plots = len(plots), append(plots, Plot{Title: trace.Name, X: Axis{Label: "iteration", Whole: true}, Y: Axis{Log: low > 0 && high > 100*low}, Height: 130})
		}
		plot := plots[k].(Plot)
		line := Line{Colour: Nth(len(plot.Layers))}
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
		table := Table{Title: "What the method learned"}
		for _, name := range slices.Sorted(maps.Keys(learned)) {
			table.Rows = append(table.Rows, []string{name, shortFigure(learned[name]), learnedMeaning(name)})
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

func (r Release) provenance() []Block {
	p := r.Provenance
	table := Table{Rows: [][]string{
		{"version", cmp.Or(p.Version, "not recorded")},
		{"matrix size", fmt.Sprintf("%d × %d", len(r.Case.Y), len(r.Result.X))},
		{"seed", strconv.FormatUint(p.Seed, 10)},
	}}
	for _, input := range p.Inputs {
		table.Rows = append(table.Rows, []string{input.Role, strings.TrimSuffix(input.Path+":"+input.Name, ":")}, []string{"its SHA-256", input.SHA256})
	}
	if p.ProblemFile == "" {
		return []Block{table}
	}
	return []Block{table, Paragraph("“retrodict solve problem.toml” repeats this result from these settings:"), Code(p.ProblemFile)}
}
