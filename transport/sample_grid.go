package transport

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/retrodict/retrodict/dataset"
	"github.com/retrodict/retrodict/internal/cell"
	"github.com/retrodict/retrodict/internal/match"
)

// GridRows asks for rows without readings on a regular grid, so that their forecast is a map.
type GridRows struct {
	// Spacing is in degrees. 0 takes the cells of the first run.
	Spacing float64
	// Box holds the western, southern, eastern and northern edge in degrees, or is nil for all that the runs cover.
	Box []float64
	// Periods are those of the rows. By default there is one, from the last reading's end to that of the runs, or else
	// the runs' last period; for the ground it is the instant at which the runs end.
	Periods []dataset.Period
	// Medium is "air", "ground" or "dose", by default the first reading's. The rows take the species and the units of such readings.
	Medium string
}

func (s *sampler) addGridRows() error {
	if s.Grid == nil {
		return nil
	}
	lons, lats, err := s.gridPoints()
	if err != nil {
		return err
	}
	kinds, medium, err := s.gridKinds()
	if err != nil {
		return err
	}
	periods := s.gridPeriods(medium)
	for _, p := range periods {
		if p.Length() < 0 || p.End.Before(s.output.Start) || medium != dataset.Deposit && s.lateShare(p) > 0.5 {
			return fmt.Errorf("the grid's period, %s to %s, does not lie in the runs' output, %s to %s",
				cell.Stamp(p.Start), cell.Stamp(p.End), cell.Stamp(s.output.Start), cell.Stamp(s.output.End))
		}
	}
	if count := len(periods) * len(kinds) * len(lons) * len(lats); count > dataset.MaxSparseSide {
		return dataset.TooLarge("the grid would have %d rows, past the limit of %d; take a wider spacing, a smaller box or fewer periods", count, dataset.MaxSparseSide)
	}
	var points dataset.Details
	for _, lat := range lats {
		points.Lon, points.Lat = append(points.Lon, lons...), append(points.Lat, slices.Repeat([]float64{lat}, len(lons))...)
	}
	at, count := labelsOf(s.at), len(points.Lon)
	names := match.StationsByPosition(points)
	at.Details = at.Select(everyRow(len(at.Start))).Details // the caller's slices must not grow
	for _, kind := range kinds {
		for _, p := range periods {
			at.Station, at.Kind = extended(at.Station, names), extended(at.Kind, slices.Repeat([]dataset.Kind{kind}, count))
			at.Lon, at.Lat, at.Height = extended(at.Lon, points.Lon), extended(at.Lat, points.Lat), extended(at.Height, slices.Repeat([]float64{math.NaN()}, count))
			at.Start, at.End = extended(at.Start, slices.Repeat([]time.Time{p.Start}, count)), extended(at.End, slices.Repeat([]time.Time{p.End}, count))
		}
	}
	if s.at.Line != nil {
		at.Line = slices.Concat(s.at.Line, make([]int, len(at.Lon)-len(s.at.Line)))
	}
	s.at = at
	return nil
}

// extended lengthens a detail that the readings have.
func extended[T any](detail, more []T) []T {
	if detail == nil {
		return nil
	}
	return append(detail, more...)
}

// gridPoints returns the longitudes and latitudes that all runs cover. They are whole multiples of the spacing.
func (s *sampler) gridPoints() (lons, lats []float64, err error) {
	grid, box, spacing := gridOf(s.runs[0].Mesh), s.Grid.Box, s.Grid.Spacing
	west, _, south, _ := grid.Bounds(0)
	_, east, _, north := grid.Bounds(grid.Cells() - 1)
	if box == nil {
		box = []float64{west, south, east, north}
	}
	if len(box) != 4 || !(box[1] <= box[3] && max(math.Abs(box[0]), math.Abs(box[2])) <= 720 && max(-box[1], box[3]) <= 90 && spacing >= 0 && spacing <= 90) {
		return nil, nil, errors.New("a grid needs a spacing of 0 to 90 degrees, and a box of west, south, east and north")
	}
	west, east = box[0], box[2]+360*max(0, math.Ceil((box[0]-box[2])/360))
	east = min(east, west+360-1e-4)
	for _, lon := range grid.X {
		lons = append(lons, tidy(lon+360*math.Ceil((west-lon)/360)))
	}
	slices.Sort(lons)
	lats = grid.Y
	if spacing > 0 {
		if count := ((east-west)/spacing + 1) * ((box[3]-box[1])/spacing + 1); count > dataset.MaxSparseSide {
			return nil, nil, dataset.TooLarge("the grid would have %.3g points, past the limit of %d; take a wider spacing or a smaller box", count, dataset.MaxSparseSide)
		}
		multiples := func(from, to float64) (values []float64) {
			for k := math.Ceil(from/spacing - 1e-9); k <= to/spacing+1e-9; k++ {
				values = append(values, tidy(k*spacing))
			}
			return values
		}
		lons, lats = multiples(west, east), multiples(box[1], box[3])
	}
	lons = slices.DeleteFunc(lons, func(lon float64) bool { return lon > east+1e-9 })
	lats = slices.DeleteFunc(lats, func(lat float64) bool { return lat < box[1]-1e-9 || lat > box[3]+1e-9 })
	for _, run := range s.runs {
		own := gridOf(run.Mesh)
		lons = slices.DeleteFunc(lons, func(lon float64) bool { return own.taps(lon, own.Y[0], false) == nil })
		lats = slices.DeleteFunc(lats, func(lat float64) bool { return own.taps(own.X[0], lat, false) == nil })
	}
	if len(lons) == 0 || len(lats) == 0 {
		return nil, nil, errors.New("no point of the grid lies within the runs; check its box and its spacing")
	}
	return lons, lats, nil
}

// gridKinds returns the kinds of the readings that are of the grid's medium, one for each species.
func (s *sampler) gridKinds() (kinds []dataset.Kind, medium string, err error) {
	stated, _ := s.at.Kinds(len(s.at.Start))
	classified, _ := classify(s.at, len(s.at.Start), new(notes))
	medium = s.Grid.Medium
	for k, kind := range classified.kinds {
		own := cmp.Or(kind.Medium, s.defaultMedium())
		if medium = cmp.Or(medium, own); own == medium && !slices.ContainsFunc(kinds, func(other dataset.Kind) bool { return other.Species == kind.Species }) {
			kinds = append(kinds, stated[k])
		}
	}
	if kinds == nil {
		return nil, "", fmt.Errorf("no reading is of the kind %q, so the grid's rows would have no unit; add such a row to the table, with or without a value", medium)
	}
	return kinds, medium, nil
}

func (s *sampler) gridPeriods(medium string) []dataset.Period {
	ahead := dataset.Period{Start: slices.MaxFunc(s.at.End, time.Time.Compare), End: s.output.End}
	switch {
	case s.Grid.Periods != nil:
		return s.Grid.Periods
	case medium == dataset.Deposit:
		ahead.Start = ahead.End
	case ahead.Length() <= 0 || ahead.Start.Before(s.output.Start):
		latest := slices.MaxFunc(s.runs, func(a, b *forwardRun) int { return a.span().End.Compare(b.span().End) })
		ahead = latest.Periods[len(latest.Periods)-1]
	}
	return []dataset.Period{ahead}
}
