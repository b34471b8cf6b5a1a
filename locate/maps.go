package locate

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/spatial/r3"

	"github.com/retrodict/retrodict/internal/kernel/dense"
)

// probabilityMap spreads each draw over the cells by the errors in place that no reading shows, as a normal that is cut at the grid's edges.
// Draws come in chains of the given length.
func (m *model) probabilityMap(points []point, chainLength int) []float64 {
	s, drifts := m.sensitivities, map[int]point{}
	probability, deviations := make([]float64, s.Cells()), s.bandwidths(points, chainLength)
	var across, along []float64
	for first := 0; first < len(points); {
		p, copies := points[first], 1
		for first+copies < len(points) && points[first+copies] == p {
			copies++
		}
		var west, south int
		cell := s.cellOf(p)
		if _, known := drifts[cell]; !known {
			drifts[cell] = m.drift(cell)
		}
		// Multiples of the golden ratio cover the range of the winds' error evenly.
		blur := displacement(drifts[cell], deviations[first], math.Mod(float64(first)*math.Phi, 1))
		west, across = spread(across[:0], p.column, blur.column, len(s.X), s.circles)
		south, along = spread(along[:0], p.row, blur.row, len(s.Y), false)
		for j, share := range along {
			share *= float64(copies) / float64(len(points))
			// A row that circles the Earth goes on at its start.
			for rest, column := across, s.cellAt(west, 0); len(rest) > 0; column = 0 {
				count := min(len(rest), len(s.X)-column)
				dense.Axpy(probability[s.cellAt(column, south+j):][:count], share, rest[:count])
				rest = rest[count:]
			}
		}
		first += copies
	}
	return probability
}

// bandwidths returns each draw's deviation. Where draws lie too thinly to fill the map, a region would be specks that
// hold those draws and no others. So each is spread over the smallest square, of 1, 2, 4... cells, that several chains visit.
func (s *sensitivities) bandwidths(points []point, chainLength int) []float64 {
	const enoughChains = 8
	type visits struct{ chains, last int }
	deviations := make([]float64, len(points))
	for side, open := 1, true; open; side *= 2 {
		squareOf := func(p point) [2]int { return [2]int{int(p.column+0.5) / side, int(p.row+0.5) / side} }
		squares := map[[2]int]visits{}
		for i, p := range points {
			if v, chain := squares[squareOf(p)], 1+i/chainLength; v.last != chain {
				squares[squareOf(p)] = visits{v.chains + 1, chain}
			}
		}
		open = false
		for i, p := range points {
			if deviations[i] == 0 && (squares[squareOf(p)].chains >= enoughChains || 16*side > max(len(s.X), len(s.Y))) {
				deviations[i] = withinCell + float64(side-1)/2
			}
			open = open || deviations[i] == 0
		}
	}
	return deviations
}

// spread appends the shares of a normal in the cells along one axis, and returns the first of those cells.
func spread(shares []float64, centre, deviation float64, cells int, circles bool) (int, []float64) {
	first, last := int(math.Round(centre-3.5*deviation)), int(math.Round(centre+3.5*deviation))
	if !circles {
		first, last = max(first, 0), min(last, cells-1)
	}
	below := func(cell int) float64 { return math.Erf((float64(cell) - 0.5 - centre) / deviation / math.Sqrt2) }
	for cell, before := first, below(first); cell <= last; cell++ {
		upTo := below(cell + 1)
		shares, before = append(shares, upTo-before), upTo
	}
	floats.Scale(1/floats.Sum(shares), shares)
	return first, shares
}

func (s *sensitivities) region(probability []float64, level float64) (r Region) {
	var cells []int
	for cell, p := range probability {
		if p > 0 {
			cells = append(cells, cell)
		}
	}
	slices.SortStableFunc(cells, func(a, b int) int { return cmp.Compare(probability[b], probability[a]) })
	for held := 0.0; held < level && len(r.Cells) < len(cells); {
		cell := cells[len(r.Cells)]
		r.Cells, r.Area, held = append(r.Cells, cell), r.Area+s.Area(cell), held+probability[cell]
	}
	return r
}

// inSpace places a point on the unit sphere, or in the plane, where neither the date line nor a pole is special.
func (s *sensitivities) inSpace(p point) r3.Vec {
	west, east, south, north := s.Bounds(s.cellOf(p))
	within := func(v float64) float64 { return v + 0.5 - math.Floor(v+0.5) }
	x, y := west+(east-west)*within(p.column), south+(north-south)*within(p.row)
	if s.Metres {
		return r3.Vec{X: x, Y: y}
	}
	sinLon, cosLon := math.Sincos(x * math.Pi / 180)
	sinLat, cosLat := math.Sincos(y * math.Pi / 180)
	return r3.Vec{X: cosLat * cosLon, Y: cosLat * sinLon, Z: sinLat}
}

// best returns the place with the least mean of distance^1.5 to some points, by Weiszfeld's iteration. The median would
// stake all on the larger of two modes, and the mean would follow a thin far tail. A longitude lies within ±180°.
func (s *sensitivities) best(points []point) (x, y float64) {
	places := make([]r3.Vec, len(points))
	for i, p := range points {
		places[i] = s.inSpace(p)
	}
	var centre r3.Vec
	for round := range 8 {
		var sum r3.Vec
		weights := 0.0
		for _, place := range places {
			weight := 1.0
			if round > 0 {
				weight = math.Pow(r3.Norm2(r3.Sub(place, centre))+1e-30, -0.25)
			}
			sum, weights = r3.Add(sum, r3.Scale(weight, place)), weights+weight
		}
		centre = r3.Scale(1/weights, sum)
	}
	if s.Metres {
		return centre.X, centre.Y
	}
	return math.Atan2(centre.Y, centre.X) * 180 / math.Pi, math.Atan2(centre.Z, math.Hypot(centre.X, centre.Y)) * 180 / math.Pi
}

func pointsOf(particles []particle, source int) []point {
	points := make([]point, len(particles))
	for i := range particles {
		points[i] = particles[i].sources[source].point
	}
	return points
}
