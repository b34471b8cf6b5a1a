package locate

import (
	"context"
	"math"
	"math/bits"
	"slices"

	"github.com/retrodict/retrodict/internal/memory"
	"github.com/retrodict/retrodict/internal/parallel"
	"github.com/retrodict/retrodict/transport"
)

// An entry is one value of a place's source-receptor matrix.
type entry struct {
	reading, step int32
	value         float32
}

// A matrix is the sparse source-receptor matrix of one cell and layer, ordered by step.
type matrix struct {
	entries []entry
	// starts[k] counts the entries before the step first + k<<shift. The shift keeps it no longer than the entries.
	starts       []int32
	first, shift int32
}

// during returns the entries of the steps from first to last.
func (m *matrix) during(first, last int32) []entry {
	most := int32(len(m.starts) - 1)
	if most < 0 {
		return nil
	}
	entries := m.entries[m.starts[min(max((first-m.first)>>m.shift, 0), most)]:m.starts[min(max((last-m.first)>>m.shift+1, 0), most)]]
	for m.shift > 0 && len(entries) > 0 && entries[0].step < first {
		entries = entries[1:]
	}
	for m.shift > 0 && len(entries) > 0 && entries[len(entries)-1].step > last {
		entries = entries[:len(entries)-1]
	}
	return entries
}

// addRelease adds to dst the readings of a release at an even rate, between two times in steps.
func (m *matrix) addRelease(dst []float32, start, end float64, rate float32) {
	first, last := int32(start), int32(math.Ceil(end))-1
	entries, k := m.during(first, last), 0
	for part := rate * float32(min(end, float64(first+1))-start); k < len(entries) && entries[k].step == first; k++ {
		dst[entries[k].reading] += part * entries[k].value
	}
	for ; k < len(entries) && entries[k].step < last; k++ {
		dst[entries[k].reading] += rate * entries[k].value
	}
	for part := rate * float32(end-float64(last)); k < len(entries); k++ {
		dst[entries[k].reading] += part * entries[k].value
	}
}

// index fills in the starts.
func (m *matrix) index() {
	m.first = m.entries[0].step
	span := m.entries[len(m.entries)-1].step - m.first
	m.shift = int32(bits.Len(uint(span) / uint(len(m.entries))))
	m.starts = make([]int32, span>>m.shift+2)
	for k, e := range m.entries {
		m.starts[(e.step-m.first)>>m.shift+1] = int32(k + 1)
	}
	for k := 1; k < len(m.starts); k++ {
		m.starts[k] = max(m.starts[k], m.starts[k-1])
	}
}

// A layer holds a matrix for each cell that has any entry.
type layer struct {
	// numbers gives each cell's place among the matrices. The first of those is empty.
	numbers  []int32
	matrices []matrix
}

func (l *layer) at(cell int) *matrix { return &l.matrices[l.numbers[cell]] }

// A readingPlane is a part of one reading's field.
type readingPlane struct {
	transport.Plane
	reading int32
}

// negligible is a share of the largest entry. Smaller ones would only slow the arithmetic.
const negligible = 1e-24

// newLayer regroups planes by cell, and multiplies each reading's values by its weight. It works in bands of cells, which fit the cache.
func newLayer(ctx context.Context, cells int, planes []readingPlane, weights []float64) layer {
	const bandEntries, mostBands = 1 << 17, 256
	slices.SortStableFunc(planes, func(a, b readingPlane) int { return a.Step - b.Step })
	// next counts each cell's entries, and then points to where the next one goes.
	next, count, filled := make([]int, cells+1), 0, 0
	for _, plane := range planes {
		for _, cell := range plane.Cells {
			next[cell+1]++
		}
		count += len(plane.Cells)
	}
	l, edges := layer{numbers: make([]int32, cells)}, []int{0}
	for cell := range cells {
		if next[cell+1] > 0 {
			filled++
			l.numbers[cell] = int32(filled)
		}
		if next[cell+1] += next[cell]; next[cell+1]-next[edges[len(edges)-1]] >= max(bandEntries, count/mostBands) || cell == cells-1 {
			edges = append(edges, cell+1)
		}
	}
	entries, firsts := memory.Room[entry](count), slices.Clone(next)
	l.matrices = make([]matrix, filled+1)
	parallel.For(len(edges)-1, func(_, band int) {
		from, to := edges[band], edges[band+1]
		for p := 0; p < len(planes) && ctx.Err() == nil; p++ {
			plane := &planes[p]
			first, _ := slices.BinarySearch(plane.Cells, int32(from))
			end, _ := slices.BinarySearch(plane.Cells, int32(to))
			e, weight, values := entry{reading: plane.reading, step: int32(plane.Step)}, weights[plane.reading], plane.Values[first:end]
			for k, cell := range plane.Cells[first:end] {
				if value := weight * float64(values[k]); value > negligible {
					e.value = float32(value)
					entries[next[cell]] = e
					next[cell]++
				}
			}
		}
		for cell := from; cell < to; cell++ {
			if m := l.at(cell); next[cell] > firsts[cell] {
				m.entries = entries[firsts[cell]:next[cell]]
				m.index()
			}
		}
	})
	return l
}
