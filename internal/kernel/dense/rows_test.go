package dense

import (
	"math"
	"slices"
	"testing"

	"github.com/retrodict/retrodict/internal/kernel/simd"
)

func TestRowsAgreeWithEntries(t *testing.T) {
	for range simd.EachLevel {
		for _, n := range []int{1, 7, 8, 9, 24, 43} {
			entry := func(i, j int) float64 { return 1 / float64(2+i+j) }
			s, want, row := NewSymmetric(n), NewSymmetric(n), make([]float64, n)
			x, odd := make([]float64, n), []int{0}
			for i := range n {
				for j := i; j < n; j++ {
					row[j-i] = entry(i, j)
					want.Set(i, j, entry(i, j))
				}
				s.SetRow(i, row)
				want.Add(i, i, 1)
				if i%2 == 1 {
					odd = append(odd, i)
				}
				if i%6 == 0 {
					x[i] = float64(i + 1)
				}
			}
			if s.AddDiagonal(1); !slices.Equal(s.data, want.data) {
				t.Fatalf("n = %d: SetRow and AddDiagonal differ from Set", n)
			}
			if got := s.SparseQuadratic(x); math.Abs(got/want.Quadratic(x)-1) > 1e-14 {
				t.Errorf("n = %d: SparseQuadratic is %v, want %v", n, got, want.Quadratic(x))
			}
			picked := NewSymmetric(len(odd))
			for a, i := range odd {
				for b, j := range odd {
					picked.Set(a, b, s.At(i, j))
				}
			}
			if !slices.Equal(s.Select(odd).data, picked.data) {
				t.Errorf("n = %d: Select differs from Set", n)
			}
			var factor Cholesky
			factor.Factor(want)
			for i := range n {
				sum := SumOfRows([]*Symmetric{s, s}, i-i%RowGroup).Row(i % RowGroup)
				factor.Row(row, i)
				for j := range n {
					if sum[j] != 2*s.At(i, j) || j >= i && row[j-i] != factor.U(i, j) {
						t.Fatalf("n = %d: entry (%d, %d) differs", n, i, j)
					}
				}
			}
		}
	}
}
