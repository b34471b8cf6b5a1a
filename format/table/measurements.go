package table

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/retrodict/retrodict/dataset"
	"github.com/retrodict/retrodict/format/cell"
)

// Measurements reads the table as readings. They are in the named column or, without a name, in the one called
// "value" or the like, or in the only column of numbers that is no label. A single row is a list of readings too.
func (t *Table) Measurements(ctx context.Context, name string) (*dataset.Measurements, error) {
	if only := t.first[0]; name == "" && len(t.first) == 1 && only.numbers > 1 && !t.HasReadings() && t.Shape()[1] == len(only.cells) {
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
	columns := slices.Clone(t.columns)
	for j, c := range columns {
		if c.role == value || c.role == sigma || c.role == limit || c.role == flag || c.role == unit {
			columns[j].role, columns[j].exact = remark, true
		}
	}
	p, err := t.assign(columns)
	if err != nil {
		return nil, err
	}
	p.matrix = nil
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
	m := &dataset.Measurements{Line: b.lines, Species: names(b.one(species), nil)}
	var errs [6]error
	m.Lon, errs[0] = b.degrees(b.one(lon), "EW", 360)
	m.Lat, errs[1] = b.degrees(b.one(lat), "NS", 90)
	m.Limit, errs[2] = b.spreads(b.one(limit), nil)
	errs[3] = b.readTimes(&m.Details)
	if err := cmp.Or(errs[:]...); err != nil {
		return nil, err
	}
	m.Station = names(b.one(station), m.Lon)
	if b.one(value) != nil {
		if err := b.readValues(m); err != nil {
			return nil, err
		}
	}
	m.Sigma, errs[4] = b.spreads(b.one(sigma), m.Value)
	m.Unit, errs[5] = b.unit()
	if err := cmp.Or(errs[:]...); err != nil {
		return nil, err
	}
	return m, nil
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
			spelling = strings.Clone(s)
			if len(s) > 1 && s[0] == '\'' && strings.Contains("=+-@#%", s[1:2]) { // it was kept from being a formula or a comment
				spelling = spelling[1:]
			}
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

// spreads reads deviations or detection limits. Deviations may be percentages of the readings, or doubled (k=2).
func (b *body) spreads(c *column, readings []float64) ([]float64, error) {
	if c == nil {
		return nil, nil
	}
	header := strings.ToLower(strings.ReplaceAll(c.header, " ", ""))
	coverage := 1.0
	if c.role == sigma && (strings.Contains(header, "k=2") || strings.Contains(header, "2σ") || strings.Contains(header, "2sigma")) {
		coverage = 2
	}
	spreads := make([]float64, len(c.cells))
	for i, s := range c.cells {
		if cell.Missing(s) {
			continue
		}
		number, percent := strings.CutSuffix(strings.TrimLeft(s, "±< "), "%")
		v, ok := cell.Number(strings.TrimSpace(number))
		if !ok || math.IsInf(v, 0) || math.IsNaN(v) {
			return nil, b.fault(i, c, "%q is not a number; correct it, or leave the cell empty", cell.Excerpt(s))
		}
		if v < 0 {
			return nil, b.fault(i, c, "%s is negative; if it stands for \"not known\", leave the cell empty", s)
		}
		if percent || strings.Contains(header, "%") {
			if readings == nil {
				return nil, b.fault(i, c, "%s is a percentage; give it in the unit of the readings", s)
			}
			if v *= math.Abs(readings[i]) / 100; math.IsNaN(v) {
				v = 0
			}
		}
		spreads[i] = v / coverage
	}
	return spreads, nil
}

func (b *body) readValues(m *dataset.Measurements) error {
	c, flags := b.one(value), b.one(flag)
	m.Value = make([]float64, len(c.cells))
	for i, s := range c.cells {
		v, ok := cell.Plain(s)
		below := flags != nil && marksBelow(flags, flags.cells[i])
		if !ok {
			number := strings.TrimLeft(s, "<≤= ")
			below = below || strings.ContainsAny(s, "<≤") && !cell.Missing(s)
			if v, ok = cell.Number(number); !ok && namesLimit(number) {
				v, ok, below = 0, true, true
			} else if !ok && cell.Missing(s) {
				v, ok = math.NaN(), true
			}
		}
		if !ok || math.IsInf(v, 0) {
			return b.fault(i, c, "%q is not a reading; write a number, a limit such as <0.3, or nothing for a missing one", cell.Excerpt(s))
		}
		m.Value[i] = v
		hasLimit := m.Limit != nil && m.Limit[i] > 0
		if !below && (v != 0 || !hasLimit) { // a 0 beside a limit is how many laboratories write "not detected"
			continue
		}
		if !(v > 0) && !hasLimit {
			return b.fault(i, c, "%q is below a limit that is not given; write the limit, as <0.3, or add a column \"limit\"", s)
		}
		if m.Below == nil {
			m.Below = make([]bool, len(c.cells))
		}
		if m.Limit == nil {
			m.Limit = make([]float64, len(c.cells))
		}
		if v > 0 && (!hasLimit || strings.ContainsAny(s, "<≤")) {
			m.Limit[i] = v
		}
		m.Value[i], m.Below[i] = 0, true
	}
	return b.checkPlaceholders(c, m.Value)
}

func namesLimit(s string) bool {
	s = strings.ToLower(strings.ReplaceAll(s, ".", ""))
	return exactRole(s) == limit || s == "nd" || s == "bdl" || s == "loq" || s == "not detected"
}

func marksBelow(c *column, s string) bool {
	if s = strings.ToLower(s); strings.HasPrefix(s, "<") || namesLimit(s) {
		return true
	}
	header := strings.ToLower(c.header)
	return !strings.Contains(header, "flag") && !strings.Contains(header, "qualifier") && slices.Contains([]string{"1", "true", "yes", "y", "x"}, s)
}

// checkPlaceholders refuses -999 and its kin where they lie far below all other readings.
func (b *body) checkPlaceholders(c *column, values []float64) error {
	lowest, next := -1, 0.0
	for i, v := range values {
		if v < 0 && (lowest < 0 || v < values[lowest]) {
			lowest = i
		}
	}
	if lowest < 0 {
		return nil
	}
	for _, v := range values {
		if v > values[lowest] {
			next = min(next, v)
		}
	}
	digits := strings.TrimRight(strings.Replace(fmt.Sprint(-values[lowest]), ".", "", 1), "0")
	if len(digits) >= 2 && strings.Trim(digits, "9") == "" && values[lowest] < 4*next && values[lowest] < -9 {
		return b.fault(lowest, c, "%s looks like a code for a missing reading; leave such cells empty, or write NaN", c.cells[lowest])
	}
	return nil
}

// unit returns the one unit of the readings.
func (b *body) unit() (string, error) {
	found := ""
	if c := b.one(value); c != nil {
		_, found = splitUnit(c.header)
	}
	for _, c := range [...]*column{b.one(sigma), b.one(limit)} {
		if c == nil {
			continue
		}
		if _, own := splitUnit(c.header); strings.Contains(found, "/") && strings.Contains(own, "/") && !strings.Contains(own, found) {
			return "", fmt.Errorf("%s is not in the unit of the readings, %s; convert it", c, found)
		}
	}
	if c := b.one(unit); c != nil {
		found = ""
		for i, s := range c.cells {
			if found = cmp.Or(found, s); s != "" && s != found {
				return "", b.fault(i, c, "the unit %q differs from %q above; convert all readings to one unit", cell.Excerpt(s), cell.Excerpt(found))
			}
		}
	}
	return strings.Clone(found), nil
}
