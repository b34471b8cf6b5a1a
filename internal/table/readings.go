package table

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/retrodict/retrodict/dataset"
	"github.com/retrodict/retrodict/internal/cell"
)

func (b *body) readReadings(m *dataset.Measurements) (err error) {
	if m.Limit, err = b.spreads(b.one(limit), nil); err != nil {
		return err
	}
	if b.one(value) != nil {
		if err := b.readValues(m); err != nil {
			return err
		}
	}
	if m.Sigma, err = b.spreads(b.one(sigma), m.Value); err != nil {
		return err
	}
	m.Unit, err = b.unit()
	return err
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
