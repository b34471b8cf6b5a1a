package report

import (
	"cmp"
	"fmt"
	"math"
	"strconv"

	"github.com/retrodict/retrodict/internal/english"
	"github.com/retrodict/retrodict/internal/jsonnum"
	"github.com/retrodict/retrodict/internal/kernel/finite"
	"github.com/retrodict/retrodict/internal/page"
	"github.com/retrodict/retrodict/release"
)

// news says how the readings differ from those of the previous result.
func (r Release) news() string {
	changes := r.Changes
	text := english.Count(len(changes.New)-changes.Revised, "new reading")
	switch {
	case changes.Inferred && len(changes.New) == 0:
		return "which readings are new cannot be told, since the previous result came without its fit.csv"
	case changes.Inferred:
		return text + ", taken to be the latest, since the previous result came without its fit.csv"
	}
	if changes.Revised > 0 {
		text += fmt.Sprintf(", %d revised", changes.Revised)
	}
	if changes.Removed > 0 {
		text += fmt.Sprintf(", %d withdrawn", changes.Removed)
	}
	return text
}

// difference writes a change with its sign.
func (m measure) difference(v float64) string {
	if v > 0 {
		return "+" + m.figure(v)
	}
	return m.figure(v)
}

func (r Release) changeMeasure(species int) measure {
	total := r.Changes.Totals[species]
	return measureOf(release.Interval{Estimate: max(math.Abs(total.Before.Estimate), math.Abs(total.After.Estimate))}, r.Case.Unit)
}

func (r Release) changesTable() page.Table {
	table := page.Table{Header: []string{"", "before", "its interval", "now", "change", "not from new readings"}}
	bounded, other := false, false
	for species, total := range r.Changes.Totals {
		m, change := r.changeMeasure(species), total.After.Estimate-total.Before.Estimate
		table.Rows = append(table.Rows, []string{
			total.Name, m.amount(total.Before.Estimate), m.bounds(total.Before), m.figure(total.After.Estimate), m.difference(change), m.difference(total.Other),
		})
		bounded, other = bounded || finite.Is(total.Before.Lower), other || math.Abs(total.Other) > math.Abs(change)/10
	}
	return table.KeepColumns(true, true, bounded, true, true, other)
}

// causesTable lists the stations whose new readings moved the totals most or, without stations, the readings.
func (r Release) causesTable(most int) page.Table {
	changes, d := r.Changes, r.Case.Details
	table := page.Table{Header: []string{"changed most by", "new readings"}}
	add := func(effects []float64, cells ...string) {
		for species, effect := range effects {
			m := r.changeMeasure(species)
			cells = append(cells, m.named(m.difference(effect)))
		}
		table.Rows = append(table.Rows, cells)
	}
	for _, station := range changes.Stations[:min(len(changes.Stations), most)] {
		add(station.Effects, station.Name, strconv.Itoa(station.Readings))
	}
	if table.Rows == nil {
		table.Header = []string{"changed most by", "measured", "expected"}
		for _, change := range changes.Readings[:min(len(changes.Readings), most)] {
			i := change.Reading
			unit := cmp.Or(entry(d.Kind, i).Unit, r.Case.ReadingUnit)
			add(change.Effects, fmt.Sprint("reading ", r.Case.Row(i)), english.Quantity(r.Case.Y[i], unit), english.Quantity(change.Expected, unit))
		}
	}
	table.Header = append(table.Header, r.Case.SpeciesNames()...)
	return table
}

// surprisesTable lists the new readings that moved the totals most, beside what the previous estimate expected of them.
func (r Release) surprisesTable(most int) page.Table {
	d := r.Case.Details
	table := page.Table{Header: []string{"the readings that mattered most", "when", "measured", "expected before"}}
	for _, change := range r.Changes.Readings[:min(len(r.Changes.Readings), most)] {
		i := change.Reading
		m := measureOf(release.Interval{Estimate: max(r.shown(i), change.Expected)}, cmp.Or(entry(d.Kind, i).Unit, r.Case.ReadingUnit))
		measured := m.amount(r.shown(i))
		if r.Case.BelowLimit(i) {
			measured = "<" + measured
		}
		table.Rows = append(table.Rows, []string{
			cmp.Or(entry(d.Station, i), fmt.Sprint("reading ", r.Case.Row(i))), readingTime(entry(d.Start, i), d.Undated, momentLayout), measured, m.figure(change.Expected),
		})
	}
	return table.KeepColumns(true, len(d.Start) > 0, true, true)
}

func (r Release) changes() []page.Block {
	if r.Changes == nil {
		return nil
	}
	const mostListed = 5
	blocks := []page.Block{page.Paragraph("Since the previous result: " + r.news() + "."), r.changesTable()}
	causes := r.causesTable(mostListed)
	causes.Caption = "Each one's part in the change of the totals."
	switch {
	case len(r.Changes.Stations) > 0:
		return append(blocks, page.Pairs{causes, r.surprisesTable(mostListed)})
	case causes.Rows != nil:
		return append(blocks, causes)
	}
	return blocks
}

func (r Release) changesText(style Style) string {
	text := style.strong("Since the previous result: "+r.news()) + "\n" + tableText(r.changesTable(), style)
	if causes := r.causesTable(3); causes.Rows != nil {
		text += "\n" + tableText(causes, style)
	}
	return text
}

type changesJSON struct {
	Totals   []totalChangeJSON   `json:"totals"`
	New      int                 `json:"new"`
	Revised  int                 `json:"revised"`
	Removed  int                 `json:"removed"`
	Inferred bool                `json:"inferred"`
	Stations []stationChangeJSON `json:"stations"`
	Readings []readingChangeJSON `json:"readings"`
}

type totalChangeJSON struct {
	Name   string         `json:"name"`
	Before intervalJSON   `json:"before"`
	After  intervalJSON   `json:"after"`
	Other  jsonnum.Number `json:"other"`
}

type stationChangeJSON struct {
	Station  string          `json:"station"`
	Readings int             `json:"readings"`
	Effects  jsonnum.Numbers `json:"effects"`
}

type readingChangeJSON struct {
	readingJSON
	Expected jsonnum.Number  `json:"expected"`
	Effects  jsonnum.Numbers `json:"effects"`
}

func (r Release) changesAsJSON() *changesJSON {
	changes := r.Changes
	if changes == nil {
		return nil
	}
	out := &changesJSON{
		New: len(changes.New), Revised: changes.Revised, Removed: changes.Removed, Inferred: changes.Inferred,
		Stations: []stationChangeJSON{}, Readings: []readingChangeJSON{},
	}
	for _, total := range changes.Totals {
		out.Totals = append(out.Totals, totalChangeJSON{total.Name, intervalAsJSON(total.Before), intervalAsJSON(total.After), jsonnum.Number(total.Other)})
	}
	for _, station := range changes.Stations {
		out.Stations = append(out.Stations, stationChangeJSON{station.Name, station.Readings, station.Effects})
	}
	for _, change := range changes.Readings {
		out.Readings = append(out.Readings, readingChangeJSON{r.readingsAsJSON([]int{change.Reading})[0], jsonnum.Number(change.Expected), change.Effects})
	}
	return out
}
