package report

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/retrodict/retrodict/dataset"
	"github.com/retrodict/retrodict/internal/english"
	"github.com/retrodict/retrodict/internal/page"
	"github.com/retrodict/retrodict/locate"
	"github.com/retrodict/retrodict/release"
)

// Location presents where a release came from.
type Location struct {
	*locate.Result
	// Truth, unless nil, is the simulation that made the readings.
	Truth      *locate.Simulation
	Provenance Provenance
}

// LocationFiles names what a location is saved as. The first is the one to open.
func LocationFiles() []string {
	return []string{"report.html", "result.json", "map.npz", "region.geojson"}
}

// Writers returns a writer for each of [LocationFiles].
func (l Location) Writers() map[string]func(io.Writer) error {
	return map[string]func(io.Writer) error{"report.html": l.WriteHTML, "map.npz": l.WriteMaps, "region.geojson": l.WriteGeoJSON,
		"result.json": func(w io.Writer) error { return WriteJSON(w, l.JSON()) }}
}

// WriteText writes a summary for a terminal. It leaves the warnings to the caller.
func (l Location) WriteText(w io.Writer, style Style) error {
	parts := []string{style.strong(l.headline()) + "\n"}
	for k := range l.Sources {
		parts = append(parts, tableText(l.sourceTable(k), style))
	}
	if l.Sites != nil {
		parts = append(parts, tableText(l.sitesTable(10), style))
	}
	_, err := io.WriteString(w, strings.Join(append(parts, tableText(l.facts(), style)), "\n"))
	return err
}

func (l Location) headline() string {
	if len(l.Sources) == 2 {
		return "Two sources, near " + l.place(l.BestX, l.BestY) + " and " + l.place(l.Sources[1].BestX, l.Sources[1].BestY)
	}
	return "One source, near " + l.place(l.BestX, l.BestY)
}

// place names a position to a tenth of a cell or better.
func (l Location) place(x, y float64) string {
	_, _, south, north := l.Bounds(0)
	digits := max(0, int(math.Ceil(1-math.Log10(north-south))))
	if l.Metres {
		return fmt.Sprintf("x = %.*f m, y = %.*f m", digits, x, digits, y)
	}
	angle := func(degrees float64, positive, negative string) string {
		if degrees < 0 {
			positive = negative
		}
		return fmt.Sprintf("%.*f° %s", digits, math.Abs(degrees), positive)
	}
	return angle(y, "N", "S") + ", " + angle(math.Remainder(x, 360), "E", "W")
}

func (l Location) share() string { return strconv.FormatFloat(100*l.Level, 'g', 10, 64) + "%" }

func (l Location) amountName() string {
	if l.Steps == nil {
		return "Rate"
	}
	return "Total"
}

func (l Location) when(t time.Time) string {
	if l.Undated {
		return fmt.Sprintf("step %.1f", dataset.UndatedNumber(t))
	}
	return moment(t)
}

func (l Location) whenBetween(m locate.Moment) string {
	return l.when(m.Lower) + " to " + l.when(m.Upper)
}

// amountBetween gives each end its own prefix, since they may lie many decades apart.
func (l Location) amountBetween(i release.Interval) string {
	return english.Quantity(i.Lower, l.Unit) + " to " + english.Quantity(i.Upper, l.Unit)
}

func area(squareMetres float64) string {
	if squareMetres < 1e6 {
		return english.Figure(squareMetres) + " m²"
	}
	return english.Figure(squareMetres/1e6) + " km²"
}

func (l Location) layerName(layer int) string {
	bottom := 0.0
	if layer > 0 {
		bottom = l.Tops[layer-1]
	}
	return fmt.Sprintf("%g to %g m", bottom, l.Tops[layer])
}

func (l Location) sourceTable(k int) page.Table {
	s, name := l.Sources[k], ""
	if len(l.Sources) > 1 {
		name = fmt.Sprint("Source ", k+1)
	}
	table := page.Table{Header: []string{name, "Estimate", "With " + l.share() + " probability"}, Rows: [][]string{
		{"Place", l.place(s.BestX, s.BestY), "within " + english.Count(len(s.Region.Cells), "cell") + ", " + area(s.Region.Area)},
		{joined(" of ", l.amountName(), l.Species), english.Quantity(s.Total.Estimate, l.Unit), l.amountBetween(s.Total)},
	}}
	if l.Steps != nil {
		table.Rows = append(table.Rows, []string{"Start", l.when(s.Start.Estimate), l.whenBetween(s.Start)}, []string{"End", l.when(s.End.Estimate), l.whenBetween(s.End)})
	}
	if len(l.Tops) > 1 {
		likeliest := 0
		for layer, p := range s.LayerProbability {
			if p > s.LayerProbability[likeliest] {
				likeliest = layer
			}
		}
		table.Rows = append(table.Rows, []string{"Height", l.layerName(likeliest) + " (" + chance(s.LayerProbability[likeliest]) + ")", ""})
	}
	return table
}

func (l Location) sitesTable(most int) page.Table {
	table := page.Table{Header: []string{"Site", "Probability", l.amountName() + ", if from there", l.share() + " interval"}}
	for _, site := range l.Sites {
		row := []string{site.Name, chance(site.Probability), english.Quantity(site.Total.Estimate, l.Unit), l.amountBetween(site.Total)}
		if math.IsNaN(site.Probability) {
			row = []string{site.Name, english.Figure(site.Probability), "off the grid", ""}
		} else if math.IsNaN(site.Total.Estimate) {
			row[2], row[3] = "reaches no detection", ""
		}
		table.Rows = append(table.Rows, row)
	}
	table = firstRows(table, most)
	table.Rows = append(table.Rows, []string{"None of these", chance(l.NoneOfThese), "", ""})
	return table
}

func (l Location) facts() page.Table {
	detections := 0
	for _, detected := range l.Detected {
		if detected {
			detections++
		}
	}
	table := page.Table{Rows: [][]string{
		{"Readings", fmt.Sprintf("%d, with %s", len(l.Detected), english.Count(detections, "detection"))},
		{"Errors", fmt.Sprintf("Nearby readings share %.0f%% of their variance", 100*l.SharedError)},
		{"Winds", fmt.Sprintf("The map allows for trajectories that are off by %.3g%% of their length", 100*l.WindError)},
		{"Grid", joined(", ", fmt.Sprintf("%d × %d cells", len(l.X), len(l.Y)), english.Count(l.Layers(), "layer"), l.period())},
	}}
	if t := l.Truth; t != nil {
		table.Rows = append(table.Rows, []string{"Truth", fmt.Sprintf("%s, at %s; %s from %s", t.Sites[0].Name, l.place(t.Sites[0].X, t.Sites[0].Y), english.Quantity(t.Total, l.Unit), span(t.Start, t.End))})
	}
	return table
}

func (l Location) period() string {
	switch {
	case l.Steps == nil:
		return "a steady release"
	case l.Undated:
		return english.Count(len(l.Steps), "step") + ", counted from 0"
	}
	return fmt.Sprintf("%s from %s UTC", english.Count(len(l.Steps), "step"), l.Steps[0].Start.UTC().Format("2 Jan 2006 15:04"))
}

func (l Location) footer() string {
	return "Made by retrodict " + cmp.Or(l.Provenance.Version, "(version not recorded)") + ". Times are UTC."
}
