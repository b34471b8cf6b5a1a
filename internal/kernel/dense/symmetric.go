package dense

// Symmetric is a symmetric matrix in the kernels' layout. Only the blocks on and over the diagonal are stored.
// At may be called from several goroutines; the other methods share scratch memory.
type Symmetric struct {
	n, blocks int
	panels
	padded, sums []float64
}

// NewSymmetric returns an n × n matrix of zeros.
func NewSymmetric(n int) *Symmetric {
	blocks := blocksFor(n)
	return &Symmetric{n, blocks, newPanels(blocks, blocks), aligned(blocks * width), aligned(width)}
}

// Size returns the number of rows.
func (s *Symmetric) Size() int { return s.n }

// At returns entry (i, j).
func (s *Symmetric) At(i, j int) float64 { return s.data[s.index(min(i, j), max(i, j))] }

// Set sets entries (i, j) and (j, i).
func (s *Symmetric) Set(i, j int, v float64) {
	s.data[s.index(min(i, j), max(i, j))] = v
	if i/width == j/width {
		s.data[s.index(max(i, j), min(i, j))] = v
	}
}

// Add adds v to entry (i, j) and, off the diagonal, to (j, i).
func (s *Symmetric) Add(i, j int, v float64) { s.Set(i, j, s.At(i, j)+v) }

// stored returns the stored part of panel j.
func (s *Symmetric) stored(j int) []float64 { return s.block(0, j)[:(j+1)*blockSize] }

// Zero sets every entry to 0.
func (s *Symmetric) Zero() {
	for j := range s.blocks {
		clear(s.stored(j))
	}
}

// Scale sets s = alpha·a, for a of the same size.
func (s *Symmetric) Scale(alpha float64, a *Symmetric) {
	spread := active().spread
	for j := range s.blocks {
		spread(s.stored(j), width, alpha, a.stored(j))
	}
}

// AddScaled adds alpha·a to s, for a of the same size.
func (s *Symmetric) AddScaled(alpha float64, a *Symmetric) {
	for j := range s.blocks {
		Axpy(s.stored(j), alpha, a.stored(j))
	}
}

// Load sets s to the symmetric matrix whose upper triangle is that of m.
func (s *Symmetric) Load(m Matrix) {
	for i := range s.n {
		row := m.Row(i)
		for j := i; j < s.n; j++ {
			s.Set(i, j, row[j])
		}
	}
}

// Store writes s out in full to m.
func (s *Symmetric) Store(m Matrix) {
	for i := range s.n {
		clear(m.Row(i))
		s.AddRowTo(m.Row(i), i)
	}
}

// pad returns x followed by zeros, in scratch memory.
func (s *Symmetric) pad(x []float64) []float64 {
	clear(s.padded[copy(s.padded, x[:s.n]):])
	return s.padded
}

// MulVec sets dst = s·x.
func (s *Symmetric) MulVec(dst, x []float64) {
	k, x := active(), s.pad(x)
	for j := range s.blocks {
		part := dst[j*width : min(s.n, (j+1)*width)]
		k.columnSums(s.sums, s.block(0, j), x[:j*width])
		copy(part, s.sums)
		k.rowSums(s.sums, s.block(j, j), s.stride, x[j*width:])
		for i := range part {
			part[i] += s.sums[i]
		}
	}
}

// Quadratic returns xᵀsx.
func (s *Symmetric) Quadratic(x []float64) float64 { return s.ProductQuadratic(nil, x) }

// ProductQuadratic returns xᵀ(s∘t)x, with ∘ the product entry by entry. A nil t stands for all ones.
func (s *Symmetric) ProductQuadratic(t *Symmetric, x []float64) float64 {
	k, x := active(), s.pad(x)
	total := 0.0
	for j := range s.blocks {
		if t == nil {
			k.columnSums(s.sums, s.block(0, j), x[:(j+1)*width])
		} else {
			k.productSums(s.sums, s.block(0, j), t.block(0, j), x[:(j+1)*width])
		}
		part := (*[width]float64)(x[j*width:])
		for i, sum := range (*[width]float64)(s.sums) {
			total += sum * part[i]
			part[i] *= 2 // in later panels these rows stand for their mirror image too
		}
	}
	return total
}

// AddRowTo adds row i of s to dst.
func (s *Symmetric) AddRowTo(dst []float64, i int) {
	for j := range s.n {
		dst[j] += s.At(i, j)
	}
}
