package report

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/retrodict/retrodict/dataset"
	"github.com/retrodict/retrodict/internal/english"
	"github.com/retrodict/retrodict/internal/kernel/finite"
	"github.com/retrodict/retrodict/internal/page"
	"github.com/retrodict/retrodict/release"
)

// WriteText writes a summary for a terminal: the totals and their parts, a small plot of each profile, the ratios and the fit.
// It leaves the warnings to the caller.
func (r Release) WriteText(w io.Writer, style Style) error {
	parts := []string{style.strong(joined("\n", english.Printable(joined(", ", r.Case.Title, r.Case.Site)), r.headline())) + "\n"}
	if r.NothingDetected && finite.Is(r.Sum.Upper) {
		parts = append(parts, style.strong("Nothing detected: at most "+english.Printable(r.amount(r.Sum.Upper)))+"\n")
	}
	parts = append(parts, tableText(r.totalsTable(), style))
	for species := 0; species < len(r.Totals) && r.Case.Unknowns().Steps() > 1 && !r.NothingDetected; species++ {
		parts = append(parts, r.profileText(species, style))
	}
	for _, table := range r.placeTables() {
		parts = append(parts, tableText(firstRows(table, 24), style))
	}
	if r.Changes != nil {
		parts = append(parts, r.changesText(style))
	}
	if len(r.Ratios) > 0 {
		parts = append(parts, tableText(r.ratiosTable(), style))
	}
	for _, o := range r.outlooks() {
		if table := o.table(o.places, 3); o.ahead || o.limited() {
			title := "Forecast: " + o.title()
			if o.limited() {
				title, table.Header[len(table.Header)-1] = title+", and the chance of passing "+o.thresholdName(), "chance"
			}
			parts = append(parts, style.strong(english.Printable(title))+"\n"+tableText(table, style))
			if table.Caption != "" {
				parts[len(parts)-1] += style.faint("* depends on a part of the release that the readings do not see") + "\n"
			}
		}
	}
	if table := r.nextTable(3); table.Rows != nil {
		parts = append(parts, tableText(table, style))
	}
	var facts page.Table
	for _, fit := range r.Fits {
		text := fmt.Sprintf("correlation %s, fractional bias %s, FAC2 %s", english.Decimal(fit.Correlation), english.Decimal(fit.FractionalBias), percent(fit.FAC2))
		if len(r.Fits) > 1 {
			text = kindName(fit.Kind) + ": " + text
		} else {
			text += ", MSE " + english.Figure(fit.MSE)
		}
		if fit.Detections > 0 || !r.NothingDetected {
			facts.Rows = append(facts.Rows, []string{"Fit", text})
		}
	}
	if reliance := r.reliance(); reliance != nil {
		facts.Rows = append(facts.Rows, []string{"Rests on", fmt.Sprintf("%s most, with %s of the signal", reliance.Station, chance(reliance.Share))})
	}
	if s := r.Score; s != nil {
		facts.Rows = append(facts.Rows, []string{"Error", fmt.Sprintf("%s a %s (%s), against the truth", r.amount(s.MeanAbsolute), r.unknownName(), percent(s.Relative))})
	}
	facts.Rows = append(facts.Rows, []string{"Method", r.methodLine()})
	_, err := io.WriteString(w, strings.Join(append(parts, tableText(facts, style)), "\n"))
	return err
}

// firstRows cuts a long table short, and says so.
func firstRows(table page.Table, most int) page.Table {
	if more := len(table.Rows) - most; more > 0 {
		table.Rows = append(table.Rows[:most:most], []string{fmt.Sprintf("and %d more", more)})
	}
	return table
}

func (r Release) unknownName() string {
	if u := r.Case.Unknowns(); u.Len() > u.Species()*u.Steps() {
		return "cell"
	}
	return "step"
}

func (r Release) headline() string {
	u := r.Case.Unknowns()
	var species, cells, steps string
	if len(r.Totals) > 1 {
		species = fmt.Sprint(len(r.Totals), " species")
	}
	if north, east, isMap := u.Map(); isMap {
		cells = fmt.Sprintf("%d × %d cells", north.Size, east.Size)
	}
	if u.Has(dataset.Time) {
		steps = english.Count(u.Steps(), "step")
	}
	count := func(axis string) string {
		if !u.Has(axis) {
			return ""
		}
		return english.Count(u.Size(axis), axis)
	}
	what := joined(" in ", joined(" at ", species, count(dataset.Site), count(dataset.Height)), cells, steps)
	return fmt.Sprintf("Estimate of %s from %s", cmp.Or(what, "one amount"), english.Count(len(r.Case.Y), "reading"))
}

func (r Release) methodLine() string {
	line := r.Result.Method
	if alpha, ok := r.Result.Learned["alpha"]; ok {
		line += " with alpha " + english.Figure(alpha)
	}
	state := "converged"
	if !r.Result.Converged {
		state = "stopped before converging"
	}
	if r.Result.Iterations > 0 {
		state += " after " + english.Count(r.Result.Iterations, "iteration")
	}
	return line + ", " + state
}

func (r Release) totalsTable() page.Table {
	table := page.Table{Header: []string{"", "estimate", r.intervalName(), "truth", "released"}}
	add := func(name string, sum release.Interval, truth float64, when string) {
		m := measureOf(sum, r.Case.Unit)
		table.Rows = append(table.Rows, []string{name, m.amount(sum.Estimate), m.bounds(sum), m.figure(truth), when})
	}
	truth := 0.0
	for _, total := range r.Totals {
		when := ""
		if total.Period != nil {
			when = r.Case.PeriodName(*total.Period)
		}
		if total.Ongoing {
			when += ", and may go on"
		}
		add(total.Name, total.Interval, total.Truth, when)
		truth += total.Truth
	}
	if len(r.Totals) > 1 {
		add("together", r.Sum, truth, "")
	}
	return table.KeepColumns(true, true, r.Lower != nil, r.Case.Truth != nil, r.hasPeriod())
}

func (r Release) ratiosTable() page.Table {
	table := page.Table{Header: []string{"ratio", "estimate", r.intervalName(), "truth", "given range", "decided by"}}
	for _, ratio := range r.Ratios {
		table.Rows = append(table.Rows, []string{
			ratio.Name, english.Figure(ratio.Estimate), bounds(ratio.Interval), english.Figure(ratio.Truth),
			fmt.Sprintf("%g to %g", ratio.Low, ratio.High), "the " + string(ratio.DecidedBy),
		})
	}
	return table.KeepColumns(true, true, r.Lower != nil, r.Case.Truth != nil, true, len(r.Result.Ratios) > 0)
}

// profileText draws one species' steps as bars, with the truth beside them on the same scale.
func (r Release) profileText(species int, style Style) string {
	const labelWidth, gap, widest = 9, 3, 64
	u, total := r.Case.Unknowns(), r.Totals[species]
	profiles, titles := [][]float64{u.Profile(r.Result.X, species)}, []string{"estimate"}
	if len(r.Case.Species) > 0 {
		titles[0] = english.Printable(total.Name)
	}
	if r.Case.Truth != nil {
		profiles, titles = append(profiles, u.Profile(r.Case.Truth, species)), append(titles, "truth")
	}
	room := max(8, (min(cmp.Or(style.Width, 80)-labelWidth-2, widest+gap)+gap)/len(profiles)-gap-1)
	chart := barChart{columns: room, low: min(0, slices.Min(slices.Concat(profiles...))), high: max(0, slices.Max(slices.Concat(profiles...)))}
	if u.Steps() < room {
		chart.columns = min(room/u.Steps(), 6) * u.Steps()
	}
	m := measureOf(release.Interval{Estimate: max(chart.high, -chart.low)}, r.Case.Unit)
	lines := make([]string, barRows+2)
	lines[0] = english.Printable(m.unit)
	lines[1], lines[barRows+1] = m.figure(chart.high), m.figure(chart.low)
	for row, label := range lines {
		lines[row] = style.faint(fmt.Sprintf("%*s ", labelWidth, label))
	}
	for k, profile := range profiles {
		unseen := total.Unseen
		if k > 0 {
			unseen = nil
		}
		lines[0] += fmt.Sprintf(" %-*s", chart.columns+gap, titles[k])
		for row, bars := range chart.bars(profile) {
			lines[row+1] += style.faint("│") + bars + strings.Repeat(" ", gap)
		}
		lines[barRows+1] += style.faint("└"+chart.baseline(marks(u.Steps(), unseen))) + strings.Repeat(" ", gap)
	}
	if species == len(r.Totals)-1 {
		lines = append(lines, strings.Repeat(" ", labelWidth+2)+style.faint(r.stepRange(chart.columns)))
	}
	for row, line := range lines {
		lines[row] = strings.TrimRight(line, " ")
	}
	return strings.Join(lines, "\n") + "\n"
}

// stepRange labels the two ends of a chart.
func (r Release) stepRange(width int) string {
	steps := r.Case.Unknowns().Steps()
	first, last := "step 1", strconv.Itoa(steps)
	if r.Case.Times != nil {
		start, end := r.Case.Bounds(release.Period{Last: steps - 1})
		first, last = start.Format("2 Jan 15:04"), end.Format("2 Jan 15:04")
	}
	label := first + strings.Repeat(" ", max(2, width-utf8.RuneCountInString(first+last))) + last
	if slices.ContainsFunc(r.Totals, func(t release.Total) bool { return len(t.Unseen) > 0 }) {
		label += "  ? unseen"
	}
	return label
}

const barRows = 3

// barChart draws values from low to high in block characters. Where steps share a column, it shows the highest.
type barChart struct {
	columns   int
	low, high float64
}

// steps returns the range of the n steps that a column shows.
func (b barChart) steps(column, n int) (from, to int) {
	from = column * n / b.columns
	return from, max(from+1, (column+1)*n/b.columns)
}

func (b barChart) bars(values []float64) (rows [barRows]string) {
	blocks := []rune(" ▁▂▃▄▅▆▇█")
	for column := range b.columns {
		from, to := b.steps(column, len(values))
		eighths := 0
		if share := (slices.Max(values[from:to]) - b.low) / (b.high - b.low); finite.Is(share) {
			eighths = int(math.Round(8 * barRows * share))
		}
		for row := range rows {
			rows[row] += string(blocks[min(max(eighths-8*(barRows-1-row), 0), 8)])
		}
	}
	return rows
}

func (b barChart) baseline(unseen []bool) (line string) {
	for column := range b.columns {
		if from, to := b.steps(column, len(unseen)); slices.Contains(unseen[from:to], true) {
			line += "?"
		} else {
			line += "─"
		}
	}
	return line
}
