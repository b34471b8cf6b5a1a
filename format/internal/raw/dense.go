package raw

import (
	"cmp"
	"context"
	"io"

	"github.com/retrodict/retrodict/dataset"
	"github.com/retrodict/retrodict/internal/memory"
	"github.com/retrodict/retrodict/internal/parallel"
)

// piece is how many numbers are read at once: few enough to widen them while they are in the cache.
const piece = 1 << 16

// ReadAt reads count numbers that start at the given offset, on all cores.
func (e Encoding) ReadAt(ctx context.Context, r io.ReaderAt, offset int64, count int) ([]float64, error) {
	data, size := memory.Room[float64](count), int64(e.Type.Size())
	failures := make([]error, parallel.Workers())
	// A task covers whole huge pages, so that two threads never wait for the same one.
	parallel.Ranges(count, 8*piece, func(worker, from, to int) {
		if failures[worker] == nil {
			section := io.NewSectionReader(r, offset+int64(from)*size, int64(to-from)*size)
			failures[worker] = e.fillPieces(ctx, data[from:to], section)
		}
	})
	return data, cmp.Or(failures...)
}

func (e Encoding) fillPieces(ctx context.Context, dst []float64, r io.Reader) error {
	for from := 0; from < len(dst); from += piece {
		if err := cmp.Or(ctx.Err(), e.Fill(dst[from:min(len(dst), from+piece)], r)); err != nil {
			return err
		}
	}
	return nil
}

// Read reads an array from a stream, and returns its entries with the last axis fastest.
// With columnMajor the stream has the first axis fastest, as Fortran and MATLAB do.
func (e Encoding) Read(ctx context.Context, r io.Reader, shape []int, columnMajor bool) ([]float64, error) {
	count, err := dataset.Count(shape)
	if err != nil {
		return nil, err
	}
	data := memory.Room[float64](count)
	if !columnMajor || count == 0 || dataset.Rank(shape) < 2 {
		return data, e.fillPieces(ctx, data, r)
	}
	return data, FromColumnMajor(data, shape, func(slabs []float64, _, _ int) error { return e.fillPieces(ctx, slabs, r) })
}

// FromColumnMajor fills dst, last axis fastest, from a source that has the first axis fastest. It asks read for
// positions [from, to) of the last axis, a few at a time, so the array is never held twice.
func FromColumnMajor(dst []float64, shape []int, read func(slabs []float64, from, to int) error) error {
	leading, cols := shape[:len(shape)-1], shape[len(shape)-1]
	rows := len(dst) / cols
	strides := make([]int, len(leading))
	for axis, stride := len(leading)-1, cols; axis >= 0; axis-- {
		strides[axis] = stride
		stride *= leading[axis]
	}
	// Sixteen columns fill two cache lines of each row. Short columns come in larger numbers, very long ones in smaller.
	width := min(cols, max(1, min(16, (4<<20)/rows), (1<<12)/rows))
	buffer, index := make([]float64, width*rows), make([]int, len(leading))
	for from := 0; from < cols; from += width {
		to := min(cols, from+width)
		if err := read(buffer[:(to-from)*rows], from, to); err != nil {
			return err
		}
		at := 0
		for i := range rows {
			row := dst[at+from : at+to]
			for j := range row {
				row[j] = buffer[j*rows+i]
			}
			for axis, length := range leading {
				at += strides[axis]
				if index[axis]++; index[axis] < length {
					break
				}
				index[axis], at = 0, at-length*strides[axis]
			}
		}
	}
	return nil
}

// ReadAll reads a whole section, on all cores.
func ReadAll(ctx context.Context, r *io.SectionReader) ([]byte, error) {
	data := Bytes(memory.Room[float64](int(r.Size()+7) / 8))[:r.Size()]
	failures := make([]error, parallel.Workers())
	parallel.Ranges(len(data), 4<<20, func(worker, from, to int) {
		if failures[worker] = cmp.Or(failures[worker], ctx.Err()); failures[worker] == nil {
			if n, err := r.ReadAt(data[from:to], int64(from)); n < to-from {
				failures[worker] = ReadError(err)
			}
		}
	})
	return data, cmp.Or(failures...)
}
