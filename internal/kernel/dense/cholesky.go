package dense

import (
	"math"
	"slices"

	"github.com/retrodict/retrodict/internal/parallel"
)

// Cholesky factors a positive definite matrix as UᵀU, in the matrix's own memory.
// It allocates only when the size changes, and above a few hundred rows, to start threads.
// The zero value is ready for use.
type Cholesky struct {
	// Stop, if set, is asked between large pieces of work. Once it returns true, results mean nothing.
	Stop func() bool

	u           *Symmetric
	reciprocals []float64 // of U's diagonal
	w           panels    // U⁻ᵀ
	// skyline is each panel's first block that is not all zeros. The factor keeps the zeros above it,
	// which are many when steps lie too far apart to share a reading, or no reading sees them.
	skyline []int
}

// Factor overwrites s with its factor, and reports whether s was positive definite.
func (c *Cholesky) Factor(s *Symmetric) bool {
	c.u = s
	if len(c.reciprocals) != s.blocks*width {
		c.reciprocals, c.skyline, c.w = make([]float64, s.blocks*width), make([]int, s.blocks), panels{}
	}
	s.padDiagonal(1)
	for j := range c.skyline {
		c.skyline[j] = slices.IndexFunc(s.stored(j), func(v float64) bool { return v != 0 }) / blockSize
	}
	for index := 0; index*patch < s.blocks; index++ {
		rows := patchAt(index, s.blocks)
		c.eachStrip(rows, rows, tileWidth, func(c *Cholesky, rows, cols span) {
			update := c.factorUpdate()
			update.add(rows, cols, span{0, rows.from})
		})
		update := c.factorUpdate()
		for i := rows.from; i < rows.to; i++ {
			update.add(span{i, i + 1}, span{i, rows.to}, span{rows.from, i})
			if !factorBlock((*[blockSize]float64)(s.block(i, i)), (*[width]float64)(c.reciprocals[i*width:])) {
				return false
			}
			c.substitute(s.panels, i, span{i + 1, rows.to})
		}
		c.eachStrip(rows, span{rows.to, s.blocks}, patch/2, func(c *Cholesky, rows, cols span) { c.eliminate(c.factorUpdate(), rows, cols) })
	}
	return true
}

// padDiagonal sets the diagonal of the padding, which must be 1 to factor and 0 for anything else.
func (s *Symmetric) padDiagonal(v float64) {
	for i := s.n; i < s.blocks*width; i++ {
		s.data[s.index(i, i)] = v
	}
}

// factorBlock leaves U on and over the diagonal. Under it go the multipliers of the elimination, U[i][j]/U[i][i] at (j, i),
// with which a substitution need not wait for each row to be scaled.
func factorBlock(a *[blockSize]float64, reciprocals *[width]float64) bool {
	for i := range width {
		row := (*[width]float64)(a[i*width:])
		if !(row[i] > 0) || math.IsInf(row[i], 1) {
			return false
		}
		// Eliminating with the unscaled row keeps the square root off the critical path.
		inverse := 1 / row[i]
		for below := i + 1; below < width; below++ {
			factor, target := row[below]*inverse, (*[width]float64)(a[below*width:])
			target[i] = factor
			for j := below; j < width; j++ {
				target[j] -= factor * row[j]
			}
		}
		reciprocals[i] = math.Sqrt(inverse)
		for j := i; j < width; j++ {
			row[j] *= reciprocals[i]
		}
	}
	return true
}

// substitute divides block row i of b by the transpose of U's diagonal block.
func (c *Cholesky) substitute(b panels, i int, cols span) {
	if cols.from < cols.to {
		active().substitute(b.block(i, cols.from), b.stride, cols.to-cols.from, c.u.block(i, i), c.reciprocals[i*width:])
	}
}

// factorUpdate returns the product that takes UᵀU off the rows of U that are still to come.
func (c *Cholesky) factorUpdate() product {
	return product{c: c.u.panels, a: c.u.panels, b: c.u.panels, alpha: -1, upper: true, aFrom: c.skyline, bFrom: c.skyline}
}

// eliminate solves Uᵀz = b in place for some block rows, those above them being solved already. The update takes Uᵀb off b.
func (c *Cholesky) eliminate(update product, rows, cols span) {
	if c.stopped() {
		return
	}
	update.add(rows, cols, span{0, rows.from})
	for i := rows.from; i < rows.to; i++ {
		filled := cols
		if update.lower {
			filled.to = min(cols.to, i+1)
		}
		update.add(span{i, i + 1}, filled, span{rows.from, i})
		c.substitute(update.b, i, filled)
	}
}

func (c *Cholesky) stopped() bool { return c.Stop != nil && c.u.blocks >= threadedFrom && c.Stop() }

// eachStrip does work on block columns that are independent of each other: on strips of them at once, if threads pay.
// Work takes all that it needs as arguments, because a closure would be allocated on each call.
func (c *Cholesky) eachStrip(rows, cols span, size int, work func(c *Cholesky, rows, cols span)) {
	if c.u.blocks < threadedFrom {
		work(c, rows, cols)
		return
	}
	parallel.Ranges(cols.to-cols.from, size, func(_, from, to int) { work(c, rows, span{cols.from + from, cols.from + to}) })
}

// LogDet returns the logarithm of the factored matrix's determinant.
func (c *Cholesky) LogDet() float64 {
	mantissa, exponent := 1.0, 0
	for _, r := range c.reciprocals[:c.u.n] {
		var e int
		mantissa, e = math.Frexp(mantissa * r)
		exponent += e
	}
	return -2 * (math.Log(mantissa) + float64(exponent)*math.Ln2)
}

// U returns entry (i, j) of the factor, for i ≤ j.
func (c *Cholesky) U(i, j int) float64 { return c.u.At(i, j) }

// Solve overwrites b with the x that solves UᵀU·x = b.
func (c *Cholesky) Solve(b []float64) {
	c.SolveLower(b)
	c.SolveUpper(b)
}

// SolveLower overwrites b with the x that solves Uᵀx = b.
func (c *Cholesky) SolveLower(b []float64) {
	u, x, columnSums := c.u, c.u.pad(b), active().columnSums
	for j := range u.blocks {
		columnSums(u.sums, u.block(0, j), x[:j*width])
		part, diagonal, sums := (*[width]float64)(x[j*width:]), (*[blockSize]float64)(u.block(j, j)), (*[width]float64)(u.sums)
		for i := range width {
			part[i] = (part[i] - sums[i]) * c.reciprocals[j*width+i]
			for k := i + 1; k < width; k++ {
				sums[k] += diagonal[i*width+k] * part[i]
			}
		}
	}
	copy(b, x[:u.n])
}

// SolveUpper overwrites b with the x that solves Ux = b.
func (c *Cholesky) SolveUpper(b []float64) {
	u, x, rowSums := c.u, c.u.pad(b), active().rowSums
	for j := u.blocks - 1; j >= 0; j-- {
		clear(u.sums)
		if j+1 < u.blocks {
			rowSums(u.sums, u.block(j, j+1), u.stride, x[(j+1)*width:])
		}
		part, diagonal, sums := (*[width]float64)(x[j*width:]), (*[blockSize]float64)(u.block(j, j)), (*[width]float64)(u.sums)
		for i := width - 1; i >= 0; i-- {
			part[i] = (part[i] - sums[i]) * c.reciprocals[j*width+i]
			for k := range i {
				sums[k] += diagonal[k*width+i] * part[i]
			}
		}
	}
	copy(b, x[:u.n])
}

// InverseFactor sets dst = U⁻ᵀ.
func (c *Cholesky) InverseFactor(dst Matrix) {
	c.invertFactor()
	for i := range dst.Rows {
		clear(dst.Row(i))
	}
	c.w.addTo(dst)
}

func (c *Cholesky) invertFactor() {
	s := c.u
	if c.w.data == nil {
		c.w = newPanels(s.blocks, s.blocks)
	}
	c.eachStrip(span{0, s.blocks}, span{0, s.blocks}, patch/2, (*Cholesky).invertColumns)
}

func (c *Cholesky) invertColumns(rows, cols span) {
	for j := cols.from; j < cols.to; j++ {
		clear(c.w.block(j, j)[:(rows.to-j)*blockSize])
	}
	for i := cols.from * width; i < min(cols.to*width, c.u.n); i++ {
		c.w.data[c.w.index(i, i)] = 1
	}
	update := product{c: c.w, a: c.u.panels, b: c.w, alpha: -1, lower: true, aFrom: c.skyline}
	for top := cols.from; top < rows.to; top += patch {
		c.eliminate(update, span{top, min(top+patch, rows.to)}, cols)
	}
}

// Invert overwrites the factor with the inverse of the matrix, as WᵀW with W = U⁻ᵀ. That form is
// symmetric and positive semidefinite however ill-conditioned the matrix is. Solves must come before it.
func (c *Cholesky) Invert() {
	c.invertFactor()
	c.eachStrip(span{0, c.u.blocks}, span{0, c.u.blocks}, patch/2, (*Cholesky).square)
}

// square sets some block columns of the matrix to those of WᵀW.
func (c *Cholesky) square(rows, cols span) {
	for j := cols.from; j < cols.to; j++ {
		clear(c.u.stored(j))
	}
	p := product{c: c.u.panels, a: c.w, b: c.w, alpha: 1, upper: true, lower: true}
	for top := 0; top < cols.to && !c.stopped(); top += patch {
		p.add(span{top, min(top+patch, cols.to)}, cols, span{cols.from, rows.to})
	}
}
