package transport

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/retrodict/retrodict"
	"github.com/retrodict/retrodict/dataset"
	"github.com/retrodict/retrodict/format"
	"github.com/retrodict/retrodict/internal/cell"
)

// Sampling says how transport runs are sampled. The zero value takes the lowest layer of air, in the cell that holds each station.
type Sampling struct {
	// Height, in metres, picks the layer of air that holds it.
	Height float64
	// Deposition takes what reached the ground during each sample, instead of the mean concentration in air.
	Deposition bool
	// Interpolate weighs the four cells around a station bilinearly.
	Interpolate bool
	// Species keeps only these species, in this order.
	Species []string
	// Released is the amount that each run released, where its file does not say (HYSPLIT's do not). 0 means 1, with a warning.
	Released float64
	// Progress, if set, is told what share of the files is done.
	Progress func(done float64)
}

// Sample builds the labelled matrix of forward runs, which are HYSPLIT cdump or FLEXPART NetCDF files. It has a column
// for each species and release period, and a row for each reading: the run's value at its place, averaged over its
// period, per unit released. Readings that the runs do not cover get no row, and the warnings list them.
func Sample(ctx context.Context, paths []string, at *dataset.Measurements, sampling Sampling) (*dataset.Array, []retrodict.Warning, error) {
	if at == nil || len(at.Start) == 0 || at.Undated || at.End == nil || at.Lon == nil || at.Lat == nil {
		return nil, nil, errors.New("the measurements need a place and a dated period for each reading; give a DATEM file, or a table with the columns lon, lat, start and end")
	}
	if err := at.Check(len(at.Start)); err != nil {
		return nil, nil, err
	}
	if len(paths) == 0 {
		return nil, nil, errors.New("there are no transport runs to sample")
	}
	s := &sampler{Sampling: sampling, at: at, dropped: make([]string, len(at.Start))}
	for i, start := range at.Start {
		if start.IsZero() || at.End[i].IsZero() || math.IsNaN(at.Lon[i]+at.Lat[i]) {
			s.dropped[i] = "no_place_or_time"
		}
	}
	for k, path := range paths {
		if err := s.addFile(ctx, path); err != nil {
			return nil, nil, err
		}
		if s.Progress != nil {
			s.Progress(float64(k+1) / float64(len(paths)))
		}
	}
	species, err := s.chooseSpecies()
	if err != nil {
		return nil, nil, err
	}
	s.coverTime()
	measured := s.matchSpecies(species)
	rows, err := s.keptRows()
	if err != nil {
		return nil, nil, err
	}
	matrix, err := s.matrix(species, measured, rows)
	return matrix, s.notes, err
}

type sampler struct {
	Sampling
	at      *dataset.Measurements
	columns []sampledColumn
	// dropped holds, for each reading that gets no row, the code of the warning.
	dropped []string
	// output spans the output of all runs, and offered lists all their species.
	output  dataset.Period
	offered []string
	notes   notes
}

// sampledColumn is one release, sampled at every reading.
type sampledColumn struct {
	dataset.Release
	path   string
	values []float64
	// final holds the values in the run's last period, which ends at runEnd.
	final  []float64
	runEnd time.Time
}

func (s *sampler) addFile(ctx context.Context, path string) error {
	file, err := format.Open(ctx, path)
	if err != nil {
		return err
	}
	defer file.Close()
	run, err := file.Run(ctx)
	if err != nil {
		return err
	}
	if err := s.addRun(ctx, run, path); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}

func (s *sampler) chooseSpecies() ([]string, error) {
	if len(s.Species) == 0 {
		return s.offered, nil
	}
	var chosen []string
	for _, name := range s.Species {
		i := indexOfSpecies(s.offered, name)
		if i < 0 {
			return nil, fmt.Errorf("no run has the species %q; choose from %s", name, strings.Join(s.offered, ", "))
		}
		if !slices.Contains(chosen, s.offered[i]) {
			chosen = append(chosen, s.offered[i])
		}
	}
	return chosen, nil
}

// coverTime deals with readings whose periods reach beyond the runs' output. Before the first release there is
// nothing to model. Past the end of the output the air is taken to stay as it last was, for up to half a sample.
func (s *sampler) coverTime() {
	firstRelease := slices.MinFunc(s.columns, func(a, b sampledColumn) int { return a.Start.Compare(b.Start) }).Start
	var partial []int
	for i, dropped := range s.dropped {
		sample := dataset.Period{Start: s.at.Start[i], End: s.at.End[i]}
		early := shareIn(sample, dataset.Period{Start: firstRelease, End: s.output.Start.Add(-time.Nanosecond)})
		late := shareIn(sample, dataset.Period{Start: s.output.End, End: sample.End})
		switch {
		case dropped != "" || early+late < 1e-9:
		case s.Deposition && (sample.Start.Before(s.output.End) || sample.Start.Equal(sample.End)) && sample.End.After(s.output.Start):
			partial = append(partial, i)
		case early+late > 0.5:
			s.dropped[i] = "outside_runs"
		default:
			partial = append(partial, i)
			for _, column := range s.columns {
				if column.runEnd.Equal(s.output.End) {
					column.values[i] += late * column.final[i]
				}
			}
		}
	}
	if len(partial) > 0 {
		beyond := "after it the air is taken to stay as it last was"
		if s.Deposition {
			beyond = "nothing is taken to fall outside it"
		}
		s.notes.add("partly_outside_runs", "%d of %d readings reach beyond the runs' output, %s to %s, and %s: %s", len(partial), len(s.dropped),
			cell.Stamp(s.output.Start), cell.Stamp(s.output.End), beyond, listReadings(s.at, partial))
	}
}

// matchSpecies returns the species that each reading measured, or nil if each measured the sum of all.
func (s *sampler) matchSpecies(species []string) []int {
	named := s.at.SpeciesNames()
	if len(named) != len(s.dropped) || len(s.offered) == 1 && len(slices.Compact(slices.Clone(named))) == 1 {
		if len(species) > 1 {
			s.notes.add("species_summed", "each reading is taken as the sum of %s; if it measured one, choose that species, or add a column \"species\" to the table",
				strings.Join(species, ", "))
		}
		return nil
	}
	measured := make([]int, len(named))
	for i, name := range named {
		if measured[i] = indexOfSpecies(species, name); measured[i] < 0 {
			s.dropped[i] = cmp.Or(s.dropped[i], "other_species")
		}
	}
	return measured
}

func (s *sampler) keptRows() ([]int, error) {
	byCode := map[string][]int{}
	for i, code := range s.dropped {
		byCode[code] = append(byCode[code], i)
	}
	var reasons []string
	for _, kind := range [...]struct{ code, reason string }{
		{"no_place_or_time", "without a place or a time"},
		{"off_grid", "off the grid"},
		{"outside_runs", fmt.Sprintf("mostly outside the runs' output, %s to %s", cell.Stamp(s.output.Start), cell.Stamp(s.output.End))},
		{"other_species", "of other species"},
	} {
		if rows := byCode[kind.code]; len(rows) > 0 {
			reasons = append(reasons, fmt.Sprint(len(rows), " are ", kind.reason))
			s.notes.add(kind.code, "%d of %d readings left out, %s: %s", len(rows), len(s.dropped), kind.reason,
				listReadings(s.at, rows))
		}
	}
	if byCode[""] == nil {
		return nil, fmt.Errorf("the runs cover none of the readings (%s); check that runs and measurements belong together", strings.Join(reasons, "; "))
	}
	return byCode[""], nil
}

// matrix lays the columns out by species and then by time. A species that lacks a period gets zeros for it.
func (s *sampler) matrix(species []string, measured, rows []int) (*dataset.Array, error) {
	var starts []time.Time
	for _, column := range s.columns {
		starts = append(starts, column.Start)
	}
	slices.SortFunc(starts, time.Time.Compare)
	starts = slices.CompactFunc(starts, time.Time.Equal)
	steps, width := len(starts), len(starts)*len(species)
	array := &dataset.Array{Shape: []int{len(rows), width}, Data: make([]float64, len(rows)*width), Rows: s.at.Select(rows)}
	array.Rows.Value = nil
	from, lastEnd := make([]string, width), time.Time{}
	for _, column := range s.columns {
		k := indexOfSpecies(species, column.Species)
		step, _ := slices.BinarySearchFunc(starts, column.Start, time.Time.Compare)
		j := k*steps + step
		if from[j] != "" {
			return nil, fmt.Errorf("%s and %s both release %s from %s; give one run for each period, and make a matrix of its own for each other weather or site",
				from[j], column.path, column.Species, cell.Stamp(column.Start))
		}
		if from[j] = column.path; step == steps-1 {
			lastEnd = column.End
		}
		for row, i := range rows {
			if measured == nil || measured[i] == k {
				array.Data[row*width+j] = column.values[i]
			}
		}
	}
	// The last step needs its end only where it is not as long as the one before.
	last := starts[steps-1]
	endIsNews := lastEnd.After(last) && (steps == 1 || lastEnd.Sub(last) != last.Sub(starts[steps-2]))
	for j := range width {
		header := strings.TrimSpace(species[j/steps] + " " + cell.Stamp(starts[j%steps]))
		if j%steps == steps-1 && endIsNews {
			header += "/" + cell.Stamp(lastEnd)
		}
		array.Columns = append(array.Columns, header)
	}
	if s.Released == 0 && slices.ContainsFunc(s.columns, func(c sampledColumn) bool { return c.Amount == 0 }) {
		s.notes.add("amount_assumed", "cdump files do not record how much was released, so each run is taken to have released 1 unit in all; "+
			"state the amount (rate × hours in the CONTROL file) with --released")
	}
	return array, nil
}
