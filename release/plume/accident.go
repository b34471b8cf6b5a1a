package plume

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"gonum.org/v1/gonum/floats/scalar"
	"gonum.org/v1/gonum/mat"

	"github.com/retrodict/retrodict"
	"github.com/retrodict/retrodict/dataset"
)

// Accident is a release of Cs-137 and I-131 in two bursts, from a plant that does not exist.
// Each hour, probes give the dose rate and a few samplers the iodine in the air.
type Accident struct {
	// Simulation has a value for every reading, also for those that nobody takes.
	Simulation
	// Taken marks the readings of the probes and the samplers. The others are dose rates
	// at posts to which a team could be sent, and on a grid, whose cells have no name.
	Taken []bool
}

// NewAccident simulates the accident. The seed draws the stations, both weathers and the noise.
func NewAccident(ctx context.Context, seed uint64) (*Accident, error) {
	const hours, probes, samplers, posts, iodinePerCaesium = 14, 40, 5, 8, 6
	rng := rand.New(rand.NewPCG(seed, 2))
	modelled := RandomWeather(rng)
	actual := modelled.Perturbed(rng, 0.7)
	named := func(stations []Station, format string) []Station {
		for i := range stations {
			stations[i].Name = fmt.Sprintf(format, i+1)
		}
		return stations
	}
	dose := Scenario{
		Lon: 9.75, Lat: 55.95, Start: time.Date(2020, 4, 1, 6, 0, 0, 0, time.UTC),
		Nuclides: []Nuclide{Caesium137, Iodine131}, Steps: hours, Step: time.Hour, Samples: hours, Sample: time.Hour,
	}
	air := dose
	air.Concentration, air.Stations = true, named(RandomStations(rng, samplers, 30, 110), "Sampler %d")
	for i := range air.Stations {
		// Samplers are few, so they are carried to where the plume is expected.
		air.Stations[i] = air.Stations[i].turnedTo(modelled.Heading + 7*float64(i-samplers/2))
	}
	dose.Stations = slices.Concat(named(RandomStations(rng, probes, 15, 130), "Probe %02d"),
		named(RandomStations(rng, posts, 10, 90), "Post %d"), grid(-24, -138, 6, 30, 27))
	// The first probes stand in an arc around the plant, as at real ones.
	const inArc = 6
	for i := range inArc {
		dose.Stations[i] = Station{Name: dose.Stations[i].Name, East: 12}.turnedTo(105 + 14*float64(i))
	}

	a := &Accident{Simulation: Simulation{Unit: "TBq", Lon: dose.Lon, Lat: dose.Lat}}
	a.Species, a.Ratios = dose.Species(), []retrodict.Ratio{{Numerator: Iodine131.Name, Denominator: Caesium137.Name, Low: 3, High: 10}}
	a.Axes = []dataset.Dimension{dose.timeAxis()}
	a.Truth = []float64{0, 120, 200, 160, 40, 0, 100, 140, 0, 0, 0, 0, 0, 0}
	for _, caesium := range a.Truth[:hours] {
		a.Truth = append(a.Truth, iodinePerCaesium*caesium)
	}
	var matrices [2]mat.Dense
	for k, weather := range []Weather{modelled, actual} {
		inAir, err := air.Matrix(ctx, weather)
		if err != nil {
			return nil, err
		}
		inAir.Slice(0, samplers*hours, 0, hours).(*mat.Dense).Zero()
		doses, err := dose.Matrix(ctx, weather)
		if err != nil {
			return nil, err
		}
		matrices[k].Stack(inAir, doses)
	}
	both := dose
	both.Stations = slices.Concat(air.Stations, dose.Stations)
	a.M, a.Details = &matrices[0], both.Details()
	for i, name := range a.Details.Station {
		a.Details.Lon[i], a.Details.Lat[i] = scalar.Round(a.Details.Lon[i], 4), scalar.Round(a.Details.Lat[i], 4)
		kind := dataset.Kind{Medium: dataset.Dose, Unit: "nSv/h"}
		if i < samplers*hours {
			kind = dataset.Kind{Medium: dataset.Air, Species: Iodine131.Name, Unit: "Bq/m³"}
		}
		a.Details.Kind, a.Taken = append(a.Details.Kind, kind), append(a.Taken, name != "" && !strings.HasPrefix(name, "Post"))
	}
	a.measure(rng, &matrices[1], 0.1, func(int) float64 { return 2 })
	return a, nil
}
