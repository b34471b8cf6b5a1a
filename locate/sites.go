package locate

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	"github.com/retrodict/retrodict"
	"github.com/retrodict/retrodict/dataset"
	"github.com/retrodict/retrodict/internal/english"
	"github.com/retrodict/retrodict/release"
)

// rankSites weighs each site against the others, and against a source anywhere on the grid. Before the readings, the sites
// on the grid share half of the probability. With two sources each is weighed in turn, with the other at its likeliest.
func (m *model) rankSites(ctx context.Context, r *Result, found *explanation, o *Options) error {
	var onGrid, offGrid []RankedSite
	var points []point
	for _, site := range o.Sites {
		ranked := RankedSite{Site: site, Total: release.Interval{Estimate: math.NaN(), Lower: math.NaN(), Upper: math.NaN()}}
		if p, ok := m.pointAt(site.X, site.Y); ok {
			onGrid, points = append(onGrid, ranked), append(points, p)
		} else {
			ranked.Probability = math.NaN()
			offGrid = append(offGrid, ranked)
		}
	}
	r.NoneOfThese = 1
	likeliest := slices.MaxFunc(found.particles, byLikelihood)
	for k := range found.sources {
		h := hypothesis{sources: 1}
		if found.sources == 2 {
			h.known = &likeliest.sources[1-k]
		}
		logOdds, totals, err := m.weighSites(ctx, h, points, o)
		if err != nil {
			return err
		}
		probabilities, _ := normalise(logOdds)
		r.NoneOfThese *= probabilities[len(points)]
		for i := range onGrid {
			site, p := &onGrid[i], probabilities[i]
			if totals[i] != nil && (p > site.Probability || math.IsNaN(site.Total.Estimate)) {
				site.Total = *totals[i]
			}
			site.Probability += p * (1 - site.Probability)
		}
	}
	slices.SortStableFunc(onGrid, func(a, b RankedSite) int { return cmp.Compare(b.Probability, a.Probability) })
	if r.Sites = append(onGrid, offGrid...); offGrid != nil {
		r.Warnings = append(r.Warnings, retrodict.Warningf("sites_off_grid", "the runs say nothing of %s off their grid: %s",
			english.Count(len(offGrid), "site"), english.Some(len(offGrid), func(i int) string { return offGrid[i].Name })))
	}
	return nil
}

// ruledOut is a gap in the logarithm of the odds that the noise of a rough look does not close.
const ruledOut = 12

// weighSites returns the posterior odds of each site and then of anywhere, and the total of each site that reaches a detection.
func (m *model) weighSites(ctx context.Context, h hypothesis, points []point, o *Options) (logOdds []float64, totals []*release.Interval, err error) {
	anywhere := m.newSampler(h, m.effort(), o.Seed, 1)
	if err := anywhere.raise(ctx); err != nil {
		return nil, nil, err
	}
	logAnywhere := anywhere.logEvidence + anywhere.logReaching + math.Log(m.places.share)
	for i := range points {
		h.site, h.siteDrift = &points[i], m.drift(m.cellOf(points[i]))
		logOdds, totals = append(logOdds, math.Inf(-1)), append(totals, nil)
		if math.IsInf(m.places.logArea[m.cellOf(points[i])], -1) {
			continue
		}
		// A rough look rules most sites out.
		for _, e := range []effort{{16, 4}, m.effort()} {
			s := m.newSampler(h, e, o.Seed, streamOfSites+uint64(i))
			if err := s.raise(ctx); err != nil {
				return nil, nil, err
			} else if s.particles == nil {
				continue
			}
			logOdds[i] = s.logEvidence + s.logReaching - math.Log(float64(len(points)))
			totals[i] = new(total(m.draws(s.particles, 1, o.Seed)[0], o.Level))
			if logOdds[i] < logAnywhere-ruledOut {
				break
			}
		}
	}
	return append(logOdds, logAnywhere), totals, nil
}

// Site is a known facility.
type Site struct {
	Name string
	// X and Y are in the grid's coordinates: longitude and latitude, or metres.
	X, Y float64
}

// SitesOf returns the sites that a table of stations names.
func SitesOf(table *dataset.Measurements) ([]Site, error) {
	if table.Station == nil || table.Lon == nil || table.Lat == nil {
		return nil, errors.New("a table of sites needs the columns name, lon and lat")
	}
	sites := make([]Site, len(table.Station))
	for i, name := range table.Station {
		sites[i] = Site{name, table.Lon[i], table.Lat[i]}
	}
	return sites, nil
}
