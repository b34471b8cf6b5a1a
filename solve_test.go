package retrodict_test

import (
	"math"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/retrodict/retrodict"
	"github.com/retrodict/retrodict/bayes"
	"github.com/retrodict/retrodict/linop"
)

func ratio(numerator, denominator string) retrodict.Ratio {
	return retrodict.Ratio{Numerator: numerator, Denominator: denominator, Low: 1, High: 2}
}

func TestBadProblems(t *testing.T) {
	type problem = retrodict.Problem
	for want, spoil := range map[string]func(*problem){
		"no matrix":                    func(p *problem) { p.M = nil },
		"looks transposed":             func(p *problem) { p.M = p.M.T() },
		"2 rows but there are 1":       func(p *problem) { p.Y = p.Y[:1] },
		"NaN in row 2, column 3":       func(p *problem) { p.M.(*mat.Dense).Set(1, 2, math.NaN()) },
		"+Inf in row 1, column 2":      func(p *problem) { p.M = linop.NewSparse(2, 3, []linop.Entry{{Col: 1, Value: math.Inf(1)}}) },
		"reading 2 is +Inf":            func(p *problem) { p.Y[1] = math.Inf(1) },
		"sigma 1 is -1":                func(p *problem) { p.Details.Sigma = []float64{-1, 1} },
		"first guess has 1 values":     func(p *problem) { p.FirstGuess = []float64{1} },
		"ensemble matrix 1 is 3 × 2":   func(p *problem) { p.Ensemble = []mat.Matrix{p.M.T()} },
		"equal blocks for 2 species":   func(p *problem) { p.Species = p.Species[:2] },
		`"a" is named twice`:           func(p *problem) { p.Species[2] = "a" },
		`unknown species "d"`:          func(p *problem) { p.Ratios = []retrodict.Ratio{ratio("d", "a")} },
		`"b" has two ranges`:           func(p *problem) { p.Ratios = []retrodict.Ratio{ratio("b", "a"), ratio("b", "c")} },
		"a/c closes a cycle":           func(p *problem) { p.Ratios = []retrodict.Ratio{ratio("b", "a"), ratio("c", "b"), ratio("a", "c")} },
		"a/a closes a cycle":           func(p *problem) { p.Ratios = []retrodict.Ratio{ratio("a", "a")} },
		"must be finite and not negat": func(p *problem) { p.Ratios = []retrodict.Ratio{{Numerator: "b", Denominator: "a", Low: -1, High: 1}} },
	} {
		p := &problem{M: mat.NewDense(2, 3, []float64{1, 2, 3, 4, 5, 6}), Y: []float64{1, 2}, Species: []string{"a", "b", "c"}}
		spoil(p)
		if _, err := retrodict.Solve(t.Context(), p, bayes.Auto{}, nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}
