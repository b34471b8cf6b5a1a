package release_test

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/retrodict/retrodict/format/netcdf"
	"github.com/retrodict/retrodict/release"
)

func publicFile(t testing.TB, name string) string {
	t.Helper()
	folder := os.Getenv("RETRODICT_DATA")
	if folder == "" {
		t.Skip("RETRODICT_DATA is not set")
	}
	return filepath.Join(folder, name)
}

func TestLoadETEX(t *testing.T) {
	bare, err := release.Load(t.Context(), release.Files{Matrix: publicFile(t, "etex/etex.mat")})
	if err != nil {
		t.Fatal(err)
	}
	full, err := release.Load(t.Context(), release.Files{Matrix: publicFile(t, "etex/etex.mat"),
		Measurements: publicFile(t, "etex/measurements.csv"), Truth: publicFile(t, "etex/truth.csv")})
	if err != nil {
		t.Fatal(err)
	}
	if rows, cols := full.Dims(); rows != 3102 || cols != 120 || len(full.Truth) != 120 || !slices.Equal(bare.Y, full.Y) {
		t.Errorf("%d × %d with %d true values, or the table's readings differ from the MAT file's", rows, cols, len(full.Truth))
	}
	if d := full.Details; d.Station[0] != "1001" || d.Lon[0] != 9.73 || !d.End[0].Equal(time.Date(1994, 10, 24, 9, 0, 0, 0, time.UTC)) {
		t.Errorf("the first reading is from %s at %v, until %v", d.Station[0], d.Lon[0], d.End[0])
	}
}

func TestLoadRu106(t *testing.T) {
	path := publicFile(t, "ru106/ru106.h5")
	if err := netcdf.Available(); err != nil {
		t.Skip(err)
	}
	c, err := release.Load(t.Context(), release.Files{Matrix: path, Ensemble: []string{path + ":Me"}})
	if err != nil {
		t.Fatal(err)
	}
	d := c.Details
	if stations := slices.Compact(slices.Sorted(slices.Values(d.Station))); len(c.Y) != 899 || len(stations) != 327 || len(c.Ensemble) != 1 {
		t.Errorf("%d readings at %d stations, and %d further matrices", len(c.Y), len(stations), len(c.Ensemble))
	}
	if d.Station[0] != "48.7964N 16.4753E" || !d.Undated || d.End[0].Sub(d.Start[0]).Round(time.Second) != 56*time.Hour {
		t.Errorf("the first reading is from %s, %v to %v", d.Station[0], d.Start[0], d.End[0])
	}
}
