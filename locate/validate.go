package locate

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/retrodict/retrodict/internal/kernel/finite"
	"github.com/retrodict/retrodict/internal/match"
	"github.com/retrodict/retrodict/transport"
)

// MostSites is the longest list of sites. Each takes a small sampler of its own.
const MostSites = 10_000

func validateOptions(o *Options) error {
	if !(o.Level > 0 && o.Level < 1) {
		return fmt.Errorf("the level is %v; give a probability between 0 and 1, such as 0.9", o.Level)
	}
	if !(o.WindError >= 0 && o.WindError <= 1) {
		return fmt.Errorf("the wind error is %v; give a share of the distance travelled, such as 0.15", o.WindError)
	}
	if len(o.Sites) > MostSites {
		return fmt.Errorf("there are %d sites, and the limit is %d; list only those that may release this substance", len(o.Sites), MostSites)
	}
	for _, site := range o.Sites {
		if !finite.Is(site.X) || !finite.Is(site.Y) {
			return fmt.Errorf("the site %q has no position", site.Name)
		}
	}
	return nil
}

func validateFields(f *transport.Fields) error {
	if f == nil || f.Readings == nil || f.Readings.Value == nil {
		return errors.New("the fields have no readings with values")
	}
	r := f.Readings
	if len(f.Runs) != len(r.Value) || f.Rows != nil && len(f.Rows) != len(r.Value) {
		return fmt.Errorf("there are fields for %d readings, and %d values", len(f.Runs), len(r.Value))
	}
	if err := r.Check(len(r.Value)); err != nil {
		return err
	}
	for _, axis := range [][]float64{f.X, f.Y} {
		if len(axis) == 0 || finite.FirstNot(axis) >= 0 || !slices.IsSorted(axis) || len(slices.Compact(slices.Clone(axis))) < len(axis) {
			return errors.New("the centres of the grid's cells must rise along both axes")
		}
	}
	for i, runs := range f.Runs {
		bounded := r.Below != nil && r.Below[i] || r.Above != nil && r.Above[i]
		switch {
		case math.IsInf(r.Value[i], 0) || r.Sigma != nil && !(r.Sigma[i] >= 0 && finite.Is(r.Sigma[i])) || r.Limit != nil && !finite.Is(r.Limit[i]):
			return fmt.Errorf("the value, sigma and limit of %s must be finite, and sigma not negative", match.Label(r, i))
		case bounded && r.Limit == nil:
			return fmt.Errorf("%s is censored, but has no limit", match.Label(r, i))
		case len(runs) == 0:
			return fmt.Errorf("%s has no field", match.Label(r, i))
		}
		for _, plane := range slices.Concat(runs...) {
			if !fits(&f.Grid, plane) {
				return fmt.Errorf("the field of %s lies off the grid, is not finite, or has its cells out of order", match.Label(r, i))
			}
		}
	}
	return nil
}

func fits(g *transport.Grid, p transport.Plane) bool {
	cells := g.Cells()
	return p.Step >= 0 && p.Step < g.StepCount() && p.Layer >= 0 && p.Layer < g.Layers() && len(p.Cells) == len(p.Values) && finite.FirstNot(p.Values) < 0 &&
		slices.IsSorted(p.Cells) && (len(p.Cells) == 0 || p.Cells[0] >= 0 && int(p.Cells[len(p.Cells)-1]) < cells)
}
