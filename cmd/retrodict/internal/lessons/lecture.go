// Package lessons presents the worked examples of package lesson.
package lessons

import (
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/retrodict/retrodict/internal/english"
	"github.com/retrodict/retrodict/internal/lesson"
	"github.com/retrodict/retrodict/internal/page"
	"github.com/retrodict/retrodict/report"
)

// Lecture presents the examples of the lecture on inverse problems.
type Lecture struct{ *lesson.Lecture }

const lectureLead = "One reading cannot decide two unknowns; a preference has to"

type answerJSON struct {
	Example  string    `json:"example"`
	Method   string    `json:"method"`
	Estimate []float64 `json:"estimate"`
}

func (l Lecture) answers() (answers []answerJSON) {
	add := func(prefix string, landscapes []lesson.Landscape) {
		for _, landscape := range landscapes {
			for _, path := range landscape.Paths {
				answers = append(answers, answerJSON{prefix + landscape.Name, path.Name, path.End()})
			}
		}
	}
	add("3 = x₁ + x₂, ", l.Penalties)
	add("", l.Variational)
	add("6 = x₁·x₂, ", l.Products)
	return answers
}

func (l Lecture) table() page.Table {
	table := page.Table{Header: []string{"example", "method", "x₁", "x₂"}}
	for _, a := range l.answers() {
		table.Rows = append(table.Rows, []string{a.Example, a.Method, english.Decimal(a.Estimate[0]), english.Decimal(a.Estimate[1])})
	}
	return table
}

// WriteText writes the answer of each example for a terminal.
func (l Lecture) WriteText(w io.Writer, _ report.Style) error {
	_, err := fmt.Fprintf(w, "%s\n\n%s", lectureLead, l.table().Text(nil))
	return err
}

// JSON returns the answers as a value that [WriteJSON] can encode.
func (l Lecture) JSON() any {
	return map[string]any{"format": report.ResultFormat, "answers": l.answers()}
}

// WriteHTML writes the figures as a one-file page.
func (l Lecture) WriteHTML(w io.Writer) error { return l.page().Write(w) }

func (l Lecture) page() page.Page {
	return page.Page{
		Title: "A gentle introduction, in pictures",
		Lead:  lectureLead + ". Each picture shows a loss over x₁ and x₂, dark where it is low.",
		Sections: []page.Section{
			{Title: "A penalty picks a point of the valley", Blocks: []page.Block{
				page.Paragraph("The loss is (3 − x₁ − x₂)² + |x₁|ᵖ + |x₂|ᵖ. Without the penalty, a whole line fits. With p = 2 the unknowns share " +
					"the reading. With p = 1 the floor of the valley is still level, but it ends at the axes, and the solver returns an end. " +
					"With p = ½ there are two separate minima, each with an exact zero."),
				landscapes(l.Penalties[:2]), landscapes(l.Penalties[2:]),
			}},
			{Title: "The weight can be learned", Blocks: []page.Block{
				page.Paragraph("Ridge learns one weight for both unknowns, and ARD one for each. Both start from 0.1, with the noise variance held at 1. " +
					"On the left nothing tells the unknowns apart, so the two paths are the same. On the right a weak second reading does, " +
					"and ARD drives x₂ to zero. The background is the misfit alone."),
				landscapes(l.Variational),
			}},
			{Title: "A product of two unknowns", Blocks: []page.Block{
				page.Paragraph("Every point of a hyperbola fits 6 = x₁·x₂, and a descent stops wherever it meets it. Adding (x − round x)² for each " +
					"unknown leaves four best answers: 1·6, 2·3, 3·2 and 6·1. The loss is not convex, so a descent can still end beside them. " +
					"Blind deblurring is the same problem, with an image and a blur as the factors."),
				landscapes(l.Products),
			}},
			{Title: "The answers", Blocks: []page.Block{l.table()}},
		},
		Footer: "After Šmídl and others, “Gentle introduction to inverse problems”. Rings are starts and dots are answers.",
	}
}

func landscapes(all []lesson.Landscape) (row page.Row) {
	for _, landscape := range all {
		row = append(row, landscapePlot(landscape))
	}
	return row
}

func landscapePlot(l lesson.Landscape) page.Plot {
	const size = 225
	// The height over the lowest point, on a logarithmic scale, shows both the floor and the walls.
	heights, scale := l.Grid(size), page.Scale{Label: "loss above its least value", Log: true, Min: 0.02, Max: 20}
	lowest := slices.Min(heights)
	for k, v := range heights {
		heights[k] = math.Max(v-lowest, scale.Min)
	}
	plot := page.Plot{
		Title: l.Name, Aspect: 1, X: page.Axis{Label: "x₁", Min: l.Low, Max: l.High}, Y: page.Axis{Label: "x₂", Min: l.Low, Max: l.High},
		Layers: []page.Layer{page.Raster{X: page.Edges(l.Low, l.High, size), Y: page.Edges(l.Low, l.High, size), Values: heights, Scale: scale, Smooth: true}},
	}
	for k, path := range l.Paths {
		first, second := lesson.Unknown(path.Points, 0), lesson.Unknown(path.Points, 1)
		end := page.Points{X: path.End()[:1], Y: path.End()[1:], Colour: page.Red, Radius: 5}
		if len(l.Paths) == 2 {
			end.Name, end.Colour, end.Radius = path.Name, []page.Colour{page.Sky, page.Red}[k], float64(7-3*k)
		}
		if len(first) > 1 {
			plot.Layers = append(plot.Layers, page.Line{X: first, Y: second, Colour: end.Colour}, page.Points{X: first[:1], Y: second[:1], Colour: end.Colour, Radius: 4, Hollow: true})
		}
		plot.Layers = append(plot.Layers, end)
	}
	return plot
}
