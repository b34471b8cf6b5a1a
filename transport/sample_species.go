package transport

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/retrodict/retrodict/dataset"
	"github.com/retrodict/retrodict/internal/cell"
	"github.com/retrodict/retrodict/nuclide"
)

// species is one of the matrix's.
type species struct {
	// name heads its columns, tracer is what the runs call it, and measured what the readings and the coefficients do, if anything.
	name, tracer, measured string
	// cloud and ground are its dose-rate coefficients.
	cloud, ground float64
}

// abbreviates reports whether a tracer's name is a species', or that name cut to HYSPLIT's four letters, as C137 is Cs-137.
func abbreviates(tracer, name string) bool {
	short, long := cell.SpeciesKey(tracer), cell.SpeciesKey(name)
	_, err := nuclide.Find(name)
	return short == long || err == nil && len(short) == 4 && len(long) == 5 && short == long[:1]+long[2:]
}

// chooseSpecies pairs the runs' tracers with the species that the readings and the coefficients name.
func (s *sampler) chooseSpecies() error {
	var offered, named []string
	for _, run := range s.runs {
		for _, release := range run.Releases {
			offered = withSpecies(offered, release.Species)
		}
	}
	for _, kind := range s.kinds.kinds {
		named = withSpecies(named, kind.Species)
	}
	for _, name := range slices.Concat(slices.Sorted(maps.Keys(s.Cloud)), slices.Sorted(maps.Keys(s.Ground))) {
		named = withSpecies(named, name)
	}
	named = slices.DeleteFunc(named, func(name string) bool { return name == "" })
	for _, tracer := range offered {
		sp := species{name: tracer, tracer: tracer}
		if indexOfSpecies(named, tracer) >= 0 {
			sp.measured = tracer
		} else if k := slices.IndexFunc(named, func(name string) bool { return abbreviates(tracer, name) }); k >= 0 {
			sp.measured = named[k]
		}
		s.species = append(s.species, sp)
	}
	// A single tracer that is no nuclide stands for whatever was measured.
	if _, err := nuclide.Find(offered[0]); len(offered) == 1 && len(named) == 1 {
		if _, unknown := nuclide.Find(named[0]); err != nil && unknown == nil && s.species[0].measured == "" {
			s.species[0].name = named[0]
		}
		s.species[0].measured = named[0]
	} else if len(offered) == 1 && len(named) > 1 && err != nil && s.species[0].measured == "" {
		s.species = nil
		for _, name := range named {
			s.species = append(s.species, species{name: name, tracer: offered[0], measured: name})
		}
		s.notes.add("one_tracer", "the runs' only tracer, %s, stands for each of %s, which are thus taken to settle alike", offered[0], strings.Join(named, ", "))
	}
	if err := s.keepWanted(); err != nil {
		return err
	}
	return s.takeCoefficients()
}

func (sp species) is(name string) bool {
	return sameSpecies(sp.name, name) || sameSpecies(sp.measured, name)
}

func (s *sampler) speciesNames() (names []string) {
	for _, sp := range s.species {
		names = append(names, sp.name)
	}
	return names
}

func (s *sampler) keepWanted() error {
	var chosen []species
	for _, name := range s.Species {
		k := slices.IndexFunc(s.species, func(sp species) bool { return sp.is(name) || len(s.species) == 1 && sameSpecies(sp.tracer, name) })
		if k < 0 {
			return fmt.Errorf("no run has the species %q; choose from %s", name, strings.Join(s.speciesNames(), ", "))
		}
		if !slices.Contains(chosen, s.species[k]) {
			chosen = append(chosen, s.species[k])
		}
	}
	if chosen != nil {
		s.species = chosen
	}
	return nil
}

func (s *sampler) takeCoefficients() error {
	if !s.kinds.has(dataset.Dose) {
		if len(s.Cloud)+len(s.Ground) > 0 {
			return errors.New("dose-rate coefficients are given, but no reading is a dose rate; give such readings the kind \"dose\", or a unit such as nSv/h")
		}
		return nil
	}
	deposits := slices.ContainsFunc(s.runs, func(run *forwardRun) bool { return run.HasDeposition })
	for k := range s.species {
		sp := &s.species[k]
		cloud, hasCloud := sp.coefficient(s.Cloud)
		ground, hasGround := sp.coefficient(s.Ground)
		switch name := cmp.Or(sp.measured, sp.name); {
		case !hasCloud:
			return fmt.Errorf("dose rates need the cloud coefficient of %s, in Sv/s per Bq/m³; give it, or leave that species out", name)
		case !hasGround && deposits:
			return fmt.Errorf("dose rates need the ground coefficient of %s, in Sv/s per Bq/m²; give it, or 0 for a gas that does not settle", name)
		case !(min(cloud, ground) >= 0) || math.IsInf(cloud+ground, 0):
			return fmt.Errorf("a dose-rate coefficient of %s is negative or not finite", name)
		case max(cloud, ground) > largestCoefficient:
			s.notes.addOnce("large_coefficient", "a dose-rate coefficient of %s is %g, far above any nuclide's; check that it is in Sv/s per Bq/m³ or Bq/m²", name, max(cloud, ground))
		}
		sp.cloud, sp.ground = cloud, ground
	}
	return nil
}

// largestCoefficient is, in Sv/s per Bq/m³, the dose rate in a half-infinite cloud that emits some 150 MeV of gamma rays a decay.
const largestCoefficient = 1e-11

func (sp species) coefficient(given map[string]float64) (float64, bool) {
	for _, name := range slices.Sorted(maps.Keys(given)) {
		if name != "" && sp.is(name) {
			return given[name], true
		}
	}
	value, ok := given[""]
	return value, ok
}

// sees reports whether readings of a kind respond to a species. Those that name none measure the sum of all.
func (sp species) sees(kind *readingKind) bool { return kind.Species == "" || sp.is(kind.Species) }

// coverSpecies leaves out the readings of species that the matrix lacks.
func (s *sampler) coverSpecies() {
	seen := make([]bool, len(s.kinds.kinds))
	for k := range seen {
		kind := &s.kinds.kinds[k]
		seen[k] = slices.ContainsFunc(s.species, func(sp species) bool { return sp.sees(kind) })
		if kind.Species == "" && kind.Medium != dataset.Dose && len(s.species) > 1 {
			s.notes.addOnce("species_summed", "a reading without a species is taken as the sum of %s; if it measured one, choose that species, or add a column \"species\" to the table",
				strings.Join(s.speciesNames(), ", "))
		}
	}
	for i, k := range s.kinds.of {
		if !seen[k] {
			s.dropped[i] = cmp.Or(s.dropped[i], otherSpecies)
		}
	}
}
