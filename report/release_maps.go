package report

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/floats"

	"github.com/retrodict/retrodict/dataset"
	"github.com/retrodict/retrodict/internal/page"
)

// sourceMarkers marks the source, or the sites, where their places are known.
func (r Release) sourceMarkers() page.Markers {
	markers := page.Markers{Name: "source", Colour: page.Blue}
	if sites := r.Case.Unknowns().Axis(dataset.Site); len(sites.Lon) > 0 && len(sites.Lat) > 0 {
		markers.X, markers.Y = sites.Lon, sites.Lat
		const mostLabelled = 6
		for i := 0; i < sites.Size && sites.Size > 1 && sites.Size <= mostLabelled; i++ {
			markers.Labels = append(markers.Labels, sites.Label(i))
		}
	} else if source := r.Case.Source; source != nil {
		markers.X, markers.Y = []float64{source.Lon}, []float64{source.Lat}
	}
	return markers
}

func (r Release) stationDots() page.Points {
	return page.Points{Name: "station", X: r.Case.Details.Lon, Y: r.Case.Details.Lat, Colour: page.Black, Radius: 2}
}

// centres returns the coordinates of an axis of a map, or nil if it has none.
func centres(axis dataset.Dimension) []float64 {
	values := axis.Values
	for i := 0; axis.Values == nil && i < len(axis.Bounds); i++ {
		values = append(values, (axis.Bounds[i][0]+axis.Bounds[i][1])/2)
	}
	return values
}

// fluxMaps shows, for each species, the estimate, how it differs from the first guess, and how much the readings narrowed it.
func (r Release) fluxMaps() (blocks []page.Block) {
	c, u := r.Case, r.Case.Unknowns()
	north, east, isMap := u.Map()
	if !isMap {
		return r.regions()
	}
	x, y, plane := centres(east), centres(north), ""
	switch {
	case x == nil || y == nil:
		x, y, plane = page.Edges(1, float64(east.Size+1), east.Size)[:east.Size], page.Edges(1, float64(north.Size+1), north.Size)[:north.Size], "cell"
	case east.Name == dataset.X:
		plane = cmp.Or(east.Unit, "m")
	}
	axes, cells := []string{dataset.Species, north.Name, east.Name}, north.Size*east.Size
	var over []page.Layer
	if c.Regions != nil {
		outline := page.Outline{Name: "regions", X: x, Y: y, Regions: make([]int, cells), Colour: page.Black}
		of, _ := u.Groups(north.Name, east.Name)
		for j, region := range c.Regions {
			outline.Regions[of[j]] = max(outline.Regions[of[j]], region)
		}
		over = append(over, outline, regionNumbers(outline.Regions, x, y, east.Size))
	}
	if plane == "" {
		over = append(over, stationsWithin(r.stationDots(), x, y), r.sourceMarkers())
	}
	label := "from each cell"
	if u.Steps() > 1 {
		label += " in all steps"
	}
	for species := range r.Totals {
		field := func(values []float64) []float64 {
			if values == nil {
				return nil
			}
			return u.Sum(values, axes...)[species*cells:][:cells]
		}
		var shown page.Pairs
		show := func(title, caption string, values []float64, scale page.Scale) {
			if values != nil {
				shown = append(shown, page.Map{
					Title: joined(", ", entry(c.Species, species), title), Caption: caption, Plane: plane,
					Layers: append([]page.Layer{page.Raster{X: x, Y: y, Values: values, Scale: scale}}, over...),
				})
			}
		}
		estimate, guess, truth := field(r.Result.X), field(c.FirstGuess), field(c.Truth)
		// A method leaves a trace in the cells that the guess has empty. Over that guess it would be infinite.
		trace := floats.Sum(guess) / float64(20*cells)
		for cell, v := range guess {
			if v == 0 && math.Abs(estimate[cell]) < trace {
				estimate[cell] = 0
			}
		}
		changes := [][]float64{change(estimate, guess, c.AllowNegative), change(truth, guess, c.AllowNegative)}
		// Cells without emissions, such as the sea, stay clear.
		for _, values := range [][]float64{estimate, guess, truth} {
			for cell, v := range values {
				if v == 0 {
					values[cell] = math.NaN()
				}
			}
		}
		scale := amountScale(label, c.Unit, true, estimate, guess, truth)
		show("Estimate", "", estimate, scale)
		show("First guess", "", guess, scale)
		changeScale := changeScale(c.Unit, c.AllowNegative, changes...)
		show("Change from the first guess", "Red cells emit more than was guessed, and blue cells less.", changes[0], changeScale)
		show("How much the readings narrowed it", "Where this is near 0, the estimate only repeats what was assumed.",
			narrowing(field(r.Result.Spread), field(r.Result.PriorSpread), guess), page.Scale{Label: "share of the uncertainty removed", Percent: true})
		show("Truth", "", truth, scale)
		show("The true change", "", changes[1], changeScale)
		blocks = append(blocks, shown)
	}
	return append(blocks, r.regions()...)
}

func (r Release) regions() []page.Block {
	if r.Sums.Region == nil {
		return nil
	}
	return []page.Block{r.sumsTable("region", r.Sums.Region)}
}

// regionNumbers writes each region's number in its middle cell, unless they are too many to read.
func regionNumbers(regions []int, x, y []float64, columns int) page.Markers {
	const mostNumbered = 12
	cells, numbers := map[int][]int{}, page.Markers{Shape: page.Bare}
	for cell, region := range regions {
		cells[region] = append(cells[region], cell)
	}
	delete(cells, 0)
	for _, region := range slices.Sorted(maps.Keys(cells)) {
		row := cells[region][len(cells[region])/2] / columns
		inRow := slices.DeleteFunc(cells[region], func(cell int) bool { return cell/columns != row })
		if len(cells) <= mostNumbered {
			numbers.X, numbers.Y = append(numbers.X, x[inRow[len(inRow)/2]%columns]), append(numbers.Y, y[row])
			numbers.Labels = append(numbers.Labels, strconv.Itoa(region))
		}
	}
	return numbers
}

// stationsWithin drops the dots far outside a grid, which would shrink it to a speck.
func stationsWithin(dots page.Points, lons, lats []float64) page.Points {
	off := func(v float64, axis []float64) float64 {
		first, last := axis[0], axis[len(axis)-1]
		return math.Abs(math.Remainder(v-axis[len(axis)/2], 360)) / math.Abs(last-first)
	}
	all := dots
	dots.X, dots.Y = nil, nil
	for i := range min(len(all.X), len(all.Y)) {
		if off(all.X[i], lons) < 1 && off(all.Y[i], lats) < 1 {
			dots.X, dots.Y = append(dots.X, all.X[i]), append(dots.Y, all.Y[i])
		}
	}
	return dots
}

// change returns values over the guess or, where they are signed, less it.
func change(values, guess []float64, signed bool) (changes []float64) {
	for i := range min(len(values), len(guess)) {
		if signed {
			changes = append(changes, values[i]-guess[i])
		} else {
			changes = append(changes, values[i]/guess[i])
		}
	}
	return changes
}

func changeScale(unit string, signed bool, changes ...[]float64) page.Scale {
	seen := page.NewExtent(!signed)
	seen.Add(slices.Concat(changes...)...)
	if signed {
		reach := max(seen.High, -seen.Low)
		return page.Scale{Label: "less the first guess", Unit: unit, Diverging: true, Min: -reach, Max: reach}
	}
	reach := min(max(seen.High, 1/seen.Low, 1.25), 10)
	return page.Scale{Label: "times the first guess", Diverging: true, Log: true, Min: 1 / reach, Max: reach}
}

// narrowing is NaN, and so stays clear, where the guess is.
func narrowing(after, before, guess []float64) (narrowed []float64) {
	for i := range min(len(after), len(before)) {
		narrowed = append(narrowed, max(0, 1-after[i]/before[i]))
		if math.IsNaN(entry(guess, i)) {
			narrowed[i] = math.NaN()
		}
	}
	return narrowed
}
