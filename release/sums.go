package release

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/retrodict/retrodict"
	"github.com/retrodict/retrodict/dataset"
)

// Sums cut each species' total into parts. Each list is in order of species and then of position, and is nil where it does not apply.
type Sums struct {
	// Day has the UTC days, when the steps have times and none is longer than a day. A step across midnight is shared by its length.
	Day          []PartialSum
	Height, Site []PartialSum
	// Region has the regions of Case.Regions, by rising number.
	Region []PartialSum
}

// PartialSum is what one species released within one day, height, site or region.
type PartialSum struct {
	// Label is such as "2020-04-01" or "0 to 500 m", and Species is the name of a [Total].
	Label, Species string
	// Position counts along the axis, or the days, from 0. For a region it is the region's number.
	Position int
	Interval
	// Unseen says that the readings see none of its unknowns, so that its interval has no upper end.
	Unseen bool
	// UnseenShare is the share of its unknowns that are unseen. The interval bounds only the others.
	UnseenShare float64
	// Truth and FirstGuess are their sums over the same unknowns, or NaN.
	Truth, FirstGuess float64
}

// term is the weight of one unknown in a sum.
type term struct {
	column int
	weight float64
}

// group is the unknowns of one sum, of all species.
type group struct {
	label    string
	position int
	terms    []term
}

func (a *Analysis) addSums() {
	u := a.Case.Unknowns()
	a.Sums = Sums{
		Day: a.sumsOf(a.Case.days(u)), Height: a.sumsOf(along(u, dataset.Height)),
		Site: a.sumsOf(along(u, dataset.Site)), Region: a.sumsOf(byRegion(a.Case.Regions)),
	}
}

func (a *Analysis) sumsOf(groups []group) (sums []PartialSum) {
	if len(groups) == 0 {
		return nil
	}
	speciesOf, _ := a.Case.Unknowns().Groups(dataset.Species)
	weights, unseen := make([]float64, len(speciesOf)), a.unseen()
	for species, total := range a.Totals {
		for _, g := range groups {
			var all, hidden float64
			clear(weights)
			for _, s := range g.terms {
				if speciesOf[s.column] != species {
					continue
				}
				if weights[s.column], all = s.weight, all+s.weight; unseen[s.column] {
					hidden += s.weight
				}
			}
			if all > 0 {
				sum := PartialSum{Label: g.label, Species: total.Name, Position: g.position, Unseen: hidden == all, UnseenShare: hidden / all}
				sum.Interval, sum.Truth, sum.FirstGuess = a.Interval(weights), weigh(weights, a.Case.Truth), weigh(weights, a.Case.FirstGuess)
				sums = append(sums, sum)
			}
		}
	}
	return sums
}

func along(u retrodict.Unknowns, name string) (groups []group) {
	for position := 0; position < u.Size(name) && u.Has(name); position++ {
		g := group{label: u.Axis(name).Label(position), position: position}
		for _, j := range u.Columns(name, position) {
			g.terms = append(g.terms, term{j, 1})
		}
		groups = append(groups, g)
	}
	return groups
}

func byRegion(regions []int) (groups []group) {
	terms := map[int][]term{}
	for j, region := range regions {
		if region > 0 {
			terms[region] = append(terms[region], term{j, 1})
		}
	}
	for _, region := range slices.Sorted(maps.Keys(terms)) {
		groups = append(groups, group{fmt.Sprint(region), region, terms[region]})
	}
	return groups
}

func (c *Case) days(u retrodict.Unknowns) (groups []group) {
	const day = 24 * time.Hour
	for step := range c.Times {
		start, end := c.Bounds(Period{step, step})
		if end.Sub(start) > day {
			return nil
		}
		midnight := start.Truncate(day).Add(day)
		before := 1.0
		if end.After(midnight) {
			before = float64(midnight.Sub(start)) / float64(end.Sub(start))
		}
		for k, weight := range []float64{before, 1 - before} {
			if weight == 0 {
				continue
			}
			if label := start.AddDate(0, 0, k).Format(time.DateOnly); len(groups) == 0 || groups[len(groups)-1].label != label {
				groups = append(groups, group{label: label, position: len(groups)})
			}
			g := &groups[len(groups)-1]
			for _, j := range u.Columns(dataset.Time, step) {
				g.terms = append(g.terms, term{j, weight})
			}
		}
	}
	return groups
}
