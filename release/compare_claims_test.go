package release_test

import (
	"flag"
	"maps"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/retrodict/retrodict"
	"github.com/retrodict/retrodict/bayes"
	"github.com/retrodict/retrodict/penalty"
	"github.com/retrodict/retrodict/release"
	"github.com/retrodict/retrodict/release/plume"
)

var claimDraws = flag.Int("draws", 5, "number of simulated releases in TestClaimsOfThePaper")

// TestClaimsOfThePaper repeats the paper's realistic experiment. With -v it prints the figures of docs/comparing.md.
func TestClaimsOfThePaper(t *testing.T) {
	const published = "ls-apci as published"
	errs, totals, steady := map[string][]float64{}, map[string][]float64{}, map[string][]float64{}
	for seed := range uint64(*claimDraws) {
		c, err := release.Simulate(t.Context(), plume.Paper(seed+1))
		if err != nil {
			t.Fatal(err)
		}
		unranged := *c
		unranged.Ratios = nil
		run := func(name string, c *release.Case, method retrodict.Method) {
			a, err := release.Analyse(t.Context(), c, &release.Options{Method: method})
			if a == nil {
				t.Fatal(err)
			}
			errs[name] = append(errs[name], a.Score.Normalised)
			totals[name] = append(totals[name], math.Abs(a.Sum.Estimate/floats.Sum(c.Truth)-1))
		}
		run(published, c, bayes.LSAPCi{Options: bayes.Options{AsPublished: true}})
		run(published+", free precisions", c, bayes.LSAPCi{Options: bayes.Options{AsPublished: true}, FreePrecisions: true})
		run("tikhonov, cross-validated", c, penalty.Tikhonov{})
		run("lasso, cross-validated", c, penalty.Lasso{})
		run("nnls", c, penalty.NNLS{})
		run("nnls without the ranges", &unranged, penalty.NNLS{})
		run("ols", c, penalty.OLS{})
		sweep, err := release.SweepWeights(t.Context(), c, nil)
		if err != nil {
			t.Fatal(err)
		}
		for _, series := range sweep.Series {
			from := slices.Index(sweep.Alphas, 1e-5)
			curve := series.Error[from : from+21]
			name, best := series.Method+", tuned on the truth", floats.MinIdx(curve)
			errs[name] = append(errs[name], curve[best])
			totals[name] = append(totals[name], math.Abs(series.Total[from+best]/floats.Sum(c.Truth)-1))
			near := floats.Count(func(e float64) bool { return e < 2*curve[best] }, curve)
			steady[series.Method] = append(steady[series.Method], float64(near))
		}
	}
	median := func(v []float64) float64 {
		return stat.Quantile(0.5, stat.Empirical, slices.Sorted(slices.Values(v)), nil)
	}
	typical := func(name string) float64 { return stat.GeometricMean(errs[name], nil) }
	for _, name := range slices.Sorted(maps.Keys(errs)) {
		wins := floats.Count(func(gap float64) bool { return gap < 0 }, floats.SubTo(make([]float64, *claimDraws), errs[name], errs[published]))
		t.Logf("%-40s error %.3g, total off by %.0f%%, beats the published method %d times", name, typical(name), 100*median(totals[name]), wins)
	}
	for _, name := range slices.Sorted(maps.Keys(steady)) {
		t.Logf("%-10s stays under twice its least error at %v of 21 alphas", name, median(steady[name]))
	}
	if typical(published) > typical(published+", free precisions") || typical(published) > typical("nnls without the ranges") {
		t.Error("tied precisions or the ranges do not help")
	}
	if median(steady["ls-apci"]) <= median(steady["tikhonov"]) {
		t.Error("ls-apci is no steadier than tikhonov")
	}
	if typical("tikhonov, cross-validated") > typical(published) {
		t.Error("cross-validated tikhonov loses to the published method")
	}
}
