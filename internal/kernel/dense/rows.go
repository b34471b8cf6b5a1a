package dense

import "github.com/retrodict/retrodict/internal/parallel"

// RowGroup is the number of neighbouring rows of a Symmetric that share their cache lines.
const RowGroup = width

// SumOfRows returns the [RowGroup] rows from first on, a multiple of it, of the sum of the parts.
// Like At, it may be called from several goroutines.
func SumOfRows(parts []*Symmetric, first int) Matrix {
	n, blocks, group := parts[0].n, parts[0].blocks, first/width
	rows := New(width, blocks*width)
	sum := make([]float64, blockSize)
	for b := range blocks {
		clear(sum)
		for _, s := range parts {
			Axpy(sum, 1, s.block(min(b, group), max(b, group))[:blockSize])
		}
		for i := range width {
			part := (*[width]float64)(rows.Data[i*rows.Stride+b*width:])
			if b >= group {
				*part = *(*[width]float64)(sum[i*width:])
				continue
			}
			for j := range width {
				part[j] = sum[j*width+i]
			}
		}
	}
	return rows.Slice(0, 0, min(width, n-first), n)
}

// SetRow sets row and column i from the diagonal on, to the first values of x.
func (s *Symmetric) SetRow(i int, x []float64) {
	next := min(s.n, i&^(width-1)+width)
	for j := i; j < next; j++ {
		s.Set(i, j, x[j-i])
	}
	if next < s.n {
		panels{s.stride, s.data[s.index(0, next):]}.setRow(i, 1, x[next-i:s.n-i])
	}
}

// AddDiagonal adds v to each entry of the diagonal.
func (s *Symmetric) AddDiagonal(v float64) {
	for i := range s.n {
		s.data[s.index(i, i)] += v
	}
}

// Select returns the matrix of the given rows and columns, which must rise.
func (s *Symmetric) Select(indices []int) *Symmetric {
	picked := NewSymmetric(len(indices))
	for b, j := range indices {
		from, to := s.data[s.index(0, j):], picked.data[picked.index(0, b):]
		for a, i := range indices[:b+1] {
			to[a*width] = from[i*width]
		}
		for a := b &^ (width - 1); a < b; a++ {
			picked.Set(a, b, to[a*width])
		}
	}
	return picked
}

// SparseQuadratic is Quadratic, and quicker where most of x is zero.
func (s *Symmetric) SparseQuadratic(x []float64) (total float64) {
	var support []int
	for j, v := range x[:s.n] {
		if v != 0 {
			support = append(support, j)
		}
	}
	if 4*len(support) > s.n {
		return s.Quadratic(x)
	}
	for k, j := range support {
		column, sum := s.data[s.index(0, j):], 0.0
		for _, i := range support[:k] {
			sum += column[i*width] * x[i]
		}
		total += x[j] * (2*sum + column[j*width]*x[j])
	}
	return total
}

// Row copies row i of U, from its diagonal on, to dst.
func (c *Cholesky) Row(dst []float64, i int) {
	u := c.u
	j := min(u.n, i&^(width-1)+width)
	copy(dst[:j-i], u.data[u.index(i, i):])
	for ; j+width <= u.n; j += width {
		*(*[width]float64)(dst[j-i:]) = *(*[width]float64)(u.data[u.index(i, j):])
	}
	if j < u.n {
		copy(dst[j-i:u.n-i], u.data[u.index(i, j):])
	}
}

// ParallelMulVec is MulVec, on several threads when m is large.
func (m Matrix) ParallelMulVec(dst, x []float64) {
	parallel.Ranges(m.Rows, 1+(1<<19)/m.Cols, func(_, from, to int) {
		m.Slice(from, 0, to-from, m.Cols).MulVec(dst[from:to], x)
	})
}
