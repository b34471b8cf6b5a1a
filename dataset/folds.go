package dataset

import (
	"cmp"
	"maps"
	"math"
	"slices"
)

// Folds deals the readings y into at most the wanted number of parts for cross-validation, and returns
// the part of each reading and the number of parts.
//
// A station stays in one part, since its errors are correlated. Stations are dealt in the order of their
// largest readings, so that each part gets its share of the signal however the rows are sorted. With
// fewer than two stations, the readings are dealt in turn.
func (d Details) Folds(y []float64, wanted int) (fold []int, count int) {
	fold = make([]int, len(y))
	peak := map[string]float64{}
	for i, name := range d.Station {
		peak[name] = max(peak[name], math.Abs(y[i]))
	}
	if len(peak) < 2 {
		for i := range fold {
			fold[i] = i % wanted
		}
		return fold, min(wanted, len(y))
	}
	names := slices.SortedFunc(maps.Keys(peak), func(a, b string) int {
		return cmp.Or(cmp.Compare(peak[b], peak[a]), cmp.Compare(a, b))
	})
	rank := make(map[string]int, len(names))
	for k, name := range names {
		rank[name] = k
	}
	for i, name := range d.Station {
		fold[i] = rank[name] % wanted
	}
	return fold, min(wanted, len(names))
}
