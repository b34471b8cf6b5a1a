package flux

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/retrodict/retrodict"
	"github.com/retrodict/retrodict/linop"
)

// terms are additions to the readings that are not flux. Their coefficients are independent, with one variance.
type terms struct {
	columns [][]float64
	// variance is learned, unless fixed. Its prior is worth one coefficient of variance 1.
	variance          float64
	fixed, background bool
}

// backgroundTerms gives each kind of reading a level, a drift, and for each station an offset and a drift of its own.
// A drift is a random walk, cut off below periods of two days, so that it cannot follow the daily course of the signal.
func backgroundTerms(e *errorModel) []terms {
	const (
		mostWaves   = 64
		mostColumns = 256 // for the stations of a kind; more places are a moving instrument, which has one background
		wide        = 100 // times the kind's scale
	)
	hours, place := e.shared.hours, e.shared.place
	span := slices.Max(hours)
	var all []terms
	for _, k := range e.kinds {
		// wave returns the column of a cosine with so many half periods, at one station or, for −1, at all.
		wave := func(halves, station int, size float64) []float64 {
			column := make([]float64, len(hours))
			for _, i := range k.rows {
				if station >= 0 && place[i] != station {
					continue
				}
				if column[i] = size * k.scale; halves > 0 {
					column[i] *= math.Cos(math.Pi*float64(halves)*hours[i]/span) / float64(halves)
				}
			}
			return column
		}
		var stations []int
		for _, i := range k.rows {
			stations = append(stations, place[i])
		}
		slices.Sort(stations)
		if stations = slices.Compact(stations); len(stations) == 1 || len(stations) > mostColumns {
			stations = nil
		}
		waves := min(int(math.Round(span/24)), mostWaves)
		var drift, offsets, drifts [][]float64
		for halves := 1; halves <= waves; halves++ {
			drift = append(drift, wave(halves, -1, 0.5))
		}
		for _, station := range stations {
			offsets = append(offsets, wave(0, station, 0.5))
			for halves := 1; halves <= min(waves, mostColumns/len(stations)-1); halves++ {
				drifts = append(drifts, wave(halves, station, 0.1))
			}
		}
		all = append(all, terms{columns: [][]float64{wave(0, -1, wide)}, variance: 1, fixed: true, background: true})
		for _, columns := range [][][]float64{drift, offsets, drifts} {
			if len(columns) > 0 {
				all = append(all, terms{columns: columns, variance: 1, background: true})
			}
		}
	}
	return all
}

// ensembleTerms lets the readings depart from M·x as those of the other matrices do.
func ensembleTerms(p *retrodict.Problem, x []float64) terms {
	t := terms{variance: 1 / float64(len(p.Ensemble)+1), fixed: true}
	own := make([]float64, len(p.Y))
	p.Op().Apply(own, x)
	for _, m := range p.Ensemble {
		column := make([]float64, len(p.Y))
		linop.AsMatrix(m).Apply(column, x)
		floats.Sub(column, own)
		t.columns = append(t.columns, column)
	}
	return t
}
