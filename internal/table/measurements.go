package table

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/retrodict/retrodict/dataset"
	"github.com/retrodict/retrodict/internal/cell"
	"github.com/retrodict/retrodict/internal/parallel"
)

// Measurements reads the table as readings. They are in the named column or, without a name, in the one called
// "value" or the like, or in the only column of numbers that is no label. A single row is a list of readings too.
func (t *Table) Measurements(ctx context.Context, name string) (*dataset.Measurements, error) {
	if only := t.first[0]; name == "" && len(t.first) == 1 && only.numbers > 1 && !t.hasHeader {
		if cells := only.cells[:only.filled]; !slices.ContainsFunc(cells, func(s string) bool { return !isReading(s) && !cell.Missing(s) }) {
			return t.rowOfReadings(only)
		}
	}
	p, err := t.planReadings(name)
	if err != nil {
		return nil, err
	}
	b, err := t.read(ctx, p)
	if err != nil {
		return nil, err
	}
	return b.measurements()
}

// Labels reads what the table says about its rows, and no readings.
func (t *Table) Labels(ctx context.Context) (*dataset.Measurements, error) {
	columns, statedUnit := slices.Clone(t.columns), ""
	if p, err := t.planReadings(""); err == nil {
		_, statedUnit = splitUnit(p.one(value).header)
	}
	for j, c := range columns {
		if c.role == value || c.role == sigma || c.role == limit || c.role == flag {
			columns[j].role, columns[j].exact = remark, true
		}
	}
	p, err := t.assign(columns)
	if err != nil {
		return nil, err
	}
	p.matrix, p.statedUnit = nil, statedUnit
	b, err := t.read(ctx, p)
	if err != nil {
		return nil, err
	}
	return b.measurements()
}

// HasReadings reports whether a header says which column holds readings.
func (t *Table) HasReadings() bool {
	return slices.ContainsFunc(t.columns, func(c column) bool { return c.role == value })
}

func (t *Table) rowOfReadings(only row) (*dataset.Measurements, error) {
	cells := only.cells
	if last := len(cells) - 1; cells[last] == "" {
		cells = cells[:last]
	}
	b := &body{plan: &plan{}, table: t, lines: slices.Repeat([]int{only.line}, len(cells))}
	b.plan.labels[value] = []*column{{cells: cells}}
	return b.measurements()
}

func (b *body) fault(i int, c *column, format string, args ...any) error {
	return dataset.Malformed("line %d, %s: %s", b.lines[i], c, fmt.Sprintf(format, args...))
}

// measurements interprets the labels.
func (b *body) measurements() (*dataset.Measurements, error) {
	m := &dataset.Measurements{Line: b.lines}
	// Each of these fills fields of its own.
	readers := [...]func(*dataset.Measurements) error{b.readTimes, b.readReadings, b.readPlaces}
	var errs [len(readers)]error
	parallel.For(len(readers), func(_, i int) { errs[i] = readers[i](m) })
	if err := cmp.Or(errs[:]...); err != nil {
		return nil, err
	}
	return m, nil
}

func (b *body) readPlaces(m *dataset.Measurements) (err error) {
	if m.Lon, err = b.degrees(b.one(lon), "EW", 360); err != nil {
		return err
	}
	m.Station = names(b.one(station), m.Lon)
	if m.Lat, err = b.degrees(b.one(lat), "NS", 90); err != nil {
		return err
	}
	m.Height, err = b.heights(b.one(height))
	return err
}

// heights reads a column in metres.
func (b *body) heights(c *column) ([]float64, error) {
	if c == nil || isBlank(c.cells) {
		return nil, nil
	}
	_, stated := splitUnit(c.header)
	metres := 1.0
	if words := wordsOf(stated); len(words) > 0 {
		metres = cmp.Or(map[string]float64{"km": 1000, "cm": 0.01, "ft": 0.3048, "feet": 0.3048}[words[0]], 1)
	}
	heights := make([]float64, len(c.cells))
	for i, s := range c.cells {
		v, ok := cell.Number(strings.TrimRight(s, " m"))
		if cell.Missing(s) {
			v = math.NaN()
		} else if !ok || math.IsInf(v, 0) {
			return nil, b.fault(i, c, "%q is not a height; write it in metres above the ground, or leave the cell empty", cell.Excerpt(s))
		}
		heights[i] = v * metres
	}
	return heights, nil
}

// unescape drops the apostrophe that keeps a name from being a formula or a comment.
func unescape(name string) string {
	if len(name) > 1 && name[0] == '\'' && strings.Contains("=+-@#%", name[1:2]) {
		return name[1:]
	}
	return name
}

// names copies a column of text, so that the file's text can be freed. Names that differ only as [cell.Fold] allows
// get the first spelling, unless their longitudes show them to be two places.
func names(c *column, lons []float64) []string {
	if c == nil || isBlank(c.cells) {
		return nil
	}
	type identity struct {
		folded string
		lon    uint64
	}
	spellings, first := map[string]string{}, map[identity]string{}
	for i, s := range c.cells {
		spelling, seen := spellings[s]
		if !seen {
			spelling = unescape(strings.Clone(s))
			id := identity{folded: cell.Fold(spelling)}
			if lons != nil {
				id.lon = math.Float64bits(lons[i])
			}
			spelling = cmp.Or(first[id], spelling)
			spellings[s], first[id] = spelling, spelling
		}
		c.cells[i] = spelling
	}
	return c.cells
}

func (b *body) degrees(c *column, hemispheres string, most float64) ([]float64, error) {
	if c == nil {
		return nil, nil
	}
	degrees := make([]float64, len(c.cells))
	for i, s := range c.cells {
		v, ok := cell.Degrees(s, hemispheres)
		if !ok && cell.Missing(s) {
			v = math.NaN()
		} else if !ok || math.Abs(v) > most {
			return nil, b.fault(i, c, "%q is not a position between -%v and %v degrees; correct it, or leave the cell empty", cell.Excerpt(s), most, most)
		}
		degrees[i] = v
	}
	return degrees, nil
}
