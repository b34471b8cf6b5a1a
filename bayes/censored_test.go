package bayes

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/retrodict/retrodict"
	"github.com/retrodict/retrodict/dataset"
)

func linkedMethods() []retrodict.Method { return []retrodict.Method{Ridge{}, ARD{}, LSAPC{}, LSAPCi{}} }

func TestLooseBoundsLeaveTheVariationalAnswer(t *testing.T) {
	m, y := []float64{1, 0, 0, 1, 1, 1, 1, 2, 2, 1, 3, 1}, []float64{2.02, 2.97, 5.01, 8.03, 0, 1}
	plain := &retrodict.Problem{M: mat.NewDense(4, 2, m[:8]), Y: y[:4]}
	bounded := &retrodict.Problem{M: mat.NewDense(6, 2, m), Y: y,
		Details: dataset.Details{Limit: []float64{4: 50, 5: 1}, Below: []bool{4: true, 5: false}, Above: []bool{5: true}}}
	for _, method := range linkedMethods() {
		want, _ := retrodict.Solve(t.Context(), plain, method, nil)
		got, err := retrodict.Solve(t.Context(), bounded, method, nil)
		if err != nil || !floats.EqualApprox(got.X, want.X, 1e-3) || math.Abs(got.Learned["noise_sd"]/want.Learned["noise_sd"]-1) > 0.05 {
			t.Errorf("%s: got %v and %v (%v), want %v and %v", method.Name(), got.X, got.Learned, err, want.X, want.Learned)
		}
	}
}

// censoredProblem hides the lowest and highest readings, which together are about three quarters of all.
func censoredProblem(seed uint64, rows, n int, noise float64) (problem *retrodict.Problem, truth []float64) {
	rng, m, y := rand.New(rand.NewPCG(seed, 1)), mat.NewDense(rows, n, nil), make([]float64, rows)
	d := dataset.Details{Limit: make([]float64, rows), Below: make([]bool, rows), Above: make([]bool, rows)}
	truth = make([]float64, n)
	copy(truth[n/3:], []float64{2, 5, 3})
	for i := range rows {
		for j := range n {
			m.Set(i, j, math.Pow(rng.Float64(), 3))
		}
		if y[i] = floats.Dot(m.RawRowView(i), truth) + noise*rng.NormFloat64(); y[i] < 3 {
			y[i], d.Limit[i], d.Below[i] = 0, 3, true
		} else if y[i] > 5 {
			y[i], d.Limit[i], d.Above[i] = 5, 5, true
		}
	}
	return &retrodict.Problem{M: m, Y: y, Details: d}, truth
}

func TestCensoredReadingsGiveTheTruthAndItsNoise(t *testing.T) {
	const noise = 0.3
	problem, truth := censoredProblem(1, 800, 10, noise)
	for _, method := range linkedMethods() {
		got, err := retrodict.Solve(t.Context(), problem, method, nil)
		if err != nil || floats.Distance(got.X, truth, math.Inf(1)) > 0.25 || math.Abs(got.Learned["noise_sd"]/noise-1) > 0.15 {
			t.Errorf("%s: got %.3g and %v (%v)", method.Name(), got.X, got.Learned, err)
		}
	}
}

func TestDrawnReadingsKeepTheirBoundsAndTheEquations(t *testing.T) {
	problem, truth := censoredProblem(2, 40, 6, 0.3)
	s, err := newScaledProblem(t.Context(), problem, "gibbs", Options{}, false)
	if err != nil {
		t.Fatal(err)
	}
	floats.Scale(1/s.unit, truth)
	s.drawCensored(truth, 4, rand.New(rand.NewPCG(1, 2)))
	for i, y := range s.y {
		if side := problem.Details.Side(i); side*(y-problem.Details.Limit[i]) > 0 || (side == 0) != (y == problem.Y[i]) {
			t.Errorf("reading %d became %g", i, y)
		}
	}
	misfit := s.misfit(truth)
	if err := s.rebuild(t.Context()); err != nil || math.Abs(s.misfit(truth)/misfit-1) > 1e-9 {
		t.Errorf("the misfit is %g, and %g after reading M again (%v)", misfit, s.misfit(truth), err)
	}
}
