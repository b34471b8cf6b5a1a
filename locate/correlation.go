package locate

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/retrodict/retrodict/internal/parallel"
)

// correlation returns the possible source region: each cell's best Spearman correlation over the steps, in the lowest layer.
// It takes time in proportion to the values that are not 0, since all the others share one rank.
func (m *model) correlation(ctx context.Context) []float64 {
	r := m.readings
	measured := make([]ranked, len(r.Order))
	for i := range measured {
		measured[i] = toRank(int32(i), max(0, r.Least(i)))
	}
	ranks, squares, middle := make([]float64, len(r.Order)), 0.0, float64(len(r.Order)-1)/2
	eachRank(measured, func(row int32, rank float64) {
		ranks[row] = rank - middle
		squares += ranks[row] * ranks[row]
	})
	best := slices.Repeat([]float64{math.NaN()}, m.Cells())
	parallel.Ranges(m.Cells(), 256, func(_, from, to int) {
		var entries []entry
		var step []ranked
		for cell := from; cell < to && ctx.Err() == nil; cell++ {
			entries = m.appendSum(entries[:0], cell)
			for rest := entries; len(rest) > 0; {
				count, detected := 0, false
				for step = step[:0]; count < len(rest) && rest[count].step == rest[0].step; count++ {
					step, detected = append(step, toRank(rest[count].reading, rest[count].value)), detected || r.Detected[rest[count].reading]
				}
				if rest = rest[count:]; !detected {
					continue
				}
				zeros := float64(len(r.Order) - count)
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

// A ranked entry has the bits of a value that is not negative, which sort as it does, and then its reading.
type ranked uint64

func toRank(reading int32, value float32) ranked {
	return ranked(math.Float32bits(value))<<32 | ranked(reading)
}

// eachRank sorts entries and tells the rank of each, from 0. Equal values share their mean rank.
func eachRank(entries []ranked, tell func(row int32, rank float64)) {
	slices.Sort(entries)
	for first, end := 0, 0; first < len(entries); first = end {
		for end < len(entries) && entries[end]>>32 == entries[first]>>32 {
			end++
		}
		for _, e := range entries[first:end] {
			tell(int32(e), float64(first+end-1)/2)
		}
	}
}

// appendSum appends the entries of a cell in the lowest layer, added up over the ensemble and ordered by step.
func (s *sensitivities) appendSum(entries []entry, cell int) []entry {
	for _, layers := range s.members {
		entries = append(entries, layers[0].at(cell).entries...)
	}
	if len(s.members) == 1 {
		return entries
	}
	slices.SortStableFunc(entries, func(a, b entry) int { return int(cmp.Or(a.step-b.step, a.reading-b.reading)) })
	sums := entries[:0]
	for _, e := range entries {
		if last := len(sums) - 1; last >= 0 && sums[last].step == e.step && sums[last].reading == e.reading {
			sums[last].value += e.value
		} else {
			sums = append(sums, e)
		}
	}
	return sums
}
