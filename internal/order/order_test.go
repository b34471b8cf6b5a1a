package order

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestQuantileAgreesWithSorting(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for n := 1; n < 200; n++ {
		values := make([]float32, n)
		for i := range values {
			values[i] = float32(random.IntN(1 + n/2))
		}
		sorted := slices.Sorted(slices.Values(values))
		if OfSorted(sorted, 0) != sorted[0] || OfSorted(sorted, 0.5) != sorted[(n-1)/2] || OfSorted(sorted, 1) != sorted[n-1] {
			t.Fatalf("the ends or the median of %v are wrong", sorted)
		}
		for _, p := range []float64{0, 0.25, 0.5, 0.9, 1} {
			if got, want := Quantile(slices.Clone(values), p), sorted[min(n-1, int(p*float64(n)))]; got != want {
				t.Fatalf("quantile %g of %v is %g, want %g", p, values, got, want)
			}
		}
	}
}

// Readings often rise and fall in order, as across a plume or an object's shadow.
func TestSelectStaysLinearOnOrderedValues(t *testing.T) {
	const n = 8000
	for name, shape := range map[string]func(i int) int{
		"rising":  func(i int) int { return i },
		"falling": func(i int) int { return -i },
		"level":   func(int) int { return 0 },
		"hill":    func(i int) int { return min(i, n-i) },
		"valley":  func(i int) int { return max(i, n-i) },
	} {
		for _, rank := range []int{n / 10, n / 2, n - n/10} {
			values, looks := make([]int, n), 0
			for i := range values {
				values[i] = shape(i)
			}
			Select(values, rank, func(v int) float64 { looks++; return float64(v) })
			if looks > 20*n {
				t.Errorf("%s, rank %d: %d looks at %d values", name, rank, looks, n)
			}
		}
	}
}
