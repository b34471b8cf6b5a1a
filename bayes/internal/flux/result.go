package flux

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/retrodict/retrodict"
	"github.com/retrodict/retrodict/internal/kernel/dense"
)

func (f *fit) result(p *retrodict.Problem, s *sample) *retrodict.Result {
	n := f.grid.size()
	draws := retrodict.Draws{Dense: mat.NewDense(DrawCount, n, s.draws.Data)}
	r := &retrodict.Result{
		Iterations: len(f.changes), X: make([]float64, n), Draws: &draws, Posterior: draws,
		Visibility: f.grid.byColumn(f.visibility()), Learned: f.learned(s),
		Traces: []retrodict.Trace{{Name: "change", Values: f.changes}},
	}
	s.draws.AddMulVecT(r.X, slices.Repeat([]float64{1.0 / DrawCount}, DrawCount))
	var unseen []int
	guessed := floats.Norm(p.FirstGuess, 1) > 0
	for j, seen := range r.Visibility {
		switch {
		case seen >= retrodict.Noticed:
		case guessed:
			// The prior map, with the uncertainty that the readings show it to have elsewhere, is an estimate.
			r.Visibility[j] = retrodict.Noticed
		default:
			r.X[j], unseen = 0, append(unseen, j)
		}
	}
	if unseen != nil {
		r.Posterior = partlySeen{draws, unseen}
	}
	r.PriorSpread, r.Spread = f.spreads(s)
	for i, excess := range f.errors.excess {
		if excess > faulty {
			r.Faulty = append(r.Faulty, i)
		}
	}
	if p.Background {
		r.Background = f.background()
	}
	return r
}

// partlySeen is the posterior of a map without a first guess. Its unseen cells may be empty, or like the seen ones, as the draws have them.
type partlySeen struct {
	retrodict.Draws
	unseen []int
}

// Interval covers both.
func (p partlySeen) Interval(weights []float64, level float64) (lower, upper float64) {
	seen := slices.Clone(weights)
	for _, j := range p.unseen {
		seen[j] = 0
	}
	lower, upper = p.Draws.Interval(weights, level)
	seenLower, seenUpper := p.Draws.Interval(seen, level)
	return min(lower, seenLower), max(upper, seenUpper)
}

// visibility returns for each cell the signal-to-noise ratio of the map's typical flux in it and in all the cells that are
// seen less well. One cell of a fine map shows little alone, so only those that could all be missed together count as unseen.
func (f *fit) visibility() []float64 {
	cells, visibility := make([]int, f.grid.size()), make([]float64, f.grid.size())
	for cell := range cells {
		cells[cell], visibility[cell] = cell, f.sensitivity[cell]*f.base.typical[cell/f.grid.layerSize()]
	}
	slices.SortStableFunc(cells, func(a, b int) int { return cmp.Compare(visibility[a], visibility[b]) })
	sum := 0.0
	for _, cell := range cells {
		sum += visibility[cell]
		visibility[cell] = sum
	}
	for k, flux := range f.sources.mean {
		for _, cell := range f.sources.cells(f.sources.candidates[k]) {
			if flux > 0 {
				visibility[cell] = max(visibility[cell], retrodict.Noticed)
			}
		}
	}
	return visibility
}

// spreads returns the deviations of the field before and after the readings, in the order of M's columns.
// Both take the level as the readings leave it, so that they agree for a cell far from all that the readings see.
func (f *fit) spreads(s *sample) (prior, posterior []float64) {
	variance := 0.0
	for _, at := range s.strata {
		variance += square(at.sd()) / stratumCount
	}
	mean, posterior, levels := sumRows(s.means), sumRows(s.squares), sumRows(s.levels)
	prior = make([]float64, len(mean))
	for cell := range prior {
		prior[cell] = math.Sqrt(variance + levels[f.base.class[cell]])
		posterior[cell] = math.Sqrt(max(0, posterior[cell]-square(mean[cell])))
	}
	if f.base.signed {
		floats.Mul(prior, f.base.scale)
		floats.Mul(posterior, f.base.scale)
	}
	return f.grid.byColumn(prior), f.grid.byColumn(posterior)
}

func (f *fit) background() []float64 {
	background, a := slices.Clone(f.zero), len(f.patches)
	for _, t := range f.terms {
		for _, column := range t.columns {
			if t.background {
				dense.Axpy(background, f.w[a], column)
			}
			a++
		}
	}
	return background
}

// learned gives the geometric means of the settings, and the errors of each kind of reading.
func (f *fit) learned(s *sample) map[string]float64 {
	sd, length, duration := 1.0, 1.0, 1.0
	for _, at := range s.strata {
		sd *= math.Pow(at.sd(), 1.0/stratumCount)
		length *= math.Pow(at.length(&f.grid), 1.0/stratumCount)
		duration *= math.Pow(at.duration(&f.grid), 1.0/stratumCount)
	}
	learned := map[string]float64{
		"factor_sd": sd, "length_cells": length, "patches": float64(len(f.patches)), "resolved": f.resolved, "point_sources": float64(len(f.sources.current)),
		"common_error": f.errors.common(),
	}
	for _, k := range f.errors.kinds {
		learned["noise_sd"+k.suffix], learned["transport_error"+k.suffix] = k.floor(), k.relative()
	}
	if f.grid.kilometres > 0 {
		learned["length_km"] = length * f.grid.kilometres
	}
	if f.grid.steps > 1 {
		learned["duration_steps"] = duration
	}
	if f.errors.shared.linked {
		learned["shared_error"] = f.errors.shared.share()
	}
	return learned
}
