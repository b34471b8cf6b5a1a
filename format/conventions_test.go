package format_test

import (
	"bytes"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/retrodict/retrodict/dataset"
	"github.com/retrodict/retrodict/format"
	"github.com/retrodict/retrodict/format/picture"
)

func opened(t *testing.T, path string) *format.File {
	t.Helper()
	skipWithoutLibrary(t, path)
	file, err := format.Open(t.Context(), path)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(file.Close)
	return file
}

func TestFillsAndInvalidNumbersAreMissing(t *testing.T) {
	gaps := opened(t, "testdata/conventions.nc").Filter(func(v dataset.Variable) bool { return strings.HasPrefix(v.Name, "gaps/") })
	if len(gaps) != 16 {
		t.Fatalf("there are %d variables", len(gaps))
	}
	for _, v := range gaps {
		t.Run(v.Name, func(t *testing.T) {
			checkArray(t, "testdata/conventions.nc:"+v.Name, []int{3}, []float64{1, math.NaN(), 3})
		})
	}
}

func TestCoordinatesAndCalendars(t *testing.T) {
	file, hour := opened(t, "testdata/conventions.nc"), func(h int) time.Time { return time.Date(2021, 3, 20, h, 0, 0, 0, time.UTC) }
	want := []dataset.Dimension{{Name: "three", Size: 3},
		{Name: "height", Size: 2, Values: []float64{5, 55}, Bounds: [][2]float64{{0, 10}, {10, 100}}, Unit: "m"},
		{Name: "time", Size: 2, Times: []time.Time{hour(0), hour(6)}, Step: 6 * time.Hour}}
	if array, err := file.Array(t.Context(), "M"); err != nil || !reflect.DeepEqual(array.Axes, want) {
		t.Errorf("got %+v, %v", array, err)
	}
	if m, err := file.Measurements(t.Context(), "y"); err != nil || !m.Start[1].Equal(hour(6)) || !m.End[1].Equal(hour(12)) {
		t.Errorf("got %+v, %v", m, err)
	}
	_, err := file.Measurements(t.Context(), "model/y")
	checkError(t, err, "model/time", "360_day")
}

func TestNumPyDatesAndUnits(t *testing.T) {
	file := opened(t, "testdata/dates.npz")
	want := []time.Time{time.Date(2021, 3, 1, 0, 0, 0, 0, time.UTC), {}, time.Date(2021, 5, 1, 0, 0, 0, 0, time.UTC)}
	for _, name := range []string{"months", "quarters"} {
		if got, err := file.Times(t.Context(), name); err != nil || !slices.Equal(got, want) {
			t.Errorf("%s: got %v, %v", name, got, err)
		}
	}
	m, err := file.Measurements(t.Context(), "")
	if err != nil || !slices.Equal(m.Start, want) || !slices.Equal(m.Kind, []dataset.Kind{{Unit: "Bq/m3"}, {Unit: "nSv/h"}, {Unit: "Bq/m3"}}) {
		t.Errorf("got %+v, %v", m, err)
	}
}

func TestBrokenLinksLeaveTheRestReadable(t *testing.T) {
	file := opened(t, "testdata/links.h5")
	if array := checkArray(t, file.Spec("run/M"), []int{3, 4}, sample); array.Unit != "s" {
		t.Errorf("the unit is %q", array.Unit)
	}
	checkArray(t, file.Spec("other"), []int{3, 4}, sample)
	checkArray(t, file.Spec("counts"), []int{2}, []float64{1, 65535})
	for _, name := range []string{"run/log", "moved"} {
		_, err := file.Array(t.Context(), name)
		checkError(t, err, "link")
	}
}

func TestBlocksAreCutAlikeFromEveryFormat(t *testing.T) {
	var stack bytes.Buffer
	write := picture.NewTIFFWriter(&stack, 2)
	for k := range 2 {
		page := dataset.NewPicture(4, 3, 1, dataset.DepthFloat)
		for i := range page.Planes[0] {
			page.Planes[0][i] = float32(12*k + i)
		}
		if err := write(page); err != nil {
			t.Fatal(err)
		}
	}
	for _, path := range []string{"testdata/fortran.npy", save(t, stack.Bytes())} {
		file := opened(t, path)
		if got, err := file.Block(t.Context(), "", []int{0, 1, 1}, []int{2, 2, 2}); err != nil || !same(got, []float64{5, 6, 9, 10, 17, 18, 21, 22}) {
			t.Errorf("%s: got %v, %v", file.Format, got, err)
		}
		_, err := file.Block(t.Context(), "", []int{1, 0, 0}, []int{2, 1, 1})
		checkError(t, err, "does not lie")
	}
	for _, spec := range strings.Fields("plain.npy csr.npz v7.mat:M v73.mat:M groups.h5:run/M savetxt.txt") {
		t.Run(spec, func(t *testing.T) {
			path, name := format.Split("testdata/" + spec)
			if got, err := opened(t, path).Block(t.Context(), name, []int{1, 2}, []int{2, 2}); err != nil || !same(got, []float64{0, 8, 0, 120}) {
				t.Errorf("got %v, %v", got, err)
			}
		})
	}
}

func TestUnreadPicturesAreNamed(t *testing.T) {
	for name, start := range map[string]string{"WebP": "RIFF\x10\x00\x00\x00WEBPVP8 ", "GIF": "GIF89a\x01\x00", "HEIC": "\x00\x00\x00\x18ftypheic",
		"BMP": "BM\x46\x00\x00\x00\x00\x00\x00\x00\x36\x00\x00\x00\x28\x00\x00\x00"} {
		_, err := format.ReadArray(t.Context(), save(t, start))
		checkError(t, err, name)
	}
}

func TestLooseMatrixHeaders(t *testing.T) {
	for _, banner := range []string{"%MatrixMarket", "\n%% matrixmarket"} {
		checkArray(t, save(t, banner+" matrix coordinate real general\n2 2 1\n2 1 5\n"), []int{2, 2}, []float64{0, 0, 5, 0})
	}
	for _, header := range []string{"43637.750 43637.750 43637.750", "43637.750 43637.750"} {
		if array := checkArray(t, save(t, header+"\n1 0 2\n0 1 3\n1 1 5\n"), []int{3, 2}, []float64{1, 0, 0, 1, 1, 1}); !same(array.Rows.Value, []float64{2, 3, 5}) {
			t.Errorf("the readings are %v", array.Rows.Value)
		}
	}
}
