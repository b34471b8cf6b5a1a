package format_test

import (
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/retrodict/retrodict/format"
	"github.com/retrodict/retrodict/format/netcdf"
)

func publicData(t *testing.T, name string) string {
	t.Helper()
	folder := os.Getenv("RETRODICT_DATA")
	if folder == "" {
		t.Skip("RETRODICT_DATA is not set")
	}
	return filepath.Join(folder, name)
}

func skipWithoutLibrary(t *testing.T, spec string) {
	t.Helper()
	if strings.Contains(spec, ".h5") || strings.Contains(spec, ".nc") || strings.Contains(spec, "73.mat") {
		if err := netcdf.Available(); err != nil {
			t.Skip(err)
		}
	}
}

// The sums are SciPy's and h5py's, of each entry times its position in row order.
func TestPublicArrays(t *testing.T) {
	for _, c := range []struct {
		spec  string
		shape []int
		sum   float64
	}{
		{"ru106/ru106.h5:M", []int{899, 51}, 19897104.743761357},
		{"ct/tooth.h5:exchange/data", []int{181, 2, 640}, 549923248173647.75},
		{"etex/etex.mat:M", []int{3102, 120}, 7.340468914299326e-06},
		{"fukushima/measXe.mat", []int{858, 1}, 6905851.885581696},
		{"ct/tb_subsample_90.mat:CtDataLimited.sinogram", []int{181, 560}, 5161499164.192759},
		{"ct/tb_subsample_90.mat:CtDataLimited.parameters.angles", []int{1, 181}, 2223585.0},
	} {
		t.Run(c.spec, func(t *testing.T) {
			skipWithoutLibrary(t, c.spec)
			array, err := format.ReadArray(t.Context(), publicData(t, c.spec))
			if err != nil {
				t.Fatal(err)
			}
			sum := floats.Dot(array.Data, floats.Span(make([]float64, len(array.Data)), 1, float64(len(array.Data))))
			if !slices.Equal(array.Shape, c.shape) || math.Abs(sum/c.sum-1) > 1e-10 {
				t.Errorf("shape %v and sum %v, want %v and %v", array.Shape, sum, c.shape, c.sum)
			}
		})
	}
}
