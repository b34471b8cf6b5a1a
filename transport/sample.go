package transport

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/retrodict/retrodict"
	"github.com/retrodict/retrodict/dataset"
	"github.com/retrodict/retrodict/format"
	"github.com/retrodict/retrodict/internal/cell"
	"github.com/retrodict/retrodict/internal/table"
)

// Sampling says how forward runs are sampled. The zero value takes the cell that holds each station.
type Sampling struct {
	// Height, in metres, picks the layer of air for readings that have no height of their own.
	Height float64
	// Deposition takes readings whose kind is not stated from the ground, instead of the air.
	Deposition bool
	// Interpolate weighs the four cells around a station bilinearly.
	Interpolate bool
	// Species keeps only these species, in this order.
	Species []string
	// Released is the amount that each run released, where its file does not say (HYSPLIT's do not). 0 means 1, with a warning.
	Released float64
	// Cloud and Ground hold the dose-rate coefficient of each species, in Sv/s per Bq/m³ and per Bq/m². The empty name stands for any other.
	Cloud, Ground map[string]float64
	// Nuclide, HalfLife, Decay and Reference are as in [Options].
	Nuclide   string
	HalfLife  time.Duration
	Decay     Decay
	Reference time.Time
	// Grid, if set, adds rows for a regular grid, after those of the readings.
	Grid *GridRows
	// Progress, if set, is told what share of the files is done.
	Progress func(done float64)
}

// Sample builds the labelled matrix of forward runs, which are HYSPLIT cdump or FLEXPART NetCDF files. It has a column for
// each species, site, height and period of release, and a row for each reading: what the runs give at its place, over its period
// and in its unit, per unit released. Readings that the runs do not cover get no row, and the warnings list them.
// The matrix's Unit is that of the release, if the readings' units differ and so cannot imply it.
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
	if !(sampling.Released >= 0 && sampling.Released <= math.MaxFloat64 && sampling.Height >= 0) {
		return nil, nil, errors.New("neither the amount released nor the height may be negative")
	}
	decay, err := newDecayRule(sampling.Decay, sampling.Nuclide, sampling.HalfLife, sampling.Reference)
	if err != nil {
		return nil, nil, err
	}
	s := &sampler{Sampling: sampling, at: at, decay: decay}
	s.notes.addFrom(at)
	defer func() {
		for _, run := range s.runs {
			run.close()
		}
	}()
	for _, step := range []func() error{
		func() error { return s.survey(ctx, paths) },
		s.addGridRows, s.classifyRows, s.chooseSpecies, s.layColumns, s.chooseRows,
		func() error { return s.fill(ctx) },
	} {
		if err := cmp.Or(step(), ctx.Err()); err != nil {
			return nil, nil, err
		}
	}
	s.air.report(&s.notes)
	s.decay.report(&s.notes)
	if s.Released == 0 && slices.ContainsFunc(s.columns, func(c column) bool { return c.Amount == 0 }) {
		s.notes.add("amount_assumed", amountAssumed)
	}
	return s.matrix, s.notes, nil
}

type sampler struct {
	Sampling
	at    *dataset.Measurements
	kinds readingKinds
	decay *decayRule
	air   airConversion
	notes notes

	runs []*forwardRun
	// output spans the output of all runs.
	output  dataset.Period
	species []species
	columns []column
	// dropped holds why each reading gets no row, and rows the readings that do.
	dropped []reason
	rows    []int
	matrix  *dataset.Array
	// places are those of the rows on the grid that was last used.
	places *places
}

// forwardRun is a run that has been looked at. Its file stays open only if it cannot be opened again.
type forwardRun struct {
	*dataset.Run
	path string
	file *format.File
}

func (r *forwardRun) open(ctx context.Context) (err error) {
	if r.file == nil {
		if r.file, err = format.Open(ctx, r.path); err == nil {
			r.Run, err = r.file.Run(ctx)
		}
	}
	return err
}

func (r *forwardRun) close() {
	if r.file != nil {
		r.file.Close()
	}
	if r.file = nil; r.Run != nil {
		described := *r.Run // apart from the reader, which holds the file's content
		described.Field, r.Run = nil, &described
	}
}

func (r *forwardRun) span() dataset.Period {
	return dataset.Period{Start: r.Periods[0].Start, End: r.Periods[len(r.Periods)-1].End}
}

// survey reads what the runs hold, but not yet their fields.
func (s *sampler) survey(ctx context.Context, paths []string) error {
	for _, path := range paths {
		run := &forwardRun{path: path}
		s.runs = append(s.runs, run)
		if err := run.open(ctx); err != nil {
			return err
		}
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
			run.close()
		}
		s.output = spanOf(s.output, run.span())
	}
	return nil
}

// classifyRows gives each kind of reading its medium.
func (s *sampler) classifyRows() error {
	s.dropped, s.matrix = make([]reason, len(s.at.Start)), &dataset.Array{}
	s.kinds, s.matrix.Unit = classify(s.at, len(s.dropped), &s.notes)
	for k := range s.kinds.kinds {
		kind := &s.kinds.kinds[k]
		if kind.Medium == dataset.Dose && kind.Unit != "" && (kind.unit.base != "Sv" || kind.unit.per != "s") {
			return fmt.Errorf("dose rates in %q cannot be modelled; give them in a unit such as nSv/h or µGy/h", kind.Unit)
		}
		kind.Medium = cmp.Or(kind.Medium, s.defaultMedium())
	}
	if s.Deposition && !s.kinds.has(dataset.Deposit) {
		return errors.New("deposition is asked for, but each reading's kind or unit shows that it is not of the ground; correct one or the other")
	}
	return nil
}

func (s *sampler) defaultMedium() string {
	if s.Deposition {
		return dataset.Deposit
	}
	return dataset.Air
}

func (s *sampler) periodOf(reading int) dataset.Period {
	return dataset.Period{Start: s.at.Start[reading], End: s.at.End[reading]}
}

// chooseRows leaves out the readings that the runs do not cover.
func (s *sampler) chooseRows() (err error) {
	for i := range s.dropped {
		switch kind := s.kinds.at(i); {
		case s.at.Start[i].IsZero() || s.at.End[i].IsZero() || math.IsNaN(s.at.Lon[i]+s.at.Lat[i]):
			s.dropped[i] = noPlaceOrTime
		case !isModelled(kind.Medium):
			s.dropped[i] = otherKind
		}
	}
	for k, run := range s.runs {
		if k == 0 || !sameMesh(run.Mesh, s.runs[k-1].Mesh) || run.HasDeposition != s.runs[k-1].HasDeposition {
			if err := s.coverSpace(run); err != nil {
				return fmt.Errorf("%s: %w", run.path, err)
			}
		}
	}
	early := s.coverTime()
	s.coverSpecies()
	if s.rows, err = s.notes.keptRows(s.at, s.dropped); err != nil {
		return err
	}
	if early = slices.DeleteFunc(early, func(i int) bool { return s.dropped[i] != reason{} }); len(early) == len(s.rows) {
		return fmt.Errorf("all readings end before the runs begin, at %s, such as %s; check their dates", cell.Stamp(s.output.Start), listReadings(s.at, early[:1]))
	} else if len(early) > 0 {
		s.notes.add("before_runs", "%d of %d readings end before the runs begin, at %s, so their rows are 0; check their dates: %s",
			len(early), len(s.dropped), cell.Stamp(s.output.Start), listReadings(s.at, early))
	}
	return nil
}

func sameMesh(a, b dataset.Mesh) bool {
	return a.Lon == b.Lon && a.Lat == b.Lat && slices.Equal(a.Tops, b.Tops)
}

func (s *sampler) coverSpace(run *forwardRun) error {
	needsGround := s.kinds.has(dataset.Deposit) || slices.ContainsFunc(s.species, func(sp species) bool { return sp.ground > 0 })
	switch needsAir := s.kinds.has(dataset.Air) || s.kinds.has(dataset.Dose); {
	case needsGround && !run.HasDeposition:
		return errors.New("the run has no deposition, which readings of the ground and ground coefficients need; sample the air, or run it again with deposition")
	case needsAir && len(run.Tops) == 0:
		return errors.New("the run has only deposition; say that the readings are of the ground, or run it again with a layer of air")
	case needsAir && layerAt(run.Tops, s.Height) < 0:
		return fmt.Errorf("%v m is above the run's layers, whose tops are at %v m; choose a lower height", s.Height, run.Tops)
	}
	grid := gridOf(run.Mesh)
	for i, why := range s.dropped {
		if why != (reason{}) {
			continue
		}
		if _, onGrid := grid.Find(s.at.Lon[i], s.at.Lat[i]); !onGrid {
			s.dropped[i] = reason{"off_grid", "off the grid"}
		} else if s.kinds.at(i).Medium != dataset.Deposit && layerAt(run.Tops, s.heightOf(i)) < 0 {
			s.dropped[i] = reason{"above_grid", "above the runs' highest layer"}
		}
	}
	return nil
}

func (s *sampler) heightOf(reading int) float64 {
	if s.at.Height == nil || math.IsNaN(s.at.Height[reading]) {
		return s.Height
	}
	return s.at.Height[reading]
}

// coverTime deals with readings whose periods reach beyond the runs' output. Before the first release there is nothing to model,
// and it returns the readings that end by then. Past the end of the output the air is taken to stay as it last was, for up to half a sample.
func (s *sampler) coverTime() (early []int) {
	firstRelease := slices.MinFunc(s.columns, func(a, b column) int { return a.Start.Compare(b.Start) }).Start
	outside := reason{"outside_runs", fmt.Sprintf("mostly outside the runs' output, %s to %s", cell.Stamp(s.output.Start), cell.Stamp(s.output.End))}
	var partial []int
	var assumptions []string
	for i, why := range s.dropped {
		sample, onGround := s.periodOf(i), s.kinds.at(i).Medium == dataset.Deposit
		unrecorded := shareIn(sample, dataset.Period{Start: firstRelease, End: s.output.Start.Add(-time.Nanosecond)}) + s.lateShare(sample)
		switch {
		case why != reason{}:
		case sample.End.Before(firstRelease) && sample.End.Before(s.output.Start):
			early = append(early, i)
		case unrecorded < 1e-9:
		case onGround && (sample.Start.Before(s.output.End) || sample.Length() == 0) && sample.End.After(s.output.Start), unrecorded <= 0.5:
			assumption := map[bool]string{false: "after it the air is taken to stay as it last was", true: "nothing is taken to fall outside it"}[onGround]
			if partial = append(partial, i); !slices.Contains(assumptions, assumption) {
				assumptions = append(assumptions, assumption)
			}
		default:
			s.dropped[i] = outside
		}
	}
	if len(partial) > 0 {
		s.notes.add("partly_outside_runs", "%d of %d readings reach beyond the runs' output, %s to %s, and %s: %s", len(partial), len(s.dropped),
			cell.Stamp(s.output.Start), cell.Stamp(s.output.End), strings.Join(assumptions, ", and "), listReadings(s.at, partial))
	}
	return early
}

// lateShare returns how much of a sample lies after the output of all runs.
func (s *sampler) lateShare(sample dataset.Period) float64 {
	return shareIn(sample, dataset.Period{Start: s.output.End, End: sample.End})
}

// layColumns makes a column for each release of each species.
func (s *sampler) layColumns() (err error) {
	for k, sp := range s.species {
		for _, run := range s.runs {
			for r, release := range run.Releases {
				if sameSpecies(release.Species, sp.tracer) {
					s.columns = append(s.columns, column{Release: release, species: k, run: run, release: r})
				}
			}
		}
	}
	axes, err := arrange(s.columns, s.speciesNames(), &s.notes)
	s.matrix.Axes = append([]dataset.Dimension{{}}, axes...)
	return err
}

// allocate gives a matrix with axes its rows, headers and room for its entries.
func allocate(matrix *dataset.Array, rows *dataset.Measurements, height int) error {
	width := 1
	for _, axis := range matrix.Axes[1:] {
		width *= axis.Size
	}
	matrix.Shape, matrix.Axes[0].Size = []int{height, width}, height
	if _, err := dataset.Count(matrix.Shape); err != nil {
		return dataset.TooLarge("a matrix of %s is past the limit of %d numbers; take fewer rows, or fewer releases", dataset.ShapeString(matrix.Shape), dataset.MaxEntries)
	}
	matrix.Rows, matrix.Columns, matrix.Data = labelsOf(rows), table.Headers(matrix.Axes[1:]), make([]float64, height*width)
	return nil
}

// labelsOf returns readings without their values.
func labelsOf(rows *dataset.Measurements) *dataset.Measurements {
	labels := *rows
	labels.Value, labels.Sigma, labels.Limit, labels.Below, labels.Above = nil, nil, nil, nil, nil
	return &labels
}

func (s *sampler) fill(ctx context.Context) error {
	if err := allocate(s.matrix, s.at.Select(s.rows), len(s.rows)); err != nil {
		return err
	}
	byRun := map[*forwardRun][]column{}
	for _, c := range s.columns {
		byRun[c.run] = append(byRun[c.run], c)
	}
	for k, run := range s.runs {
		if err := run.open(ctx); err != nil {
			return err
		}
		if err := cmp.Or(s.sampleRun(ctx, run, byRun[run]), ctx.Err()); err != nil {
			return fmt.Errorf("%s: %w", run.path, err)
		}
		if run.close(); s.Progress != nil {
			s.Progress(float64(k+1) / float64(len(s.runs)))
		}
	}
	return nil
}
