package transport

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/retrodict/retrodict/dataset"
	"github.com/retrodict/retrodict/internal/cell"
)

// tap is one cell's part in a reading.
type tap struct {
	cell   int
	weight float64
}

// addRun samples each release of a run at every reading.
func (s *sampler) addRun(ctx context.Context, run *dataset.Run, path string) error {
	layer, err := s.layerOf(run)
	if err != nil {
		return err
	}
	taps, cells := s.locate(run)
	periods := run.Periods
	if !s.Deposition {
		periods = withoutGaps(periods)
	}
	start, end := periods[0].Start, periods[len(periods)-1].End
	if s.output.Start.IsZero() || start.Before(s.output.Start) {
		s.output.Start = start
	}
	if end.After(s.output.End) {
		s.output.End = end
	}
	shares, before := s.shares(periods), len(s.columns)
	for r, release := range run.Releases {
		if indexOfSpecies(s.offered, release.Species) < 0 {
			s.offered = append(s.offered, release.Species)
		}
		if len(s.Species) > 0 && indexOfSpecies(s.Species, release.Species) < 0 {
			continue
		}
		column := sampledColumn{Release: release, path: path, values: make([]float64, len(taps)), final: make([]float64, len(taps)), runEnd: end}
		amount := cmp.Or(release.Amount, s.Released, 1)
		for p, period := range periods {
			isLast := p == len(periods)-1
			if !isLast && (len(shares[p]) == 0 || period.End.Before(release.Start)) {
				continue
			}
			field, err := run.Field(ctx, r, p, layer, cells)
			if err != nil {
				return err
			}
			if slices.ContainsFunc(field, func(v float64) bool { return math.IsNaN(v) || math.IsInf(v, 0) }) {
				return fmt.Errorf("the field that ends at %s has no value at some stations; check that the run finished", cell.Stamp(period.End))
			}
			valueAt := func(reading int) (sum float64) {
				for _, t := range taps[reading] {
					sum += t.weight * field[t.cell]
				}
				return sum / amount
			}
			for _, part := range shares[p] {
				column.values[part.reading] += part.weight * valueAt(part.reading)
			}
			for i := 0; isLast && i < len(taps); i++ {
				column.final[i] = valueAt(i)
			}
		}
		k := slices.IndexFunc(s.columns[before:], func(c sampledColumn) bool { return c.Species == release.Species && c.Period == release.Period })
		if k < 0 {
			s.columns = append(s.columns, column)
			continue
		}
		// Points that share a period count as one release.
		sum := &s.columns[before+k]
		share := amount / (sum.Amount + amount)
		for i := range sum.values {
			sum.values[i] += share * (column.values[i] - sum.values[i])
			sum.final[i] += share * (column.final[i] - sum.final[i])
		}
		sum.Amount += amount
	}
	return nil
}

func (s *sampler) layerOf(run *dataset.Run) (int, error) {
	switch {
	case s.Deposition && !run.HasDeposition:
		return 0, errors.New("the run has no deposition; sample the air, or run it again with deposition")
	case s.Deposition:
		return dataset.Ground, nil
	case len(run.Tops) == 0:
		return 0, errors.New("the run has only deposition; ask for that with --deposition")
	}
	layer := slices.IndexFunc(run.Tops, func(top float64) bool { return s.Height <= top })
	if layer < 0 {
		return 0, fmt.Errorf("%v m is above the run's layers, whose tops are at %v m; choose a lower height", s.Height, run.Tops)
	}
	return layer, nil
}

// locate returns the cells that are needed, and the taps of each reading, which count among those cells.
func (s *sampler) locate(run *dataset.Run) (taps [][]tap, cells []int) {
	taps = make([][]tap, len(s.dropped))
	for i := range taps {
		if s.dropped[i] != "" {
			continue
		}
		// Longitudes are counted east from the grid's western edge, whichever side of the date line that lies on.
		west := run.Lon.First - run.Lon.Step/2
		east := math.Mod(math.Mod(s.at.Lon[i]-west, 360)+360, 360)
		circles := (float64(run.Lon.Count)+0.01)*run.Lon.Step >= 360
		for _, y := range s.neighbours((s.at.Lat[i]-run.Lat.First)/run.Lat.Step, run.Lat.Count, false) {
			for _, x := range s.neighbours(east/run.Lon.Step-0.5, run.Lon.Count, circles) {
				taps[i] = append(taps[i], tap{y.cell*run.Lon.Count + x.cell, y.weight * x.weight})
				cells = append(cells, y.cell*run.Lon.Count+x.cell)
			}
		}
		if taps[i] == nil {
			s.dropped[i] = "off_grid"
		}
	}
	slices.Sort(cells)
	cells = slices.Compact(cells)
	for _, some := range taps {
		for k := range some {
			some[k].cell, _ = slices.BinarySearch(cells, some[k].cell)
		}
	}
	return taps, cells
}

// neighbours returns the cells along one axis for a position that is 0 at the first centre, or none off the grid.
func (s *sampler) neighbours(position float64, count int, circles bool) []tap {
	if !circles && !(position >= -0.5 && position <= float64(count)-0.5) {
		return nil
	}
	inside := func(index float64) int {
		if circles {
			return (int(index) + count) % count
		}
		return min(max(int(index), 0), count-1)
	}
	if !s.Interpolate {
		return []tap{{inside(math.Floor(position + 0.5)), 1}}
	}
	below := math.Floor(position)
	return []tap{{inside(below), 1 - (position - below)}, {inside(below + 1), position - below}}
}

// withoutGaps lets snapshots, and means over less than the output step, stand for the time nearest to them.
func withoutGaps(periods []dataset.Period) []dataset.Period {
	filled := slices.Clone(periods)
	for p := 1; p < len(filled); p++ {
		middle := periods[p-1].End.Add(periods[p].Start.Sub(periods[p-1].End) / 2)
		filled[p-1].End, filled[p].Start = middle, middle
	}
	return filled
}

// share is one output period's part in a reading.
type share struct {
	reading int
	weight  float64
}

// shares lists the readings that each period enters. Air is averaged over a sample; deposition adds up over it,
// or until it, if it is an instant.
func (s *sampler) shares(periods []dataset.Period) [][]share {
	shares := make([][]share, len(periods))
	for i, dropped := range s.dropped {
		if dropped != "" {
			continue
		}
		sample := dataset.Period{Start: s.at.Start[i], End: s.at.End[i]}
		if sample.Start.Equal(sample.End) && s.Deposition {
			sample.Start = periods[0].Start.Add(-time.Nanosecond)
		} else if sample.End.Equal(periods[0].Start) && sample.Start.Equal(sample.End) {
			shares[0] = append(shares[0], share{i, 1})
		}
		first, _ := slices.BinarySearchFunc(periods, sample.Start, func(p dataset.Period, t time.Time) int { return p.End.Compare(t) })
		for p := first; p < len(periods) && !periods[p].Start.After(sample.End); p++ {
			weight := shareIn(sample, periods[p])
			if s.Deposition {
				weight = shareIn(periods[p], sample)
			}
			if weight > 0 {
				shares[p] = append(shares[p], share{i, weight})
			}
		}
	}
	return shares
}
