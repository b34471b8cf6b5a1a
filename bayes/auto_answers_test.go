package bayes

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/retrodict/retrodict"
)

func warned(r *retrodict.Result, code string) bool {
	return slices.ContainsFunc(r.Warnings, func(w retrodict.Warning) bool { return w.Code == code })
}

func TestALonePrecisePeakIsBelieved(t *testing.T) {
	y := ones(40)
	y[7] = 1000
	p := &retrodict.Problem{M: mat.NewDiagDense(40, ones(40)), Y: y}
	p.Details.Sigma = floats.ScaleTo(make([]float64, 40), 0.02, y)
	result := solve(t, p, Auto{}, nil)
	if wantNear(t, "the peak", result.X[7], 1000, 20); result.Faulty != nil {
		t.Errorf("readings %v are set aside", result.Faulty)
	}
}

func TestAMinorSpeciesHasItsOwnScale(t *testing.T) {
	major, minor := blurred(box(8, 2, 6, 1e6), 60, 1e5, 1), blurred(box(8, 1, 4, 1), 60, 0.1, 2)
	m := mat.NewDense(120, 16, nil)
	m.Slice(0, 60, 0, 8).(*mat.Dense).Copy(major.M)
	m.Slice(60, 120, 8, 16).(*mat.Dense).Copy(minor.M)
	result := solve(t, &retrodict.Problem{M: m, Y: slices.Concat(major.Y, minor.Y), Species: []string{"major", "minor"}}, Auto{}, nil)
	wantNear(t, "error of the minor species", gap(result.X[8:], box(8, 1, 4, 1)), 0, 0.15)
}

func TestPreciseReadingsOfAFaintStepAreBelieved(t *testing.T) {
	truth := box(10, 1, 2, 5000)
	p := blurred(truth, 120, 0, 3)
	p.M.(*mat.Dense).Apply(func(_, j int, v float64) float64 { return v * math.Pow(10, min(0, float64(j)-4)) }, p.M)
	p.Op().Apply(p.Y, truth)
	floats.Add(p.Y, blurred(box(10, 0, 0, 0), 120, 0.05, 3).Y)
	_, total, _ := totalOf(solve(t, p, Auto{}, nil))
	wantNear(t, "total", total, 5000, 250)
}

func TestNoiseAloneIsNoRelease(t *testing.T) {
	for seed := range uint64(5) {
		if lower, total, upper := totalOf(solve(t, blurred(make([]float64, 12), 80, 1, seed), Auto{}, nil)); lower != 0 || total != 0 || !(0 < upper && upper < 10) {
			t.Errorf("seed %d: %v, from %v to %v", seed, total, lower, upper)
		}
	}
}

// fading sees its later steps less and less, and the last four not at all.
func fading(truth []float64) *retrodict.Problem {
	p := blurred(truth, 150, 0, 4)
	p.M.(*mat.Dense).Apply(func(_, j int, v float64) float64 { return v * math.Pow(max(0, min(1, float64(16-j)/8)), 6) }, p.M)
	p.Op().Apply(p.Y, truth)
	floats.Add(p.Y, blurred(make([]float64, 20), 150, 0.5, 4).Y)
	return p
}

func TestUnseenStepsAreOpenWhateverTheSeed(t *testing.T) {
	p := fading(box(20, 4, 20, 5))
	result := solve(t, p, Auto{}, nil)
	if other := solve(t, p, Auto{}, &retrodict.Settings{Seed: 9}); !slices.Equal(other.Visibility, result.Visibility) || !slices.Contains(result.Unseen, 15) || result.Unseen[0] < 10 {
		t.Errorf("the unseen steps are %v, and under another seed %v", result.Unseen, other.Unseen)
	}
	draw := make([]float64, 20)
	result.Draw(draw, 0)
	if lower, upper := result.Posterior.Interval(box(20, 16, 20, 1), 0.9); lower != 0 || !math.IsInf(upper, 1) || result.X[17] != 0 || !math.IsNaN(draw[17]) {
		t.Errorf("the last steps hold %v to %v, with the estimate %v and the draw %v", lower, upper, result.X[17], draw[17])
	}
	if lower, _ := result.Posterior.Interval(ones(20), 90); !math.IsNaN(lower) {
		t.Errorf("a level of 90 gives %v", lower)
	}
}

func TestFirstGuessIsJudged(t *testing.T) {
	for _, c := range []struct {
		name         string
		guess        []float64
		off, decides bool
	}{
		{"about right", box(20, 3, 9, 4), false, false},
		{"in another unit", box(20, 3, 9, 4e-6), true, false},
		{"mostly unseen", floats.AddTo(make([]float64, 20), box(20, 3, 9, 4), box(20, 16, 20, 10)), false, true},
	} {
		p := fading(box(20, 2, 8, 5))
		p.FirstGuess = c.guess
		result := solve(t, p, Auto{}, nil)
		if wantNear(t, c.name, floats.Sum(result.X[:10]), 30, 3); warned(result, "first_guess_off") != c.off || warned(result, "first_guess_decides") != c.decides {
			t.Errorf("%s: %v", c.name, result.Warnings)
		}
	}
}
