package npy_test

import (
	"archive/zip"
	"bytes"
	"io"
	"reflect"
	"testing"
	"time"

	"github.com/retrodict/retrodict/dataset"
	"github.com/retrodict/retrodict/format/npy"
)

func labelledMatrix(t testing.TB) (*dataset.Array, []byte) {
	start := time.Date(2020, 4, 1, 0, 0, 0, 0, time.UTC)
	matrix := &dataset.Array{Shape: []int{2, 4}, Data: []float64{0, 1.5, 0, 2, 0, 0, 3, 0},
		Axes: []dataset.Dimension{{Size: 2},
			{Name: dataset.Site, Size: 1, Labels: []string{"Žatec"}, Lon: []float64{13.5}, Lat: []float64{50.3}},
			{Name: dataset.Height, Size: 2, Values: []float64{50, 300}, Bounds: [][2]float64{{0, 100}, {100, 500}}, Unit: "m"},
			{Name: dataset.Time, Size: 2, Times: []time.Time{start, start.Add(time.Hour)}, Step: 2 * time.Hour}},
		Rows: &dataset.Measurements{Details: dataset.Details{Station: []string{"A", "東京"}, Lon: []float64{1, 2}, Lat: []float64{3, 4},
			Start: []time.Time{start, {}}, End: []time.Time{start, {}}, Kind: []dataset.Kind{{Medium: "air", Species: "I-131", Unit: "Bq/m³"}, {Medium: "dose"}}}}}
	var file bytes.Buffer
	if err := npy.WriteLabelled(&file, matrix); err != nil {
		t.Fatal(err)
	}
	return matrix, file.Bytes()
}

func readLabelled(t *testing.T, file []byte) (*dataset.Array, error) {
	archive, err := npy.OpenArchive(t.Context(), bytes.NewReader(file), int64(len(file)))
	if err != nil {
		return nil, err
	}
	return archive.Read(t.Context(), "")
}

func TestALabelledMatrixComesBack(t *testing.T) {
	want, file := labelledMatrix(t)
	got, err := readLabelled(t, file)
	if err != nil {
		t.Fatal(err)
	}
	if values, _ := got.Values(); !reflect.DeepEqual(values, want.Data) || !reflect.DeepEqual(got.Axes, want.Axes) || !reflect.DeepEqual(got.Rows, want.Rows) {
		t.Errorf("got %v with the axes %v and the rows %v", values, got.Axes, got.Rows)
	}
}

// FuzzLabels changes one member at a time, since a changed archive would fail on its checksum.
func FuzzLabels(f *testing.F) {
	_, file := labelledMatrix(f)
	archive, _ := zip.NewReader(bytes.NewReader(file), int64(len(file)))
	for k, member := range archive.File {
		stream, _ := member.Open()
		content, _ := io.ReadAll(stream)
		f.Add(k, content)
	}
	f.Fuzz(func(t *testing.T, changed int, content []byte) {
		var file bytes.Buffer
		out := zip.NewWriter(&file)
		for k, member := range archive.File {
			if k != changed {
				_ = out.Copy(member)
			} else if w, err := out.CreateHeader(&zip.FileHeader{Name: member.Name}); err == nil {
				_, _ = w.Write(content)
			}
		}
		out.Close()
		if matrix, err := readLabelled(t, file.Bytes()); err == nil && matrix.Rows != nil {
			for _, axis := range matrix.Axes {
				axis.Label(axis.Size - 1)
			}
			matrix.Rows.Select([]int{matrix.Shape[0] - 1})
		}
	})
}
