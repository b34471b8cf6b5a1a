package locate

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/spatial/r3"

	"github.com/retrodict/retrodict/internal/parallel"
	"github.com/retrodict/retrodict/transport"
)

// sensitivities are the fields, arranged so that the readings of one place and period are quick to find.
type sensitivities struct {
	transport.Grid
	circles bool
	// members holds the layers of each member of the ensemble.
	members [][]layer
	// logUnit is the logarithm of the amount that their entries are for, which makes the largest of them 1.
	logUnit float64
	// peaks holds where each reading's field is largest, which is where and when it was taken.
	peaks []peak
}

type peak struct {
	place r3.Vec
	step  int
}

// arrange takes the fields of the given rows, and a weight for each.
func arrange(ctx context.Context, fields *transport.Fields, rows []int, weights []float64) (*sensitivities, error) {
	s := &sensitivities{Grid: fields.Grid, circles: fields.Circles(), members: make([][]layer, fields.Members()), peaks: make([]peak, len(rows))}
	largest := make([]float64, len(rows))
	parallel.For(len(rows), func(_, i int) {
		var most float32
		var cell int32
		for _, field := range fields.Runs[rows[i]] {
			for _, plane := range field {
				for k, value := range plane.Values {
					if value > most {
						most, cell, s.peaks[i].step = value, plane.Cells[k], plane.Step
					}
				}
			}
		}
		largest[i], s.peaks[i].place = weights[i]*float64(most), s.inSpace(s.centreOf(int(cell)))
	})
	s.logUnit = -math.Log(slices.Max(largest))
	weights = floats.ScaleTo(make([]float64, len(rows)), 1/slices.Max(largest), weights)
	for member := range s.members {
		planes, all := make([][]readingPlane, s.Layers()), fields.Member(member)
		for i, row := range rows {
			for _, plane := range all[row] {
				planes[plane.Layer] = append(planes[plane.Layer], readingPlane{plane, int32(i)})
			}
		}
		s.members[member] = make([]layer, s.Layers())
		parallel.For(s.Layers(), func(_, k int) { s.members[member][k] = newLayer(ctx, s.Cells(), planes[k], weights) })
	}
	return s, ctx.Err()
}

// eachEntry passes on a cell's entries, for each member and layer.
func (s *sensitivities) eachEntry(cell int, use func([]entry)) {
	for _, layers := range s.members {
		for k := range layers {
			use(layers[k].at(cell).entries)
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

func (s *sensitivities) centreOf(cell int) point {
	return point{float64(cell % len(s.X)), float64(cell / len(s.X))}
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
	const edge = 0.499
	offset := func(share float64) float64 { return min(max(share, -edge), edge) }
	return point{float64(cell%len(s.X)) + offset(across/(east-west)), float64(cell/len(s.X)) + offset((y-centreY)/(north-south))}, true
}

// corners returns the four cells around a point, and their bilinear weights.
func (s *sensitivities) corners(at point) (cells [4]int, weights [4]float32) {
	column, row := math.Floor(at.column), math.Floor(at.row)
	for corner := range cells {
		cells[corner] = s.cellAt(int(column)+corner&1, int(row)+corner>>1)
	}
	east, north := float32(at.column-column), float32(at.row-row)
	return cells, [4]float32{(1 - east) * (1 - north), east * (1 - north), (1 - east) * north, east * north}
}

// seenPart returns the part of a pulse from the first to the last step in which any reading sees the source.
func (s *sensitivities) seenPart(from *source, p pulse) (start, end float64) {
	start, end = p.within(s.StepCount())
	first, last := int32(start), int32(math.Ceil(end))-1
	earliest, latest := last+1, first-1
	cells, _ := s.corners(from.point)
	for _, cell := range cells {
		for _, layers := range s.members {
			if entries := layers[from.layer].at(cell).during(first, last); len(entries) > 0 {
				earliest, latest = min(earliest, entries[0].step), max(latest, entries[len(entries)-1].step)
			}
		}
	}
	return max(start, float64(earliest)), min(end, float64(latest+1))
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
