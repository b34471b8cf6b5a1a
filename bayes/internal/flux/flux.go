// Package flux estimates maps of fluxes, with or without time:
//
//	x = first guess · e^u + point sources,  y = Mx + background + error
//
// The field u is normal, with a common level and exponential correlations whose size and lengths are learned.
//
// The readings resolve far less than a large map holds. So the cells are gathered into patches, small where the signal
// comes from and large elsewhere, whose number follows what the readings resolve. The fit works on the patches, and the draws
// get their detail within each from the prior. No matrix has a row and a column for each cell. docs/maps.md has the model.
package flux

import (
	"cmp"
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/retrodict/retrodict"
	"github.com/retrodict/retrodict/linop"
)

// Each use of random numbers has a stream of its own. The strata of the draws take those from drawStream on.
const (
	errorStream = iota
	sourceStream
	drawStream
)

// model is what stays when the patches change.
type model struct {
	grid       grid
	footprints footprints
	base       baseline
	errors     *errorModel
	terms      []terms
	zero       []float64 // the background under each reading, but for the terms
	sources    sources
	setting    setting
	seed       uint64
	// sensitivity is each cell's, in deviations of the readings.
	sensitivity []float64
	// changes holds, for each round, how far it moved the fit.
	changes []float64
}

func (m *model) random(stream uint64) *rand.Rand { return rand.New(rand.NewPCG(m.seed, stream)) }

// Estimate solves a valid problem whose unknowns have map axes, and whose M is given by its entries.
// An iteration is one round of fitting the map and learning its prior and the errors. Settings.Tolerance bounds
// the root mean square of what a round changes in the modelled readings, in deviations, and in the logarithms of those.
func Estimate(ctx context.Context, p *retrodict.Problem, settings retrodict.Settings) (*retrodict.Result, error) {
	m, err := newModel(ctx, p, settings.Seed)
	if err != nil {
		return nil, err
	}
	// A coarse fit learns cheaply what the fine one starts from, and shows where its patches are needed.
	const coarser, usualRounds, usualTolerance = 3, 60, 0.03
	limit, tolerance := cmp.Or(settings.MaxIterations, usualRounds), cmp.Or(settings.Tolerance, usualTolerance)
	if settings.FixedIterations {
		tolerance = -1
	}
	var f *fit
	var converged bool
	readings, cells := p.Dims()
	for stage := range 2 {
		// Until a fit has shown how many quantities the readings resolve, a fifth of their number is a generous guess.
		count := patchCount(float64(readings)/5, readings, cells) / coarser
		if f != nil {
			count = patchCount(f.resolved, readings, cells)
		}
		rounds := limit * (stage + 1) / 2
		if rounds == 0 {
			continue
		}
		if f, err = m.refine(ctx, f, count); err != nil {
			return nil, err
		}
		report := func(done float64) { settings.Report((float64(stage) + done) / 3) }
		if converged, err = f.learn(ctx, rounds, tolerance, report); err != nil {
			return nil, err
		}
	}
	s, err := f.sample(ctx, func(done float64) { settings.Report((2 + done) / 3) })
	if err != nil {
		return nil, err
	}
	result := f.result(p, s)
	result.Converged = converged
	return result, nil
}

// patchCount keeps the patches well above what the readings resolve, as far as their cube and their product with the readings allow.
// A large map gets more, since their cost is then small beside that of its draws.
func patchCount(resolved float64, readings, cells int) int {
	const fewest, most, mostEntries = 192, 2048, 1 << 27
	return max(fewest, min(int(max(8*resolved, 5*math.Sqrt(float64(cells)))), most, mostEntries/readings))
}

func newModel(ctx context.Context, p *retrodict.Problem, seed uint64) (m *model, err error) {
	m = &model{grid: newGrid(p.Unknowns()), errors: newErrorModel(p), zero: make([]float64, len(p.Y)), seed: seed}
	m.footprints = footprints{linop.AsMatrix(p.M), m.grid.cellOf}
	m.sources = sources{windows: newWindows(&m.grid), signal: make([]float64, len(p.Y))}
	scales, signal := m.errors.scales(p.AllowNegative)
	if m.sensitivity, err = m.footprints.sensitivity(ctx, scales); err != nil {
		return nil, err
	}
	if floats.Max(m.sensitivity) == 0 {
		return nil, errors.New("the matrix holds only zeros: no reading sees the map")
	}
	m.base = newBaseline(p, &m.grid, signal, m.sensitivity)
	if p.Background {
		m.terms = backgroundTerms(m.errors)
		for _, k := range m.errors.kinds {
			for _, i := range k.rows {
				m.zero[i] = k.zero
			}
		}
	}
	if len(p.Ensemble) > 0 {
		x := slices.Clone(m.base.scale)
		if floats.Scale(math.Exp(m.base.start), x); m.base.signed && p.FirstGuess != nil {
			x = m.base.centre
		}
		m.terms = append(m.terms, ensembleTerms(p, m.grid.byColumn(x)))
	}
	return m, nil
}

// refine returns a fit on so many patches, placed by what an earlier one has learned, if there is one.
func (m *model) refine(ctx context.Context, earlier *fit, count int) (f *fit, err error) {
	weight := slices.Clone(m.base.scale)
	if earlier != nil {
		if m.sensitivity, err = m.footprints.sensitivity(ctx, m.errors.deviation); err != nil {
			return nil, err
		}
		slopes := earlier.slopes()
		for cell, a := range earlier.of {
			if a >= 0 {
				weight[cell] *= slopes[a]
			}
		}
	}
	floats.Mul(weight, m.sensitivity)
	stepLength := (1 - steadyShare) * m.setting.length(&m.grid) / m.setting.duration(&m.grid)
	return newFit(ctx, m, newPartition(&m.grid, m.base.class, weight, stepLength, count), earlier)
}

// learn fits the map, its prior, the point sources and the errors in turn, until they rest or all fits have had so many rounds.
func (f *fit) learn(ctx context.Context, limit int, tolerance float64, progress func(done float64)) (converged bool, err error) {
	signal, whole := f.modelled()
	f.errors.approximate(signal, whole)
	for round := 0; len(f.changes) < limit; round++ {
		before, deviation, sourceCount := whole, slices.Clone(f.errors.deviation), len(f.sources.current)
		if err := f.round(ctx, round); err != nil {
			return false, err
		}
		signal, whole = f.modelled()
		f.errors.approximate(signal, whole)
		change := 0.0
		for i, sd := range f.errors.deviation {
			change += square((whole[i]-before[i])/f.errors.widened[i]) + square(math.Log(sd/deviation[i]))
		}
		change = math.Sqrt(change / float64(len(whole)))
		f.changes = append(f.changes, change)
		if progress(float64(round+1) / float64(round+4)); change <= tolerance && len(f.sources.current) <= sourceCount {
			return true, nil
		}
	}
	return false, nil
}

func (f *fit) round(ctx context.Context, number int) error {
	// Doubtful sources wander from round to round. After the first few, their signal is therefore the mean over the rounds.
	const sourceDraws, unsettled = 64, 3
	f.weigh(ctx)
	if err := f.solve(ctx); err != nil {
		return err
	}
	if err := f.search(ctx); err != nil {
		return err
	}
	known := len(f.sources.current)
	if _, err := f.sampleSources(ctx, sourceDraws, 1/float64(max(1, number-unsettled))); err != nil {
		return err
	}
	// A field that grew first would take up the sources that are not yet found, and hide them for good.
	if len(f.changes) > 0 && len(f.sources.current) <= known {
		survey := newSurvey(ctx, f)
		if f.setting = survey.climb(f.setting); survey.err != nil {
			return survey.err
		}
	}
	if err := f.solve(ctx); err != nil {
		return err
	}
	signal, whole := f.modelled()
	f.errors.learn(signal, f.drawModelled(whole))
	f.spread()
	return ctx.Err()
}
