package locate

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/spatial/r3"
)

// displacement is the deviation, in cells, of an error in place that all fields share. A field is a mean over each cell,
// and says nothing of what happens within one: this is the deviation of a point that is anywhere in it.
var displacement = 1 / math.Sqrt(12)

// density spreads points over the cells, each as a normal of some deviation that is cut at the grid's edges.
func (s *sensitivities) density(points []point, deviation float64) []float64 {
	density := make([]float64, s.Cells())
	var across, along []float64
	for first := 0; first < len(points); {
		p, copies := points[first], 1
		for first+copies < len(points) && points[first+copies] == p {
			copies++
		}
		first += copies
		var west, south int
		west, across = spread(across[:0], p.column, deviation, len(s.X), s.circles)
		south, along = spread(along[:0], p.row, deviation, len(s.Y), false)
		for j, share := range along {
			share *= float64(copies) / float64(len(points))
			for i, part := range across {
				density[s.cellAt(west+i, south+j)] += share * part
			}
		}
	}
	return density
}

// spread appends the shares of a normal in the cells along one axis, and returns the first of those cells.
func spread(shares []float64, centre, deviation float64, cells int, circles bool) (int, []float64) {
	first, last := int(math.Round(centre-4*deviation)), int(math.Round(centre+4*deviation))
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

// probabilityMap turns draws into a map. Where they are spread too thinly to fill it, they are smoothed for as long
// as that makes each half of them a better guess at the other.
func (s *sensitivities) probabilityMap(points []point) []float64 {
	halves := [2][]point{points[:len(points)/2], points[len(points)/2:]}
	sharp := [2][]float64{s.density(halves[0], displacement), s.density(halves[1], displacement)}
	misfit := func(maps [2][]float64) float64 {
		// This estimates the squared distances from the true map, since the halves' noise is independent.
		return floats.Dot(maps[0], maps[0]) + floats.Dot(maps[1], maps[1]) - 2*(floats.Dot(maps[0], sharp[1])+floats.Dot(maps[1], sharp[0])-floats.Dot(sharp[0], sharp[1]))
	}
	best := sharp
	for deviation := 1.5 * displacement; deviation < float64(max(len(s.X), len(s.Y)))/10; deviation *= 1.5 {
		smoother := [2][]float64{s.density(halves[0], deviation), s.density(halves[1], deviation)}
		// The whole has half the noise of a half, so only a clear gain counts.
		if !(misfit(smoother) < 0.7*misfit(best)) {
			break
		}
		best = smoother
	}
	floats.Add(best[0], best[1])
	floats.Scale(0.5, best[0])
	return best[0]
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

// best returns the geometric median of some points, by Weiszfeld's iteration. A longitude lies within ±180°.
func (s *sensitivities) best(points []point) (x, y float64) {
	places := make([]r3.Vec, len(points))
	for i, p := range points {
		places[i] = s.inSpace(p)
	}
	var median r3.Vec
	for round := range 30 {
		var sum r3.Vec
		weights := 0.0
		for _, place := range places {
			weight := 1.0
			if round > 0 {
				weight = 1 / math.Sqrt(r3.Norm2(r3.Sub(place, median))+1e-30)
			}
			sum, weights = r3.Add(sum, r3.Scale(weight, place)), weights+weight
		}
		median = r3.Scale(1/weights, sum)
	}
	if s.Metres {
		return median.X, median.Y
	}
	return math.Atan2(median.Y, median.X) * 180 / math.Pi, math.Atan2(median.Z, math.Hypot(median.X, median.Y)) * 180 / math.Pi
}

func pointsOf(particles []particle, source int) []point {
	points := make([]point, len(particles))
	for i := range particles {
		points[i] = particles[i].sources[source].point
	}
	return points
}
