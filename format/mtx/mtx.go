// Package mtx reads Matrix Market files: real, integer or pattern; coordinate or array; general, symmetric or skew-symmetric.
package mtx

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/retrodict/retrodict/dataset"
	"github.com/retrodict/retrodict/format/internal/raw"
	"github.com/retrodict/retrodict/internal/cell"
)

const banner = "%%MatrixMarket"

// Recognise reports whether a text begins with the format's banner. Some writers lose one of its two signs.
func Recognise(content string) bool {
	words := bannerWords(strings.TrimLeft(content, " \t\r\n"))
	return len(words) > 1 && words[0] == "matrixmarket" && (words[1] == "matrix" || words[1] == "vector") || len(words) > 0 && strings.Contains(words[0], "%%matrixmarket") ||
		strings.HasPrefix(content, banner)
}

func bannerWords(content string) []string {
	first, _, _ := strings.Cut(content[:min(len(content), 256)], "\n")
	return strings.Fields(strings.ToLower(strings.TrimLeft(first, "% ")))
}

// scanner gives the lines that hold data.
type scanner struct {
	rest   string
	line   int
	fields []string
}

// next returns the fields of the next line, at most four of them, or none at the end.
func (s *scanner) next() []string {
	for s.fields = s.fields[:0]; s.rest != "" && len(s.fields) == 0; {
		var text string
		text, s.rest, _ = strings.Cut(s.rest, "\n")
		s.line++
		for field := range strings.FieldsSeq(text) {
			if field[0] == '%' || len(s.fields) == 4 {
				break
			}
			s.fields = append(s.fields, field)
		}
	}
	return s.fields
}

// numbers fills dst from the next line.
func (s *scanner) numbers(dst []float64) error {
	fields := s.next()
	if len(fields) == 0 {
		return dataset.Malformed("the file ends at line %d, before all the entries that it promises; copy or save it again", s.line)
	}
	ok := len(fields) == len(dst)
	for i := 0; i < len(dst) && ok; i++ {
		dst[i], ok = cell.Plain(fields[i])
	}
	if !ok {
		return dataset.Malformed("line %d: %q is not %d numbers; correct it", s.line, cell.Excerpt(strings.Join(fields, " ")), len(dst))
	}
	return nil
}

// Read reads the text of a file. The coordinate layout gives a sparse matrix.
func Read(ctx context.Context, content string) (*dataset.Array, error) {
	text := strings.TrimLeft(content, " \t\r\n")
	_, rest, _ := strings.Cut(text, "\n")
	words := bannerWords(text)
	if len(words) != 5 || words[1] != "matrix" || words[2] != "coordinate" && words[2] != "array" {
		return nil, dataset.Malformed("line 1 is not a banner such as %q; correct it", banner+" matrix coordinate real general")
	}
	sparse, field := words[2] == "coordinate", words[3]
	mirror, known := map[string]float64{"general": 0, "symmetric": 1, "hermitian": 1, "skew-symmetric": -1}[words[4]]
	if !known || field != "real" && field != "double" && field != "integer" && (field != "pattern" || !sparse) {
		return nil, dataset.Unsupported("a %s %s matrix cannot be read; save a real one", field, words[4])
	}
	s := &scanner{rest: rest, line: 1 + strings.Count(content[:len(content)-len(text)], "\n")}
	var sizes []int
	for _, field := range s.next() {
		size, err := strconv.ParseUint(field, 10, 62)
		if err != nil {
			break
		}
		sizes = append(sizes, int(size))
	}
	if len(sizes) != len(s.fields) || sparse && len(sizes) != 3 || !sparse && len(sizes) != 2 || mirror != 0 && sizes[0] != sizes[1] {
		return nil, dataset.Malformed("line %d does not give the size of a %s %s matrix; correct it", s.line, words[4], words[2])
	}
	var array *dataset.Array
	var err error
	if sparse {
		array, err = s.readCoordinates(ctx, sizes, field == "pattern", mirror)
	} else {
		array, err = s.readArray(ctx, sizes, mirror)
	}
	if err != nil {
		return nil, err
	}
	if len(s.next()) > 0 {
		return nil, dataset.Malformed("line %d: there are more entries than the size line says; correct it", s.line)
	}
	return array, nil
}

func (s *scanner) checkRoom(entries int) error {
	if entries > (len(s.rest)+1)/2 {
		return dataset.Malformed("line %d promises %d entries, more than the rest of the file can hold; copy or save it again", s.line, entries)
	}
	return nil
}

func (s *scanner) readCoordinates(ctx context.Context, sizes []int, pattern bool, mirror float64) (*dataset.Array, error) {
	if err := s.checkRoom(sizes[2]); err != nil {
		return nil, err
	}
	builder, err := raw.NewSparseBuilder(sizes[:2], sizes[2])
	if err != nil {
		return nil, err
	}
	entry := [3]float64{2: 1}
	given := entry[:]
	if pattern {
		given = entry[:2]
	}
	for k := range sizes[2] {
		if k%4096 == 0 && ctx.Err() != nil {
			return nil, ctx.Err()
		}
		if err := s.numbers(given); err != nil {
			return nil, err
		}
		row, col := entry[0]-1, entry[1]-1
		if err = builder.Add(row, col, entry[2]); err == nil && mirror != 0 && row != col {
			err = builder.Add(col, row, mirror*entry[2])
		}
		if err != nil {
			return nil, fmt.Errorf("line %d: %w", s.line, err)
		}
	}
	return builder.Array(dataset.Float64), nil
}

// readArray reads columns: whole, or from the diagonal down, or from below the diagonal.
func (s *scanner) readArray(ctx context.Context, shape []int, mirror float64) (*dataset.Array, error) {
	count, err := dataset.Count(shape)
	if err != nil || count == 0 {
		return &dataset.Array{Shape: shape}, err
	}
	rows, cols := shape[0], shape[1]
	listed := count
	if mirror != 0 {
		listed = rows * (rows + int(mirror)) / 2
	}
	if err := s.checkRoom(listed); err != nil {
		return nil, err
	}
	data := make([]float64, count)
	for j := range cols {
		top := 0
		if mirror != 0 {
			top = j + int(1-mirror)/2
		}
		for i := top; i < rows; i++ {
			if i%4096 == top%4096 && ctx.Err() != nil {
				return nil, ctx.Err()
			}
			if err := s.numbers(data[i*cols+j:][:1]); err != nil {
				return nil, err
			}
			if mirror != 0 && i != j {
				data[j*cols+i] = mirror * data[i*cols+j]
			}
		}
	}
	return &dataset.Array{Shape: shape, Data: data}, nil
}
