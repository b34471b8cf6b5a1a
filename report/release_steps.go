package report

import (
	"cmp"
	"math"
	"slices"
	"time"

	"gonum.org/v1/gonum/mat"

	"github.com/retrodict/retrodict"
	"github.com/retrodict/retrodict/dataset"
	"github.com/retrodict/retrodict/internal/page"
	"github.com/retrodict/retrodict/release"
)

// stepAxis returns the axis of the steps, and their edges on it.
func (r Release) stepAxis() (axis page.Axis, edges []float64) {
	c, steps := r.Case, r.Case.Unknowns().Steps()
	if c.Times == nil {
		for edge := range steps + 1 {
			edges = append(edges, float64(edge)+0.5)
		}
		return page.Axis{Label: "step", Whole: true}, edges
	}
	for _, start := range c.Times {
		edges = append(edges, seconds(start))
	}
	_, end := c.Bounds(release.Period{Last: steps - 1})
	return page.Axis{Time: true}, append(edges, seconds(end))
}

// seconds places a time on an [Axis].
func seconds(t time.Time) float64 { return float64(t.UnixMilli()) / 1e3 }

func unseenSpan(unseen []int, edges []float64) page.Span {
	shaded := page.Span{Name: "unseen", Colour: page.Grey}
	for _, run := range (release.Total{Unseen: unseen}).UnseenPeriods() {
		shaded.Ranges = append(shaded.Ranges, [2]float64{edges[run.First], edges[run.Last+1]})
	}
	return shaded
}

// sideBySide gives plots of few steps one row, and others the full width each.
func (r Release) sideBySide(plots []page.Block) []page.Block {
	if r.Case.Unknowns().Steps() <= 24 {
		return []page.Block{page.Row(plots)}
	}
	return plots
}

// profile is a release over time. What is not known is nil.
type profile struct {
	estimate, lower, upper, guess, truth, before []float64
	unseen                                       []int
}

// profilesBy returns the profile of each species, or of each at every position along some axes.
func (r Release) profilesBy(axes ...string) []profile {
	u := r.Case.Unknowns()
	axes = slices.Concat([]string{dataset.Species}, axes, []string{dataset.Time})
	sum := func(values []float64) []float64 {
		if values == nil {
			return nil
		}
		return u.Sum(values, axes...)
	}
	estimate, guess, truth, seen := sum(r.Result.X), sum(r.Case.FirstGuess), sum(r.Case.Truth), r.seenIn(axes...)
	var lower, upper, before []float64
	if r.Changes != nil {
		before = sum(r.Changes.Before)
	}
	if len(estimate) == u.Len() {
		lower, upper = sum(r.Lower), sum(r.Upper)
	} else if r.Result.Draws != nil {
		lower, upper = r.summedDraws(axes).Marginals(r.Level)
	}
	profiles := make([]profile, len(estimate)/u.Steps())
	for k := range profiles {
		part := func(values []float64) []float64 {
			if values == nil {
				return nil
			}
			return values[k*u.Steps():][:u.Steps()]
		}
		p := profile{estimate: part(estimate), lower: part(lower), upper: part(upper), guess: part(guess), truth: part(truth), before: part(before)}
		for step := range u.Steps() {
			if !seen[k*u.Steps()+step] {
				p.unseen = append(p.unseen, step)
			}
		}
		profiles[k] = p
	}
	return profiles
}

// summedDraws adds each draw up along all axes but the named ones.
func (r Release) summedDraws(axes []string) retrodict.Draws {
	of, size := r.Case.Unknowns().Groups(axes...)
	count, _ := r.Result.Draws.Dims()
	sums, draw := mat.NewDense(count, size, nil), make([]float64, len(of))
	for i := range count {
		r.Result.Draw(draw, i)
		row := sums.RawRowView(i)
		for j, v := range draw {
			if !math.IsNaN(v) {
				row[of[j]] += v
			}
		}
	}
	return retrodict.Draws{Dense: sums}
}

func (r Release) profiles() []page.Block {
	if r.Case.Unknowns().Steps() < 2 {
		return nil
	}
	var plots []page.Block
	for species, p := range r.profilesBy() {
		plot := r.profilePlot(p, page.Nth(species))
		plot.Title = entry(r.Case.Species, species)
		plots = append(plots, plot)
		if focus, ok := r.focus(); ok {
			plot.Title, plot.X = joined(", ", plot.Title, "A closer look"), focus
			plots = append(plots, plot)
		}
	}
	return append(r.sideBySide(plots), r.days()...)
}

// focus returns an axis of the steps around the release, and whether those are a small part of many.
func (r Release) focus() (page.Axis, bool) {
	axis, edges := r.stepAxis()
	steps := len(edges) - 1
	first, last := steps, 0
	for _, total := range r.Totals {
		if total.Period != nil {
			first, last = min(first, total.Period.First), max(last, total.Period.Last)
		}
	}
	margin := 3 + (last-first)/4
	first, last = max(first-margin, 0), min(last+margin, steps-1)
	const crowded = 150
	if !r.hasPeriod() || steps < crowded || 2*(last-first) > steps {
		return axis, false
	}
	axis.Min, axis.Max = edges[first], edges[last+1]
	return axis, true
}

func (r Release) profilePlot(p profile, colour page.Colour) page.Plot {
	axis, edges := r.stepAxis()
	plot := page.Plot{X: axis, Y: page.Axis{Label: "released in each " + r.stepName(), Unit: r.Case.Unit, Zero: true}, Layers: []page.Layer{unseenSpan(p.unseen, edges)}}
	lines := []page.Line{{Name: "estimate", X: edges, Y: p.estimate, Colour: colour}}
	if p.guess != nil {
		lines = append(lines, page.Line{Name: "first guess", X: edges, Y: p.guess, Colour: page.Grey, Dashed: true})
	}
	if p.before != nil {
		lines = append(lines, page.Line{Name: "previous estimate", X: edges, Y: p.before, Colour: page.Purple, Dashed: true})
	}
	if p.truth != nil {
		lines = append(lines, page.Line{Name: "truth", X: edges, Y: p.truth, Colour: page.Black, Dashed: true})
	}
	shown := page.NewExtent(false)
	shown.Add(0)
	for _, line := range lines {
		shown.Add(line.Y...)
	}
	if p.lower != nil {
		band := page.Band{Name: r.intervalName(), X: edges, Lower: p.lower, Upper: p.upper, Colour: colour}
		for _, step := range p.unseen {
			band.Upper[step] = math.NaN()
			// A line along 0 would say that nothing was released.
			if p.guess == nil && p.estimate[step] == 0 {
				p.estimate[step] = math.NaN()
			}
		}
		// The wide intervals of barely seen steps would flatten the estimate.
		const headroom = 2.5
		if shown.High > 0 && shown.Low == 0 && slices.ContainsFunc(band.Upper, func(v float64) bool { return v > headroom*shown.High }) &&
			!slices.ContainsFunc(band.Lower, func(v float64) bool { return v < 0 }) {
			plot.Y.Max, plot.Caption = headroom*shown.High, "Some intervals reach above the plot."
		}
		plot.Layers = append(plot.Layers, band)
	}
	for _, line := range lines {
		plot.Layers = append(plot.Layers, line)
	}
	return plot
}

// stepName is "hour" or "day" where every step is one.
func (r Release) stepName() string {
	times, step := r.Case.Times, r.Case.Step
	if n := len(times); n == 0 || times[n-1].Sub(times[0]) != time.Duration(n-1)*step {
		return "step"
	}
	return cmp.Or(map[time.Duration]string{time.Hour: "hour", 24 * time.Hour: "day"}[step], "step")
}

func (r Release) ratios() []page.Block {
	if len(r.Ratios) == 0 {
		return nil
	}
	c, u := r.Case, r.Case.Unknowns()
	if u.Steps() < 2 {
		return []page.Block{r.ratiosTable()}
	}
	axis, edges := r.stepAxis()
	ends := []float64{edges[0], edges[u.Steps()]}
	var plots page.Row
	for i, ratio := range r.Ratios {
		above := u.Profile(r.Result.X, slices.Index(c.Species, c.Ratios[i].Numerator))
		below := u.Profile(r.Result.X, slices.Index(c.Species, c.Ratios[i].Denominator))
		steps := page.Points{Name: "steps", Colour: page.Blue}
		// The ratio of two amounts near 0 means nothing.
		least := slices.Max(below) / 50
		for step := range below {
			if below[step] > least {
				steps.X, steps.Y = append(steps.X, (edges[step]+edges[step+1])/2), append(steps.Y, above[step]/below[step])
			}
		}
		layers := []page.Layer{page.Band{Name: "given range", X: ends, Lower: []float64{ratio.Low}, Upper: []float64{ratio.High}, Colour: page.Grey}}
		if r.Lower != nil {
			layers = append(layers, page.Band{Name: r.intervalName(), X: ends, Lower: []float64{ratio.Lower}, Upper: []float64{ratio.Upper}})
		}
		layers = append(layers, page.Line{Name: "totals", X: ends, Y: []float64{ratio.Estimate}}, steps)
		if c.Truth != nil {
			layers = append(layers, page.Level{Name: "truth", At: ratio.Truth, Colour: page.Black})
		}
		plot := page.Plot{Title: ratio.Name, X: axis, Y: page.Axis{Zero: true}, Layers: layers, Height: 150}
		if ratio.DecidedBy != release.Undecided {
			plot.Title += ", decided by the " + string(ratio.DecidedBy)
		}
		plots = append(plots, plot)
	}
	return []page.Block{r.ratiosTable(), plots}
}

func (r Release) visibility() []page.Block {
	u := r.Case.Unknowns()
	if r.Result.Visibility == nil || u.Steps() < 2 || r.isMap() {
		return nil
	}
	// A step is seen as well as its best seen site or height.
	of, count := u.Groups(dataset.Species, dataset.Time)
	best := make([]float64, count)
	for j, v := range r.Result.Visibility {
		best[of[j]] = max(best[of[j]], v)
	}
	axis, edges := r.stepAxis()
	plot := page.Plot{
		X: axis, Y: page.Axis{Label: "signal over noise", Log: true},
		Caption: "What the readings would show, over their noise, if a species' typical step were released at that time. " +
			"Below 2, a release of that size would go unnoticed, so a low estimate there is no evidence that nothing was released.",
	}
	seen := page.NewExtent(true)
	seen.Add(retrodict.Noticed)
	seen.Add(best...)
	plot.Y.Min, plot.Y.Max = max(seen.Low, 1e-3)/2, 2*seen.High
	// Species that ratios tie together are seen together, and share a line.
	var lines []page.Line
	for species := range r.Totals {
		line := page.Line{Name: entry(r.Case.Species, species), X: edges, Y: best[species*u.Steps():][:u.Steps()], Colour: page.Nth(species)}
		if k := slices.IndexFunc(lines, func(other page.Line) bool { return slices.Equal(other.Y, line.Y) }); k >= 0 {
			lines[k].Name += ", " + line.Name
		} else {
			lines = append(lines, line)
		}
	}
	if len(lines) == 1 {
		plot.Layers = append(plot.Layers, unseenSpan(r.Totals[0].Unseen, edges))
	}
	for _, line := range lines {
		plot.Layers = append(plot.Layers, line)
	}
	plot.Layers = append(plot.Layers, page.Level{Name: "just noticed", At: retrodict.Noticed, Colour: page.Black})
	return []page.Block{plot}
}
