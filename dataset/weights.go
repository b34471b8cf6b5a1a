package dataset

import (
	"cmp"
	"math"
	"slices"

	"github.com/retrodict/retrodict/internal/order"
)

// HasBounds reports whether any reading is known only to be below or above its limit.
func (d Details) HasBounds() bool {
	return slices.Contains(d.Below, true) || slices.Contains(d.Above, true)
}

// Side returns 1 for a reading that is below its limit, −1 for one above it, and otherwise 0: a value v
// breaks the bound where Side·(v − Limit) is positive.
func (d Details) Side(i int) float64 {
	switch {
	case len(d.Below) > 0 && d.Below[i]:
		return 1
	case len(d.Above) > 0 && d.Above[i]:
		return -1
	}
	return 0
}

// Weights returns 1/σ for each of the readings y, for methods that learn at most one level of noise. It is nil
// if they count alike.
//
// A reading without a sigma takes the median of those in its unit. A unit without any is given a σ in proportion to
// the root mean square of its readings, so that no answer depends on the choice of units.
func (d Details) Weights(y []float64) []float64 {
	type group struct {
		sigmas                []float64
		squares, count, limit float64
		sigma                 float64
	}
	groups, of := map[string]*group{}, make([]*group, len(y))
	for i, v := range y {
		unit := ""
		if len(d.Kind) > 0 {
			unit = d.Kind[i].Unit
		}
		if groups[unit] == nil {
			groups[unit] = &group{}
		}
		g := groups[unit]
		if of[i], g.squares, g.count = g, g.squares+v*v, g.count+1; len(d.Sigma) > 0 && d.Sigma[i] > 0 {
			g.sigmas = append(g.sigmas, d.Sigma[i])
		}
		if len(d.Limit) > 0 {
			g.limit = max(g.limit, d.Limit[i])
		}
	}
	size := func(g *group) float64 { return cmp.Or(math.Sqrt(g.squares/g.count), g.limit, 1) }
	var shares []float64
	for _, g := range groups {
		if g.sigmas != nil {
			g.sigma = order.Quantile(g.sigmas, 0.5)
			shares = append(shares, g.sigma/size(g))
		}
	}
	share := 1.0
	if shares != nil {
		share = order.Quantile(shares, 0.5)
	} else if len(groups) < 2 {
		return nil
	}
	weights := make([]float64, len(y))
	for i, g := range of {
		if weights[i] = 1 / cmp.Or(g.sigma, share*size(g)); len(d.Sigma) > 0 && d.Sigma[i] > 0 {
			weights[i] = 1 / d.Sigma[i]
		}
	}
	return weights
}
