package report

import (
	"maps"
	"math"
	"slices"
	"time"

	"github.com/retrodict/retrodict/internal/kernel/finite"
	"github.com/retrodict/retrodict/internal/page"
)

// forecastGrid is those places of an outlook that are the cells of a grid.
type forecastGrid struct {
	lons, lats []float64
	// cells has a row for each latitude. A cell without a forecast is nil.
	cells []*forecastPlace
}

// split tells the places that form a grid, if any do, from the others. A place of a grid shares its longitude
// with several others, and its latitude too.
func (o outlook) split() (*forecastGrid, []forecastPlace) {
	const leastInLine = 4
	lons, lats := map[float64]int{}, map[float64]int{}
	for _, p := range o.places {
		if finite.Is(p.lon + p.lat) {
			lons[p.lon]++
			lats[p.lat]++
		}
	}
	lines := func(counts map[float64]int) []float64 {
		maps.DeleteFunc(counts, func(_ float64, count int) bool { return count < leastInLine })
		sorted := slices.Sorted(maps.Keys(counts))
		// A grid over the date line begins after its gap.
		for i := 1; i < len(sorted); i++ {
			if sorted[i]-sorted[i-1] > sorted[0]+360-sorted[len(sorted)-1]+1 {
				sorted = slices.Concat(sorted[i:], sorted[:i])
				break
			}
		}
		for i, v := range sorted {
			counts[v] = i + 1
		}
		return sorted
	}
	grid := &forecastGrid{lons: lines(lons), lats: lines(lats)}
	size := len(grid.lons) * len(grid.lats)
	if min(len(grid.lons), len(grid.lats)) < leastInLine || size > 4*len(o.places) {
		return nil, o.places
	}
	var points []forecastPlace
	grid.cells = make([]*forecastPlace, size)
	for k, p := range o.places {
		if column, row := lons[p.lon], lats[p.lat]; column > 0 && row > 0 && grid.cells[(row-1)*len(grid.lons)+column-1] == nil {
			grid.cells[(row-1)*len(grid.lons)+column-1] = &o.places[k]
		} else {
			points = append(points, p)
		}
	}
	return grid, points
}

// maps shows the highest forecast of each place and its chance of passing the threshold, and then a grid period by period.
func (o outlook) maps(grid *forecastGrid, points []forecastPlace) (overall page.Pairs, periods page.Row) {
	f, highest := o.Forecast, 0.0
	if grid == nil && !slices.ContainsFunc(points, func(p forecastPlace) bool { return finite.Is(p.lon + p.lat) }) {
		return nil, nil
	}
	for _, p := range o.places {
		highest = max(highest, f.Estimate[p.peak])
	}
	if o.limited() {
		highest = max(highest, o.threshold)
	}
	// Below a scale's end a cell stays clear.
	amounts := page.Scale{Unit: o.kind.Unit, Warm: true, Log: true, Min: highest / 300, Max: highest}
	if o.limited() && o.threshold > 0 {
		amounts.Min = min(amounts.Min, o.threshold/10)
	}
	draw := func(title string, scale page.Scale, row func(p *forecastPlace) int, values []float64, dotted []forecastPlace) page.Map {
		value := func(p *forecastPlace) float64 {
			if p == nil || row(p) < 0 || !(values[row(p)] >= scale.Min && values[row(p)] > 0) {
				return math.NaN()
			}
			return values[row(p)]
		}
		chart := page.Map{Title: title}
		if grid != nil {
			raster := page.Raster{X: grid.lons, Y: grid.lats, Scale: scale}
			open := page.Outline{X: grid.lons, Y: grid.lats, Regions: make([]int, len(grid.cells)), Colour: page.Purple}
			for k, p := range grid.cells {
				if raster.Values = append(raster.Values, value(p)); p != nil && row(p) >= 0 && (f.Unseen[row(p)] || dotted != nil && p.unseen) {
					open.Name, open.Regions[k] = "rests on unseen hours", 1
				}
			}
			chart.Layers = append(chart.Layers, raster, open)
		} else {
			low, dots := page.Points{Name: "lower", Colour: page.Grey, Hollow: true, Radius: 2.5}, page.Points{Scale: scale, Radius: 5}
			const mostDots = 2000
			for _, p := range slices.Backward(dotted[:min(len(dotted), mostDots)]) {
				if v := value(&p); math.IsNaN(v) {
					low.X, low.Y = append(low.X, p.lon), append(low.Y, p.lat)
				} else {
					dots.X, dots.Y, dots.Values, dots.Labels = append(dots.X, p.lon), append(dots.Y, p.lat), append(dots.Values, v), append(dots.Labels, o.placeName(p))
				}
			}
			chart.Layers = append(chart.Layers, low, dots)
		}
		chart.Layers = append(chart.Layers, o.sourceMarkers())
		return chart
	}
	overall = page.Pairs{draw("The highest forecast at each place", amounts, func(p *forecastPlace) int { return p.peak }, f.Estimate, o.places)}
	if grid != nil && o.count(func(p forecastPlace) bool { return p.unseen }) > 0 {
		chart := overall[0].(page.Map)
		chart.Caption = "Inside the outline, the forecast depends on a part of the release that the readings do not see, or that is still to come."
		overall[0] = chart
	}
	if o.limited() {
		chart := draw("The chance of passing "+o.thresholdName(), page.Scale{Warm: true, Percent: true, Min: 0.01, Max: 1}, func(p *forecastPlace) int { return p.riskiest }, f.Exceeds, o.places)
		chart.Caption = "The highest chance in any one period. Under 1% it is not coloured."
		overall = append(overall, chart)
	}
	if grid == nil {
		return overall, nil
	}
	starts := o.Case.Unread.Details.Start
	for _, row := range o.periods(grid) {
		periods = append(periods, draw(o.when(row), amounts, func(p *forecastPlace) int {
			if k := slices.IndexFunc(p.rows, func(other int) bool { return starts[other].Equal(starts[row]) }); k >= 0 {
				return p.rows[k]
			}
			return -1
		}, f.Estimate, nil))
	}
	if len(periods) == 1 {
		return overall, nil
	}
	return overall, periods
}

// periods returns a row of each of a few of a grid's periods, from the first to the last.
func (o outlook) periods(grid *forecastGrid) (shown []int) {
	const most = 3
	starts := o.Case.Unread.Details.Start
	if len(starts) == 0 {
		return nil
	}
	cell := grid.cells[slices.IndexFunc(grid.cells, func(p *forecastPlace) bool { return p != nil })]
	rows := slices.SortedFunc(slices.Values(cell.rows), func(i, j int) int { return time.Time.Compare(starts[i], starts[j]) })
	for k := range min(len(rows), most) {
		shown = append(shown, rows[k*(len(rows)-1)/max(min(len(rows), most)-1, 1)])
	}
	return shown
}
