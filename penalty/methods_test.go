package penalty

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/retrodict/retrodict"
	"github.com/retrodict/retrodict/linop"
)

func checkClose(t *testing.T, name any, got, want []float64, tolerance float64) {
	t.Helper()
	if gap := floats.Distance(got, want, 2); !(gap <= tolerance*floats.Norm(want, 2)) {
		t.Errorf("%+v: differs by %.1e, want at most %g", name, gap/floats.Norm(want, 2), tolerance)
	}
}

func gaussian(rng *rand.Rand, p, n int) *mat.Dense {
	m := mat.NewDense(p, n, nil)
	m.Apply(func(_, _ int, _ float64) float64 { return rng.NormFloat64() }, m)
	return m
}

// withSpectrum returns a problem whose singular values fall from 1 to least, and its SVD's solution for a ridge.
func withSpectrum(p, n, rank int, least, noise float64) (*retrodict.Problem, func(ridge float64) []float64) {
	rng := rand.New(rand.NewPCG(uint64(p), uint64(n)))
	orthonormal := func(rows int) *mat.Dense {
		var svd mat.SVD
		var u mat.Dense
		svd.Factorize(gaussian(rng, rows, rank), mat.SVDThinU)
		svd.UTo(&u)
		return &u
	}
	u, v, values := orthonormal(p), orthonormal(n), floats.LogSpan(make([]float64, rank), 1, least)
	var m mat.Dense
	m.Product(u, mat.NewDiagDense(rank, values), v.T())
	problem := &retrodict.Problem{M: &m, Y: make([]float64, p), AllowNegative: true}
	problem.Op().Apply(problem.Y, gaussian(rng, 1, n).RawRowView(0))
	floats.AddScaled(problem.Y, noise, gaussian(rng, 1, p).RawRowView(0))
	return problem, func(ridge float64) []float64 {
		x := make([]float64, n)
		for k, s := range values {
			floats.AddScaled(x, floats.Dot(mat.Col(nil, k, u), problem.Y)*s/(s*s+ridge), mat.Col(nil, k, v))
		}
		return x
	}
}

func TestLeastSquaresAgreeWithTheSVD(t *testing.T) {
	for _, c := range []struct {
		p, n, rank       int
		least, tolerance float64
	}{
		{60, 30, 30, 0.1, 1e-12}, {20, 70, 20, 0.1, 1e-12}, {60, 30, 30, 1e-4, 1e-10}, {25, 40, 25, 1e-4, 1e-10},
		{600, 50, 50, 1e-7, 1e-7}, {40, 90, 40, 1e-10, 1e-5}, {70, 60, 35, 0.01, 1e-11}, {50, 80, 30, 0.01, 1e-11},
		{20_000, 40, 33, 0.01, 1e-11},
	} {
		problem, solution := withSpectrum(c.p, c.n, c.rank, c.least, c.least/10)
		checkClose(t, c, mustSolve(t, problem, OLS{}).X, solution(0), c.tolerance)
		checkClose(t, c, mustSolve(t, problem, NNLS{}).X, solution(0), c.tolerance)
		checkClose(t, c, mustSolve(t, problem, Tikhonov{Alpha: 1e-3}).X, solution(1e-3), 1e-11)
	}
}

func TestRefinementWinsBackTheDigitsOfTheGramMatrix(t *testing.T) {
	problem, solution := withSpectrum(300, 40, 40, 1e-7, 1e-9)
	checkClose(t, "tikhonov", mustSolve(t, problem, Tikhonov{Alpha: 1e-13}).X, solution(1e-13), 1e-7)

	// With an exact fit well inside x ≥ 0, nnls must find what the readings were made from.
	problem, _ = withSpectrum(300, 40, 40, 1e-6, 0)
	truth := floats.Span(make([]float64, 40), 1, 2)
	problem.Op().Apply(problem.Y, truth)
	problem.AllowNegative = false
	checkClose(t, "nnls", mustSolve(t, problem, NNLS{}).X, truth, 1e-8)
}

func TestIdentityMatrixGivesTheGlobalMinimum(t *testing.T) {
	y := floats.Span(make([]float64, 41), -4, 4)
	problem := &retrodict.Problem{M: mat.NewDiagDense(len(y), slices.Repeat([]float64{1}, len(y))), Y: y, AllowNegative: true}
	for _, power := range []float64{0.1, 0.5, 0.9, 1, 1.01, 2, 8} {
		loss := func(y, x float64) float64 { return (y-x)*(y-x) + 2*math.Pow(math.Abs(x), power) }
		for j, x := range mustSolve(t, problem, Lp{P: power, Alpha: 2}).X {
			for other := -4.0; other <= 4; other += 1.0 / 64 {
				if loss(y[j], other) < loss(y[j], x)-1e-9 {
					t.Fatalf("p = %v, y = %v: %v is better than %v", power, y[j], other, x)
				}
			}
			if power <= 1 && math.Abs(y[j]) < 0.9 && x != 0 {
				t.Errorf("p = %v, y = %v: x is %v, not exactly 0", power, y[j], x)
			}
		}
	}
}

func everyMethod() []retrodict.Method {
	return []retrodict.Method{OLS{}, NNLS{}, Tikhonov{Alpha: 0.5}, Lasso{Alpha: 0.5}, Lp{P: 1.5, Alpha: 0.5}}
}

func TestSigmaDividesItsRow(t *testing.T) {
	for _, p := range []int{60, 6} {
		weighted, divided := plumes(1, p, 21, 3), plumes(1, p, 21, 3)
		for i := range p {
			sigma := []float64{0.5, 2, 8}[i%3]
			weighted.Details.Sigma = append(weighted.Details.Sigma, sigma)
			floats.Scale(1/sigma, divided.M.(*mat.Dense).RawRowView(i))
			divided.Y[i] /= sigma
		}
		weighted.Details.Sigma[1] = 0 // not given, so it is the median
		for _, method := range append(everyMethod(), Lasso{}, Tikhonov{}) {
			checkClose(t, method, mustSolve(t, weighted, method).X, mustSolve(t, divided, method).X, 1e-6)
		}
	}
}

func TestBackgroundIsAFreeConstantForEachStation(t *testing.T) {
	for _, p := range []int{60, 6} {
		problem := plumes(2, p, 21, 1)
		problem.Background = true
		for i := range p {
			problem.Details.Station = append(problem.Details.Station, fmt.Sprint(i%3))
			problem.Details.Sigma = append(problem.Details.Sigma, float64(1+i%2))
			problem.Y[i] += 100 * float64(i%3)
		}
		for _, method := range everyMethod() {
			result := mustSolve(t, problem, method)
			sums, rest := make([]float64, 3), *problem
			for i, y := range problem.Y {
				sums[i%3] += (y - result.Fitted[i]) / math.Pow(problem.Details.Sigma[i], 2)
			}
			if floats.Norm(sums, 1) > 1e-8 {
				t.Errorf("%+v: the stations' residuals sum to %v", method, sums)
			}
			// x is the best for that background, too.
			rest.Background, rest.Y = false, floats.SubTo(make([]float64, p), problem.Y, result.Background)
			fitted := floats.SubTo(make([]float64, p), result.Fitted, result.Background)
			checkClose(t, method, fitted, mustSolve(t, &rest, method).Fitted, 1e-7)
		}
	}
}

func TestUnseenUnknownsKeepTheirFirstGuess(t *testing.T) {
	problem := &retrodict.Problem{M: mat.NewDense(2, 3, []float64{1, 0, 0, 0, 1, 0}), Y: []float64{5, 0}, FirstGuess: []float64{1, 0.2, 7}}
	for method, want := range map[retrodict.Method][]float64{
		OLS{}: {5, 0, 7}, Tikhonov{Alpha: 1}: {3, 0.1, 7}, Lasso{Alpha: 1}: {4.5, 0.2, 7},
	} {
		checkClose(t, method, mustSolve(t, problem, method).X, want, 1e-12)
	}
}

// streamed is a matrix that stays in its file, and counts the rows that are read.
type streamed struct {
	mat.Matrix
	rows linop.Matrix
	read *atomic.Int64
}

func (s streamed) Apply(dst, x []float64) { s.rows.Apply(dst, x); s.read.Add(int64(len(dst))) }

func (s streamed) Adjoint(dst, y []float64) { s.rows.Adjoint(dst, y); s.read.Add(int64(len(y))) }

func (s streamed) RowBlock(buffer []float64, from, to int) []float64 {
	s.read.Add(int64(to - from))
	return buffer[:copy(buffer, s.rows.RowBlock(nil, from, to))]
}

func TestEveryKindOfMatrixGivesTheSameAnswer(t *testing.T) {
	for _, p := range []int{400, 20} {
		problem := plumes(3, p, 140, 0.4)
		var entries []linop.Entry
		for k, v := range problem.M.(*mat.Dense).RawMatrix().Data {
			if v != 0 {
				entries = append(entries, linop.Entry{Row: int32(k / 140), Col: int32(k % 140), Value: v})
			}
		}
		sparse, file := linop.NewSparse(p, 140, entries), streamed{problem.M, linop.AsMatrix(problem.M), new(atomic.Int64)}
		for _, method := range append(everyMethod(), Lasso{}) {
			want := mustSolve(t, problem, method)
			file.read.Store(0)
			for _, other := range []*retrodict.Problem{{M: sparse}, {Operator: sparse}, {Operator: struct{ linop.Operator[float64] }{sparse}}, {M: file}} {
				other.Y = problem.Y
				checkClose(t, method, mustSolve(t, other, method).Fitted, want.Fitted, 1e-7)
			}
			// Solve itself makes two of the passes.
			if passes := file.read.Load() / int64(p); passes > 5 {
				t.Errorf("%+v read the matrix %d times", method, passes)
			}
		}
	}
}

func TestPathEqualsSingleSolves(t *testing.T) {
	problem, alphas := withForest(plumes(4, 80, 28, 1)), []float64{1, 1e3, 1e-3, 10}
	for _, power := range []float64{0.5, 1, 1.5, 2} {
		path, err := Path(t.Context(), problem, power, alphas)
		if err != nil {
			t.Fatal(err)
		}
		for k, alpha := range alphas {
			checkClose(t, Lp{P: power, Alpha: alpha}, path[k], mustSolve(t, problem, Lp{P: power, Alpha: alpha}).X, 1e-6)
		}
	}
}

func TestThreadsDoNotChangeTheAnswer(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	problem := plumes(5, 6000, 60, 2)
	for _, method := range []retrodict.Method{OLS{}, Lasso{}, Tikhonov{}} {
		runtime.GOMAXPROCS(1)
		one := mustSolve(t, problem, method).X
		if runtime.GOMAXPROCS(3); !slices.Equal(one, mustSolve(t, problem, method).X) {
			t.Errorf("%s depends on the number of threads", method.Name())
		}
	}
}

func TestRefusals(t *testing.T) {
	plain, guessed, ensemble := plumes(6, 9, 3, 1), plumes(6, 9, 3, 1), plumes(6, 9, 3, 1)
	guessed.FirstGuess, ensemble.Ensemble = []float64{1, 1, 1}, []mat.Matrix{plain.M}
	for _, c := range []struct {
		problem *retrodict.Problem
		method  retrodict.Method
		want    string
	}{
		{plain, Lp{}, "power"}, {plain, Lp{P: math.NaN()}, "power"}, {plain, Lasso{Alpha: -1}, "alpha"},
		{plain, Tikhonov{Alpha: math.Inf(1)}, "alpha"}, {plain, Lasso{Rule: 7}, "no rule"},
		{guessed, NNLS{}, "first guess"}, {ensemble, OLS{}, "ensemble"}, {ensemble, NNLS{}, "ensemble"}, {ensemble, Lasso{}, "ensemble"},
	} {
		if _, err := retrodict.Solve(t.Context(), c.problem, c.method, nil); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%+v: got %v, want an error about %q", c.method, err, c.want)
		}
	}
}

func TestLimitsAndCancelling(t *testing.T) {
	problem := plumes(7, 200, 100, 2)
	for _, method := range []retrodict.Method{NNLS{}, Lasso{Alpha: 1e-3}, Lp{P: 1.5, Alpha: 1}, Lp{P: 0.5, Alpha: 1}} {
		result, err := retrodict.Solve(t.Context(), problem, method, &retrodict.Settings{MaxIterations: 1})
		if !errors.Is(err, retrodict.ErrNotConverged) || result.Iterations != 1 || floats.Min(result.X) < 0 {
			t.Errorf("%+v with one iteration: %v", method, err)
		}
	}
	for _, method := range []retrodict.Method{Lasso{}, Tikhonov{Rule: GCV}, Lp{P: 1.5, Rule: LCurve}} {
		ctx, cancel := context.WithCancel(t.Context())
		_, err := retrodict.Solve(ctx, problem, method, &retrodict.Settings{Progress: func(float64) { cancel() }})
		if !errors.Is(err, context.Canceled) {
			t.Errorf("%+v after cancelling: %v", method, err)
		}
	}
}

func TestProductDescendsToWholeNumbers(t *testing.T) {
	for _, c := range []struct {
		model       Multiplicative
		start, want [2]float64
	}{
		{Multiplicative{Y: 6, Alpha: 1}, [2]float64{4, 3.3}, [2]float64{2, 3}},
		{Multiplicative{Y: 6}, [2]float64{1, 4}, [2]float64{1.5, 4}},
		{Multiplicative{Y: 6, Alpha: 1, Levels: []float64{12, 0.5}}, [2]float64{9, 0.6}, [2]float64{12, 0.5}},
	} {
		path := c.model.Descend(c.start)
		checkClose(t, c, path[len(path)-1][:], c.want[:], 1e-9)
		for k := 1; k < len(path); k++ {
			if c.model.Loss(path[k]) > c.model.Loss(path[k-1])+1e-15 {
				t.Errorf("%+v: the loss rises at step %d", c, k)
			}
		}
	}
}
