package dense

import (
	"math"
	"unsafe"
)

// LaneCount is the number of small problems that are worked on at once.
const LaneCount = 64

// Lanes holds one number of each of many small problems of the same shape. Matrices of a dozen rows are too small
// for vector kernels, but an algorithm written on Lanes factors a whole batch of them at the kernels' speed.
type Lanes [LaneCount]float64

// NewLanes returns count Lanes of zeros, aligned for the kernels.
func NewLanes(count int) []Lanes {
	return unsafe.Slice((*Lanes)(aligned(count*LaneCount)), count)
}

// Products sets l = base + alpha·Σ a[k·step]∘b[k], over all of b. Any of the operands may be l itself.
func (l *Lanes) Products(base *Lanes, alpha float64, a []Lanes, step int, b []Lanes) {
	if len(b) > 0 {
		_ = &a[(len(b)-1)*step]
	}
	active().laneProducts(l, base, alpha, a, step, b)
}

// Product sets l = base + alpha·a∘b.
func (l *Lanes) Product(base *Lanes, alpha float64, a, b *Lanes) {
	active().laneProducts(l, base, alpha, unsafe.Slice(a, 1), 0, unsafe.Slice(b, 1))
}

// Reciprocal sets l = 1/a.
func (l *Lanes) Reciprocal(a *Lanes) { active().reciprocal(&l[0], &a[0]) }

// ReciprocalRoot sets l = 1/√a.
func (l *Lanes) ReciprocalRoot(a *Lanes) { active().reciprocalRoot(&l[0], &a[0]) }

func laneProductsPortable(dst, base *Lanes, alpha float64, a []Lanes, step int, b []Lanes) {
	var sum Lanes
	for k := range b {
		for i, v := range &a[k*step] {
			sum[i] += v * b[k][i]
		}
	}
	for i, v := range &sum {
		dst[i] = base[i] + alpha*v
	}
}

func reciprocalPortable(dst, a *float64) {
	for i, v := range unsafe.Slice(a, LaneCount) {
		unsafe.Slice(dst, LaneCount)[i] = 1 / v
	}
}

func reciprocalRootPortable(dst, a *float64) {
	for i, v := range unsafe.Slice(a, LaneCount) {
		unsafe.Slice(dst, LaneCount)[i] = 1 / math.Sqrt(v)
	}
}
