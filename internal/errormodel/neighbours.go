package errormodel

import (
	"cmp"
	"math"
	"slices"

	"github.com/retrodict/retrodict/internal/nearest"
	"github.com/retrodict/retrodict/internal/parallel"
)

// findNeighbours puts the strong readings first, so that their neighbours are strong too and can tell of an error that grows
// with the signal. It then finds, for each, the nearest among those before it, in the lengths over which errors persist.
func (k *kind) findNeighbours() {
	slices.SortFunc(k.readings, func(a, b reading) int {
		// Rounding makes equal signals equal in any units; their order then scatters them, whatever order they came in.
		if x, y := math.Abs(a.signal), math.Abs(b.signal); x > y*(1+1e-9) || y > x*(1+1e-9) {
			return cmp.Compare(y, x)
		}
		return cmp.Or(cmp.Compare(hash(&a.place), hash(&b.place)), cmp.Compare(a.High, b.High), a.Row-b.Row)
	})
	s, points := k.sizes(), make([]nearest.Point, len(k.readings))
	for i := range points {
		points[i] = k.readings[i].place.Scaled(s.decay[0], s.decay[1])
	}
	tree := nearest.NewTree(points)
	k.neighbours = make([]int32, len(points)*neighbourCount)
	parallel.Ranges(len(points), 256, func(_, from, to int) {
		search := tree.Search()
		for _, i := range tree.Order()[from:to] {
			search.Before = i
			search.Find(&points[i], k.neighbours[int(i)*neighbourCount:][:neighbourCount])
		}
	})
}

func hash(p *nearest.Point) (h uint64) {
	for _, v := range p {
		h = (h ^ h>>29 ^ math.Float64bits(v+0)>>12) * 0x9e3779b97f4a7c15
	}
	return h
}
