package method_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/retrodict/retrodict"
	"github.com/retrodict/retrodict/dataset"
	"github.com/retrodict/retrodict/method"
)

// awkwardProblem has readings with 2% noise of a release between 1 and 2 in each step.
func awkwardProblem(p, n int, change func(m *mat.Dense)) *retrodict.Problem {
	rng := rand.New(rand.NewPCG(uint64(p), uint64(n)))
	m, x := mat.NewDense(p, n, nil), make([]float64, n)
	m.Apply(func(_, _ int, _ float64) float64 { return 0.01 + math.Pow(rng.Float64(), 4) }, m)
	if change != nil {
		change(m)
	}
	for j := range x {
		x[j] = 1 + rng.Float64()
	}
	problem := &retrodict.Problem{M: m, Y: make([]float64, p)}
	problem.Op().Apply(problem.Y, x)
	for i := range problem.Y {
		problem.Y[i] *= 1 + 0.02*rng.NormFloat64()
	}
	return problem
}

func rescaled(problem *retrodict.Problem, matrix, readings float64) *retrodict.Problem {
	var m mat.Dense
	m.Scale(matrix, problem.M)
	scaled := *problem
	scaled.M, scaled.Y = &m, floats.ScaleTo(make([]float64, len(problem.Y)), readings, problem.Y)
	return &scaled
}

// TestEveryMethodOnEveryProblem runs every method through one table of problems.
func TestEveryMethodOnEveryProblem(t *testing.T) {
	plain, mixture, exact := awkwardProblem(40, 6, nil), awkwardProblem(40, 6, nil), awkwardProblem(40, 6, nil)
	mixture.Species, mixture.Ratios = []string{"a", "b"}, []retrodict.Ratio{{Numerator: "b", Denominator: "a", Low: 0.5, High: 2}}
	layers := awkwardProblem(60, 12, nil)
	layers.Species, layers.Ratios, layers.Axes = mixture.Species, mixture.Ratios, []dataset.Dimension{{Name: "time"}, {Name: "height", Size: 2}}
	exact.Op().Apply(exact.Y, []float64{1, 2, 3, 3, 2, 1})
	problems := []struct {
		name string
		*retrodict.Problem
		// misfit bounds ‖y − Mx‖/‖y‖. One reading may as well be noise, so there it only excludes doing harm.
		misfit float64
		// singular says that the readings leave open some direction of x, or the level of the noise.
		singular bool
	}{
		{"plain", plain, 0.05, false},
		{"ratio range", mixture, 0.15, false},
		{"heights under a ratio range", layers, 0.15, false},
		{"exact fit", exact, 0.02, false},
		{"equal columns", awkwardProblem(40, 6, func(m *mat.Dense) { m.SetCol(4, mat.Col(nil, 1, m)) }), 0.05, true},
		{"empty row and column", awkwardProblem(40, 6, func(m *mat.Dense) { m.SetCol(2, make([]float64, 40)); m.SetRow(7, make([]float64, 6)) }), 0.05, false},
		{"fewer readings than unknowns", awkwardProblem(10, 16, nil), 0.5, true},
		{"one row", awkwardProblem(1, 4, nil), 1, true},
		{"one column", awkwardProblem(30, 1, nil), 0.05, false},
		{"one row and one column", awkwardProblem(1, 1, nil), 1, true},
		{"y = 0", rescaled(plain, 1, 0), 0, false},
		{"M = 0", rescaled(plain, 0, 1), 1, false},
	}
	for _, name := range method.Names() {
		method, err := method.New(name, method.Options{})
		if err != nil {
			t.Fatal(err)
		}
		for _, c := range problems {
			t.Run(name+"/"+c.name, func(t *testing.T) {
				// The reference sampler's chains mix slowly along an open direction, and it rightly says so.
				slow := name == "gibbs" && c.singular
				result := checkedSolve(t, c.Problem, method, slow)
				if misfit, size := floats.Distance(result.Fitted, c.Y, 2), floats.Norm(c.Y, 2); !(misfit <= c.misfit*size*(1+1e-9)) {
					t.Errorf("the misfit is %.3g of readings of size %.3g", misfit, size)
				}
				if slow {
					return
				}
				for _, scale := range [][2]float64{{1e15, 1e-15}, {1e-15, 1e15}} {
					other := checkedSolve(t, rescaled(c.Problem, scale[0], scale[1]), method, slow)
					floats.Scale(scale[0]/scale[1], other.X)
					// Rounding sends a sampler down another path, so its answers agree only within their own uncertainty.
					tolerance := 1e-4 * floats.Norm(result.X, 2)
					if c.singular { // an iteration stops anywhere on a nearly flat stretch
						tolerance *= 10
					}
					if name == "auto" || name == "gibbs" {
						lower, upper := result.Posterior.Marginals(0.9)
						for _, j := range result.Unseen { // Their intervals have no upper end.
							upper[j], other.X[j] = lower[j], result.X[j]
						}
						tolerance += 0.02*floats.Norm(result.X, 2) + floats.Distance(lower, upper, 2)/4
					}
					if gap := floats.Distance(other.X, result.X, 2); !(gap <= tolerance) {
						t.Errorf("with M and y scaled by %g, x is %.4g, not %.4g", scale, other.X, result.X)
					}
				}
			})
		}
	}
}

// checkedSolve fails unless the method converges on a finite, allowed x and leaves its input alone.
func checkedSolve(t *testing.T, problem *retrodict.Problem, method retrodict.Method, mayNotConverge bool) *retrodict.Result {
	t.Helper()
	before := rescaled(problem, 1, 1)
	result, err := retrodict.Solve(t.Context(), problem, method, &retrodict.Settings{Seed: 1})
	if result == nil || err != nil && !mayNotConverge {
		t.Fatal(err)
	}
	if sum := floats.Sum(result.X); math.IsNaN(sum) || math.IsInf(sum, 0) || method.Name() != "ols" && floats.Min(result.X) < 0 {
		t.Errorf("x is %v", result.X)
	}
	if !mat.Equal(before.M, problem.M) || !slices.Equal(before.Y, problem.Y) {
		t.Error("the problem was changed")
	}
	return result
}
