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

	"github.com/retrodict/retrodict/internal/english"
	"github.com/retrodict/retrodict/release"
	"github.com/retrodict/retrodict/report/internal/page"
)

// WriteText writes a summary for a terminal: the totals, a small plot of each profile, the ratios and the fit.
// It leaves the warnings to the caller.
func (r Release) WriteText(w io.Writer, style Style) error {
	parts := []string{style.strong(r.headline()) + "\n", tableText(r.totalsTable(), style)}
	if r.Case.Layout().Steps > 1 {
		for species := range r.Totals {
			parts = append(parts, r.profileText(species, style))
		}
	}
	if len(r.Ratios) > 0 {
		parts = append(parts, tableText(r.ratiosTable(), style))
	}
	facts := page.Table{Rows: [][]string{{"Fit", fmt.Sprintf("correlation %s, fractional bias %s, FAC2 %s, MSE %s",
		decimal(r.Fit.Correlation), decimal(r.Fit.FractionalBias), percent(r.Fit.FAC2), english.Figure(r.Fit.MSE))}}}
	if s := r.Score; s != nil {
		facts.Rows = append(facts.Rows, []string{"Error", fmt.Sprintf("%s a step (%s), against the truth", r.amount(s.MeanAbsolute), percent(s.Relative))})
	}
	facts.Rows = append(facts.Rows, []string{"Method", r.methodLine()})
	_, err := io.WriteString(w, strings.Join(append(parts, tableText(facts, style)), "\n"))
	return err
}

func (r Release) headline() string {
	steps := english.Count(r.Case.Layout().Steps, "step")
	if len(r.Totals) > 1 {
		steps = fmt.Sprintf("%d species in %s", len(r.Totals), steps)
	}
	return fmt.Sprintf("Estimate of %s from %s", steps, english.Count(len(r.Case.Y), "reading"))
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

// amount writes a value of x with its unit.
func (r Release) amount(v float64) string {
	return strings.TrimSpace(english.Figure(v) + " " + r.Case.Unit)
}

func (r Release) intervalName() string {
	return strconv.FormatFloat(100*r.Level, 'g', 10, 64) + "% interval"
}

// bounds writes an interval's ends, with more than three digits if they would look the same.
func bounds(i release.Interval) string {
	if math.IsNaN(i.Lower) && math.IsNaN(i.Upper) {
		return english.Figure(i.Lower)
	}
	lower, upper := english.Figure(i.Lower), english.Figure(i.Upper)
	for digits := 4; lower == upper && i.Lower != i.Upper && digits <= 7; digits++ {
		lower, upper = strconv.FormatFloat(i.Lower, 'g', digits, 64), strconv.FormatFloat(i.Upper, 'g', digits, 64)
	}
	return lower + " to " + upper
}

func decimal(v float64) string {
	if !finite(v) {
		return english.Figure(v)
	}
	// Adding 0 turns −0 into 0.
	return fmt.Sprintf("%.2f", math.Round(100*v)/100+0)
}

func percent(share float64) string {
	if !finite(share) {
		return english.Figure(share)
	}
	return fmt.Sprintf("%.0f%%", 100*share)
}

func (r Release) totalsTable() page.Table {
	table := page.Table{Header: []string{"", "estimate", r.intervalName(), "truth", "released"}}
	truth := 0.0
	for _, total := range r.Totals {
		when := ""
		if total.Period != nil {
			when = r.Case.PeriodName(*total.Period)
		}
		table.Rows = append(table.Rows, []string{total.Name, r.amount(total.Estimate), bounds(total.Interval), english.Figure(total.Truth), when})
		truth += total.Truth
	}
	if len(r.Totals) > 1 {
		table.Rows = append(table.Rows, []string{"together", r.amount(r.Sum.Estimate), bounds(r.Sum), english.Figure(truth), ""})
	}
	return table.KeepColumns(true, true, r.Lower != nil, r.Case.Truth != nil, r.Case.Layout().Steps > 1)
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
	layout, total := r.Case.Layout(), r.Totals[species]
	profiles, titles := [][]float64{layout.Profile(r.Result.X, species)}, []string{"estimate"}
	if len(r.Case.Species) > 0 {
		titles[0] = english.Printable(total.Name)
	}
	if r.Case.Truth != nil {
		profiles, titles = append(profiles, layout.Profile(r.Case.Truth, species)), append(titles, "truth")
	}
	room := max(8, (min(cmp.Or(style.Width, 80)-labelWidth-2, widest+gap)+gap)/len(profiles)-gap-1)
	chart := barChart{columns: room, low: min(0, slices.Min(slices.Concat(profiles...))), high: max(0, slices.Max(slices.Concat(profiles...)))}
	if layout.Steps < room {
		chart.columns = min(room/layout.Steps, 6) * layout.Steps
	}
	lines := make([]string, barRows+2)
	lines[1], lines[barRows+1] = english.Figure(chart.high), english.Figure(chart.low)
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
		lines[barRows+1] += style.faint("└"+chart.baseline(marks(layout.Steps, unseen))) + strings.Repeat(" ", gap)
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
	steps := r.Case.Layout().Steps
	first, last := "step 1", strconv.Itoa(steps)
	if r.Case.Times != nil {
		start, end := r.Case.Bounds(release.Period{Last: steps - 1})
		first, last = start.Format("2 Jan 15:04"), end.Format("2 Jan 15:04")
	}
	label := first + strings.Repeat(" ", max(2, width-utf8.RuneCountInString(first+last))) + last
	if len(r.Result.Unseen) > 0 {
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
		if share := (slices.Max(values[from:to]) - b.low) / (b.high - b.low); finite(share) {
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
