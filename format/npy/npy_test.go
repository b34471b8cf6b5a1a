package npy

import (
	"bytes"
	"io"
	"runtime"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/retrodict/retrodict/dataset"
	"github.com/retrodict/retrodict/linop"
)

func counting[T float32 | float64](n int) []T {
	values := make([]T, n)
	for i := range values {
		values[i] = T(i)
	}
	return values
}

func written[T float32 | float64](t testing.TB, shape []int, data []T) []byte {
	var file bytes.Buffer
	if err := Write(&file, shape, data); err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

func opened(t testing.TB, data []byte) *File {
	file, err := Open(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		t.Fatal(err)
	}
	return file
}

func TestWrittenArraysReadBack(t *testing.T) {
	shape := []int{7, 300, 301} // several tasks, and pieces of uneven size
	file := opened(t, written(t, shape, counting[float32](7*300*301)))
	array, err := file.Read(t.Context(), "")
	if err != nil || file.header.length%64 != 0 || array.Type != dataset.Float32 || !slices.Equal(array.Shape, shape) || !slices.Equal(array.Data, counting[float64](7*300*301)) {
		t.Errorf("the header is %+v, and the error %v", file.header, err)
	}
	if Write(io.Discard, []int{2, 2}, []uint8{1}) == nil {
		t.Error("a shape that does not fit was written")
	}
}

func TestAnArrayIsHeldOnce(t *testing.T) {
	data := written(t, []int{4000, 200}, counting[float64](800_000))
	for _, order := range []string{"False", "True "} {
		file := opened(t, bytes.Replace(data, []byte("False"), []byte(order), 1))
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, err := file.Read(t.Context(), "")
		runtime.ReadMemStats(&after)
		if used := after.TotalAlloc - before.TotalAlloc; err != nil || float64(used) > 1.1*float64(len(data)) {
			t.Errorf("Fortran order %s: %d bytes for a file of %d, %v", order, used, len(data), err)
		}
	}
}

func TestAMatrixInItsFileActsAsOneInMemory(t *testing.T) {
	const rows, cols = 203, 37
	data := written(t, []int{rows, cols}, counting[float32](rows*cols))
	for order, want := range map[string]*mat.Dense{
		"False": mat.NewDense(rows, cols, counting[float64](rows*cols)),
		"True ": mat.DenseCopyOf(mat.NewDense(cols, rows, counting[float64](rows*cols)).T()),
	} {
		m := &Matrix{file: opened(t, bytes.Replace(data, []byte("False"), []byte(order), 1))}
		got, expected := make([]float64, rows), make([]float64, rows)
		m.Apply(got, counting[float64](cols))
		linop.AsMatrix(want).Apply(expected, counting[float64](cols))
		block := m.RowBlock(make([]float64, 5*cols), 100, 105)
		if !mat.Equal(m, want) || !floats.Equal(got, expected) || !floats.Equal(block, want.RawMatrix().Data[100*cols:105*cols]) ||
			linop.AdjointError(linop.Matrix(m), 1) > 1e-14 || m.Err() != nil {
			t.Errorf("Fortran order %s: the entries or the products differ (%v)", order, m.Err())
		}
		m.file.source = bytes.NewReader(data[:len(data)/2])
		if m.Apply(got, counting[float64](cols)); m.Err() == nil {
			t.Error("a file that shrank was not noticed")
		}
	}
}

func TestALargeMatrixStaysInItsFile(t *testing.T) {
	header := bytes.Replace(written(t, []int{1, 200}, make([]float64, 200)), []byte("(1,200,), }      "), []byte("(2000000,200,), }"), 1)
	file, err := Open(bytes.NewReader(header), 128+8*2_000_000*200)
	if err != nil {
		t.Fatal(err)
	}
	if array, err := file.Read(t.Context(), ""); err != nil || array.Data != nil || array.Stored == nil {
		t.Errorf("%+v, %v", array, err)
	}
}

func BenchmarkRead(b *testing.B) {
	data := written(b, []int{20_000, 200}, counting[float64](4e6))
	file := opened(b, data)
	b.SetBytes(int64(len(data)))
	for b.Loop() {
		if _, err := file.Read(b.Context(), ""); err != nil {
			b.Fatal(err)
		}
	}
}
