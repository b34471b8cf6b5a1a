package locate

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/retrodict/retrodict/internal/parallel"
	"github.com/retrodict/retrodict/transport"
)

// correlation returns the possible source region: each cell's best Spearman correlation over the steps, in the lowest layer.
// It takes time in proportion to the values that are not 0, since all the others share one rank.
func (m *model) correlation(ctx context.Context) []float64 {
	r := m.readings
	measured := make([]transport.Entry, r.count())
	for row, number := range r.classOf {
		class := r.classes[number]
		measured[row] = transport.Entry{Reading: int32(row), Value: float32(min(max(0, class.low), class.high))}
	}
	ranks, squares, middle := make([]float64, r.count()), 0.0, float64(r.count()-1)/2
	eachRank(measured, func(row int32, rank float64) {
		ranks[row] = rank - middle
		squares += ranks[row] * ranks[row]
	})
	best := slices.Repeat([]float64{math.NaN()}, m.Cells())
	parallel.Ranges(m.Cells(), 256, func(_, from, to int) {
		var entries []transport.Entry
		for cell := from; cell < to && ctx.Err() == nil; cell++ {
			entries = m.appendSum(entries[:0], cell)
			for rest := entries; len(rest) > 0; {
				count, detected := 0, false
				for ; count < len(rest) && rest[count].Step == rest[0].Step; count++ {
					detected = detected || r.detected[rest[count].Reading]
				}
				step := rest[:count]
				if rest = rest[count:]; !detected {
					continue
				}
				zeros := float64(r.count() - count)
				zeroRank := (zeros-1)/2 - middle
				product, own := 0.0, zeros*zeroRank*zeroRank
				eachRank(step, func(row int32, rank float64) {
					rank += zeros - middle
					product, own = product+ranks[row]*(rank-zeroRank), own+rank*rank
				})
				if c := product / math.Sqrt(own*squares); c > best[cell] || math.IsNaN(best[cell]) {
					best[cell] = c
				}
			}
		}
	})
	return best
}

// eachRank sorts entries and tells the rank of each, from 0. Equal values share their mean rank.
func eachRank(entries []transport.Entry, tell func(row int32, rank float64)) {
	slices.SortFunc(entries, func(a, b transport.Entry) int { return cmp.Compare(a.Value, b.Value) })
	for first, end := 0, 0; first < len(entries); first = end {
		for end < len(entries) && entries[end].Value == entries[first].Value {
			end++
		}
		for _, e := range entries[first:end] {
			tell(e.Reading, float64(first+end-1)/2)
		}
	}
}

// appendSum appends the entries of a cell in the lowest layer, added up over the ensemble and ordered by step.
func (s *sensitivities) appendSum(entries []transport.Entry, cell int) []transport.Entry {
	for _, layers := range s.members {
		entries = append(entries, layers[0].At(cell)...)
	}
	if len(s.members) == 1 {
		return entries
	}
	slices.SortStableFunc(entries, func(a, b transport.Entry) int { return int(cmp.Or(a.Step-b.Step, a.Reading-b.Reading)) })
	sums := entries[:0]
	for _, e := range entries {
		if last := len(sums) - 1; last >= 0 && sums[last].Step == e.Step && sums[last].Reading == e.Reading {
			sums[last].Value += e.Value
		} else {
			sums = append(sums, e)
		}
	}
	return sums
}
