package bayes

import (
	"context"
	"math"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/retrodict/retrodict"
	"github.com/retrodict/retrodict/dataset"
	"github.com/retrodict/retrodict/linop"
)

// tinyMap has a reading for each of its four cells.
func tinyMap() *retrodict.Problem {
	return &retrodict.Problem{
		M: mat.NewDiagDense(4, []float64{1, 2, 3, 4}), Y: []float64{2, 6, 3, 20}, FirstGuess: []float64{1, 1, 1, 1},
		Axes: []dataset.Dimension{{Name: dataset.Y, Size: 2}, {Name: dataset.X, Size: 2}},
	}
}

func TestMapOfFewCells(t *testing.T) {
	for name, change := range map[string]func(p *retrodict.Problem){
		"a prior map":   func(*retrodict.Problem) {},
		"none":          func(p *retrodict.Problem) { p.FirstGuess = nil },
		"one of zeros":  func(p *retrodict.Problem) { clear(p.FirstGuess) },
		"sinks allowed": func(p *retrodict.Problem) { p.AllowNegative = true },
		"a single row":  func(p *retrodict.Problem) { p.Axes[0].Size, p.Axes[1].Size = 1, 4 },
		"a twin matrix": func(p *retrodict.Problem) { p.Ensemble = []mat.Matrix{p.M} },
	} {
		p := tinyMap()
		change(p)
		r, err := estimateMap(context.Background(), p, retrodict.Settings{})
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		lower, upper := r.Posterior.Marginals(0.9)
		for j, want := range []float64{2, 3, 1, 5} {
			if !r.Converged || !(lower[j] < want && want < upper[j]) || math.Abs(math.Log(r.X[j]/want)) > 0.7 {
				t.Errorf("%s: cell %d has %.2f (%.2f to %.2f), want %g", name, j, r.X[j], lower[j], upper[j], want)
			}
		}
	}
}

func TestMapRefusals(t *testing.T) {
	for want, change := range map[string]func(p *retrodict.Problem){
		"entries":    func(p *retrodict.Problem) { p.M, p.Operator = nil, p.Op() },
		"up to":      func(p *retrodict.Problem) { p.M = linop.NewSparse(4, maxCells+1, nil) },
		"ratios":     func(p *retrodict.Problem) { p.Ratios = make([]retrodict.Ratio, 1) },
		"only zeros": func(p *retrodict.Problem) { p.M = mat.NewDense(4, 4, nil) },
	} {
		p := tinyMap()
		change(p)
		if _, err := estimateMap(context.Background(), p, retrodict.Settings{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error about %q", err, want)
		}
	}
}
