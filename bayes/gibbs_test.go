package bayes

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/retrodict/retrodict"
)

// Cutting each marginal on its own, as the variational loop does, gives a total of 12 here.
func TestGibbsAgainstQuadrature(t *testing.T) {
	const noise, prior, step = 0.1, 10.0, 0.01
	var firsts, totals, weights []float64
	for a := step / 2; a < 4; a += step {
		for b := step / 2; b < 4; b += step {
			firsts, totals = append(firsts, a), append(totals, a+b)
			weights = append(weights, math.Exp(-(math.Pow((a+b-3)/noise, 2)+(a*a+b*b)/(prior*prior))/2))
		}
	}
	sampled := solve(t, sumIsThree(), Gibbs{Model: Ridge{held(prior, noise)}}, nil).Draws
	for _, c := range []struct{ exact, weights []float64 }{{firsts, []float64{1, 0}}, {totals, []float64{1, 1}}} {
		wantMean, wantDeviation := stat.PopMeanStdDev(c.exact, weights)
		mean, deviation := stat.MeanStdDev(sampled.Sums(c.weights), nil)
		wantNear(t, "mean", mean, wantMean, 0.08*wantDeviation)
		wantNear(t, "deviation", deviation, wantDeviation, 0.05*wantDeviation)
	}
}

// When the truth comes from the prior, an interval of any level must hold it just that often.
func TestGibbsIsCalibratedOnItsPrior(t *testing.T) {
	const trials = 200
	hyper := Hyper{Alpha0: 3, Beta0: 3, Zeta0: 4, Eta0: 2, Theta0: 3, Rho0: 1}
	links := []Link{{1, 0, -2, -0.5}, {2, 1, -1, 1}}
	method := Gibbs{Model: LSAPCi{Options: Options{AsPublished: true, Hyper: hyper}, FreePrecisions: true, Links: links}}
	rng := rand.New(rand.NewPCG(1, 1))
	normal := func(shape, rate float64) float64 {
		return rng.NormFloat64() / math.Sqrt(distuv.Gamma{Alpha: shape, Beta: rate, Src: rng}.Rand())
	}
	var inHalf, inNineTenths float64
	for trial := 0; trial < trials; {
		x := []float64{normal(hyper.Alpha0, hyper.Beta0), normal(hyper.Alpha0, hyper.Beta0), normal(hyper.Alpha0, hyper.Beta0)}
		inside := true
		for _, link := range links {
			l := normal(hyper.Zeta0, hyper.Eta0)
			x[link.Child] -= l * x[link.Parent]
			inside = inside && link.Low <= l && l <= link.High
		}
		if !inside || floats.Min(x) < 0 {
			continue
		}
		trial++
		p := blurred(x, 4, 1/math.Sqrt(distuv.Gamma{Alpha: hyper.Theta0, Beta: hyper.Rho0, Src: rng}.Rand()), uint64(trial))
		posterior := solve(t, p, method, &retrodict.Settings{MaxIterations: 240, FixedIterations: true, Seed: uint64(trial)}).Posterior
		for level, count := range map[float64]*float64{0.5: &inHalf, 0.9: &inNineTenths} {
			lower, upper := posterior.Marginals(level)
			for j, v := range x {
				if lower[j] <= v && v <= upper[j] {
					*count += 1.0 / (3 * trials)
				}
			}
		}
	}
	wantNear(t, "coverage of 50% intervals", inHalf, 0.5, 0.07)
	wantNear(t, "coverage of 90% intervals", inNineTenths, 0.9, 0.04)
}

// stuck is a chain that jitters around a point of its own.
type stuck struct {
	at  float64
	rng *rand.Rand
}

func (s stuck) Sweep() []float64 { return []float64{s.at + s.rng.NormFloat64()} }

func TestChainsThatDisagreeDoNotConverge(t *testing.T) {
	for apart, want := range map[float64]bool{0: true, 0.5: false} {
		s := &sampling{unknowns: (&retrodict.Problem{M: mat.NewDense(1, 1, nil)}).Unknowns(), weights: ones(1)}
		for c := range chainCount {
			s.chains = append(s.chains, stuck{apart * float64(c), rand.New(rand.NewPCG(1, uint64(c)))})
		}
		if converged, err := s.run(t.Context(), 100, 1000, retrodict.Settings{}); err != nil || converged != want || s.sweeps > 1000 {
			t.Errorf("chains %v apart: converged is %v after %d sweeps, with R̂ %.3f and error %v", apart, converged, s.sweeps, s.rhat, err)
		}
	}
}
