package release

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/retrodict/retrodict/dataset"
	"github.com/retrodict/retrodict/internal/cell"
	"github.com/retrodict/retrodict/internal/kernel/finite"
)

// Threshold is a reading whose chance of being passed is wanted.
type Threshold struct {
	// Unit is that of the rows that it is for. It may be empty where the unread rows have one unit.
	Unit  string
	Value float64
}

// ThresholdFor returns the threshold for rows of one kind, or NaN.
func (c *Case) ThresholdFor(kind dataset.Kind) float64 {
	for _, t := range c.Thresholds {
		if t.Unit == "" || cell.UnitKey(t.Unit) == cell.UnitKey(cmp.Or(kind.Unit, c.ReadingUnit)) {
			return t.Value
		}
	}
	return math.NaN()
}

// unitsOf adds to units those of some rows that it lacks.
func (c *Case) unitsOf(units []string, d dataset.Details) []string {
	kinds, _ := d.Kinds(len(d.Kind))
	for _, kind := range kinds {
		if unit := cmp.Or(kind.Unit, c.ReadingUnit); unit != "" && !hasUnit(units, unit) {
			units = append(units, unit)
		}
	}
	return units
}

func hasUnit(units []string, unit string) bool {
	return slices.ContainsFunc(units, func(other string) bool { return cell.UnitKey(other) == cell.UnitKey(unit) })
}

func (c *Case) checkThresholds() error {
	if len(c.Thresholds) == 0 {
		return nil
	}
	var unread, given []string
	if c.Unread != nil {
		unread = c.unitsOf(nil, c.Unread.Details)
	}
	all := c.unitsOf(slices.Clone(unread), c.Details)
	for _, t := range c.Thresholds {
		switch {
		case !finite.Is(t.Value):
			return fmt.Errorf("a threshold is %v: it must be a finite number", t.Value)
		case t.Unit == "" && len(unread) > 1:
			return fmt.Errorf("the threshold %g has no unit, and the rows to forecast are in %s; give one threshold for each unit, as %s=%g",
				t.Value, strings.Join(unread, ", "), unread[0], t.Value)
		case t.Unit == "" && len(c.Thresholds) > 1:
			return errors.New("there are several thresholds, and one has no unit; give one threshold for each unit, with decimal points")
		case t.Unit != "" && len(all) == 0:
			return fmt.Errorf("a threshold is in %s, but the readings state no unit; give the number alone", t.Unit)
		case t.Unit != "" && !hasUnit(all, t.Unit):
			return fmt.Errorf("a threshold is in %s, which no row has: they are in %s", t.Unit, strings.Join(all, ", "))
		case hasUnit(given, t.Unit):
			return fmt.Errorf("there are two thresholds in %s; keep one", t.Unit)
		}
		given = append(given, t.Unit)
	}
	return nil
}
