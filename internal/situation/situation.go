// Package situation simulates the situations that an analyst meets, and scores a method on them.
// The calibration test and the accuracy benchmark share it.
package situation

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/retrodict/retrodict"
	"github.com/retrodict/retrodict/internal/parallel"
	"github.com/retrodict/retrodict/release"
)

// Situation makes cases of one kind, each with its truth.
type Situation struct {
	Name  string
	Build func(ctx context.Context, rng *rand.Rand, index int) (*release.Case, error)
}

// Simulated lists the situations that need no data.
func Simulated() []Situation {
	return []Situation{
		{"mixture", mixture}, {"misplaced plume", misplaced}, {"late plume", late}, {"sparse network", sparse}, {"second puff", secondPuff}, {"one station", oneStation},
		{"fine steps", fine}, {"few readings", few}, {"leak and burst", burst}, {"detection limits", limited},
		{"faulty readings", faulty}, {"offset", offset}, {"three kinds", kinds}, {"ash column", column},
	}
}

// Score sums up a method's results.
type Score struct {
	// Profile is the geometric mean of Σ|x − truth|/Σ truth, and Total the mean of |log(estimate/truth)| over the totals.
	Profile, Total float64
	// Held and StepsHeld are the shares of the totals, and of the steps with a release, that their intervals hold.
	// Width is the totals' median upper end over lower. All three are NaN for a method without intervals.
	Held, StepsHeld, Width float64
	Unconverged            int
}

// Score runs the method that each case is given on so many cases.
func (s Situation) Score(ctx context.Context, seed uint64, count int, method func(*release.Case) retrodict.Method) (score Score, err error) {
	analyses, failures := make([]*release.Analysis, count), make([]error, count)
	parallel.For(count, func(_, index int) {
		var c *release.Case
		if c, failures[index] = s.Build(ctx, rand.New(rand.NewPCG(seed, uint64(index))), index); failures[index] == nil {
			analyses[index], failures[index] = release.Analyse(ctx, c, &release.Options{Method: method(c)})
		}
	})
	var profiles, totals, held, stepsHeld, widths []float64
	indicator := func(holds bool) float64 { return map[bool]float64{true: 1}[holds] }
	for index, a := range analyses {
		if errors.Is(failures[index], retrodict.ErrNotConverged) {
			score.Unconverged++
		} else if failures[index] != nil {
			return score, failures[index]
		}
		profiles = append(profiles, a.Score.Relative)
		for _, total := range a.Totals {
			totals = append(totals, math.Abs(math.Log(min(max(total.Estimate/total.Truth, 0.01), 100))))
			if a.Lower != nil {
				held, widths = append(held, indicator(total.Holds(total.Truth))), append(widths, total.Upper/total.Lower)
			}
		}
		for j, truth := range a.Case.Truth {
			if truth > 0 && a.Lower != nil {
				stepsHeld = append(stepsHeld, indicator(a.Lower[j] <= truth && truth <= a.Upper[j]))
			}
		}
	}
	score.Profile, score.Total = stat.GeometricMean(profiles, nil), stat.Mean(totals, nil)
	if score.Held, score.StepsHeld, score.Width = stat.Mean(held, nil), stat.Mean(stepsHeld, nil), math.NaN(); widths != nil {
		score.Width = slices.Sorted(slices.Values(widths))[len(widths)/2]
	}
	return score, nil
}
