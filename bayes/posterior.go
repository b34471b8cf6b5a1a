package bayes

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/retrodict/retrodict"
	"github.com/retrodict/retrodict/internal/kernel/dense"
	"github.com/retrodict/retrodict/internal/order"
	"github.com/retrodict/retrodict/truncnorm"
)

// deviations returns how many standard deviations a central normal interval reaches to each side.
func deviations(level float64) float64 { return math.Sqrt2 * math.Erfinv(level) }

// moments is the variational posterior: cut marginals, and the covariance DΣD for sums.
type moments struct {
	mean      []float64
	marginals []truncnorm.Dist
	variance  func(weights []float64) float64
}

func (m *moments) Interval(weights []float64, level float64) (lower, upper float64) {
	mean, reach := dense.Dot(m.mean, weights), deviations(level)*math.Sqrt(m.variance(weights))
	lower, upper = mean-reach, mean+reach
	if m.marginals[0].Low == 0 && floats.Min(weights) >= 0 {
		lower = max(0, lower)
	}
	if m.marginals[0].Low == 0 && floats.Max(weights) <= 0 {
		upper = min(0, upper)
	}
	return lower, upper
}

func (m *moments) Marginals(level float64) (lower, upper []float64) {
	lower, upper = make([]float64, len(m.mean)), make([]float64, len(m.mean))
	for j, d := range m.marginals {
		lower[j], upper[j] = d.Quantile((1-level)/2), d.Quantile((1+level)/2)
	}
	return lower, upper
}

// Quotient is Fieller's interval: all q for which numerator − q·denominator could be 0.
func (m *moments) Quotient(numerator, denominator []float64, level float64) (lower, upper float64) {
	top, bottom, z := dense.Dot(m.mean, numerator), dense.Dot(m.mean, denominator), deviations(level)
	estimate := top / bottom
	gap := floats.AddScaledTo(make([]float64, len(numerator)), numerator, -estimate, denominator)
	gapVariance, bottomVariance := m.variance(gap), m.variance(denominator)
	// With q = estimate + d, the bound is (d·bottom)² ≤ z²·var(gap − d·denominator).
	floats.AddScaled(gap, estimate, denominator)
	covariance := (m.variance(gap) - gapVariance - estimate*estimate*bottomVariance) / (2 * estimate)
	a, b := bottom*bottom-z*z*bottomVariance, z*z*covariance
	lower, upper = math.Inf(-1), math.Inf(1)
	if root := math.Sqrt(b*b + a*z*z*gapVariance); a > 0 && !math.IsNaN(root) {
		lower, upper = estimate+(-b-root)/a, estimate+(-b+root)/a
	}
	if m.marginals[0].Low == 0 && min(floats.Min(numerator), floats.Min(denominator)) >= 0 {
		lower = max(0, lower)
	}
	return lower, upper
}

func newDraws(count, n int) retrodict.Draws {
	return retrodict.Draws{Dense: mat.NewDense(count, n, nil)}
}

func mean(d retrodict.Draws) []float64 {
	count, n := d.Dims()
	mean := make([]float64, n)
	for i := range count {
		dense.Axpy(mean, 1/float64(count), d.RawRowView(i))
	}
	return mean
}

// clipTails pulls the outer twentieth of the values in to the rest, since rare huge draws would swamp a mean or a variance.
func clipTails(values []float64) []float64 {
	sorted := slices.Clone(values)
	low, high := order.Quantile(sorted, 0.025), order.Quantile(sorted, 0.975)
	for i, v := range values {
		values[i] = min(max(v, low), high)
	}
	return values
}
