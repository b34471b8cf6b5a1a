package lesson

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/integrate"
	"gonum.org/v1/gonum/mat"
)

func TestToyShowsWhatThePaperDoes(t *testing.T) {
	toy, err := RunToy(t.Context(), 1)
	if err != nil {
		t.Fatal(err)
	}
	tied, free, lasso := toy.Outcomes[0], toy.Outcomes[1], toy.Outcomes[2]
	if !floats.EqualApprox(tied.Median, toy.Truth, 0.25) || free.Error < 1.5*tied.Error || lasso.Median[0] != 0 {
		t.Errorf("outcomes: %+v", toy.Outcomes)
	}
	if !floats.Equal(toy.Tied[len(toy.Tied)-1], tied.Estimate) || !floats.Equal(toy.Lasso[toy.Best(toy.Lasso)], lasso.Estimate) {
		t.Error("the figures and the table show different draws")
	}
	var svd mat.SVD
	svd.Factorize(toy.Problem.M, mat.SVDNone)
	if least := svd.Values(nil)[2]; math.Abs(least*least/2e-7-1) > 1e-6 {
		t.Errorf("the least eigenvalue is %g", least*least)
	}
	if mass := integrate.Trapezoidal(toy.Density.X, toy.Density.Cut); math.Abs(mass-1) > 1e-3 {
		t.Errorf("the cut density has mass %v", mass)
	}
}

func TestLectureAnswers(t *testing.T) {
	l, err := RunLecture(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	for _, landscape := range l.Penalties {
		answer := landscape.Loss([2]float64(landscape.Paths[0].End()))
		if lowest := floats.Min(landscape.Grid(105)); answer > lowest+1e-12 {
			t.Errorf("%s: the answer has loss %v, but the picture goes down to %v", landscape.Name, answer, lowest)
		}
	}
	// The evidence is highest when 3² equals the variance 2/α + 1 of the reading, and then each mean is 4/3.
	for _, path := range l.Variational[0].Paths {
		if !floats.EqualApprox(path.End(), []float64{4.0 / 3, 4.0 / 3}, 1e-6) {
			t.Errorf("%s ends at %v", path.Name, path.End())
		}
	}
	if ridge, ard := l.Variational[1].Paths[0].End(), l.Variational[1].Paths[1].End(); ard[1] > 0.01 || ridge[1] < 1 {
		t.Errorf("with two readings, ridge ends at %v and ard at %v", ridge, ard)
	}
}
