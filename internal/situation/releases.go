package situation

import (
	"context"
	"math"
	"math/rand/v2"
	"path/filepath"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/retrodict/retrodict/release"
	"github.com/retrodict/retrodict/release/plume"
)

// The situations of this file have a transport model that is wrong.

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
func mixture(ctx context.Context, rng *rand.Rand, index int) (*release.Case, error) {
	e := plume.Paper(rng.Uint64())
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

// tracer is one substance in the air of some stations, with 30% noise.
func tracer(rng *rand.Rand, index, stations int) plume.Experiment {
	e := plume.Paper(rng.Uint64())
	e.Nuclides, e.Ratios, e.Concentration = e.Nuclides[:1], nil, true
	e.Steps, e.Samples, e.Stations = 24, 32, plume.RandomStations(rng, stations, 40, 250)
	e.RelativeNoise, e.Noise, e.Truth = 0.3, 0.1, placed(rng, index, 24, 2, 11)
	return e
}

// misplaced has weather that is badly off.
func misplaced(ctx context.Context, rng *rand.Rand, index int) (*release.Case, error) {
	e := tracer(rng, index, 50)
	e.Actual = e.Modelled.Perturbed(rng, 1+float64(index%3)/2)
	return release.Simulate(ctx, e)
}

// late has a wind that is a fifth slower or faster than modelled, and is otherwise right.
func late(ctx context.Context, rng *rand.Rand, index int) (*release.Case, error) {
	e := tracer(rng, index, 30)
	e.Actual = e.Modelled
	e.Actual.Speed *= math.Pow(1.2, float64(index%2*2-1))
	return release.Simulate(ctx, e)
}

// sparse has few stations, a detection limit, and a modelled plume that is half again too wide and somewhat misplaced.
func sparse(ctx context.Context, rng *rand.Rand, index int) (*release.Case, error) {
	e := tracer(rng, index, 20)
	e.Actual = e.Modelled.Perturbed(rng, 1)
	e.Modelled.Spread *= 1.5
	c, err := release.Simulate(ctx, e)
	if err != nil {
		return nil, err
	}
	return censor(c, 0.4), nil
}

// secondPuff has a puff, and half a day later one of a third its size, under weather that is badly off.
func secondPuff(ctx context.Context, rng *rand.Rand, index int) (*release.Case, error) {
	e := tracer(rng, index, 30)
	clear(e.Truth)
	e.Truth[2+rng.IntN(3)], e.Truth[15+rng.IntN(3)], e.Actual = 300, 100, e.Modelled.Perturbed(rng, 2)
	return release.Simulate(ctx, e)
}

// oneStation lies in the path of the modelled plume, under weather that is somewhat off.
func oneStation(ctx context.Context, rng *rand.Rand, index int) (*release.Case, error) {
	e := tracer(rng, index, 1)
	e.Modelled.Meander, e.Modelled.Front, e.RelativeNoise = 3, 3, 0.1
	east, north := math.Sincos(e.Modelled.Heading * math.Pi / 180)
	e.Stations[0].East, e.Stations[0].North, e.Actual = 50*east, 50*north, e.Modelled.Perturbed(rng, 1)
	return release.Simulate(ctx, e)
}

// Public lists the situations that are made of the public data sets in a folder.
func Public(folder string) []Situation {
	ruthenium, etex := filepath.Join(folder, "ru106", "ru106.h5"), func(name string) string { return filepath.Join(folder, "etex", name) }
	return []Situation{
		// Invented releases, carried by a matrix whose stations were moved by one cell or one step, and inverted with the plain one.
		{"shifted Ru-106", func(ctx context.Context, rng *rand.Rand, index int) (*release.Case, error) {
			actual, err := release.Load(ctx, release.Files{Matrix: ruthenium + ":" + [...]string{"Me", "Mw", "Mn", "Ms", "Mtm", "Mtp"}[index%6], Measurements: ruthenium + ":y"})
			if err != nil {
				return nil, err
			}
			c, err := release.Load(ctx, release.Files{Matrix: ruthenium})
			if err != nil {
				return nil, err
			}
			_, steps := c.Dims()
			c.Truth = placed(rng, index, steps, 29, 39) // the stations barely see the steps before these
			actual.Op().Apply(c.Y, c.Truth)
			for i, v := range c.Y {
				c.Y[i] = max(0, v*math.Exp(0.1*rng.NormFloat64())+0.1*rng.NormFloat64())
			}
			return c, nil
		}},
		// The real readings, of a random 70% of the stations.
		{"parts of ETEX", func(ctx context.Context, rng *rand.Rand, _ int) (*release.Case, error) {
			c, err := release.Load(ctx, release.Files{Matrix: etex("etex.mat:M"), Measurements: etex("measurements.csv"), Truth: etex("truth.csv")})
			if err != nil {
				return nil, err
			}
			var rows []int
			var entries, y []float64
			kept := map[string]bool{}
			for i, station := range c.Details.Station {
				if _, decided := kept[station]; !decided {
					kept[station] = rng.Float64() < 0.7
				}
				if kept[station] {
					rows, y, entries = append(rows, i), append(y, c.Y[i]), append(entries, mat.Row(nil, i, c.M)...)
				}
			}
			c.M, c.Y, c.Details = mat.NewDense(len(rows), len(c.Truth), entries), y, c.Details.Select(rows)
			return c, nil
		}},
	}
}
