package transport

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/retrodict/retrodict/dataset"
	"github.com/retrodict/retrodict/internal/cell"
	"github.com/retrodict/retrodict/internal/english"
	"github.com/retrodict/retrodict/nuclide"
)

// Decay says what is to be done about radioactive decay between release and sample. It is never applied to a run that records its own.
type Decay int

const (
	// DecayAuto applies it where a nuclide or a half-life is given, or where the readings name a nuclide and the run is known to have had none.
	DecayAuto Decay = iota
	// DecayAdd applies it also where only the run names the nuclide, or where its file does not record decay, as HYSPLIT's do not.
	// Every species must then be a known nuclide.
	DecayAdd
	// DecayDone says that such runs had it. Only what lies on the ground still decays.
	DecayDone
	// DecayNone applies none, as for readings that were corrected for it.
	DecayNone
)

// decayRule decides the decay of each run, and remembers what users should be told.
type decayRule struct {
	mode Decay
	// given is the nuclide that the caller named, if any, and reference the time that amounts are referred to.
	given     nuclide.Nuclide
	reference time.Time
	// species are those that were asked about, and the others list nuclides by what became of their decay.
	species, applied, unknown, lacking, already []string
}

func newDecayRule(mode Decay, name string, halfLife time.Duration, reference time.Time) (rule *decayRule, err error) {
	rule = &decayRule{mode: mode, reference: reference}
	switch {
	case halfLife < 0:
		return nil, fmt.Errorf("the half-life is %v; it must be above 0", halfLife)
	case mode == DecayNone && (name != "" || halfLife > 0):
		return nil, errors.New("a nuclide or a half-life is given, but no decay is wanted; leave out one of them")
	case halfLife > 0:
		rule.given = nuclide.Nuclide{Name: cmp.Or(name, "the tracer"), HalfLife: halfLife.Seconds()}
	case name != "":
		rule.given, err = nuclide.Find(name)
	}
	return rule, err
}

// decayRates are per second.
type decayRates struct {
	// missing is the decay in the air that the run lacks, and whole is the nuclide's own.
	missing, whole float64
}

// rates returns the decay of a run's tracer over the given time. Measured is what the readings call it, if anything.
func (d *decayRule) rates(tracer dataset.Tracer, measured string, length time.Duration) (decayRates, error) {
	species := cmp.Or(measured, tracer.Species)
	isGiven := d.given.HalfLife > 0
	if d.species = withSpecies(d.species, species); isGiven && len(d.species) > 1 {
		return decayRates{}, fmt.Errorf("one half-life is given for several species (%s); choose one species, or name them as nuclides", strings.Join(d.species, ", "))
	}
	n, err := d.given, error(nil)
	if !isGiven {
		if n, err = nuclide.Find(species); err != nil {
			n, _ = nuclide.Find(tracer.Species)
		}
	}
	known := n.HalfLife > 0
	// Decay of under a hundredth is not worth a word.
	mention := func(list *[]string) {
		if n.DecayConstant()*length.Seconds() > 0.01 {
			*list = withSpecies(*list, fmt.Sprintf("%s (half-life %s)", n.Name, inDaysOrHours(n.HalfLife)))
		}
	}
	switch {
	case tracer.Decay > 0 && known && math.Abs(tracer.Decay-n.DecayConstant())*length.Seconds() > 0.01 && math.Abs(tracer.Decay/n.DecayConstant()-1) > 0.05 && d.mode != DecayNone:
		return decayRates{}, fmt.Errorf("the run's %s already decays with a half-life of %s, which is not that of %s, %s; give a run of that nuclide, or one without decay",
			cmp.Or(tracer.Species, "tracer"), inDaysOrHours(math.Ln2/tracer.Decay), n.Name, inDaysOrHours(n.HalfLife))
	case tracer.Decay > 0:
		if known && (isGiven || d.mode == DecayAdd) {
			mention(&d.already)
		}
		return decayRates{whole: tracer.Decay}, nil
	case !known && (d.mode == DecayAdd || d.mode == DecayDone || !d.reference.IsZero()):
		if species == "" {
			err = errors.New("neither the runs nor the readings name a species; name the nuclide, or give its half-life")
		}
		return decayRates{}, err
	case d.mode == DecayNone && !d.reference.IsZero():
		return decayRates{}, errors.New("amounts cannot be referred to one time without decay")
	case !known || d.mode == DecayNone:
		return decayRates{}, nil
	case d.mode == DecayDone && tracer.Decay == 0:
		return decayRates{}, fmt.Errorf("the file shows that its run had no decay; let the decay of %s be added", n.Name)
	case d.mode == DecayDone:
		return decayRates{whole: n.DecayConstant()}, nil
	case math.IsNaN(tracer.Decay) && !isGiven && d.mode == DecayAuto && !d.reference.IsZero():
		return decayRates{}, fmt.Errorf("the file does not say whether its run let %s decay; say whether decay is to be added or was done", n.Name)
	case math.IsNaN(tracer.Decay) && !isGiven && d.mode == DecayAuto:
		mention(&d.unknown)
		return decayRates{}, nil
	case measured == "" && !isGiven && d.mode == DecayAuto && d.reference.IsZero():
		mention(&d.lacking)
		return decayRates{}, nil
	}
	mention(&d.applied)
	return decayRates{n.DecayConstant(), n.DecayConstant()}, nil
}

// referral returns the amount that must be released during a period for one unit to be left at the reference time.
func (d *decayRule) referral(rates decayRates, release dataset.Period) (float64, error) {
	if d.reference.IsZero() {
		return 1, nil
	}
	factor := math.Exp(rates.whole*d.reference.Sub(release.End).Seconds()) / meanLeft(rates.whole, release.Length())
	if !(factor > 1e-12 && factor < 1e12) {
		return 0, fmt.Errorf("the reference time, %s, lies over forty half-lives from the release at %s; choose one near the release", cell.Stamp(d.reference), cell.Stamp(release.Start))
	}
	return factor, nil
}

func (d *decayRule) report(n *notes) {
	if d.applied != nil {
		n.add("decay_applied", "the decay of %s between release and sample was applied, since the runs had none", strings.Join(d.applied, ", "))
	}
	if d.already != nil {
		n.add("decay_in_runs", "the runs already let %s decay, so that was not applied again", strings.Join(d.already, ", "))
	}
	if d.lacking != nil {
		n.add("decay_lacking", "the runs carry %s without decay, and none was applied; unless the readings are corrected for it, let it be added", strings.Join(d.lacking, ", "))
	}
	if d.unknown != nil {
		n.add("decay_unknown", "the files do not say whether their runs let %s decay, and no decay was applied; say whether it is to be added or was done", strings.Join(d.unknown, ", "))
	}
}

func inDaysOrHours(seconds float64) string {
	switch hours := seconds / 3600; {
	case hours < 48:
		return english.Figure(hours) + " hours"
	case hours < 24*1000:
		return english.Figure(hours/24) + " days"
	default:
		return english.Figure(hours/24/365.2422) + " years"
	}
}

// meanLeft returns the mean of exp(−rate·t) for t from 0 to length.
func meanLeft(rate float64, length time.Duration) float64 {
	if x := rate * length.Seconds(); x > 0 {
		return -math.Expm1(-x) / x
	}
	return 1
}

// surviving returns the mean share that is left of what was released during one period when it is sampled during another.
// Where they overlap, only the times of release before each time of sampling count.
func surviving(rate float64, release, sample dataset.Period) float64 {
	if rate == 0 {
		return 1
	}
	if gap := sample.Start.Sub(release.End); gap >= 0 {
		return math.Exp(-rate*gap.Seconds()) * meanLeft(rate, release.Length()) * meanLeft(rate, sample.Length())
	}
	const parts = 64
	var left, all float64
	for k := range time.Duration(parts) {
		now := sample.Start.Add(sample.Length() / (2 * parts) * (2*k + 1))
		if released := min(now.Sub(release.Start), release.Length()); released >= 0 {
			weight := max(released.Seconds(), 1e-9) // a release may be an instant
			left += weight * math.Exp(-rate*max(0, now.Sub(release.End).Seconds())) * meanLeft(rate, released)
			all += weight
		}
	}
	if all == 0 {
		return 1
	}
	return left / all
}

func indexOfSpecies(names []string, name string) int {
	if i := slices.Index(names, name); i >= 0 {
		return i
	}
	return slices.IndexFunc(names, func(other string) bool { return cell.SpeciesKey(other) == cell.SpeciesKey(name) })
}

// withSpecies adds a species to a list that lacks it under any spelling.
func withSpecies(names []string, name string) []string {
	if indexOfSpecies(names, name) < 0 {
		return append(names, name)
	}
	return names
}
