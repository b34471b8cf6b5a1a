package locate

import (
	"cmp"
	"slices"

	"gonum.org/v1/gonum/spatial/r3"
)

// orderSources puts the two sources of every particle in the same order. The posterior is the same in either.
func (m *model) orderSources(particles []particle) {
	likeliest := slices.MaxFunc(particles, byLikelihood)
	centres := [2]r3.Vec{m.inSpace(likeliest.sources[0].point), m.inSpace(likeliest.sources[1].point)}
	for range 5 {
		var sums [2]r3.Vec
		for i := range particles {
			s := &particles[i].sources
			a, b := m.inSpace(s[0].point), m.inSpace(s[1].point)
			if r3.Dot(r3.Sub(a, b), r3.Sub(centres[0], centres[1])) < 0 {
				s[0], s[1], a, b = s[1], s[0], b, a
			}
			sums = [2]r3.Vec{r3.Add(sums[0], a), r3.Add(sums[1], b)}
		}
		centres = [2]r3.Vec{r3.Scale(1/float64(len(particles)), sums[0]), r3.Scale(1/float64(len(particles)), sums[1])}
	}
}

// tellApart orders the sources, and returns the mean of their maps and whether they lie in different places.
// Two that do not are one source, whose plume the fields get wrong.
func (m *model) tellApart(particles []particle) (both []float64, apart bool) {
	m.orderSources(particles)
	first, second := m.probabilityMap(pointsOf(particles, 0), finalSweeps), m.probabilityMap(pointsOf(particles, 1), finalSweeps)
	overlap := 0.0
	for cell := range first {
		overlap += min(first[cell], second[cell])
		first[cell] = (first[cell] + second[cell]) / 2
	}
	return first, overlap < 0.25
}

func byLikelihood(a, b particle) int { return cmp.Compare(a.logLikelihood, b.logLikelihood) }
