package matlab

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode/utf16"

	"github.com/retrodict/retrodict/dataset"
	"github.com/retrodict/retrodict/format/internal/raw"
)

// Read returns one of the arrays that [File.Variables] lists, with its axes as MATLAB shows them.
func (f *File) Read(ctx context.Context, name string) (*dataset.Array, error) {
	index := slices.IndexFunc(f.variables, func(v dataset.Variable) bool { return v.Name == name })
	if index < 0 {
		return nil, fmt.Errorf("there is no variable %q", name)
	}
	if len(f.places[index]) == 1 {
		return f.readPlace(ctx, f.places[index][0])
	}
	joined := &dataset.Array{Shape: f.variables[index].Shape, Type: dataset.Text}
	for _, p := range f.places[index] {
		cell, err := f.readPlace(ctx, p)
		if err != nil {
			return nil, err
		}
		joined.Words = append(joined.Words, strings.Join(cell.Words, ""))
	}
	return joined, nil
}

func (f *File) readPlace(ctx context.Context, p place) (*dataset.Array, error) {
	s, h, err := f.open(p)
	if err != nil {
		return nil, err
	}
	v := h.variable("")
	array := &dataset.Array{Shape: v.Shape, Type: v.Type}
	switch {
	case v.Type == dataset.Other:
		err = dataset.Unsupported("the variable is complex, an object such as a table, or a long list of cells or structs; save its numbers as a real array")
	case slices.Contains(h.shape, 0):
		array.Shape = h.shape
	case v.Type == dataset.Text:
		array.Words, err = s.readWords(ctx, h.shape[0], h.shape[1])
	case v.Sparse:
		array, err = s.readSparse(ctx, h)
	default:
		array.Data, err = s.readDense(ctx, h.shape)
	}
	if err == nil && p.compressed {
		err = raw.Finish(s.R)
	}
	if err != nil {
		return nil, err
	}
	return array, nil
}

func (s *stream) readDense(ctx context.Context, shape []int) ([]float64, error) {
	encoding, _, count, err := s.numbers()
	if err != nil {
		return nil, err
	}
	if wanted, err := dataset.Count(shape); err != nil || wanted != count {
		return nil, damaged(fmt.Sprintf("an array of %s holds %d numbers", dataset.ShapeString(shape), count))
	}
	return encoding.Read(ctx, s, shape, true)
}

func (s *stream) readList(ctx context.Context) (list []float64, kind uint32, err error) {
	encoding, kind, count, err := s.numbers()
	if err != nil {
		return nil, 0, err
	}
	list, err = encoding.Read(ctx, s, []int{count}, false)
	return list, kind, err
}

func (s *stream) readSparse(ctx context.Context, h header) (*dataset.Array, error) {
	rows, _, err := s.readList(ctx)
	if err != nil {
		return nil, err
	}
	starts, _, err := s.readList(ctx)
	if err != nil {
		return nil, err
	}
	var values []float64
	if h.logical { // MATLAB mislabels the type of these values, which are all true
		values = slices.Repeat([]float64{1}, len(rows))
	} else if values, _, err = s.readList(ctx); err != nil {
		return nil, err
	}
	builder, err := raw.NewSparseBuilder(h.shape, len(values))
	if err != nil {
		return nil, err
	}
	if err := builder.AddCompressed(starts, rows, values, true); err != nil {
		return nil, err
	}
	return builder.Array(h.entryType()), nil
}

// readWords reads a matrix of letters, one word a row.
func (s *stream) readWords(ctx context.Context, rows, cols int) ([]string, error) {
	codes, kind, err := s.readList(ctx)
	if err != nil {
		return nil, err
	}
	var encoded []byte
	var units []uint16
	for _, code := range codes {
		if kind == miUTF8 {
			encoded = append(encoded, byte(code))
		} else if kind == miUTF32 {
			units = utf16.AppendRune(units, rune(code))
		} else {
			units = append(units, uint16(code))
		}
	}
	letters := append([]rune(string(encoded)), utf16.Decode(units)...)
	if rows == 1 {
		cols = len(letters)
	}
	if len(letters)/rows != cols {
		return nil, damaged("a text has the wrong number of letters")
	}
	words, word := make([]string, rows), make([]rune, cols)
	for i := range words {
		for j := range word {
			word[j] = letters[j*rows+i]
		}
		words[i] = strings.TrimRight(string(word), " \x00")
	}
	return words, nil
}
