package dense

// gramDepth is the number of rows that are gathered before they are multiplied.
const gramDepth = chunk * width

// Gram sums the outer products of rows, which it is given one at a time.
type Gram struct {
	// Threads lets a wide product use several threads.
	Threads bool

	sum     *Symmetric
	waiting panels
	count   int
}

// NewGram returns a Gram that adds to sum.
func NewGram(sum *Symmetric) *Gram { return &Gram{sum: sum, waiting: newPanels(chunk, sum.blocks)} }

// AddRow adds (scale·row)ᵀ(scale·row). The sum is up to date only after Flush.
func (g *Gram) AddRow(scale float64, row []float64) {
	g.waiting.setRow(g.count, scale, row[:g.sum.n])
	if g.count++; g.count == gramDepth {
		g.Flush()
	}
}

// Flush adds the rows that are waiting.
func (g *Gram) Flush() {
	depth := blocksFor(g.count)
	for j := range g.sum.blocks {
		clear(g.waiting.block(0, j)[g.count*width : depth*blockSize])
	}
	p := product{c: g.sum.panels, a: g.waiting, b: g.waiting, alpha: 1, upper: true}
	p.addAll(g.sum.blocks, g.sum.blocks, depth, g.Threads)
	g.count = 0
}
