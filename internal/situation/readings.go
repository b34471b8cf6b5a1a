package situation

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/retrodict/retrodict"
	"github.com/retrodict/retrodict/dataset"
	"github.com/retrodict/retrodict/release"
)

// The situations of this file have a matrix that is right, and something awkward in the readings.

// windows has rows of very unequal strength, each of which sees the steps around one moment.
func windows(rng *rand.Rand, rows, steps int, width float64) *mat.Dense {
	m := mat.NewDense(rows, steps, nil)
	for i := range rows {
		middle, size := float64(steps)*rng.Float64()-0.5, math.Exp(0.7*rng.NormFloat64())
		for j := range steps {
			if gap := (float64(j) - middle) / width; math.Abs(gap) < 5 {
				m.Set(i, j, size*math.Exp(-gap*gap))
			}
		}
	}
	return m
}

// read gives each reading a log-normal factor of mean 1, and noise.
func read(rng *rand.Rand, m *mat.Dense, truth []float64, share, noise float64) *release.Case {
	rows, _ := m.Dims()
	c := &release.Case{Problem: retrodict.Problem{M: m, Y: make([]float64, rows)}, Truth: truth}
	c.Op().Apply(c.Y, truth)
	for i := range c.Y {
		c.Y[i] = c.Y[i]*math.Exp(share*rng.NormFloat64()-share*share/2) + noise*rng.NormFloat64()
	}
	return c
}

func censor(c *release.Case, limit float64) *release.Case {
	c.Details.Limit, c.Details.Below = slices.Repeat([]float64{limit}, len(c.Y)), make([]bool, len(c.Y))
	for i, v := range c.Y {
		if v < limit {
			c.Y[i], c.Details.Below[i] = 0, true
		}
	}
	return c
}

// fine has so many steps that few show by themselves.
func fine(_ context.Context, rng *rand.Rand, index int) (*release.Case, error) {
	steps := 60 << (index % 2)
	truth := make([]float64, steps)
	copy(truth[rng.IntN(steps/2):], history(rng, index, steps/4+rng.IntN(steps/4)))
	return read(rng, windows(rng, 2*steps, steps, float64(steps)/20), truth, 0.25, 10), nil
}

// few has two or three detections of one puff, each wrong by up to half, among non-detections.
func few(_ context.Context, rng *rand.Rand, index int) (*release.Case, error) {
	const steps = 8
	m, truth, puff := windows(rng, 30, steps, 0.5), make([]float64, steps), rng.IntN(steps)
	for i := range 30 {
		if m.Set(i, puff, 0); i < 2+index%2 {
			clear(m.RawRowView(i))
			m.Set(i, puff, 0.5+rng.Float64())
		}
	}
	truth[puff] = 50
	return censor(read(rng, m, truth, 0.1+0.4*rng.Float64(), 0.3), 1), nil
}

// burst is a steady leak, with one step of up to a thousand times its rate.
func burst(_ context.Context, rng *rand.Rand, _ int) (*release.Case, error) {
	truth := slices.Repeat([]float64{2}, 24)
	truth[rng.IntN(24)] *= math.Pow(10, 1+2*rng.Float64())
	m := mat.NewDense(96, 24, nil)
	for i := range 96 {
		m.Set(i, i/4, 0.5+rng.Float64())
	}
	return read(rng, m, truth, 0.15, 0.05), nil
}

// limited has a detection limit that hides most of the plume.
func limited(_ context.Context, rng *rand.Rand, index int) (*release.Case, error) {
	return censor(read(rng, windows(rng, 150, 16, 1), placed(rng, index, 16, 1, 4), 0.1, 30), 120), nil
}

// faulty has one reading in thirty replaced by a large one.
func faulty(_ context.Context, rng *rand.Rand, index int) (*release.Case, error) {
	c := read(rng, windows(rng, 150, 16, 1), placed(rng, index, 16, 1, 4), 0.05, 2)
	for largest, k := floats.Max(c.Y), 0; k < 5; k++ {
		c.Y[rng.IntN(150)] = largest * (0.5 + rng.Float64())
	}
	return c, nil
}

// offset has a background of which too much or too little was subtracted.
func offset(_ context.Context, rng *rand.Rand, index int) (*release.Case, error) {
	c := read(rng, windows(rng, 160, 30, 1), placed(rng, index, 30, 2, 16), 0.05, 3)
	floats.AddConst(float64(index%2*30-15), c.Y)
	return c, nil
}

// kinds has readings in three units. The matrix of one is off by a factor of 2 to 4, up or down.
func kinds(_ context.Context, rng *rand.Rand, index int) (*release.Case, error) {
	m := windows(rng, 90, 16, 1.5)
	c, bias := read(rng, m, placed(rng, index, 16, 1, 4), 0.2, 2), math.Pow(2+2*rng.Float64(), float64(index%2*2-1))
	for i := range c.Y {
		unit := [...]float64{1, 1e4, 1e-3}[i%3]
		floats.Scale(unit, m.RawRowView(i))
		if c.Y[i] *= unit; i%3 == 1 {
			c.Y[i] *= bias
		}
		c.Details.Kind = append(c.Details.Kind, dataset.Kind{Unit: [...]string{"Bq/m³", "Bq/m²", "µSv/h"}[i%3]})
	}
	return c, nil
}

// column has one history in five heights, which the readings barely tell apart step by step.
func column(_ context.Context, rng *rand.Rand, index int) (*release.Case, error) {
	const heights, steps, rows = 5, 12, 120
	m, inTime, inHeight := mat.NewDense(rows, heights*steps, nil), windows(rng, rows, steps, 1), windows(rng, rows, heights, 1.2)
	m.Apply(func(i, j int, _ float64) float64 { return inHeight.At(i, j/steps) * inTime.At(i, j%steps) }, m)
	var truth []float64
	profile, middle := history(rng, index, steps), 1+2*rng.Float64()
	for h := range heights {
		truth = append(truth, floats.ScaleTo(make([]float64, steps), math.Exp(-math.Pow(float64(h)-middle, 2)/2), profile)...)
	}
	c := read(rng, m, truth, 0.15, 2)
	c.Axes = []dataset.Dimension{{Name: dataset.Height, Size: heights}, {Name: dataset.Time}}
	return c, nil
}
