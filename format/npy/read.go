// Package npy reads NumPy's npy files and npz archives, SciPy's sparse matrices included, and writes npy.
package npy

import (
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/retrodict/retrodict/dataset"
	"github.com/retrodict/retrodict/format/internal/raw"
)

// StreamAbove is the size in memory, in bytes, above which a matrix is left in its file.
const StreamAbove = 1 << 30

// File is an open npy file. It holds one array, whose name is empty.
type File struct {
	source io.ReaderAt
	header header
}

// Open reads the header of an npy file of the given size.
func Open(r io.ReaderAt, size int64) (*File, error) {
	h, err := readHeader(io.NewSectionReader(r, 0, size), size)
	if err != nil {
		return nil, err
	}
	return &File{r, h}, nil
}

// Variables describes the file's one array.
func (f *File) Variables() []dataset.Variable { return []dataset.Variable{f.header.variable("")} }

// Read returns the array. A matrix larger than [StreamAbove] comes as a [*Matrix] in Stored, which goes on reading the file.
func (f *File) Read(ctx context.Context, _ string) (*dataset.Array, error) {
	h := f.header
	array := &dataset.Array{Shape: h.shape, Type: h.Type}
	if h.Type.Numeric() && len(h.shape) == 2 && h.shape[0]*h.shape[1] > StreamAbove/8 {
		array.Stored = &Matrix{file: f}
		return array, nil
	}
	count, err := dataset.Count(h.shape)
	if err != nil {
		return nil, err
	}
	if !h.Type.Numeric() || h.columnMajor || h.timeUnit != "" {
		return h.read(ctx, io.NewSectionReader(f.source, h.length, int64(count*h.itemSize)))
	}
	if array.Data, err = h.ReadAt(ctx, f.source, h.length, count); err != nil {
		return nil, err
	}
	return array, nil
}

// ReadBlock returns the block of the given shape that begins at start. Dates give [errors.ErrUnsupported].
func (f *File) ReadBlock(ctx context.Context, _ string, start, shape []int) ([]float64, error) {
	h := f.header
	if !h.Type.Numeric() || h.timeUnit != "" {
		return nil, errors.ErrUnsupported
	}
	count, err := raw.BlockCount(h.shape, start, shape)
	if err != nil || count == 0 {
		return nil, err
	}
	stored := func(axes []int) []int {
		if axes = slices.Clone(axes); h.columnMajor {
			slices.Reverse(axes)
		}
		return axes
	}
	block := make([]float64, count)
	err = raw.EachRun(stored(h.shape), stored(start), stored(shape), func(from, to, length int) error {
		run := io.NewSectionReader(f.source, h.length+int64(from*h.itemSize), int64(length*h.itemSize))
		return cmp.Or(ctx.Err(), h.Fill(block[to:to+length], run))
	})
	if err != nil || !h.columnMajor || len(shape) < 2 {
		return block, err
	}
	turned, slab := make([]float64, count), count/shape[len(shape)-1]
	return turned, raw.FromColumnMajor(turned, shape, func(slabs []float64, from, _ int) error {
		copy(slabs, block[from*slab:])
		return nil
	})
}

// read reads the entries that follow the header in a stream.
func (h header) read(ctx context.Context, r io.Reader) (*dataset.Array, error) {
	array := &dataset.Array{Shape: h.shape, Type: h.Type}
	var err error
	switch h.Type {
	case dataset.Other:
		err = dataset.Unsupported("the array holds %q, not real numbers; save it with .astype(float)", h.descr)
	case dataset.Text:
		array.Words, err = h.readWords(r)
	default:
		array.Data, err = h.Read(ctx, r, h.shape, h.columnMajor)
	}
	if err != nil {
		return nil, err
	}
	if h.timeUnit != "" {
		h.labelTimes(array)
	}
	return array, nil
}

func (h header) readWords(r io.Reader) ([]string, error) {
	count, err := dataset.Count(h.shape)
	if err != nil {
		return nil, err
	}
	if h.columnMajor && dataset.Rank(h.shape) > 1 {
		return nil, dataset.Unsupported("text in Fortran order cannot be read; save it with numpy.ascontiguousarray")
	}
	var order binary.ByteOrder = binary.LittleEndian
	if h.BigEndian {
		order = binary.BigEndian
	}
	var words []string
	item, letters := make([]byte, h.itemSize), make([]rune, h.itemSize/4)
	for range count {
		if _, err := io.ReadFull(r, item); err != nil {
			return nil, raw.ReadError(err)
		}
		word := string(item)
		if strings.Contains(h.descr, "U") {
			for i := range letters {
				letters[i] = rune(order.Uint32(item[4*i:]))
			}
			word = string(letters)
		}
		words = append(words, strings.TrimRight(word, "\x00"))
	}
	return words, nil
}
