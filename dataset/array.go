// Package dataset holds what files are read into: labelled arrays, pictures and tables of measurements.
package dataset

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/mat"
)

// Array is an array of numbers, or of words, with any number of axes.
type Array struct {
	// Shape has the length of each axis, slowest first, as NumPy would print it.
	Shape []int
	// Type is what the file stored the entries as.
	Type Type
	// Data holds the entries with the last axis fastest. It is nil when Stored or Words is set.
	Data []float64
	// Stored holds a matrix that is not written out in Data: a sparse one, or one that stays in its file.
	Stored mat.Matrix
	// Words holds the entries of an array of type [Text].
	Words []string
	// Unit is the unit that the file states, if any.
	Unit string
	// Axes names the axes, slowest first, with their coordinates, or is nil. An axis that the file does not name
	// has only its Size. There is one for each of Shape, but the columns of a matrix may be cut into several.
	Axes []Dimension
	// Columns holds the headers of a matrix read from a table, or is nil.
	Columns []string
	// Rows holds what such a table says about its rows, or is nil. Its Value is nil without a column of readings.
	Rows *Measurements
}

// Variable describes an array in a file without reading it.
type Variable struct {
	Name   string
	Shape  []int
	Type   Type
	Sparse bool
}

// Rank returns the number of axes longer than 1: a column of a matrix has rank 1.
func Rank(shape []int) int {
	rank := 0
	for _, length := range shape {
		if length > 1 {
			rank++
		}
	}
	return rank
}

// ShapeString spells a shape as "3102 × 120".
func ShapeString(shape []int) string {
	if len(shape) == 0 {
		return "scalar"
	}
	lengths := make([]string, len(shape))
	for i, length := range shape {
		lengths[i] = strconv.Itoa(length)
	}
	return strings.Join(lengths, " × ")
}

// Values returns all entries, with the last axis fastest. It shares Data, and writes Stored out in full.
func (a *Array) Values() ([]float64, error) {
	if err := a.checkNumbers(); err != nil {
		return nil, err
	}
	if a.Stored == nil {
		return a.Data, nil
	}
	count, err := Count(a.Shape)
	if err != nil {
		return nil, err
	}
	blocks, ok := a.Stored.(interface {
		RowBlock(buffer []float64, from, to int) []float64
	})
	if !ok {
		return mat.DenseCopyOf(a.Stored).RawMatrix().Data, nil
	}
	values := blocks.RowBlock(make([]float64, count), 0, a.Shape[0])
	if file, ok := a.Stored.(interface{ Err() error }); ok && file.Err() != nil {
		return nil, file.Err()
	}
	return values, nil
}

// Vector returns the entries of a row, a column or a single number.
func (a *Array) Vector() ([]float64, error) {
	if Rank(a.Shape) > 1 {
		return nil, fmt.Errorf("the array is %s, where one row or one column is needed", ShapeString(a.Shape))
	}
	return a.Values()
}

// Matrix returns the array as a matrix that shares its memory. A vector is one column, and axes of length 1
// beyond the second are dropped.
func (a *Array) Matrix() (mat.Matrix, error) {
	if err := a.checkNumbers(); err != nil {
		return nil, err
	}
	if a.Stored != nil {
		return a.Stored, nil
	}
	shape := a.Shape
	if len(shape) > 2 {
		shape = slices.DeleteFunc(slices.Clone(shape), func(length int) bool { return length == 1 })
	}
	switch len(shape) {
	case 0, 1:
		return mat.NewDense(len(a.Data), 1, a.Data), nil
	case 2:
		return mat.NewDense(shape[0], shape[1], a.Data), nil
	}
	return nil, fmt.Errorf("the array is %s, where a matrix with two axes is needed", ShapeString(a.Shape))
}

func (a *Array) checkNumbers() error {
	if a.Type == Text {
		return fmt.Errorf("the array holds text, where numbers are needed")
	}
	if slices.Contains(a.Shape, 0) {
		return fmt.Errorf("the array is empty (its shape is %s)", ShapeString(a.Shape))
	}
	if count, _ := Count(a.Shape); a.Stored == nil && (count != len(a.Data) || count == 0) {
		return fmt.Errorf("the array has %d entries, which do not fit its shape, %s", len(a.Data), ShapeString(a.Shape))
	}
	if a.Columns != nil && (len(a.Shape) != 2 || len(a.Columns) != a.Shape[1]) {
		return fmt.Errorf("the array has %d headers, which do not fit its shape, %s", len(a.Columns), ShapeString(a.Shape))
	}
	if a.Rows != nil && len(a.Shape) > 0 {
		return a.Rows.Check(a.Shape[0])
	}
	return nil
}
