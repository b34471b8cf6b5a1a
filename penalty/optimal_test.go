package penalty

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/retrodict/retrodict"
	"github.com/retrodict/retrodict/dataset"
	"github.com/retrodict/retrodict/linop"
)

// plumes returns a problem whose columns are overlapping bumps, as ill-conditioned as the width makes them.
func plumes(seed uint64, p, n int, width float64) *retrodict.Problem {
	rng := rand.New(rand.NewPCG(seed, 7))
	m, x, y := mat.NewDense(p, n, nil), make([]float64, n), make([]float64, p)
	for j := range x {
		x[j] = max(0, 3*rng.NormFloat64()-1)
	}
	for i := range p {
		at, height := rng.Float64()*float64(n), math.Exp(rng.NormFloat64())
		for j := range n {
			if d := (float64(j) - at) / width; math.Abs(d) < 6 {
				m.Set(i, j, height*math.Exp(-d*d/2))
			}
		}
		y[i] = floats.Dot(m.RawRowView(i), x) + 0.3*rng.NormFloat64()
	}
	return &retrodict.Problem{M: m, Y: y}
}

// withForest makes seven species: a chain with a branch, a pair whose range starts at 0, and one that is free.
func withForest(problem *retrodict.Problem) *retrodict.Problem {
	problem.Species = []string{"a", "b", "c", "d", "e", "f", "g"}
	problem.Ratios = []retrodict.Ratio{
		{Numerator: "a", Denominator: "c", Low: 0.5, High: 3}, {Numerator: "c", Denominator: "b", Low: 2, High: 0.2},
		{Numerator: "d", Denominator: "b", Low: 1.5, High: 1.5}, {Numerator: "f", Denominator: "g", Low: 0, High: 2},
	}
	return problem
}

// violation returns how far x is from the Karush-Kuhn-Tucker conditions, relative to ‖Mᵀy‖∞: the steepest
// fall of the objective along an allowed direction. The extreme directions scale up or down a connected
// set of one step's species, or lift them from zero along a corner; it tries them all.
func violation(t *testing.T, problem *retrodict.Problem, x []float64, power, alpha float64) float64 {
	t.Helper()
	p, n := problem.Dims()
	residual, gradient := make([]float64, p), make([]float64, n)
	problem.Op().Adjoint(gradient, problem.Y)
	scale := floats.Norm(gradient, math.Inf(1))
	problem.Op().Apply(residual, x)
	floats.Sub(residual, problem.Y)
	problem.Op().Adjoint(gradient, residual)
	// rate is the derivative of half the objective when unknown j moves by d.
	rate := func(j int, d float64) float64 {
		off := x[j]
		if problem.FirstGuess != nil {
			off -= problem.FirstGuess[j]
		}
		side := off
		if math.Abs(off) <= 1e-11*math.Abs(x[j]) && power <= 1 {
			off, side = 0, d
		}
		if d == 0 || alpha == 0 {
			return d * gradient[j]
		}
		return d * (gradient[j] + math.Copysign(alpha*power/2*math.Pow(math.Abs(off), power-1), side))
	}
	unknowns, worst := problem.Unknowns(), 0.0
	columns := make([][]int, unknowns.Species())
	for s := range columns {
		columns[s] = unknowns.Columns(dataset.Species, s)
	}
	linked := func(s int) bool {
		return slices.ContainsFunc(unknowns.Links, func(l retrodict.SpeciesLink) bool { return l.Child == s || l.Parent == s })
	}
	for step := range unknowns.Steps() {
		at := func(s int) float64 { return x[columns[s][step]] }
		try := func(d []float64) {
			for _, l := range unknowns.Links {
				tight := func(ratio float64) bool { return math.Abs(at(l.Child)-ratio*at(l.Parent)) <= 1e-11*at(l.Child) }
				if tight(l.Low) && d[l.Child] < l.Low*d[l.Parent]-1e-9 || tight(l.High) && d[l.Child] > l.High*d[l.Parent]+1e-9 {
					return
				}
			}
			sum := 0.0
			for s, v := range d {
				if v < 0 && at(s) == 0 && (linked(s) || !problem.AllowNegative) {
					return
				}
				sum += rate(columns[s][step], v)
			}
			worst = max(worst, -sum/floats.Norm(d, 1))
		}
		for s := range unknowns.Species() {
			if at(s) < 0 && (linked(s) || !problem.AllowNegative) {
				t.Fatalf("species %d is %v at step %d", s, at(s), step)
			}
			for code := range int(math.Pow(3, float64(len(unknowns.Links)))) {
				d := make([]float64, unknowns.Species())
				d[s] = 1
				for _, l := range unknowns.Links {
					if at(l.Child) < l.Low*at(l.Parent) || at(l.Child) > l.High*at(l.Parent) {
						t.Fatalf("ratio %v/%v is outside %v", at(l.Child), at(l.Parent), l)
					}
					d[l.Child] += []float64{0, l.Low, l.High}[code%3] * d[l.Parent]
					code /= 3
				}
				try(d)
				floats.Scale(-1, d)
				try(d)
			}
		}
	}
	return worst / scale
}

func mustSolve(t testing.TB, problem *retrodict.Problem, method retrodict.Method) *retrodict.Result {
	t.Helper()
	result, err := retrodict.Solve(t.Context(), problem, method, nil)
	if err != nil {
		t.Fatalf("%+v: %v", method, err)
	}
	return result
}

// spoil gives the problem one awkward trait, or none.
func spoil(rng *rand.Rand, problem *retrodict.Problem) {
	m := problem.M.(*mat.Dense)
	p, n := m.Dims()
	switch rng.IntN(8) {
	case 0: // equal and empty columns
		m.SetCol(1, mat.Col(nil, 0, m))
		m.SetCol(n-1, mat.Col(nil, 0, m))
		m.SetCol(3, make([]float64, p))
	case 1: // both signs
		m.Apply(func(_, _ int, _ float64) float64 { return rng.NormFloat64() }, m)
	case 2: // an exact fit
		problem.Op().Apply(problem.Y, slices.Repeat([]float64{1}, n))
	case 3: // columns of very different sizes
		m.Apply(func(_, j int, v float64) float64 { return v * math.Pow10(-j%5) }, m)
	case 4: // ties everywhere
		m.Apply(func(_, _ int, _ float64) float64 { return float64(rng.IntN(2)) }, m)
	}
}

func TestOptimalityConditionsHold(t *testing.T) {
	for seed := range uint64(40) {
		rng := rand.New(rand.NewPCG(seed, 1))
		p, n := []int{90, 30, 8}[seed%3], 7*(1+rng.IntN(8))
		problem := plumes(seed, p, n, []float64{0.5, 1.5, 4}[rng.IntN(3)])
		problem.AllowNegative, problem.Interleaved = rng.IntN(3) == 0, rng.IntN(2) == 0
		if rng.IntN(2) == 0 {
			withForest(problem)
		}
		spoil(rng, problem)
		t.Run(fmt.Sprint(seed, p, n, problem.Ratios != nil, seed%4 == 0), func(t *testing.T) {
			if !problem.AllowNegative {
				if v := violation(t, problem, mustSolve(t, problem, NNLS{}).X, 1, 0); !(v < 1e-11) {
					t.Errorf("nnls: violation %g", v)
				}
			}
			for j := 0; j < n && seed%4 == 0; j++ {
				problem.FirstGuess = append(problem.FirstGuess, max(0, rng.NormFloat64()+0.5))
			}
			for _, power := range []float64{0.5, 1, 1.5, 2, 3} {
				alpha := math.Pow(10, 2-6*rng.Float64())
				x := mustSolve(t, problem, Lp{P: power, Alpha: alpha}).X
				if v := violation(t, problem, x, power, alpha); !(v < 1e-7) || (power == 1 || power == 2) && v > 1e-9 {
					t.Errorf("p = %v, alpha = %g: violation %g", power, alpha, v)
				}
			}
		})
	}
}

// blur is a convolution with (1, 4, 6, 4, 1)/16, known only by its products.
type blur struct {
	n        int
	products *int
}

func (b blur) Dims() (rows, cols int) { return b.n, b.n }

func (b blur) Adjoint(dst, y []float64) { b.Apply(dst, y) }

func (b blur) Apply(dst, x []float64) {
	*b.products++
	clear(dst)
	for k, tap := range []float64{1. / 16, 4. / 16, 6. / 16, 4. / 16, 1. / 16} {
		floats.AddScaled(dst[max(0, k-2):min(b.n, b.n+k-2)], tap, x[max(0, 2-k):min(b.n, b.n+2-k)])
	}
}

func blurredSpikes(n int) (problem *retrodict.Problem, truth []float64) {
	rng := rand.New(rand.NewPCG(3, 3))
	problem, truth = &retrodict.Problem{Operator: blur{n, new(int)}, Y: make([]float64, n)}, make([]float64, n)
	for range n / 20 {
		truth[rng.IntN(n)] = 1 + rng.Float64()
	}
	problem.Operator.Apply(problem.Y, truth)
	for i := range n {
		problem.Y[i] += 0.02 * rng.NormFloat64()
	}
	return problem, truth
}

func TestOperatorWithManyUnknowns(t *testing.T) {
	for n, m := range map[int]Lp{3000: {P: 1}, 4000: {P: 1, Alpha: 0.03}, 65_000: {P: 2, Alpha: 0.01}} {
		problem, _ := blurredSpikes(n)
		var method retrodict.Method = m
		if m.Alpha == 0 {
			method = NNLS{}
		}
		x := mustSolve(t, problem, method).X
		if v := violation(t, problem, x, m.P, m.Alpha); !(v < 1e-7) {
			t.Errorf("%+v: violation %g", m, v)
		}
	}
}

func TestLargeSparseMatrixWithRatios(t *testing.T) {
	const p, n = 3200, 3003
	rng := rand.New(rand.NewPCG(4, 4))
	entries, y := make([]linop.Entry, 6*p), make([]float64, p)
	for k := range entries {
		entries[k] = linop.Entry{Row: int32(k / 6), Col: rng.Int32N(n), Value: rng.Float64()}
		y[k/6] += entries[k].Value * float64(entries[k].Col%3)
	}
	problem := withForest(&retrodict.Problem{M: linop.NewSparse(p, n, entries), Y: y})
	if v := violation(t, problem, mustSolve(t, problem, Lasso{Alpha: 1}).X, 1, 1); !(v < 1e-7) {
		t.Errorf("violation %g", v)
	}
}
