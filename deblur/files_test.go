package deblur

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/retrodict/retrodict/dataset"
	"github.com/retrodict/retrodict/internal/kernel/vec"
)

func TestFilesKeepTheirScale(t *testing.T) {
	for _, c := range []struct {
		name         string
		depth, comes dataset.Depth
		value, want  float32
	}{
		{"a.png", dataset.Depth8, dataset.Depth8, 0.2, 0.2},
		{"a.tif", dataset.Depth16, dataset.Depth16, 1.5, 1},
		{"a.tif", dataset.DepthFloat, dataset.DepthFloat, 700, 700},
		{"a.png", dataset.DepthFloat, dataset.Depth16, 700, 1},
		{"a.png", dataset.DepthFloat, dataset.Depth16, 0.2, 0.2},
		{"a.NPY", dataset.Depth8, dataset.DepthFloat, -0.2, -51},
	} {
		p, path := dataset.NewPicture(5, 4, 3, c.depth), filepath.Join(t.TempDir(), c.name)
		vec.Fill(p.Planes[2], c.value)
		var file bytes.Buffer
		if err := Write(&file, path, p); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, file.Bytes(), 0o600); err != nil {
			t.Fatal(err)
		}
		got, err := ReadPicture(t.Context(), path)
		if err != nil {
			t.Fatal(err)
		}
		if got.Width != 5 || got.Depth != c.comes || got.Planes[0][7] != 0 || vec.Abs(got.Planes[2][7]-c.want) > 1e-4 {
			t.Errorf("%+v came back %v, with %g", c, got.Depth, got.Planes[2][7])
		}
	}
}

func TestFloatsAreNeverClippedSilently(t *testing.T) {
	row := func(samples ...float32) *dataset.Picture {
		return &dataset.Picture{Width: len(samples), Height: 1, Planes: [][]float32{samples}}
	}
	for _, c := range []struct {
		name             string
		original, result *dataset.Picture
		want             []float32
		warning          string
	}{
		{"a.png", row(0, 3), row(-1, 1, 3), []float32{0, 0.5, 1}, "black is -1 and white is 3"},
		{"a.jpg", row(0.1, 0.9), row(0, 1.25), []float32{0, 1.25}, "clipped"},
		{"a.png", row(0.1, 0.9), row(0, 0.5), []float32{0, 0.5}, ""},
		{"a.tif", row(0, 3), row(-1, 3), []float32{-1, 3}, ""},
	} {
		got, warning := ForFile(c.name, c.result, c.original)
		if !slices.Equal(got.Planes[0], c.want) || !strings.Contains(warning, c.warning) || (warning == "") != (c.warning == "") {
			t.Errorf("%s of %v gives %v and %q", c.name, c.result.Planes, got.Planes, warning)
		}
	}
}
