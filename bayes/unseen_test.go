package bayes

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/retrodict/retrodict"
)

func TestAutoKeepsUnseenStepsApart(t *testing.T) {
	truth := box(14, 3, 14, 5)
	p := blurred(truth, 150, 0.3, 7)
	m := p.M.(*mat.Dense)
	m.SetCol(6, make([]float64, 150))
	m.SetCol(13, make([]float64, 150))
	m.SetRow(9, make([]float64, 14))
	p.Op().Apply(p.Y, truth)
	p.Y[9] = 3
	for _, guess := range [][]float64{nil, box(14, 0, 14, 7)} {
		p.FirstGuess = guess
		result := solve(t, p, Auto{}, nil)
		_, upper := result.Posterior.Marginals(0.9)
		if !slices.Equal(result.Unseen, []int{6, 13}) || !math.IsInf(upper[6], 1) || !math.IsInf(upper[13], 1) || !slices.Equal(result.Unexplained, []int{9}) {
			t.Errorf("guess %v: unseen %v, up to %v; unexplained %v", guess, result.Unseen, upper, result.Unexplained)
		}
		wantNear(t, "a seen step", result.X[4], 5, 0.1)
		if guess == nil {
			wantNear(t, "a gap within the release", result.X[6], 5, 0.1)
			wantNear(t, "a step past the last seen one", result.X[13], 0, 0)
		} else if result.X[6] != 7 || result.X[13] != 7 {
			t.Errorf("unseen steps do not return their guess: %v", result.X)
		}
	}
}

func TestAutoCountsStepsThatShowOnlyTogether(t *testing.T) {
	const rows, steps = 400, 200
	for seed := range uint64(3) {
		rng, truth, m := rand.New(rand.NewPCG(seed, 2)), box(steps, 40, 150, 10), mat.NewDense(rows, steps, nil)
		for i := range rows {
			middle, size := steps*rng.Float64(), math.Exp(rng.NormFloat64())
			for j := range steps {
				m.Set(i, j, size*math.Exp(-math.Pow((float64(j)-middle)/20, 2)))
			}
		}
		p := &retrodict.Problem{M: m, Y: make([]float64, rows)}
		p.Op().Apply(p.Y, truth)
		for i := range p.Y {
			p.Y[i] = p.Y[i]*math.Exp(0.3*rng.NormFloat64()) + 10*rng.NormFloat64()
		}
		wantNear(t, "the total over the truth", floats.Sum(solve(t, p, Auto{}, nil).X)/floats.Sum(truth), 1, 0.15)
	}
}

func TestBridgeFreesOnlyGapsThatBothSidesOutnumber(t *testing.T) {
	for before, after := range map[string]string{
		"..??..": "......", "?...?": "?...?", ".??....": ".??....", "..?.???....": "...........", "???": "???", "": "",
	} {
		var held, want []bool
		for k := range before {
			held, want = append(held, before[k] == '?'), append(want, after[k] == '?')
		}
		if bridge(held); !slices.Equal(held, want) {
			t.Errorf("%q gives %v, want %q", before, held, after)
		}
	}
}
