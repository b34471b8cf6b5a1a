package penalty

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/retrodict/retrodict"
)

// heldOutError cross-validates by solving each fold's problem from nothing.
func heldOutError(t *testing.T, problem *retrodict.Problem, power, alpha float64) (sum float64) {
	fold, count := problem.Details.Folds(problem.Y, foldCount)
	m := problem.M.(*mat.Dense)
	p, n := m.Dims()
	for f := range count {
		rest, rows := *problem, []float64(nil)
		rest.Y, rest.Details.Station = nil, nil
		for i := range p {
			if fold[i] != f {
				rows, rest.Y = append(rows, m.RawRowView(i)...), append(rest.Y, problem.Y[i])
			}
		}
		rest.M = mat.NewDense(len(rest.Y), n, rows)
		x := mustSolve(t, &rest, Lp{P: power, Alpha: alpha * float64(len(rest.Y)) / float64(p)}).X
		for i := range p {
			if fold[i] == f {
				sum += math.Pow(problem.Y[i]-floats.Dot(m.RawRowView(i), x), 2)
			}
		}
	}
	return sum
}

func TestCrossValidationFindsTheLeastHeldOutError(t *testing.T) {
	for _, c := range []struct {
		p, n   int
		power  float64
		signed bool
	}{
		{120, 35, 1, false}, {120, 35, 2, false}, {120, 35, 1.5, true}, {30, 105, 1, false}, {30, 105, 2, false},
		{30, 105, 2, true}, {260, 170, 2, true}, {200, 240, 2, true},
	} {
		problem := plumes(8, c.p, c.n, float64(c.n)/20)
		problem.AllowNegative = c.signed
		for i := range c.p {
			problem.Details.Station = append(problem.Details.Station, fmt.Sprint(i/3))
		}
		result := mustSolve(t, problem, Lp{P: c.power})
		alpha := result.Learned["alpha"]
		checkClose(t, c, mustSolve(t, problem, Lp{P: c.power, Alpha: alpha}).X, result.X, 1e-6)
		chosen := heldOutError(t, problem, c.power, alpha)
		for _, factor := range []float64{0.01, 0.1, 10, 100} {
			if other := heldOutError(t, problem, c.power, factor*alpha); other < 0.99*chosen {
				t.Errorf("%+v: %g times the chosen weight scores %g, against %g", c, factor, other, chosen)
			}
		}
	}
}

func TestGCVAgreesWithItsFormula(t *testing.T) {
	for _, size := range [][2]int{{80, 30}, {30, 80}} {
		problem, solution := withSpectrum(size[0], size[1], 30, 1e-4, 0.02)
		gcv := func(alpha float64) float64 {
			fitted, spare := make([]float64, size[0]), float64(size[0])
			problem.Op().Apply(fitted, solution(alpha))
			for _, s := range floats.LogSpan(make([]float64, 30), 1, 1e-4) {
				spare -= s * s / (s*s + alpha)
			}
			return math.Pow(floats.Distance(fitted, problem.Y, 2)/spare, 2)
		}
		chosen := gcv(mustSolve(t, problem, Tikhonov{Rule: GCV}).Learned["alpha"])
		for _, alpha := range floats.LogSpan(make([]float64, 50), 1e-8, 10) {
			if gcv(alpha) < 0.98*chosen {
				t.Errorf("%v: alpha %g scores %g, against %g", size, alpha, gcv(alpha), chosen)
			}
		}
	}
}

func TestEveryRuleComesNearTheBestWeightInAnyUnits(t *testing.T) {
	problem, _ := withSpectrum(200, 40, 40, 1e-5, 0.01)
	exact, _ := withSpectrum(200, 40, 40, 1e-5, 0)
	truth := mustSolve(t, exact, OLS{}).X
	for _, power := range []float64{0.5, 1, 1.5, 2} {
		path, err := Path(t.Context(), problem, power, floats.LogSpan(make([]float64, 15), 1e-6, 10))
		if err != nil {
			t.Fatal(err)
		}
		distance := func(x []float64) float64 { return floats.Distance(x, truth, 2) }
		best := distance(slices.MinFunc(path, func(a, b []float64) int { return int(math.Copysign(1, distance(a)-distance(b))) }))
		for _, rule := range []Rule{CrossValidation, GCV, LCurve} {
			method := Lp{P: power, Rule: rule}
			x := mustSolve(t, problem, method).X
			if power >= 1 && distance(x) > 1.5*best {
				t.Errorf("%+v: off by %g, where %g is possible", method, distance(x), best)
			}
			for _, unit := range []float64{1e-40, 1e40} {
				var m mat.Dense
				m.Scale(unit*unit, problem.M)
				scaled := &retrodict.Problem{M: &m, Y: floats.ScaleTo(make([]float64, 200), unit, problem.Y), AllowNegative: true}
				checkClose(t, method, floats.ScaleTo(make([]float64, 40), unit, mustSolve(t, scaled, method).X), x, 1e-4)
			}
		}
	}
}

func TestWeightIsChosenForAnOperator(t *testing.T) {
	problem, truth := blurredSpikes(2100)
	problem.AllowNegative = true
	errorOf := func(m Tikhonov) float64 { return floats.Distance(mustSolve(t, problem, m).X, truth, 2) }
	best := min(errorOf(Tikhonov{Alpha: 1e-3}), errorOf(Tikhonov{Alpha: 1e-2}), errorOf(Tikhonov{Alpha: 0.1}))
	for _, rule := range []Rule{CrossValidation, GCV} {
		if got := errorOf(Tikhonov{Rule: rule}); got > 1.2*best {
			t.Errorf("%v: off by %g, where %g is possible", rule, got, best)
		}
	}
}

func BenchmarkMethods(b *testing.B) {
	for _, size := range [][2]int{{900, 50}, {860, 970}, {8600, 970}, {200, 20_000}, {200_000, 200}} {
		problem := plumes(1, size[0], size[1], float64(size[1])/100)
		signed := *problem
		signed.AllowNegative = true
		run := func(name string, problem *retrodict.Problem, method retrodict.Method) {
			b.Run(fmt.Sprintf("%s/%dx%d", name, size[0], size[1]), func(b *testing.B) {
				for b.Loop() {
					mustSolve(b, problem, method)
				}
			})
		}
		for _, method := range []retrodict.Method{OLS{}, NNLS{}, Lasso{}, Tikhonov{}} {
			run(method.Name(), problem, method)
		}
		run("signed tikhonov", &signed, Tikhonov{})
	}
}
