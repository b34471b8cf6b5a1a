package retrodict

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/retrodict/retrodict/internal/kernel/dense"
	"github.com/retrodict/retrodict/internal/order"
	"github.com/retrodict/retrodict/internal/parallel"
)

// Posterior gives central intervals that hold with a probability, level, between 0 and 1.
// With another level, or without one weight for each unknown, the posterior of a [Result] gives NaN, or no bounds.
type Posterior interface {
	// Interval bounds Σ weights[i]·x[i].
	Interval(weights []float64, level float64) (lower, upper float64)
	// Marginals bounds each unknown on its own.
	Marginals(level float64) (lower, upper []float64)
	// Quotient bounds (Σ numerator[i]·x[i]) / (Σ denominator[i]·x[i]).
	Quotient(numerator, denominator []float64, level float64) (lower, upper float64)
}

// Draws is a sampled [Posterior], one draw of x a row.
type Draws struct{ *mat.Dense }

// Sums returns Σ weights[i]·x[i] for each draw.
func (d Draws) Sums(weights []float64) []float64 {
	sums := make([]float64, d.RawMatrix().Rows)
	// Most sums are over a part of the unknowns, so only the runs of weights are read.
	for from, to := 0, 0; from < len(weights); from = to + 1 {
		for to = from; to < len(weights) && weights[to] != 0; {
			to++
		}
		for i := 0; to > from && i < len(sums); i++ {
			sums[i] += dense.Dot(weights[from:to], d.RawRowView(i)[from:])
		}
	}
	return sums
}

// Interval implements [Posterior].
func (d Draws) Interval(weights []float64, level float64) (lower, upper float64) {
	return central(d.Sums(weights), level)
}

// Marginals implements [Posterior].
func (d Draws) Marginals(level float64) (lower, upper []float64) {
	count, n := d.Dims()
	lower, upper = make([]float64, n), make([]float64, n)
	parallel.Ranges(n, 64, func(_, from, to int) {
		column := make([]float64, count)
		for j := from; j < to; j++ {
			lower[j], upper[j] = central(mat.Col(column, j, d.Dense), level)
		}
	})
	return lower, upper
}

// Quotient implements [Posterior]. It leaves out the draws in which both sums are zero.
func (d Draws) Quotient(numerator, denominator []float64, level float64) (lower, upper float64) {
	return centralQuotient(d.Sums(numerator), d.Sums(denominator), level)
}

func centralQuotient(quotients, denominators []float64, level float64) (lower, upper float64) {
	floats.Div(quotients, denominators)
	if quotients = slices.DeleteFunc(quotients, math.IsNaN); len(quotients) == 0 {
		return math.NaN(), math.NaN()
	}
	return central(quotients, level)
}

func central(values []float64, level float64) (lower, upper float64) {
	return order.Quantile(values, (1-level)/2), order.Quantile(values, (1+level)/2)
}
