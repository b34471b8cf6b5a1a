package bayes

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/retrodict/retrodict"
	"github.com/retrodict/retrodict/bayes/internal/profile"
	"github.com/retrodict/retrodict/internal/kernel/dense"
	"github.com/retrodict/retrodict/internal/parallel"
)

// summarise returns the estimate: for each step, the mean of half its draws in order of size. It is the middle half,
// moved up or down for a whole family of species until their steps sum to their mean total, tails clipped. Unlike the mean this is
// exactly zero where a release is unlikely; unlike the median it adds up; and like both it keeps each ratio in its range.
func summarise(d draws, layout retrodict.Layout) []float64 {
	sorted, x := dense.New(d.Cols, d.Rows), make([]float64, d.Cols)
	parallel.Ranges(d.Cols, 16, func(_, from, to int) {
		for j := from; j < to; j++ {
			slices.Sort(d.column(sorted.Row(j), j))
		}
	})
	half, family := max(1, d.Rows/2), layout.Families()
	for _, root := range slices.Compact(slices.Sorted(slices.Values(family))) {
		members, byRank := make([]float64, d.Cols), make([]float64, d.Rows)
		for species, its := range family {
			if its == root {
				floats.Add(members, layout.Selector(species))
			}
		}
		sorted.AddMulVecT(byRank, members)
		total := stat.Mean(clipTails(d.sums(members)), nil)
		first, sum := 0, floats.Sum(byRank[:half])
		for ; sum < total*float64(half) && first+half < d.Rows; first++ {
			sum += byRank[first+half] - byRank[first]
		}
		for j, member := range members {
			if window := sorted.Row(j)[first:][:half]; member > 0 {
				if x[j] = window[0]; window[0] != window[half-1] {
					x[j] = floats.Sum(window) / float64(half)
				}
			}
		}
	}
	return x
}

// judgeRatios credits the data with a ratio whose 90% interval covers less than half of its range, on a logarithmic
// scale, and stays clear of both ends.
func judgeRatios(d draws, layout retrodict.Layout) []retrodict.RatioEvidence {
	evidence := make([]retrodict.RatioEvidence, len(layout.Links))
	for _, link := range layout.Links {
		low := profile.LowEnd(link)
		lower, upper := d.Quotient(layout.Selector(link.Child), layout.Selector(link.Parent), 0.9)
		width := math.Log(upper / lower)
		// A ratio that an end holds in still wanders, and so stays a little off that end: by up to its own width.
		isClear := min(math.Log(lower/low), math.Log(link.High/upper)) > width
		evidence[link.Ratio].FromData = width < math.Log(link.High/low)/2 && isClear
	}
	return evidence
}
