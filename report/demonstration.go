package report

import (
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/retrodict/retrodict/internal/page"
	"github.com/retrodict/retrodict/release"
)

// Demonstration presents the paper's realistic experiment: the analyst's report, and the paper's Figs. 4 to 6.
type Demonstration struct {
	*release.Demonstration
	Provenance Provenance
}

// Release presents the default method's analysis alone.
func (d Demonstration) Release() Release {
	return Release{Analysis: d.Default, Provenance: d.Provenance}
}

func (d Demonstration) story() string {
	return fmt.Sprintf("A simulated release of %d nuclides, seen only as gamma dose rates at %d stations.\n"+
		"The matrix was computed with other weather than the readings.", len(d.Experiment.Nuclides), len(d.Experiment.Stations))
}

// WriteText says what was simulated, and then writes the summary of the default method.
func (d Demonstration) WriteText(w io.Writer, style Style) error {
	if _, err := io.WriteString(w, d.story()+"\n\n"); err != nil {
		return err
	}
	return d.Release().WriteText(w, style)
}

// WriteHTML writes the report.
func (d Demonstration) WriteHTML(w io.Writer) error {
	whole := d.Release().page()
	whole.Lead = d.story()
	published := Release{Analysis: d.Published}
	sweep := sweepView{d.Sweep}.section()
	sweep.Title = "The paper's Fig. 6: the answer against α"
	provenance := slices.IndexFunc(whole.Sections, func(s page.Section) bool { return s.Title == provenanceTitle })
	whole.Sections = slices.Insert(whole.Sections, provenance,
		page.Section{Title: "The paper's Fig. 4: the dose rate", Blocks: []page.Block{d.doseMap()}},
		page.Section{Title: "The paper's Fig. 5: LS-APCi", Blocks: slices.Concat([]page.Block{
			page.Paragraph(fmt.Sprintf("The same case by the paper's loop as published (%s). A step is off by %s on average; with the default method above, by %s.",
				published.methodLine(), percent(d.Published.Score.Relative), percent(d.Default.Score.Relative))),
			published.totalsTable(),
		}, published.profiles())},
		sweep)
	return whole.Write(w)
}

func (d Demonstration) doseMap() page.Map {
	f, c := d.Field, d.Default.Case
	scale := page.Scale{Label: c.ReadingUnit + ":", Log: true, Warm: true, Min: 1, Max: max(10, slices.Max(f.Values))}
	values := slices.Clone(f.Values)
	for i, v := range values {
		if v < scale.Min {
			values[i] = math.NaN()
		}
	}
	return page.Map{
		Layers: []page.Layer{
			page.Raster{X: page.Edges(f.West, f.East, f.Size), Y: page.Edges(f.South, f.North, f.Size), Values: values, Scale: scale, Smooth: true},
			page.Points{Name: "station", X: c.Details.Lon, Y: c.Details.Lat, Colour: page.Black, Radius: 1.5},
			page.Markers{Name: "source", X: []float64{d.Experiment.Lon}, Y: []float64{d.Experiment.Lat}, Colour: page.Blue},
		},
		Caption: fmt.Sprintf("The dose rate from the cloud and from the ground, from %s to %s UTC.", f.Start.Format("15:04"), f.End.Format("15:04")),
	}
}
