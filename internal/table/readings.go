package table

import (
	"cmp"
	"fmt"
	"math"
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
	return b.readKinds(m)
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
	c := b.one(value)
	sides, err := b.markedSides()
	if err != nil {
		return err
	}
	m.Value = make([]float64, len(c.cells))
	for i, s := range c.cells {
		written := measured
		v, ok := cell.Plain(s)
		if !ok {
			var number string
			written, number = cutBound(s)
			if v, ok = cell.Number(number); !ok && written != above && namesLimit(number) {
				v, ok, written = 0, true, below
			} else if !ok && cell.Missing(s) {
				v, ok = math.NaN(), true
			}
		}
		if !ok || math.IsInf(v, 0) {
			return b.fault(i, c, "%q is not a reading; write a number, a limit such as <0.3, or nothing for a missing one", cell.Excerpt(s))
		}
		m.Value[i] = v
		bound, given := written, 0.0
		if sides != nil {
			bound = cmp.Or(bound, sides[i])
		}
		if m.Limit != nil {
			given = m.Limit[i]
		}
		// A 0 beside a limit is how many laboratories write "not detected", and so is nothing beside "<0.3".
		if given > 0 && bound == measured && (v == 0 || math.IsNaN(v) && strings.HasPrefix(b.one(limit).cells[i], "<")) {
			bound = below
		}
		switch {
		case bound == above && !(v > 0):
			return b.fault(i, c, "%q is above a limit that is not given, or is not positive; write the limit, as >500", s)
		case bound == above:
			m.SetAbove(i, v)
		case bound == below && v > 0 && (given == 0 || written == below):
			m.SetBelow(i, v)
		case bound == below && given > 0:
			m.SetBelow(i, given)
		case bound == below:
			return b.fault(i, c, "%q is below a limit that is not given; write the limit, as <0.3, or add a column \"limit\"", s)
		}
	}
	return b.checkPlaceholders(c, m.Value)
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
