package tomo

import (
	"context"
	"slices"
)

// auto is the default method, with a number of levels or with 0. It starts from the neighbour, which may be nil,
// if that is the better start, and then uses it up.
func auto(ctx context.Context, data *readings, levelCount int, neighbour *fit, advance func(share float64)) (*fit, error) {
	var free, bound []stage
	if neighbour.leadsTo(data) {
		free = []stage{warmStage(data)}
	} else {
		neighbour = nil
		free, bound = schedule(data, levelCount > 0)
	}
	var total float64
	for _, s := range slices.Concat(free, bound) {
		total += s.roundCost() * float64(len(s.rounds))
	}
	spend := func(cost float64) { advance(cost / total) }

	f, err := climb(ctx, free, neighbour, nil, spend)
	if err == nil && levelCount > 0 {
		f, err = climb(ctx, bound, nil, newMaterials(f.image, f.prior.Precisions(), levelCount), spend)
	}
	if err != nil {
		return nil, err
	}
	f.measure()
	return f, nil
}

// climb runs the stages, each from the fit before it, and returns the last. The first fit and m may be nil.
func climb(ctx context.Context, stages []stage, f *fit, m *materials, spend func(cost float64)) (_ *fit, err error) {
	for _, s := range stages {
		if s.warm {
			f.moveTo(s.data)
		} else if f, err = newFit(ctx, s, f); err != nil {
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

// slice returns what a finished fit has found, in the units of the readings. It shares no memory with the fit.
func (f *fit) slice() Slice {
	s := Slice{Image: slices.Clone(f.image), Residual: slices.Clone(f.residual), Noise: f.noise.Sigma, Weight: f.prior.Weight,
		Outliers: f.noise.outliers(), Rings: f.offsets.size()}
	if f.materials != nil {
		for _, level := range f.materials.set {
			s.Levels = append(s.Levels, float64(level))
		}
	}
	return s
}
