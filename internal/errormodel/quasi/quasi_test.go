package quasi

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/integrate/quad"

	"github.com/retrodict/retrodict/dataset"
	"github.com/retrodict/retrodict/internal/kernel/simd"
	"github.com/retrodict/retrodict/internal/nearest"
)

// signalOf turns modelled readings, in the order given, into a signal.
func (r *Readings) signalOf(modelled func(row int) float64) []float32 {
	signal := r.NewSignal()
	for i, row := range r.Order {
		signal[i] = float32(r.Weight[i] * modelled(row))
	}
	return signal
}

func TestDevianceIsItsIntegral(t *testing.T) {
	values := []float64{1, 0.2, -0.3, 1, 1, 0, 0.5}
	d := dataset.Details{Sigma: []float64{0, 0.2, 0, 0, 0, 0, 0}, Limit: []float64{5: 0.1, 0.5}, Above: []bool{6: true}}
	nearestTo := func(row int, m float64) float64 {
		return [...]float64{values[0], values[1], values[2], 1, 1, min(m, 0.1), max(m, 0.5)}[row]
	}
	r := Prepare(values, d, false)
	for level := range simd.EachLevel {
		for _, sizes := range [][3]float64{{0.1, 0.3, 0.5}, {0.01, 1e-5, 0.02}, {0.05, 0.01, 0.01}} {
			a, b, c := sizes[0], sizes[1], sizes[2]
			f, got := r.NewFit(), r.NewSignal()
			f.Set([]float64{floor: math.Log(a), root: math.Log(b), proportional: math.Log(c), gain: 0}, nil)
			for _, m := range []float64{0, 0.05, 0.98, 1, 7} {
				f.Deviances(got, r.signalOf(func(int) float64 { return m }))
				for i, row := range r.Order {
					y := nearestTo(row, m)
					integrand := func(v float64) float64 {
						return 2 * math.Abs(y-v) / (math.Pow(math.Hypot(d.Sigma[row], a)+c*max(v, 0), 2) + b*max(v, 0))
					}
					low, high := min(m, y), max(m, y)
					want := math.Copysign(quad.Fixed(integrand, low, max(low, 0), 200, nil, 0)+quad.Fixed(integrand, max(low, 0), high, 200, nil, 0), y-m)
					if math.Abs(float64(got[i])-want) > 1e-3*(1+math.Abs(want)) {
						t.Errorf("%v, sizes %v: D(%g, %g) = %g, want %g", level, sizes, y, m, got[i], want)
					}
				}
			}
		}
	}
}

func TestNonDetectionHasTheChanceOfNoiseUnderItsLimit(t *testing.T) {
	r := Prepare([]float64{0}, dataset.Details{Limit: []float64{1}}, false)
	for _, noise := range []float64{0.3, 1, 5} {
		f := r.NewFit()
		f.Set([]float64{floor: math.Log(noise), gain: 0}, nil)
		if got, want := f.LogLikelihood(r.NewSignal()), math.Log(math.Erfc(-1/noise/math.Sqrt2)/2); math.Abs(got-want) > 5e-4 {
			t.Errorf("under noise of %g the log-likelihood is %g, want %g", noise, got, want)
		}
	}
}

// A plume that comes in bursts leaves skewed residuals that persist. Their correlation must not move the amount.
func TestSharedErrorsLeaveTheAmountToTheMean(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	values, network, level := make([]float64, 600), make([]nearest.Point, 600), 0.0
	for i := range values {
		level = 0.9*level + 0.6*rng.NormFloat64()
		values[i], network[i][nearest.Time] = math.Exp(level), float64(i)
	}
	r := Prepare(values, dataset.Details{}, false)
	f := r.NewFit()
	f.Set([]float64{floor: -8, root: -8, proportional: 0.3, gain: 0}, nil)
	steady := func(amount float64) []float32 { return r.signalOf(func(int) float64 { return amount }) }
	best := func() (amount float64) {
		most := math.Inf(-1)
		for trial := 0.1; trial < 100; trial *= 1.02 {
			if value := f.LogLikelihood(steady(trial)); value > most {
				amount, most = trial, value
			}
		}
		return amount
	}
	independent := best()
	r.Correlate(network, []Misfit{f.Misfit(steady(independent))})
	if correlated := best(); r.SharedError() < 0.7 || math.Abs(math.Log(correlated/independent)) > 0.4 {
		t.Errorf("the amount goes from %g to %g, with %g of the errors shared", independent, correlated, r.SharedError())
	}
}
