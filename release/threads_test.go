package release_test

import (
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/retrodict/retrodict"
	"github.com/retrodict/retrodict/dataset"
	"github.com/retrodict/retrodict/linop"
	"github.com/retrodict/retrodict/penalty"
	"github.com/retrodict/retrodict/release"
)

func sameOnAnyThreads(t *testing.T, compute func() []float64) {
	t.Helper()
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	alone := compute()
	runtime.GOMAXPROCS(4)
	if together := compute(); !slices.Equal(alone, together) || slices.Max(alone) == 0 {
		t.Errorf("one thread gives %v, and four give %v", alone[:4], together[:4])
	}
}

func uniform(count int) []float64 {
	random, values := rand.New(rand.NewPCG(1, uint64(count))), make([]float64, count)
	for k := range values {
		values[k] = random.Float64()
	}
	return values
}

func TestComparisonDoesNotDependOnThreads(t *testing.T) {
	c := &release.Case{}
	c.M, c.Y = mat.NewDense(40, 5, uniform(200)), uniform(40)
	sameOnAnyThreads(t, func() (figures []float64) {
		var progress []float64 // unguarded, since reports come one at a time
		options := &release.Options{}
		options.Settings.Progress = func(done float64) { progress = append(progress, done) }
		comparison, err := release.Compare(t.Context(), c, []retrodict.Method{penalty.OLS{}, penalty.NNLS{}, penalty.Lasso{}}, options)
		if err != nil || !slices.IsSorted(progress) || !slices.Contains(progress, 1) {
			t.Fatal(err, progress)
		}
		for _, entry := range comparison.Entries {
			figures = append(figures, entry.Misfit, entry.HeldOut)
		}
		return figures
	})
}

func TestProductsOfKeptRowsDoNotDependOnThreads(t *testing.T) {
	const rows, cols = 9000, 1000 // too large to be copied
	matrix, y := &dataset.Array{Shape: []int{rows, cols}, Data: make([]float64, rows*cols)}, uniform(rows)
	for i, v := range y {
		matrix.Data[i*cols+i%cols] = v
	}
	y[2] = math.NaN()
	c, err := release.Assemble(release.Parts{Matrix: release.Part{Array: matrix}, Measurements: &dataset.Measurements{Value: y}})
	if err != nil {
		t.Fatal(err)
	}
	sameOnAnyThreads(t, func() []float64 {
		view, forward, back := linop.AsMatrix(c.M), make([]float64, rows-1), make([]float64, cols)
		view.Apply(forward, uniform(cols))
		view.Adjoint(back, forward)
		return back
	})
}
