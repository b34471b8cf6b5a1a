package bayes

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/retrodict/retrodict"
	"github.com/retrodict/retrodict/internal/kernel/dense"
	"github.com/retrodict/retrodict/truncnorm"
)

// Gibbs samples the model of a linked method instead of approximating it. It is slow, and serves as a referee.
// Its density is the one that the variational loop works with: the product of the uncut factors, set to zero outside
// x ≥ 0 and the links' ranges. The estimate is the posterior mean.
type Gibbs struct {
	// Model gives the prior, its constants and the units. Nil means [LSAPCi] for a problem with ratios, and otherwise [LSAPC].
	Model Linked
	// Hyper holds the constants when Model is nil.
	Hyper Hyper
}

// Name returns "gibbs".
func (Gibbs) Name() string { return "gibbs" }

const (
	gibbsWarmUp = 500
	gibbsDraws  = 1000
	gibbsLimit  = gibbsWarmUp + 16*gibbsDraws
)

// Estimate implements [retrodict.Method].
func (g Gibbs) Estimate(ctx context.Context, p *retrodict.Problem, settings retrodict.Settings) (*retrodict.Result, error) {
	if g.Model == nil {
		if g.Model = (LSAPC{Options{Hyper: g.Hyper}}); len(p.Ratios) > 0 {
			g.Model = LSAPCi{Options: Options{Hyper: g.Hyper}}
		}
	}
	prior, err := g.Model.prior(p)
	if err != nil {
		return nil, err
	}
	problem, err := newScaledProblem(ctx, p, g.Name(), g.Model.options(), false)
	if err != nil {
		return nil, err
	}
	if problem.silent {
		return nothingSeen(p), nil
	}
	s := &sampling{unknowns: p.Unknowns(), weights: make([]float64, prior.n)}
	for j := range s.weights {
		s.weights[j] = math.Sqrt(problem.diagonal[j])
	}
	for c := range chainCount {
		s.chains = append(s.chains, newGibbsChain(problem.fork(), prior, rand.New(newSource(settings.Seed, uint64(c)))))
	}
	if _, err := s.take(ctx, min(gibbsWarmUp, cmp.Or(settings.MaxIterations, gibbsLimit)/3)); err != nil {
		return nil, err
	}
	converged, err := s.run(ctx, gibbsDraws, gibbsLimit, settings)
	for _, c := range s.chains {
		err = cmp.Or(err, c.(*gibbsChain).err)
	}
	if err != nil {
		return nil, err
	}
	floats.Scale(problem.unit, s.draws.RawMatrix().Data)
	return &retrodict.Result{
		Converged: converged, Iterations: s.sweeps, X: mean(s.draws), Posterior: s.draws, Draws: &s.draws,
		Learned: map[string]float64{"rhat": s.rhat}, Traces: s.traces(), Warnings: ignoredByLinked(p, g.Model),
	}, nil
}

type gibbsChain struct {
	problem *scaledProblem
	prior   *linkedPrior
	rng     *rand.Rand
	err     error

	state                        hyperState
	x, departure, slope, towards []float64
	precision                    *dense.Symmetric
	cholesky                     dense.Cholesky
}

func newGibbsChain(problem *scaledProblem, prior *linkedPrior, rng *rand.Rand) *gibbsChain {
	n := prior.n
	return &gibbsChain{
		problem: problem, prior: prior, rng: rng, state: prior.newState(1 / floats.Max(problem.diagonal)), precision: dense.NewSymmetric(n),
		x: slices.Repeat([]float64{1 / math.Sqrt(prior.Upsilon)}, n), departure: make([]float64, n), slope: make([]float64, n), towards: make([]float64, n),
	}
}

// Sweep draws x in two ways, each good where the other is slow, and then the rest as the variational loop updates it.
func (c *gibbsChain) Sweep() []float64 {
	assemble := func() { c.prior.assemble(c.precision, c.problem.gram, c.state) }
	assemble()
	c.precision.MulVec(c.towards, c.x)
	c.prior.pull(c.slope, c.problem.guess, c.state)
	dense.Axpy(c.slope, *c.state.noise, c.problem.rhs)
	dense.Axpy(c.slope, -1, c.towards)
	if !c.problem.signed {
		c.alongAxes()
	}
	if c.err = cmp.Or(c.err, factorPrecision(&c.cholesky, c.precision, assemble)); c.err != nil {
		return c.x
	}
	c.alongWhitenedAxes()

	copy(c.departure, c.x)
	dense.Axpy(c.departure, -1, c.problem.guess)
	c.prior.update(c.state, c)
	c.prior.updateNoise(c.state, c, len(c.problem.y), c.problem.misfit(c.x))
	c.problem.drawCensored(c.x, *c.state.noise, c.rng)
	return c.x
}

// alongAxes draws each unknown given the others, which works well against the bound at zero.
func (c *gibbsChain) alongAxes() {
	for j, old := range c.x {
		precision := c.precision.At(j, j)
		c.x[j] = truncnorm.Positive(old+c.slope[j]/precision, 1/math.Sqrt(precision)).Rand(c.rng)
		clear(c.towards)
		c.precision.AddRowTo(c.towards, j)
		dense.Axpy(c.slope, old-c.x[j], c.towards)
	}
}

// alongWhitenedAxes draws along each column of U⁻¹. Without the bound those steps are independent standard normals.
func (c *gibbsChain) alongWhitenedAxes() {
	c.cholesky.SolveLower(c.slope)
	if c.problem.signed {
		for k := range c.slope {
			c.slope[k] += c.rng.NormFloat64()
		}
		c.cholesky.SolveUpper(c.slope)
		dense.Axpy(c.x, 1, c.slope)
		return
	}
	for k, centre := range c.slope {
		clear(c.towards)
		c.towards[k] = 1
		c.cholesky.SolveUpper(c.towards)
		step := truncnorm.Dist{Mu: centre, Sigma: 1, Low: math.Inf(-1), High: math.Inf(1)}
		for j, v := range c.towards[:k+1] {
			if v > 0 {
				step.Low = max(step.Low, -c.x[j]/v)
			} else if v < 0 {
				step.High = min(step.High, -c.x[j]/v)
			}
		}
		length := step.Rand(c.rng)
		for j, v := range c.towards[:k+1] {
			c.x[j] = max(0, c.x[j]+length*v)
		}
	}
}

func (c *gibbsChain) product(i, j int) float64 { return c.departure[i] * c.departure[j] }

func (c *gibbsChain) gamma(shape, rate float64) float64 {
	return distuv.Gamma{Alpha: shape, Beta: rate, Src: c.rng}.Rand()
}

func (c *gibbsChain) normal(d truncnorm.Dist) (value, variance float64) { return d.Rand(c.rng), 0 }
