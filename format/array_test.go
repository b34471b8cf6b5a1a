package format_test

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"image"
	"image/png"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/retrodict/retrodict/dataset"
	"github.com/retrodict/retrodict/format"
	"github.com/retrodict/retrodict/linop"
)

// sample is the matrix that testdata/generate.py saves in every format.
var sample = []float64{1, 0, 3, 4, 0, 6, 0, 8, 9, 10, 0, 120}

func save[T string | []byte](t testing.TB, content T) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func fixture(t testing.TB, name string) []byte {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("testdata", name))
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func same(a, b []float64) bool {
	return slices.EqualFunc(a, b, func(x, y float64) bool { return x == y || math.IsNaN(x) && math.IsNaN(y) })
}

func checkArray(t *testing.T, spec string, shape []int, want []float64) *dataset.Array {
	t.Helper()
	array, err := format.ReadArray(t.Context(), spec)
	if err != nil {
		t.Fatal(err)
	}
	values, err := array.Values()
	if err != nil || !slices.Equal(array.Shape, shape) || !same(values, want) {
		t.Fatalf("got %v of shape %v (error %v), want %v of shape %v", values, array.Shape, err, want, shape)
	}
	return array
}

func checkError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("the error is %v, which lacks %q", err, part)
		}
	}
}

func TestEveryFormatGivesTheSameMatrix(t *testing.T) {
	dense := "plain.npy types.npz:fortran types.npz:f2 types.npz:f4 types.npz:i1 types.npz:i2 types.npz:i4 types.npz:i8 types.npz:u1 types.npz:u2 " +
		"types.npz:u4 types.npz:u8 types.npz:big_f8 types.npz:big_f4 types.npz:big_i2 problem.npz:m v5.mat:M v7.mat:M v7.mat:small v5.mat:scan.inner.M " +
		"v7.mat:scan.inner.M v7.mat:runs(2).A v73.mat:M classic.nc:M groups.h5:/run/M array.mtx savetxt.txt savetxt.txt.gz"
	sparse := strings.Fields("csr.npz csc.npz coo.npz dia.npz v5.mat:S v7.mat:S v73.mat:S coordinate.mtx")
	for _, spec := range append(strings.Fields(dense), sparse...) {
		t.Run(spec, func(t *testing.T) {
			skipWithoutLibrary(t, spec)
			array := checkArray(t, "testdata/"+spec, []int{3, 4}, sample)
			if _, isSparse := array.Stored.(*linop.Sparse); isSparse != slices.Contains(sparse, spec) {
				t.Errorf("sparse is %v", isSparse)
			}
		})
	}
}

func TestAxesComeInTheOrderOfTheirAuthor(t *testing.T) {
	var counting []float64
	for i := range 24 {
		counting = append(counting, float64(i))
	}
	for _, spec := range []string{"fortran.npy", "v7.mat:cube", "v73.mat:scan.cube"} {
		t.Run(spec, func(t *testing.T) {
			skipWithoutLibrary(t, spec)
			checkArray(t, "testdata/"+spec, []int{2, 3, 4}, counting)
		})
	}
}

func TestMatrixMarketMirrors(t *testing.T) {
	checkArray(t, "testdata/symmetric.mtx", []int{3, 3}, []float64{1, 2, 0, 2, 0, 5, 0, 5, 6})
	checkArray(t, "testdata/skew.mtx", []int{3, 3}, []float64{0, -2, 0, 2, 0, -5, 0, 5, 0})
	checkArray(t, save(t, "%%MatrixMarket matrix coordinate pattern general\n% note\n2 2 1\n2 1\n"), []int{2, 2}, []float64{0, 0, 1, 0})
}

func TestArraysRememberTheirType(t *testing.T) {
	for spec, want := range map[string]dataset.Type{"types.npz:f2": dataset.Float16, "types.npz:mask": dataset.Bool, "v7.mat:small": dataset.Uint8} {
		if array, err := format.ReadArray(t.Context(), "testdata/"+spec); err != nil || array.Type != want {
			t.Errorf("%s: %+v, %v; want %v", spec, array, err, want)
		}
	}
	for _, spec := range []string{"v7.mat:scan.name", "v73.mat:scan.name"} {
		t.Run(spec, func(t *testing.T) {
			skipWithoutLibrary(t, spec)
			if array, err := format.ReadArray(t.Context(), "testdata/"+spec); err != nil || !slices.Equal(array.Words, []string{"Zürich"}) {
				t.Errorf("%+v, %v", array, err)
			}
		})
	}
}

func TestPicturesGiveTheirCounts(t *testing.T) {
	var file bytes.Buffer
	if err := png.Encode(&file, &image.Gray16{Pix: []byte{0, 7, 255, 254}, Stride: 4, Rect: image.Rect(0, 0, 2, 1)}); err != nil {
		t.Fatal(err)
	}
	if array := checkArray(t, save(t, file.Bytes()), []int{1, 2}, []float64{7, 65534}); array.Type != dataset.Uint16 {
		t.Errorf("the type is %v", array.Type)
	}
}

func TestArraysBesideTheReadingsDescribeThem(t *testing.T) {
	for _, spec := range []string{"problem.npz", "classic.nc", "groups.h5", "v7.mat"} {
		t.Run(spec, func(t *testing.T) {
			skipWithoutLibrary(t, spec)
			m, err := format.ReadMeasurements(t.Context(), "testdata/"+spec)
			if err != nil {
				t.Fatal(err)
			}
			if !same(m.Value, []float64{.5, math.NaN(), 2}) || !slices.Equal(m.Station, []string{"Wien", "Zürich", "A"}) {
				t.Errorf("%+v", m)
			}
			if spec != "v7.mat" && (m.Undated || !m.Start[2].Equal(time.Date(2020, 4, 1, 6, 0, 0, 0, time.UTC))) {
				t.Errorf("the starts are %v", m.Start)
			}
		})
	}
}

func TestErrorsSayWhatToChoose(t *testing.T) {
	for spec, parts := range map[string][]string{
		"testdata/v7.mat":            {"testdata/v7.mat:NAME", "M (3 × 4)", "scan.inner.M"},
		"testdata/v7.mat:Q":          {`no variable "Q"`, "cube (2 × 3 × 4)"},
		"testdata/v7.mat:complex":    {"v7.mat:complex", "complex"},
		"testdata/types.npz:complex": {"astype"},
		"testdata/plain.npy:M":       {"leave out"},
		"testdata":                   {"folder"},
		save(t, ""):                  {"empty"},
		save(t, "\x00\x01\x02"):      {"format is unknown"},
	} {
		_, err := format.ReadArray(t.Context(), spec)
		checkError(t, err, parts...)
	}
	if _, err := format.ReadArray(t.Context(), "testdata/absent.mat:M"); !errors.Is(err, fs.ErrNotExist) || !strings.HasPrefix(err.Error(), "testdata/absent.mat: ") {
		t.Errorf("a missing file gives %v", err)
	}
}

func TestACutFileNeverGivesOtherNumbers(t *testing.T) {
	for _, spec := range []string{"plain.npy", "problem.npz:M", "csr.npz", "v5.mat:M", "v7.mat:M", "savetxt.txt.gz", "classic.nc:M", "groups.h5:run/M"} {
		t.Run(spec, func(t *testing.T) {
			skipWithoutLibrary(t, spec)
			file, name, _ := strings.Cut(spec, ":")
			whole := fixture(t, file)
			for length := len(whole) - 1; length > 0; length -= 1 + len(whole)/40 {
				array, err := format.ReadArray(t.Context(), save(t, whole[:length])+":"+name)
				if err == nil && !same(array.Data, sample) {
					t.Fatalf("%d of %d bytes give %v", length, len(whole), array.Data)
				}
			}
		})
	}
}

func TestAColonMayBePartOfThePath(t *testing.T) {
	path := filepath.Join(t.TempDir(), "run 12:00.mat")
	if err := os.WriteFile(path, fixture(t, "v7.mat"), 0o600); err != nil {
		t.Skip("this system has no such paths")
	}
	checkArray(t, path+":M", []int{3, 4}, sample)
}

func TestDigestOutlivesTheFile(t *testing.T) {
	file, err := format.Open(t.Context(), "testdata/v7.mat")
	if err != nil {
		t.Fatal(err)
	}
	wait := file.Digest(t.Context())
	file.Close()
	if got, err := wait(); err != nil || got != fmt.Sprintf("%x", sha256.Sum256(fixture(t, "v7.mat"))) {
		t.Errorf("the digest is %s, %v", got, err)
	}
}

func TestReadingNoticesTheEndOfTheContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	for _, spec := range []string{"plain.npy", "v7.mat:M", "csr.npz", "savetxt.txt", "savetxt.txt.gz", "array.mtx"} {
		if _, err := format.ReadArray(ctx, "testdata/"+spec); !errors.Is(err, context.Canceled) {
			t.Errorf("%s: %v", spec, err)
		}
	}
}

func ExampleReadArray() {
	array, err := format.ReadArray(context.Background(), "testdata/v7.mat:scan.inner.M")
	if err != nil {
		panic(err)
	}
	fmt.Println(array.Shape, array.Type, array.Data[:4])
	// Output: [3 4] float32 [1 0 3 4]
}
