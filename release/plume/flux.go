package plume

import (
	"fmt"
	"math"
	"math/rand/v2"
	"time"

	"gonum.org/v1/gonum/mat"

	"github.com/retrodict/retrodict/dataset"
	"github.com/retrodict/retrodict/internal/coast"
)

// Flux simulates the steady methane emissions of a coastal plain, in kg/h from each cell, and what six towers read above the
// background on sixty afternoons, in ppb. The first guess is an inventory that is too low in the west and too high in the east.
func Flux(seed uint64) *Simulation {
	const columns, rows, cellKm, towns, towers, days = 36, 26, 8, 20, 6, 60
	rng := rand.New(rand.NewPCG(seed, 4))
	plain := Scenario{Lon: 3.3, Lat: 51.1, Start: time.Date(2020, 4, 1, 13, 0, 0, 0, time.UTC)}
	cells := grid(0, 0, cellKm, columns, rows)
	bump := func(cell, middle Station, km float64) float64 {
		return math.Exp(-math.Pow(math.Hypot(cell.East-middle.East, cell.North-middle.North)/km, 2))
	}
	s := &Simulation{Unit: "kg/h", Lon: math.NaN(), Lat: math.NaN()}
	s.FirstGuess = make([]float64, len(cells))
	for range towns {
		town, size := cells[rng.IntN(len(cells))], 250*math.Exp(0.5*rng.NormFloat64())
		for j, cell := range cells {
			s.FirstGuess[j] += size*bump(cell, town, 12) + 40.0/towns*math.Exp(rng.NormFloat64())
		}
	}
	north, east := dataset.Dimension{Name: dataset.Lat}, dataset.Dimension{Name: dataset.Lon}
	for j, cell := range cells {
		lon, lat := plain.position(cell)
		if !coast.OnLand(coast.Point{Lon: lon, Lat: lat}) {
			s.FirstGuess[j] = 0
		}
		s.Truth = append(s.Truth, s.FirstGuess[j]*math.Exp(0.9*bump(cell, Station{East: 95, North: 75}, 55)-0.6*bump(cell, Station{East: 225, North: 100}, 55)))
		if j < columns {
			east.Values = append(east.Values, lon)
		}
		if j%columns == 0 {
			north.Values = append(north.Values, lat)
		}
	}
	s.Axes = []dataset.Dimension{north, east}

	for i := range towers {
		plain.Stations = append(plain.Stations, Station{fmt.Sprint("Tower ", i+1), 70 + 36*float64(i), 45 + 70*float64(i%2)})
	}
	plain.Samples, plain.Sample = days, 24*time.Hour
	s.Details = plain.Details()
	for i, start := range s.Details.Start {
		s.Details.End[i], s.Details.Kind = start.Add(3*time.Hour), append(s.Details.Kind, dataset.Kind{Medium: dataset.Air, Unit: "ppb"})
	}
	modelled, actual := mat.NewDense(towers*days, len(cells), nil), mat.NewDense(towers*days, len(cells), nil)
	for day := range days {
		wind := RandomWeather(rng)
		wind.Heading, wind.Speed = 360*rng.Float64(), wind.Speed/2
		happened := wind.Perturbed(rng, 0.7)
		for i, tower := range plain.Stations {
			for j, cell := range cells {
				modelled.Set(i*days+day, j, wind.footprint(tower, cell, cellKm))
				actual.Set(i*days+day, j, happened.footprint(tower, cell, cellKm))
			}
		}
	}
	s.M = modelled
	s.measure(rng, actual, 0.05, func(int) float64 { return 0.3 })
	return s
}

// footprint is the ppb of methane that a tower reads for 1 kg/h from a cell, in a steady plume that fills the mixed layer.
func (w Weather) footprint(tower, cell Station, cellKm float64) float64 {
	const ppbPerKgPerM3, widening = 1.5e9, 0.2
	sin, cos := math.Sincos(w.Heading * math.Pi / 180)
	east, north := tower.East-cell.East, tower.North-cell.North
	along, across := east*sin+north*cos, east*cos-north*sin
	// Of the tower's own cell, only a part lies upwind.
	upwind, spread := min(max(along/cellKm+0.5, 0), 1), cellKm/2+widening*max(along, 0)
	return upwind * math.Exp(-across*across/(2*spread*spread)) / (math.Sqrt(2*math.Pi) * 1e3 * spread * w.Speed * w.MixingHeight) * ppbPerKgPerM3 / secondsPerHour
}
