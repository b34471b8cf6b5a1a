package flux

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/retrodict/retrodict/dataset"
	"github.com/retrodict/retrodict/internal/kernel/dense"
	"github.com/retrodict/retrodict/internal/order"
	"github.com/retrodict/retrodict/internal/parallel"
)

const (
	// A reading's error is conditioned on those of so many earlier ones at its own place, and of as many elsewhere (Vecchia, 1988).
	neighboursOfEach = 3
	linkSize         = 2*neighboursOfEach + 1
	// searched is how far back the others are looked for.
	searched = 256
)

// link is one row of the inverse factor of the errors' correlation: a reading's neighbours and, last, the reading itself.
type link struct {
	count    int
	readings [linkSize]int
	weights  [linkSize]float64
}

// sharedErrors correlates readings of one kind by share·exp(−hours/duration − kilometres/distance).
type sharedErrors struct {
	links []link
	hours []float64
	place []int
	// ordinary is the share of each reading's deviation that is not there for its being an outlier, and so can be shared.
	ordinary []float64
	measured []bool // bounds share no errors
	// position is on a sphere of the earth's radius. It is NaN where unknown: such places share no errors with others.
	position [][3]float64
	// parameters are the share's log odds and the logarithms of the duration and the distance, and typical their prior means.
	parameters, typical [3]float64
	linked              bool
}

func newSharedErrors(d dataset.Details, kindOf []int, side []float64) *sharedErrors {
	count := len(kindOf)
	s := &sharedErrors{links: make([]link, count), hours: make([]float64, count), ordinary: make([]float64, count), position: make([][3]float64, count)}
	var places int
	s.place, places = d.Places(count)
	timed := hoursOf(d, s.hours)
	var sequence []int
	for i := range count {
		s.links[i], s.position[i] = link{count: 1, readings: [linkSize]int{i}}, [3]float64{math.NaN()}
		if d.Lon != nil && d.Lat != nil {
			sinLon, cosLon := math.Sincos(d.Lon[i] * math.Pi / 180)
			sinLat, cosLat := math.Sincos(d.Lat[i] * math.Pi / 180)
			s.position[i] = [3]float64{earthRadius * cosLat * cosLon, earthRadius * cosLat * sinLon, earthRadius * sinLat}
		}
		if s.measured = append(s.measured, side[i] == 0); side[i] == 0 && (timed || places > 1) {
			sequence = append(sequence, i)
		}
	}
	slices.SortStableFunc(sequence, func(i, j int) int {
		return cmp.Or(cmp.Compare(kindOf[i], kindOf[j]), cmp.Compare(s.hours[i], s.hours[j]), slices.Compare(s.position[i][:], s.position[j][:]))
	})
	const typicalHours = 3 // of the errors of a boundary layer
	s.typical = [3]float64{-1, math.Log(typicalHours), math.Log(s.spacing(sequence))}
	s.parameters = s.typical
	for from, to := 0, 0; from < len(sequence); from = to {
		for to < len(sequence) && kindOf[sequence[to]] == kindOf[sequence[from]] {
			to++
		}
		s.link(sequence[from:to], places)
	}
	return s
}

// hoursOf sets the middle of each reading's period, and reports whether all have one. If not, it sets none.
func hoursOf(d dataset.Details, hours []float64) bool {
	if len(d.Start) == 0 || slices.ContainsFunc(d.Start, time.Time.IsZero) {
		return false
	}
	first := slices.MinFunc(d.Start, time.Time.Compare)
	for i, start := range d.Start {
		if hours[i] = start.Sub(first).Hours(); d.End != nil && !d.End[i].IsZero() {
			hours[i] += d.End[i].Sub(start).Hours() / 2
		}
	}
	return true
}

// spacing returns the median distance between places that follow each other, or 1 without any.
func (s *sharedErrors) spacing(sequence []int) float64 {
	var distances []float64
	for k := 1; k < len(sequence); k++ {
		if d := s.distance(sequence[k-1], sequence[k]); d > 0 && !math.IsInf(d, 1) {
			distances = append(distances, d)
		}
	}
	if len(distances) == 0 {
		return 1
	}
	return order.Quantile(distances, 0.5)
}

func (s *sharedErrors) distance(i, j int) float64 {
	if s.place[i] == s.place[j] {
		return 0
	}
	a, b := &s.position[i], &s.position[j]
	if d := math.Sqrt(square(a[0]-b[0]) + square(a[1]-b[1]) + square(a[2]-b[2])); !math.IsNaN(d) {
		return d
	}
	return math.Inf(1)
}

// rates returns how quickly the correlation falls, for each hour and each kilometre.
func (s *sharedErrors) rates() (hourly, spatial float64) {
	return math.Exp(-s.parameters[1]), math.Exp(-s.parameters[2])
}

func (s *sharedErrors) share() float64 {
	const most = 0.95 // an error that all readings share in full could not be told from flux
	return most / (1 + math.Exp(-s.parameters[0]))
}

// link finds the neighbours of readings of one kind, which come in the order of their times.
func (s *sharedErrors) link(sequence []int, places int) {
	type neighbour struct {
		reading int
		apart   float64
	}
	earlier := make([][]int, places)
	hourly, spatial := s.rates()
	for k, i := range sequence {
		own := earlier[s.place[i]]
		earlier[s.place[i]] = append(own, i)
		own = own[max(0, len(own)-neighboursOfEach):]
		var others []neighbour
		room := linkSize - 1 - len(own)
		for _, j := range slices.Backward(sequence[max(0, k-searched):k]) {
			apart := hourly*(s.hours[i]-s.hours[j]) + spatial*s.distance(i, j)
			if s.place[j] == s.place[i] || math.IsInf(apart, 1) || len(others) == room && apart >= others[room-1].apart {
				continue
			}
			at, _ := slices.BinarySearchFunc(others, apart, func(n neighbour, apart float64) int { return cmp.Compare(n.apart, apart) })
			others = slices.Insert(others[:min(len(others), room-1)], at, neighbour{j, apart})
		}
		l := &s.links[i]
		l.count = copy(l.readings[:], own)
		for _, n := range append(others, neighbour{reading: i}) {
			l.readings[l.count] = n.reading
			l.count++
		}
		s.linked = s.linked || l.count > 1
	}
}

// factor sets the links' weights from the parameters.
func (s *sharedErrors) factor() {
	share := s.share()
	hourly, spatial := s.rates()
	parallel.Ranges(len(s.links), 512, func(_, from, to int) {
		var lower [linkSize][linkSize]float64
		for i := from; i < to; i++ {
			l := &s.links[i]
			for a, first := range l.readings[:l.count] {
				rest := 1.0
				for b, second := range l.readings[:a] {
					apart := hourly*math.Abs(s.hours[first]-s.hours[second]) + spatial*s.distance(first, second)
					v := share * s.ordinary[first] * s.ordinary[second] * quickExp(-apart)
					for c := range b {
						v -= lower[a][c] * lower[b][c]
					}
					lower[a][b] = v / lower[b][b]
					rest -= square(lower[a][b])
				}
				lower[a][a] = math.Sqrt(rest)
			}
			// The weights are the last row of the inverse.
			l.weights = [linkSize]float64{}
			l.weights[l.count-1] = 1
			for a := l.count - 1; a >= 0; a-- {
				l.weights[a] /= lower[a][a]
				for b := range a {
					l.weights[b] -= lower[a][b] * l.weights[a]
				}
			}
		}
	})
}

// learn takes draws of the errors, in deviations, with a row for each reading.
func (s *sharedErrors) learn(residuals dense.Matrix) {
	const spread = 1.5 // of each parameter's prior
	if !s.linked {
		return
	}
	white := make([]float64, residuals.Cols)
	descend(s.parameters[:], func() (cost float64) {
		s.factor()
		squares, count := 0.0, 0.0
		for i := range s.links {
			l := &s.links[i]
			clear(white)
			for k, j := range l.readings[:l.count] {
				dense.Axpy(white, l.weights[k], residuals.Row(j))
			}
			if s.measured[i] {
				squares, count, cost = squares+dense.Dot(white, white), count+1, cost-math.Log(l.weights[l.count-1])
			}
		}
		// The errors' size is left free. If it were not, one that is set too large would pass for correlation.
		cost += count / 2 * math.Log(squares)
		for k, v := range s.parameters {
			cost += square((v-s.typical[k])/spread) / 2
		}
		return cost
	})
}
