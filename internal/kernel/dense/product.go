package dense

// Side says whether an operand of [MulAdd] is transposed.
type Side bool

// The two ways to read an operand.
const (
	Plain      Side = false
	Transposed Side = true
)

// MulAdd adds alpha·a·b to c, with a and b each read as its side says.
func MulAdd(c Matrix, alpha float64, a Matrix, aSide Side, b Matrix, bSide Side) {
	new(Multiplier).MulAdd(c, alpha, a, aSide, b, bSide)
}

// Multiplier keeps the memory of one product for the next. The zero value is ready for use.
type Multiplier struct {
	// Stop is as in [Cholesky].
	Stop   func() bool
	memory [3][]float64
}

func (m *Multiplier) zeros(k, rowBlocks, colBlocks int) panels {
	size := rowBlocks * colBlocks * blockSize
	if len(m.memory[k]) < size {
		m.memory[k] = aligned(size)
	} else {
		clear(m.memory[k][:size])
	}
	return panels{rowBlocks * blockSize, m.memory[k][:size]}
}

// MulAdd is the function of that name.
func (m *Multiplier) MulAdd(c Matrix, alpha float64, a Matrix, aSide Side, b Matrix, bSide Side) {
	depth := a.Cols
	if aSide == Transposed {
		depth = a.Rows
	}
	rowBlocks, colBlocks, depthBlocks := blocksFor(c.Rows), blocksFor(c.Cols), min(chunk, blocksFor(depth))
	p := product{c: m.zeros(0, rowBlocks, colBlocks), a: m.zeros(1, depthBlocks, rowBlocks), b: m.zeros(2, depthBlocks, colBlocks), alpha: alpha}
	for from := 0; from < depth && (m.Stop == nil || !m.Stop()); from += gramDepth {
		count := min(gramDepth, depth-from)
		p.a.load(a, !aSide, from, count)
		p.b.load(b, bSide, from, count)
		p.addAll(rowBlocks, colBlocks, blocksFor(count), true)
	}
	p.c.addTo(c)
}

// addTo adds the first rows and columns of p to m.
func (p panels) addTo(m Matrix) {
	for i := range m.Rows {
		row := m.Row(i)
		for j := 0; j < len(row); j += width {
			part := row[j:min(j+width, len(row))]
			for k, v := range p.data[p.index(i, j):][:len(part)] {
				part[k] += v
			}
		}
	}
}

// load fills p with count rows of m, or of its transpose, from the given one on.
func (p panels) load(m Matrix, side Side, from, count int) {
	if count%width != 0 {
		clear(p.data)
	}
	if side == Plain {
		for i := range count {
			p.setRow(i, 1, m.Row(from+i))
		}
		return
	}
	for j := range m.Rows {
		column := p.data[p.index(0, j):]
		for i, v := range m.Row(j)[from : from+count] {
			column[i*width] = v
		}
	}
}
