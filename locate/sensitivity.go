package locate

import (
	"context"
	"math"
	"slices"
	"sort"

	"github.com/retrodict/retrodict/internal/parallel"
	"github.com/retrodict/retrodict/transport"
)

// sensitivities are the fields, arranged so that the readings of one place and period are quick to find.
type sensitivities struct {
	transport.Grid
	circles bool
	// members holds the matrices of each member of the ensemble and each layer. A cell's entries are ordered by step.
	members [][]*transport.CellMatrices
	// peaks holds the cell in which each reading's field is largest, which stands in for a station that has no name.
	peaks []int
}

func arrange(ctx context.Context, fields *transport.Fields, rows []int) (*sensitivities, error) {
	s := &sensitivities{Grid: fields.Grid, circles: fields.Circles(), members: make([][]*transport.CellMatrices, fields.Members())}
	for member := range s.members {
		all, used := fields.Member(member), make([]transport.Field, len(rows))
		for i, row := range rows {
			used[i] = all[row]
		}
		if member == 0 && fields.Readings.Station == nil {
			s.peaks = peaksOf(used)
		}
		s.members[member] = make([]*transport.CellMatrices, s.Layers())
		parallel.For(s.Layers(), func(_, layer int) {
			if ctx.Err() == nil {
				s.members[member][layer] = s.ByCell(used, layer)
				s.orderBySteps(s.members[member][layer])
			}
		})
	}
	return s, ctx.Err()
}

func peaksOf(fields []transport.Field) []int {
	peaks := make([]int, len(fields))
	for i, field := range fields {
		var largest float32
		for _, plane := range field {
			for k, value := range plane.Values {
				if value > largest {
					largest, peaks[i] = value, int(plane.Cells[k])
				}
			}
		}
	}
	return peaks
}

// eachEntry passes on a cell's entries, for each member and layer.
func (s *sensitivities) eachEntry(cell int, use func([]transport.Entry)) {
	for _, layers := range s.members {
		for _, matrices := range layers {
			use(matrices.At(cell))
		}
	}
}

// orderBySteps sorts each cell's entries in place, by counting.
func (s *sensitivities) orderBySteps(matrices *transport.CellMatrices) {
	if s.StepCount() == 1 {
		return
	}
	next := make([]int, s.StepCount()+1)
	var copied []transport.Entry
	for cell := range s.Cells() {
		entries := matrices.At(cell)
		if len(entries) < 2 {
			continue
		}
		clear(next)
		for _, e := range entries {
			next[e.Step+1]++
		}
		for step := 1; step < len(next); step++ {
			next[step] += next[step-1]
		}
		copied = append(copied[:0], entries...)
		for _, e := range copied {
			entries[next[e.Step]] = e
			next[e.Step]++
		}
	}
}

// A point is a place on the grid, in cells from the first centre.
type point struct{ column, row float64 }

// inside returns the point, taken round the Earth if the grid circles it, and whether it lies on the grid.
func (s *sensitivities) inside(p point) (point, bool) {
	columns := float64(len(s.X))
	if s.circles {
		p.column -= columns * math.Floor((p.column+0.5)/columns)
	}
	return p, p.column >= -0.5 && p.column < columns-0.5 && p.row >= -0.5 && p.row < float64(len(s.Y))-0.5
}

// cellAt returns the cell of a column and row. Past an edge it is the outermost one.
func (s *sensitivities) cellAt(column, row int) int {
	if s.circles && (column < 0 || column >= len(s.X)) {
		column = (column%len(s.X) + len(s.X)) % len(s.X)
	}
	return min(max(row, 0), len(s.Y)-1)*len(s.X) + min(max(column, 0), len(s.X)-1)
}

func (s *sensitivities) cellOf(p point) int {
	return s.cellAt(int(math.Floor(p.column+0.5)), int(math.Floor(p.row+0.5)))
}

// pointAt returns the point of a position on the grid.
func (s *sensitivities) pointAt(x, y float64) (p point, onGrid bool) {
	cell, onGrid := s.Find(x, y)
	if !onGrid {
		return p, false
	}
	west, east, south, north := s.Bounds(cell)
	centreX, centreY := s.Centre(cell)
	across := x - centreX
	if !s.Metres {
		across = math.Remainder(across, 360)
	}
	const withinCell = 0.499
	offset := func(share float64) float64 { return min(max(share, -withinCell), withinCell) }
	return point{float64(cell%len(s.X)) + offset(across/(east-west)), float64(cell/len(s.X)) + offset((y-centreY)/(north-south))}, true
}

// A signal holds modelled readings, of which most are 0.
type signal struct {
	rows   []int32
	values []float64
}

func (s *signal) reset() { s.rows, s.values = s.rows[:0], s.values[:0] }

// An accumulator adds up signals. It is all 0 between uses.
type accumulator struct {
	sums []float64
	// fresh is 1 for the rows that are not among touched[:count]. Counting with it saves a branch that nothing could predict.
	fresh   []uint8
	touched []int32
	count   int
}

func newAccumulator(readings int) accumulator {
	return accumulator{sums: make([]float64, readings), fresh: slices.Repeat([]uint8{1}, readings), touched: make([]int32, readings+1)}
}

func (a *accumulator) add(row int32, value float64) {
	a.touched[a.count] = row
	a.count += int(a.fresh[row])
	a.fresh[row] = 0
	a.sums[row] += value
}

// addStep adds a multiple of the leading entries that share a step, and returns the others.
func (a *accumulator) addStep(entries []transport.Entry, times float64) []transport.Entry {
	sums, fresh, touched, count := a.sums, a.fresh, a.touched, a.count
	step, k := entries[0].Step, 0
	for ; k < len(entries) && entries[k].Step == step; k++ {
		row := entries[k].Reading
		touched[count] = row
		count += int(fresh[row])
		fresh[row] = 0
		sums[row] += times * float64(entries[k].Value)
	}
	a.count = count
	return entries[k:]
}

// drain moves the sums into dst, but for those that are not above 0.
func (a *accumulator) drain(dst *signal) {
	dst.reset()
	for _, row := range a.touched[:a.count] {
		if a.sums[row] > 0 {
			dst.rows, dst.values = append(dst.rows, row), append(dst.values, a.sums[row])
		}
		a.sums[row], a.fresh[row] = 0, 1
	}
	a.count = 0
}

// addPulse adds the readings of an amount that is released evenly over a pulse, between the four cells around a point.
func (s *sensitivities) addPulse(a *accumulator, matrices *transport.CellMatrices, at point, p pulse, amount float64) {
	from, to := p.within(s.StepCount())
	first, last, rate := int32(from), int32(math.Ceil(to))-1, amount/(to-from)
	column, row := math.Floor(at.column), math.Floor(at.row)
	east, north := at.column-column, at.row-row
	for corner, weight := range [4]float64{(1 - east) * (1 - north), east * (1 - north), (1 - east) * north, east * north} {
		entries := matrices.At(s.cellAt(int(column)+corner&1, int(row)+corner>>1))
		entries = entries[sort.Search(len(entries), func(k int) bool { return entries[k].Step >= first }):]
		for len(entries) > 0 && entries[0].Step <= last {
			step := float64(entries[0].Step)
			entries = a.addStep(entries, weight*rate*(min(to, step+1)-max(from, step)))
		}
	}
}

// seenPart returns the part of a pulse from the first to the last step in which any reading sees the source.
func (s *sensitivities) seenPart(from *source, p pulse) (start, end float64) {
	start, end = p.within(s.StepCount())
	earliest, latest := end, start
	for corner := range 4 {
		for _, layers := range s.members {
			entries := layers[from.layer].At(s.cellAt(int(math.Floor(from.column))+corner&1, int(math.Floor(from.row))+corner>>1))
			before := func(step float64) int {
				return sort.Search(len(entries), func(k int) bool { return float64(entries[k].Step) >= step })
			}
			if entries = entries[before(math.Floor(start)):before(end)]; len(entries) > 0 {
				earliest, latest = min(earliest, float64(entries[0].Step)), max(latest, float64(entries[len(entries)-1].Step+1))
			}
		}
	}
	return max(start, earliest), min(end, latest)
}

// unitSignal sets dst to the readings of one unit released by a source.
func (s *sensitivities) unitSignal(dst *signal, a *accumulator, from *source, weather blend) {
	shares := from.shares()
	for member, layers := range s.members {
		for k, p := range from.pulses[:from.count] {
			s.addPulse(a, layers[from.layer], from.point, p, shares[k]*weather.weight(member, len(s.members)))
		}
	}
	a.drain(dst)
}

// A blend is the true transport, taken to lie between the ensemble's mean and one of its members.
type blend struct {
	member int
	// position runs from 0 to 1. The upper half is the member itself.
	position float64
}

func (b blend) weight(member, members int) float64 {
	share := min(1, 2*b.position)
	weight := (1 - share) / float64(members)
	if member == b.member {
		weight += share
	}
	return weight
}
