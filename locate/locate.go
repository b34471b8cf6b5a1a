// Package locate finds where, when and how much was released, from the backward runs of some readings.
//
// [Locate] samples the posterior of a source's place, layer, times and amount, together with the sizes of the errors.
// The fields come from [transport.Load], or from [Simulate]. docs/locate.md states the model.
package locate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/retrodict/retrodict/dataset"
	"github.com/retrodict/retrodict/internal/english"
	"github.com/retrodict/retrodict/internal/errormodel/quasi"
	"github.com/retrodict/retrodict/internal/parallel"
	"github.com/retrodict/retrodict/transport"
)

// ErrNothingToLocate says that no reading shows a release.
var ErrNothingToLocate = errors.New("nothing to locate")

// Options are all optional.
type Options struct {
	// Background adds an unknown constant to the readings of each station.
	Background bool
	// Level is the probability that regions and intervals hold, 0.9 by default.
	Level float64
	// WindError is the typical error of the transport model's trajectories along each axis, as a share of their length.
	// No reading can reveal it. It is [DefaultWindError] by default.
	WindError float64
	// Sites are known facilities to rank.
	Sites []Site
	Seed  uint64
	// Progress, if set, is told what share of the work is done.
	Progress func(done float64)
}

// Each sampler has a stream of random numbers of its own. Those of the sites follow.
const (
	streamOfSummary = mostSources + 1 + iota
	streamOfErrors
	streamOfSecondSearch
	streamOfSites
)

// Locate returns the posterior of the source of some readings. Readings without a value are left out.
// The result depends on the seed, and not on the number of threads.
func Locate(ctx context.Context, fields *transport.Fields, options *Options) (*Result, error) {
	o := *cmp.Or(options, &Options{})
	if o.Level = cmp.Or(o.Level, 0.9); o.Progress == nil {
		o.Progress = func(float64) {}
	}
	if err := cmp.Or(validateOptions(&o), validateFields(fields)); err != nil {
		return nil, err
	}
	m, rows, err := newModel(ctx, fields, &o)
	if err != nil {
		return nil, err
	}
	o.Progress(0.1)
	found, err := m.explain(ctx, &o)
	if err != nil {
		return nil, err
	}
	var result *Result
	var correlation []float64
	parallel.For(2, func(_, task int) {
		if task == 0 {
			result = m.summarise(found, &o)
		} else {
			correlation = m.correlation(ctx)
		}
	})
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	result.Unit, result.Rows, result.Correlation, result.FieldOfRegard = fields.Unit, rows, correlation, m.places.regard
	result.Warnings = append(append(result.Warnings, fields.Warnings...), m.caveats(result)...)
	o.Progress(0.9)
	if len(o.Sites) > 0 {
		if err := m.rankSites(ctx, result, found, &o); err != nil {
			return nil, err
		}
	}
	return result, ctx.Err()
}

// model is the posterior's two halves: the sensitivities with the prior on them, and the readings with their errors.
type model struct {
	*sensitivities
	places   places
	readings *quasi.Readings
	// given holds the readings in the user's order, and detected is 1 for each detection.
	given    *dataset.Measurements
	detected []float32
	// power is what the likelihood is raised to.
	power, windError float64
}

// newModel also returns the positions of the readings that it uses, among those that were given.
func newModel(ctx context.Context, fields *transport.Fields, o *Options) (m *model, rows []int, err error) {
	var used []int
	for i, v := range fields.Readings.Value {
		if !math.IsNaN(v) {
			used, rows = append(used, i), append(rows, i)
			if fields.Rows != nil {
				rows[len(rows)-1] = fields.Rows[i]
			}
		}
	}
	if used == nil {
		return nil, nil, fmt.Errorf("%w: no reading with a field has a value", ErrNothingToLocate)
	}
	given := fields.Readings.Select(used)
	m = &model{given: given, readings: quasi.Prepare(given.Value, given.Details, o.Background)}
	if m.readings.Detections == 0 {
		return nil, nil, fmt.Errorf("%w: there is no detection among %s", ErrNothingToLocate, english.Count(len(used), "reading"))
	}
	m.power, m.windError = likelihoodPower(m.readings.Detections), cmp.Or(o.WindError, DefaultWindError)
	m.detected = m.readings.NewSignal()
	sorted := make([]int, len(used))
	for i, row := range m.readings.Order {
		if sorted[i] = used[row]; m.readings.Detected[i] {
			m.detected[i] = 1
		}
	}
	if m.sensitivities, err = arrange(ctx, fields, sorted, m.readings.Weight); err != nil {
		return nil, nil, err
	}
	if m.places = newPlaces(m.sensitivities, m.readings); m.places.cells == nil {
		return nil, nil, errUnreachable
	}
	return m, rows, nil
}

var errUnreachable = fmt.Errorf("%w: no place on the grid reaches a detection; check that the runs belong to these readings", ErrNothingToLocate)
