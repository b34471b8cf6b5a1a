package report

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/retrodict/retrodict/internal/english"
	"github.com/retrodict/retrodict/internal/jsonnum"
	"github.com/retrodict/retrodict/internal/kernel/finite"
	"github.com/retrodict/retrodict/internal/page"
	"github.com/retrodict/retrodict/release"
)

// influence presents the stations that an estimate rests on.
type influence struct{ *release.Influence }

func (f influence) headline() string {
	return fmt.Sprintf("Totals by %s without one of the %d stations, largest change first", f.Method, len(f.Stations))
}

func (f influence) table(most int) page.Table {
	table := page.Table{Header: slices.Concat([]string{"without", "readings"}, f.Case.SpeciesNames(), []string{"change", ""})}
	row := func(name, readings string, totals []float64, rest ...string) {
		cells := []string{name, readings}
		for _, total := range totals {
			cells = append(cells, english.Figure(total))
		}
		table.Rows = append(table.Rows, append(cells, rest...))
	}
	row("none", "", f.Totals, "", "")
	noted := false
	for _, station := range f.Stations[:min(most, len(f.Stations))] {
		change, note := fmt.Sprintf("%+.1f%%", 100*station.Change), ""
		if !finite.Is(station.Change) {
			change = "from 0"
		}
		if !station.Converged {
			note, noted = "not converged", true
		}
		row(station.Name, strconv.Itoa(station.Readings), station.Totals, change, note)
	}
	return table.KeepColumns(append(slices.Repeat([]bool{true}, len(table.Header)-1), noted)...)
}

func (f influence) section() page.Section {
	shown := f.Stations[:min(15, len(f.Stations))]
	plot := page.Plot{
		X: page.Axis{Label: "change of the total, %", Zero: true}, Y: page.Axis{Min: -0.5, Max: float64(len(shown)) - 0.5}, Height: 20 * len(shown),
		Caption: "A total that moves far without one station is only as good as that station's readings and its row of the matrix.",
	}
	if len(f.Totals) > 1 {
		plot.X.Label = "change of the species that moves most, %"
	}
	dots := page.Points{Radius: 4}
	for k, station := range slices.Backward(shown) {
		at := float64(len(shown) - 1 - k)
		plot.Y.Names = append(plot.Y.Names, station.Name)
		plot.Layers = append(plot.Layers, page.Line{X: []float64{0, 100 * station.Change}, Y: []float64{at, at}})
		dots.X, dots.Y = append(dots.X, 100*station.Change), append(dots.Y, at)
	}
	plot.Layers = append(plot.Layers, dots)
	return page.Section{Title: "Stations that move the total", Blocks: []page.Block{
		page.Paragraph(f.headline() + "."), plot, page.Folded{Summary: "The figures", Blocks: []page.Block{f.table(200)}},
	}}
}

func (f influence) json() any {
	type stationJSON struct {
		Name      string          `json:"name"`
		Readings  int             `json:"readings"`
		Totals    jsonnum.Numbers `json:"totals"`
		Change    jsonnum.Number  `json:"change"`
		Converged bool            `json:"converged"`
	}
	out := struct {
		Method   string          `json:"method"`
		Totals   jsonnum.Numbers `json:"totals"`
		Stations []stationJSON   `json:"stations"`
	}{Method: f.Method, Totals: f.Totals}
	for _, s := range f.Stations {
		out.Stations = append(out.Stations, stationJSON{s.Name, s.Readings, s.Totals, jsonnum.Number(s.Change), s.Converged})
	}
	return out
}
