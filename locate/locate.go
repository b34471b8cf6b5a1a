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
	// Sites are known facilities to rank.
	Sites []Site
	Seed  uint64
	// Progress, if set, is told what share of the work is done.
	Progress func(done float64)
}

// decisive is the logarithm of the Bayes factor that a second source needs. It is Jeffreys' 100, under the errors that
// the residuals show; the samplers' evidence allows for the hidden error too.
const decisive = 2 * math.Ln10 / hiddenError

// possible is the least such logarithm, of a factor of 5, at which two sources are taken into account.
const possible = decisive * 0.35

// Each sampler has a stream of random numbers of its own. Those of the sites follow.
const (
	streamOfSummary = mostSources + 1 + iota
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
	m, rows, err := newModel(ctx, fields, o.Background)
	if err != nil {
		return nil, err
	}
	o.Progress(0.1)
	found, err := m.explain(ctx, &o)
	if err != nil {
		return nil, err
	}
	result := m.summarise(found, &o)
	result.Unit, result.Rows = fields.Unit, rows
	result.Correlation, result.FieldOfRegard = m.correlation(ctx), m.places.regard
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
	readings *readings
}

// newModel also returns the positions of the readings that it uses, among those that were given.
func newModel(ctx context.Context, fields *transport.Fields, background bool) (m *model, rows []int, err error) {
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
	m = &model{readings: newReadings(fields.Readings.Select(used), background)}
	if m.readings.detections == 0 {
		return nil, nil, fmt.Errorf("%w: there is no detection among %s", ErrNothingToLocate, english.Count(len(used), "reading"))
	}
	if m.sensitivities, err = arrange(ctx, fields, used); err != nil {
		return nil, nil, err
	}
	if m.places = newPlaces(m.sensitivities, m.readings); m.places.cells == nil {
		return nil, nil, errUnreachable
	}
	return m, rows, nil
}

var errUnreachable = fmt.Errorf("%w: no place on the grid reaches a detection; check that the runs belong to these readings", ErrNothingToLocate)

// An explanation is a sample of the posterior, for the number of sources that the readings call for.
type explanation struct {
	stage
	sources int
	// overNone and twoOverOne are logarithms of Bayes factors.
	overNone, twoOverOne float64
	// rival, unless nil, is the map of two sources where one is reported though two are possible. It has its share of the map.
	rival      []float64
	rivalShare float64
}

// work is the chains of a sampler, times the cost of one in readings. Tests lower it.
var work = 20000

// affordableChains keeps the work about the same however many detections there are. Many make the posterior simple.
func (m *model) affordableChains() int {
	costly := m.readings.detections
	if m.readings.baselines != nil {
		costly = len(m.readings.classes)
	}
	return work / (200 + costly)
}

func (m *model) effort() effort { return effort{chains: max(24, m.affordableChains()), sweeps: 8} }

// explain weighs no source, one and two against each other, and samples the posterior of one or of two.
func (m *model) explain(ctx context.Context, o *Options) (*explanation, error) {
	e := m.effort()
	none := m.newSampler(hypothesis{}, effort{24, 4}, o.Seed, 0)
	one := m.newSampler(hypothesis{sources: 1}, e, o.Seed, 1)
	two := m.newSampler(hypothesis{sources: 2}, effort{2 * e.chains / 3, e.sweeps}, o.Seed, 2)
	if err := one.raise(ctx, 1/hiddenError); err != nil || one.stages == nil {
		return nil, cmp.Or(err, errUnreachable)
	}
	o.Progress(0.3)
	power := one.power()
	if err := cmp.Or(none.raise(ctx, power), two.raise(ctx, power)); err != nil {
		return nil, err
	}
	// Two sources are harder to find than one, and a search that falls short understates their evidence. So a hint of them gets a closer look.
	if closer := (effort{3 * m.affordableChains(), e.sweeps}); two.logEvidence(power) > one.logEvidence(power) && closer.chains > 2*two.chains {
		two = m.newSampler(two.hypothesis, closer, o.Seed, 2)
		if err := two.raise(ctx, power); err != nil {
			return nil, err
		}
	}
	// A source that is left out looks like shared error, so the two are compared again under what two leave over.
	compared := power
	if two.logEvidence(power) > one.logEvidence(power) {
		compared = two.power()
		if err := two.raise(ctx, compared); err != nil {
			return nil, err
		}
	}
	o.Progress(0.6)
	found := &explanation{sources: 2, overNone: one.logEvidence(power) - none.logEvidence(power), twoOverOne: two.logEvidence(compared) - one.logEvidence(compared)}
	var err error
	if found.twoOverOne > possible {
		if found.stage, err = two.finish(ctx, compared, e.chains); err != nil {
			return nil, err
		}
		both, apart := m.tellApart(found.particles)
		if apart && found.twoOverOne > decisive && found.overNone+found.twoOverOne > 2*decisive {
			return found, nil
		}
		found.rival, found.rivalShare = both, min(0.5, 1/(1+math.Exp(decisive-found.twoOverOne)))
	}
	found.sources = 1
	found.stage, err = one.finish(ctx, power, e.chains)
	return found, err
}

// Site is a known facility.
type Site struct {
	Name string
	// X and Y are in the grid's coordinates: longitude and latitude, or metres.
	X, Y float64
}

// SitesOf returns the sites that a table of stations names.
func SitesOf(table *dataset.Measurements) ([]Site, error) {
	if table.Station == nil || table.Lon == nil || table.Lat == nil {
		return nil, errors.New("a table of sites needs the columns name, lon and lat")
	}
	sites := make([]Site, len(table.Station))
	for i, name := range table.Station {
		sites[i] = Site{name, table.Lon[i], table.Lat[i]}
	}
	return sites, nil
}
