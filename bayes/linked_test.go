package bayes

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/retrodict/retrodict"
	"github.com/retrodict/retrodict/internal/order"
	"github.com/retrodict/retrodict/truncnorm"
)

func TestRidgeOnOneReading(t *testing.T) {
	p := sumIsThree()
	p.AllowNegative = true
	result := solve(t, p, Ridge{held(1, 1)}, nil)
	oneDeviation := math.Erf(1 / math.Sqrt2)
	for _, weights := range [][]float64{{1, 0}, {0, 1}, {1, 1}} {
		lower, upper := result.Posterior.Interval(weights, oneDeviation)
		wantNear(t, "mean", (lower+upper)/2, floats.Sum(weights), 1e-9)
		wantNear(t, "variance", math.Pow((upper-lower)/2, 2), 2.0/3, 1e-9)
	}
	// With nothing left to learn, the bound is the evidence: the density of N(0, 3) at 3.
	wantNear(t, "elbo", result.Learned["elbo"], -1.5-math.Log(2*math.Pi*3)/2, 0.02)
}

func TestLowerBoundNeverFalls(t *testing.T) {
	p := blurred(box(20, 5, 9, 4), 60, 0.3, 1)
	p.AllowNegative = true
	plain := Options{Unaccelerated: true}
	for _, method := range []retrodict.Method{Ridge{plain}, ARD{plain}} {
		traces := solve(t, p, method, &retrodict.Settings{MaxIterations: 300, FixedIterations: true}).Traces
		bounds := traces[slices.IndexFunc(traces, func(trace retrodict.Trace) bool { return trace.Name == "elbo" })].Values
		for k := 1; k < len(bounds); k++ {
			if bounds[k] < bounds[k-1]-1e-9 {
				t.Fatalf("%s: the bound falls from %v to %v at iteration %d", method.Name(), bounds[k-1], bounds[k], k)
			}
		}
		if !(bounds[len(bounds)-1] > bounds[0]+1) {
			t.Errorf("%s: the bound does not rise", method.Name())
		}
	}
}

// literalLoop is LS-APCi with free precisions in whole matrices, as the equations are written.
func literalLoop(p *retrodict.Problem, links []Link, iterations int) []float64 {
	rows, n := p.Dims()
	y := mat.NewVecDense(rows, p.Y)
	var gram, covariance, second mat.Dense
	var rhs, centre mat.VecDense
	gram.Mul(p.M.T(), p.M)
	rhs.MulVec(p.M.T(), y)
	omega, upsilon, psi := 1/mat.Max(&gram), ones(n), ones(len(links))
	l, variance, x, shrink := mat.NewDense(n, n, nil), mat.NewDense(n, n, nil), mat.NewVecDense(n, nil), make([]float64, n)
	for c := range n {
		l.Set(c, c, 1)
	}
	rowProduct := func(c int) *mat.Dense {
		var product mat.Dense
		product.Outer(1, l.RowView(c), l.RowView(c))
		product.Add(&product, mat.NewDiagDense(n, variance.RawRowView(c)))
		return &product
	}
	traceOf := func(a, b mat.Matrix) float64 {
		var product mat.Dense
		product.Mul(a, b)
		return mat.Trace(&product)
	}
	for range iterations {
		covariance.Scale(omega, &gram)
		for c := range n {
			term := rowProduct(c)
			term.Scale(upsilon[c], term)
			covariance.Add(&covariance, term)
		}
		_ = covariance.Inverse(&covariance) // it fails only on a singular matrix, and then so does the comparison
		centre.MulVec(&covariance, &rhs)
		for j := range n {
			mean, v := truncnorm.Positive(omega*centre.AtVec(j), math.Sqrt(covariance.At(j, j))).Moments()
			x.SetVec(j, mean)
			shrink[j] = math.Sqrt(v / covariance.At(j, j))
		}
		second.Apply(func(i, j int, v float64) float64 { return x.AtVec(i)*x.AtVec(j) + shrink[i]*v*shrink[j] }, &covariance)
		for c := range n {
			upsilon[c] = (vague + 0.5) / (vague + traceOf(rowProduct(c), &second)/2)
		}
		for k, link := range links {
			c, parent := link.Child, link.Parent
			l.Set(c, parent, 0)
			s := 1 / (upsilon[c]*second.At(parent, parent) + psi[k])
			mean, v := truncnorm.Dist{Mu: -s * upsilon[c] * mat.Dot(l.RowView(c), second.RowView(parent)), Sigma: math.Sqrt(s), Low: link.Low, High: link.High}.Moments()
			l.Set(c, parent, mean)
			variance.Set(c, parent, v)
			psi[k] = (vague + 0.5) / (vague + (mean*mean+v)/2)
		}
		omega = (vague + float64(rows)/2) / (vague + (mat.Dot(y, y)-2*mat.Dot(&rhs, x)+traceOf(&gram, &second))/2)
	}
	return x.RawVector().Data
}

func TestGeneralLinksFollowTheEquations(t *testing.T) {
	p := blurred([]float64{1, 2, 3, 5, 0, 4}, 15, 0.2, 2)
	links := []Link{{1, 0, -4, -1}, {2, 0, -2, 0}, {2, 1, -3, -0.5}, {3, 0, math.Inf(-1), 0}, {3, 1, -1, 1}, {3, 2, -2, -1}, {4, 5, -1, 0}}
	method := LSAPCi{Options: Options{AsPublished: true}, FreePrecisions: true, Links: links}
	got := solve(t, p, method, &retrodict.Settings{MaxIterations: 30, FixedIterations: true})
	wantNear(t, "gap to the literal loop", gap(got.X, literalLoop(p, links, 30)), 0, 1e-9)
}

func TestBadLinks(t *testing.T) {
	for want, links := range map[string][]Link{
		"cycle":         {{0, 1, -1, 0}, {1, 0, -1, 0}},
		"twice":         {{0, 1, -1, 0}, {0, 1, -2, 0}},
		"two different": {{0, 2, -1, 0}},
		"empty range":   {{0, 1, 1, 0}},
	} {
		if _, err := retrodict.Solve(t.Context(), sumIsThree(), LSAPCi{Links: links}, nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("links %v: got %v, want an error with %q", links, err, want)
		}
	}
}

// The paper's Fig. 2: a 6 × 3 matrix of nearly rank 2, and both ratios known only to lie between 1 and 10.
func TestTiedPrecisionsRecoverTheToy(t *testing.T) {
	const count = 200
	truth := []float64{1, 2, 3}
	estimates := map[bool]*mat.Dense{false: mat.NewDense(3, count, nil), true: mat.NewDense(3, count, nil)}
	errs := map[bool][]float64{}
	for seed := range count {
		rng := rand.New(rand.NewPCG(uint64(seed), 3))
		m := mat.NewDense(6, 3, nil)
		m.Apply(func(int, int, float64) float64 { return rng.Float64() }, m)
		var svd mat.SVD
		var u, v mat.Dense
		svd.Factorize(m, mat.SVDThin)
		svd.UTo(&u)
		svd.VTo(&v)
		m.Product(&u, mat.NewDiagDense(3, append(svd.Values(nil)[:2], math.Sqrt(2e-7))), v.T())
		p := &retrodict.Problem{M: m, Species: []string{"a", "b", "c"}, Ratios: []retrodict.Ratio{
			{Numerator: "b", Denominator: "a", Low: 1, High: 10}, {Numerator: "c", Denominator: "a", Low: 1, High: 10},
		}}
		for i := range 6 {
			p.Y = append(p.Y, max(0, floats.Dot(m.RawRowView(i), truth)+0.1*rng.NormFloat64()))
		}
		for free, all := range estimates {
			x := solve(t, p, LSAPCi{Options: Options{AsPublished: true}, FreePrecisions: free}, &retrodict.Settings{MaxIterations: 100, FixedIterations: true}).X
			all.SetCol(seed, x)
			errs[free] = append(errs[free], gap(x, truth))
		}
	}
	for j, want := range truth {
		wantNear(t, "median estimate with tied precisions", order.Quantile(estimates[false].RawRowView(j), 0.5), want, 0.25)
	}
	if tied, free := order.Quantile(errs[false], 0.5), order.Quantile(errs[true], 0.5); !(tied < free) {
		t.Errorf("median error is %.3f tied and %.3f free; tied should be lower", tied, free)
	}
}

func TestAccelerationKeepsTheAnswer(t *testing.T) {
	p := blurred(box(40, 12, 20, 5), 200, 1, 3)
	plain, fast := solve(t, p, LSAPC{Options{Unaccelerated: true}}, nil), solve(t, p, LSAPC{}, nil)
	wantNear(t, "gap to the plain loop", gap(fast.X, plain.X), 0, 1e-3)
	if 2*fast.Iterations > plain.Iterations {
		t.Errorf("%d iterations against %d plain ones", fast.Iterations, plain.Iterations)
	}
}

func TestExactFit(t *testing.T) {
	truth := []float64{1, 0, 3, 3, 0.5, 2}
	for _, method := range []retrodict.Method{Ridge{}, ARD{}, LSAPC{}} {
		wantNear(t, method.Name()+"'s error", gap(solve(t, blurred(truth, 30, 0, 4), method, nil).X, truth), 0, 1e-5)
	}
}

func TestSigmaWeighsReadings(t *testing.T) {
	p := &retrodict.Problem{M: mat.NewDense(40, 1, ones(40)), Y: slices.Repeat([]float64{10, 20}, 20)}
	p.Details.Sigma = slices.Repeat([]float64{1, 3}, 20)
	wantNear(t, "the weighted mean", solve(t, p, Ridge{}, nil).X[0], 11, 0.05)
}

func TestLimitGivesTheLastIterate(t *testing.T) {
	result, err := retrodict.Solve(t.Context(), blurred(box(10, 2, 5, 1), 30, 0.1, 5), LSAPC{}, &retrodict.Settings{MaxIterations: 3})
	if !errors.Is(err, retrodict.ErrNotConverged) || result.Converged || result.Iterations != 3 || floats.Sum(result.X) <= 0 {
		t.Errorf("got %+v, %v", result, err)
	}
}

func TestEndedContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	for _, method := range []retrodict.Method{LSAPC{}, Gibbs{}, Auto{}} {
		settings := &retrodict.Settings{MaxIterations: 1e9, FixedIterations: true, Progress: func(float64) { cancel() }}
		if _, err := retrodict.Solve(ctx, blurred(box(10, 2, 5, 1), 30, 0.1, 5), method, settings); !errors.Is(err, context.Canceled) {
			t.Errorf("%s: got %v", method.Name(), err)
		}
		ctx, cancel = context.WithCancel(t.Context())
	}
	cancel()
}

func TestIterationsDoNotAllocate(t *testing.T) {
	p := blurred(box(30, 5, 15, 2), 100, 0.3, 6)
	p.Species, p.Ratios = []string{"a", "b"}, []retrodict.Ratio{{Numerator: "b", Denominator: "a", Low: 0.1, High: 2}}
	p.FirstGuess = ones(30)
	for _, method := range []Linked{ARD{}, LSAPC{}, LSAPCi{}} {
		prior, _ := method.prior(p)
		problem, _ := newScaledProblem(t.Context(), p, method.Name(), Options{}, false)
		r := newRun(newLoop(t.Context(), problem, prior, Options{}), p.Unknowns(), Options{}, defaultIterations)
		iterate := func() {
			for range 20 {
				if err := r.advance(); err != nil {
					t.Fatal(err)
				}
			}
		}
		if allocations := testing.AllocsPerRun(10, iterate); allocations > 0 {
			t.Errorf("%s allocates %v times in 20 iterations", method.Name(), allocations)
		}
	}
}

func TestWideFormAgreesWithFull(t *testing.T) {
	p := blurred(box(120, 30, 50, 3), 25, 0.2, 7)
	p.Species, p.Ratios = []string{"a", "b"}, []retrodict.Ratio{{Numerator: "b", Denominator: "a", Low: 0.1, High: 2}}
	p.FirstGuess = box(120, 20, 60, 1)
	for _, method := range []Linked{Ridge{}, ARD{}, LSAPC{}, LSAPCi{}} {
		var loops [2]*loop
		for k, wide := range []bool{false, true} {
			prior, _ := method.prior(p)
			problem, _ := newScaledProblem(t.Context(), p, method.Name(), Options{}, wide)
			loops[k] = newLoop(t.Context(), problem, prior, Options{})
			for range 20 {
				if err := loops[k].step(); err != nil {
					t.Fatal(err)
				}
			}
		}
		wantNear(t, method.Name()+": gap in x", gap(loops[1].mean, loops[0].mean), 0, 1e-8)
		wantNear(t, method.Name()+": ratio of variances", loops[1].posterior().variance(ones(120))/loops[0].posterior().variance(ones(120)), 1, 1e-8)
		if len(loops[0].prior.links) == 0 {
			wantNear(t, method.Name()+": lower bound", loops[1].lowerBound(), loops[0].lowerBound(), 1e-6)
		}
	}
}

// Quadrature gives a total of 3.003 ± 0.100; cutting each marginal on its own gives 12.
func TestRidgeKeepsTheFitUnderAWidePrior(t *testing.T) {
	options := held(10/0.015, 0.1/3) // in the loop's own units
	options.AsPublished = false
	lower, upper := solve(t, sumIsThree(), Ridge{options}, nil).Posterior.Interval(ones(2), math.Erf(1/math.Sqrt2))
	wantNear(t, "total", (lower+upper)/2, 3.003, 0.002)
	wantNear(t, "its deviation", (upper-lower)/2, 0.1, 0.002)
}
