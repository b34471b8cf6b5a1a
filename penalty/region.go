package penalty

import (
	"math"

	"github.com/retrodict/retrodict"
	"github.com/retrodict/retrodict/dataset"
)

// A region is the set of allowed x: a cone that falls apart into single unknowns and small trees.
type region struct {
	// singles are the unknowns that no ratio touches, and floor is their least value: 0 or −∞.
	singles []int
	floor   float64
	trees   []tree
}

// A tree is one step of species that ratios tie together. All of its unknowns are at least 0.
type tree struct {
	// unknowns starts with the root, and has each child after its parent.
	unknowns []int
	// links[k] ties unknowns[k] to its parent; links[0] is unused.
	links []link
}

// A link says that low ≤ child/parent ≤ high. The parent is a position in the tree.
type link struct {
	parent    int
	low, high float64
}

func newRegion(problem *retrodict.Problem) *region {
	r := &region{}
	if problem.AllowNegative {
		r.floor = math.Inf(-1)
	}
	axes := problem.Unknowns()
	columns := make([][]int, axes.Species())
	position := make([]int, len(columns))
	root := make([]int, len(columns))
	members := make([][]int, len(columns))
	links := make([][]link, len(columns))
	for s := range root {
		root[s], members[s], links[s] = s, []int{s}, []link{{}}
		columns[s] = axes.Columns(dataset.Species, s)
	}
	for _, l := range axes.Links {
		top := root[l.Parent]
		root[l.Child], position[l.Child], members[l.Child] = top, len(members[top]), nil
		members[top] = append(members[top], l.Child)
		links[top] = append(links[top], link{position[l.Parent], l.Low, l.High})
	}
	for top, species := range members {
		for step := range columns[top] {
			if len(species) == 1 {
				r.singles = append(r.singles, columns[top][step])
			} else if len(species) > 1 {
				unknowns := make([]int, len(species))
				for k, s := range species {
					unknowns[k] = columns[s][step]
				}
				r.trees = append(r.trees, tree{unknowns, links[top]})
			}
		}
	}
	return r
}

// bestCorner sets shares to the edge of the tree's cone, with its root at 1, that has the largest
// Σ shares[k]·gain[k], and returns that sum. It overwrites gain.
func (t tree) bestCorner(shares, gain []float64) float64 {
	for k := len(gain) - 1; k > 0; k-- {
		l := t.links[k]
		if shares[k] = l.low; gain[k] > 0 {
			shares[k] = l.high
		}
		gain[l.parent] += shares[k] * gain[k]
	}
	shares[0] = 1
	for k := 1; k < len(shares); k++ {
		shares[k] *= shares[t.links[k].parent]
	}
	return gain[0]
}

// confine moves each child into its range, from the root down.
func (t tree) confine(x []float64) {
	for k := 1; k < len(t.unknowns); k++ {
		l, j := t.links[k], t.unknowns[k]
		parent := x[t.unknowns[l.parent]]
		x[j] = min(max(x[j], l.low*parent), l.high*parent)
	}
}

// shrink sets x to the point of the region that minimises ½·damping·‖x‖² − pull·x + the convex term.
func (r *region) shrink(x, pull []float64, damping float64, penalty *term) {
	for _, j := range r.singles {
		x[j] = max(r.floor, penalty.shrink(j, pull[j], damping))
	}
	for _, t := range r.trees {
		t.shrink(x, pull, damping, penalty)
	}
}

// shrink finds, from the leaves up, the best value of each unknown if it had no parent. Given its parent,
// the best value is then the nearest one in range.
func (t tree) shrink(x, pull []float64, damping float64, penalty *term) {
	hasChild := make([]bool, len(t.unknowns))
	var slope func(k int, at float64) float64
	slope = func(k int, at float64) float64 {
		j := t.unknowns[k]
		sum := damping*at - pull[j] + penalty.slope(j, at)
		for c := k + 1; hasChild[k] && c < len(t.unknowns); c++ {
			switch l, best := t.links[c], x[t.unknowns[c]]; {
			case l.parent != k:
			case l.low*at >= best:
				sum += l.low * slope(c, l.low*at)
			case l.high*at < best:
				sum += l.high * slope(c, l.high*at)
			}
		}
		return sum
	}
	for k := len(t.unknowns) - 1; k >= 0; k-- {
		if j := t.unknowns[k]; hasChild[k] {
			x[j] = firstRise(func(at float64) float64 { return slope(k, at) }, penalty.unit)
		} else {
			x[j] = max(0, penalty.shrink(j, pull[j], damping))
		}
		hasChild[t.links[k].parent] = true
	}
	t.confine(x)
}

// firstRise returns the least float64 x ≥ 0 at which the rising function f is not negative.
// Halving the bit patterns, not the values, lands exactly on a kink.
func firstRise(f func(float64) float64, guess float64) float64 {
	if f(0) >= 0 {
		return 0
	}
	for f(guess) < 0 && guess < math.MaxFloat64/16 {
		guess *= 16
	}
	low, high := uint64(0), math.Float64bits(guess)
	for high-low > 1 {
		if middle := low + (high-low)/2; f(math.Float64frombits(middle)) < 0 {
			low = middle
		} else {
			high = middle
		}
	}
	return math.Float64frombits(high)
}

// A direction is a sparse vector: shares[k] at unknowns[k].
type direction struct {
	unknowns []int
	shares   []float64
}

func (d direction) dot(x []float64) (sum float64) {
	for k, j := range d.unknowns {
		sum += d.shares[k] * x[j]
	}
	return sum
}

func (d direction) addTo(x []float64, amount float64) {
	for k, j := range d.unknowns {
		x[j] += amount * d.shares[k]
	}
}

// face returns the disjoint directions in which x can move both ways without leaving a bound or a kink
// that it lies on. Each is scaled so that damping and the term together have a curvature of 1 along it.
func (r *region) face(face []direction, x []float64, damping float64, penalty *term) []direction {
	face = face[:0]
	near := func(a, b float64) bool { return math.Abs(a-b) <= 1e-12*math.Abs(b) }
	pinned := func(j int) bool { return penalty.kinked() && near(x[j], penalty.centre[j]) }
	shares := make([]float64, len(r.singles))
	for i, j := range r.singles {
		if x[j] != r.floor && !pinned(j) {
			shares[i] = 1 / math.Sqrt(damping+penalty.curvature(j, x[j]))
			face = append(face, direction{r.singles[i : i+1], shares[i : i+1]})
		}
	}
	for _, t := range r.trees {
		if x[t.unknowns[0]] == 0 {
			continue
		}
		head := make([]int, len(t.unknowns))
		clusters := make([]direction, len(t.unknowns))
		for k, j := range t.unknowns {
			l := t.links[k]
			parent := x[t.unknowns[l.parent]]
			if head[k] = k; k > 0 && x[j] != 0 && (near(x[j], l.low*parent) || near(x[j], l.high*parent)) {
				head[k] = head[l.parent]
			}
			c := &clusters[head[k]]
			c.unknowns, c.shares = append(c.unknowns, j), append(c.shares, x[j])
		}
		for _, c := range clusters {
			curvature, free := 0.0, len(c.unknowns) > 0
			for _, j := range c.unknowns {
				free = free && x[j] != 0 && !pinned(j)
				curvature += x[j] * x[j] * (damping + penalty.curvature(j, x[j]))
			}
			if free && curvature > 0 {
				for k := range c.shares {
					c.shares[k] /= math.Sqrt(curvature)
				}
				face = append(face, c)
			}
		}
	}
	return face
}
