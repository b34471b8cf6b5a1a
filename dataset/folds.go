package dataset

import (
	"cmp"
	"math"
	"slices"
)

// Places numbers the places of p readings from 0, and returns the number of each reading and the count.
// A place is a station's name or, without one, a position. Readings with neither share a number.
func (d Details) Places(p int) (place []int, count int) {
	type key struct {
		name     string
		lon, lat float64
	}
	place = make([]int, p)
	if len(d.Station)+len(d.Lon) == 0 {
		return place, 1
	}
	numbers := map[key]int{}
	for i := range place {
		var k key
		if len(d.Station) > 0 && d.Station[i] != "" {
			k.name = d.Station[i]
		} else if len(d.Lon) > 0 && len(d.Lat) > 0 && !math.IsNaN(d.Lon[i]+d.Lat[i]) {
			k.lon, k.lat = d.Lon[i], d.Lat[i]
		}
		number, known := numbers[k]
		if !known {
			number, numbers[k] = len(numbers), len(numbers)
		}
		place[i] = number
	}
	return place, len(numbers)
}

// Folds deals the readings y into at most the wanted number of parts for cross-validation, and returns
// the part of each reading and the number of parts.
//
// A place stays in one part, since its errors are correlated. Places are dealt in the order of their
// largest readings, so that each part gets its share of the signal however the rows are sorted. With
// fewer than two places, the readings are dealt in turn.
func (d Details) Folds(y []float64, wanted int) (fold []int, count int) {
	fold, places := d.Places(len(y))
	if places < 2 {
		for i := range fold {
			fold[i] = i % wanted
		}
		return fold, min(wanted, len(y))
	}
	type place struct {
		number, reading int
		peak            float64
	}
	ranked := make([]place, places)
	for i, number := range fold {
		ranked[number] = place{number, i, max(ranked[number].peak, math.Abs(y[i]))}
	}
	slices.SortFunc(ranked, func(a, b place) int {
		return cmp.Or(cmp.Compare(b.peak, a.peak), compareRows(d.Station, a.reading, b.reading),
			compareRows(d.Lon, a.reading, b.reading), compareRows(d.Lat, a.reading, b.reading))
	})
	part := make([]int, places)
	for rank, p := range ranked {
		part[p.number] = rank % wanted
	}
	for i, number := range fold {
		fold[i] = part[number]
	}
	return fold, min(wanted, places)
}

func compareRows[T cmp.Ordered](column []T, i, j int) int {
	if len(column) == 0 {
		return 0
	}
	return cmp.Compare(column[i], column[j])
}
