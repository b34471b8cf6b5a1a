package dense

import (
	"slices"
	"unsafe"

	"github.com/retrodict/retrodict/internal/memory"
	"github.com/retrodict/retrodict/internal/parallel"
)

const (
	width     = 8             // columns in a panel, and rows in a block
	blockSize = width * width // entries in a block
	tileWidth = 3             // panels that one call of the tile kernel covers
	// A task covers patch × patch blocks and takes chunk blocks of depth at a time, so that its operands fit the level 2 cache.
	patch = 12
	chunk = 32
	// Below this many blocks a side, starting threads costs more than they save.
	threadedFrom = 3 * patch
)

// panels stores a matrix as strips of eight columns, each strip row after row. That is the order in
// which the kernels read, so factors and inverses are never repacked. Both sizes are padded with
// zeros to whole 8 × 8 blocks, and methods that speak of blocks count in them.
type panels struct {
	stride int
	data   []float64
}

func blocksFor(n int) int { return (n + width - 1) / width }

func newPanels(rowBlocks, colBlocks int) panels {
	return panels{rowBlocks * blockSize, aligned(rowBlocks * colBlocks * blockSize)}
}

// aligned returns zeros that start on a cache line.
func aligned(n int) []float64 {
	data := memory.Zeros[float64](n + width)
	skip := int(-uintptr(unsafe.Pointer(&data[0])) / 8 % width)
	return data[skip : skip+n]
}

// block returns the data from block (i, j) on.
func (p panels) block(i, j int) []float64 { return p.data[j*p.stride+i*blockSize:] }

func (p panels) index(row, col int) int {
	return int(uint(col)/width)*p.stride + row*width + int(uint(col)%width)
}

// setRow writes alpha·x to the start of a row.
func (p panels) setRow(row int, alpha float64, x []float64) {
	whole := len(x) &^ (width - 1)
	active().spread(p.data[row*width:], p.stride, alpha, x[:whole])
	if whole < len(x) {
		tail := p.data[p.index(row, whole):]
		for j, v := range x[whole:] {
			tail[j] = alpha * v
		}
	}
}

// span is the blocks [from, to) along one axis.
type span struct{ from, to int }

// product describes c += alpha·aᵀb.
type product struct {
	c, a, b panels
	alpha   float64
	// upper skips the blocks of c under its diagonal.
	upper bool
	// lower skips the blocks of b over its diagonal, which hold zeros.
	lower bool
	// aFrom and bFrom, if set, give each panel's first block that is not all zeros.
	aFrom, bFrom []int
}

// add computes the given blocks of c, summing over the given block rows of a and b.
func (p *product) add(rows, cols, depth span) {
	tile := active().tile
	for top := depth.from; top < depth.to; top += chunk {
		bottom := min(top+chunk, depth.to)
		for j := cols.from; j < cols.to; j += tileWidth {
			end, filled := min(j+tileWidth, cols.to), top
			if p.bFrom != nil {
				filled = max(top, slices.Min(p.bFrom[j:end]))
			}
			for i := rows.from; i < rows.to; i++ {
				left, k, slope := j, filled, 0
				if p.upper {
					left = max(j, i)
				}
				if p.aFrom != nil {
					k = max(k, p.aFrom[i])
				}
				if p.lower && k <= left {
					k, slope = left, 1
				}
				if left < end && k < bottom {
					tile(p.c.block(i, left), p.c.stride, p.alpha, p.a.block(k, i), p.b.block(k, left), p.b.stride, (bottom-k)*width, end-left, slope)
				}
			}
		}
	}
}

// addAll is add for any size. It works in patches, on several threads if allowed and worth it.
func (p *product) addAll(rowBlocks, colBlocks, depthBlocks int, threads bool) {
	across := (colBlocks + patch - 1) / patch
	count := (rowBlocks + patch - 1) / patch * across
	if threads && rowBlocks*colBlocks*depthBlocks >= threadedFrom*threadedFrom*threadedFrom {
		shared := *p
		parallel.For(count, func(_, k int) {
			shared.add(patchAt(k/across, rowBlocks), patchAt(k%across, colBlocks), span{0, depthBlocks})
		})
		return
	}
	for k := range count {
		p.add(patchAt(k/across, rowBlocks), patchAt(k%across, colBlocks), span{0, depthBlocks})
	}
}

func patchAt(index, blocks int) span { return span{index * patch, min((index+1)*patch, blocks)} }
