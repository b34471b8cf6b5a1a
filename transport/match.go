package transport

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/retrodict/retrodict/dataset"
	"github.com/retrodict/retrodict/internal/cell"
	"github.com/retrodict/retrodict/internal/english"
	"github.com/retrodict/retrodict/internal/match"
)

// stamp is what a reading's only time is taken for.
type stamp int

const (
	sampleEnd stamp = iota
	sampleStart
	withinSample
)

// matcher finds the receptors of readings.
type matcher struct {
	*loader
	// byEnd holds the receptors in order of their ends, and stationOf the station among the readings that each is named for, if any.
	byEnd     []*receptor
	stationOf map[*receptor]string
	// reach is the furthest that a receptor's end may lie from a reading that it serves.
	reach time.Duration
	// species are those of the runs, and oneSite says that all receptors lie at one place.
	species []string
	oneSite bool
}

// match fills parts and dropped.
func (l *loader) match() error {
	m := newMatcher(l)
	if err := m.checkSpecies(); err != nil {
		return err
	}
	near := make([][]*receptor, len(l.dropped))
	for i := range near {
		if kind := l.kinds.at(i); l.Species != "" && kind.Species != "" && !sameSpecies(kind.Species, l.Species) {
			l.dropped[i] = otherSpecies
		} else if l.dropped[i] == (reason{}) {
			near[i] = m.near(i)
		}
	}
	meaning := m.meaningOfStamps(near)
	l.parts = make([][]part, len(near))
	for i := range near {
		parts, err := m.partsOf(i, m.inTime(i, near[i], meaning))
		if err != nil {
			return err
		}
		if l.parts[i] = parts; parts == nil {
			l.dropped[i] = cmp.Or(l.dropped[i], reason{"no_field", "without a field for their place, period and kind"})
		}
		for _, p := range parts {
			for _, r := range p.members {
				r.uses++
			}
		}
	}
	return l.reportMatches()
}

func (l *loader) reportMatches() (err error) {
	if l.fields.Rows, err = l.notes.keptRows(l.at, l.dropped); err != nil {
		first := l.receptors[0]
		return fmt.Errorf("%w: the first field is %s, at longitude %.6g and latitude %.6g", err, first, first.Lon, first.Lat)
	}
	idle := slices.DeleteFunc(slices.Clone(l.receptors), func(r *receptor) bool { return r.uses > 0 })
	if len(idle) > 0 {
		l.notes.add("no_sample", "%d of %d fields left out, without a reading for their place, period and kind: %s", len(idle), len(l.receptors), listReceptors(idle))
	}
	if short := slices.DeleteFunc(l.used(), func(r *receptor) bool { return r.Shortfall == "" }); len(short) > 0 {
		l.notes.add("field_ends_early", "%s may be cut short, unless the air had left the grid: %s", english.Count(len(short), "file"),
			english.Some(len(short), func(k int) string { return short[k].path + ": " + short[k].Shortfall }))
	}
	return nil
}

func newMatcher(l *loader) *matcher {
	m := &matcher{loader: l, byEnd: slices.Clone(l.receptors), stationOf: map[*receptor]string{}, oneSite: true}
	slices.SortStableFunc(m.byEnd, func(a, b *receptor) int { return a.End.Compare(b.End) })
	stations := map[string]bool{}
	for _, station := range l.at.Station {
		stations[cell.Fold(station)] = true
	}
	for _, r := range l.receptors {
		// A name may be the station's and more, as in ST01_2004032312.
		name := cell.Fold(r.Name)
		for name != "" && !stations[name] {
			name = name[:max(0, strings.LastIndexFunc(name, func(c rune) bool { return !unicode.IsLetter(c) && !unicode.IsDigit(c) }))]
		}
		m.stationOf[r], m.species, m.reach = name, withSpecies(m.species, r.Species), max(m.reach, r.slack()+r.length())
		m.oneSite = m.oneSite && !(r.distance(l.receptors[0].Lon, l.receptors[0].Lat) > r.radius())
	}
	return m
}

func sameSpecies(a, b string) bool { return a == b || cell.SpeciesKey(a) == cell.SpeciesKey(b) }

func (m *matcher) checkSpecies() error {
	if m.Species != "" && indexOfSpecies(m.species, m.Species) < 0 && indexOfSpecies(m.at.SpeciesNames(), m.Species) < 0 && (len(m.species) > 1 || m.at.SpeciesNames() != nil) {
		return fmt.Errorf("neither the runs nor the readings have the species %q", m.Species)
	}
	// Runs that name no species serve any.
	m.species = slices.DeleteFunc(m.species, func(name string) bool { return name == "" })
	if len(m.species) > 1 && m.Species == "" && m.at.SpeciesNames() == nil {
		return fmt.Errorf("the runs have the species %s; choose one, or add a column \"species\" to the table", strings.Join(m.species, ", "))
	}
	return nil
}

// length is that of the sample, or 0 if it is not known.
func (r *receptor) length() time.Duration {
	if r.Start.IsZero() {
		return 0
	}
	return r.Length()
}

// slack is how far a run's times may lie from its sample's, since runs start on the hour or on a step.
func (r *receptor) slack() time.Duration { return max(time.Hour, stepLength(r.Steps)) }

// radius is how far a station may lie from a receptor that stands for it, in degrees: in its box or its cell, or as names round a position.
func (r *receptor) radius() float64 {
	const rounding = 0.0101
	radius := max(rounding, max(math.Abs(r.run.Lon.Step), math.Abs(r.run.Lat.Step))/2)
	if r.Radius > radius {
		return r.Radius
	}
	return radius
}

// distance is in degrees, along the axis where it is greater. It is NaN if either position is unknown.
func (r *receptor) distance(lon, lat float64) float64 {
	return max(math.Abs(math.Remainder(lon-r.Lon, 360)), math.Abs(lat-r.Lat))
}

func (l *loader) positionOf(reading int) (lon, lat float64) {
	if l.at.Lon == nil || l.at.Lat == nil {
		return math.NaN(), math.NaN()
	}
	return l.at.Lon[reading], l.at.Lat[reading]
}

func (l *loader) periodOf(reading int) dataset.Period {
	return dataset.Period{Start: l.at.Start[reading], End: l.at.End[reading]}
}

// near returns the receptors of a reading's place and kind that lie near it in time: those named for its station or, failing these,
// those around its position that are named for no other.
func (m *matcher) near(reading int) []*receptor {
	lon, lat := m.positionOf(reading)
	station := ""
	if m.at.Station != nil {
		station = cell.Fold(m.at.Station[reading])
	}
	sample, kind := m.periodOf(reading), m.kinds.at(reading)
	first, _ := slices.BinarySearchFunc(m.byEnd, sample.Start.Add(-m.reach), func(r *receptor, t time.Time) int { return r.End.Compare(t) })
	var named, around []*receptor
	for _, r := range m.byEnd[first:] {
		if r.End.After(sample.End.Add(m.reach)) {
			break
		}
		// A model may start its run a cell or two from a station, as on a mountain. Further away, the like name is chance.
		const cells = 5
		switch distance := r.distance(lon, lat); {
		case station != "" && m.stationOf[r] == station && !(distance > cells*r.radius()):
			if m.serves(r, kind) {
				named = append(named, r)
			}
		case m.stationOf[r] == "" && (distance <= r.radius() || math.IsNaN(distance) && station == "" && m.oneSite):
			if m.serves(r, kind) {
				around = append(around, r)
			}
		}
	}
	if named != nil {
		return named
	}
	return around
}

func (r *receptor) medium() string {
	if r.Quantity == dataset.WetDeposit || r.Quantity == dataset.DryDeposit {
		return dataset.Deposit
	}
	return dataset.Air
}

func (m *matcher) serves(r *receptor, kind *readingKind) bool {
	species := cmp.Or(kind.Species, m.Species)
	ofSpecies := len(m.species) < 2 || r.Species == "" || sameSpecies(r.Species, species)
	return ofSpecies && (r.medium() == kind.Medium || kind.Medium == "")
}

// meaningOfStamps decides what the readings that have one time mean by it: whatever gives the most of them a field.
// Tables for footprints usually give the start of a sample, and others its end.
func (m *matcher) meaningOfStamps(near [][]*receptor) stamp {
	var matched [withinSample + 1]int
	for i := range near {
		for meaning := range matched {
			if m.periodOf(i).Length() == 0 && slices.ContainsFunc(m.inTime(i, near[i], stamp(meaning)), func(r *receptor) bool { return r.length() > 0 }) {
				matched[meaning]++
			}
		}
	}
	most := slices.Max(matched[:])
	if m.receptors[0].Quantity == dataset.MoleFraction && matched[sampleStart] == most {
		return sampleStart
	}
	meaning := stamp(slices.Index(matched[:], most))
	if most > 0 && meaning == sampleEnd && matched[sampleStart] == most {
		m.notes.add("one_time", "the readings have one time each, which is taken as the end of the sample, though its start would fit the runs too; give both to be sure")
	}
	return meaning
}

// inTime returns the receptors whose period is the reading's or, failing these, those whose periods make it up or hold it.
func (m *matcher) inTime(reading int, near []*receptor, meaning stamp) []*receptor {
	sample := m.periodOf(reading)
	// misfit is the time by which a receptor's period is off, and negative if that is too much.
	misfit := func(r *receptor) time.Duration {
		start, end := sample.Start.Sub(r.Start).Abs(), sample.End.Sub(r.End).Abs()
		allowed := min(r.slack(), max(sample.Length(), r.length())/4)
		switch isInstant := sample.Length() == 0; {
		case r.Start.IsZero() && !isInstant:
			start = 0
		case r.length() == 0 && isInstant:
			start, allowed = 0, r.slack()/2
		case r.length() == 0:
			return -1
		case isInstant && meaning == sampleEnd:
			start = 0
		case isInstant && meaning == sampleStart:
			end = 0
		case isInstant && !sample.End.Before(r.Start) && sample.End.Before(r.End):
			return 0
		}
		if max(start, end) > allowed {
			return -1
		}
		return start + end
	}
	if fitting := slices.DeleteFunc(slices.Clone(near), func(r *receptor) bool { return misfit(r) < 0 }); len(fitting) > 0 || sample.Length() == 0 {
		return least(m.nearest(reading, fitting), func(r *receptor) float64 { return misfit(r).Seconds() }, 0)
	}
	return m.nearest(reading, slices.DeleteFunc(slices.Clone(near), func(r *receptor) bool {
		if r.length() == 0 {
			return r.Start.IsZero() || r.End.Before(sample.Start) || !r.End.Before(sample.End)
		}
		// A tower's short samples share the footprint of their hour.
		return shareIn(r.Period, sample) <= 0.5 && (r.Quantity != dataset.MoleFraction || shareIn(sample, r.Period) <= 0.5)
	}))
}

// nearest keeps the receptors that lie nearest to a reading, in height and, unless they bear its name, in position.
func (m *matcher) nearest(reading int, receptors []*receptor) []*receptor {
	if len(receptors) > 1 && m.stationOf[receptors[0]] == "" {
		lon, lat := m.positionOf(reading)
		receptors = least(receptors, func(r *receptor) float64 { return r.distance(lon, lat) }, 1e-3)
	}
	if m.at.Height != nil {
		receptors = least(receptors, func(r *receptor) float64 {
			if r.medium() != dataset.Air {
				return math.NaN()
			}
			return math.Abs(r.Height - m.at.Height[reading])
		}, 0)
	}
	return receptors
}

// least keeps the receptors whose measure is within a margin of the smallest, or is NaN.
func least(receptors []*receptor, measure func(*receptor) float64, margin float64) []*receptor {
	smallest := math.Inf(1)
	for _, r := range receptors {
		if v := measure(r); v < smallest {
			smallest = v
		}
	}
	return slices.DeleteFunc(receptors, func(r *receptor) bool { return measure(r) > smallest+margin })
}

// partsOf groups a reading's receptors. Air is the mean over the parts of the sample, and deposit their sum.
// It returns nil if they leave out more than a quarter of the sample.
func (m *matcher) partsOf(reading int, receptors []*receptor) (parts []part, err error) {
	sample := m.periodOf(reading)
	for _, r := range receptors {
		if first := receptors[0]; r.medium() != first.medium() {
			return nil, fmt.Errorf("%s is for the air and the ground alike (%s and %s); add a column \"kind\" to the table", match.Label(m.at, reading), first, r)
		} else if r.medium() == dataset.Air && math.Abs(r.Height-first.Height) > 1+first.Height/2 {
			return nil, fmt.Errorf("%s has fields for the heights %v m and %v m (%s and %s); add a column \"height\" to the table, or leave one out",
				match.Label(m.at, reading), first.Height, r.Height, first, r)
		}
		k := slices.IndexFunc(parts, func(p part) bool {
			other := p.members[0]
			return other.End.Equal(r.End) && (r.Quantity == other.Quantity || r.medium() == dataset.Air)
		})
		if k < 0 {
			k, parts = len(parts), append(parts, part{weight: 1})
		}
		parts[k].members = append(parts[k].members, r)
	}
	// Wet and dry deposit each cover the sample on their own.
	covered := map[bool]float64{}
	for k, p := range parts {
		r := p.members[0]
		if r.length() > 0 && sample.Length() > 0 {
			parts[k].weight = shareIn(sample, r.Period)
		}
		covered[r.Quantity == dataset.WetDeposit] += parts[k].weight
	}
	for k, p := range parts {
		r := p.members[0]
		whole := covered[r.Quantity == dataset.WetDeposit]
		if whole < 0.75 {
			return nil, nil
		}
		if parts[k].weight /= whole; r.medium() == dataset.Deposit && sample.Length() > 0 {
			parts[k].weight *= sample.Length().Seconds() / max(1, r.length().Seconds())
		}
	}
	return parts, nil
}
