package deblur

import (
	"bytes"
	"os"
	"path/filepath"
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
