package release

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/retrodict/retrodict"
	"github.com/retrodict/retrodict/dataset"
	"github.com/retrodict/retrodict/internal/order"
)

// PeriodTail is the share of a release that may lie before its [Period], and again after it.
// Estimates are seldom exactly 0, so the first and last positive steps would say little.
const PeriodTail = 0.05

// fairChance is the probability from which a release may well be going on.
const fairChance = 0.25

// period returns nil for a profile with nothing above 0.
func period(profile []float64) *Period {
	amount := 0.0
	for _, v := range profile {
		amount += max(v, 0)
	}
	if !(amount > 0) {
		return nil
	}
	p := Period{0, len(profile) - 1}
	for before := max(profile[p.First], 0); before < PeriodTail*amount; before += max(profile[p.First], 0) {
		p.First++
	}
	for after := max(profile[p.Last], 0); after < PeriodTail*amount; after += max(profile[p.Last], 0) {
		p.Last--
	}
	return &p
}

// timing gathers, over the draws, when one species was released.
type timing struct {
	// edges are the first and the last seen step.
	edges       [2]int
	first, last []float64
	// atEdge holds the release in each of edges, and on counts the draws in which it lasts until there, at over a tenth of its mean rate.
	atEdge [2][]float64
	on     [2]int
}

func (t *timing) add(profile []float64) {
	p := period(profile)
	if p == nil {
		return
	}
	t.first, t.last = append(t.first, float64(p.First)), append(t.last, float64(p.Last))
	rate := floats.Sum(profile[p.First:p.Last+1]) / float64(p.Last-p.First+1)
	for k, step := range t.edges {
		t.atEdge[k] = append(t.atEdge[k], profile[step])
		// The edge is barely seen, and a draw may do anything there. So the way to it from the period must be on as well.
		nearest := min(max(step, p.First), p.Last)
		way := slices.Clone(profile[min(step, nearest) : max(step, nearest)+1])
		if min(profile[step], order.Quantile(way, 0.5)) > 2*PeriodTail*rate {
			t.on[k]++
		}
	}
}

// isOn reports whether the release may well be going on at an edge: at a fair part of its mean rate,
// or at any rate that the readings tell from 0, as they do a leak that outlasts a burst.
func (t *timing) isOn(edge int) bool {
	mean, deviation := stat.MeanStdDev(t.atEdge[edge], nil)
	return float64(t.on[edge]) >= fairChance*float64(len(t.first)) || mean > retrodict.Noticed*deviation
}

// addTiming gives each total its period, and says how sure its two ends are.
func (a *Analysis) addTiming(u retrodict.Unknowns) {
	if !u.Has(dataset.Time) {
		return
	}
	steps, timings := u.Steps(), make([]timing, len(a.Totals))
	for species, total := range a.Totals {
		firstSeen := 0
		for firstSeen < len(total.Unseen) && total.Unseen[firstSeen] == firstSeen {
			firstSeen++
		}
		timings[species].edges = [2]int{min(firstSeen, steps-1), max(total.LastSeen, 0)}
	}
	a.eachProfile(u, func(species int, profile []float64) { timings[species].add(profile) })
	_, _, isMap := u.Map()
	for species := range a.Totals {
		total, t := &a.Totals[species], &timings[species]
		if total.Period = period(u.Profile(a.Result.X, species)); total.Period == nil || len(t.first) == 0 {
			continue
		}
		// A map's fluxes and a single step go on by their nature, and a signed x is no release.
		total.Ongoing = steps > 1 && !isMap && !a.Case.AllowNegative && total.LastSeen >= 0 && t.isOn(1)
		if a.Result.Draws == nil {
			continue
		}
		total.Start, total.End = a.stepsHolding(t.first, total.Period.First), a.stepsHolding(t.last, total.Period.Last)
		// What was under way at the edge of the readings' view may reach any way into the dark.
		if t.isOn(0) && total.Start.First <= t.edges[0] {
			total.Start.First = 0
		}
		if total.Ongoing {
			total.End.Last = steps - 1
		}
	}
}

// eachProfile visits the profile of each species in each draw or, without draws, in the estimate. An unseen step without a first guess is 0.
func (a *Analysis) eachProfile(u retrodict.Unknowns, visit func(species int, profile []float64)) {
	of, size := u.Groups(dataset.Species, dataset.Time)
	x, profiles, count := slices.Clone(a.Result.X), make([]float64, size), 1
	if a.Result.Draws != nil {
		count, _ = a.Result.Draws.Dims()
	}
	for i := range count {
		if a.Result.Draws != nil {
			a.Result.Draw(x, i)
		}
		clear(profiles)
		for j, v := range x {
			if !math.IsNaN(v) {
				profiles[of[j]] += v
			}
		}
		for species := range a.Totals {
			visit(species, profiles[species*u.Steps():][:u.Steps()])
		}
	}
}

// stepsHolding returns the central interval of some steps, widened to hold that of the estimate.
func (a *Analysis) stepsHolding(steps []float64, estimate int) *Period {
	return &Period{min(estimate, int(order.Quantile(steps, (1-a.Level)/2))), max(estimate, int(order.Quantile(steps, (1+a.Level)/2)))}
}
