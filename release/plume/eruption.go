package plume

import (
	"context"
	"math"
	"math/rand/v2"
	"time"

	"gonum.org/v1/gonum/mat"

	"github.com/retrodict/retrodict/dataset"
)

// Eruption simulates fine ash that a volcano puts into six layers over twelve hours, in Gg, and three satellite pictures of
// its load, in g/m². The wind turns and strengthens with height, and that alone tells the layers apart.
func Eruption(ctx context.Context, seed uint64) (*Simulation, error) {
	const layers, layerMetres, steps, hours, hoursBetweenPictures = 6, 2000, 12, 18, 6
	rng := rand.New(rand.NewPCG(seed, 3))
	ash := Scenario{
		Lon: -18.5, Lat: 64, Start: time.Date(2020, 4, 1, 0, 0, 0, 0, time.UTC), Nuclides: []Nuclide{{Name: "ash"}}, Steps: steps, Step: time.Hour,
		Stations: grid(-80, -720, 40, 26, 21), Samples: hours, Sample: time.Hour, Concentration: true, column: true,
	}
	var pictured []int
	for row := hoursBetweenPictures - 1; row < len(ash.Stations)*hours; row += hoursBetweenPictures {
		pictured = append(pictured, row)
	}
	s := &Simulation{Unit: "Gg", Lon: ash.Lon, Lat: ash.Lat}
	heights := dataset.Dimension{Name: dataset.Height, Unit: "m"}
	matrices := [2]*mat.Dense{mat.NewDense(len(pictured), layers*steps, nil), mat.NewDense(len(pictured), layers*steps, nil)}
	wind := RandomWeather(rng)
	for layer := range layers {
		heights.Bounds = append(heights.Bounds, [2]float64{layerMetres * float64(layer+1), layerMetres * float64(layer+2)})
		wind.Speed, wind.Heading, wind.Spread = 7+1.6*float64(layer), 165-13*float64(layer), 1
		for k, weather := range []Weather{wind, wind.Perturbed(rng, 0.4)} {
			loads, err := ash.Matrix(ctx, weather)
			if err != nil {
				return nil, err
			}
			// The model releases 10¹² units, which is a thousand Gg.
			loads.Scale(1e-3, loads)
			for i, row := range pictured {
				copy(matrices[k].RawRowView(i)[layer*steps:], loads.RawRowView(row))
			}
		}
		// A strong, high phase is followed by a weaker and lower one.
		for step := range steps {
			phase := func(size, hour, halfLength, middleLayer float64) float64 {
				return size * max(0, 1-math.Pow((float64(step)-hour)/halfLength, 2)) * max(0, 1-math.Pow((float64(layer)-middleLayer)/1.6, 2))
			}
			s.Truth = append(s.Truth, phase(30, 2.5, 2, 3.8)+phase(12, 7.5, 2.4, 1.3))
		}
	}
	s.M, s.Axes, s.Details = matrices[0], []dataset.Dimension{heights, ash.timeAxis()}, ash.Details().Select(pictured)
	s.Details.Station = nil
	for range pictured {
		s.Details.Kind = append(s.Details.Kind, dataset.Kind{Medium: "ash load", Unit: "g/m²"})
	}
	s.measure(rng, matrices[1], 0.2, func(int) float64 { return 0.02 })
	return s, nil
}
