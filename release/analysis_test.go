package release_test

import (
	"context"
	"errors"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/retrodict/retrodict"
	"github.com/retrodict/retrodict/dataset"
	"github.com/retrodict/retrodict/release"
	"github.com/retrodict/retrodict/release/plume"
)

// scripted is a method that returns a prepared result.
type scripted retrodict.Result

func (scripted) Name() string { return "scripted" }

func (s scripted) Estimate(context.Context, *retrodict.Problem, retrodict.Settings) (*retrodict.Result, error) {
	return new(retrodict.Result(s)), nil
}

// tenPercent bounds everything about x by ±10%.
type tenPercent []float64

func (x tenPercent) Interval(weights []float64, _ float64) (lower, upper float64) {
	return 0.9 * floats.Dot(weights, x), 1.1 * floats.Dot(weights, x)
}

func (x tenPercent) Marginals(float64) (lower, upper []float64) {
	return floats.ScaleTo(make([]float64, len(x)), 0.9, x), floats.ScaleTo(make([]float64, len(x)), 1.1, x)
}

func (x tenPercent) Quotient(numerator, denominator []float64, _ float64) (lower, upper float64) {
	quotient := floats.Dot(numerator, x) / floats.Dot(denominator, x)
	return 0.9 * quotient, 1.1 * quotient
}

func direct(y ...float64) *release.Case {
	identity := mat.NewDiagDense(len(y), slices.Repeat([]float64{1}, len(y)))
	return &release.Case{Problem: retrodict.Problem{M: mat.DenseCopyOf(identity), Y: y}}
}

func analyse(t *testing.T, c *release.Case, result scripted) *release.Analysis {
	t.Helper()
	result.Converged = true
	a, err := release.Analyse(t.Context(), c, &release.Options{Method: result})
	if err != nil {
		t.Fatal(err)
	}
	return a
}

func wantNear(t *testing.T, name string, got, want float64) {
	t.Helper()
	if !(math.Abs(got-want) <= 1e-12*math.Abs(want)) {
		t.Errorf("%s is %g, want %g", name, got, want)
	}
}

func warningOf(a *release.Analysis, code string) string {
	for _, w := range a.Warnings {
		if w.Code == code {
			return w.Message
		}
	}
	return ""
}

func TestTotalsAndRatiosFollowTheLayout(t *testing.T) {
	for interleaved, x := range map[bool][]float64{false: {1, 2, 3, 10, 20, 30}, true: {1, 10, 2, 20, 3, 30}} {
		c := direct(x...)
		c.Species, c.Interleaved, c.Truth = []string{"a", "b"}, interleaved, x
		c.Ratios = []retrodict.Ratio{{Numerator: "b", Denominator: "a", Low: 20, High: 5}}
		a := analyse(t, c, scripted{X: x, Posterior: tenPercent(x), Ratios: []retrodict.RatioEvidence{{}}})
		wantNear(t, "a", a.Totals[0].Estimate, 6)
		wantNear(t, "b's upper end", a.Totals[1].Upper, 66)
		wantNear(t, "b's truth", a.Totals[1].Truth, 60)
		wantNear(t, "the sum", a.Sum.Estimate, 66)
		ratio := a.Ratios[0]
		wantNear(t, "the ratio's lower end", ratio.Lower, 9)
		if ratio.Name != "b/a" || ratio.Estimate != 10 || ratio.Low != 5 || ratio.DecidedBy != release.ByRange || warningOf(a, "ratio_from_range") == "" {
			t.Errorf("the ratio is %+v, with warnings %v", ratio, a.Warnings)
		}
	}
}

func TestPeriodLeavesOutFaintTails(t *testing.T) {
	x := []float64{0.1, 0, 10, 0, 10, 0.2}
	c := direct(x...)
	start := time.Date(2020, 4, 1, 20, 0, 0, 0, time.UTC)
	for step := range x {
		c.Times = append(c.Times, start.Add(time.Duration(step)*time.Hour))
	}
	c.Step = time.Hour
	period := analyse(t, c, scripted{X: x}).Totals[0].Period
	if got, want := c.PeriodName(*period), "2020-04-01 22:00 to 2020-04-02 01:00 UTC"; got != want {
		t.Errorf("the period is %s, want %s", got, want)
	}
	if period := analyse(t, direct(0, 0), scripted{X: []float64{0, 0}}).Totals[0].Period; period != nil {
		t.Errorf("no release has the period %v", period)
	}
}

func TestFitMatchesItsDefinitionsInAnyUnit(t *testing.T) {
	for _, unit := range []float64{1, 1e-100, 1e100} {
		fit := analyse(t, direct(unit, 2*unit, 3*unit, 0), scripted{X: []float64{unit, 6 * unit, 3 * unit, 0}}).Fit
		wantNear(t, "MSE", fit.MSE, 4*unit*unit)
		wantNear(t, "NMSE", fit.NMSE, 4/(1.5*2.5))
		wantNear(t, "the fractional bias", fit.FractionalBias, 0.5)
		wantNear(t, "the correlation", fit.Correlation, 7/math.Sqrt(5*21))
		wantNear(t, "FAC2", fit.FAC2, 2.0/3)
		wantNear(t, "FAC5", fit.FAC5, 1)
	}
}

func TestOnlyAnExcessOverALimitIsAMisfit(t *testing.T) {
	c := direct(0, 0, 2, 2)
	c.Details = dataset.Details{Limit: []float64{2, 2, 2, 2}, Below: []bool{true, true, false, false}, Above: []bool{false, false, true, true}}
	a := analyse(t, c, scripted{X: []float64{1, 5, 1, 5}})
	if got := []float64{a.Residual(0), a.Residual(1), a.Residual(2), a.Residual(3)}; !slices.Equal(got, []float64{0, -3, 1, 0}) {
		t.Errorf("the residuals are %v", got)
	}
}

func TestScoreWeighsSpeciesAlike(t *testing.T) {
	c := direct(0, 0, 0, 0)
	c.Species, c.Truth = []string{"a", "b"}, []float64{2, 2, 100, 100}
	score := c.Score([]float64{1, 2, 100, 100})
	wantNear(t, "the mean absolute error", score.MeanAbsolute, 0.25)
	wantNear(t, "the relative error", score.Relative, 0.125)
	wantNear(t, "the normalised error", score.Normalised, 0.25/4)
}

func TestWarningsNameWhatCannotBeKnown(t *testing.T) {
	c := &release.Case{Unit: "kg", Problem: retrodict.Problem{
		M: mat.NewDense(3, 3, []float64{1, 0, 0, 1, 0, 0, 0, 0, 0}), Y: []float64{10, 90, 4},
		Details: dataset.Details{Station: []string{"Linz", "Graz", "Wien"}},
	}}
	a := analyse(t, c, scripted{X: []float64{10, 1, 2}, Faulty: []int{1}, Visibility: []float64{9, 0, 0}})
	for code, want := range map[string]string{
		"unseen_steps":           "(steps 2 to 3). The estimate assumes 3.00 kg",
		"unexplained_detections": "row 3 at Wien",
		"faulty_readings":        "row 2 at Graz",
	} {
		if got := warningOf(a, code); !strings.Contains(got, want) {
			t.Errorf("%s says %q, without %q", code, got, want)
		}
	}
	if first := a.Stations()[0]; first.Name != "Linz" {
		t.Errorf("%s leads the stations, though its reading was set aside", first.Name)
	}
}

func TestLastIterateIsDelivered(t *testing.T) {
	a, err := release.Analyse(t.Context(), direct(1), &release.Options{Method: scripted{X: []float64{1}}})
	if !errors.Is(err, retrodict.ErrNotConverged) || a == nil || warningOf(a, "not_converged") == "" {
		t.Errorf("got %+v and %v", a, err)
	}
}

func TestBadCasesAreRefused(t *testing.T) {
	shortTruth, fewTimes := direct(1, 2), direct(1, 2)
	shortTruth.Truth, fewTimes.Times = []float64{1}, []time.Time{{}}
	for name, c := range map[string]*release.Case{"nil": nil, "empty": {}, "short truth": shortTruth, "few times": fewTimes} {
		if _, err := release.Analyse(t.Context(), c, nil); err == nil {
			t.Errorf("%s: no error", name)
		}
	}
	if _, err := release.Analyse(t.Context(), direct(1), &release.Options{Level: 90}); err == nil {
		t.Error("a level of 90 passed")
	}
}

func BenchmarkAnalyse(b *testing.B) {
	c, err := release.Simulate(b.Context(), plume.Paper(1))
	if err != nil {
		b.Fatal(err)
	}
	for b.Loop() {
		if _, err := release.Analyse(b.Context(), c, nil); err != nil {
			b.Fatal(err)
		}
	}
}
