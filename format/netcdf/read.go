package netcdf

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/retrodict/retrodict/dataset"
	"github.com/retrodict/retrodict/internal/cell"
	"github.com/retrodict/retrodict/internal/memory"
)

// Read returns one of the arrays that [File.Variables] lists. Fill values become NaN, scale_factor and add_offset
// are applied, and a MAT file's axes are as MATLAB shows them.
func (f *File) Read(ctx context.Context, name string) (*dataset.Array, error) {
	v, err := f.find(name)
	if err != nil {
		return nil, err
	}
	array := &dataset.Array{Shape: v.Shape, Type: v.Type}
	array.Unit, _ = f.Attribute(name, "units")
	switch {
	case v.Broken:
		err = dataset.Malformed("this is a link to a file or an object that is absent; put the linked file beside this one")
	case v.Type == dataset.Other:
		err = dataset.Unsupported("the variable holds records, complex numbers or objects; save its numbers as a real array")
	case slices.Contains(v.Shape, 0):
	case f.isMAT:
		return f.readMAT(ctx, v)
	case v.Type == dataset.Text:
		var got reply
		got, err = f.do(ctx, request{Action: readText, Variable: v}, nil)
		array.Words = got.Words
	default:
		array.Data, err = f.readBlock(ctx, v, make([]int, len(v.Stored)), v.Stored)
	}
	if err != nil {
		return nil, err
	}
	return array, nil
}

// Times reads a variable as dates, by its CF units and calendar. A missing entry is the zero time.
func (f *File) Times(ctx context.Context, name string) ([]time.Time, error) {
	array, err := f.Read(ctx, name)
	if err != nil {
		return nil, err
	}
	calendar, _ := f.Attribute(name, "calendar")
	return cell.FromCF(array.Data, array.Unit, calendar)
}

// ReadBlock returns the block of a variable that has the given shape and begins at start, as [File.Read] would.
// A MAT file gives [errors.ErrUnsupported].
func (f *File) ReadBlock(ctx context.Context, name string, start, shape []int) ([]float64, error) {
	v, err := f.find(name)
	if err != nil {
		return nil, err
	}
	if f.isMAT {
		return nil, errors.ErrUnsupported
	}
	if len(start) != len(v.Stored) || len(shape) != len(v.Stored) {
		return nil, dataset.Malformed("%s has %d axes, where %d were expected", name, len(v.Stored), len(shape))
	}
	return f.readBlock(ctx, v, start, shape)
}

// count returns the entries in a shape, if the file can account for them.
func (f *File) count(shape []int) (int, error) {
	count, err := dataset.Count(shape)
	return count, cmp.Or(err, dataset.CheckExpansion(f.size, 8*int64(count)))
}

func (f *File) readBlock(ctx context.Context, v variable, start, shape []int) ([]float64, error) {
	count, err := f.count(shape)
	if err != nil || count == 0 {
		return nil, err
	}
	// The spare last axis gives a single number one to be cut along.
	from, lengths := make([]uint, len(shape)+1), make([]uint, len(shape)+1)
	lengths[len(shape)] = 1
	for axis := range shape {
		from[axis], lengths[axis] = uint(start[axis]), uint(shape[axis])
	}
	const slabSize = 16 << 20 // numbers between looks at the context
	data, first, height := memory.Room[float64](count), from[0], int(lengths[0])
	stride := count / height
	for row, step := 0, max(1, slabSize/stride); row < height; row += step {
		from[0], lengths[0] = first+uint(row), uint(min(step, height-row))
		_, err := f.do(ctx, request{Action: readNumbers, Variable: v, From: from, Lengths: lengths}, data[row*stride:][:int(lengths[0])*stride])
		if err = cmp.Or(ctx.Err(), err); err != nil {
			return nil, err
		}
	}
	return data, nil
}

func (f *File) readWords(v variable) (words []string, err error) {
	count, err := f.count(append(slices.Clone(v.Stored), max(1, v.Letters)))
	if err != nil || count == 0 {
		return nil, err
	}
	if v.Kind == ncString && v.Letters == 0 {
		texts := make([]*byte, count)
		if err := f.lib.check(f.lib.getVarString(v.Group, v.ID, &texts[0])); err != nil {
			return nil, err
		}
		return f.takeStrings(texts), nil
	}
	letters := make([]byte, count)
	if v.Letters > 0 {
		err = f.lib.hdf5.readFixedText(v.Dataset, letters)
	} else {
		err = f.lib.check(f.lib.getVarText(v.Group, v.ID, &letters[0]))
	}
	entries, _ := dataset.Count(v.Shape)
	for padded := range slices.Chunk(letters, count/entries) {
		word, _, _ := strings.Cut(string(padded), "\x00")
		words = append(words, strings.TrimSpace(word))
	}
	return words, err
}
