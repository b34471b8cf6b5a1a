package transport_test

import (
	"errors"
	"fmt"
	"math"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/retrodict/retrodict/dataset"
	"github.com/retrodict/retrodict/format"
	"github.com/retrodict/retrodict/transport"
)

// backwardRun has the value 1 + hour in cell 4, at 180°E and 61°N, in each hour before each sample's end.
func backwardRun(points ...point) flexpartRun {
	return flexpartRun{backward: true, species: "TRACER", decay: -999.9, points: points, air: func(p, hour, layer, cell int) float64 {
		if cell != 4 || float64(hour) >= points[p].to {
			return 0
		}
		return float64((1 + hour) * (1 + layer))
	}}
}

func scaled(factor float64, values ...float64) []float64 {
	for k := range values {
		values[k] *= factor
	}
	return values
}

func TestFLEXPARTUnits(t *testing.T) {
	const density = 1.2191 // of the standard atmosphere at 50 m
	perAmount := 1 / (areaAt(61) * 100 * 3600)
	for _, c := range []struct {
		source, receptor float64
		unit             string
		factor           float64
		codes            []string
	}{
		{1, 1, "Bq/m3", 1, nil},
		{1, 1, "Bq/kg", 1 / density, []string{"air_density"}},
		{1, 2, "Bq/kg", 1, nil},
		{1, 2, "", 1, []string{"mixing_ratio"}},
		{1, 2, "Bq/m3", density, []string{"air_density"}},
		{2, 1, "Bq/m3", 1 / density, []string{"air_density"}},
		{2, 2, "Bq/m3", 1, []string{"air_density"}},
		{1, 3, "Bq/m2", 7200, []string{"part_of_deposit"}},
		{1, 4, "", 7200, []string{"part_of_deposit"}},
	} {
		run := backwardRun(point{"A", 179, 60, 0, 100, 2, 4})
		run.source, run.receptor = c.source, c.receptor
		f := load(t, table(t, "station,start,end,unit", "A,@2,@4,"+c.unit), transport.Options{}, run.save(t))
		wantNear(t, fmt.Sprint(c), series(f, f.Runs[0][0], -180, 61), 1e-4, scaled(c.factor*perAmount, 1, 2, 3, 4, 0, 0)...)
		wantCodes(t, f.Warnings, c.codes...)
		if upper := f.Runs[0][0][1]; c.source == 1 {
			wantNear(t, "a layer four times as deep", []float64{upper.At(4)}, 1e-4, c.factor*perAmount*2/4)
		}
		if !f.Steps[0].Start.Equal(hour(0)) || f.Readings.Lon[0] != 179 {
			t.Errorf("the steps are %v, and the station lies at %v", f.Steps, f.Readings.Lon)
		}
	}
}

func TestWetAndDryDepositAddUp(t *testing.T) {
	var paths []string
	for _, receptor := range []float64{1, 3, 4} {
		run := backwardRun(point{"A", 179, 60, 0, 100, 2, 4})
		run.receptor = receptor
		paths = append(paths, run.save(t))
	}
	f := load(t, table(t, "station,start,end,unit", "A,@2,@4,mBq/m3", "A,@2,@4,kBq/m2"), transport.Options{Layers: 1}, paths...)
	air, ground := series(f, f.Runs[0][0], 180, 61), series(f, f.Runs[1][0], 180, 61)
	wantNear(t, "the ground", ground, 1e-6, scaled(2*7200*1e-6, air...)...)
	if f.Members() != 1 || f.Unit != "Bq" || f.Layers() != 1 || f.Warnings != nil {
		t.Errorf("%d members in %q on %d layers: %v", f.Members(), f.Unit, f.Layers(), f.Warnings)
	}
	_, err := transport.Load(t.Context(), paths, table(t, "station,start,end", "A,@2,@4"), transport.Options{})
	wantError(t, err, "air and the ground", `"kind"`)
}

func TestMatching(t *testing.T) {
	points := []point{{"A_1", 179, 60, 0, 10, 0, 2}, {"A_2", 179, 60, 0, 10, 2, 4}, {"A_3", 179, 60, 0, 10, 4, 6}, {"AB", 179.1, 60, 0, 10, 2, 4}, {"", 181, 61, 0, 10, 2, 4}}
	run := backwardRun(points...)
	run.air = func(p, hour, _, cell int) float64 { return float64(p+1) * areaAt(60) * 100 * 3600 }
	path := run.save(t)
	for _, c := range []struct {
		name  string
		rows  []string
		want  []float64
		codes string
	}{
		{"by name", []string{"station,start,end", "ab,@2,@4", "A,@4,@6", "B,@2,@4"}, []float64{4, 3}, "no_field no_sample"},
		{"by position", []string{"lon,lat,start,end", "-179.2,61.1,@2,@4", "179.09,60,@2,@4", "179,60,@2,@4", "180,61,@2,@4"}, []float64{5, 4, 2}, "no_field no_sample"},
		{"never a neighbour's", []string{"station,lon,lat,start,end", "A,179,60,@0,@2", "AB,179.1,60,@0,@2"}, []float64{1}, "no_field no_sample"},
		{"a like name far away", []string{"station,lon,lat,start,end", "A,181,61,@2,@4", "AB,10,10,@2,@4"}, []float64{2}, "no_field no_sample"},
		{"to the minute", []string{"station,start,end", "A,@1.8,@4.2", "A,@1,@3"}, []float64{2}, "no_field no_sample"},
		{"a long sample", []string{"station,start,end", "A,@0,@6", "A,@2,@6", "A,@4,@8"}, []float64{2, 2.5}, "no_field no_sample"},
		{"by their ends", []string{"station,time", "A,@2", "A,@6"}, []float64{1, 3}, "no_sample"},
		{"by their starts", []string{"station,time", "A,@0", "A,@4"}, []float64{1, 3}, "no_sample"},
		{"by their middles", []string{"station,time", "A,@1", "A,@5"}, []float64{1, 3}, "no_sample"},
		{"by either", []string{"station,time", "A,@2"}, []float64{1}, "one_time no_sample"},
	} {
		t.Run(c.name, func(t *testing.T) {
			f := load(t, table(t, c.rows...), transport.Options{}, path)
			var got []float64
			for _, field := range f.Mean() {
				got = append(got, series(f, field, 179, 60)[0])
			}
			wantNear(t, "the fields", got, 1e-4, c.want...)
			wantCodes(t, f.Warnings, strings.Fields(c.codes)...)
		})
	}
}

func TestInletsOfOneTowerAreNoEnsemble(t *testing.T) {
	run := backwardRun(point{"T", 179, 60, 10, 10, 2, 4}, point{"T", 179, 60, 200, 200, 2, 4})
	run.air = func(p, _, _, _ int) float64 { return float64(p + 1) }
	f := load(t, table(t, "station,height,start,end", "T,190,@2,@4", "T,12,@2,@4"), transport.Options{}, run.save(t))
	wantNear(t, "the upper inlet", series(f, f.Runs[0][0], 179, 60), 1e-6, scaled(2, series(f, f.Runs[1][0], 179, 60)...)...)
	_, err := transport.Load(t.Context(), []string{run.save(t)}, table(t, "station,start,end", "T,@2,@4"), transport.Options{})
	wantError(t, err, "10 m and 200 m")
}

func TestBothSRMLayoutsAgree(t *testing.T) {
	at := table(t, "lon,lat,start,end", "-70.1,50.1,@6,@12")
	for name, path := range map[string]string{
		"latitude first":  srm(t, "50.10 -70.10", 6, 12, `"X"`, "50.00 290.00 0 3.0E+00 1.0E+00", "50.50 289.50 1 2.0E+00 1.0E+00", "50.00 290.00 2 1.0E+00 1.0E+00"),
		"longitude first": srm(t, "-70.10 50.10", 6, 12, `"X"`, "50.0 -70.0 3 0.1E+01", "50.0 -70.0 1 0.3E+01", "", "50.5 -70.5 2 0.2D+01\r"),
		"with a grid":     srm(t, "-70.10 50.10", 6, 12, `"X Y" -179.0 0.0 720 180`, "50.0 -70.0 1 3", "50.5 -70.5 2 2", "50.0 -70.0 3 1"),
	} {
		f := load(t, at, transport.Options{}, path)
		wantNear(t, name, slices.Concat(series(f, f.Runs[0][0], -70, 50), series(f, f.Runs[0][0], 289.5, 50.5)), 1e-6, scaled(1e-15, 1, 0, 3, 0, 2, 0)...)
		if wide := name == "with a grid"; !f.Steps[0].Start.Equal(hour(3)) || f.Circles() != wide || !wide && !slices.Equal(f.X, []float64{-70.5, -70}) {
			t.Errorf("%s: the steps are %v, on %d columns from %v", name, f.Steps, len(f.X), f.X[0])
		}
	}
}

func TestSRMFilesShareAGridAndSteps(t *testing.T) {
	paths := []string{
		srm(t, "60 179.5", 6, 12, `"A"`, "60 179.5 0 3 0", "60 180.5 2 1 0"),
		srm(t, "61 -179", 9, 15, `"B"`, "61 181 0 5 0", "60 180.5 2 2 0"),
		srm(t, "60 179", 7, 13, `"C"`, "60 179 0 9 0", "60 180.5 2 6 0"), // its steps lie an hour after the others'
		srm(t, "60 179.5", 6, 12, `"A"`, "60 179.5 0 3 0", "60 180.5 1 4 0", "60 180.5 2 3 0"),
	}
	f := load(t, table(t, "station,start,end", "A,@6,@12", "B,@9,@15", "C,@7,@13"), transport.Options{}, paths...)
	if !slices.Equal(f.X, []float64{179, 179.5, 180, 180.5, 181}) || f.Members() != 2 || len(f.Steps) != 4 {
		t.Fatalf("the grid has the columns %v and the steps %v, for %d members", f.X, f.Steps, f.Members())
	}
	for i, want := range [][]float64{{2, 2, 0, 0}, {0, 2, 0, 0}, {4, 2, 0, 0}} {
		wantNear(t, "the mean", series(f, f.Mean()[i], -179.5, 60), 1e-6, scaled(1e-15, want...)...)
	}
	for i, want := range [][]float64{{3, 4, 0, 0}, {0, 2, 0, 0}, {4, 2, 0, 0}} {
		wantNear(t, "the second member", series(f, f.Member(1)[i], -179.5, 60), 1e-6, scaled(1e-15, want...)...)
	}
}

func TestHYSPLITBackward(t *testing.T) {
	path := cdump(t, "run", "TEST", -179, 61, []int{6, 4, 2, 0}, func(period, cell int) float32 { return float32(10*period + cell) })
	f := load(t, table(t, "lon,lat,start,end", "181,61,@3,@6"), transport.Options{Released: 2}, path)
	wantNear(t, "oldest first", series(f, f.Runs[0][0], 180, 60), 1e-6, 10.5, 5.5, 0.5)
	wantCodes(t, load(t, table(t, "lon,lat,time", "181,61,@6"), transport.Options{}, path).Warnings, "amount_assumed")
}

// stilt has the value 1 + hour in the cell at 11°E and 50°N, and latitudes that fall.
func stilt(t *testing.T, name string, hours ...float64) string {
	f := &ncFile{}
	f.axis("lon", nil, 10, 11)
	f.axis("lat", nil, 51, 50)
	f.axis("time", attributes{"units": "hours since 2020-04-01 00:00:00Z"}, hours...)
	f.fill("foot", "time lat lon", attributes{"_FillValue": -1.0}, func(i []int) float64 { return float64(i[1]*i[2])*(2+hours[i[0]]) - 1 })
	return f.save(t, name)
}

func TestSTILT(t *testing.T) {
	for _, name := range []string{"202004010300_10.2_50.9_21_foot.nc", "2020040103_50.90N010.20E00005.nc", "foot2020x04x01x03x50.90Nx010.20Ex00005.nc"} {
		f := load(t, table(t, "lon,lat,time,unit", "10.204,50.896,@3,ppb"), transport.Options{}, stilt(t, name, 1, 2))
		wantNear(t, name, series(f, f.Runs[0][0], 11, 50), 1e-4, scaled(1e3/areaAt(50)/3600, 2, 3)...)
		if f.Unit != "µmol" || !f.Steps[0].Start.Equal(hour(1)) {
			t.Errorf("%s is in %q, for %v", name, f.Unit, f.Steps)
		}
	}
	at := table(t, "lon,lat,start,end,unit", "10.2,50.9,@3,@5,ppm")
	paths := []string{stilt(t, "202004010300_10.2_50.9_5_foot.nc", 1, 2), stilt(t, "202004010400_10.2_50.9_5_foot.nc", 2, 3)}
	f := load(t, at, transport.Options{}, paths...)
	steady, err := f.MapMatrix(f.Mean(), transport.MapLayout{})
	if err != nil {
		t.Fatal(err)
	}
	values, _ := steady.Values()
	wantNear(t, "the mean of two hours", values, 1e-6, 0, (2+3+3+4)/2, 0, 0)
	stepped, err := f.MapMatrix(f.Mean(), transport.MapLayout{Step: 2 * time.Hour, Coarsen: 2})
	if err != nil {
		t.Fatal(err)
	}
	values, _ = stepped.Values()
	wantNear(t, "in steps", values, 1e-6, 1, 5)

	summed := stilt(t, "202004010300_10.2_50.9_5_foot.nc", 3)
	if f = load(t, at, transport.Options{}, summed); f.Steps != nil || f.Unit != "µmol/s" {
		t.Errorf("a summed footprint has the steps %v, in %q", f.Steps, f.Unit)
	}
	_, err = transport.Load(t.Context(), []string{summed, paths[1]}, at, transport.Options{})
	wantError(t, err, "summed over the times", paths[1])
	_, err = transport.Load(t.Context(), []string{stilt(t, "foot.nc", 1)}, at, transport.Options{})
	wantError(t, err, "foot.nc", "file's name")
}

func TestNAMEInEitherOrderOfAxes(t *testing.T) {
	for name, axes := range map[string]string{"fp": "lat lon time", "srr": "time lat lon"} {
		f := &ncFile{global: attributes{"site": "MHD"}}
		f.axis("lon", nil, 10, 11)
		f.axis("lat", nil, 50, 51)
		f.axis("time", attributes{"units": "hours since 2020-04-01", "period": " 1.0 hours"}, 0, 2)
		f.fill(name, axes, attributes{"units": "(mol/mol)/(mol/m2/s)"}, func(i []int) float64 {
			at := func(axis string) float64 { return float64(i[slices.Index(strings.Fields(axes), axis)]) }
			return 100*at("time") + 10*at("lat") + at("lon")
		})
		fields := load(t, table(t, "station,time,unit", "mhd,@2,ppb", "MHD,@0,ppb"), transport.Options{}, f.save(t, "fp.nc"))
		matrix, err := fields.MapMatrix(fields.Mean(), transport.MapLayout{})
		if err != nil || matrix.Unit != "mol/(m² s)" {
			t.Fatal(matrix, err)
		}
		values, _ := matrix.Values()
		wantNear(t, name, values, 1e-6, scaled(1e9, 100, 101, 110, 111, 0, 1, 10, 11)...)
	}
}

func TestBareArrays(t *testing.T) {
	f := &ncFile{}
	f.axis("lon", nil, 179.5, -179.5)
	f.axis("lat", nil, 61, 60, 59)
	f.axis("time", attributes{"units": "hours since 2020-04-01"}, 3, 0)
	f.fill("fields", "reading=4 lon time lat", nil, func(i []int) float64 { return float64(1000*i[0] + 100*i[1] + 10*i[2] + i[3]) })
	path, at := f.save(t, "bare.nc"), table(t, "value", "1", "2", "3", "4")
	fields := load(t, at, transport.Options{Axes: []string{"lon", "time", "Latitude"}}, path, path+":fields")
	wantNear(t, "the third reading", series(fields, fields.Mean()[2], -179.5, 59), 0, 2112, 2102)
	if fields.Members() != 2 || fields.Steps[1] != (dataset.Period{Start: hour(3), End: hour(6)}) {
		t.Errorf("%d members have the steps %v", fields.Members(), fields.Steps)
	}
	for axes, want := range map[string]string{"lat,lon": "which array", "time,lat,depth": "not an axis", "time,lat,x": "no map", "lon,time,lat,height": "which array", "lat,time,lon": "its 2 coordinates"} {
		_, err := transport.Load(t.Context(), []string{path}, at, transport.Options{Axes: strings.Split(axes, ",")})
		wantError(t, err, want)
	}
	_, err := transport.Load(t.Context(), []string{path}, &dataset.Measurements{Value: make([]float64, 5)}, transport.Options{Axes: []string{"lon", "time", "lat"}})
	wantError(t, err, "bare.nc", "5 readings")
}

func TestAGlobalGridMayRepeatItsFirstColumn(t *testing.T) {
	f := &ncFile{}
	f.axis("lon", nil, -180, -90, 0, 90, 180)
	f.axis("lat", nil, 0, 1)
	f.fill("fields", "reading=1 lat lon", nil, func(i []int) float64 { return float64(1 + i[2]%4) })
	f.fill("foot", "lat lon", nil, func(i []int) float64 { return float64(1 + i[1]%4) })
	path, at := f.save(t, "202004010000_0_0_5_foot.nc"), table(t, "lon,lat,time", "0,0,@0")
	for _, fields := range []*transport.Fields{load(t, at, transport.Options{Axes: []string{"lat", "lon"}}, path+":fields"), load(t, at, transport.Options{}, path)} {
		wantNear(t, "at the date line", series(fields, fields.Runs[0][0], 179, 1), 1e-6, series(fields, fields.Runs[0][0], -90, 1)[0]/2)
		if len(fields.X) != 4 || !fields.Circles() || len(fields.Runs[0][0][0].Cells) != 8 {
			t.Errorf("the columns are %v, and the field is %v", fields.X, fields.Runs[0][0])
		}
	}
}

func TestAGridPastTheLimitIsRefused(t *testing.T) {
	path := save(t, "fine.srm", []byte("60 10 20200401 06 20200401 12 1 3 3 3 0.001 0.001 \"A\"\n60 10 1 1\n70 20 1 1\n"))
	if _, err := transport.Load(t.Context(), []string{path}, table(t, "station,time", "A,@12"), transport.Options{}); !errors.Is(err, dataset.ErrTooLarge) {
		t.Errorf("a hundred million cells give %v", err)
	}
}

func TestBackwardDecay(t *testing.T) {
	rate := math.Ln2 / 9.14 // of Xe-135, per hour
	// The mean over a step and a sample that follows it, each of three hours, at a distance between their middles.
	left := func(hours float64) float64 {
		return math.Exp(-rate*hours) * math.Pow(math.Sinh(1.5*rate)/(1.5*rate), 2)
	}
	path := srm(t, "60 179", 9, 12, `"A"`, "60 179 0 1 0", "60 179 1 1 0", "60 179 2 1 0")
	named, bare := table(t, "station,species,start,end", "A,135Xe,@9,@12"), table(t, "station,start,end", "A,@9,@12")
	x := 3 * rate
	during := 2 * (math.Exp(-x) - 1 + x) / (x * x)
	for _, f := range []*transport.Fields{
		load(t, named, transport.Options{}, path),
		load(t, bare, transport.Options{Nuclide: "xe135"}, path),
		load(t, bare, transport.Options{HalfLife: 32904 * time.Second}, path),
	} {
		wantNear(t, "what is left", series(f, f.Runs[0][0], 179, 60), 1e-4, scaled(1e-15, left(6), left(3), during)...)
		wantCodes(t, f.Warnings, "decay_applied")
	}
	f := load(t, named, transport.Options{Decay: transport.DecayNone}, path)
	wantNear(t, "without decay", series(f, f.Runs[0][0], 179, 60), 1e-6, 1e-15, 1e-15, 1e-15)
	// Referred to one time, it no longer matters when a unit was released.
	f = load(t, named, transport.Options{Reference: hour(10.5)}, path)
	whole := 1e-15 * math.Sinh(1.5*rate) / (1.5 * rate)
	wantNear(t, "referred", series(f, f.Runs[0][0], 179, 60)[:2], 1e-5, whole, whole)

	run := backwardRun(point{"A", 179, 60, 0, 100, 2, 4})
	run.decay = rate / 3600
	at := table(t, "station,start,end", "A,@2,@4")
	once, twice := load(t, at, transport.Options{}, run.save(t)), load(t, at, transport.Options{Nuclide: "Xe-135"}, run.save(t))
	wantNear(t, "never twice", series(twice, twice.Runs[0][0], 180, 61), 0, series(once, once.Runs[0][0], 180, 61)...)
	wantCodes(t, twice.Warnings, "decay_in_runs")
	_, err := transport.Load(t.Context(), []string{run.save(t)}, at, transport.Options{Nuclide: "Xe-133"})
	wantError(t, err, "9.14 hours", "Xe-133")
	_, err = transport.Load(t.Context(), []string{path}, bare, transport.Options{Nuclide: "Xe-999"})
	wantError(t, err, "Xe-999", "Xe-133m")
}

func TestBadRunsAreNamed(t *testing.T) {
	good := srm(t, "60 179", 6, 12, `"A"`, "60 179 0 1.0E+00 1.0E+00", "60 179 2 1.0E+00 1.0E+00")
	text, _ := os.ReadFile(good)
	changed := func(old, new string) string {
		return save(t, "bad.srm", []byte(strings.ReplaceAll(strings.Replace(string(text), `"A"`, `"B"`, 1), old, new)))
	}
	hysplit, _ := os.ReadFile(cdump(t, "run", "TEST", 179, 60, []int{12, 9}, func(int, int) float32 { return 1 }))
	at := table(t, "station,lon,lat,start,end", "A,179,60,@6,@12", "B,179,60,@6,@12")
	for want, bad := range map[string]string{
		"one grid":             changed("0.50 0.50", "1.00 1.00"),
		"from longitude 179.2": changed("60 179 ", "60 179.25 "),
		"one time step":        changed(" 9 3 3 ", " 9 1 1 "),
		"forward run":          changed(" 2 1.0", " -2 1.0"),
		"allows 9 hours":       changed(" 2 1.0", " 7 1.0"),
		"between the cells":    changed("179 2", "179.2 2"),
		"cut short":            save(t, "cut.srm", text[:len(text)-4]),
		"not a whole row":      save(t, "cut.srm", text[:len(text)-9]),
		"after its header":     save(t, "cut.srm", text[:strings.IndexByte(string(text), '\n')]),
		"copy":                 save(t, "cut.cdump", hysplit[:len(hysplit)-6]),
		"not a transport run":  save(t, "table.csv", []byte("a,b\n1,2\n")),
	} {
		_, err := transport.Load(t.Context(), []string{good, bad}, at, transport.Options{})
		wantError(t, err, want, bad)
	}
	forward := cdump(t, "forward", "TEST", 179, 60, []int{6, 9}, func(int, int) float32 { return 1 })
	if _, err := transport.Load(t.Context(), []string{forward}, at, transport.Options{}); !errors.Is(err, format.ErrForward) {
		t.Errorf("a forward run gives %v", err)
	}
	_, err := transport.Load(t.Context(), []string{good}, table(t, "station,start,end", "A,@30,@36"), transport.Options{})
	wantError(t, err, "none of the readings", good)
	short := srm(t, "60 179", 6, 12, `"A"`, "60 179 0 1 0")
	wantCodes(t, load(t, at, transport.Options{}, short).Warnings, "no_field", "field_ends_early")
}

func TestSourceMatrix(t *testing.T) {
	run := backwardRun(point{"A", 179, 60, 0, 100, 1, 2})
	f := load(t, table(t, "station,start,end,species", "A,@1,@2,a", "A,@1,@2,b"), transport.Options{}, run.save(t))
	unit := 1 / (areaAt(61) * 100 * 3600)
	matrix, _, err := f.SourceMatrix(f.Mean(), []transport.Source{{Lon: -180, Lat: 61, Height: 300}, {Lon: -180, Lat: 61}}, false)
	if err != nil {
		t.Fatal(err)
	}
	wantNear(t, "two heights", matrix.Data, 1e-4, scaled(unit, 1, 2, 0.5, 1, 0, 0, 0, 0, 0, 0, 0, 0, 1, 2, 0.5, 1)...)
	if matrix.Columns[7] != "b height=100..500m 2020-04-01T01:00Z" {
		t.Errorf("the columns are %q", matrix.Columns)
	}
	matrix, _, _ = f.SourceMatrix(f.Mean(), []transport.Source{{Lon: 179.75, Lat: 60.5}}, true)
	wantNear(t, "between cells", matrix.Data[:2], 1e-4, scaled(0.75*0.5*unit, 1, 2)...)
	for want, sources := range map[string][]transport.Source{
		"off the fields": {{Lon: 60, Lat: 180}}, "above": {{Lon: 180, Lat: 60, Height: 501}}, "one cell": {{Lon: 180, Lat: 60}, {Lon: 180.1, Lat: 60}},
	} {
		_, _, err := f.SourceMatrix(f.Mean(), sources, false)
		wantError(t, err, want)
	}
}

func TestCellsOfAGlobeAddUpToItsSurface(t *testing.T) {
	g := transport.Grid{X: []float64{0, 90, 180, 270}, Y: []float64{-90, -45, 0, 45, 90}}
	sum := 0.0
	for cell := range g.Cells() {
		sum += g.Area(cell)
	}
	wantNear(t, "the surface", []float64{sum}, 1e-12, 4*math.Pi*6371e3*6371e3)
	if taps := g.Around(-22.5, 0); taps[0] != (transport.Tap{Cell: 11, Weight: 0.25}) || taps[1] != (transport.Tap{Cell: 8, Weight: 0.75}) {
		t.Errorf("across the seam the taps are %v", taps)
	}
}
