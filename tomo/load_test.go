package tomo_test

import (
	"bytes"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/retrodict/retrodict/format/npy"
	"github.com/retrodict/retrodict/tomo"
	"github.com/retrodict/retrodict/tomo/phantom"
)

// saved writes an array whose entries follow from their indices.
func saved(t testing.TB, entry func(i int) float64, shape ...int) string {
	t.Helper()
	count := 1
	for _, n := range shape {
		count *= n
	}
	values := make([]float64, count)
	for i := range values {
		values[i] = entry(i)
	}
	var file bytes.Buffer
	path := filepath.Join(t.TempDir(), "array.npy")
	if err := npy.Write(&file, shape, values); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, file.Bytes(), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func index(i int) float64 { return float64(i) }

func TestStacksAreToldApart(t *testing.T) {
	for name, c := range map[string]struct {
		files              tomo.Files
		slices, secondView int
	}{
		"few sinograms":  {tomo.Files{Sinogram: saved(t, index, 2, 12, 5)}, 2, 5},
		"few rows":       {tomo.Files{Sinogram: saved(t, index, 12, 2, 5)}, 2, 10},
		"by the angles":  {tomo.Files{Sinogram: saved(t, index, 12, 20, 5), Angles: "0:180:12"}, 20, 100},
		"as it was said": {tomo.Files{Sinogram: saved(t, index, 12, 20, 5), Stack: tomo.Sinograms}, 12, 5},
	} {
		scan, err := tomo.Load(t.Context(), c.files)
		if err != nil || len(scan.Sinograms) != c.slices || int(scan.Sinograms[0][5]) != c.secondView {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestCountsAreNormalisedRowByRow(t *testing.T) {
	gain := func(i int) float64 { return float64(100 + i%10) }
	scan, err := tomo.Load(t.Context(), tomo.Files{Angles: "-90:90:3", Dark: "7",
		Sinogram: saved(t, func(i int) float64 { return 7 + gain(i)/math.E }, 3, 2, 5),
		Flat:     saved(t, func(i int) float64 { return 7 + gain(i) + float64(i/10*2-1) }, 2, 2, 5)})
	if err != nil {
		t.Fatal(err)
	}
	if all := slices.Concat(scan.Sinograms...); slices.Min(all) < 0.9999 || slices.Max(all) > 1.0001 || math.Abs(scan.Angles[2]-math.Pi/6) > 1e-12 {
		t.Errorf("got %v at %v", all, scan.Angles)
	}
}

func TestLoadTurnsViewsInColumns(t *testing.T) {
	const views = 30
	want := simulate(phantom.Head(1), views).Sinograms[0]
	turned := saved(t, func(i int) float64 { return float64(want[i%views*size+i/views]) }, size, views)
	for _, angles := range []string{"", "0:180:30"} {
		loaded, err := tomo.Load(t.Context(), tomo.Files{Sinogram: turned, Angles: angles})
		if err != nil {
			t.Fatal(err)
		}
		if len(loaded.Angles) != views || !slices.Equal(loaded.Sinograms[0], want) || len(loaded.Warnings) != 1 {
			t.Errorf("angles %q: %d views, with the warnings %v", angles, len(loaded.Angles), loaded.Warnings)
		}
	}
	// Inside a wide plate, all columns have the same sum too.
	plate := saved(t, func(i int) float64 { return 1 / (0.2 + math.Abs(math.Cos(float64(i/size)*math.Pi/views))) }, views, size)
	if loaded, err := tomo.Load(t.Context(), tomo.Files{Sinogram: plate}); err != nil || len(loaded.Angles) != views {
		t.Errorf("the plate was turned, or failed with %v", err)
	}
}

func TestLoadNamesTheCause(t *testing.T) {
	sinogram := saved(t, index, 12, 20)
	for want, files := range map[string]tomo.Files{
		"13 angles for 12 views": {Sinogram: sinogram, Angles: "0:180:13"},
		"looks transposed":       {Sinogram: sinogram, Angles: "0:180:20"},
		"look like radians":      {Sinogram: sinogram, Angles: saved(t, func(i int) float64 { return float64(i) * math.Pi / 12 }, 12)},
		"FROM:TO:COUNT":          {Sinogram: sinogram, Angles: "0:180"},
		"needs a flat field":     {Sinogram: sinogram, Dark: "3"},
		"a frame of the scan":    {Sinogram: sinogram, Flat: saved(t, index, 19)},
		"one row a view":         {Sinogram: saved(t, index, 20)},
		"colour picture":         {Sinogram: saved(t, index, 20, 20, 3)},
		"first two axes":         {Sinogram: saved(t, index, 12, 20, 5)},
	} {
		if _, err := tomo.Load(t.Context(), files); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
