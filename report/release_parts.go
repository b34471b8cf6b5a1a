package report

import (
	"cmp"
	"math"
	"slices"

	"github.com/retrodict/retrodict/dataset"
	"github.com/retrodict/retrodict/internal/kernel/finite"
	"github.com/retrodict/retrodict/internal/page"
	"github.com/retrodict/retrodict/release"
)

const unseenNote = "The readings set no upper limit to what is unseen, and an interval does not cover it."

// sumsTable lists the parts of each total: its days, heights, sites or regions.
func (r Release) sumsTable(part string, sums []release.PartialSum) page.Table {
	table := page.Table{Header: []string{part, "species", "estimate", r.intervalName(), "share", "first guess", "its share", "truth"}}
	whole, guessed := map[string]float64{}, map[string]float64{}
	for k, total := range r.Totals {
		whole[total.Name] = total.Estimate
		if r.Case.FirstGuess != nil {
			guessed[total.Name] = r.Case.Unknowns().Sum(r.Case.FirstGuess, dataset.Species)[k]
		}
	}
	for _, sum := range sums {
		m := measureOf(r.Totals[slices.Index(r.Case.SpeciesNames(), sum.Species)].Interval, r.Case.Unit)
		if sum.Unseen && sum.Estimate == 0 {
			sum.Estimate = math.NaN()
		}
		estimate := m.amount(sum.Estimate)
		if sum.Unseen {
			estimate, table.Caption = m.figure(sum.Estimate)+" (unseen)", unseenNote
		} else if sum.UnseenShare >= 0.005 {
			estimate, table.Caption = estimate+" ("+percent(sum.UnseenShare)+" unseen)", unseenNote
		}
		table.Rows = append(table.Rows, []string{
			sum.Label, sum.Species, estimate, m.bounds(sum.Interval), percent(sum.Estimate / whole[sum.Species]),
			m.figure(sum.FirstGuess), percent(sum.FirstGuess / guessed[sum.Species]), m.figure(sum.Truth),
		})
	}
	shares, guess := !r.Case.AllowNegative && !r.NothingDetected, r.Case.FirstGuess != nil
	return table.KeepColumns(true, len(r.Totals) > 1, true, r.Lower != nil, shares, guess, shares && guess, r.Case.Truth != nil)
}

// placeTables are the sums by site, height and region, of those that there are.
func (r Release) placeTables() (tables []page.Table) {
	for k, sums := range [][]release.PartialSum{r.Sums.Site, r.Sums.Height, r.Sums.Region} {
		if part := [...]string{dataset.Site, dataset.Height, "region"}[k]; len(sums) > len(r.Totals) || part == "region" && sums != nil {
			tables = append(tables, r.sumsTable(part, sums))
		}
	}
	return tables
}

func (r Release) days() []page.Block {
	if len(r.Sums.Day) <= len(r.Totals) {
		return nil
	}
	return []page.Block{page.Folded{Summary: "Day by day", Blocks: []page.Block{r.sumsTable("day", r.Sums.Day)}}}
}

func (r Release) sites() []page.Block {
	u := r.Case.Unknowns()
	sites := u.Axis(dataset.Site)
	if sites.Size < 2 {
		return nil
	}
	blocks := []page.Block{r.sumsTable(dataset.Site, r.Sums.Site)}
	if u.Steps() < 2 {
		return blocks
	}
	const mostShown = 12
	profiles, shown := r.profilesBy(dataset.Site), make([]int, len(r.Sums.Site))
	for k := range shown {
		shown[k] = k
	}
	if len(shown) > mostShown {
		slices.SortStableFunc(shown, func(i, j int) int { return cmp.Compare(r.Sums.Site[j].Estimate, r.Sums.Site[i].Estimate) })
		shown, blocks = shown[:mostShown], append(blocks, page.Paragraph("The plots are of the largest sources."))
	}
	var plots []page.Block
	for _, k := range shown {
		plot := r.profilePlot(profiles[k], page.Nth(k/sites.Size))
		plot.Title, plot.Height = joined(", ", sites.Label(k%sites.Size), entry(r.Case.Species, k/sites.Size)), 130
		plots = append(plots, plot)
	}
	return append(blocks, r.sideBySide(plots)...)
}

// heightAxis returns the axis of the heights, and the edges of their layers on it.
func heightAxis(heights dataset.Dimension) (page.Axis, []float64) {
	var edges []float64
	for i, b := range heights.Bounds {
		if i == 0 {
			edges = append(edges, b[0])
		}
		if b[0] != edges[i] || b[1] <= b[0] {
			break
		}
		edges = append(edges, b[1])
	}
	// Layers of very different depths, such as 50 m under 2 km, are drawn equally deep and named.
	if len(edges) == heights.Size+1 && edges[1]-edges[0] > (edges[heights.Size]-edges[0])/float64(3*heights.Size) {
		return page.Axis{Label: joined(", ", "height", heights.Unit)}, edges
	}
	axis := page.Axis{Names: make([]string, heights.Size)}
	const mostNames = 10
	for i := 0; i < heights.Size; i += 1 + (heights.Size-1)/mostNames {
		axis.Names[i] = heights.Label(i)
	}
	return axis, page.Edges(-0.5, float64(heights.Size)-0.5, heights.Size)
}

// heights shows each species by height and time, and its total at each height.
func (r Release) heights() []page.Block {
	c, u := r.Case, r.Case.Unknowns()
	if u.Size(dataset.Height) < 2 {
		return nil
	}
	blocks := []page.Block{r.sumsTable(dataset.Height, r.Sums.Height)}
	if u.Steps() < 2 {
		return blocks
	}
	_, xEdges := r.stepAxis()
	x, _ := r.focus()
	y, yEdges := heightAxis(u.Axis(dataset.Height))
	axes, size := []string{dataset.Species, dataset.Height, dataset.Time}, u.Size(dataset.Height)*u.Steps()
	estimate := u.Sum(r.Result.X, axes...)
	for cell, seen := range r.seenIn(axes...) {
		if !seen && c.FirstGuess == nil {
			estimate[cell] = math.NaN()
		}
	}
	for species := range r.Totals {
		titles, fields := []string{"Estimate"}, [][]float64{estimate[species*size:][:size]}
		for k, values := range [][]float64{c.FirstGuess, c.Truth} {
			if values != nil {
				titles, fields = append(titles, [...]string{"First guess", "Truth"}[k]), append(fields, u.Sum(values, axes...)[species*size:][:size])
			}
		}
		scale := amountScale("in each step and layer", c.Unit, false, fields...)
		var plots []page.Block
		for k, field := range fields {
			plot := page.Plot{
				Title: joined(", ", entry(c.Species, species), titles[k]), X: x, Y: y, Height: 170,
				Layers: []page.Layer{page.Raster{X: xEdges, Y: yEdges, Values: field, Scale: scale}},
			}
			if slices.ContainsFunc(field, math.IsNaN) {
				plot.Caption = "The readings do not see the cells that are left white."
			}
			plots = append(plots, plot)
		}
		blocks = append(blocks, r.sideBySide(plots)...)
	}
	return blocks
}

// seenIn says for each sum over all but the named axes whether the readings see any of its unknowns.
func (r Release) seenIn(axes ...string) []bool {
	of, count := r.Case.Unknowns().Groups(axes...)
	seen := make([]bool, count)
	for j, unseen := range marks(len(of), r.Result.Unseen) {
		seen[of[j]] = seen[of[j]] || !unseen
	}
	return seen
}

// amountScale is one scale for several fields. If it may be, it is logarithmic where their values span orders of magnitude.
func amountScale(label, unit string, mayBeLog bool, fields ...[]float64) page.Scale {
	values := slices.DeleteFunc(slices.Concat(fields...), func(v float64) bool { return !finite.Is(v) })
	scale := page.Scale{Label: label, Unit: unit, Warm: true}
	if len(values) == 0 {
		return scale
	}
	slices.Sort(values)
	low, high := values[0], values[len(values)-1]
	if low < 0 {
		return page.Scale{Label: label, Unit: unit, Diverging: true, Min: -max(-low, high), Max: max(-low, high)}
	}
	scale.Max = cmp.Or(high, 1)
	if mayBeLog && high > 10*values[len(values)*3/4] {
		scale.Log, scale.Min = true, max(values[len(values)/20], high/1000)
	}
	return scale
}
