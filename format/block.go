package format

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/retrodict/retrodict/dataset"
	"github.com/retrodict/retrodict/format/internal/raw"
)

// blockReader is a container that can read a part of an array. For an array that it cannot, it returns [errors.ErrUnsupported] itself.
type blockReader interface {
	ReadBlock(ctx context.Context, name string, start, shape []int) ([]float64, error)
}

// Variable describes the array that [File.Array] would read. Only a table has to be read for that.
func (f *File) Variable(ctx context.Context, name string) (dataset.Variable, error) {
	name, err := f.resolve(name)
	if err != nil {
		return dataset.Variable{}, err
	}
	if f.IsTable() {
		array, err := f.whole(ctx, name)
		if err != nil {
			return dataset.Variable{}, err
		}
		return dataset.Variable{Name: name, Shape: array.Shape}, nil
	}
	variables := f.Variables()
	return variables[slices.IndexFunc(variables, func(v dataset.Variable) bool { return v.Name == name })], nil
}

// Block returns the entries of an array that lie in a block of the given shape, which begins at start. From npy, NetCDF,
// HDF5 and TIFF it reads only those. Any other array is read once, and kept until the file is closed.
func (f *File) Block(ctx context.Context, name string, start, shape []int) ([]float64, error) {
	v, err := f.Variable(ctx, name)
	if err != nil {
		return nil, err
	}
	count, err := raw.BlockCount(v.Shape, start, shape)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", f.Spec(v.Name), err)
	}
	if reader, ok := f.content.(blockReader); ok && v.Type.Numeric() {
		if block, err := reader.ReadBlock(ctx, v.Name, start, shape); err == nil {
			return block, nil
		} else if err != errors.ErrUnsupported {
			return nil, fmt.Errorf("%s: %w", f.Spec(v.Name), err)
		}
	}
	array, err := f.whole(ctx, v.Name)
	if err != nil {
		return nil, err
	}
	block := make([]float64, count)
	return block, raw.EachRun(v.Shape, start, shape, func(from, to, length int) error {
		copy(block[to:to+length], array.Data[from:])
		return nil
	})
}

// whole returns an array with all its entries in Data, and keeps it.
func (f *File) whole(ctx context.Context, name string) (*dataset.Array, error) {
	if array, ok := f.kept.Load(name); ok {
		return array.(*dataset.Array), nil
	}
	array, err := f.Array(ctx, name)
	if err != nil {
		return nil, err
	}
	values, err := array.Values()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", f.Spec(name), err)
	}
	array = &dataset.Array{Shape: array.Shape, Data: values}
	f.kept.Store(name, array)
	return array, nil
}
