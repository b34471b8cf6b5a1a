package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/retrodict/retrodict/dataset"
	"github.com/retrodict/retrodict/internal/english"
	"github.com/retrodict/retrodict/internal/kernel/finite"
	"github.com/retrodict/retrodict/internal/page"
	"github.com/retrodict/retrodict/release"
)

// outlook is the forecast of one kind of reading, place by place.
type outlook struct {
	Release
	kind dataset.Kind
	// threshold is NaN without one.
	threshold float64
	// ahead says that the places hold only what comes after the latest reading. They do whenever anything does.
	ahead      bool
	start, end time.Time
	// places begin with the one most at risk.
	places []forecastPlace
}

type forecastPlace struct {
	name     string
	lon, lat float64
	// rows index the forecast. Of them, peak has the highest estimate, and riskiest the highest chance of passing the threshold.
	rows           []int
	peak, riskiest int
	unseen         bool
}

func (r Release) hasForecast() bool { return r.Forecast != nil && len(r.Forecast.Estimate) > 0 }

func (r Release) forecastAt(row int) release.Interval {
	return release.Interval{Estimate: r.Forecast.Estimate[row], Lower: r.Forecast.Lower[row], Upper: r.Forecast.Upper[row]}
}

// outlooks returns those with a threshold first.
func (r Release) outlooks() []outlook {
	if !r.hasForecast() {
		return nil
	}
	d, latest := r.Case.Unread.Details, r.latestReading()
	kinds, of := d.Kinds(len(r.Forecast.Estimate))
	all, ahead := make([][]int, len(kinds)), make([][]int, len(kinds))
	for row, k := range of {
		all[k] = append(all[k], row)
		if !latest.IsZero() && !d.Undated && cmp.Or(entry(d.End, row), entry(d.Start, row)).After(latest) {
			ahead[k] = append(ahead[k], row)
		}
	}
	var limited, others []outlook
	for k, kind := range kinds {
		kind.Unit = cmp.Or(kind.Unit, r.Case.ReadingUnit)
		o, rows := outlook{Release: r, kind: kind, threshold: r.Case.ThresholdFor(kind), ahead: ahead[k] != nil}, all[k]
		if o.ahead {
			rows = ahead[k]
		}
		if o.gather(rows); o.limited() {
			limited = append(limited, o)
		} else {
			others = append(others, o)
		}
	}
	return append(limited, others...)
}

func (o outlook) limited() bool { return finite.Is(o.threshold) }

// gather sorts rows into places.
func (o *outlook) gather(rows []int) {
	d, f := o.Case.Unread.Details, o.Forecast
	type key struct {
		name     string
		lon, lat float64
	}
	numbers := map[key]int{}
	for _, row := range rows {
		p := forecastPlace{name: entry(d.Station, row), lon: math.NaN(), lat: math.NaN(), peak: row, riskiest: row}
		if len(d.Lon) > 0 && len(d.Lat) > 0 {
			p.lon, p.lat = d.Lon[row], d.Lat[row]
		}
		// Rows without name or position have NaN in their key, and so are each a place of their own.
		at := key{name: p.name}
		if p.name == "" || finite.Is(p.lon+p.lat) {
			at.lon, at.lat = p.lon, p.lat
		}
		k, known := numbers[at]
		if !known {
			k, numbers[at], o.places = len(o.places), len(o.places), append(o.places, p)
		}
		place := &o.places[k]
		place.rows, place.unseen = append(place.rows, row), place.unseen || f.Unseen[row]
		if f.Estimate[row] > f.Estimate[place.peak] {
			place.peak = row
		}
		if o.riskier(row, place.riskiest) > 0 {
			place.riskiest = row
		}
		if start := entry(d.Start, row); !start.IsZero() && !d.Undated {
			if o.start.IsZero() || start.Before(o.start) {
				o.start = start
			}
			if end := cmp.Or(entry(d.End, row), start); end.After(o.end) {
				o.end = end
			}
		}
	}
	slices.SortStableFunc(o.places, func(p, q forecastPlace) int { return o.riskier(q.riskiest, p.riskiest) })
}

// riskier compares two rows by their chance of passing the threshold, and then by their estimate.
func (o outlook) riskier(row, other int) int {
	f := o.Forecast
	return cmp.Or(cmp.Compare(min(f.Exceeds[row], certain), min(f.Exceeds[other], certain)), cmp.Compare(f.Estimate[row], f.Estimate[other]))
}

func (o outlook) placeName(p forecastPlace) string {
	switch {
	case p.name != "":
		return p.name
	case finite.Is(p.lon + p.lat):
		return positionName(p.lon, p.lat)
	}
	return fmt.Sprint("no. ", o.Case.Unread.Rows[p.peak])
}

func positionName(lon, lat float64) string {
	degrees := func(v float64, negative, positive string) string {
		if v < 0 {
			return fmt.Sprintf("%.2f°%s", -v, negative)
		}
		return fmt.Sprintf("%.2f°%s", v, positive)
	}
	return degrees(lat, "S", "N") + " " + degrees(math.Remainder(lon, 360), "W", "E")
}

func (o outlook) when(row int) string {
	d := o.Case.Unread.Details
	if start := entry(d.Start, row); !start.IsZero() && !d.Undated {
		return span(start, entry(d.End, row))
	}
	return readingTime(entry(d.Start, row), d.Undated, "")
}

// name is empty where a unit is all that is known of the kind.
func (o outlook) name() string {
	if o.kind.Medium+o.kind.Species == "" {
		return ""
	}
	return kindName(o.kind)
}

// title is such as "Dose rate, 1 Apr 12:00 to 15:00".
func (o outlook) title() string {
	if o.start.IsZero() {
		return kindName(o.kind)
	}
	return joined(", ", o.name(), span(o.start, o.end))
}

func (o outlook) thresholdName() string {
	unit, factor := english.Prefixed(o.threshold, o.kind.Unit)
	return joined(" ", page.ShortFigure(o.threshold*factor), unit)
}

func (o outlook) count(counts func(p forecastPlace) bool) (n int) {
	for _, p := range o.places {
		if counts(p) {
			n++
		}
	}
	return n
}

// cards give the highest forecast, and the highest chance of passing the threshold.
func (o outlook) cards() page.Cards {
	f := o.Forecast
	top := slices.MaxFunc(o.places, func(p, q forecastPlace) int { return cmp.Compare(f.Estimate[p.peak], f.Estimate[q.peak]) })
	m := measureOf(o.forecastAt(top.peak), o.kind.Unit)
	cards := page.Cards{{Label: joined(": ", "Highest forecast", o.name()), Value: m.figure(f.Estimate[top.peak]), Unit: m.unit, Notes: []string{
		o.intervalName() + ": " + m.bounds(o.forecastAt(top.peak)), joined(", ", "At "+o.placeName(top), o.when(top.peak)),
	}}}
	if f.Unseen[top.peak] {
		cards[0].Notes = append(cards[0].Notes, "It depends on what has not been seen")
	}
	if !o.limited() {
		return cards
	}
	worst, likely := o.places[0], o.count(func(p forecastPlace) bool { return f.Exceeds[p.riskiest] > 0.5 })
	card := page.Card{Label: "Highest chance of passing " + o.thresholdName(), Value: chance(f.Exceeds[worst.riskiest]), Notes: []string{
		fmt.Sprintf("More likely than not at %d of %s", likely, english.Count(len(o.places), "place")),
	}}
	if likely == 0 && f.Exceeds[worst.riskiest] >= 0.01 {
		card.Notes = append(card.Notes, joined(", ", "At "+o.placeName(worst), o.when(worst.riskiest)))
	}
	if open := o.count(func(p forecastPlace) bool { return p.unseen && f.Exceeds[p.riskiest] <= 0.5 }); open > 0 {
		card.Notes = append(card.Notes, fmt.Sprintf("At %d others it depends on what has not been seen", open))
	}
	return append(cards, card)
}

// table lists the places most at risk.
func (o outlook) table(places []forecastPlace, most int) page.Table {
	f := o.Forecast
	table := page.Table{Header: []string{"place", "when", "forecast", o.intervalName(), "chance over " + o.thresholdName()}}
	m := measureOf(o.forecastAt(places[0].riskiest), o.kind.Unit)
	for _, p := range places[:min(len(places), most)] {
		row, name := p.riskiest, o.placeName(p)
		if f.Unseen[row] {
			name, table.Caption = name+" *", "* This forecast depends on a part of the release that the readings do not see, or that is still to come."
		}
		table.Rows = append(table.Rows, []string{name, o.when(row), m.amount(f.Estimate[row]), m.bounds(o.forecastAt(row)), chance(f.Exceeds[row])})
	}
	return table.KeepColumns(true, len(o.Case.Unread.Details.Start) > 0, true, true, o.limited())
}

// forecastSection shows what instruments would read where and when there are no readings.
func (r Release) forecastSection(outlooks []outlook) (blocks []page.Block) {
	const mostOpen, mostListed = 2, 8
	for k, o := range outlooks {
		grid, points := o.split()
		overall, periods := o.maps(grid, points)
		var listed page.Pairs
		if len(points) > 0 {
			table := o.table(points, mostListed)
			table.Title = "The places most at risk"
			listed = page.Pairs{table}
		}
		if len(overall) == 1 {
			overall, listed = append(overall, listed...), nil
		}
		shown := []page.Block{overall, periods, listed, o.series(points)}
		if k < mostOpen {
			blocks = append(append(blocks, page.Heading(o.title())), shown...)
		} else {
			blocks = append(blocks, page.Folded{Summary: o.title(), Blocks: shown})
		}
	}
	if blocks == nil {
		return nil
	}
	return append(blocks, page.Paragraph("A forecast is what an instrument there would read: as likely too high as too low. The file forecast.csv has every place and time."))
}

// series plots the forecast over time at the first few places, after any readings of theirs.
func (o outlook) series(places []forecastPlace) (plots page.Row) {
	const most = 3
	d, f, read := o.Case.Unread.Details, o.Forecast, o.Case.Details
	for _, p := range places[:min(len(places), most)] {
		if len(p.rows) < 2 || d.Undated || slices.ContainsFunc(p.rows, func(row int) bool { return entry(d.Start, row).IsZero() }) {
			continue
		}
		line, band := page.Line{Name: "forecast"}, page.Band{Name: o.intervalName()}
		for _, row := range slices.SortedFunc(slices.Values(p.rows), func(i, j int) int { return d.Start[i].Compare(d.Start[j]) }) {
			for _, at := range []time.Time{d.Start[row], cmp.Or(entry(d.End, row), d.Start[row])} {
				line.X, line.Y = append(line.X, seconds(at)), append(line.Y, f.Estimate[row])
				band.X, band.Lower, band.Upper = line.X, append(band.Lower, f.Lower[row]), append(band.Upper, f.Upper[row])
			}
		}
		dots := page.Points{Name: "reading", Colour: page.Black, Radius: 2.4}
		for i, name := range read.Station {
			if start := entry(read.Start, i); name == p.name && name != "" && !start.IsZero() && entry(read.Kind, i) == entry(d.Kind, p.peak) {
				dots.X, dots.Y = append(dots.X, (seconds(start)+seconds(cmp.Or(entry(read.End, i), start)))/2), append(dots.Y, o.Case.Y[i])
			}
		}
		plot := page.Plot{Title: o.placeName(p), X: page.Axis{Time: true}, Y: page.Axis{Unit: o.kind.Unit, Zero: true}, Height: 130, Layers: []page.Layer{band, line, dots}}
		if o.limited() {
			plot.Layers = append(plot.Layers, page.Level{Name: "threshold", At: o.threshold, Colour: page.Red})
		}
		plots = append(plots, plot)
	}
	return plots
}

// nextTable ranks the stations that have no readings.
func (r Release) nextTable(most int) page.Table {
	table := page.Table{Header: []string{"measure next at", "narrows the totals by"}}
	if r.Forecast != nil {
		for _, next := range r.Forecast.NextStations[:min(len(r.Forecast.NextStations), most)] {
			table.Rows = append(table.Rows, []string{next.Station, fmt.Sprintf("%.1f%%", 100*next.Narrowing)})
		}
	}
	return table
}

func (r Release) nextStations() []page.Block {
	const mostListed, mostMarked = 8, 3
	table := r.nextTable(mostListed)
	if table.Rows == nil {
		return nil
	}
	table.Caption = "How much readings there are expected to narrow the intervals of the totals. Each figure is for that place alone."
	best := page.Markers{Name: "measure next", Shape: page.Triangle, Colour: page.Green}
	for k, next := range r.Forecast.NextStations[:min(len(table.Rows), mostMarked)] {
		if finite.Is(next.Lon + next.Lat) {
			best.X, best.Y, best.Labels = append(best.X, next.Lon), append(best.Y, next.Lat), append(best.Labels, fmt.Sprint(k+1))
		}
	}
	for k, row := range table.Rows {
		row[0] = fmt.Sprintf("%d. %s", k+1, row[0])
	}
	if best.X == nil {
		return []page.Block{table}
	}
	return []page.Block{page.Row{table, page.Map{Layers: []page.Layer{r.stationDots(), r.sourceMarkers(), best}}}}
}
