package release

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/retrodict/retrodict"
	"github.com/retrodict/retrodict/bayes"
	"github.com/retrodict/retrodict/penalty"
)

// Sweep shows how much three methods' answers depend on the number α that each must be given,
// as Fig. 6 of the LS-APCi paper does.
type Sweep struct {
	Case *Case
	// Alphas run from 1e-5 to 1e5, in the case's units. They go on where those units put a method's own choice outside.
	Alphas []float64
	// Series are those of tikhonov, lasso and ls-apci.
	Series []Series
}

// Series has one value for each of [Sweep.Alphas], which is NaN where the method failed or was not run.
type Series struct {
	Method string
	// Total is the sum over all species, and Misfit is as in [Entry].
	Total, Misfit []float64
	// Error is [Score.Normalised]. It is nil without a truth.
	Error []float64
	// Converged is false where the last iterate stands in for the answer.
	Converged []bool
	// Default is the α that the method takes by itself, or NaN.
	Default float64
	// Err is the first failure, if any.
	Err error
}

// sweepIterations bounds each of the many runs of LS-APCi, unless the settings do.
const sweepIterations = 2000

// SweepWeights runs Tikhonov and LASSO with each weight α, and LS-APCi as published with each starting
// precision α. Nil settings mean the defaults. It fails only if all three do.
func SweepWeights(ctx context.Context, c *Case, settings *retrodict.Settings) (*Sweep, error) {
	if err := c.checkComparable(); err != nil {
		return nil, err
	}
	each := *cmp.Or(settings, &retrodict.Settings{})
	const paper = 5
	work := newJobs(2+2+4*paper+1, &each)
	powers, chosen := []float64{2, 1}, []float64{math.NaN(), math.NaN()}
	work.run(ctx, len(powers), func(k int) {
		if result, _ := retrodict.Solve(ctx, &c.Problem, penalty.Lp{P: powers[k]}, nil); result != nil {
			chosen[k] = result.Learned["alpha"]
		}
	})
	low, high := -paper, paper
	for _, alpha := range chosen {
		if exponent := math.Log10(alpha); math.Abs(exponent) > paper && math.Abs(exponent) < 300 {
			low, high = min(low, int(exponent)-4), max(high, int(exponent)+4)
		}
	}
	s := &Sweep{Case: c}
	for half := 2 * low; half <= 2*high; half++ {
		s.Alphas = append(s.Alphas, math.Pow10(half>>1)*math.Sqrt(float64(1+9*(half&1))))
	}
	s.Series = []Series{s.newSeries("tikhonov", chosen[0]), s.newSeries("lasso", chosen[1]), s.newSeries("ls-apci", 1)}
	work.run(ctx, len(powers), func(k int) { s.penalised(ctx, &s.Series[k], powers[k]) })

	linked, failures := &s.Series[2], make([]error, len(s.Alphas))
	each.MaxIterations = cmp.Or(each.MaxIterations, sweepIterations)
	work.run(ctx, 4*paper+1, func(k int) {
		k += 2 * (-paper - low)
		method := bayes.LSAPCi{Options: bayes.Options{AsPublished: true, Hyper: bayes.Hyper{Upsilon: s.Alphas[k]}}}
		if result, err := retrodict.Solve(ctx, &c.Problem, method, &each); result == nil {
			failures[k] = err
		} else {
			s.record(linked, k, result.X, result.Converged)
		}
	})
	linked.Err = cmp.Or(failures...)
	if ctx.Err() != nil || !slices.ContainsFunc(s.Series, func(series Series) bool { return series.Err == nil }) {
		return nil, cmp.Or(ctx.Err(), s.Series[0].Err)
	}
	return s, nil
}

func (s *Sweep) newSeries(method string, own float64) Series {
	unknown := func() []float64 { return slices.Repeat([]float64{math.NaN()}, len(s.Alphas)) }
	series := Series{Method: method, Total: unknown(), Misfit: unknown(), Converged: make([]bool, len(s.Alphas)), Default: own}
	if s.Case.Truth != nil {
		series.Error = unknown()
	}
	return series
}

func (s *Sweep) penalised(ctx context.Context, series *Series, power float64) {
	estimates, err := penalty.Path(ctx, &s.Case.Problem, power, s.Alphas)
	if estimates == nil {
		series.Err = err
		return
	}
	for k, x := range estimates {
		s.record(series, k, x, err == nil)
	}
}

func (s *Sweep) record(series *Series, k int, x []float64, converged bool) {
	modelled := s.Case.predict(x)
	s.Case.addBackground(modelled)
	series.Total[k], series.Misfit[k], series.Converged[k] = floats.Sum(x), s.Case.misfit(modelled), converged
	if series.Error != nil {
		series.Error[k] = s.Case.Score(x).Normalised
	}
}
