package normal

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/retrodict/retrodict/linop"
)

func TestDenseAndSparseAgreeWithGonum(t *testing.T) {
	const rows, cols = 3000, 90
	rng := rand.New(rand.NewPCG(1, 2))
	entries := make([]linop.Entry, 8000)
	for k := range entries {
		entries[k] = linop.Entry{Row: rng.Int32N(rows), Col: rng.Int32N(cols), Value: rng.NormFloat64()}
	}
	sparse := linop.NewSparse(rows, cols, entries)
	y, scale := make([]float64, rows), make([]float64, rows)
	for i := range y {
		y[i], scale[i] = rng.NormFloat64(), float64(rng.IntN(3))
	}
	var joined, want mat.Dense
	joined.Augment(sparse, mat.NewVecDense(rows, y))
	joined.Apply(func(i, _ int, v float64) float64 { return scale[i] * v }, &joined)
	want.Mul(joined.T(), &joined)

	var got *Equations // each matrix takes over the memory of the one before
	for _, m := range []linop.Matrix{sparse, linop.AsMatrix(mat.DenseCopyOf(sparse)), sparse} {
		if gap := linop.AdjointError(m, 1); gap > 1e-14 {
			t.Errorf("%T: adjoint error %g", m, gap)
		}
		var err error
		if got, err = Rebuild(t.Context(), got, m, y, scale); err != nil {
			t.Fatal(err)
		}
		gap := math.Abs(got.YY - want.At(cols, cols))
		for i := range cols {
			gap = max(gap, math.Abs(got.RHS[i]-want.At(i, cols)))
			for j := range cols {
				gap = max(gap, math.Abs(got.Gram.At(i, j)-want.At(i, j)))
			}
		}
		if !(gap < 1e-10) {
			t.Errorf("%T: differs by %g", m, gap)
		}
	}
}
