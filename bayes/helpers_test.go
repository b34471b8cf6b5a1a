package bayes

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/retrodict/retrodict"
)

func solve(t testing.TB, p *retrodict.Problem, method retrodict.Method, settings *retrodict.Settings) *retrodict.Result {
	t.Helper()
	result, err := retrodict.Solve(t.Context(), p, method, settings)
	if err != nil {
		t.Fatalf("%s: %v", method.Name(), err)
	}
	return result
}

func ones(n int) []float64 { return slices.Repeat([]float64{1}, n) }

func gap(got, want []float64) float64 { return floats.Distance(got, want, 2) / floats.Norm(want, 2) }

func wantNear(t *testing.T, what string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance) {
		t.Errorf("%s is %.6g, want %.6g ± %.2g", what, got, want, tolerance)
	}
}

// blurred reads x through overlapping windows in time, with noise of the given deviation.
func blurred(x []float64, rows int, noise float64, seed uint64) *retrodict.Problem {
	rng := rand.New(rand.NewPCG(seed, 7))
	m, y := mat.NewDense(rows, len(x), nil), make([]float64, rows)
	for i := range rows {
		middle, width, height := rng.Float64()*float64(len(x)+2)-1.5, 0.7+rng.Float64(), rng.ExpFloat64()
		for j := range x {
			m.Set(i, j, height*math.Exp(-math.Pow((float64(j)-middle)/width, 2)/2))
		}
		y[i] = floats.Dot(m.RawRowView(i), x) + noise*rng.NormFloat64()
	}
	return &retrodict.Problem{M: m, Y: y}
}

// box is n steps, of which [from, to) hold the given amount.
func box(n, from, to int, amount float64) []float64 {
	x := make([]float64, n)
	floats.AddConst(amount, x[from:to])
	return x
}

// sumIsThree is the lecture's single reading 3 = x₁ + x₂.
func sumIsThree() *retrodict.Problem {
	return &retrodict.Problem{M: mat.NewDense(1, 2, []float64{1, 1}), Y: []float64{3}}
}

// held returns options under which the deviations of the prior and of the noise stay as given.
func held(prior, noise float64) Options {
	const sure = 1e12
	return Options{AsPublished: true, Hyper: Hyper{Alpha0: sure, Beta0: sure * prior * prior, Theta0: sure, Rho0: sure * noise * noise}}
}
