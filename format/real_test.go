package format_test

import (
	"math"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/retrodict/retrodict/format"
)

func publicData(t *testing.T, name string) string {
	t.Helper()
	folder := os.Getenv("RETRODICT_DATA")
	if folder == "" {
		t.Skip("RETRODICT_DATA is not set")
	}
	return filepath.Join(folder, name)
}

// The sums are SciPy's and h5py's, of each entry times its position in row order.
func TestPublicArrays(t *testing.T) {
	for _, c := range []struct {
		spec  string
		shape []int
		sum   float64
	}{
		{"etex/etex.mat:M", []int{3102, 120}, 7.340468914299326e-06},
		{"fukushima/measXe.mat", []int{858, 1}, 6905851.885581696},
		{"ct/tb_subsample_90.mat:CtDataLimited.sinogram", []int{181, 560}, 5161499164.192759},
		{"ct/tb_subsample_90.mat:CtDataLimited.parameters.angles", []int{1, 181}, 2223585.0},
	} {
		t.Run(c.spec, func(t *testing.T) {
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
