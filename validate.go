package retrodict

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/retrodict/retrodict/dataset"
	"github.com/retrodict/retrodict/internal/kernel/finite"
)

// Validate reports the first thing that is wrong with the problem's sizes, readings, species or ratios.
// [Solve] calls it, and also checks the entries of the matrices.
func (p *Problem) Validate() error {
	if p == nil || (p.M == nil && p.Operator == nil) {
		return errors.New("the problem has no matrix: set M or Operator")
	}
	return cmp.Or(p.validateSizes(), p.validateValues(), p.validateSpecies(), p.validateAxes(), p.validateRatios())
}

func (p *Problem) validateSizes() error {
	rows, cols := p.Dims()
	switch {
	case rows == 0 || cols == 0:
		return fmt.Errorf("the matrix is empty (%d × %d)", rows, cols)
	case len(p.Y) != rows && len(p.Y) == cols:
		return fmt.Errorf("the matrix is %d × %d but there are %d readings: it looks transposed, and needs one row a reading", rows, cols, len(p.Y))
	case len(p.Y) != rows:
		return fmt.Errorf("the matrix has %d rows but there are %d readings: it needs one row a reading", rows, len(p.Y))
	case p.FirstGuess != nil && len(p.FirstGuess) != cols:
		return fmt.Errorf("the first guess has %d values but the matrix has %d columns", len(p.FirstGuess), cols)
	}
	for k, member := range p.Ensemble {
		if member == nil {
			return fmt.Errorf("ensemble matrix %d is missing", k+1)
		}
		if r, c := member.Dims(); r != rows || c != cols {
			return fmt.Errorf("ensemble matrix %d is %d × %d but the main matrix is %d × %d", k+1, r, c, rows, cols)
		}
	}
	d := p.Details
	for _, length := range []int{len(d.Station), len(d.Lon), len(d.Lat), len(d.Height), len(d.Start), len(d.End), len(d.Sigma), len(d.Limit), len(d.Below), len(d.Above), len(d.Kind)} {
		if length != 0 && length != rows {
			return fmt.Errorf("a column of the readings' details has %d entries but there are %d readings", length, rows)
		}
	}
	return nil
}

func notFinite(v float64) bool { return !finite.Is(v) }

func (p *Problem) validateValues() error {
	notSize := func(v float64) bool { return notFinite(v) || v < 0 }
	badGuess, wantGuess := notSize, "finite and not negative"
	if p.AllowNegative {
		badGuess, wantGuess = notFinite, "finite"
	}
	for _, check := range []struct {
		name, want string
		values     []float64
		bad        func(float64) bool
	}{
		{"reading", "finite", p.Y, notFinite},
		{"sigma", "finite and not negative", p.Details.Sigma, notSize},
		{"detection limit", "finite and not negative", p.Details.Limit, notSize},
		{"first guess value", wantGuess, p.FirstGuess, badGuess},
	} {
		if i := slices.IndexFunc(check.values, check.bad); i >= 0 {
			return fmt.Errorf("%s %d is %v: it must be %s", check.name, i+1, check.values[i], check.want)
		}
	}
	if len(p.Details.Limit) == 0 && slices.Contains(p.Details.Below, true) {
		return errors.New("some readings are marked as below their detection limit, but no limits are given")
	}
	return nil
}

func (p *Problem) speciesNames() []string {
	return Unknowns{Axes: p.namedAxes()}.Axis(dataset.Species).Labels
}

func (p *Problem) validateSpecies() error {
	names := p.speciesNames()
	if len(p.Species) > 0 && !slices.Equal(names, p.Species) {
		return fmt.Errorf("the species are %s, but their axis is labelled %s", strings.Join(p.Species, ", "), strings.Join(names, ", "))
	}
	for i, name := range names {
		if name == "" {
			return fmt.Errorf("species %d has no name", i+1)
		}
		if slices.Index(names, name) < i {
			return fmt.Errorf("species %q is named twice", name)
		}
	}
	if _, cols := p.Dims(); len(p.Species) > 0 && cols%len(p.Species) != 0 {
		return fmt.Errorf("the matrix has %d columns, which cannot be cut into equal blocks for %d species", cols, len(p.Species))
	}
	return nil
}

func (p *Problem) validateAxes() error {
	u := Unknowns{Axes: p.namedAxes()}
	_, cols := p.Dims()
	var given, open []string
	var sizes []int
	product := 1
	for i, axis := range u.Axes {
		switch {
		case !slices.Contains(dataset.AxisNames(), axis.Name):
			return fmt.Errorf("unknown axis %q: the axes may be %s", axis.Name, strings.Join(dataset.AxisNames(), ", "))
		case u.place(axis.Name) < i:
			return fmt.Errorf("the axis %s is named twice", axis.Name)
		case axis.Check() != nil:
			return axis.Check()
		case axis.Size == 0:
			open = append(open, axis.Name)
		case axis.Size > math.MaxInt/product:
			return fmt.Errorf("the axes give far more unknowns than the matrix's %d columns", cols)
		default:
			given, sizes, product = append(given, axis.Name), append(sizes, axis.Size), product*axis.Size
		}
	}
	degrees, metres := u.Has(dataset.Lat), u.Has(dataset.Y)
	switch {
	case degrees != u.Has(dataset.Lon) || metres != u.Has(dataset.X) || degrees && metres:
		return errors.New("a map has two axes: lat and lon, or y and x")
	case len(open) > 1:
		return fmt.Errorf("the axes %s have no size: only one size may be left out, unless the matrix has an axis for each", strings.Join(open, ", "))
	case len(open) == 1 && cols%product != 0:
		return fmt.Errorf("the matrix has %d columns, which is not a multiple of %d, the size of %s", cols, product, strings.Join(given, " × "))
	case len(open) == 0 && len(sizes) == 1 && cols != product:
		return fmt.Errorf("the axis %s has the size %d, but the matrix has %d columns", given[0], product, cols)
	case len(open) == 0 && cols != product:
		return fmt.Errorf("the axes %s give %s = %d unknowns, but the matrix has %d columns", strings.Join(given, " × "), dataset.ShapeString(sizes), product, cols)
	}
	return nil
}

func (p *Problem) validateRatios() error {
	species, parent := p.speciesNames(), map[string]string{}
	for _, r := range p.Ratios {
		for _, name := range []string{r.Numerator, r.Denominator} {
			if len(species) == 0 {
				return fmt.Errorf("ratio %s names the unknown species %q: name the species first", r.Name(), name)
			}
			if !slices.Contains(species, name) {
				return fmt.Errorf("ratio %s names the unknown species %q: the species are %s", r.Name(), name, strings.Join(species, ", "))
			}
		}
		if notFinite(r.Low) || notFinite(r.High) || min(r.Low, r.High) < 0 || max(r.Low, r.High) == 0 {
			return fmt.Errorf("ratio %s has the range %v to %v: the ends must be finite and not negative, and one above 0", r.Name(), r.Low, r.High)
		}
		if other, taken := parent[r.Numerator]; taken {
			return fmt.Errorf("species %q has two ranges, over %q and over %q: keep one", r.Numerator, other, r.Denominator)
		}
		parent[r.Numerator] = r.Denominator
		for at, more := r.Denominator, true; more; at, more = parent[at] {
			if at == r.Numerator {
				return fmt.Errorf("ratio %s closes a cycle of ratios: leave one of them out", r.Name())
			}
		}
	}
	return nil
}

func (s *Settings) validate() error {
	switch {
	case s.MaxIterations < 0:
		return fmt.Errorf("the iteration limit is %d: it cannot be negative", s.MaxIterations)
	case notFinite(s.Tolerance) || s.Tolerance < 0:
		return fmt.Errorf("the tolerance is %v: it must be finite and not negative", s.Tolerance)
	}
	return nil
}
