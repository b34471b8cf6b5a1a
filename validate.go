package retrodict

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
)

// Validate reports the first thing that is wrong with the problem's sizes, readings, species or ratios.
// [Solve] calls it, and also checks the entries of the matrices.
func (p *Problem) Validate() error {
	if p == nil || (p.M == nil && p.Operator == nil) {
		return errors.New("the problem has no matrix: set M or Operator")
	}
	return cmp.Or(p.validateSizes(), p.validateValues(), p.validateSpecies(), p.validateRatios())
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
	for _, length := range []int{len(d.Station), len(d.Lon), len(d.Lat), len(d.Start), len(d.End), len(d.Sigma), len(d.Limit), len(d.Below), len(d.Above), len(d.Kind)} {
		if length != 0 && length != rows {
			return fmt.Errorf("a column of the readings' details has %d entries but there are %d readings", length, rows)
		}
	}
	return nil
}

func notFinite(v float64) bool { return math.IsNaN(v) || math.IsInf(v, 0) }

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

func (p *Problem) validateSpecies() error {
	for i, name := range p.Species {
		if name == "" {
			return fmt.Errorf("species %d has no name", i+1)
		}
		if slices.Index(p.Species, name) < i {
			return fmt.Errorf("species %q is named twice", name)
		}
	}
	if _, cols := p.Dims(); len(p.Species) > 0 && cols%len(p.Species) != 0 {
		return fmt.Errorf("the matrix has %d columns, which cannot be cut into equal blocks for %d species", cols, len(p.Species))
	}
	return nil
}

func (p *Problem) validateRatios() error {
	parent := map[string]string{}
	for _, r := range p.Ratios {
		for _, name := range []string{r.Numerator, r.Denominator} {
			if len(p.Species) == 0 {
				return fmt.Errorf("ratio %s names the unknown species %q: name the species first", r.Name(), name)
			}
			if !slices.Contains(p.Species, name) {
				return fmt.Errorf("ratio %s names the unknown species %q: the species are %s", r.Name(), name, strings.Join(p.Species, ", "))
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
