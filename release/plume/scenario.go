// Package plume simulates releases into the air with a Gaussian puff model. It gives examples and tests
// a matrix and readings whose truth is known. It is far too simple to model a real release.
package plume

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"time"

	"github.com/retrodict/retrodict/dataset"
)

const (
	secondsPerHour = 3600
	kmPerDegree    = 111.2
)

// Nuclide is a substance that is released.
type Nuclide struct {
	Name string
	// HalfLife is in hours, and 0 for a stable substance.
	HalfLife float64
	// Deposition is the speed at which it settles, in m/s.
	Deposition float64
	// CloudShine is the dose rate in nSv/h from 1 Bq/m³ in the air, and GroundShine that from 1 Bq/m² on the ground.
	CloudShine, GroundShine float64
}

// Nuclides with rounded, typical constants. The dose rates include short-lived daughters.
var (
	Caesium137   = Nuclide{"Cs-137", 264000, 0.002, 0.1, 0.002}
	Iodine131    = Nuclide{"I-131", 192.6, 0.006, 0.065, 0.0014}
	Xenon133     = Nuclide{"Xe-133", 126, 0, 0.0056, 0}
	Tellurium132 = Nuclide{"Te-132", 77, 0.002, 0.44, 0.009}
)

// Station is a place where readings are taken.
type Station struct {
	Name string
	// East and North are its distances from the source, in km.
	East, North float64
}

// RandomStations scatters stations evenly over the ring from near to far km, on the side that [RandomWeather] blows to.
func RandomStations(rng *rand.Rand, count int, near, far float64) []Station {
	stations := make([]Station, max(count, 0))
	digits := len(fmt.Sprint(count))
	for i := range stations {
		distance := math.Sqrt(near*near + (far*far-near*near)*rng.Float64())
		sin, cos := math.Sincos((95 + 90*rng.Float64()) * math.Pi / 180)
		stations[i] = Station{fmt.Sprintf("S%0*d", digits, i+1), distance * sin, distance * cos}
	}
	return stations
}

// Scenario says what may be released when, and what is measured where.
type Scenario struct {
	// Lon and Lat place the source, in degrees.
	Lon, Lat float64
	// Start is when the first step and the first sample begin.
	Start    time.Time
	Nuclides []Nuclide
	// Steps is the number of release steps, each of length Step.
	Steps int
	Step  time.Duration

	Stations []Station
	// Samples is the number of readings at each station, each the mean over a time of length Sample.
	Samples int
	Sample  time.Duration
	// Concentration makes the readings activity in the air, in Bq/m³, in place of the gamma dose rate in nSv/h.
	Concentration bool
	// column makes that the load of the whole column of air, per m².
	column bool
}

func (s Scenario) check() error {
	if len(s.Nuclides) == 0 || len(s.Stations) == 0 || s.Steps < 1 || s.Samples < 1 {
		return errors.New("plume: a scenario needs at least one nuclide, station, step and sample")
	}
	if s.Step <= 0 || s.Sample <= 0 || s.Step%tick != 0 || s.Sample%tick != 0 {
		return fmt.Errorf("plume: Step and Sample must be positive multiples of %v", tick)
	}
	return nil
}

// Species returns the names of the nuclides.
func (s Scenario) Species() []string {
	names := make([]string, len(s.Nuclides))
	for i, nuclide := range s.Nuclides {
		names[i] = nuclide.Name
	}
	return names
}

// Details describes the rows of [Scenario.Matrix]: station by station, and within a station by time.
func (s Scenario) Details() dataset.Details {
	var d dataset.Details
	for _, station := range s.Stations {
		lon, lat := s.position(station)
		for sample := range s.Samples {
			start := s.Start.Add(time.Duration(sample) * s.Sample)
			d.Station = append(d.Station, station.Name)
			d.Lon, d.Lat = append(d.Lon, lon), append(d.Lat, lat)
			d.Start, d.End = append(d.Start, start), append(d.End, start.Add(s.Sample))
		}
	}
	return d
}

func (s Scenario) position(station Station) (lon, lat float64) {
	return s.Lon + station.East/(kmPerDegree*math.Cos(s.Lat*math.Pi/180)), s.Lat + station.North/kmPerDegree
}

// turnedTo returns the station moved round the source to a bearing, in degrees clockwise from north.
func (s Station) turnedTo(bearing float64) Station {
	sin, cos := math.Sincos(bearing * math.Pi / 180)
	distance := math.Hypot(s.East, s.North)
	return Station{s.Name, distance * sin, distance * cos}
}

func (s Scenario) timeAxis() dataset.Dimension {
	axis := dataset.Dimension{Name: dataset.Time, Step: s.Step}
	for step := range s.Steps {
		axis.Times = append(axis.Times, s.Start.Add(time.Duration(step)*s.Step))
	}
	return axis
}
