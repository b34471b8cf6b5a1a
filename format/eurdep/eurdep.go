// Package eurdep reads the radiological records of EURDEP messages, in which Europe's networks exchange dose rates
// and concentrations in air.
package eurdep

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"strings"

	"github.com/retrodict/retrodict/dataset"
	"github.com/retrodict/retrodict/internal/cell"
	"github.com/retrodict/retrodict/internal/english"
	"github.com/retrodict/retrodict/internal/table"
)

// Recognise reports whether a text opens a message within its first lines, which may follow the headers of an e-mail.
func Recognise(content string) bool {
	return strings.Contains(strings.ToUpper(content[:min(len(content), 4096)]), `\BEGIN_EURDEP`)
}

// Read returns the readings of all messages in a text. One that is sent again replaces the earlier.
func Read(ctx context.Context, content string) (*dataset.Measurements, error) {
	records, places, err := parse(ctx, content)
	if err != nil {
		return nil, err
	}
	rows := &table.Rows{}
	rows.Append(0, []string{"station", "lon", "lat", "height", "start", "end", "kind", "species", "unit", "value", "flag"})
	const identifying = 9
	known := map[string][]string{}
	var backwards []int
	for _, r := range records {
		row, err := r.row(places)
		if err != nil {
			return nil, err
		}
		if start, end := row[4], row[5]; endsBefore(end, start) {
			backwards = append(backwards, r.line)
		} else if id := strings.Join(row[:identifying], "\x00"); known[id] != nil {
			copy(known[id], row)
		} else {
			known[id] = row
			rows.Append(r.line, row)
		}
	}
	if len(known) == 0 {
		return nil, dataset.Malformed("the EURDEP file has no usable radiological record; check that this is the right file")
	}
	sheet, err := table.New(table.Sheet{Chunks: []table.Chunk{rows}, Separator: ','})
	if err != nil {
		return nil, err
	}
	m, err := sheet.Measurements(ctx, "")
	if err == nil && backwards != nil {
		m.Warnings = append(m.Warnings, fmt.Sprintf("left out %s whose end lies before its beginning, the first on line %d",
			english.Count(len(backwards), "EURDEP record"), backwards[0]))
	}
	return m, err
}

func endsBefore(end, start string) bool {
	to, err := cell.ParseTime(end)
	from, _ := cell.ParseTime(start)
	return err == nil && to.Before(from)
}

// row returns the record's cells in a table of measurements. What it leaves unsaid comes from its locality.
func (r record) row(places map[string]record) ([]string, error) {
	code := r.get("LOCALITY_CODE")
	place, listed := places[code]
	if r.place != nil {
		place, listed = *r.place, true
	}
	either := func(field string) string { return cmp.Or(r.get(field), place.get(field)) }
	if !listed && code == "" && r.get("LONGITUDE") == "" {
		return nil, dataset.Malformed("line %d: the record has neither a locality nor a position; add LOCALITY_CODE", r.line)
	}
	unit, species, medium := r.get("UNIT"), r.get("NUCLIDE"), r.get("SAMPLE_TYPE")
	switch key := cell.UnitKey(unit); {
	case strings.Contains(key, "sv/") || strings.Contains(key, "gy/"):
		if medium = dataset.Dose; strings.EqualFold(species, "T-GAMMA") {
			species = ""
		}
	case strings.HasSuffix(key, "bq/m3") && (medium == "" || strings.HasPrefix(strings.ToUpper(medium), "A")):
		medium = dataset.Air
	case strings.HasSuffix(key, "bq/m2"):
		medium = dataset.Deposit
	}
	return []string{cmp.Or(code, either("LOCALITY_NAME")), either("LONGITUDE"), either("LATITUDE"), either("HEIGHT_ABOVE_LAND"),
		cmp.Or(r.get("SAMPLE_BEGIN"), r.get("BEGIN")), cmp.Or(r.get("SAMPLE_END"), r.get("END")),
		medium, species, unit, r.get("VALUE"), cmp.Or(r.get("VALUE_CONSTRAINT"), r.get("VALUE_TYPE"))}, nil
}

// record is one line of a section, with the field list and the defaults that held there.
type record struct {
	line     int
	values   []string
	fields   map[string]int
	defaults map[string]string
	// place is the locality as it was last described before the record, or nil.
	place *record
}

func (r record) get(field string) string {
	if at, listed := r.fields[field]; listed && at < len(r.values) && r.values[at] != "" && r.values[at] != "-" {
		return r.values[at]
	}
	return r.defaults[field]
}

// parse returns the radiological records, and the localities by their codes.
func parse(ctx context.Context, content string) (records []record, places map[string]record, err error) {
	const mostDefaults = 256
	places = map[string]record{}
	var section string
	var current record
	inDefaults, inComment, open := false, false, false
	for line, text := range statements(content) {
		keyword, rest := text, ""
		if at := strings.IndexAny(text, " \t"); at >= 0 {
			keyword, rest = text[:at], strings.TrimSpace(text[at:])
		}
		switch keyword = strings.ToUpper(keyword); {
		case ctx.Err() != nil:
			return nil, nil, ctx.Err()
		case inComment || keyword == "BEGIN_COMMENT":
			inComment = keyword != "END_COMMENT"
		case keyword == "BEGIN_EURDEP" || keyword == "END_EURDEP":
			open, section = keyword == "BEGIN_EURDEP", ""
		case keyword == "BEGIN_DEFAULT":
			inDefaults, current.defaults = true, maps.Clone(current.defaults)
		case keyword == "END_DEFAULT":
			inDefaults = false
		case strings.HasPrefix(keyword, "BEGIN_") || strings.HasPrefix(keyword, "END_"):
			section, current, inDefaults = keyword, record{defaults: map[string]string{}}, false
		case section != "BEGIN_LOCALITY" && section != "BEGIN_RADIOLOGICAL":
		case inDefaults:
			if current.defaults[keyword] = strings.Trim(rest, `"`); len(current.defaults) > mostDefaults {
				return nil, nil, dataset.TooLarge("line %d: a section has more than %d defaults, which is the limit", line, mostDefaults)
			}
		case keyword == "FIELD_LIST":
			current.fields = map[string]int{}
			for i, name := range splitValues(strings.ToUpper(rest)) {
				current.fields[name] = i
			}
		default:
			r := current
			if r.line, r.values = line, splitValues(text); len(r.values) != len(r.fields) {
				return nil, nil, dataset.Malformed("line %d has %d values, where its FIELD_LIST names %d; complete it, and put quotes around text that holds a comma",
					line, len(r.values), len(r.fields))
			}
			code := r.get("LOCALITY_CODE")
			if section == "BEGIN_LOCALITY" {
				places[code] = r
				continue
			}
			if place, listed := places[code]; listed {
				r.place = &place
			}
			records = append(records, r)
		}
	}
	if open {
		return nil, nil, dataset.Malformed(`the last message lacks its \END_EURDEP; copy the file again if it was cut short`)
	}
	return records, places, nil
}
