package profile

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/retrodict/retrodict"
	"github.com/retrodict/retrodict/dataset"
	"github.com/retrodict/retrodict/internal/kernel/dense"
)

// drawFromPrior replaces the chain's state by a draw from the prior, straight from its definition.
func drawFromPrior(c *Chain) {
	rng := c.rng
	logUniform := func(low, high float64) float64 { return low * math.Pow(high/low, rng.Float64()) }
	chance := distuv.Beta{Alpha: changePrior, Beta: calmSteps, Src: rng}
	for _, f := range c.families {
		f.start, f.stop, f.jump = distuv.Beta{Alpha: changePrior + f.expectedStarts, Beta: calmSteps, Src: rng}.Rand(), chance.Rand(), chance.Rand()
		f.centre = f.expected + f.expectedRange*rng.NormFloat64()
		f.layering = logUniform(leastLayering, mostLayering)
		f.spread, f.drift = logUniform(leastSpread, mostSpread), logUniform(leastDrift, mostDrift)
		if f.derive(); c.guessed {
			f.dynamics = c.families[0].dynamics
		}
		for k := range f.ratios {
			r := &f.ratios[k]
			if r.layering != nil {
				if r.wander, r.place[0] = f.ratios[0].wander, rng.NormFloat64(); k == 0 {
					r.wander = logUniform(leastHeightWander, mostHeightWander)
				}
				for t := 1; t < len(r.place); t++ {
					r.place[t] = math.Sqrt(1-r.wander*r.wander)*r.place[t-1] + r.wander*rng.NormFloat64()
				}
				continue
			}
			r.wander, r.place[0] = logUniform(leastWander, mostWander), rng.Float64()
			for t := 1; t < len(r.place); t++ {
				r.place[t] = math.Abs(math.Remainder(r.place[t-1]+r.wander*rng.NormFloat64(), 2))
			}
		}
		for t := range f.steps {
			if t > 0 {
				f.steps[t] = f.drawNext(rng, f.steps[t-1])
			} else if f.steps[0] = (state{}); rng.Float64() < f.start/(f.start+f.stop) {
				f.steps[0] = f.drawFresh(rng)
			}
			c.store(f, t)
		}
		f.refreshTerms()
	}
}

// reader reads x through a matrix with noise of deviation 1.
type reader struct {
	unknowns retrodict.Unknowns
	m        dense.Matrix
}

func (r reader) likelihood(y []float64) *Likelihood {
	curvature, slope := dense.New(r.m.Cols, r.m.Cols), make([]float64, r.m.Cols)
	dense.MulAdd(curvature, 1, r.m, dense.Transposed, r.m, dense.Plain)
	r.m.AddMulVecT(slope, y)
	return NewLikelihood(r.unknowns, curvature, slope)
}

func (r reader) chain(model Model, y []float64, seed uint64) *Chain {
	model.Unknowns, model.Reference = r.unknowns, make([]float64, r.m.Cols)
	c := NewChain(model, r.likelihood(y), rand.New(rand.NewPCG(seed, 0)))
	for _, f := range c.families {
		f.expected, f.expectedRange = 0, 1
		for t := range f.attention {
			f.attention[t] = [...]float64{2 * precise, 0.5, 2 * precise}[t%3]
			if f.rates[t] = [moveCount]float64{1, 0.2, 1, 0.3, 1, 1}; f.layers == 0 {
				f.rates[t][movingHeights] = 0
			}
		}
	}
	return c
}

// Draw x from the prior and readings from x. Then x is a draw from the posterior, and sweeps that are right keep it one:
// over many trials nothing about the state may drift (Geweke, 2004).
func TestSweepsKeepThePosterior(t *testing.T) {
	const trials, steps = 2000, 6
	over := func(name string, links ...retrodict.SpeciesLink) retrodict.Unknowns {
		return retrodict.Unknowns{Axes: []dataset.Dimension{{Name: name, Size: 4}, {Name: dataset.Time, Size: steps}}, Links: links}
	}
	species, heights := over(dataset.Species, retrodict.SpeciesLink{Child: 1, Parent: 0, Low: 1, High: 4}, retrodict.SpeciesLink{Child: 2, Parent: 1, Low: 0.1, High: 1}), over(dataset.Height)
	r := reader{m: dense.New(8, 4*steps)}
	for i := range r.m.Rows {
		for j := range r.m.Cols {
			r.m.Row(i)[j] = (1 + 0.3*math.Sin(float64(7*i+j/steps))) * math.Exp(-math.Pow(float64(i-1-j%steps), 2)/3) / 2
		}
	}
	measures := func(c *Chain) (values []float64) {
		for _, f := range c.families {
			values = append(values, f.start, f.stop, f.jump, f.centre, f.centre*f.centre, math.Log(f.spread), math.Log(f.drift), math.Log(f.layering))
			var on, level, rough float64
			for t, s := range f.steps {
				if s.on() {
					on, level = on+1, level+math.Tanh(s.level)
				}
				if t > 0 && s.alike(f.steps[t-1]) {
					rough += min(1, math.Abs(s.level-f.steps[t-1].level))
				}
			}
			values = append(values, on, level, rough)
			for _, r := range f.ratios {
				values = append(values, math.Log(r.wander), r.place[2], math.Abs(r.place[2]-0.5), math.Abs(r.place[0]-r.place[3]))
			}
		}
		return values
	}
	guess := make([]float64, r.m.Cols)
	for j := range guess {
		guess[j] = float64(j % 5)
	}
	for number, model := range []Model{{Unknowns: species}, {Unknowns: species, Signed: true}, {Unknowns: species, Guess: guess}, {Unknowns: heights, Guess: guess}} {
		r.unknowns = model.Unknowns
		y := make([]float64, r.m.Rows)
		c := r.chain(model, y, 1)
		changes := dense.New(len(measures(c)), trials)
		for trial := range trials {
			drawFromPrior(c)
			r.m.MulVec(y, c.X)
			for i := range y {
				y[i] += c.rng.NormFloat64()
			}
			c.SetLikelihood(r.likelihood(y))
			before := measures(c)
			for range 10 {
				c.Sweep()
			}
			for k, v := range measures(c) {
				changes.Row(k)[trial] = v - before[k]
			}
		}
		// Four standard errors, since some hundred measures are tried.
		for k := range changes.Rows {
			if mean, deviation := stat.MeanStdDev(changes.Row(k), nil); !(math.Abs(mean) <= 4*deviation/math.Sqrt(trials)) {
				t.Errorf("model %d: measure %d drifts by %.1f standard errors", number, k, mean/deviation*math.Sqrt(trials))
			}
		}
	}
}

// The reference integrates over x₁ and x₂ on a grid, and averages that over draws of the dynamics.
func TestSumIsThreeAgainstQuadrature(t *testing.T) {
	const noise, cell = 0.1, 0.05
	r := reader{retrodict.Unknowns{Axes: []dataset.Dimension{{Name: dataset.Time, Size: 2}}}, dense.View(1, 2, []float64{1 / noise, 1 / noise})}
	c := r.chain(Model{}, []float64{3 / noise}, 2)
	measures := func(a, b float64) [4]float64 {
		return [4]float64{a + b, math.Abs(a + b - 3), math.Abs(a - b), math.Copysign(0.5, -a*b+1e-300) + 0.5}
	}
	var want, got [4]float64
	mass, f := 0.0, c.families[0]
	for range 3000 {
		drawFromPrior(c)
		add := func(a, b state, volume float64) {
			weight := volume * math.Exp(f.logFirst(a)+f.logNext(a, b)-math.Pow((a.value+b.value-3)/noise, 2)/2)
			for k, v := range measures(a.value, b.value) {
				want[k] += weight * v
			}
			mass += weight
		}
		for sum := 2.6 + cell/2; sum < 3.4; sum += cell {
			whole := stateAt(1, math.Log(sum))
			add(whole, state{}, 2*cell/sum) // and its mirror image
			for z := 0.02; z < 3; z += 0.04 {
				odds := z * z // finer near an even split, where the drift is
				add(stateAt(1, whole.level-math.Log1p(math.Exp(odds))), stateAt(1, whole.level-math.Log1p(math.Exp(-odds))), 2*cell/sum*2*z*0.04)
			}
		}
	}
	const sweeps = 100000
	c.SetLikelihood(c.likelihood)
	for range sweeps {
		x := c.Sweep()
		for k, v := range measures(x[0], x[1]) {
			got[k] += v / sweeps
		}
	}
	for k, tolerance := range []float64{0.003, 0.003, 0.08, 0.025} {
		if math.Abs(got[k]-want[k]/mass) > tolerance {
			t.Errorf("measure %d is %.4f, but quadrature gives %.4f", k, got[k], want[k]/mass)
		}
	}
}

func TestLogSum(t *testing.T) {
	fillSoftplus()
	for b := -20.0; b < 20; b += 0.0137 {
		if got, want := logSum(1, b), math.Log(math.E+math.Exp(b)); math.Abs(got-want) > 1e-6 {
			t.Fatalf("logSum(1, %v) = %v, want %v", b, got, want)
		}
	}
}
