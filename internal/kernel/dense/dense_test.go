package dense

import (
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/retrodict/retrodict/internal/kernel/simd"
)

func random(rows, cols int, seed uint64) Matrix {
	rng, m := rand.New(rand.NewPCG(seed, 1)), New(rows, cols)
	for i := range m.Data {
		m.Data[i] = rng.NormFloat64()
	}
	return m
}

func asGonum(m Matrix) *mat.Dense { return mat.NewDense(m.Rows, m.Cols, m.Data) }

func written(s *Symmetric) *mat.Dense {
	m := New(s.Size(), s.Size())
	s.Store(m)
	return asGonum(m)
}

func gramOf(m Matrix) *Symmetric {
	s := NewSymmetric(m.Cols)
	g := NewGram(s)
	g.Threads = true
	for i := range m.Rows {
		g.AddRow(1, m.Row(i))
	}
	g.Flush()
	return s
}

func wantClose(t *testing.T, what string, got, want mat.Matrix, tolerance float64) {
	t.Helper()
	var gap mat.Dense
	gap.Sub(got, want)
	if relative := mat.Norm(&gap, 2) / mat.Norm(want, 2); !(relative <= tolerance) {
		t.Errorf("%v: %s differs by %.2g, more than %.2g", simd.Active, what, relative, tolerance)
	}
}

func column(x ...float64) mat.Matrix { return mat.NewVecDense(len(x), x) }

func TestAgainstGonum(t *testing.T) {
	for _, n := range []int{1, 2, 7, 8, 9, 18, 24, 25, 51, 97, 120, 301} {
		m, x := random(n+270, n, uint64(n)), random(1, n, 0).Data
		var gram, inverse mat.SymDense
		var product, solution mat.VecDense
		var hadamard mat.Dense
		var reference mat.Cholesky
		gram.SymOuterK(1, asGonum(m).T())
		v := mat.NewVecDense(n, x)
		if !reference.Factorize(&gram) || reference.InverseTo(&inverse) != nil || reference.SolveVecTo(&solution, v) != nil {
			t.Fatal("gonum failed")
		}
		product.MulVec(&gram, v)
		hadamard.MulElem(&gram, &inverse)
		for range simd.EachLevel {
			check := func(what string, got, want mat.Matrix) {
				wantClose(t, fmt.Sprint(what, " at n = ", n), got, want, 1e-12)
			}
			g, s, y := gramOf(m), NewSymmetric(n), make([]float64, n)
			check("Gram", written(g), &gram)
			g.MulVec(y, x)
			check("MulVec", column(y...), &product)
			check("Quadratic", column(g.Quadratic(x)), column(mat.Dot(v, &product)))
			var c Cholesky
			for range 2 { // the second round finds what the first left behind
				s.Scale(0.25, g)
				s.AddScaled(0.75, g)
				if !c.Factor(s) {
					t.Fatalf("n = %d was refused", n)
				}
				check("LogDet", column(c.LogDet()), column(reference.LogDet()))
				copy(y, x)
				c.Solve(y)
				check("Solve", column(y...), &solution)
				c.Invert()
				check("Invert", written(s), &inverse)
			}
			check("ProductQuadratic", column(g.ProductQuadratic(s, x)), column(mat.Inner(v, &hadamard, v)))
		}
	}
}

// A blur's Gram matrix has nearly dependent neighbouring columns, which defeats unstable recurrences.
func TestIllConditioned(t *testing.T) {
	for _, n := range []int{51, 130, 300} {
		blur := New(n+20, n)
		for i := range blur.Rows {
			for j := range n {
				blur.Row(i)[j] = math.Exp(-math.Pow(float64(i-10-j)/2.55, 2))
			}
		}
		for range simd.EachLevel {
			s := gramOf(blur)
			a := mat.NewSymDense(n, written(s).RawMatrix().Data)
			var reference mat.Cholesky
			var want mat.SymDense
			if !reference.Factorize(a) || reference.Cond() < 1e12 || reference.InverseTo(&want) != nil {
				t.Fatalf("the test matrix has condition %.1g", reference.Cond())
			}
			var c Cholesky
			if !c.Factor(s) {
				t.Fatal("refused")
			}
			b := random(1, n, 3).Data
			x := slices.Clone(b)
			c.Solve(x)
			var residual mat.VecDense
			residual.MulVec(a, mat.NewVecDense(n, x))
			if backward := floats.Distance(residual.RawVector().Data, b, 2) / (mat.Norm(a, 1) * floats.Norm(x, 2)); backward > 1e-15 {
				t.Errorf("%v: backward error %.2g", simd.Active, backward)
			}
			c.Invert()
			wantClose(t, "inverse", written(s), &want, 1e-15*reference.Cond())
		}
	}
}

// Each pattern says which columns a row touches. One Cholesky takes them in turn, so that it meets what the last left behind.
func TestZeroBlocks(t *testing.T) {
	for _, n := range []int{45, 310} {
		var c Cholesky
		for _, pattern := range []struct {
			name    string
			touches func(i, j int) bool
		}{
			{"full", func(i, j int) bool { return true }},
			{"diagonal", func(i, j int) bool { return i == j }},
			{"band", func(i, j int) bool { return j <= i && i < j+11 }},
			{"unseen ends", func(i, j int) bool { return n/4 < j && j < n*2/3 }},
			{"spikes", func(i, j int) bool { return i == j || j%37 == 36 && i%23 == 22 }},
		} {
			m := random(n, n, 1)
			for k := range m.Data {
				if !pattern.touches(k/n, k%n) {
					m.Data[k] = 0
				}
			}
			for range simd.EachLevel {
				s := gramOf(m)
				for j := range n {
					s.Add(j, j, 1)
				}
				var want mat.Dense
				if want.Inverse(written(s)) != nil || !c.Factor(s) {
					t.Fatal(pattern.name, "was refused")
				}
				c.Invert()
				wantClose(t, fmt.Sprint(pattern.name, " at n = ", n), written(s), &want, 1e-12)
			}
		}
	}
}

func TestRefusesIndefinite(t *testing.T) {
	for _, bad := range []float64{-1, 0, math.NaN(), math.Inf(1)} {
		s := gramOf(random(40, 20, 1))
		s.Set(13, 13, bad)
		if new(Cholesky).Factor(s) {
			t.Errorf("a diagonal entry of %v was accepted", bad)
		}
	}
}

func TestMulAdd(t *testing.T) {
	operand := func(rows, cols int, side Side) (Matrix, mat.Matrix) {
		if side == Transposed {
			m := random(cols, rows, 5)
			return m, asGonum(m).T()
		}
		m := random(rows, cols, 6)
		return m, asGonum(m)
	}
	for _, size := range [][3]int{{1, 1, 1}, {5, 3, 9}, {17, 300, 33}, {110, 16, 101}} {
		for sides := range 4 {
			aSide, bSide := Side(sides&1 != 0), Side(sides&2 != 0)
			a, left := operand(size[0], size[1], aSide)
			b, right := operand(size[1], size[2], bSide)
			var want mat.Dense
			want.Mul(left, right)
			want.Sub(asGonum(random(size[0], size[2], 7)), &want)
			for range simd.EachLevel {
				c := random(size[0], size[2], 7)
				MulAdd(c, -1, a, aSide, b, bSide)
				wantClose(t, fmt.Sprint("product ", size), asGonum(c), &want, 1e-14)
			}
		}
	}
}

func TestVectors(t *testing.T) {
	for n := range 75 {
		x, y := random(1, n, 1).Data, random(1, n+1, 2).Data
		want := slices.Clone(y)
		for i, v := range x {
			want[i] += 3*v + v*v/2
		}
		for range simd.EachLevel {
			got := slices.Clone(y)
			Axpy(got, 3, x)
			AddSquares(got, 0.5, x)
			if !floats.EqualApprox(got, want, 1e-14) || math.Abs(Dot(x, y)-floats.Dot(x, y[:n])) > 1e-13 {
				t.Errorf("%v: wrong at length %d", simd.Active, n)
			}
		}
	}
}

func TestLanes(t *testing.T) {
	a := NewLanes(6)
	for k := range a {
		copy(a[k][:], random(1, LaneCount, uint64(k)).Data)
	}
	for range simd.EachLevel {
		var sum, square, inverse, root Lanes
		sum.Products(&a[5], -2, a, 2, a[3:5])
		square.Product(&square, 1, &sum, &sum)
		inverse.Reciprocal(&sum)
		root.ReciprocalRoot(&square)
		for i := range sum {
			want := a[5][i] - 2*(a[0][i]*a[3][i]+a[2][i]*a[4][i])
			wantClose(t, "lanes", column(sum[i], inverse[i], root[i]), column(want, 1/want, 1/math.Abs(want)), 1e-12)
		}
	}
}

func TestSameForAnyThreads(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	var inverses [2]*Symmetric
	for i, threads := range []int{1, 5} {
		runtime.GOMAXPROCS(threads)
		var c Cholesky
		inverses[i] = gramOf(random(400, 330, 1))
		c.Factor(inverses[i])
		c.Invert()
	}
	if !slices.Equal(inverses[0].data, inverses[1].data) {
		t.Error("the inverse depends on the number of threads")
	}
}

func BenchmarkKernels(b *testing.B) {
	for _, n := range []int{18, 51, 120, 360, 1000, 5000} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			m, s, cube := random(n+500, n, 1), NewSymmetric(n), float64(n*n*n)
			g := gramOf(m)
			var c Cholesky
			run := func(name string, flops float64, work func()) {
				b.Run(name, func(b *testing.B) {
					for b.Loop() {
						work()
					}
					b.ReportMetric(flops*float64(b.N)/float64(b.Elapsed()), "GFLOP/s")
				})
			}
			run("Gram", float64(m.Rows*n*n), func() { gramOf(m) })
			run("Cholesky", cube/3, func() { s.Scale(1, g); c.Factor(s) })
			run("CholeskyAndInverse", cube, func() { s.Scale(1, g); c.Factor(s); c.Invert() })
		})
	}
}
