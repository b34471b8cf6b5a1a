package linop

import "github.com/retrodict/retrodict/internal/kernel/vec"

// Difference takes an image, stored row by row, to its forward differences: first an image of each
// pixel's right neighbour minus itself, then one of its lower neighbour minus itself. Where there is
// no such neighbour, the difference is zero.
type Difference struct{ Width, Height int }

// Dims returns the number of differences and of pixels.
func (d Difference) Dims() (rows, cols int) { return 2 * d.Width * d.Height, d.Width * d.Height }

// Apply sets dst to the differences of x.
func (d Difference) Apply(dst, x []float32) {
	w, n := d.Width, d.Width*d.Height
	across, down := dst[:n], dst[n:2*n]
	vec.Sub(across[:n-1], x[1:], x)
	for i := w - 1; i < n; i += w {
		across[i] = 0
	}
	vec.Sub(down[:n-w], x[w:], x)
	clear(down[n-w:])
}

// Adjoint sets dst to minus the divergence of y.
func (d Difference) Adjoint(dst, y []float32) {
	w, n := d.Width, d.Width*d.Height
	across, down := y[:n], y[n:2*n]
	for i := 0; i < n; i += w {
		if dst[i] = 0; w > 1 {
			dst[i], dst[i+w-1] = -across[i], across[i+w-2]
			vec.Sub(dst[i+1:i+w-1], across[i:], across[i+1:])
		}
	}
	vec.Sub(dst[:n-w], dst, down)
	vec.Add(dst[w:n], dst[w:], down)
}
