package locate

import (
	"context"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/retrodict/retrodict/internal/errormodel/quasi"
	"github.com/retrodict/retrodict/internal/nearest"
)

// mostIndependent is what any number of detections are worth, since more of them do not make the transport model right.
const mostIndependent = 40

// likelihoodPower gives the coarsened posterior of Miller and Dunson (2019).
func likelihoodPower(detections int) float64 {
	return mostIndependent / (mostIndependent + float64(detections))
}

// learnSharedErrors finds how the errors are correlated, from what even two sources leave unexplained.
// A source that was left out would look like a shared error.
func (m *model) learnSharedErrors(ctx context.Context) error {
	const tried = 16
	s := m.newSampler(hypothesis{sources: mostSources}, effort{16, 4}, 0, streamOfErrors)
	if err := s.raise(ctx); err != nil || s.particles == nil {
		return err
	}
	c, particles := m.newChain(s.hypothesis), s.particles
	draws := make([]quasi.Misfit, tried)
	for n := range draws {
		c.start(particles[n*len(particles)/tried])
		draws[n] = c.fit.Misfit(c.total)
	}
	m.readings.Correlate(m.network(), draws)
	return nil
}

// network returns the readings' places and times. Where the table lacks them, the fields' peaks stand in, averaged over each station.
func (m *model) network() []nearest.Point {
	d := new(m.given.Details.Select(m.readings.Order))
	sums, counts := map[string]r3.Vec{}, map[string]float64{}
	for i, name := range d.Station {
		sums[name], counts[name] = r3.Add(sums[name], m.peaks[i].place), counts[name]+1
	}
	points, located, timed := make([]nearest.Point, len(m.peaks)), nearest.Located(*d) && !m.Metres, nearest.Timed(*d)
	for i := range points {
		p := &points[i]
		if *p = nearest.Place(d, i); !located {
			at := m.peaks[i].place
			if d.Station != nil {
				at = r3.Scale(1/counts[d.Station[i]], sums[d.Station[i]])
			}
			p[0], p[1], p[2] = at.X, at.Y, at.Z
		}
		if !timed {
			p[nearest.Time] = float64(m.peaks[i].step)
		}
	}
	return points
}
