package transport_test

import (
	"math"
	"os"
	"slices"
	"testing"

	"github.com/retrodict/retrodict/format/netcdf"
	"github.com/retrodict/retrodict/transport"
)

// fuzzRuns loads changed files. Whatever is read without an error must be consistent.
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
		fields, err := transport.Load(t.Context(), []string{save(t, "run", content), paths[0]}, at, transport.Options{})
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
	})
}

func FuzzSRM(f *testing.F) {
	fuzzRuns(f, srm(f, "60 179", 6, 12, `"A"`, "60 179 0 1.0E+00 1.0E+00", "60.5 180.5 2 1.0E+00 1.0E+00"),
		srm(f, "179.0 60.0", 6, 12, `"A" -179.0 0.0 720 180`, "60 179 1 0.1E+01", "61 -179 3 2"))
}

func FuzzBackwardCdump(f *testing.F) {
	fuzzRuns(f, cdump(f, "run", "TEST", 179, 60, []int{12, 9, 6}, func(period, cell int) float32 { return float32(period * cell) }))
}
