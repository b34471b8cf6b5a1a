package flux

import (
	"container/heap"
	"math"
)

// patch is a box of cells of one class that the readings are modelled to see only through their weighted mean.
type patch struct {
	cells []int
	class int
	// weight is the sum of the cells' weights; centre and variance are those of their places under these weights.
	weight           float64
	centre, variance point
	// concentration is the sum of the squares of the cells' shares in the weight.
	concentration float64
	// loss is what averaging over the patch leaves out of the signal, and widest the axis along which most is lost.
	loss   float64
	widest int
}

// partition holds the patches. Cells that no reading sees belong to none.
type partition struct {
	patches []patch
	of      []int     // each cell's patch, or −1
	share   []float64 // of each cell in its patch's mean
}

// newPartition halves the patch that loses most until there are count of them, or all are single cells. A cell's weight is
// the signal that it gives, and stepLength the length on the map over which the flux changes as much as in one step.
func newPartition(g *grid, class []int, weight []float64, stepLength float64, count int) partition {
	points, byClass := make([]point, len(weight)), make([][]int, 2*g.layers)
	for cell, w := range weight {
		if points[cell] = g.point(cell); w > 0 {
			byClass[class[cell]] = append(byClass[class[cell]], cell)
		}
	}
	measure := func(cells []int) patch {
		p := patch{cells: cells, class: class[cells[0]]}
		for _, cell := range cells {
			p.weight += weight[cell]
		}
		origin := points[cells[0]]
		for axis := range origin {
			var mean, square float64
			for _, cell := range cells {
				d, share := points[cell][axis]-origin[axis], weight[cell]/p.weight
				mean, square = mean+share*d, square+share*d*d
			}
			p.centre[axis], p.variance[axis] = origin[axis]+mean, max(0, square-mean*mean)
		}
		spread := p.variance
		spread[timeAxis] *= stepLength * stepLength
		for axis := range spread {
			if spread[axis] > spread[p.widest]*(1+tie) {
				p.widest = axis
			}
		}
		p.loss = p.weight * math.Sqrt(spread[eastAxis]+spread[northAxis]+spread[timeAxis])
		return p
	}
	var open byLoss
	for _, cells := range byClass {
		if len(cells) > 0 {
			heap.Push(&open, measure(cells))
		}
	}
	for len(open) > 0 && len(open) < count && open[0].loss > 0 {
		p, below := open[0], 0
		for k, cell := range p.cells {
			if points[cell][p.widest] < p.centre[p.widest]-tie {
				p.cells[k], p.cells[below] = p.cells[below], cell
				below++
			}
		}
		if below == 0 { // all the weight lies on the lowest edge
			open[0].loss = 0
			heap.Fix(&open, 0)
			continue
		}
		open[0] = measure(p.cells[:below])
		heap.Fix(&open, 0)
		heap.Push(&open, measure(p.cells[below:]))
	}
	result := partition{open, make([]int, len(weight)), make([]float64, len(weight))}
	for cell := range result.of {
		result.of[cell] = -1
	}
	for a, p := range result.patches {
		for _, cell := range p.cells {
			result.of[cell], result.share[cell] = a, weight[cell]/p.weight
			result.patches[a].concentration += square(result.share[cell])
		}
	}
	return result
}

// tie keeps rounding, and so the units, from deciding between equals.
const tie = 1e-9

// byLoss is a heap with the largest loss on top.
type byLoss []patch

func (h byLoss) Len() int           { return len(h) }
func (h byLoss) Less(i, j int) bool { return h[i].loss > h[j].loss*(1+tie) }
func (h byLoss) Swap(i, j int)      { h[i], h[j] = h[j], h[i] }
func (h *byLoss) Push(p any)        { *h = append(*h, p.(patch)) }
func (h *byLoss) Pop() any {
	last := (*h)[len(*h)-1]
	*h = (*h)[:len(*h)-1]
	return last
}
