package bayes

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/retrodict/retrodict"
	"github.com/retrodict/retrodict/bayes/internal/profile"
	"github.com/retrodict/retrodict/dataset"
	"github.com/retrodict/retrodict/internal/kernel/dense"
	"github.com/retrodict/retrodict/internal/parallel"
)

// summarise returns the estimate: for each step that counts, the mean of half its draws in order of size. It is the middle half,
// moved up or down for a whole family until its steps sum to their mean total, tails clipped. Unlike the mean this is
// exactly zero where a release is unlikely; unlike the median it adds up; and like both it keeps each ratio in its range.
// A family that the readings do not show is 0 throughout.
func (r *autoRun) summarise() []float64 {
	count, n := r.draws.Dims()
	sorted, x, average := dense.New(n, count), make([]float64, n), mean(r.draws)
	parallel.Ranges(n, 16, func(_, from, to int) {
		for j := from; j < to; j++ {
			slices.Sort(mat.Col(sorted.Row(j), j, r.draws.Dense))
		}
	})
	half := max(1, count/2)
	for _, family := range profile.Families(r.unknowns) {
		members, byRank := make([]float64, n), make([]float64, count)
		for _, s := range family {
			for t := range s.Steps {
				if r.seen(s.Index(t)) {
					members[s.Index(t)] = 1
				}
			}
		}
		if r.likelihood.Gain(average, members) < retrodict.Detected*retrodict.Detected/2.0 {
			continue
		}
		sorted.AddMulVecT(byRank, members)
		total := stat.Mean(clipTails(r.draws.Sums(members)), nil)
		first, sum := 0, floats.Sum(byRank[:half])
		for ; sum < total*float64(half) && first+half < count; first++ {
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
func judgeRatios(d retrodict.Draws, u retrodict.Unknowns) []retrodict.RatioEvidence {
	evidence := make([]retrodict.RatioEvidence, len(u.Links))
	for _, link := range u.Links {
		low := profile.LowEnd(link)
		lower, upper := d.Quotient(u.Selector(dataset.Species, link.Child), u.Selector(dataset.Species, link.Parent), 0.9)
		width := math.Log(upper / lower)
		// A ratio that an end holds in still wanders, and so stays a little off that end: by up to its own width.
		isClear := min(math.Log(lower/low), math.Log(link.High/upper)) > width
		evidence[link.Ratio].FromData = width < math.Log(link.High/low)/2 && isClear
	}
	return evidence
}
