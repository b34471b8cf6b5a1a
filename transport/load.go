package transport

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/retrodict/retrodict/dataset"
	"github.com/retrodict/retrodict/format"
	"github.com/retrodict/retrodict/internal/cell"
	"github.com/retrodict/retrodict/internal/english"
	"github.com/retrodict/retrodict/internal/parallel"
)

// Options say how backward runs are read. The zero value reads all their layers.
type Options struct {
	// Axes names the axes of bare arrays after the first, which is the readings: "time", "height", and "lat" and "lon" or "y" and "x".
	Axes []string
	// Species keeps only the readings, and the fields, of one species.
	Species string
	// Nuclide or HalfLife give the decay of a tracer whose name does not, and Decay says what is to be done about it.
	Nuclide  string
	HalfLife time.Duration
	Decay    Decay
	// Reference, if set, is the time that amounts are referred to: a unit is then what would be left of it at that time.
	Reference time.Time
	// Released is the amount that each run released, where its file does not say (HYSPLIT's do not). 0 means 1, with a warning.
	Released float64
	// Layers keeps only so many of the lowest layers. 0 keeps all.
	Layers int
	// Steady adds up the steps, for a release at a constant rate per second.
	Steady bool
	// TimeResolved reads NAME's footprints hour by hour of release, in place of their sums. They seldom go back more than a day.
	TimeResolved bool
	// Progress, if set, is told what share of the files is done.
	Progress func(done float64)
}

// Load reads backward runs and matches them to readings, by station or position and by time. The runs are FLEXPART NetCDF, SRM or
// HYSPLIT cdump files, STILT or NAME footprints, or, with Options.Axes, bare arrays named as FILE[:NAME] with the readings in order.
// Several runs for one sample are an ensemble. Readings without a field, and fields without a reading, are left out and listed in the warnings.
func Load(ctx context.Context, specs []string, at *dataset.Measurements, options Options) (*Fields, error) {
	if len(specs) == 0 || at == nil {
		return nil, errors.New("backward runs and their measurements are both needed")
	}
	count := max(len(at.Value), len(at.Line), len(at.Start), len(at.Station), len(at.Lon), len(at.Kind))
	if err := at.Check(count); err != nil {
		return nil, err
	}
	if count == 0 || options.Layers < 0 || !(options.Released >= 0 && options.Released <= math.MaxFloat64) {
		return nil, errors.New("there must be readings, and neither the layers nor the amount released may be negative")
	}
	decay, err := newDecayRule(options.Decay, options.Nuclide, options.HalfLife, options.Reference)
	if err != nil {
		return nil, err
	}
	l := &loader{Options: options, at: at, decay: decay, dropped: make([]reason, count)}
	l.notes.addFrom(at)
	l.kinds, l.fields.Unit = classify(at, count, &l.notes)
	if len(options.Axes) > 0 {
		err = l.readArrays(ctx, specs)
	} else {
		err = l.readRuns(ctx, specs)
	}
	if err == nil {
		err = l.assemble(ctx)
	}
	if err != nil {
		return nil, err
	}
	l.air.report(&l.notes)
	l.decay.report(&l.notes)
	l.fields.Warnings = l.notes
	return &l.fields, nil
}

type loader struct {
	Options
	at    *dataset.Measurements
	kinds readingKinds
	decay *decayRule
	air   airConversion
	notes notes

	receptors []*receptor
	// parts holds what each reading is made of, and dropped why it has none.
	parts   [][]part
	dropped []reason
	fields  Fields
}

// receptor is one backward field of a file.
type receptor struct {
	dataset.Receptor
	run  *dataset.Backward
	path string
	// field counts steps as the receptor does. Its cells are the run's until the grid is settled.
	field Field
	// uses counts the readings that still need the field.
	uses int
}

func (r *receptor) String() string {
	if r.Name == filepath.Base(r.path) {
		return fmt.Sprintf("%s (until %s)", r.path, cell.Stamp(r.End))
	}
	return fmt.Sprintf("%s (%s until %s)", r.path, cell.Excerpt(r.Name), cell.Stamp(r.End))
}

// A part is a share of a reading: all of it, some of its hours, or its wet or dry deposit. It has a receptor for each member of the ensemble.
type part struct {
	members []*receptor
	weight  float64
}

func (l *loader) readRuns(ctx context.Context, paths []string) error {
	if l.at.Start == nil || l.at.End == nil || l.at.Undated {
		return errors.New("the measurements need dates to be matched to backward runs; give a table with the columns station (or lon and lat), start and end")
	}
	var span dataset.Period
	for i, start := range l.at.Start {
		if start.IsZero() || l.at.End[i].IsZero() {
			l.dropped[i] = noPlaceOrTime
		} else {
			span = spanOf(span, dataset.Period{Start: start, End: l.at.End[i]})
		}
	}
	byFile, errs := make([][]*receptor, len(paths)), make([]error, len(paths))
	var progress sync.Mutex
	done, firstFault := 0, len(paths)
	parallel.For(len(paths), func(_, k int) {
		progress.Lock()
		needless := firstFault < k
		progress.Unlock()
		if needless {
			return
		}
		byFile[k], errs[k] = l.readFile(ctx, paths[k], span)
		progress.Lock()
		defer progress.Unlock()
		if errs[k] != nil {
			firstFault = min(firstFault, k)
		}
		if done++; l.Progress != nil {
			l.Progress(float64(done) / float64(len(paths)))
		}
	})
	if err := cmp.Or(errs...); err != nil {
		return err
	}
	l.receptors = slices.Concat(byFile...)
	if err := l.match(); err != nil {
		return err
	}
	return l.settleGrid()
}

// readFile reads the fields of the samples that lie near the span of the readings.
func (l *loader) readFile(ctx context.Context, path string, span dataset.Period) (receptors []*receptor, err error) {
	file, err := format.Open(ctx, path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	run, err := file.Backward(ctx)
	if err != nil {
		return nil, err
	}
	if l.TimeResolved && run.Source == dataset.MoleFlux {
		if run.Resolve == nil {
			return nil, fmt.Errorf("%s has no time-resolved footprints (fp_HiTRes or fp_time_resolved); its sums serve only for a steady release", path)
		}
		if run, err = run.Resolve(ctx); err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
	}
	layers := max(1, len(run.Tops))
	if l.Layers > 0 && l.Layers < layers {
		layers, run.Tops = l.Layers, run.Tops[:l.Layers]
	}
	for _, described := range run.Receptors {
		r := &receptor{Receptor: described, run: run, path: path}
		r.Name, r.Read, receptors = cmp.Or(r.Name, filepath.Base(path)), nil, append(receptors, r)
		if r.End.Before(span.Start.Add(-r.slack())) || !r.Start.IsZero() && r.Start.After(span.End.Add(r.slack())) {
			continue
		}
		finite := true
		err := described.Read(ctx, layers, func(step, layer int, cells []int32, values []float32) {
			finite = finite && !slices.ContainsFunc(values, func(v float32) bool { return v-v != 0 })
			if len(cells) > 0 {
				r.field = append(r.field, Plane{step, layer, cells, values})
			}
		})
		if err = cmp.Or(ctx.Err(), err); err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		} else if !finite {
			return nil, dataset.Malformed("%s: the field has gaps; check that the run finished", r)
		}
	}
	run.Receptors = nil // they hold on to the file's content
	return receptors, nil
}

// spanOf returns the least period that holds two. The zero period counts as none.
func spanOf(a, b dataset.Period) dataset.Period {
	if a.Start.IsZero() || b.Start.Before(a.Start) {
		a.Start = b.Start
	}
	if b.End.After(a.End) {
		a.End = b.End
	}
	return a
}

func (l *loader) used() []*receptor {
	return slices.DeleteFunc(slices.Clone(l.receptors), func(r *receptor) bool { return r.uses == 0 })
}

func listReceptors(receptors []*receptor) string {
	return english.Some(len(receptors), func(k int) string { return receptors[k].String() })
}
