package linop

import (
	"cmp"
	"slices"

	"gonum.org/v1/gonum/mat"
)

// Sparse is a matrix in compressed rows. It is both a [Matrix] and a gonum mat.Matrix.
type Sparse struct {
	Rows, Cols int
	// Row i holds Values[k] in column Columns[k], for k in [RowStart[i], RowStart[i+1]). Columns rise within a row.
	RowStart []int
	Columns  []int32
	Values   []float64
}

// Entry is one value of a sparse matrix and its place, counted from 0.
type Entry struct {
	Row, Col int32
	Value    float64
}

// NewSparse builds a matrix from entries in any order, all of which must lie inside it. Entries at one place add up.
func NewSparse(rows, cols int, entries []Entry) *Sparse {
	sorted := slices.Clone(entries)
	slices.SortStableFunc(sorted, func(a, b Entry) int { return cmp.Or(cmp.Compare(a.Row, b.Row), cmp.Compare(a.Col, b.Col)) })
	s := &Sparse{Rows: rows, Cols: cols, RowStart: make([]int, rows+1)}
	for k, e := range sorted {
		if k > 0 && sorted[k-1].Row == e.Row && sorted[k-1].Col == e.Col {
			s.Values[len(s.Values)-1] += e.Value
			continue
		}
		s.Columns, s.Values = append(s.Columns, e.Col), append(s.Values, e.Value)
		s.RowStart[e.Row+1]++
	}
	for i := range rows {
		s.RowStart[i+1] += s.RowStart[i]
	}
	return s
}

// Row returns the columns and values of row i, sharing their memory.
func (s *Sparse) Row(i int) ([]int32, []float64) {
	from, to := s.RowStart[i], s.RowStart[i+1]
	return s.Columns[from:to], s.Values[from:to]
}

// Dims returns the numbers of rows and columns.
func (s *Sparse) Dims() (rows, cols int) { return s.Rows, s.Cols }

// At returns entry (i, j).
func (s *Sparse) At(i, j int) float64 {
	columns, values := s.Row(i)
	if k, found := slices.BinarySearch(columns, int32(j)); found {
		return values[k]
	}
	return 0
}

// T returns the transpose, without copying.
func (s *Sparse) T() mat.Matrix { return mat.Transpose{Matrix: s} }

// Apply sets dst = S·x.
func (s *Sparse) Apply(dst, x []float64) {
	for i := range s.Rows {
		columns, values := s.Row(i)
		sum := 0.0
		for k, j := range columns {
			sum += values[k] * x[j]
		}
		dst[i] = sum
	}
}

// Adjoint sets dst = Sᵀ·y.
func (s *Sparse) Adjoint(dst, y []float64) {
	clear(dst)
	for i, v := range y[:s.Rows] {
		columns, values := s.Row(i)
		for k, j := range columns {
			dst[j] += values[k] * v
		}
	}
}

// RowBlock writes rows [from, to) out in full.
func (s *Sparse) RowBlock(buffer []float64, from, to int) []float64 {
	block := buffer[:(to-from)*s.Cols]
	clear(block)
	for i := from; i < to; i++ {
		columns, values := s.Row(i)
		for k, j := range columns {
			block[(i-from)*s.Cols+int(j)] = values[k]
		}
	}
	return block
}
