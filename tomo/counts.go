package tomo

import (
	"fmt"
	"math"

	"github.com/retrodict/retrodict/internal/kernel/finite"
)

// LineIntegrals turns the raw counts of one slice, with one row a view, into −log((counts − dark)/(flat − dark)).
// dark and flat have one value for each detector column; dark may be nil.
//
// A count at or below the dark field stands for less light than the detector shows, and becomes half the
// faintest transmission that was measured. A column that is blind in the flat field or in all views becomes NaN, which
// marks it as missing.
func LineIntegrals(counts, dark, flat []float32) ([]float32, error) {
	n := len(flat)
	if dark == nil {
		dark = make([]float32, n)
	}
	if n == 0 || len(dark) != n || len(counts)%n != 0 {
		return nil, fmt.Errorf("the flat field has %d columns and the dark field %d, which does not fit %d counts", n, len(dark), len(counts))
	}
	integrals, alive, darkest := make([]float32, len(counts)), make([]bool, n), 0.0
	for i, count := range counts {
		k := i % n
		transmission := (float64(count) - float64(dark[k])) / (float64(flat[k]) - float64(dark[k]))
		switch {
		case !(flat[k] > dark[k]) || !finite.Is(count) || !finite.Is(flat[k]-dark[k]):
			integrals[i] = float32(math.NaN())
		case transmission <= 0:
			integrals[i] = float32(math.Inf(1))
		default:
			integrals[i], alive[k] = float32(-math.Log(transmission)), true
			darkest = max(darkest, float64(integrals[i]))
		}
	}
	for i, v := range integrals {
		if !alive[i%n] {
			integrals[i] = float32(math.NaN())
		} else if v > math.MaxFloat32 {
			integrals[i] = float32(darkest + math.Ln2)
		}
	}
	return integrals, nil
}
