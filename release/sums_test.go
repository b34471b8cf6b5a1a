package release_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"gonum.org/v1/gonum/mat"

	"github.com/retrodict/retrodict"
	"github.com/retrodict/retrodict/dataset"
	"github.com/retrodict/retrodict/release"
)

func spellSums(sums []release.PartialSum) string {
	var words []string
	for _, s := range sums {
		words = append(words, fmt.Sprintf("%s %s: %.4g to %.4g", s.Species, s.Label, s.Estimate, s.Upper))
	}
	return strings.Join(words, "; ")
}

func TestSumsAlongEachAxis(t *testing.T) {
	x := []float64{0, 0, 10, 20, 30, 40}
	c := direct(x...)
	c.Axes, c.Regions = []dataset.Dimension{{Name: "time"}, {Name: "height", Values: []float64{50, 200}, Unit: "m"}}, []int{7, 0, 7, 2, 0, 2}
	c.SetTimes(time.Date(2020, 3, 31, 18, 0, 0, 0, time.UTC), 20*time.Hour)
	a := analyse(t, c, scripted{X: x, Posterior: tenPercent(x), Visibility: []float64{0, 0, 0, 9, 9, 9}})
	for want, sums := range map[string][]release.PartialSum{
		"total 2020-03-31: 0 to +Inf; total 2020-04-01: 15 to 16.5; total 2020-04-02: 64 to 70.4; total 2020-04-03: 21 to 23.1": a.Sums.Day,
		"total 50 m: 40 to 44; total 200 m: 60 to 66": a.Sums.Height,
		"total 2: 60 to 66; total 7: 10 to +Inf":      a.Sums.Region,
		"":                                            a.Sums.Site,
	} {
		if got := spellSums(sums); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
	if total := a.Totals[0]; !slices.Equal(total.Unseen, []int{0}) || total.UnseenAmount != 10 || !a.Sums.Day[0].Unseen || a.Sums.Height[1].UnseenShare != 1.0/3 {
		t.Errorf("the total is %+v", total)
	}
	for _, call := range []struct {
		weights []float64
		level   float64
	}{{x[1:], 0.9}, {x, 90}, {slices.Repeat([]float64{math.NaN()}, 6), 0.9}} {
		if _, err := a.WeightedSum(call.weights, call.level); err == nil {
			t.Errorf("%v passed", call)
		}
	}
}

func TestNoPeriodWithoutTime(t *testing.T) {
	c := direct(1, 2, 3, 4)
	c.Axes = []dataset.Dimension{{Name: "y", Size: 2}, {Name: "x"}}
	result := sampled(c.Y, c.Y)
	result.Visibility = nil
	if total := analyse(t, c, result).Totals[0]; total.Period != nil || total.Start != nil || total.Ongoing || total.Estimate != 10 {
		t.Errorf("the total is %+v", total)
	}
}

// sampled returns a result with ten copies of each draw, of which the first is the estimate. It sees all but the last step.
func sampled(draws ...[]float64) scripted {
	n := len(draws[0])
	d := &retrodict.Draws{Dense: mat.NewDense(10*len(draws), n, slices.Repeat(slices.Concat(draws...), 10))}
	return scripted{X: slices.Clone(draws[0]), Draws: d, Posterior: d, Visibility: append(slices.Repeat([]float64{9}, n-1), 0)}
}

func TestStartEndAndOngoing(t *testing.T) {
	type period = release.Period
	ended, early, late, faint := []float64{0, 0, 9, 9, 0, 0, 0}, []float64{0, 9, 9, 0, 0, 0, 0}, []float64{0, 0, 9, 9, 9, 9, 0}, []float64{0, 0, 9, 9, 0, 0.1, 0}
	for name, c := range map[string]struct {
		result     scripted
		start, end period
		ongoing    bool
	}{
		"ended":                 {sampled(ended, early), period{1, 2}, period{2, 3}, false},
		"rarely still on":       {sampled(ended, ended, ended, ended, ended, late), period{2, 2}, period{3, 5}, false},
		"often still on":        {sampled(ended, ended, late), period{2, 2}, period{3, 6}, true},
		"a faint, certain leak": {sampled(faint, faint), period{2, 2}, period{3, 6}, true},
		"a blip after a pause":  {sampled(early, []float64{20, 20, 0, 0, 0, 2.1, 0}), period{0, 1}, period{1, 2}, false},
		"a faint chance":        {sampled(ended, faint), period{2, 2}, period{3, 3}, false},
	} {
		timed := direct(ended...)
		timed.SetTimes(midnight, time.Hour)
		a := analyse(t, timed, c.result)
		if total := a.Totals[0]; *total.Start != c.start || *total.End != c.end || total.Ongoing != c.ongoing || c.ongoing != (warningOf(a, "ongoing") != "") {
			t.Errorf("%s: began %v, ended %v, ongoing %v", name, total.Start, total.End, total.Ongoing)
		}
	}
}

func TestNothingDetected(t *testing.T) {
	c := direct(0, 0, 0)
	c.Details = dataset.Details{Limit: []float64{2, 2, 2}, Below: []bool{true, true, true}}
	a := analyse(t, c, sampled([]float64{0.5, 1, 0}, []float64{1, 2, 0}))
	if total := a.Totals[0]; !a.NothingDetected || total.Interval != (release.Interval{Upper: 3}) || total.Period != nil || !strings.Contains(warningOf(a, "nothing_detected"), "at most 3.00") {
		t.Errorf("the total is %+v, with the warnings %v", total, a.Warnings)
	}
	if negative := analyse(t, direct(-1, -2), scripted{X: []float64{-1, -2}}); negative.NothingDetected {
		t.Error("a negative x was taken for none")
	}
}

func TestEachKindHasItsOwnFit(t *testing.T) {
	c := direct(1, 1000, 2, 3000)
	air, ground := dataset.Kind{Unit: "Bq/m3"}, dataset.Kind{Unit: "Bq/m2"}
	c.Details.Kind = []dataset.Kind{air, ground, air, ground}
	a := analyse(t, c, scripted{X: []float64{1, 3000, 2, 9000}})
	if a.Fits[0].MSE != 0 || a.Fits[1].Kind != ground || a.Fits[1].FAC2 != 0 || a.Fit.FAC2 != 0.5 || !math.IsNaN(a.Fit.MSE) {
		t.Errorf("the fits are %+v and %+v", a.Fits, a.Fit)
	}
	wantNear(t, "the ground's bias", a.Fits[1].FractionalBias, 1)
}

func TestMisfitWeighsKindsAlike(t *testing.T) {
	c := direct(1, 1000)
	c.Details.Kind = []dataset.Kind{{Unit: "Bq/m3"}, {Unit: "Bq/m2"}}
	comparison, err := release.Compare(t.Context(), c, []retrodict.Method{scripted{X: []float64{2, 1000}, Converged: true}}, nil)
	if err != nil {
		t.Fatal(err)
	}
	wantNear(t, "the misfit", comparison.Entries[0].Misfit, math.Sqrt(0.5))
}
