package method_test

import (
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/retrodict/retrodict"
	"github.com/retrodict/retrodict/dataset"
	"github.com/retrodict/retrodict/method"
)

// A method that linked neighbouring columns, and not neighbouring steps, would answer these two differently.
func TestTheOrderOfAxesDoesNotMatter(t *testing.T) {
	const readings, steps = 14, 4
	species, height, time := dataset.Dimension{Name: "species", Labels: []string{"a", "b"}}, dataset.Dimension{Name: "height", Size: 2}, dataset.Dimension{Name: "time"}
	blocks := awkwardProblem(readings, 4*steps, nil)
	blocks.Species = species.Labels
	blocks.Axes, blocks.Ratios = []dataset.Dimension{species, height, time}, []retrodict.Ratio{{Numerator: "b", Denominator: "a", Low: 0.9, High: 1.1}}
	turned, m := *blocks, mat.NewDense(readings, 4*steps, nil)
	turned.M, turned.Axes = m, []dataset.Dimension{time, height, species}
	from, _ := turned.Unknowns().Groups("species", "height", "time")
	for j, column := range from {
		m.SetCol(j, mat.Col(nil, column, blocks.M))
	}
	for _, name := range []string{"ls-apc", "ls-apci", "tikhonov", "lasso"} {
		chosen, _ := method.New(name, method.Options{Alpha: 0.01})
		want, got := checkedSolve(t, blocks, chosen, false).X, checkedSolve(t, &turned, chosen, false).X
		if got = turned.Unknowns().Sum(got, "species", "height", "time"); floats.Distance(got, want, 2) > 1e-3*floats.Norm(want, 2) {
			t.Errorf("%s gives %.3g, and with time first %.3g", name, want, got)
		}
	}
}

func TestWhatAMethodIgnoresIsNamed(t *testing.T) {
	problem := awkwardProblem(20, 3, nil)
	problem.Species, problem.Ratios = []string{"a", "b", "c"}, []retrodict.Ratio{{Numerator: "b", Denominator: "a", Low: 0.5, High: 2}}
	for name, want := range map[string]bool{"ard": true, "lasso": false} {
		chosen, _ := method.New(name, method.Options{})
		warnings := checkedSolve(t, problem, chosen, false).Warnings
		if slices.ContainsFunc(warnings, func(w retrodict.Warning) bool { return w.Code == "ratios_unused" }) != want {
			t.Errorf("%s warns %v", name, warnings)
		}
	}
}
