package table

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/retrodict/retrodict/dataset"
	"github.com/retrodict/retrodict/internal/cell"
)

func (b *body) readKinds(m *dataset.Measurements) (err error) {
	if m.Unit, err = b.headerUnit(); err != nil {
		return err
	}
	var cells [3][]string
	for i, r := range [...]role{medium, species, unit} {
		if c := b.one(r); c != nil {
			cells[i] = c.cells
		}
	}
	return SetKinds(m, cells[0], cells[1], cells[2])
}

// SetKinds fills Kind from the readings' media, species and units, each of which may be nil and is overwritten.
// It leaves Unit set only if all readings share one.
func SetKinds(m *dataset.Measurements, media, named, units []string) error {
	media, named, units = unify(media, mediumOf), unify(named, cell.SpeciesKey), unify(units, cell.UnitKey)
	if media == nil && named == nil && units == nil {
		return nil
	}
	m.Kind = make([]dataset.Kind, max(len(media), len(named), len(units)))
	for i, s := range media {
		m.Kind[i].Medium = mediumOf(s)
	}
	for i, s := range named {
		m.Kind[i].Species = s
	}
	for i := range m.Kind {
		if m.Kind[i].Unit = m.Unit; units != nil {
			m.Kind[i].Unit = units[i]
		}
	}
	if units != nil {
		if err := completeKinds(m); err != nil {
			return err
		}
	}
	if m.Unit = m.Kind[0].Unit; slices.ContainsFunc(m.Kind, func(k dataset.Kind) bool { return k.Unit != m.Unit }) {
		m.Unit = ""
	}
	return nil
}

// completeKinds gives a row that leaves its unit or its medium empty that of the rows which it otherwise agrees with.
func completeKinds(m *dataset.Measurements) error {
	const several = "\x00"
	agree := func(known, s string) string {
		if known != "" && s != "" && known != s {
			return several
		}
		return cmp.Or(known, s)
	}
	unitOf, mediumOfUnit := map[dataset.Kind]string{}, map[string]string{}
	for _, k := range m.Kind {
		for _, like := range [...]dataset.Kind{{Medium: k.Medium, Species: k.Species}, {Medium: k.Medium}, {}} {
			unitOf[like] = agree(unitOf[like], k.Unit)
		}
		mediumOfUnit[k.Unit] = agree(mediumOfUnit[k.Unit], k.Medium)
	}
	for i := range m.Kind {
		k := &m.Kind[i]
		if k.Unit == "" {
			k.Unit = cmp.Or(unitOf[*k], unitOf[dataset.Kind{Medium: k.Medium}], m.Unit)
		}
		if k.Unit == several {
			place := fmt.Sprint("reading ", i+1)
			if m.Line != nil {
				place = fmt.Sprint("line ", m.Line[i])
			}
			return dataset.Malformed("%s: the unit is missing, and the other readings have several; fill it in", place)
		}
		if k.Medium == "" && mediumOfUnit[k.Unit] != several {
			k.Medium = mediumOfUnit[k.Unit]
		}
	}
	return nil
}

// unify returns the cells, each in the first spelling that has its key, or nil if all are empty.
func unify(cells []string, key func(string) string) []string {
	spellings, first := map[string]string{}, map[string]string{}
	for i, s := range cells {
		spelling, seen := spellings[s]
		if !seen && !cell.Missing(s) {
			own := unescape(strings.Clone(s))
			spelling = cmp.Or(first[key(own)], own)
			spellings[s], first[key(own)] = spelling, spelling
		}
		cells[i] = spelling
	}
	if len(first) == 0 {
		return nil
	}
	return cells
}

// mediumOf returns the medium that a cell names, in lower case if it is none of the usual three.
func mediumOf(s string) string {
	switch s {
	case "", dataset.Air, dataset.Deposit, dataset.Dose:
		return s
	}
	s = cell.Fold(s)
	switch strings.Join(wordsOf(s), " ") {
	case "air", "air concentration", "air activity", "concentration", "conc", "airborne", "aerosol", "air filter", "activity concentration":
		return dataset.Air
	case "ground", "deposition", "deposit", "dep", "ground deposition", "total deposition", "surface deposition", "fallout", "surface activity":
		return dataset.Deposit
	case "dose", "dose rate", "doserate", "gamma", "gamma dose", "gamma dose rate", "gdr", "ambient dose rate", "air dose rate", "ambient dose equivalent rate":
		return dataset.Dose
	}
	return s
}

// headerUnit returns the unit that the header of the readings gives.
func (b *body) headerUnit() (string, error) {
	found := b.statedUnit
	if c := b.one(value); c != nil {
		_, found = splitUnit(c.header)
	}
	for _, c := range [...]*column{b.one(sigma), b.one(limit)} {
		if c == nil {
			continue
		}
		_, own := splitUnit(c.header)
		if own, key := cell.UnitKey(own), cell.UnitKey(found); strings.Contains(key, "/") && strings.Contains(own, "/") &&
			!slices.Contains(strings.FieldsFunc(own, func(r rune) bool { return r == ',' || r == ';' }), key) && !strings.HasPrefix(own, key) {
			return "", fmt.Errorf("%s is not in the unit of the readings, %s; convert it", c, found)
		}
	}
	return strings.Clone(found), nil
}
