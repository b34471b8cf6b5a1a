package errormodel

import (
	"cmp"
	"math"
	"slices"

	"github.com/retrodict/retrodict/internal/order"
	"github.com/retrodict/retrodict/internal/parallel"
)

func (p *Point) squareTo(q *Point) (sum float64) {
	for k, v := range p {
		sum += (v - q[k]) * (v - q[k])
	}
	return sum
}

// tree is a k-d tree whose search looks only at points that come before a given one.
type tree struct {
	points  []Point
	members []int32
	nodes   []node // node k has children 2k+1 and 2k+2
}

type node struct {
	axis     int
	cut      float64
	earliest int32
}

const leafSize = 12

func (t *tree) build(k int, members []int32) {
	for len(t.nodes) <= k {
		t.nodes = append(t.nodes, node{})
	}
	if t.nodes[k].earliest = slices.Min(members); len(members) <= leafSize {
		return
	}
	low, high := t.points[members[0]], t.points[members[0]]
	for _, i := range members {
		for a, v := range &t.points[i] {
			low[a], high[a] = min(low[a], v), max(high[a], v)
		}
	}
	axis := 0
	for a := range low {
		if high[a]-low[a] > high[axis]-low[axis] {
			axis = a
		}
	}
	half := len(members) / 2
	order.Select(members, half, func(i int32) float64 { return t.points[i][axis] })
	t.nodes[k].axis, t.nodes[k].cut = axis, t.points[members[half]][axis]
	t.build(2*k+1, members[:half])
	t.build(2*k+2, members[half:])
}

// search collects the points nearest to one, nearest first.
type search struct {
	*tree
	target  *Point
	before  int32
	found   []int32
	squares [neighbourCount]float64
	leaves  int
}

// mostLeaves bounds a search, so that the whole costs in proportion to the points. Near enough is as good as nearest here.
const mostLeaves = 40

func (s *search) visit(k int, members []int32) {
	n, target, last := &s.nodes[k], s.target, len(s.found)-1
	if n.earliest >= s.before {
		return
	}
	if len(members) > leafSize {
		half, gap := len(members)/2, target[n.axis]-n.cut
		near, far, nearMembers, farMembers := 2*k+1, 2*k+2, members[:half], members[half:]
		if gap >= 0 {
			near, far, nearMembers, farMembers = far, near, farMembers, nearMembers
		}
		if s.visit(near, nearMembers); gap*gap < s.squares[last] && s.leaves < mostLeaves {
			s.visit(far, farMembers)
		}
		return
	}
	s.leaves++
	for _, i := range members {
		if i >= s.before {
			continue
		}
		if square := target.squareTo(&s.points[i]); square < s.squares[last] {
			at := last
			for ; at > 0 && s.squares[at-1] > square; at-- {
				s.found[at], s.squares[at] = s.found[at-1], s.squares[at-1]
			}
			s.found[at], s.squares[at] = i, square
		}
	}
}

// findNeighbours puts the strong readings first, so that their neighbours are strong too and can tell of an error that grows
// with the signal. It then finds, for each, the nearest among those before it, in the lengths over which errors persist.
func (k *kind) findNeighbours() {
	slices.SortFunc(k.readings, func(a, b reading) int {
		// Rounding makes equal signals equal in any units; their order then scatters them, whatever order they came in.
		if x, y := math.Abs(a.signal), math.Abs(b.signal); x > y*(1+1e-9) || y > x*(1+1e-9) {
			return cmp.Compare(y, x)
		}
		return cmp.Or(cmp.Compare(a.place.hash(), b.place.hash()), cmp.Compare(a.High, b.High), a.Row-b.Row)
	})
	s := k.sizes()
	t := &tree{points: make([]Point, len(k.readings)), members: make([]int32, len(k.readings))}
	for i := range k.readings {
		t.points[i], t.members[i] = s.stretched(&k.readings[i].place), int32(i)
	}
	t.build(0, t.members)
	k.neighbours = slices.Repeat([]int32{-1}, len(t.points)*neighbourCount)
	parallel.Ranges(len(t.points), 256, func(_, from, to int) {
		near := search{tree: t}
		for _, i := range t.members[from:to] { // in this order, one search reads the memory of the last
			near.find(&t.points[i], i, k.neighbours[int(i)*neighbourCount:][:neighbourCount])
		}
	})
}

func (p *Point) hash() (h uint64) {
	for _, v := range p {
		h = (h ^ h>>29 ^ math.Float64bits(v+0)>>12) * 0x9e3779b97f4a7c15
	}
	return h
}

// find fills found with the points nearest to target, among those numbered under before. It leaves alone what it cannot fill.
func (s *search) find(target *Point, before int32, found []int32) {
	s.target, s.before, s.found, s.leaves = target, before, found, 0
	for i := range s.squares {
		s.squares[i] = math.Inf(1)
	}
	s.visit(0, s.members)
}
