package lessons

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/retrodict/retrodict/internal/english"
	"github.com/retrodict/retrodict/internal/lesson"
	"github.com/retrodict/retrodict/internal/page"
	"github.com/retrodict/retrodict/report"
)

// Toy presents the toy experiment of the LS-APCi paper, with its Figs. 1 to 3.
type Toy struct{ *lesson.Toy }

const toyLead = "Six noisy readings of x = (1, 2, 3), through a matrix of nearly rank 2"

func tuple(x []float64) string {
	parts := make([]string, len(x))
	for j, v := range x {
		parts[j] = english.Decimal(v)
	}
	return "(" + strings.Join(parts, ", ") + ")"
}

func (t Toy) table() page.Table {
	table := page.Table{Header: []string{"method", "typical draw", "median", "error", "wins"}}
	for k, o := range t.Outcomes {
		wins := fmt.Sprintf("%.0f%%", 100*o.Wins)
		if k == 0 {
			wins = ""
		}
		table.Rows = append(table.Rows, []string{o.Method, tuple(o.Estimate), tuple(o.Median), english.Decimal(o.Error), wins})
	}
	table.Caption = fmt.Sprintf("Over %d draws of the matrix and the noise. Error is the median of ‖estimate − truth‖.\n"+
		"Wins is the share of draws in which a method comes nearer than the first.", t.Draws)
	return table
}

// WriteText writes the outcome of each method for a terminal.
func (t Toy) WriteText(w io.Writer, _ report.Style) error {
	table := t.table()
	_, err := fmt.Fprintf(w, "%s\n\n%s\n%s\n", toyLead, table.Text(nil), table.Caption)
	return err
}

// JSON returns the outcomes as a value that [WriteJSON] can encode.
func (t Toy) JSON() any {
	type outcomeJSON struct {
		Method   string    `json:"method"`
		Estimate []float64 `json:"estimate"`
		Median   []float64 `json:"median"`
		Error    float64   `json:"median_error"`
		Wins     float64   `json:"wins"`
	}
	var outcomes []outcomeJSON
	for _, o := range t.Outcomes {
		outcomes = append(outcomes, outcomeJSON(o))
	}
	return map[string]any{"format": report.ResultFormat, "truth": t.Truth, "draws": t.Draws, "methods": outcomes}
}

// WriteHTML writes the figures as a one-file page.
func (t Toy) WriteHTML(w io.Writer) error { return t.page().Write(w) }

func (t Toy) page() page.Page {
	density := page.Plot{X: page.Axis{Label: "x"}, Y: page.Axis{Label: "density", Zero: true}, Layers: []page.Layer{
		page.Line{Name: "N(1, 1)", X: t.Density.X, Y: t.Density.Whole},
		page.Line{Name: "cut to x ≥ 0", X: t.Density.X, Y: t.Density.Cut, Colour: page.Red},
	}}
	return page.Page{
		Title: "The toy example",
		Lead:  toyLead + ". The readings leave one direction open, so the answer depends on what else is assumed.",
		Sections: []page.Section{
			{Title: "How the methods do", Blocks: []page.Block{t.table()}},
			{Title: "Fig. 1: a normal distribution cut at zero", Blocks: []page.Block{
				page.Paragraph("LS-APCi keeps x at or above 0, and each ratio in its range, by cutting normal distributions to intervals."), density,
			}},
			{Title: "Fig. 2: LS-APCi on a typical draw", Blocks: []page.Block{
				page.Paragraph("It is told that x₂/x₁ and x₃/x₁ lie between 1 and 10. On the left the three precisions are tied as 1:10:10; " +
					"on the right each is learned on its own. Dashed lines are the truth."),
				page.Row{t.unknowns("Tied precisions", t.Tied), t.unknowns("Free precisions", t.Free)},
				page.Row{t.ratios(t.Tied), t.ratios(t.Free)},
			}},
			{Title: "Fig. 3: LASSO and Tikhonov on a typical draw", Blocks: []page.Block{
				page.Paragraph("These are told only that x ≥ 0. The upright line is the weight that comes nearest to the truth, which no user could know."),
				page.Row{t.weights("LASSO", t.Lasso), t.weights("Tikhonov", t.Tikhonov)},
			}},
		},
		Footer: "After Tichý and Šmídl, “Linear inverse problem with range prior on correlations and its Variational Bayes inference”.",
	}
}

func (t Toy) lines(at []float64, estimates [][]float64) (layers []page.Layer) {
	for j, name := range []string{"x₁", "x₂", "x₃"} {
		layers = append(layers, page.Level{At: t.Truth[j], Colour: page.Nth(j)}, page.Line{Name: name, X: at, Y: lesson.Unknown(estimates, j), Colour: page.Nth(j)})
	}
	return layers
}

// amountAxis is shared by all plots of x.
func (t Toy) amountAxis() page.Axis {
	return page.Axis{Label: "estimate", Max: 1.1 * slices.Max(slices.Concat(slices.Concat(t.Tied, t.Free, t.Lasso, t.Tikhonov, [][]float64{t.Truth})...))}
}

func iterationAxis(count int) (page.Axis, []float64) {
	return page.Axis{Label: "iteration", Whole: true}, floats.Span(make([]float64, count), 1, float64(count))
}

func (t Toy) unknowns(title string, path [][]float64) page.Plot {
	axis, at := iterationAxis(len(path))
	return page.Plot{Title: title, X: axis, Y: t.amountAxis(), Layers: t.lines(at, path)}
}

func (t Toy) ratios(path [][]float64) page.Plot {
	axis, at := iterationAxis(len(path))
	given := t.Problem.Ratios[0]
	plot := page.Plot{X: axis, Y: page.Axis{Label: "ratio", Max: 1.1 * given.High}, Layers: []page.Layer{
		page.Band{Name: "given range", X: []float64{at[0], at[len(at)-1]}, Lower: []float64{given.Low}, Upper: []float64{given.High}, Colour: page.Grey},
	}}
	for k, name := range []string{"x₂/x₁", "x₃/x₁"} {
		ratio := lesson.Unknown(path, k+1)
		floats.Div(ratio, lesson.Unknown(path, 0))
		plot.Layers = append(plot.Layers, page.Level{At: t.Truth[k+1] / t.Truth[0], Colour: page.Nth(k + 1)}, page.Line{Name: name, X: at, Y: ratio, Colour: page.Nth(k + 1)})
	}
	return plot
}

func (t Toy) weights(title string, path [][]float64) page.Plot {
	best := t.Best(path)
	return page.Plot{
		Title: title, X: page.Axis{Label: "α", Log: true}, Y: t.amountAxis(), Caption: "At best " + tuple(path[best]) + ".",
		Layers: append(t.lines(t.Alphas, path), page.Level{At: t.Alphas[best], Upright: true, Colour: page.Black}),
	}
}
