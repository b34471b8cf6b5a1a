package locate

import (
	"math"
	"slices"
)

// hiddenError is the variance of the transport error over what the residuals show of it. The rest looks like a source
// somewhere else, so no fit can reveal it.
const hiddenError = 1.4

// neighbourhoods returns ways to group readings that may share an error: those of one place, and runs of them in time.
func (m *model) neighbourhoods() (groupings [][]int) {
	r := m.readings
	type place struct {
		cell int
		name string
	}
	var members [][]int
	numbers, byPlace := map[place]int{}, make([]int, r.count())
	for i := range byPlace {
		var at place
		onGrid := false
		if !m.Metres && r.Lon != nil && r.Lat != nil {
			at.cell, onGrid = m.Find(r.Lon[i], r.Lat[i])
		}
		if !onGrid && r.Station != nil {
			at = place{-1, r.Station[i]}
		} else if !onGrid {
			at.cell = m.peaks[i]
		}
		if _, known := numbers[at]; !known {
			numbers[at], members = len(members), append(members, nil)
		}
		byPlace[i], members[numbers[at]] = numbers[at], append(members[numbers[at]], i)
	}
	// With few places, the fitted amount takes up what all of a place's readings share. Runs of √n of them still show it.
	byRun, runs := make([]int, r.count()), 0
	for _, rows := range members {
		if r.Start != nil {
			slices.SortStableFunc(rows, func(i, j int) int { return r.Start[i].Compare(r.Start[j]) })
		}
		for run := range slices.Chunk(rows, int(math.Ceil(math.Sqrt(float64(len(rows)))))) {
			for _, i := range run {
				byRun[i] = runs
			}
			runs++
		}
	}
	return [][]int{byPlace, byRun}
}

// power returns what the likelihood is raised to, since it takes the readings as independent and they are not.
// The design effect behind it is the variance of the readings' summed scores, by groups, over that by single readings.
func (s *sampler) power() float64 {
	const tried = 32
	c, particles, groupings := s.newChain(s.hypothesis), s.last().particles, s.neighbourhoods()
	alone, together, sums := 0.0, make([]float64, len(groupings)), make([]float64, s.readings.count())
	for n := range tried {
		c.start(particles[n*len(particles)/tried])
		for g, groupOf := range groupings {
			clear(sums)
			for k, row := range c.total.rows {
				score := c.fit.score(row, c.total.values[k])
				sums[groupOf[row]] += score
				alone += score * score / float64(len(groupings))
			}
			for _, sum := range sums {
				together[g] += sum * sum
			}
		}
	}
	if most := slices.Max(together); most > alone {
		return alone / most / hiddenError
	}
	return 1 / hiddenError
}
