package plume

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/retrodict/retrodict"
)

// Experiment is a known release, measured with errors and modelled with imperfect weather.
type Experiment struct {
	Scenario
	// Truth is the release in TBq, in the order of the matrix's columns.
	Truth []float64
	// Ratios are the ranges that the analyst is told.
	Ratios []retrodict.Ratio
	// Modelled is the weather of the matrix, and Actual that of the readings.
	Modelled, Actual Weather
	// RelativeNoise is the standard deviation of a reading's logarithm, and Noise that of an error added to it.
	// Readings below 0 are reported as 0.
	RelativeNoise, Noise float64
	// Faults is the number of readings that are replaced by values near the largest.
	Faults int
	// Seed starts the noise and the faults.
	Seed uint64
}

// Paper returns the realistic experiment of the LS-APCi paper: Cs-137, I-131 and Xe-133 released at
// constant rates for six hours, and twelve hourly dose rates from each of 336 stations.
// The seed draws the stations, both weathers and the noise.
func Paper(seed uint64) Experiment {
	const steps, caesium = 6, 100
	rng := rand.New(rand.NewPCG(seed, 0))
	weather := RandomWeather(rng)
	e := Experiment{
		Scenario: Scenario{
			Lon: 14.4, Lat: 49.2, Start: time.Date(2020, 4, 1, 6, 0, 0, 0, time.UTC),
			Nuclides: []Nuclide{Caesium137, Iodine131, Xenon133}, Steps: steps, Step: time.Hour,
			Stations: RandomStations(rng, 336, 40, 220), Samples: 12, Sample: time.Hour,
		},
		Ratios: []retrodict.Ratio{
			{Numerator: Iodine131.Name, Denominator: Caesium137.Name, Low: 3, High: 10},
			{Numerator: Xenon133.Name, Denominator: Caesium137.Name, Low: 20, High: 50},
		},
		Modelled: weather, Actual: weather.Perturbed(rng, 0.5),
		RelativeNoise: 0.1, Noise: 2, Seed: seed,
	}
	for _, ratio := range []float64{1, 3.8, 31.3} {
		e.Truth = append(e.Truth, slices.Repeat([]float64{caesium * ratio}, steps)...)
	}
	return e
}

// Problem runs the model with both weathers, and returns what the analyst would be given.
func (e Experiment) Problem(ctx context.Context) (*retrodict.Problem, error) {
	modelled, err := e.Matrix(ctx, e.Modelled)
	if err != nil {
		return nil, err
	}
	y, err := e.exactReadings(ctx)
	if err != nil {
		return nil, err
	}
	rng := rand.New(rand.NewPCG(e.Seed, 1))
	for i := range y {
		y[i] = max(0, y[i]*math.Exp(e.RelativeNoise*rng.NormFloat64())+e.Noise*rng.NormFloat64())
	}
	largest := floats.Max(y)
	for range e.Faults {
		y[rng.IntN(len(y))] = largest * (0.5 + 1.5*rng.Float64())
	}
	return &retrodict.Problem{M: modelled, Y: y, Details: e.Details(), Species: e.Species(), Ratios: slices.Clone(e.Ratios)}, nil
}

func (e Experiment) exactReadings(ctx context.Context) ([]float64, error) {
	actual, err := e.Matrix(ctx, e.Actual)
	if err != nil {
		return nil, err
	}
	readings, unknowns := actual.Dims()
	if len(e.Truth) != unknowns {
		return nil, fmt.Errorf("plume: Truth has %d values, but %d nuclides in %d steps need %d", len(e.Truth), len(e.Nuclides), e.Steps, unknowns)
	}
	y := make([]float64, readings)
	mat.NewVecDense(readings, y).MulVec(actual, mat.NewVecDense(unknowns, e.Truth))
	return y, nil
}
