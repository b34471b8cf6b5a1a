package locate

import (
	"math"
	"math/rand/v2"
	"slices"
	"sort"

	"github.com/retrodict/retrodict/internal/errormodel/quasi"
)

const (
	mostSources = 2
	mostPulses  = 4
	// repeatOdds are the odds of one more pulse.
	repeatOdds = 0.25
	// shortestPulse is in steps. A shorter one would look the same.
	shortestPulse = 0.5
)

var strengths = quasi.Prior{Width: quasi.AmountDeviation}

// A pulse is a release at an even rate. Its times are in steps from the start of the runs.
type pulse struct {
	middle, logLength float64
	// logSize sets its part of the source's amount.
	logSize float64
}

// within returns the part of the pulse that the runs cover.
func (p pulse) within(steps int) (from, to float64) {
	if steps == 1 {
		return 0, 1
	}
	half := math.Exp(p.logLength) / 2
	return max(0, p.middle-half), min(float64(steps), p.middle+half)
}

// A source is a release from one place and layer.
type source struct {
	point
	layer  int
	count  int
	pulses [mostPulses]pulse
	// strength is the logarithm of the sum of its modelled readings over that of the measured ones. A source that
	// is moved keeps its strength and not its amount, so it goes on fitting the readings' size.
	strength float64
	// logReach is the strength that one unit released would have. It follows from the rest.
	logReach float64
}

func (s *source) logAmount() float64 { return s.strength - s.logReach }

// shares returns each pulse's part of the amount.
func (s *source) shares() (shares [mostPulses]float64) {
	if s.count == 1 {
		return [mostPulses]float64{1}
	}
	sum := 0.0
	for k, p := range s.pulses[:s.count] {
		shares[k] = math.Exp(p.logSize)
		sum += shares[k]
	}
	for k := range shares {
		shares[k] /= sum
	}
	return shares
}

// places is the prior of a source's place: even by area, over the cells from which something may reach a detection.
type places struct {
	cells []int
	// upTo holds the area of each of the cells and those before it.
	upTo []float64
	// logArea has an entry for every cell of the grid, which is −∞ outside cells.
	logArea []float64
	// share is their part of the grid's area.
	share float64
	// regard is the share of the detections that each cell reaches, and firstStep the earliest step that any detection sees.
	regard    []float64
	firstStep int
}

func newPlaces(s *sensitivities, r *quasi.Readings) places {
	p := places{logArea: make([]float64, s.Cells()), regard: make([]float64, s.Cells()), firstStep: s.StepCount() - 1}
	countedIn := slices.Repeat([]int{-1}, len(r.Order))
	for cell := range p.regard {
		reached := 0
		s.eachEntry(cell, func(entries []entry) {
			for _, e := range entries {
				if r.Detected[e.reading] {
					if p.firstStep = min(p.firstStep, int(e.step)); countedIn[e.reading] != cell {
						countedIn[e.reading], reached = cell, reached+1
					}
				}
			}
		})
		p.regard[cell] = float64(reached) / float64(r.Detections)
	}
	var inside, all float64
	for cell := range p.regard {
		area := s.Area(cell)
		p.logArea[cell], all = math.Inf(-1), all+area
		// A source between centres takes something from the neighbours.
		for k := range 9 {
			if p.regard[s.cellAt(cell%len(s.X)+k%3-1, cell/len(s.X)+k/3-1)] > 0 {
				inside += area
				p.cells, p.upTo, p.logArea[cell] = append(p.cells, cell), append(p.upTo, inside), math.Log(area)
				break
			}
		}
	}
	p.share = inside / all
	return p
}

func (m *model) drawPoint(rng *rand.Rand) point {
	cell := m.places.cells[sort.SearchFloat64s(m.places.upTo, rng.Float64()*m.places.upTo[len(m.places.upTo)-1])]
	centre := m.centreOf(cell)
	return point{centre.column + rng.Float64() - 0.5, centre.row + rng.Float64() - 0.5}
}

// drawLayer puts half of all sources at the ground, and the other half in any layer.
func (m *model) drawLayer(rng *rand.Rand) int {
	return max(0, rng.IntN(2*m.Layers())-m.Layers())
}

// logLengths returns the range of a pulse's length. The longest covers the runs from any middle.
func (m *model) logLengths() (shortest, longest float64) {
	return math.Log(shortestPulse), math.Log(2 * float64(m.StepCount()))
}

func (m *model) drawPulse(rng *rand.Rand) pulse {
	shortest, longest := m.logLengths()
	return pulse{rng.Float64() * float64(m.StepCount()), shortest + rng.Float64()*(longest-shortest), rng.NormFloat64()}
}

func (m *model) drawSource(rng *rand.Rand) source {
	s := source{point: m.drawPoint(rng), layer: m.drawLayer(rng), count: 1, strength: strengths.Draw(rng)}
	for m.StepCount() > 1 && rng.Float64() < repeatOdds {
		s.count = s.count%mostPulses + 1
	}
	for k := range s.count {
		s.pulses[k] = m.drawPulse(rng)
	}
	return s
}

// logPrior is the density of a source's place, strength and times, up to a constant. It leaves out the layer, and the
// number and sizes of the pulses, which are always proposed from their own prior.
func (m *model) logPrior(s *source) float64 {
	shortest, longest := m.logLengths()
	for _, p := range s.pulses[:s.count] {
		if p.middle < 0 || p.middle > float64(m.StepCount()) || p.logLength < shortest || p.logLength > longest {
			return math.Inf(-1)
		}
	}
	return m.places.logArea[m.cellOf(s.point)] + strengths.LogDensity(s.strength)
}
