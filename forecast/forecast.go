// Package forecast says what instruments would read where and when none did, and which new station would tell most.
//
// It works from a finished analysis: the draws of the release give each row's modelled reading, the errors of the readings
// nearby correct it, and the errors that remain when each station is left out in turn give its spread.
package forecast

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	"github.com/retrodict/retrodict"
	"github.com/retrodict/retrodict/dataset"
	"github.com/retrodict/retrodict/internal/english"
	"github.com/retrodict/retrodict/internal/parallel"
	"github.com/retrodict/retrodict/release"
)

// Forecast has one entry in each list for each row of the case's Unread.
type Forecast struct {
	// Estimate is the median of what an instrument there would read. Lower and Upper hold it at the analysis's level.
	Estimate, Lower, Upper []float64
	// Exceeds is the probability of a reading above the case's threshold, or NaN without one.
	Exceeds []float64
	// Unseen marks the rows that rest on steps which no reading has seen. Their intervals allow for the release
	// going on, or starting again, in those steps.
	Unseen []bool

	// NextStations ranks the stations without readings, best first, up to a hundred. It is empty for a method without draws.
	NextStations []Candidate
	// Reliance is nil where the readings have no stations, or show no release.
	Reliance *Reliance
	Warnings []retrodict.Warning
}

// Candidate is a station that could be read next.
type Candidate struct {
	Station string
	// Lon and Lat are NaN where not given.
	Lon, Lat float64
	// Narrowing is the share by which its readings are expected to narrow the intervals of the totals.
	Narrowing float64
}

const mostCandidates = 100

// Make forecasts the rows without readings. For a case that has none, it gives the Reliance alone.
func Make(ctx context.Context, a *release.Analysis) (*Forecast, error) {
	if a == nil || a.Case == nil || a.Result == nil {
		return nil, errors.New("a forecast needs an analysis")
	}
	f := &Forecast{Reliance: findReliance(a)}
	unread := a.Case.Unread
	if unread == nil {
		return f, nil
	}
	count := len(unread.Rows)
	f.Estimate, f.Lower, f.Upper = make([]float64, count), make([]float64, count), make([]float64, count)
	f.Exceeds, f.Unseen = make([]float64, count), make([]bool, count)
	p, err := newPredictor(ctx, a)
	if err != nil {
		return nil, err
	}
	stations := groupByStation(unread.Details, count)
	narrowing, workers := make([]float64, len(stations)), make([]*worker, parallel.Workers())
	parallel.Ranges(len(stations), 1+len(stations)*blockRows/count, func(w, from, to int) {
		if workers[w] == nil {
			workers[w] = p.newWorker()
		}
		if ctx.Err() == nil {
			workers[w].forecast(f, stations[from:to], narrowing[from:to])
		}
	})
	if stored, ok := unread.M.(interface{ Err() error }); ok && stored.Err() != nil {
		return nil, stored.Err()
	}
	f.rankStations(a.Case, stations, narrowing)
	if unseen := len(slices.DeleteFunc(slices.Clone(f.Unseen), func(is bool) bool { return !is })); unseen > 0 {
		f.Warnings = append(f.Warnings, retrodict.Warningf("forecast_unseen", "A release in steps that no reading has seen would change %d of %s. "+
			"Their intervals allow for it going on, or starting again, at its typical rate.", unseen, english.Count(count, "forecast")))
	}
	return f, ctx.Err()
}

// groupByStation lists the rows of each station. A row without one stands alone.
func groupByStation(d dataset.Details, count int) (stations [][]int) {
	numbers := map[string]int{}
	for i := range count {
		number, known := len(stations), false
		if len(d.Station) > 0 && d.Station[i] != "" {
			if number, known = numbers[d.Station[i]]; !known {
				number, numbers[d.Station[i]] = len(stations), len(stations)
			}
		}
		if !known {
			stations = append(stations, nil)
		}
		stations[number] = append(stations[number], i)
	}
	return stations
}

func (f *Forecast) rankStations(c *release.Case, stations [][]int, narrowing []float64) {
	d, read := &c.Unread.Details, map[string]bool{"": true}
	for _, name := range c.Details.Station {
		read[name] = true
	}
	for number, rows := range stations {
		if i := rows[0]; len(d.Station) > 0 && !read[d.Station[i]] && !math.IsNaN(narrowing[number]) {
			next := Candidate{d.Station[i], math.NaN(), math.NaN(), narrowing[number]}
			if len(d.Lon) > 0 && len(d.Lat) > 0 {
				next.Lon, next.Lat = d.Lon[i], d.Lat[i]
			}
			f.NextStations = append(f.NextStations, next)
		}
	}
	slices.SortStableFunc(f.NextStations, func(a, b Candidate) int { return cmp.Compare(b.Narrowing, a.Narrowing) })
	f.NextStations = slices.Clone(f.NextStations[:min(len(f.NextStations), mostCandidates)])
}
