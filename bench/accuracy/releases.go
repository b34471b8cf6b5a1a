package main

import (
	"context"
	"math"
	"math/rand/v2"
	"path/filepath"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/retrodict/retrodict"
	"github.com/retrodict/retrodict/release"
	"github.com/retrodict/retrodict/release/plume"
)

type builder func(ctx context.Context, seed uint64, index int) (*release.Case, error)

type set struct {
	name  string
	count int
	build builder
}

// history is one of five shapes in turn, with a peak of 100: steady, two pulses, a fall, a hump, and a random walk.
func history(rng *rand.Rand, index, steps int) []float64 {
	x, walk, split := make([]float64, steps), 0.0, 0.3+0.3*rng.Float64()
	for k := range x {
		t := (float64(k) + 0.5) / float64(steps)
		walk += rng.NormFloat64() / 2
		x[k] = [...]float64{1, 0, math.Exp(-4 * t), math.Exp(-math.Pow((t-split)/0.2, 2)), math.Exp(walk)}[index%5]
		if index%5 == 1 && math.Abs(t-split) > 0.15 {
			x[k] = 1 - math.Copysign(0.4, t-split)
		}
	}
	floats.Scale(100/floats.Max(x), x)
	return x
}

// placed puts a history somewhere between the given steps of a longer, empty one.
func placed(rng *rand.Rand, index, steps, earliest, latest int) []float64 {
	x := make([]float64, steps)
	copy(x[earliest+rng.IntN(latest-earliest):], history(rng, index, 6+rng.IntN(7)))
	return x
}

// mixture is the paper's experiment with other histories and ratios, and no, small or large errors in the weather.
func mixture(ctx context.Context, seed uint64, index int) (*release.Case, error) {
	rng, e := rand.New(rand.NewPCG(seed, uint64(index))), plume.Paper(seed<<16+uint64(index))
	e.Steps, e.Samples, e.Faults = 8, 14, 3*(index%4/3)
	e.Actual = e.Modelled.Perturbed(rng, float64(index%3)/2)
	e.Truth = history(rng, index, e.Steps)
	for _, ratio := range e.Ratios {
		place, wander := rng.Float64(), 0.07*float64(rng.IntN(2))
		for _, amount := range e.Truth[:e.Steps] {
			place = min(max(place+wander*rng.NormFloat64(), 0), 1)
			e.Truth = append(e.Truth, amount*ratio.Low*math.Pow(ratio.High/ratio.Low, place))
		}
	}
	return release.Simulate(ctx, e)
}

// tracer is one substance in the air of a sparse network, with 30% noise and weather that is badly off.
func tracer(ctx context.Context, seed uint64, index int) (*release.Case, error) {
	rng, e := rand.New(rand.NewPCG(seed, uint64(index))), plume.Paper(seed<<16+uint64(index))
	e.Nuclides, e.Ratios, e.Concentration = e.Nuclides[:1], nil, true
	e.Steps, e.Samples, e.Stations = 36, 48, plume.RandomStations(rng, 60, 40, 350)
	e.RelativeNoise, e.Noise = 0.3, 0.1
	e.Actual = e.Modelled.Perturbed(rng, 1+float64(index%3)/2)
	e.Truth = placed(rng, index, e.Steps, 3, 20)
	return release.Simulate(ctx, e)
}

// fine has a true matrix and noisy readings of very unequal strength, with so many steps that few show by themselves.
func fine(_ context.Context, seed uint64, index int) (*release.Case, error) {
	rng, steps := rand.New(rand.NewPCG(seed, uint64(index))), 60<<(index%3)
	rows, width := steps<<(index%2), float64(steps)/[...]float64{60, 10}[index%2]
	m := mat.NewDense(rows, steps, nil)
	for i := range rows {
		middle, size := float64(steps)*rng.Float64(), math.Exp(rng.NormFloat64())
		for j := range steps {
			m.Set(i, j, size*math.Exp(-math.Pow((float64(j)-middle)/width, 2)))
		}
	}
	c := &release.Case{Problem: retrodict.Problem{M: m, Y: make([]float64, rows)}, Truth: make([]float64, steps)}
	copy(c.Truth[rng.IntN(steps/2):], history(rng, index, steps/4+rng.IntN(steps/4)))
	c.Op().Apply(c.Y, c.Truth)
	floor := 0.03 * floats.Sum(c.Y) / float64(rows)
	for i, v := range c.Y {
		c.Y[i] = v*(1+0.25*rng.NormFloat64()) + floor*rng.NormFloat64()
	}
	return c, nil
}

// shiftedRuthenium carries invented releases with a matrix whose stations were moved by one cell or one step, and inverts with the plain one.
func shiftedRuthenium(folder string) builder {
	file := filepath.Join(folder, "ru106", "ru106.h5")
	return func(ctx context.Context, seed uint64, index int) (*release.Case, error) {
		actual, err := release.Load(ctx, release.Files{Matrix: file + ":" + [...]string{"Me", "Mw", "Mn", "Ms", "Mtm", "Mtp"}[index%6], Measurements: file + ":y"})
		if err != nil {
			return nil, err
		}
		c, err := release.Load(ctx, release.Files{Matrix: file})
		if err != nil {
			return nil, err
		}
		rng := rand.New(rand.NewPCG(seed, uint64(index)))
		_, steps := c.Dims()
		c.Truth = placed(rng, index, steps, 29, 39) // the stations barely see the steps before these
		actual.Op().Apply(c.Y, c.Truth)
		for i, v := range c.Y {
			c.Y[i] = max(0, v*math.Exp(0.1*rng.NormFloat64())+0.1*rng.NormFloat64())
		}
		return c, nil
	}
}

func etex(folder string) builder {
	return func(ctx context.Context, _ uint64, _ int) (*release.Case, error) {
		in := func(name string) string { return filepath.Join(folder, "etex", name) }
		return release.Load(ctx, release.Files{Matrix: in("etex.mat:M"), Measurements: in("measurements.csv"), Truth: in("truth.csv")})
	}
}
