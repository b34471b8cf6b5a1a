// Package dct removes noise by shrinking the cosine transforms of overlapping 8 × 8 blocks.
package dct

import "github.com/retrodict/retrodict/internal/kernel/vec"

const (
	side = 8
	// run is how many blocks of a row are worked on together, so that they stay in the cache.
	run = 256
	// spill covers the columns that the last block of a run reaches into, in whole vectors.
	spill = 16
)

// Denoiser works on images of one size, stored row by row, which it takes to wrap around. It is
// fastest when the width is a multiple of 16. Each goroutine needs its own.
type Denoiser struct {
	width   int
	in, out []float32 // the image, and its first rows once more
	// columns holds the vertical transform of a run, blocks one row of each block's coefficients,
	// and pieces their inverse transforms along the row.
	columns, blocks, pieces []float32
}

// New returns a denoiser for images whose sides are multiples of 8, and at least 16.
func New(width, height int) *Denoiser {
	n := width*(height+side) + spill
	return &Denoiser{
		width: width, in: make([]float32, n), out: make([]float32, n),
		columns: make([]float32, side*pitch), blocks: make([]float32, side*pitch), pieces: make([]float32, side*pitch),
	}
}

// Shrink sets dst to the mean, over all blocks, of src without the coefficients that are smaller than
// the positive threshold. Blocks start in every column, and in the rows that are phase modulo step,
// which is 1, 2, 4 or 8. dst may be src.
func (d *Denoiser) Shrink(dst, src []float32, threshold float32, step, phase int) {
	n := copy(d.in, src)
	copy(d.in[n:], src)
	clear(d.out)
	for row := phase % step * d.width; row < n; row += step * d.width {
		for x := 0; x < d.width; x += run {
			d.shrinkRun(row+x, min(run, d.width-x), threshold*threshold, float32(step)/(side*side))
		}
	}
	copy(dst, d.out[:n])
	vec.Add(dst[:len(d.out)-n], dst, d.out[n:])
}

// eight calls a kernel on eight rows of count entries that lie step apart.
func eight(kernel func(x0, x1, x2, x3, x4, x5, x6, x7, c []float32), x []float32, count, step int, c []float32) {
	kernel(x[:count], x[step:], x[2*step:], x[3*step:], x[4*step:], x[5*step:], x[6*step:], x[7*step:], c)
}

func (d *Denoiser) shrinkRun(at, count int, threshold, scale float32) {
	eight(analyse, d.in[at:], count+spill, d.width, d.columns)
	for v := range side {
		row := d.columns[v*pitch:][:count+spill]
		eight(analyse, row, count, 1, d.blocks)
		for u := range side {
			if c := d.blocks[u*pitch:][:count]; u+v == 0 {
				vec.Scale(c, scale, c)
			} else {
				garrote(c, c, threshold, scale)
			}
		}
		clear(d.pieces)
		eight(synthesise, d.pieces[spill:], count, pitch, d.blocks)
		overlap(row, d.pieces[spill-(side-1):])
	}
	eight(synthesise, d.out[at:], count+spill, d.width, d.columns)
}
