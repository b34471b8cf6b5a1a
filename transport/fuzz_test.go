package transport_test

import (
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/retrodict/retrodict/dataset"
	"github.com/retrodict/retrodict/format/netcdf"
	"github.com/retrodict/retrodict/transport"
)

// exercise loads runs. Whatever is read without an error must be consistent.
func exercise(t *testing.T, at *dataset.Measurements, options transport.Options, paths ...string) {
	fields, err := transport.Load(t.Context(), paths, at, options)
	if err != nil {
		return
	}
	for _, field := range fields.Runs[0] {
		for _, p := range field {
			if p.Step >= fields.StepCount() || p.Layer >= fields.Layers() || len(p.Cells) != len(p.Values) || !slices.IsSorted(p.Cells) ||
				slices.ContainsFunc(p.Cells, func(cell int32) bool { return cell < 0 || int(cell) >= fields.Cells() }) ||
				slices.ContainsFunc(p.Values, func(v float32) bool { return math.IsNaN(float64(v)) }) {
				t.Fatalf("the plane %v does not fit %d steps of %d cells", p, fields.StepCount(), fields.Cells())
			}
		}
	}
	_, _, _ = fields.SourceMatrix(fields.Mean(), []transport.Source{{Lon: 179, Lat: 60}}, true)
}

// fuzzRuns loads changed files.
func fuzzRuns(f *testing.F, paths ...string) {
	for _, path := range paths {
		seed, err := os.ReadFile(path)
		if err != nil {
			f.Fatal(err)
		}
		f.Add(seed)
	}
	at := table(f, "station,lon,lat,start,end,species", "A,179,60,@6,@12,Xe-133")
	f.Fuzz(func(t *testing.T, content []byte) {
		if netcdf.Recognise(content) {
			return // that parser is not this module's
		}
		exercise(t, at, transport.Options{}, save(t, "run", content), paths[0])
	})
}

func FuzzSRM(f *testing.F) {
	fuzzRuns(f, srm(f, "60 179", 6, 12, `"A"`, "60 179 0 1.0E+00 1.0E+00", "60.5 180.5 2 1.0E+00 1.0E+00"),
		srm(f, "179.0 60.0", 6, 12, `"A" -179.0 0.0 720 180`, "60 179 1 0.1E+01", "61 -179 3 2"))
}

func FuzzBackwardCdump(f *testing.F) {
	fuzzRuns(f, cdump(f, "run", "TEST", 179, 60, []int{12, 9, 6}, func(period, cell int) float32 { return float32(period * cell) }))
}

// footprintFile builds a sound NetCDF file with any content, since NetCDF's own parser is not this module's.
// The axes are lines of a name and coordinates, and the variables take the values in turn.
func footprintFile(t *testing.T, name, axes, period string, values []byte, variables ...string) string {
	f := &ncFile{}
	entries := 1
	for line := range strings.Lines(axes) {
		words := strings.Fields(line)
		if len(words) < 2 || slices.Contains(f.names, words[0]) || strings.ContainsAny(words[0], "=,") {
			t.Skip()
		}
		coordinates := make([]float64, len(words)-1)
		for k := range coordinates {
			coordinates[k], _ = strconv.ParseFloat(words[k+1], 64)
		}
		f.axis(words[0], attributes{"units": "hours since 2020-04-01", "period": period}, coordinates...)
		entries *= len(coordinates)
	}
	if entries > 1e4 || len(f.names) > 8 || len(values) == 0 || !filepath.IsLocal(name) || strings.ContainsAny(name, "/\\\x00") || len(name) > 100 {
		t.Skip()
	}
	next := 0
	for _, variable := range variables {
		own := slices.DeleteFunc(slices.Clone(f.names), func(axis string) bool { return axis == "H_back" && variable == "fp" })
		f.fill(variable, strings.Join(own, " "), nil, func([]int) float64 {
			next++
			return float64(math.Float32frombits(uint32(values[next%len(values)])<<24 | 1<<23))
		})
	}
	return f.save(t, name+".nc")
}

func FuzzSTILT(f *testing.F) {
	f.Add("202004011200_179_60_5_foot", "time 10 11\nlat 61 60\nlon 179 180 181", []byte{63, 64, 0, 191})
	f.Add("foot2020x04x01x12x60.00Nx179.00Ex00005", "lon 179 180\nlat 60 61", []byte{63, 127})
	at := table(f, "lon,lat,time", "179,60,@12")
	f.Fuzz(func(t *testing.T, name, axes string, values []byte) {
		exercise(t, at, transport.Options{}, footprintFile(t, name, axes, "", values, "foot"))
	})
}

func FuzzNAME(f *testing.F) {
	f.Add("lat 60 61\nlon 179 180\ntime 6 8\nH_back 0 2 4", "2.0 hours", []byte{63, 64, 0}, true)
	f.Add("time 6 7\nlatitude 60 61\nlongitude 179 180\nlev 0", "", []byte{63, 127}, false)
	at := table(f, "station,time", "A,@6")
	f.Fuzz(func(t *testing.T, axes, period string, values []byte, resolved bool) {
		exercise(t, at, transport.Options{TimeResolved: resolved}, footprintFile(t, "A", axes, period, values, "fp", "fp_HiTRes"))
	})
}
