// Package lesson works through the small examples that explain the methods: the toy problem of the
// LS-APCi paper by Tichý and Šmídl, and those of the lecture "Gentle introduction to inverse problems"
// by Šmídl and others. Package report draws them.
package lesson

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/retrodict/retrodict"
	"github.com/retrodict/retrodict/bayes"
	"github.com/retrodict/retrodict/penalty"
	"github.com/retrodict/retrodict/truncnorm"
)

// Toy is the paper's first experiment: six noisy readings of three unknowns, through a matrix that has
// nearly rank 2. All that is known besides is that x₂/x₁ and x₃/x₁ lie between 1 and 10.
type Toy struct {
	// Density is Fig. 1.
	Density Density
	// Problem is the most typical draw, which Figs. 2 and 3 show, and Truth is (1, 2, 3).
	Problem *retrodict.Problem
	Truth   []float64
	// Tied and Free hold the estimate of LS-APCi after each iteration: Fig. 2.
	Tied, Free [][]float64
	// Lasso and Tikhonov hold the estimate for each of Alphas, with x ≥ 0 but without the ranges: Fig. 3.
	Alphas          []float64
	Lasso, Tikhonov [][]float64
	// Draws is the number of matrices and noises that Outcomes sum up.
	Draws    int
	Outcomes []Outcome
}

// Density is N(1, 1) at each X, whole and cut to [0, ∞).
type Density struct{ X, Whole, Cut []float64 }

// Outcome is how one method does on the toy problem.
type Outcome struct {
	Method string
	// Estimate is that of the draw shown, and Median that of each unknown over all draws.
	Estimate, Median []float64
	// Error is the median over the draws of ‖estimate − truth‖.
	Error float64
	// Wins is the share of the draws in which it comes nearer to the truth than LS-APCi with tied precisions.
	Wins float64
}

const (
	toyDraws      = 200
	toyIterations = 100
)

// RunToy draws the experiment from the seed, and repeats it with further draws.
func RunToy(ctx context.Context, seed uint64) (*Toy, error) {
	t := &Toy{Density: cutDensity(), Truth: []float64{1, 2, 3}, Alphas: floats.LogSpan(make([]float64, 81), 1e-5, 1e3), Draws: toyDraws}
	names := []string{"ls-apci, tied precisions", "ls-apci, free precisions", "lasso, tuned on the truth", "tikhonov, tuned on the truth", "nnls within the ranges"}
	estimates := make([][][]float64, len(names))
	rng := rand.New(rand.NewPCG(seed, 0))
	var draws []Toy
	for range toyDraws {
		problem := drawToy(rng, t.Truth)
		unranged := &retrodict.Problem{M: problem.M, Y: problem.Y}
		tied, tiedErr := iterate(ctx, problem, lsapci(false), toyIterations)
		free, freeErr := iterate(ctx, problem, lsapci(true), toyIterations)
		lasso, lassoErr := penalty.Path(ctx, unranged, 1, t.Alphas)
		tikhonov, tikhonovErr := penalty.Path(ctx, unranged, 2, t.Alphas)
		ranged, rangedErr := retrodict.Solve(ctx, problem, penalty.NNLS{}, nil)
		if err := cmp.Or(tiedErr, freeErr, lassoErr, tikhonovErr, rangedErr); err != nil {
			return nil, err
		}
		for k, x := range [][]float64{tied, free, lasso[t.Best(lasso)], tikhonov[t.Best(tikhonov)], ranged.X} {
			estimates[k] = append(estimates[k], x)
		}
		draws = append(draws, Toy{Problem: problem, Lasso: lasso, Tikhonov: tikhonov})
	}
	// The typical draw is the one in which the methods' errors are nearest to their medians.
	oddness := make([]float64, toyDraws)
	for k, name := range names {
		t.Outcomes = append(t.Outcomes, t.outcome(name, estimates[k], estimates[0]))
		for draw, distance := range t.distances(estimates[k]) {
			oddness[draw] += math.Abs(math.Log(distance / t.Outcomes[k].Error))
		}
	}
	shown := floats.MinIdx(oddness)
	t.Problem, t.Lasso, t.Tikhonov = draws[shown].Problem, draws[shown].Lasso, draws[shown].Tikhonov
	for k := range t.Outcomes {
		t.Outcomes[k].Estimate = estimates[k][shown]
	}
	var tiedErr, freeErr error
	t.Tied, tiedErr = iterates(ctx, t.Problem, lsapci(false), toyIterations)
	t.Free, freeErr = iterates(ctx, t.Problem, lsapci(true), toyIterations)
	return t, cmp.Or(tiedErr, freeErr)
}

func lsapci(free bool) retrodict.Method {
	return bayes.LSAPCi{Options: bayes.Options{AsPublished: true}, FreePrecisions: free}
}

// drawToy takes entries between 0 and 1, and sets the least eigenvalue of MᵀM to the paper's 2e-7.
func drawToy(rng *rand.Rand, truth []float64) *retrodict.Problem {
	m := mat.NewDense(6, 3, nil)
	for inside := false; !inside; inside = mat.Min(m) >= 0 && mat.Max(m) <= 1 {
		m.Apply(func(_, _ int, _ float64) float64 { return rng.Float64() }, m)
		var svd mat.SVD
		var u, v mat.Dense
		svd.Factorize(m, mat.SVDThin)
		svd.UTo(&u)
		svd.VTo(&v)
		m.RankOne(m, math.Sqrt(2e-7)-svd.Values(nil)[2], u.ColView(2), v.ColView(2))
	}
	y := make([]float64, 6)
	for i := range y {
		y[i] = max(0, floats.Dot(m.RawRowView(i), truth)+0.1*rng.NormFloat64())
	}
	return &retrodict.Problem{M: m, Y: y, Species: []string{"x1", "x2", "x3"}, Ratios: []retrodict.Ratio{
		{Numerator: "x2", Denominator: "x1", Low: 1, High: 10}, {Numerator: "x3", Denominator: "x1", Low: 1, High: 10},
	}}
}

func (t *Toy) distances(estimates [][]float64) []float64 {
	distances := make([]float64, len(estimates))
	for k, x := range estimates {
		distances[k] = floats.Distance(x, t.Truth, 2)
	}
	return distances
}

// Best returns the position of the estimate that is nearest to the truth.
func (t *Toy) Best(estimates [][]float64) int { return floats.MinIdx(t.distances(estimates)) }

func (t *Toy) outcome(method string, estimates, tied [][]float64) Outcome {
	median := func(v []float64) float64 {
		return stat.Quantile(0.5, stat.Empirical, slices.Sorted(slices.Values(v)), nil)
	}
	distances := t.distances(estimates)
	o := Outcome{Method: method, Error: median(distances)}
	for j := range t.Truth {
		o.Median = append(o.Median, median(Unknown(estimates, j)))
	}
	for k, rival := range t.distances(tied) {
		if distances[k] < rival {
			o.Wins++
		}
	}
	o.Wins /= float64(len(tied))
	return o
}

// Unknown returns entry j of each estimate.
func Unknown(estimates [][]float64, j int) []float64 {
	values := make([]float64, len(estimates))
	for k, x := range estimates {
		values[k] = x[j]
	}
	return values
}

func cutDensity() Density {
	// The point just under 0 makes the cut a vertical step.
	d := Density{X: slices.Concat(floats.Span(make([]float64, 41), -2, -1e-9), floats.Span(make([]float64, 91), 0, 4.5))}
	mass := math.Exp(truncnorm.Positive(1, 1).LogMass())
	for _, x := range d.X {
		whole, cut := math.Exp(-(x-1)*(x-1)/2)/math.Sqrt(2*math.Pi), 0.0
		if x >= 0 {
			cut = whole / mass
		}
		d.Whole, d.Cut = append(d.Whole, whole), append(d.Cut, cut)
	}
	return d
}

// iterate returns the estimate after exactly count iterations.
func iterate(ctx context.Context, problem *retrodict.Problem, method retrodict.Method, count int) ([]float64, error) {
	result, err := retrodict.Solve(ctx, problem, method, &retrodict.Settings{MaxIterations: count, FixedIterations: true})
	if err != nil {
		return nil, err
	}
	return result.X, nil
}

// iterates returns the estimate after each of count iterations.
func iterates(ctx context.Context, problem *retrodict.Problem, method retrodict.Method, count int) (path [][]float64, err error) {
	path = make([][]float64, count)
	for k := 0; k < count && err == nil; k++ {
		path[k], err = iterate(ctx, problem, method, k+1)
	}
	return path, err
}
