package plume

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"gonum.org/v1/gonum/mat"
)

// steady blows due east at 5 m/s. Puffs fill its shallow layer at once.
var steady = Weather{Speed: 5, Heading: 90, MixingHeight: 100, Spread: 0.2}

func downwind(nuclide Nuclide, stations ...Station) Scenario {
	return Scenario{
		Start: time.Date(2020, 1, 1, 15, 0, 0, 0, time.UTC), Nuclides: []Nuclide{nuclide}, Steps: 1, Step: time.Hour,
		Stations: stations, Samples: 1, Sample: 12 * time.Hour, Concentration: true,
	}
}

func matrix(t *testing.T, s Scenario, w Weather) *mat.Dense {
	t.Helper()
	m, err := s.Matrix(t.Context(), w)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func near(t *testing.T, name string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got/want-1) <= tolerance) {
		t.Errorf("%s is %g, want %g", name, got, want)
	}
}

func TestSteadyWindGivesTheGaussianPlume(t *testing.T) {
	const distance, offset = 90e3, 4e3
	m := matrix(t, downwind(Nuclide{}, Station{East: distance / 1e3}, Station{East: distance / 1e3, North: offset / 1e3}, Station{East: -50}), steady)
	spread := firstSpread + steady.Spread*distance/steady.Speed
	onAxis := becquerels / (math.Sqrt(2*math.Pi) * spread * steady.Speed * 1.3 * steady.MixingHeight) / (12 * secondsPerHour)
	near(t, "the mean on the axis", m.At(0, 0), onAxis, 0.02)
	near(t, "the mean off the axis", m.At(1, 0), onAxis*math.Exp(-offset*offset/(2*spread*spread)), 0.02)
	if m.At(2, 0) != 0 {
		t.Errorf("a station upwind reads %g", m.At(2, 0))
	}
}

func TestDecayFollowsTheTravelTime(t *testing.T) {
	fiveHoursAway := Station{East: 90}
	stable := matrix(t, downwind(Nuclide{}, fiveHoursAway), steady)
	decaying := matrix(t, downwind(Nuclide{HalfLife: 5}, fiveHoursAway), steady)
	near(t, "the share left", decaying.At(0, 0)/stable.At(0, 0), 0.5, 0.01)
}

func TestGroundShineStaysAfterTheCloud(t *testing.T) {
	s := downwind(Nuclide{Deposition: 0.002, GroundShine: 0.003}, Station{East: 60})
	exposure := matrix(t, s, steady).At(0, 0) * s.Sample.Seconds()
	s.Concentration, s.Samples = false, 2
	near(t, "the later dose rate", matrix(t, s, steady).At(1, 0), exposure*0.002*0.003, 1e-9)
}

func TestFieldIsWhatAStationThereWouldRead(t *testing.T) {
	e := Paper(1)
	const sample, size, row, column = 7, 9, 5, 3
	f, err := e.Field(t.Context(), sample, size)
	if err != nil {
		t.Fatal(err)
	}
	lon, lat := f.West+(f.East-f.West)*(column+0.5)/size, f.South+(f.North-f.South)*(row+0.5)/size
	e.Stations = []Station{{East: (lon - e.Lon) * kmPerDegree * math.Cos(e.Lat*math.Pi/180), North: (lat - e.Lat) * kmPerDegree}}
	e.Noise, e.RelativeNoise = 0, 0
	problem, err := e.Problem(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	near(t, "the cell", f.Values[row*size+column], problem.Y[sample], 1e-9)
}

func TestPaperExperiment(t *testing.T) {
	problem, err := Paper(1).Problem(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	if p, n := problem.Dims(); p != 4032 || n != 18 || len(problem.Details.Station) != p {
		t.Errorf("the problem is %d × %d with %d labels", p, n, len(problem.Details.Station))
	}
	again, _ := Paper(1).Problem(t.Context())
	other, _ := Paper(2).Problem(t.Context())
	if !slices.Equal(problem.Y, again.Y) || slices.Equal(problem.Y, other.Y) {
		t.Error("the readings do not follow the seed")
	}
}

func TestNoPerturbationKeepsTheWeather(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	if w := RandomWeather(rng); w.Perturbed(rng, 0) != w || w.Perturbed(rng, 1) == w {
		t.Error("the perturbation does not follow its strength")
	}
}

func TestBadExperimentsAreRefused(t *testing.T) {
	for name, spoil := range map[string]func(*Experiment){
		"no stations": func(e *Experiment) { e.Stations = nil },
		"odd step":    func(e *Experiment) { e.Step = 7 * time.Minute },
		"short truth": func(e *Experiment) { e.Truth = e.Truth[1:] },
	} {
		e := Paper(1)
		spoil(&e)
		if _, err := e.Problem(t.Context()); err == nil {
			t.Errorf("%s: no error", name)
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Paper(1).Problem(ctx); !errors.Is(err, context.Canceled) {
		t.Errorf("after the context ended: %v", err)
	}
}
