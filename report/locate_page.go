package report

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/retrodict/retrodict/dataset"
	"github.com/retrodict/retrodict/internal/english"
	"github.com/retrodict/retrodict/internal/kernel/finite"
	"github.com/retrodict/retrodict/internal/match"
	"github.com/retrodict/retrodict/internal/page"
)

// WriteHTML writes the report as one page.
func (l Location) WriteHTML(w io.Writer) error {
	answer := []page.Block{page.Verdict(l.headline())}
	for k := range l.Sources {
		answer = append(answer, l.sourceTable(k))
	}
	var cautions page.Cautions
	for _, warning := range l.Warnings {
		cautions = append(cautions, sentence(warning.Message))
	}
	if cautions != nil {
		answer = append(answer, cautions)
	}
	var sites []page.Block
	if l.Sites != nil {
		table := l.sitesTable(100)
		table.Caption = "Before the readings, the sites on the grid share half of the probability, and the other half lies anywhere."
		sites = append(sites, table)
	}
	return page.Page{Title: "Source location", Footer: l.footer(), Sections: []page.Section{
		{Title: "Where, when and how much", Blocks: append(answer, l.probabilityMap(), l.facts())},
		{Title: "Known sites", Blocks: sites},
		{Title: "The release over time", Blocks: l.profiles()},
		{Title: "Height", Blocks: l.heights()},
		{Title: "Measured against modelled", Blocks: l.agreement()},
		{Title: "The classical maps", Blocks: []page.Block{l.classicalMaps()}},
		{Title: provenanceTitle, Blocks: l.provenance()},
	}}.Write(w)
}

// overlays draws the stations, the regions and the best places over a raster.
func (l Location) overlays(title, caption string, values []float64, scale page.Scale, more ...page.Layer) page.Map {
	m := page.Map{Title: title, Caption: caption, Layers: []page.Layer{page.Raster{X: l.X, Y: l.Y, Values: values, Scale: scale, Crop: true}}}
	if l.Metres {
		m.Plane = "m"
	}
	outline := page.Outline{Name: l.share() + " region", X: l.X, Y: l.Y, Regions: make([]int, l.Cells()), Colour: page.Black}
	best := page.Markers{Name: "best place", Colour: page.Blue}
	for k, s := range l.Sources {
		for _, cell := range s.Region.Cells {
			outline.Regions[cell] = k + 1
		}
		best.X, best.Y = append(best.X, s.BestX), append(best.Y, s.BestY)
	}
	m.Layers = slices.Concat(m.Layers, []page.Layer{outline}, l.stations(), more, []page.Layer{best})
	return m
}

func (l Location) stations() (layers []page.Layer) {
	r := l.Readings
	if l.Metres || r.Lon == nil || r.Lat == nil {
		return nil
	}
	detected := map[[2]float64]bool{}
	for i := range r.Lon {
		place := [2]float64{r.Lon[i], r.Lat[i]}
		detected[place] = detected[place] || l.Detected[i]
	}
	with, without := page.Points{Name: "station with a detection", Colour: page.Purple}, page.Points{Name: "station without", Colour: page.Grey, Hollow: true}
	for i := range r.Lon {
		place, points := [2]float64{r.Lon[i], r.Lat[i]}, &without
		if has, pending := detected[place]; !pending {
			continue
		} else if has {
			points = &with
		}
		delete(detected, place)
		points.X, points.Y, points.Labels = append(points.X, place[0]), append(points.Y, place[1]), append(points.Labels, match.Place(r, i))
	}
	if layers = append(layers, with); without.X != nil {
		layers = append(layers, without)
	}
	return layers
}

// above clears the values that are not over a least one.
func above(values []float64, least float64) []float64 {
	shown := slices.Clone(values)
	for i, v := range shown {
		if !(v > least) {
			shown[i] = math.NaN()
		}
	}
	return shown
}

func (l Location) probabilityMap() page.Map {
	const mostNamed = 8
	var more []page.Layer
	sites := page.Markers{Name: "site", Colour: page.Green, Shape: page.Triangle}
	for _, site := range l.Sites[:min(len(l.Sites), mostNamed)] {
		if finite.Is(site.Probability) {
			sites.X, sites.Y, sites.Labels = append(sites.X, site.X), append(sites.Y, site.Y), append(sites.Labels, site.Name)
		}
	}
	if sites.X != nil {
		more = append(more, sites)
	}
	most := slices.Max(l.Probability)
	return l.overlays("Probability of the source's place", "Cells under a thousandth of the largest probability are clear.",
		above(l.Probability, most/1000), page.Scale{Label: "probability of a cell", Warm: true, Log: true, Min: most / 1000, Max: most}, more...)
}

func (l Location) classicalMaps() page.Block {
	return page.Pairs{
		l.overlays("Possible source region", "Each cell's best rank correlation, over the steps, between the readings and its sensitivities in the lowest layer. It is no probability.",
			above(l.Correlation, 0), page.Scale{Label: "rank correlation", Warm: true}),
		l.overlays("Field of regard", "The share of the detections that a release in each cell could reach, at any time and height.",
			above(l.FieldOfRegard, 0), page.Scale{Label: "share of detections", Warm: true, Max: 1}),
	}
}

func (l Location) profiles() (blocks []page.Block) {
	if l.Steps == nil {
		return nil
	}
	axis, at := page.Axis{Time: true}, func(t time.Time) float64 { return float64(t.Unix()) }
	if l.Undated {
		axis, at = page.Axis{Label: "step"}, dataset.UndatedNumber
	}
	edges := []float64{at(l.Steps[0].Start)}
	for _, step := range l.Steps {
		edges = append(edges, at(step.End))
	}
	for k, s := range l.Sources {
		estimate, lower, upper := profileOf(s)
		plot := page.Plot{X: axis, Y: page.Axis{Label: "released in a step", Unit: l.Unit, Zero: true},
			Caption: "Over all places that the source may have. The probability of more than one pulse is " + chance(s.Repeated) + ".",
			Layers:  []page.Layer{page.Band{Name: l.share() + " interval", X: edges, Lower: lower, Upper: upper}, page.Line{Name: "mean", X: edges, Y: estimate}}}
		if len(l.Sources) > 1 {
			plot.Title = fmt.Sprint("Source ", k+1)
		}
		if t := l.Truth; t != nil {
			plot.Layers = slices.Insert(plot.Layers, 0, page.Layer(page.Span{Name: "true release", Ranges: [][2]float64{{at(t.Start), at(t.End)}}, Colour: page.Grey}))
		}
		blocks = append(blocks, plot)
	}
	return blocks
}

func (l Location) heights() []page.Block {
	if len(l.Tops) < 2 {
		return nil
	}
	table := page.Table{Header: []string{"Layer", "Probability"}, Caption: "Before the readings, half of the probability lies in the lowest layer, and the other half in any."}
	if len(l.Sources) > 1 {
		table.Header = []string{"Layer", "Source 1", "Source 2"}
	}
	for layer := range l.Tops {
		row := []string{l.layerName(layer)}
		for _, s := range l.Sources {
			row = append(row, chance(s.LayerProbability[layer]))
		}
		table.Rows = append(table.Rows, row)
	}
	return []page.Block{table}
}

func (l Location) agreement() (blocks []page.Block) {
	r := l.Readings
	kinds, kindOf := r.Kinds(len(r.Value))
	var plots page.Pairs
	for number, kind := range kinds {
		if kind.Unit == "" {
			kind.Unit = r.Unit
		}
		measured, bounded := page.Points{Name: "measured"}, page.Points{Name: "limit of a censored reading", Colour: page.Grey, Hollow: true}
		extent := page.NewExtent(true)
		for i, value := range r.Value {
			points := &measured
			if r.Limit != nil && r.Limit[i] > 0 && (value == 0 || r.Below != nil && r.Below[i] || r.Above != nil && r.Above[i]) {
				points, value = &bounded, r.Limit[i]
			}
			if kindOf[i] == number {
				points.X, points.Y, points.Labels = append(points.X, value), append(points.Y, l.Fitted[i]), append(points.Labels, match.Label(r, i))
				extent.Add(value)
			}
		}
		if !(extent.Low <= extent.High) {
			continue
		}
		low, high := extent.Low/3, max(3*extent.High, slices.Max(append(measured.Y, 0)))
		for _, points := range []*page.Points{&measured, &bounded} {
			for k := range points.Y {
				points.X[k], points.Y[k] = max(points.X[k], low), max(points.Y[k], low)
			}
		}
		axis := func(label string) page.Axis {
			return page.Axis{Label: label, Unit: kind.Unit, Log: true, Min: low, Max: high}
		}
		plot := page.Plot{Title: kindName(kind), X: axis("measured"), Y: axis("modelled"), Aspect: 1.2, Caption: "Values under the axes' range are drawn at their lower end.",
			Layers: []page.Layer{page.Line{X: []float64{low, high}, Y: []float64{low, high}, Colour: page.Grey, Dashed: true}, measured}}
		if bounded.X != nil {
			plot.Layers = append(plot.Layers, bounded)
		}
		plots = append(plots, plot)
	}
	if plots != nil {
		blocks = append(blocks, plots, l.strongest())
	}
	return blocks
}

// strongest lists the readings that the fit misses, and then the largest detections.
func (l Location) strongest() page.Table {
	const most = 12
	r := l.Readings
	rows := slices.Concat(l.Unreached, l.Unexplained)
	missed := len(rows)
	for i, detected := range l.Detected {
		if detected && !slices.Contains(rows[:min(missed, most)], i) {
			rows = append(rows, i)
		}
	}
	slices.SortStableFunc(rows[missed:], func(i, j int) int { return cmp.Compare(r.Value[j], r.Value[i]) })
	table := page.Table{Title: "Largest and missed readings", Header: []string{"Reading", "Measured", "Modelled", ""}}
	for k, i := range rows[:min(len(rows), most)] {
		note := ""
		if k < len(l.Unreached) {
			note = "not reached"
		} else if k < missed {
			note = "missed"
		}
		table.Rows = append(table.Rows, []string{match.Label(r, i), english.Figure(r.Value[i]), english.Figure(l.Fitted[i]), note})
	}
	return table.KeepColumns(true, true, true, missed > 0)
}

func (l Location) provenance() []page.Block {
	p := l.Provenance
	blocks := []page.Block{page.Table{Rows: [][]string{{"seed", strconv.FormatUint(p.Seed, 10)},
		{"log Bayes factor, one source over none", english.Decimal(l.OneOverNone)}, {"log Bayes factor, two sources over one", english.Decimal(l.TwoOverOne)}}}}
	inputs := page.Table{Header: []string{"Input", "File", "SHA-256"}}
	for _, input := range p.Inputs {
		inputs.Rows = append(inputs.Rows, []string{input.Role, strings.TrimSuffix(input.Path+":"+input.Name, ":"), input.SHA256})
	}
	if inputs.Rows != nil {
		blocks = append(blocks, page.Folded{Summary: "Input files", Blocks: []page.Block{inputs}})
	}
	if p.ProblemFile != "" {
		blocks = append(blocks, page.Folded{Summary: "The settings, which “retrodict locate problem.toml” repeats", Blocks: []page.Block{page.Code(p.ProblemFile)}})
	}
	return blocks
}
