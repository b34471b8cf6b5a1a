package tomo

import (
	"context"
	"slices"
)

// auto is the default method, with a number of levels or with 0.
func auto(ctx context.Context, data *readings, levelCount int, advance func(share float64)) (Slice, error) {
	badColumns := data.dropBadColumns()
	if levelCount > 0 {
		data.subtractAir()
	}
	free, bound := schedule(data, levelCount > 0)
	var total float64
	for _, s := range slices.Concat(free, bound) {
		total += s.roundCost() * float64(len(s.rounds))
	}
	spend := func(cost float64) { advance(cost / total) }

	f, err := climb(ctx, free, nil, spend)
	if err != nil {
		return Slice{}, err
	}
	var found []float64
	if levelCount > 0 {
		m := newMaterials(f.image, f.prior.Precisions(), levelCount)
		if f, err = climb(ctx, bound, m, spend); err != nil {
			return Slice{}, err
		}
		for _, level := range m.set {
			found = append(found, float64(level))
		}
	}
	f.measure()
	return Slice{Image: f.image, Residual: f.residual, Noise: f.noise.Sigma, Weight: f.prior.Weight,
		BadColumns: badColumns, Outliers: f.noise.outliers(), Levels: found}, nil
}

// climb runs the stages, each from the image of the one before, and returns the last fit. m may be nil.
func climb(ctx context.Context, stages []stage, m *materials, spend func(cost float64)) (f *fit, err error) {
	for _, s := range stages {
		if f, err = newFit(ctx, s, f); err != nil {
			return nil, err
		}
		if m != nil {
			f.bind(m)
		}
		for i, r := range s.rounds {
			change, err := f.improve(ctx, r)
			if err != nil {
				return nil, err
			}
			if r.strict && change <= s.tolerance {
				spend(s.roundCost() * float64(len(s.rounds)-i))
				break
			}
			spend(s.roundCost())
		}
		if m == nil {
			s.data.freeNoise = f.noise.Sigma
		}
	}
	return f, nil
}
