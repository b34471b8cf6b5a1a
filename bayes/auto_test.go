package bayes

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/retrodict/retrodict"
)

func totalOf(r *retrodict.Result) (lower, estimate, upper float64) {
	lower, upper = r.Posterior.Interval(ones(len(r.X)), 0.9)
	return lower, floats.Sum(r.X), upper
}

func TestAutoFindsAPulseAndItsZeros(t *testing.T) {
	truth := box(30, 10, 17, 5)
	result := solve(t, blurred(truth, 300, 1, 1), Auto{}, nil)
	wantNear(t, "error", gap(result.X, truth), 0, 0.05)
	if zeros := floats.Count(func(v float64) bool { return v == 0 }, result.X); zeros < 20 {
		t.Errorf("%d of 23 empty steps are exactly zero: %.2f", zeros, result.X)
	}
}

// Many readings of a blurred release leave open only where its jumps lie, and each such pattern is a narrow peak.
func TestAutoMovesBetweenPatternsOfJumps(t *testing.T) {
	truth := box(80, 10, 30, 10)
	for j := 45; j < 65; j++ {
		truth[j] = 15 * math.Sin(math.Pi*float64(j-44)/21)
	}
	sweeps := 0
	for seed := range uint64(3) {
		sweeps += solve(t, blurred(truth, 3000, 1, seed), Auto{}, nil).Iterations
	}
	if sweeps > 3*3000 {
		t.Errorf("three runs took %d sweeps", sweeps)
	}
}

func TestAutoOnUnknownsWithoutOrder(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for _, signed := range []bool{false, true} {
		truth, m := make([]float64, 30), mat.NewDense(90, 30, nil)
		for j := range truth {
			if truth[j] = float64(rng.IntN(2)) * 3 * rng.NormFloat64(); !signed {
				truth[j] = math.Abs(truth[j])
			}
		}
		m.Apply(func(int, int, float64) float64 { return rng.NormFloat64() }, m)
		p := &retrodict.Problem{M: m, Y: make([]float64, 90), AllowNegative: signed}
		p.Op().Apply(p.Y, truth)
		for i := range p.Y {
			p.Y[i] += rng.NormFloat64()
		}
		var leastSquares mat.VecDense
		if err := leastSquares.SolveVec(m, mat.NewVecDense(90, p.Y)); err != nil {
			t.Fatal(err)
		}
		if got, peer := gap(solve(t, p, Auto{}, nil).X, truth), gap(leastSquares.RawVector().Data, truth); got > 1.1*peer {
			t.Errorf("signed %v: error %.3f, where least squares has %.3f", signed, got, peer)
		}
	}
}

func TestAutoExactFit(t *testing.T) {
	truth := []float64{1, 0, 3, 3, 0.5, 2, 0, 0}
	wantNear(t, "error", gap(solve(t, blurred(truth, 40, 0, 4), Auto{}, nil).X, truth), 0, 2e-3)

	// A smooth profile under a blur is the hard case: chains freeze into combs that fit almost as well.
	hump := make([]float64, 24)
	for j := range hump {
		hump[j] = 10 * math.Exp(-math.Pow(float64(j-12)/5, 2))
	}
	wantNear(t, "error on a hump", gap(solve(t, blurred(hump, 150, 0, 5), Auto{}, nil).X, hump), 0, 0.01)
}

// Two spare readings cannot show that there is no error at all, so the answer is exact only within its interval.
func TestAutoExactFitOfFewReadings(t *testing.T) {
	p := &retrodict.Problem{M: mat.NewDense(4, 2, []float64{1, 0, 0, 1, 1, 1, 2, 1}), Y: []float64{1, 2, 3, 4}}
	result := solve(t, p, Auto{}, nil)
	wantNear(t, "error", gap(result.X, []float64{1, 2}), 0, 0.02)
	if lower, _, upper := totalOf(result); !(lower < 3 && 3 < upper) {
		t.Errorf("the total is %v to %v", lower, upper)
	}
}

// mixture has two species, the second four times the first. Alike gives them the same columns.
func mixture(alike bool, low, high float64) *retrodict.Problem {
	profile := box(8, 2, 6, 1)
	first, second := blurred(profile, 200, 0.05, 2), blurred(profile, 200, 0.05, 3)
	if alike {
		second = first
	}
	var m mat.Dense
	m.Augment(first.M, second.M)
	return &retrodict.Problem{
		M: &m, Y: floats.AddScaledTo(make([]float64, 200), first.Y, 4, second.Y),
		Species: []string{"a", "b"}, Ratios: []retrodict.Ratio{{Numerator: "b", Denominator: "a", Low: low, High: high}},
	}
}

func TestAutoRatios(t *testing.T) {
	for _, c := range []struct {
		name            string
		alike           bool
		low, high, want float64
		fromData        bool
	}{
		{"told by the readings", false, 1, 20, 4, true},
		// For a log-uniform ratio r, the mean of 1/(1 + r) is that of r = 2.74.
		{"left to the range", true, 1, 9, 2.74, false},
		{"held in by an end", false, 5, 20, 5, false},
		{"fixed", false, 4, 4, 4, false},
	} {
		result := solve(t, mixture(c.alike, c.low, c.high), Auto{}, nil)
		wantNear(t, c.name, floats.Sum(result.X[8:])/floats.Sum(result.X[:8]), c.want, 0.15*c.want)
		if result.Ratios[0].FromData != c.fromData {
			t.Log(result.Posterior.Quotient(box(16, 8, 16, 1), box(16, 0, 8, 1), 0.9))
			t.Errorf("%s: FromData is %v", c.name, !c.fromData)
		}
		for step, a := range result.X[:8] {
			if b := result.X[8+step]; b < c.low*a*(1-1e-9) || b > c.high*a*(1+1e-9) {
				t.Errorf("%s: the ratio at step %d is %v", c.name, step, b/a)
			}
		}
	}
}

func TestAutoSetsFaultsAside(t *testing.T) {
	truth := box(12, 3, 8, 5)
	p := blurred(truth, 200, 0.3, 4)
	p.Y[7], p.Y[50], p.Y[120] = p.Y[7]+40, 1e9, -999
	result := solve(t, p, Auto{}, nil)
	wantNear(t, "error", gap(result.X, truth), 0, 0.04)
	if !slices.Equal(result.Faulty, []int{7, 50, 120}) {
		t.Errorf("faulty readings: %v", result.Faulty)
	}
}

func TestAutoHeedsSigma(t *testing.T) {
	truth := box(10, 2, 7, 5)
	p := blurred(truth, 100, 0.02, 5)
	p.Details.Sigma = slices.Repeat([]float64{0.02, 5, 5, 5}, 25)
	rng := rand.New(rand.NewPCG(5, 5))
	for i, sigma := range p.Details.Sigma {
		p.Y[i] += (sigma - 0.02) * rng.NormFloat64()
	}
	wantNear(t, "error", gap(solve(t, p, Auto{}, nil).X, truth), 0, 0.02)
}

func TestAutoTakesLimitsAsBounds(t *testing.T) {
	const rows, limit = 200, 4
	truth := box(10, 0, 10, 1)
	p := blurred(truth, rows, 0.3, 6)
	p.Details.Limit, p.Details.Below = slices.Repeat([]float64{limit}, rows), make([]bool, rows)
	for i, v := range p.Y {
		if v < limit {
			p.Y[i], p.Details.Below[i] = 0, true
		}
	}
	_, total, _ := totalOf(solve(t, p, Auto{}, nil))
	wantNear(t, "total", total, 10, 0.6)

	// With no detection at all, the limits still bound the release.
	clear(p.Y)
	p.Details.Below = slices.Repeat([]bool{true}, rows)
	if _, total, upper := totalOf(solve(t, p, Auto{}, nil)); !(total < 3 && 0 < upper && upper < 10) {
		t.Errorf("with no detection: total %v, up to %v", total, upper)
	}
}

func TestAutoLearnsBackgrounds(t *testing.T) {
	truth := box(12, 3, 8, 5)
	p := blurred(truth, 300, 0.3, 8)
	p.Background = true
	level := func(i int) float64 { return 100 + 7*math.Sin(float64(i%15)) }
	for i := range p.Y {
		p.Y[i] += level(i)
		p.Details.Station = append(p.Details.Station, fmt.Sprint("S", i%15))
	}
	result := solve(t, p, Auto{}, nil)
	wantNear(t, "error", gap(result.X, truth), 0, 0.04)
	for i, v := range result.Background[:15] {
		wantNear(t, "background", v, level(i), 0.3)
	}
}

func TestEnsembleWidensTheInterval(t *testing.T) {
	p := blurred(box(12, 3, 8, 5), 200, 0.3, 9)
	lower, _, upper := totalOf(solve(t, p, Auto{}, nil))
	for _, factor := range []float64{0.8, 1.2} {
		var member mat.Dense
		member.Scale(factor, p.M)
		p.Ensemble = append(p.Ensemble, &member)
	}
	wideLower, total, wideUpper := totalOf(solve(t, p, Auto{}, nil))
	if !(upper/lower < 1.15 && wideLower < 25/1.2 && wideUpper > 25/0.8 && math.Abs(total/25-1) < 0.1) {
		t.Errorf("alone %.1f to %.1f; with the ensemble %.1f, from %.1f to %.1f", lower, upper, total, wideLower, wideUpper)
	}
}

func TestAutoInvariants(t *testing.T) {
	p := blurred(box(20, 5, 12, 2), 150, 0.5, 10)
	want := solve(t, p, Auto{}, nil)

	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(3))
	if !slices.Equal(solve(t, p, Auto{}, nil).X, want.X) {
		t.Error("the estimate depends on the number of threads")
	}

	var m mat.Dense
	m.Scale(1e-20, p.M)
	rescaled := solve(t, &retrodict.Problem{M: &m, Y: floats.ScaleTo(make([]float64, 150), 1e-7, p.Y)}, Auto{}, nil).X
	floats.Scale(1e-13, rescaled)
	wantNear(t, "gap in other units", gap(rescaled, want.X), 0, 1e-6)

	m.Apply(func(i, j int, _ float64) float64 { return p.M.At(149-i, j) }, &m)
	reversed := &retrodict.Problem{M: &m, Y: slices.Clone(p.Y)}
	slices.Reverse(reversed.Y)
	wantNear(t, "gap in another row order", gap(solve(t, reversed, Auto{}, nil).X, want.X), 0, 1e-6)
}

func TestAutoReportsTooFewSweeps(t *testing.T) {
	result, err := retrodict.Solve(t.Context(), mixture(true, 1, 9), Auto{}, &retrodict.Settings{MaxIterations: 10})
	if !errors.Is(err, retrodict.ErrNotConverged) || result.Iterations != 10 || floats.Sum(result.X) <= 0 {
		t.Errorf("got %+v, %v", result, err)
	}
}
