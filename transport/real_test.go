package transport_test

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/retrodict/retrodict/format"
	"github.com/retrodict/retrodict/format/netcdf"
	"github.com/retrodict/retrodict/transport"
)

func public(t testing.TB, pattern string) []string {
	folder := os.Getenv("RETRODICT_DATA")
	if folder == "" || netcdf.Available() != nil {
		t.Skip("RETRODICT_DATA is not set, or libnetcdf is absent")
	}
	paths, _ := filepath.Glob(filepath.Join(folder, pattern))
	return paths
}

// FLEXPART was run forward from one cell, and backward from a sample in another.
func TestReciprocity(t *testing.T) {
	for _, c := range []struct {
		backward, forward, unit string
		tolerance               float64
	}{
		{"bwd_s1_r1.nc", "fwd.nc", "kg/m3", 0.015}, {"bwd_s1_r2.nc", "fwd.nc", "kg/m3", 0.025}, {"bwd_s2_r2.nc", "fwd.nc", "kg/m3", 0.025},
		{"bwd_*dep.nc", "fwd_BC.nc", "kg/m2", 0.35},
	} {
		at := table(t, "lon,lat,start,end,unit", "4.825,50.625,2021-09-05 01:30,2021-09-05 02:00,"+c.unit)
		forward, _ := sample(t, at, transport.Sampling{}, public(t, "backward/"+c.forward)...)
		f := load(t, at, transport.Options{}, public(t, "backward/"+c.backward)...)
		backward, _, err := f.SourceMatrix(f.Mean(), []transport.Source{{Lon: 4.925, Lat: 50.625}}, false)
		if err != nil {
			t.Fatal(err)
		}
		value := backward.Data[slices.Index(backward.Columns, "2021-09-05T01:00Z")]
		t.Logf("%s gives %.4f times the forward run", c.backward, value/forward.Data[0])
		wantNear(t, c.backward, []float64{value}, c.tolerance, forward.Data...)
	}
}

// The sums were read with NumPy and netCDF4.
func TestPublicFields(t *testing.T) {
	for _, c := range []struct {
		pattern, reading string
		sum              float64
	}{
		{"backward/*.txt.gz", "-110.69,49.4,2019-08-05 16:00,", 2.4101031e-11},
		{"footprints/*.nc.gz", "-111.84,40.48,2015-09-04 21:00,ppm", 0.44233793},
		{"footprints/TAC*", "1.139,52.518,2014-07-02 00:00,mol/mol", 1.9443283},
		{"footprints/MHD*", "-9.9,53.33,2013-01-01 03:00,mol/mol", 0.0016708374},
	} {
		f := load(t, table(t, "lon,lat,time,unit", c.reading), transport.Options{}, public(t, c.pattern)...)
		sum := 0.0
		for _, plane := range f.Runs[0][0] {
			for _, value := range plane.Values {
				sum += float64(value)
			}
		}
		if f.Unit != "" {
			matrix, err := f.MapMatrix(f.Mean(), transport.MapLayout{})
			if err != nil {
				t.Fatal(err)
			}
			values, _ := matrix.Values()
			sum = floats.Sum(values)
		}
		wantNear(t, c.pattern, []float64{sum}, 1e-6, c.sum)
	}
}

// The values were read with netCDF4, at 2 and 4 hours back from the sample that starts at midnight.
func TestPublicTimeResolvedFootprint(t *testing.T) {
	f := load(t, table(t, "station,time,unit", "TAC,2014-07-02 00:00,mol/mol"), transport.Options{TimeResolved: true}, public(t, "footprints/TAC*")...)
	cell, _ := f.Find(0.66, 52.615)
	wantNear(t, "from 20:00", scaled(f.Area(cell)*7200, series(f, f.Runs[0][0], 0.66, 52.615)[10:]...), 1e-6, 1.05708403e-4, 8.45667297e-5, 0)
	if last := f.Steps[12]; last.Start.Format("2 15") != "2 00" || len(f.Steps) != 13 {
		t.Errorf("the steps are %v", f.Steps)
	}
}

func BenchmarkFLEXPART(b *testing.B) {
	paths := public(b, "twin/*.nc")
	at, err := format.ReadSchedule(b.Context(), public(b, "twin/samples.csv")[0])
	if err != nil {
		b.Fatal(err)
	}
	for b.Loop() {
		load(b, at, transport.Options{}, paths...)
	}
}
