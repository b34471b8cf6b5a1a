package linop

import (
	"slices"
	"testing"

	"github.com/retrodict/retrodict/internal/kernel/simd"
)

func TestDifference(t *testing.T) {
	got := make([]float32, 12)
	Difference{3, 2}.Apply(got, []float32{1, 2, 4, 8, 16, 32})
	if want := []float32{1, 2, 0, 8, 16, 0, 7, 14, 28, 0, 0, 0}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	for level := range simd.EachLevel {
		for _, d := range []Difference{{1, 1}, {1, 9}, {9, 1}, {2, 2}, {33, 33}, {64, 20}, {21, 50}} {
			if e := AdjointError[float32](d, 1); !(e < 1e-6) {
				t.Errorf("%v, %v: adjoint error %g", level, d, e)
			}
		}
	}
}
