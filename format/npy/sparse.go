package npy

import (
	"context"
	"strings"

	"github.com/retrodict/retrodict/dataset"
	"github.com/retrodict/retrodict/format/internal/raw"
)

// readSparse reads any of the layouts that scipy.sparse.save_npz writes.
func (a *Archive) readSparse(ctx context.Context) (*dataset.Array, error) {
	var failure error
	part := func(name string) *dataset.Array {
		if failure == nil {
			var array *dataset.Array
			if array, failure = a.readMember(ctx, name); failure == nil {
				return array
			}
		}
		return &dataset.Array{}
	}
	matrix, layout, data := a.variables[0], strings.Join(part("format").Words, ""), part("data")
	builder, err := raw.NewSparseBuilder(matrix.Shape, len(data.Data))
	if err != nil {
		return nil, err
	}
	switch layout {
	case "csr", "csc":
		err = builder.AddCompressed(part("indptr").Data, part("indices").Data, data.Data, layout == "csc")
	case "coo":
		if a.members["coords"] == nil {
			err = addCoordinates(builder, part("row").Data, part("col").Data, data.Data)
		} else {
			both := part("coords").Data
			err = addCoordinates(builder, both[:len(both)/2], both[len(both)/2:], data.Data)
		}
	case "dia":
		err = addDiagonals(builder, matrix.Shape, part("offsets").Data, data)
	default:
		err = dataset.Unsupported("the sparse layout %q cannot be read; save the matrix with .tocsr()", layout)
	}
	if failure != nil {
		return nil, failure
	}
	if err != nil {
		return nil, err
	}
	return builder.Array(matrix.Type), nil
}

func addCoordinates(builder *raw.SparseBuilder, rows, cols, values []float64) error {
	if len(rows) != len(values) || len(cols) != len(values) {
		return dataset.Malformed("the sparse matrix has %d values for %d places; save it again", len(values), len(rows))
	}
	for k, value := range values {
		if err := builder.Add(rows[k], cols[k], value); err != nil {
			return err
		}
	}
	return nil
}

// addDiagonals adds data[k, j] in column j of diagonal offsets[k], where that lies inside the matrix.
func addDiagonals(builder *raw.SparseBuilder, shape []int, offsets []float64, data *dataset.Array) error {
	if len(data.Shape) != 2 || data.Shape[0] != len(offsets) || len(data.Data) != len(offsets)*data.Shape[1] {
		return dataset.Malformed("the sparse matrix has %d offsets for diagonals of %s; save it again", len(offsets), dataset.ShapeString(data.Shape))
	}
	for k, offset := range offsets {
		for j := range min(shape[1], data.Shape[1]) {
			if row := float64(j) - offset; row >= 0 && row < float64(shape[0]) {
				if err := builder.Add(row, float64(j), data.Data[k*data.Shape[1]+j]); err != nil {
					return err
				}
			}
		}
	}
	return nil
}
