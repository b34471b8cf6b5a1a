package release

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/retrodict/retrodict"
	"github.com/retrodict/retrodict/penalty"
)

// Influence shows how much an estimate rests on single stations.
type Influence struct {
	Case   *Case
	Method string
	// Totals are those of each species, from all readings.
	Totals []float64
	// Stations has the one that moves a total most first.
	Stations []StationInfluence
}

// StationInfluence is what happens without one station.
type StationInfluence struct {
	Name     string
	Readings int
	// Totals are those of each species without the station.
	Totals []float64
	// Change is the largest relative change of a total, with its sign: −0.2 is a fall by a fifth.
	Change    float64
	Converged bool
}

// ErrNoStations means that the readings do not come from two or more named or placed stations.
var ErrNoStations = errors.New("leaving stations out needs at least two: give the measurements a station column, or lon and lat")

// LeaveStationsOut estimates the release again without each station in turn. Nil options mean the defaults.
// A penalised method keeps the weight that it chose on all readings, so that only the station differs.
func LeaveStationsOut(ctx context.Context, c *Case, options *Options) (*Influence, error) {
	if err := c.checkComparable(); err != nil {
		return nil, err
	}
	place, count := c.Details.Places(len(c.Y))
	if count < 2 {
		return nil, ErrNoStations
	}
	each := *cmp.Or(options, &Options{})
	work := newJobs(count, &each.Settings)
	whole, err := Analyse(ctx, c, &each)
	if whole == nil {
		return nil, err
	}
	each.Method = withAlpha(each.Method, whole.Result.Learned["alpha"])
	influence := &Influence{Case: c, Method: whole.Result.Method, Totals: c.totals(whole.Result.X), Stations: make([]StationInfluence, count)}
	for i, k := range place {
		if influence.Stations[k].Readings++; influence.Stations[k].Name == "" {
			influence.Stations[k].Name = cmp.Or(c.place(i), "(no station)")
		}
	}
	failures := make([]error, count)
	work.run(ctx, count, func(k int) {
		station := &influence.Stations[k]
		rest, err := c.without(func(reading int) bool { return place[reading] == k })
		var analysis *Analysis
		if err == nil {
			analysis, err = Analyse(ctx, &Case{Problem: *rest}, &each)
		}
		if analysis == nil {
			failures[k] = fmt.Errorf("without station %s: %w", station.Name, err)
			return
		}
		station.Totals, station.Converged = c.totals(analysis.Result.X), analysis.Result.Converged
		for species, total := range influence.Totals {
			if change := (station.Totals[species] - total) / math.Abs(total); math.Abs(change) > math.Abs(station.Change) {
				station.Change = change
			}
		}
	})
	if err := cmp.Or(ctx.Err(), cmp.Or(failures...)); err != nil {
		return nil, err
	}
	slices.SortFunc(influence.Stations, func(a, b StationInfluence) int {
		return cmp.Or(cmp.Compare(math.Abs(b.Change), math.Abs(a.Change)), cmp.Compare(a.Name, b.Name))
	})
	return influence, nil
}

func withAlpha(method retrodict.Method, alpha float64) retrodict.Method {
	switch m := method.(type) {
	case penalty.Tikhonov:
		return penalty.Tikhonov{Alpha: alpha}
	case penalty.Lasso:
		return penalty.Lasso{Alpha: alpha}
	case penalty.Lp:
		return penalty.Lp{P: m.P, Alpha: alpha}
	}
	return method
}
