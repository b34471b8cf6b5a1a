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
	// Alphas run from 1e-5 to 1e5, in the case's units.
	Alphas []float64
	// Series are those of tikhonov, lasso and ls-apci.
	Series []Series
}

// Series has one value for each of [Sweep.Alphas], which is NaN where the method failed.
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
	s := &Sweep{Case: c}
	for exponent := -5.0; exponent <= 5; exponent += 0.5 {
		s.Alphas = append(s.Alphas, math.Pow(10, exponent))
	}
	each := *cmp.Or(settings, &retrodict.Settings{})
	work := newJobs(2+len(s.Alphas), &each)
	s.Series = []Series{s.newSeries("tikhonov"), s.newSeries("lasso"), s.newSeries("ls-apci")}
	work.run(ctx, 2, func(k int) { s.penalised(ctx, &s.Series[k], float64(2-k)) })

	linked, failures := &s.Series[2], make([]error, len(s.Alphas))
	each.MaxIterations, linked.Default = cmp.Or(each.MaxIterations, sweepIterations), 1
	work.run(ctx, len(s.Alphas), func(k int) {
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

func (s *Sweep) newSeries(method string) Series {
	unknown := func() []float64 { return slices.Repeat([]float64{math.NaN()}, len(s.Alphas)) }
	series := Series{Method: method, Total: unknown(), Misfit: unknown(), Converged: make([]bool, len(s.Alphas)), Default: math.NaN()}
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
	if chosen, _ := retrodict.Solve(ctx, &s.Case.Problem, penalty.Lp{P: power}, nil); chosen != nil {
		series.Default = chosen.Learned["alpha"]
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
