package penalty

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/retrodict/retrodict"
	"github.com/retrodict/retrodict/dataset"
)

func TestSlackBoundsChangeNothingAndBrokenOnesPull(t *testing.T) {
	for _, c := range []struct {
		limit        float64
		below, above bool
		// The first two readings say 2 and 3, and the last is their sum.
		want []float64
	}{{50, true, false, []float64{2, 3}}, {1, false, true, []float64{2, 3}}, {2, true, false, []float64{1, 2}}, {8, false, true, []float64{3, 4}}} {
		problem := &retrodict.Problem{M: mat.NewDense(3, 2, []float64{1, 0, 0, 1, 1, 1}), Y: []float64{2, 3, 0},
			Details: dataset.Details{Limit: []float64{0, 0, c.limit}, Below: []bool{false, false, c.below}, Above: []bool{false, false, c.above}}}
		for _, method := range []retrodict.Method{OLS{}, NNLS{}, Tikhonov{Alpha: 1e-9}, Lasso{Alpha: 1e-9}, Lp{P: 0.5, Alpha: 1e-9}, Lp{P: 1.5, Alpha: 1e-9}} {
			if got, err := retrodict.Solve(t.Context(), problem, method, nil); err != nil || !floats.EqualApprox(got.X, c.want, 1e-6) {
				t.Errorf("%s with %+v: got %v, %v", method.Name(), c, got, err)
			}
		}
	}
}

func TestCensoredSolutionsAreOptimal(t *testing.T) {
	for seed := range uint64(120) {
		rng := rand.New(rand.NewPCG(seed, 7))
		p, n := 4+rng.IntN(60), 1+rng.IntN(30)
		m, y := mat.NewDense(p, n, nil), make([]float64, p)
		d := dataset.Details{Limit: make([]float64, p), Below: make([]bool, p), Above: make([]bool, p), Sigma: make([]float64, p), Station: make([]string, p)}
		for i := range p {
			for j := range n {
				m.Set(i, j, math.Pow(rng.Float64(), 4))
				y[i] += m.At(i, j) * float64(j%3)
			}
			y[i], d.Sigma[i], d.Station[i] = y[i]*math.Exp(rng.NormFloat64()/2), math.Exp(rng.NormFloat64()), string(rune('a'+i%3))
			if limit := float64(n) / 5 * math.Exp(rng.NormFloat64()); y[i] < limit {
				y[i], d.Limit[i], d.Below[i] = 0, limit, true
			} else if y[i] > 3*limit {
				y[i], d.Limit[i], d.Above[i] = 3*limit, 3*limit, true
			}
		}
		problem := &retrodict.Problem{M: m, Y: y, Details: d, Background: seed%5 == 0}
		for power, method := range []retrodict.Method{NNLS{}, Lasso{Rule: Rule(seed % 3)}, Tikhonov{Rule: Rule(seed % 3)}} {
			got, err := retrodict.Solve(t.Context(), problem, method, nil)
			if err != nil {
				t.Fatalf("seed %d, %s: %v", seed, method.Name(), err)
			}
			pull, slope, size := make([]float64, p), make([]float64, n), 0.0
			problem.Op().Apply(pull, got.X)
			if problem.Background {
				floats.Add(pull, got.Background)
			}
			for i, v := range pull {
				if pull[i] = v - y[i]; d.Side(i) != 0 {
					pull[i] = d.Side(i) * max(0, d.Side(i)*(v-d.Limit[i]))
				}
				pull[i], size = 2*pull[i]/(d.Sigma[i]*d.Sigma[i]), size+y[i]/(d.Sigma[i]*d.Sigma[i])
			}
			problem.Op().Adjoint(slope, pull)
			for j, x := range got.X {
				slope[j] += got.Learned["alpha"] * []float64{0, 1, 2 * x}[power]
				if x < 0 || slope[j] < -1e-5*size || x > 1e-9 && slope[j] > 1e-5*size {
					t.Errorf("seed %d, %s: x[%d] is %g with the slope %g of %g", seed, method.Name(), j, x, slope[j], size)
					break
				}
			}
		}
	}
}

func TestShortColumnsAreNoLackOfRank(t *testing.T) {
	y, want := []float64{2.01, 2.99, 5.01, 7.99}, []float64{2.01333e-9, 2.99e9}
	rows := [][]float64{{1e9, 0}, {0, 1e-9}, {1e9, 1e-9}, {1e9, 2e-9}}
	for _, twice := range []bool{false, true} {
		var entries []float64
		for _, row := range rows {
			if entries = append(entries, row...); twice {
				entries = append(entries, row[0])
			}
		}
		if twice {
			want = []float64{want[0] / 2, want[1], want[0] / 2}
		}
		got, err := retrodict.Solve(t.Context(), &retrodict.Problem{M: mat.NewDense(4, len(want), entries), Y: y}, OLS{}, nil)
		if err != nil || !slices.EqualFunc(got.X, want, func(a, b float64) bool { return math.Abs(a/b-1) < 1e-5 }) {
			t.Errorf("got %v, %v, want %v", got, err, want)
		}
	}
}
