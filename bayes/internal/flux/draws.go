package flux

import (
	"cmp"
	"context"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/retrodict/retrodict/internal/kernel/dense"
	"github.com/retrodict/retrodict/internal/memory"
	"github.com/retrodict/retrodict/internal/parallel"
)

// The draws come in strata of one setting each, and within those in pairs with opposite deviations.
const (
	stratumCount = 8
	pairCount    = 64
	// DrawCount is the number of draws.
	DrawCount = stratumCount * pairCount * 2
)

// sample holds the draws of x, one a row in the order of M's columns, and moments by cell.
type sample struct {
	draws dense.Matrix
	// means and squares have a row for each stratum, which add up to the field's first two moments.
	means, squares dense.Matrix
	// levels has such rows for the variance of each class's level.
	levels  dense.Matrix
	strata  []setting
	sources [][]source
}

// sample draws from the fit.
func (f *fit) sample(ctx context.Context, progress func(done float64)) (*sample, error) {
	n := f.grid.size()
	s := &sample{means: dense.New(stratumCount, n), squares: dense.New(stratumCount, n), sources: make([][]source, DrawCount)}
	s.levels = dense.New(stratumCount, len(f.base.levelSD))
	var overlap dense.Matrix
	if len(f.sources.current) > 0 {
		if err := f.solve(ctx); err != nil {
			return nil, err
		}
		var err error
		if s.sources, err = f.sampleSources(ctx, DrawCount, 1); err != nil {
			return nil, err
		}
		if err := f.solve(ctx); err != nil {
			return nil, err
		}
		_, overlap = f.overlap()
	}
	survey := newSurvey(ctx, f)
	if s.strata = survey.strata(f.setting, stratumCount); survey.err != nil {
		return nil, survey.err
	}
	if len(s.strata) != stratumCount {
		return nil, errBrokeDown
	}
	s.draws = dense.View(DrawCount, n, memory.Zeros[float64](DrawCount*n))
	failures, work := make([]error, stratumCount), make([]factored, parallel.Workers())
	work[0].gaussian = f.work
	parallel.For(stratumCount, func(worker, k int) {
		if work[worker].gaussian == nil {
			work[worker].gaussian = newGaussian(ctx, len(f.w))
		}
		t := stratum{fit: f, sample: s, number: k, gaussian: &work[worker], rng: f.random(drawStream + uint64(k))}
		if failures[k] = t.drawPatches(ctx, survey.pull, overlap); failures[k] == nil {
			failures[k] = t.drawCells(ctx)
		}
		if worker == 0 {
			progress(float64(k+1) / stratumCount)
		}
	})
	return s, cmp.Or(failures...)
}

// factored is what the draws need of the linearised posterior. Its scratch holds the covariance.
type factored struct {
	*gaussian
	setting        setting
	root           dense.Matrix // the covariance is rootᵀ·root
	step, variance []float64    // step leads from w to the mean
}

// prepare has nothing to do for the setting of its last call, which neighbouring strata often share.
func (g *factored) prepare(ctx context.Context, f *fit, s setting, pull []float64) error {
	size := len(pull)
	if g.step == nil {
		g.root = dense.New(size, size)
	} else if g.setting == s {
		return nil
	}
	if err := f.setPrior(g.gaussian, s); err != nil {
		return err
	}
	if err := f.linearise(ctx, g.gaussian); err != nil {
		return err
	}
	g.setting, g.variance = s, make([]float64, size)
	g.step, _ = f.newton(g.gaussian, pull)
	g.factor.InverseFactor(g.root)
	g.factor.Invert()
	g.posterior.Store(g.scratch)
	for a := range size {
		g.variance[a] = g.scratch.At(a, a)
	}
	return nil
}

// stratum makes the draws of one setting.
type stratum struct {
	fit      *fit
	sample   *sample
	number   int
	gaussian *factored
	rng      *rand.Rand

	// The patches' field has this mean, and these deviations, one pair a row. amounts has a row for each draw.
	mean                []float64
	deviations, amounts dense.Matrix
}

func (t *stratum) setting() setting { return t.sample.strata[t.number] }

// draw returns the number, among all, of one of the stratum's draws. Any run of draws then holds all strata alike.
func (t *stratum) draw(i int) int { return i*stratumCount + t.number }

// drawPatches draws the field from the linearised posterior. The readings are linear in the amounts and not in the field,
// so it then takes out of each draw's amounts what the readings would show of the difference.
func (t *stratum) drawPatches(ctx context.Context, pull []float64, overlap dense.Matrix) error {
	const corrections, negligible = 4, 1e-3
	f, g, size := t.fit, t.gaussian, len(t.fit.w)
	if err := g.prepare(ctx, f, t.setting(), pull); err != nil {
		return err
	}
	step, variance, covariance := g.step, g.variance, g.scratch
	noise := dense.New(pairCount, size)
	for k := range noise.Data {
		noise.Data[k] = t.rng.NormFloat64()
	}
	var product dense.Multiplier
	t.deviations = dense.New(pairCount, size)
	product.MulAdd(t.deviations, 1, noise, dense.Plain, g.root, dense.Plain)

	// Changes are from w, and for logarithms in shares of the amount.
	linear := dense.New(2*pairCount, size)
	for i := range linear.Rows {
		floats.AddScaledTo(linear.Row(i), step, sign(i), t.deviations.Row(i/2))
	}
	if overlap.Rows > 0 {
		// The field makes up for what a draw's sources give more or less than their mean.
		surplus, mean := dense.New(linear.Rows, size), make([]float64, size)
		overlap.AddMulVecT(mean, f.sources.mean)
		for i := range surplus.Rows {
			dense.Axpy(surplus.Row(i), -1, mean)
			for _, s := range t.sample.sources[t.draw(i)] {
				dense.Axpy(surplus.Row(i), s.flux, overlap.Row(s.candidate))
			}
		}
		product.MulAdd(linear, -1, surplus, dense.Plain, covariance, dense.Plain)
	}
	t.mean = floats.AddTo(make([]float64, size), f.w, step)
	actual := dense.View(linear.Rows, size, slices.Clone(linear.Data))
	for a := range f.logarithmic {
		t.mean[a] += (square(t.setting().sd())*f.correlations[t.setting().lengths].diagonal[a] - variance[a]) / 2
	}
	for i := range actual.Rows {
		for a, change := range actual.Row(i)[:f.logarithmic] {
			shift := change - sign(i)*t.deviations.At(i/2, a)
			actual.Row(i)[a] = amountAfter(shift)*quickExp(change-shift-variance[a]/2) - 1
		}
	}
	miss, held := dense.New(linear.Rows, size), dense.New(linear.Rows, size)
	floats.SubTo(miss.Data, linear.Data, actual.Data)
	for pass := 0; pass < corrections && floats.Norm(miss.Data, 1) > negligible*float64(len(miss.Data)); pass++ {
		// The readings' gain is I − covariance·prior.
		clear(held.Data)
		product.MulAdd(held, 1, miss, dense.Plain, g.prior, dense.Plain)
		product.MulAdd(miss, -1, held, dense.Plain, covariance, dense.Plain)
		for i := range actual.Rows {
			keepPositive(actual.Row(i)[:f.logarithmic], miss.Row(i))
		}
	}
	t.amounts = actual
	amounts, slopes := f.amounts(f.w), f.slopes()
	for i := range actual.Rows {
		floats.Mul(actual.Row(i), slopes)
		floats.Add(actual.Row(i), amounts)
	}
	return ctx.Err()
}

// keepPositive adds to shares, which stay above −1, as much of the changes as it can, and leaves the rest in changes.
func keepPositive(shares, changes []float64) {
	for a, share := range shares {
		change := changes[a]
		if now := 1 + share; change < -now/2 {
			change = now*amountAfter(change/now) - now
		}
		shares[a], changes[a] = share+change, changes[a]-change
	}
	clear(changes[len(shares):])
}

// sign is that of a draw's deviation.
func sign(draw int) float64 { return float64(1 - draw%2*2) }
