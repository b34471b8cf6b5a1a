package nearest

import (
	"math"
	"slices"

	"github.com/retrodict/retrodict/internal/order"
)

// Tree is a k-d tree.
type Tree struct {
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

func (t *Tree) build(k int, members []int32) {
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

// NewTree keeps the points, of which there must be some.
func NewTree(points []Point) *Tree {
	t := &Tree{points: points, members: make([]int32, len(points))}
	for i := range t.members {
		t.members[i] = int32(i)
	}
	t.build(0, t.members)
	return t
}

// Order lists the points so that a search around each reads the memory of the last.
func (t *Tree) Order() []int32 { return t.members }

// Search looks through a tree, for one goroutine.
type Search struct {
	*Tree
	// Before admits only the points numbered under it, and Skip, if set, refuses others.
	Before int32
	Skip   func(point int32) bool

	target  *Point
	found   []int32
	squares []float64
	leaves  int
}

// Search returns one that admits all points.
func (t *Tree) Search() *Search { return &Search{Tree: t, Before: math.MaxInt32} }

// mostLeaves bounds a search, so that the whole costs in proportion to the points. Near enough is as good as nearest here.
const mostLeaves = 40

func (s *Search) visit(k int, members []int32) {
	n, target, last := &s.nodes[k], s.target, len(s.found)-1
	if n.earliest >= s.Before {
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
		if i >= s.Before || s.Skip != nil && s.Skip(i) {
			continue
		}
		if square := target.SquareTo(&s.points[i]); square < s.squares[last] {
			at := last
			for ; at > 0 && s.squares[at-1] > square; at-- {
				s.found[at], s.squares[at] = s.found[at-1], s.squares[at-1]
			}
			s.found[at], s.squares[at] = i, square
		}
	}
}

// Find fills found with the numbers of the points nearest to target, nearest first, and with −1 where there are too few.
func (s *Search) Find(target *Point, found []int32) {
	s.target, s.found, s.leaves, s.squares = target, found, 0, s.squares[:0]
	for i := range found {
		found[i], s.squares = -1, append(s.squares, math.Inf(1))
	}
	s.visit(0, s.members)
}
