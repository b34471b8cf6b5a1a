// Package dataset holds what files are read into: labelled arrays, pictures and tables of measurements.
package dataset

import "gonum.org/v1/gonum/mat"

// Array is an array of numbers with any number of axes.
type Array struct {
	// Shape has the length of each axis, slowest first, as NumPy would print it.
	Shape []int
	// Data holds the entries with the last axis fastest. It is nil when Stored is set.
	Data []float64
	// Stored holds a matrix that is not written out in Data: a sparse one, or one that stays in its file.
	Stored mat.Matrix
}
