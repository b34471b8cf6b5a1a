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
	depth := a.Cols
	if aSide == Transposed {
		depth = a.Rows
	}
	rowBlocks, colBlocks, depthBlocks := blocksFor(c.Rows), blocksFor(c.Cols), min(chunk, blocksFor(depth))
	p := product{c: newPanels(rowBlocks, colBlocks), a: newPanels(depthBlocks, rowBlocks), b: newPanels(depthBlocks, colBlocks), alpha: alpha}
	for from := 0; from < depth; from += gramDepth {
		count := min(gramDepth, depth-from)
		p.a.load(a, !aSide, from, count)
		p.b.load(b, bSide, from, count)
		p.addAll(rowBlocks, colBlocks, blocksFor(count), true)
	}
	for i := range c.Rows {
		row := c.Row(i)
		for j := 0; j < len(row); j += width {
			part := row[j:min(j+width, len(row))]
			for k, v := range p.c.data[p.c.index(i, j):][:len(part)] {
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
