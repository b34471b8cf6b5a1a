package errormodel

import (
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/retrodict/retrodict"
	"github.com/retrodict/retrodict/internal/kernel/dense"
)

// noisy reads a positive x through a random matrix, with a relative error and a floor.
func noisy(seed uint64, rows, cols int, share, noise float64) *retrodict.Problem {
	rng := rand.New(rand.NewPCG(seed, 1))
	m, y := mat.NewDense(rows, cols, nil), make([]float64, rows)
	for i := range rows {
		size := math.Exp(2 * rng.NormFloat64())
		for j := range cols {
			m.Set(i, j, size*math.Pow(rng.Float64(), 8)/float64(cols))
			y[i] += m.At(i, j) * float64(10+j%5)
		}
		y[i] = y[i]*(1+share*rng.NormFloat64()) + noise*rng.NormFloat64()
	}
	return &retrodict.Problem{M: m, Y: y}
}

func fit(t *testing.T, p *retrodict.Problem) *Model {
	t.Helper()
	m, err := Fit(t.Context(), Prepare(p.Y, p.Details), p)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

// With half as many unknowns as readings, residuals hold only half of the errors' variance.
func TestErrorsAreLearnedInFull(t *testing.T) {
	for _, cols := range []int{5, 200} {
		learned := fit(t, noisy(1, 400, cols, 0.02, 0.01)).Describe()
		if math.Abs(learned["relative_error"]/0.02-1) > 0.2 || math.Abs(learned["noise_sd"]/0.01-1) > 0.3 || learned["transport_error"] > 0.01 {
			t.Errorf("with %d unknowns: %v", cols, learned)
		}
	}
}

func TestEvidenceFavoursTheRightMatrix(t *testing.T) {
	p := noisy(2, 100, 5, 0.1, 0.1)
	right := fit(t, p).Evidence
	rng := rand.New(rand.NewPCG(2, 2))
	p.M.(*mat.Dense).Apply(func(_, _ int, v float64) float64 { return v * math.Exp(rng.NormFloat64()/2) }, p.M)
	wrong := fit(t, p).Evidence
	// It is a density of the readings, so their unit moves it by the Jacobian.
	floats.Scale(10, p.Y)
	if moved := wrong - fit(t, p).Evidence; right < wrong+20 || math.Abs(moved-100*math.Ln10) > 1e-3 {
		t.Errorf("the right matrix has %v and the wrong one %v, which another unit moves by %v", right, wrong, moved)
	}
}

func TestInvariantToThreads(t *testing.T) {
	p := noisy(3, 700, 8, 0.2, 0.5)
	want := fit(t, p).Reference
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(3))
	if !slices.Equal(fit(t, p).Reference, want) {
		t.Error("the fit depends on the number of threads")
	}
}

func TestNonNegativeFitIsOptimal(t *testing.T) {
	const n, bounded = 30, 27
	rng := rand.New(rand.NewPCG(4, 4))
	for range 20 {
		curvature, slope, row := dense.NewSymmetric(n), make([]float64, n), make([]float64, n)
		gram := dense.NewGram(curvature)
		for range 40 {
			for j := range row {
				row[j] = 1 + rng.NormFloat64()
			}
			gram.AddRow(1, row)
			dense.Axpy(slope, 30*rng.NormFloat64(), row)
		}
		gram.Flush()
		x := make([]float64, n)
		solveNonNegative(&dense.Cholesky{}, x, curvature, slope, bounded)
		curvature.MulVec(row, x)
		for j, v := range x {
			if pull := (slope[j] - row[j]) / math.Sqrt(curvature.At(j, j)); pull > 0.011 || v != 0 && pull < -1e-9 || v < 0 && j < bounded {
				t.Fatalf("entry %d is %v, and is pulled by %v", j, v, pull)
			}
		}
	}
}

// Two normal votes of deviation 1 at ±1 multiply to one of variance ½, and the hidden part adds its own.
func TestVotesMultiply(t *testing.T) {
	votes := []distuv.StudentsT{{Mu: -1, Sigma: 1, Nu: 1e6}, {Mu: 1, Sigma: 1, Nu: 1e6}}
	for i, got := range quantilesOfProduct(votes, 0.5, 6, 10) {
		if want := math.Sqrt(0.75) * distuv.UnitNormal.Quantile((float64(i)+0.5)/10); math.Abs(got-want) > 0.005 {
			t.Errorf("quantile %d is %v, want %v", i, got, want)
		}
	}
}
