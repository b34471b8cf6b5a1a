package report

import (
	"fmt"
	"io"
	"slices"

	"github.com/retrodict/retrodict/format/picture"
	"github.com/retrodict/retrodict/internal/english"
	"github.com/retrodict/retrodict/internal/page"
	"github.com/retrodict/retrodict/tomo"
)

// mostMapCells bounds each side of a sinogram's map.
const mostMapCells = 1024

// WriteHTML writes the report as one page.
func (t Tomo) WriteHTML(w io.Writer) error { return t.page().Write(w) }

// page returns the reconstruction, and then the sinogram and the residual that it rests on.
func (t Tomo) page() page.Page {
	slice, images := t.Slices[t.shown()], t.images()
	if t.Truth != nil {
		images = append(images, TomoImage{"truth", t.Truth})
	}
	white := tomo.White(slice.Image)
	var pictures page.Row
	profile := page.Plot{Title: "Along the middle row", X: page.Axis{Label: "x"}, Y: page.Axis{Label: "attenuation", Zero: true}}
	for i, m := range images {
		pictures = append(pictures, page.Picture{Title: m.Name, Image: picture.Image(tomo.Preview(m.Image, t.Scan.Size, white)),
			Caption: "Black is 0 and white " + english.Figure(float64(white)) + "."})
		profile.Layers = slices.Insert(profile.Layers, 0, page.Layer(t.middleRow(m, i)))
	}
	second := page.Row{profile}
	if slice.Deviation != nil {
		white := tomo.White(slice.Deviation)
		second = slices.Insert(second, 0, page.Block(page.Picture{Title: "Standard deviation", Image: picture.Image(tomo.Preview(slice.Deviation, t.Scan.Size, white)),
			Caption: "Black is 0 and white " + english.Figure(float64(white)) + ". Where it nears the contrast of a feature, the views cannot tell whether that is real."}))
	}
	blocks := []page.Block{pictures, second}
	if len(images) == 1 {
		blocks = []page.Block{append(pictures, second...)}
	}

	var summary []page.Block
	var cautions page.Cautions
	for _, warning := range t.Warnings {
		cautions = append(cautions, sentence(warning.Message))
	}
	if cautions != nil {
		summary = append(summary, cautions)
	}
	sources := page.Table{Header: []string{"Input", "File", "SHA-256"}}
	for _, input := range t.Provenance.Inputs {
		sources.Rows = append(sources.Rows, []string{input.Role, input.Path + " " + input.Name, input.SHA256})
	}
	whole := page.Page{Title: "Tomography", Footer: "retrodict " + t.Provenance.Version, Sections: []page.Section{
		{Title: "Summary", Blocks: append(summary, t.facts())},
		{Title: "Reconstruction", Blocks: blocks},
		{Title: "Fit", Blocks: []page.Block{page.Row{
			t.sinogramMap("Sinogram", "The readings, as line integrals.", t.Scan.Sinograms[t.shown()], page.Scale{Label: "line integral"}),
			t.sinogramMap("Residual", "The readings minus their fit. It should look like noise. Upright stripes are columns that were left out; "+
				"strong curves mean a wrong axis or geometry, or fringes of phase contrast.", slice.Residual,
				page.Scale{Label: "residual", Min: -4 * slice.Noise, Max: 4 * slice.Noise, Diverging: true}),
		}}},
	}}
	if sources.Rows != nil {
		whole.Sections = append(whole.Sections, page.Section{Title: "Provenance", Blocks: []page.Block{page.Folded{Summary: "Input files", Blocks: []page.Block{sources}}}})
	}
	return whole
}

func (t Tomo) middleRow(m TomoImage, nth int) page.Line {
	n := t.Scan.Size
	line := page.Line{Name: m.Name, Colour: page.Nth(nth)}
	for i, v := range m.Image[n/2*n:][:n] {
		line.X, line.Y = append(line.X, (float64(i)-float64(n-1)/2)*t.Scan.Pixel), append(line.Y, float64(v))
	}
	return line
}

func (t Tomo) sinogramMap(title, caption string, values []float32, scale page.Scale) page.Plot {
	views, columns := len(t.Scan.Angles), t.Scan.Detectors
	down, across := (views+mostMapCells-1)/mostMapCells, (columns+mostMapCells-1)/mostMapCells
	right, top := float64(columns)-0.5, float64(views)-0.5
	cells := page.Raster{X: page.Edges(-0.5, right, (columns+across-1)/across), Y: page.Edges(-0.5, top, (views+down-1)/down), Scale: scale}
	for view := 0; view < views; view += down {
		for k := 0; k < columns; k += across {
			cells.Values = append(cells.Values, float64(values[view*columns+k]))
		}
	}
	if down*across > 1 {
		caption += fmt.Sprintf(" One reading in %d is shown.", down*across)
	}
	return page.Plot{Title: title, Caption: caption, Height: 280, Layers: []page.Layer{cells},
		X: page.Axis{Label: "detector column", Min: -0.5, Max: right, Whole: true},
		Y: page.Axis{Label: "view", Min: -0.5, Max: top, Whole: true}}
}
