package transport_test

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/retrodict/retrodict/dataset"
	"github.com/retrodict/retrodict/transport"
)

// steadyAir gives each point the concentration 1 + point per unit released, ten times that in the upper layer.
func steadyAir(points ...point) flexpartRun {
	return flexpartRun{species: "T", points: points, air: func(p, _, layer, _ int) float64 { return 2e12 * float64((1+p)*(1+9*layer)) }}
}

func TestColumns(t *testing.T) {
	const first, second = " 2020-04-01T00:00Z", " 2020-04-01T01:00Z"
	const a, b = "T site=A site_lon=179 site_lat=60", `T site="60N 181E" site_lon=181 site_lat=60`
	const whole = first + "/2020-04-01T01:00Z"
	for _, c := range []struct {
		name    string
		points  []point
		columns []string
		values  []float64
		codes   string
	}{
		{"sites", []point{{"A", 179, 60, 0, 9, 0, 1}, {"", 181, 60, 0, 50, 0, 1}}, []string{a + whole, b + whole}, []float64{1, 2}, ""},
		{"heights", []point{{"", 179, 60, 50, 99, 1, 2}, {"", 179, 60, 0, 50, 1, 2}, {"", 179, 60, 50, 99, 0, 1}, {"", 179, 60, 0, 50, 0, 1}},
			[]string{"T height=0..50m" + first, "T height=0..50m" + second, "T height=50..99m" + first, "T height=50..99m" + second}, []float64{4, 2, 3, 1}, ""},
		{"a rising plume", []point{{"", 179, 60, 0, 50, 0, 1}, {"", 179, 60, 0, 900, 1, 2}}, []string{"T" + first, "T" + second}, []float64{1, 2}, ""},
		{"a ship", []point{{"", 179, 60, 0, 9, 0, 1}, {"", 180, 60, 0, 9, 1, 2}}, []string{"T" + first, "T" + second}, []float64{1, 2}, "several_places"},
		{"a site that starts late", []point{{"A", 179, 60, 0, 9, 0, 1}, {"A", 179, 60, 0, 9, 1, 2}, {"", 181, 60, 0, 9, 1, 2}},
			[]string{a + first, a + second, b + first, b + second}, []float64{1, 2, 0, 3}, "absent_releases"},
		{"a shared start", []point{{"A", 179, 60, 0, 9, 0, 1}, {"A", 179, 60, 0, 9, 0, 0.5}},
			[]string{a + whole, strings.Replace(a, "=A", `="A (2)"`, 1) + whole}, []float64{2, 1}, ""},
		{"two sizes of particle", []point{{"", 179, 60, 0, 9, 0, 1}, {"", 179, 60, 0, 9, 0, 1}}, []string{"T" + whole}, []float64{1.5}, ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			matrix, warnings := sample(t, table(t, "lon,lat,start,end", "180,60,@3,@5"), transport.Sampling{}, steadyAir(c.points...).save(t))
			wantNear(t, "the row", matrix.Data, 1e-12, c.values...)
			wantCodes(t, warnings, strings.Fields(c.codes)...)
			if !slices.Equal(matrix.Columns, c.columns) {
				t.Errorf("the columns are %q, want %q", matrix.Columns, c.columns)
			}
		})
	}
}

func TestRowsGoByTheirHeightDateAndUnit(t *testing.T) {
	run := steadyAir(point{"", 179, 60, 0, 100, 0, 1})
	at := table(t, "lon,lat,height,start,end", "180,60,,@3,@5", "180,60,2,@3,@5", "180,60,900,@3,@5", "180,60,2,@-9000,@-8998")
	matrix, warnings := sample(t, at, transport.Sampling{Height: 200}, run.save(t))
	wantNear(t, "the layers", matrix.Data, 1e-12, 10, 1, 0)
	wantCodes(t, warnings, "above_grid", "before_runs")
	_, _, err := transport.Sample(t.Context(), []string{run.save(t)}, at.Select([]int{3}), transport.Sampling{})
	wantError(t, err, "before the runs")

	const density = 1.2191
	run.receptor = 2
	matrix, warnings = sample(t, table(t, "lon,lat,time,unit", "180,60,@3,Bq/kg", "180,60,@3,mBq/m3"), transport.Sampling{}, run.save(t))
	wantNear(t, "mixing ratios", matrix.Data, 1e-4, 1, 1e3*density)
	wantCodes(t, warnings, "air_density")
	run.source, run.receptor = 2, 1
	matrix, _ = sample(t, table(t, "lon,lat,time", "180,60,@3"), transport.Sampling{}, run.save(t))
	wantNear(t, "a release weighed by density", matrix.Data, 1e-4, 1/density)
}

// An instant's release leaves the air at exp(−rate·t) for two hours, during which it settles at 0.5 an hour. The run is made with and
// without decay, and both must give the integrals of those formulas.
func TestAirGroundAndDose(t *testing.T) {
	rate := math.Ln2 / 2.295 // of I-132, per hour
	mean := func(from, to float64) float64 {
		return (math.Exp(-rate*from) - math.Exp(-rate*to)) / rate / (to - from)
	}
	at := table(t, "lon,lat,start,end,kind,unit",
		"180,60,@1,@2,air,Bq/m3", "180,60,@0,@6,ground,kBq/m2", "180,60,@3,@5,ground,kBq/m2", "180,60,@4.5,@4.5,ground,kBq/m2", "180,60,@9,@9,,kBq/m2",
		"180,60,@3,@5,dose,nSv/h", "180,60,@1,@2,,µSv/h", "180,60,@1,@2,milk,Bq/l")
	const cloud, ground = 1e-13, 2e-15
	want := []float64{mean(1, 2), 1e-3 * mean(0, 2), 0, 1e-3 * math.Exp(-4.5*rate), 1e-3 * math.Exp(-9*rate),
		3600e9 * ground * mean(3, 5), 3600e6 * (cloud*mean(1, 2) + ground*0.75*math.Exp(-1.5*rate))}
	for _, decays := range []bool{false, true} {
		left := func(hour int) float64 { return 1 }
		run := flexpartRun{species: "I-132", points: []point{{"", 179, 60, 0, 0, 0, 0}}}
		if decays {
			run.decay, left = rate/3600, func(hour int) float64 { return mean(float64(hour), float64(hour+1)) }
		}
		run.air = func(_, hour, _, _ int) float64 { return 2e12 * left(hour) * float64(max(0, min(1, 2-hour))) }
		run.ground = func(_, hour int) float64 { return 1e12 * left(hour) * float64(min(2, hour+1)) }
		matrix, warnings := sample(t, at, transport.Sampling{Decay: transport.DecayAdd, Cloud: map[string]float64{"i132": cloud}, Ground: map[string]float64{"": ground}}, run.save(t))
		if math.Abs(matrix.Data[2]) < 1e-18 {
			matrix.Data[2] = 0
		}
		wantNear(t, "the rows", matrix.Data, 0.01, want...)
		wantCodes(t, warnings, "partly_outside_runs", "other_kind", map[bool]string{false: "decay_applied", true: "decay_in_runs"}[decays])
		if matrix.Unit != "Bq" {
			t.Errorf("the release is in %q", matrix.Unit)
		}
		for want, sampling := range map[string]transport.Sampling{
			"cloud coefficient of I-132": {}, "ground coefficient": {Cloud: map[string]float64{"": 0}}, "negative": {Cloud: map[string]float64{"": -1}, Ground: map[string]float64{"": 0}},
		} {
			_, _, err := transport.Sample(t.Context(), []string{run.save(t)}, at, sampling)
			wantError(t, err, want)
		}
	}
}

func TestDecayOfRunsThatDoNotRecordIt(t *testing.T) {
	one := func(int, int) float32 { return 1 }
	paths := []string{cdump(t, "a", "I132", 179, 60, []int{0, 2, 4, 6}, one), cdump(t, "b", "I132", 179, 60, []int{2, 4, 6}, one)}
	at, rate := table(t, "lon,lat,start,end", "180,60,@4,@6"), math.Ln2/2.295
	spread := math.Sinh(rate) / rate // of a period of two hours
	for _, c := range []struct {
		transport.Sampling
		want  []float64
		codes []string
	}{
		{transport.Sampling{}, []float64{1, 1}, []string{"decay_unknown"}},
		{transport.Sampling{Decay: transport.DecayDone}, []float64{1, 1}, nil},
		{transport.Sampling{Decay: transport.DecayAdd}, scaled(spread*spread, math.Exp(-4*rate), math.Exp(-2*rate)), []string{"decay_applied"}},
		{transport.Sampling{Decay: transport.DecayAdd, Reference: hour(0)}, scaled(spread*math.Exp(-5*rate), 1, 1), []string{"decay_applied"}},
		{transport.Sampling{Decay: transport.DecayDone, Reference: hour(0)}, scaled(1/spread, math.Exp(-rate), math.Exp(-3*rate)), nil},
	} {
		c.Released = 1
		matrix, warnings := sample(t, at, c.Sampling, paths...)
		wantNear(t, "the row", matrix.Data, 1e-9, c.want...)
		wantCodes(t, warnings, c.codes...)
	}
	inert := steadyAir(point{"", 179, 60, 0, 9, 0, 2})
	_, _, err := transport.Sample(t.Context(), []string{inert.save(t)}, at, transport.Sampling{Decay: transport.DecayAdd})
	wantError(t, err, `"T" is not a nuclide`)
	matrix, warnings := sample(t, table(t, "lon,lat,start,end,species", "180,60,@4,@6,I-132", "180,60,@4,@6,I-129"), transport.Sampling{}, inert.save(t))
	wantNear(t, "one tracer for two nuclides", matrix.Data, 1e-9, spread*spread*math.Exp(-4*rate), 0, 0, 1)
	wantCodes(t, warnings, "one_tracer", "decay_applied")
	inert.species = "I-132"
	matrix, warnings = sample(t, at, transport.Sampling{}, inert.save(t))
	wantNear(t, "readings that name no nuclide", matrix.Data, 1e-9, 1)
	wantCodes(t, warnings, "decay_lacking")
}

func TestADoseRateIsTheSumOfAllSpecies(t *testing.T) {
	at := table(t, "lon,lat,time,species,unit", "180,60,@3,T-GAMMA,Sv/s", "180,60,@3,I-129,Bq/m3")
	sampling := transport.Sampling{Cloud: map[string]float64{"I-129": 3e-16, "C-14": 2e-18}}
	matrix, _ := sample(t, at, sampling, steadyAir(point{"", 179, 60, 0, 9, 0, 1}).save(t))
	wantNear(t, "the rows", matrix.Data, 1e-6, 3e-16, 2e-18, 1, 0)
}

func TestGridRows(t *testing.T) {
	run := steadyAir(point{"", 179, 60, 0, 9, 0, 1})
	run.air = func(_, hour, _, cell int) float64 { return 2e12 * float64(10*hour+cell) }
	path, at := run.save(t), table(t, "station,lon,lat,start,end", "A,180,60,@1,@2")
	matrix, _ := sample(t, at, transport.Sampling{Grid: &transport.GridRows{}}, path)
	wantNear(t, "the runs' cells, over the time ahead", matrix.Data, 1e-12, 11, 35, 36, 37, 38, 39, 40)
	grid := &transport.GridRows{Spacing: 0.5, Box: []float64{179.9, 60.2, -179.4, 60.6}, Periods: []dataset.Period{{Start: hour(0), End: hour(1)}, {Start: hour(4), End: hour(4)}}}
	matrix, _ = sample(t, at, transport.Sampling{Grid: grid, Interpolate: true}, path)
	wantNear(t, "a box across the date line", matrix.Data, 1e-12, 11, 2.5, 3, 32.5, 33)
	if matrix.Rows.Station[2] != "60.5N 180.5E" || len(at.Lon) != 1 {
		t.Errorf("the rows are %q, from %d readings", matrix.Rows.Station, len(at.Lon))
	}
	for want, grid := range map[string]transport.GridRows{
		"past the limit": {Spacing: 1e-5}, "no point": {Box: []float64{0, 0, 1, 1}}, "no reading is of the kind": {Medium: "dose"},
		"does not lie in": {Periods: []dataset.Period{{Start: hour(9), End: hour(10)}}},
	} {
		_, _, err := transport.Sample(t.Context(), []string{path}, at, transport.Sampling{Grid: &grid})
		wantError(t, err, want)
	}
}

func TestRotatedGridsAreNamed(t *testing.T) {
	f := &ncFile{}
	f.axis("rlon", nil, 0, 1)
	_, _, err := transport.Sample(t.Context(), []string{f.save(t, "cosmo.nc")}, table(t, "lon,lat,time", "8,47,@1"), transport.Sampling{})
	wantError(t, err, "cosmo.nc", "rotated pole")
}
