package netcdf

import (
	"context"
	"slices"
	"strings"
	"unicode/utf16"

	"github.com/retrodict/retrodict/dataset"
	"github.com/retrodict/retrodict/format/internal/raw"
	"github.com/retrodict/retrodict/internal/memory"
)

// restoreMAT describes a variable of a MAT 7.3 file as MATLAB does.
func (f *File) restoreMAT(v *variable) {
	v.Shape = slices.Clone(v.Stored)
	slices.Reverse(v.Shape)
	class, _ := f.attribute(*v, "MATLAB_class")
	_, empty := f.attribute(*v, "MATLAB_empty")
	_, object := f.attribute(*v, "MATLAB_object_decode")
	switch {
	case empty != nil:
		v.Shape = []int{0, 0}
	case object != nil:
		v.Type = dataset.Other
	case class == "char" && len(v.Shape) == 2:
		v.Shape, v.Type = v.Shape[:1], dataset.Text
	case class == "logical":
		v.Type = dataset.Bool
	}
}

// listMATGroup lists a struct, or a sparse matrix, which is a group of the arrays data, ir and jc.
func (f *File) listMATGroup(ctx context.Context, group int32, name string, depth int) error {
	if strings.HasPrefix(name, "#") { // MATLAB's store for cells and objects
		return nil
	}
	first := len(f.variables)
	if err := f.list(ctx, group, name+".", depth); err != nil {
		return err
	}
	_, rows := f.attribute(variable{Group: group, ID: global}, "MATLAB_sparse")
	starts, err := f.find(name + ".jc")
	if rows == nil || err != nil {
		return nil
	}
	count, err := dataset.Count(starts.Stored)
	matrix := variable{Parts: slices.Clone(f.variables[first:])}
	matrix.Variable = dataset.Variable{Name: name, Shape: []int{int(rows[0]), count - 1}, Sparse: true}
	f.variables = append(f.variables[:first], matrix)
	return err
}

func (f *File) readMAT(ctx context.Context, v variable) (*dataset.Array, error) {
	if v.Sparse {
		return f.readMATSparse(ctx, v)
	}
	stored, err := f.readBlock(ctx, v, make([]int, len(v.Stored)), v.Stored)
	if err != nil {
		return nil, err
	}
	array := &dataset.Array{Shape: v.Shape, Type: v.Type}
	switch {
	case v.Type == dataset.Text:
		for row := range v.Shape[0] {
			var units []uint16
			for at := row; at < len(stored); at += v.Shape[0] {
				units = append(units, uint16(stored[at]))
			}
			array.Words = append(array.Words, strings.TrimRight(string(utf16.Decode(units)), " \x00"))
		}
	case dataset.Rank(v.Shape) < 2:
		array.Data = stored
	default:
		array.Data = memory.Room[float64](len(stored))
		slab := len(stored) / v.Stored[0]
		err = raw.FromColumnMajor(array.Data, v.Shape, func(slabs []float64, from, _ int) error {
			copy(slabs, stored[from*slab:])
			return ctx.Err()
		})
	}
	return array, err
}

func (f *File) readMATSparse(ctx context.Context, v variable) (*dataset.Array, error) {
	lists := map[string][]float64{}
	for _, part := range v.Parts {
		list, err := f.readBlock(ctx, part, make([]int, len(part.Stored)), part.Stored)
		if err != nil {
			return nil, err
		}
		lists[strings.TrimPrefix(part.Name, v.Name+".")] = list
	}
	builder, err := raw.NewSparseBuilder(v.Shape, len(lists["data"]))
	if err != nil {
		return nil, err
	}
	if err := builder.AddCompressed(lists["jc"], lists["ir"], lists["data"], true); err != nil {
		return nil, err
	}
	return builder.Array(v.Type), nil
}
