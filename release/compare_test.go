package release_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/retrodict/retrodict"
	"github.com/retrodict/retrodict/penalty"
	"github.com/retrodict/retrodict/release"
)

// threeStations each read the one unknown twice, so least squares gives the mean of the readings it has.
func threeStations() *release.Case {
	c := &release.Case{Truth: []float64{2}}
	c.M, c.Y = mat.NewDense(6, 1, slices.Repeat([]float64{1}, 6)), []float64{1, 2, 9, 1, 2, 9}
	c.Details.Station = []string{"low", "middle", "high", "low", "middle", "high"}
	return c
}

func TestCompareHoldsOutWholeStations(t *testing.T) {
	c := threeStations()
	c.FirstGuess = []float64{0}
	comparison, err := release.Compare(t.Context(), c, []retrodict.Method{penalty.OLS{}, penalty.NNLS{}}, nil)
	if err != nil {
		t.Fatal(err)
	}
	ols, nnls := comparison.Entries[0], comparison.Entries[1]
	wantNear(t, "misfit", ols.Misfit, math.Sqrt((9.0+4+25)/86))
	wantNear(t, "held out", ols.HeldOut, math.Sqrt((4.5*4.5+3*3+7.5*7.5)/86))
	wantNear(t, "error", ols.Score.Normalised, 1)
	if comparison.Folds != 3 || !comparison.ByStation || nnls.Err == nil || !math.IsNaN(nnls.HeldOut) {
		t.Errorf("got %d folds, and for nnls with a first guess %+v", comparison.Folds, nnls)
	}
	if _, err := release.Compare(t.Context(), c, []retrodict.Method{penalty.NNLS{}}, nil); err == nil {
		t.Error("no method answered, yet there is no error")
	}
}

func TestSweepFollowsTheClosedForms(t *testing.T) {
	for _, unit := range []float64{1, 1e-9} {
		c := threeStations()
		c.M.(*mat.Dense).Scale(unit, c.M)
		sweep, err := release.SweepWeights(t.Context(), c, nil)
		if err != nil {
			t.Fatal(err)
		}
		tikhonov, lasso, linked := sweep.Series[0], sweep.Series[1], sweep.Series[2]
		for k, alpha := range sweep.Alphas {
			wantNear(t, "tikhonov", tikhonov.Total[k]/(24*unit/(6*unit*unit+alpha)), 1)
			wantNear(t, "lasso", unit*lasso.Total[k], max(0, 4-alpha/12/unit))
			if inside := alpha > 0.9e-5 && alpha < 1.1e5; math.IsNaN(linked.Total[k]) == inside {
				t.Errorf("ls-apci gives %v at %g", linked.Total[k], alpha)
			}
		}
		if !slices.Contains(sweep.Alphas, 1e-5) || !slices.Contains(sweep.Alphas, 1e5) || tikhonov.Default < sweep.Alphas[0] {
			t.Errorf("the sweep %v misses the paper's range or the chosen %g", sweep.Alphas, tikhonov.Default)
		}
	}
}

func TestComparisonsRefuseAndStop(t *testing.T) {
	c := threeStations()
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	_, compareErr := release.Compare(ended, c, []retrodict.Method{penalty.NNLS{}}, nil)
	_, sweepErr := release.SweepWeights(ended, c, nil)
	_, stationsErr := release.LeaveStationsOut(ended, c, nil)
	for _, err := range []error{compareErr, sweepErr, stationsErr} {
		if !errors.Is(err, context.Canceled) {
			t.Errorf("after cancelling: %v", err)
		}
	}
	c.Details.Station = nil
	if _, err := release.LeaveStationsOut(t.Context(), c, nil); !errors.Is(err, release.ErrNoStations) {
		t.Errorf("without stations: %v", err)
	}
}

func ExampleLeaveStationsOut() {
	var c release.Case
	c.M, c.Y = mat.NewDense(3, 1, []float64{1, 1, 1}), []float64{1, 2, 9}
	c.Details.Station = []string{"Linz", "Graz", "Wien"}
	influence, err := release.LeaveStationsOut(context.Background(), &c, &release.Options{Method: penalty.NNLS{}})
	if err != nil {
		log.Fatal(err)
	}
	for _, station := range influence.Stations {
		fmt.Printf("without %s: %.1f (%+.1f%%)\n", station.Name, station.Totals[0], 100*station.Change)
	}
	// Output:
	// without Wien: 1.5 (-62.5%)
	// without Linz: 5.5 (+37.5%)
	// without Graz: 5.0 (+25.0%)
}

func ExampleCompare() {
	var c release.Case
	c.M, c.Y = mat.NewDense(3, 2, []float64{1, 1, 1, 2, 1, 3}), []float64{3, 2, 1}
	comparison, err := release.Compare(context.Background(), &c, []retrodict.Method{penalty.OLS{}, penalty.NNLS{}}, nil)
	if err != nil {
		log.Fatal(err)
	}
	for _, entry := range comparison.Entries {
		fmt.Printf("%s: total %.1f, held out %.2f\n", entry.Method.Name(), entry.Sum.Estimate, entry.HeldOut)
	}
	// Output:
	// ols: total 3.0, held out 0.00
	// nnls: total 2.0, held out 0.57
}
