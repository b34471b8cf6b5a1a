package report

import (
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/retrodict/retrodict/release"
)

// Demonstration presents the paper's realistic experiment: the analyst's report, and the paper's Figs. 4 to 6.
type Demonstration struct {
	*release.Demonstration
	Provenance Provenance
}

// Release presents the default method's analysis alone.
func (d Demonstration) Release() Release { return Release{d.Default, d.Provenance} }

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
	page := d.Release().Page()
	page.Lead = d.story()
	published := Release{Analysis: d.Published}
	sweep := Sweep{d.Sweep}.Section()
	sweep.Title = "The paper's Fig. 6: the answer against α"
	provenance := slices.IndexFunc(page.Sections, func(s Section) bool { return s.Title == provenanceTitle })
	page.Sections = slices.Insert(page.Sections, provenance,
		Section{"The paper's Fig. 4: the dose rate", []Block{d.doseMap()}},
		Section{"The paper's Fig. 5: LS-APCi", slices.Concat([]Block{
			Paragraph(fmt.Sprintf("The same case by the paper's loop as published (%s). A step is off by %s on average; with the default method above, by %s.",
				published.methodLine(), percent(d.Published.Score.Relative), percent(d.Default.Score.Relative))),
			published.totalsTable(),
		}, published.profiles())},
		sweep)
	return page.Write(w)
}

func (d Demonstration) doseMap() Plot {
	f, c := d.Field, d.Default.Case
	scale := Scale{Label: c.ReadingUnit + ":", Log: true, Min: 1, Max: max(10, slices.Max(f.Values))}
	values := slices.Clone(f.Values)
	for i, v := range values {
		if v < scale.Min {
			values[i] = math.NaN()
		}
	}
	return Plot{
		X: Axis{Label: "longitude, °E"}, Y: Axis{Label: "latitude, °N"}, Aspect: 1,
		Layers: []Layer{
			HeatMap{Left: f.West, Right: f.East, Bottom: f.South, Top: f.North, Values: values, Columns: f.Size, Scale: scale, Smooth: true},
			Points{Name: "station", X: c.Details.Lon, Y: c.Details.Lat, Colour: Black, Radius: 1.5},
			Points{Name: "source", X: []float64{d.Experiment.Lon}, Y: []float64{d.Experiment.Lat}, Colour: Red, Radius: 5},
		},
		Caption: fmt.Sprintf("The dose rate from the cloud and from the ground, from %s to %s UTC.", f.Start.Format("15:04"), f.End.Format("15:04")),
	}
}
