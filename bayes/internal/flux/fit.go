package flux

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/retrodict/retrodict/internal/kernel/dense"
)

// fit is the posterior on one partition. Its unknowns are the patches, followed by the coefficients of the terms.
//
// The patches' field is taken as normal, and the readings as linear in it about the posterior mean of the factor.
// About the most probable factor instead, the draws would give too much signal, since e^u is convex.
type fit struct {
	*model
	partition
	// logarithmic is the number of unknowns, from the first, that are logarithms of their amounts.
	logarithmic int
	// design has the readings that an amount of 1 of each unknown gives, and known those without any.
	design dense.Matrix
	known  []float64
	// w holds each unknown's mean amount, or its logarithm. That exceeds the field's mean by offset.
	w, offset []float64
	// resolved is the degrees of freedom for signal: how many independent quantities of the field the readings determine.
	resolved float64

	// white is the whitened design, and gram its Gram matrix.
	white, gram  dense.Matrix
	correlations map[lengths]*correlation
	work         *gaussian
}

// gaussian is the linearised posterior under one setting.
type gaussian struct {
	prior, scratch dense.Matrix // prior is the precision
	priorLogDet    float64
	posterior      *dense.Symmetric
	factor         dense.Cholesky
}

func newGaussian(ctx context.Context, size int) *gaussian {
	g := &gaussian{prior: dense.New(size, size), scratch: dense.New(size, size), posterior: dense.NewSymmetric(size)}
	g.factor.Stop = func() bool { return ctx.Err() != nil }
	return g
}

// newFit starts from an earlier fit, which may be nil.
func newFit(ctx context.Context, m *model, parts partition, earlier *fit) (*fit, error) {
	readings, r := len(m.errors.value), len(parts.patches)
	var columns [][]float64
	for _, t := range m.terms {
		columns = append(columns, t.columns...)
	}
	size := r + len(columns)
	f := &fit{
		model: m, partition: parts, design: dense.New(readings, size), white: dense.New(readings, size), gram: dense.New(size, size),
		known: make([]float64, readings), w: make([]float64, size), offset: make([]float64, size),
		correlations: map[lengths]*correlation{}, work: newGaussian(ctx, size),
	}
	if !m.base.signed {
		f.logarithmic = r
	}
	for a, p := range parts.patches {
		if f.w[a] = m.base.start; earlier != nil {
			f.w[a] = 0
			for _, cell := range p.cells {
				if was := earlier.of[cell]; was >= 0 {
					f.w[a] += parts.share[cell] * earlier.w[was]
					f.offset[a] += parts.share[cell] * earlier.offset[was]
				}
			}
		}
	}
	if earlier != nil {
		copy(f.w[r:], earlier.w[len(earlier.patches):])
	}
	return f, m.footprints.each(ctx, func(_, i int, cells []int, values []float64) {
		row, known := f.design.Row(i), 0.0
		for k, cell := range cells {
			if a := parts.of[cell]; a >= 0 {
				row[a] += values[k] * m.base.scale[cell]
			}
			known += values[k] * m.base.centre[cell]
		}
		f.known[i] = known
		for k, column := range columns {
			row[r+k] = column[i]
		}
	})
}

// amounts returns what each unknown multiplies its column by.
func (f *fit) amounts(w []float64) []float64 {
	amounts := slices.Clone(w)
	for a := range f.logarithmic {
		amounts[a] = math.Exp(w[a])
	}
	return amounts
}

// slopes returns the derivatives of the amounts.
func (f *fit) slopes() []float64 {
	slopes := f.amounts(f.w)
	for a := f.logarithmic; a < len(slopes); a++ {
		slopes[a] = 1
	}
	return slopes
}

// modelled returns the part of the modelled readings that flux gives, and the whole.
func (f *fit) modelled() (signal, whole []float64) {
	amounts, r := f.amounts(f.w), len(f.patches)
	signal, whole = make([]float64, len(f.known)), make([]float64, len(f.known))
	for i := range signal {
		row := f.design.Row(i)
		signal[i] = f.known[i] + f.sources.signal[i] + dense.Dot(row[:r], amounts)
		whole[i] = signal[i] + f.zero[i] + dense.Dot(row[r:], amounts[r:])
	}
	return signal, whole
}

// weigh takes over the errors as they now stand.
func (f *fit) weigh(ctx context.Context) {
	f.errors.whiten(f.white, f.design)
	f.work.posterior.Zero()
	gram := dense.NewGram(f.work.posterior)
	gram.Threads = true
	for i := 0; i < f.white.Rows && ctx.Err() == nil; i++ {
		gram.AddRow(1, f.white.Row(i))
	}
	gram.Flush()
	f.work.posterior.Store(f.gram)
}

// residual returns the whitened residuals.
func (f *fit) residual() []float64 {
	_, residual := f.modelled()
	floats.SubTo(residual, f.errors.target, residual)
	return f.errors.whitened(residual)
}

// correlation returns that of the patches, which it keeps for later calls.
func (f *fit) correlation(l lengths) (c *correlation, err error) {
	if c = f.correlations[l]; c == nil {
		if c, err = newCorrelation(&f.grid, f.patches, l); err == nil {
			f.correlations[l] = c
		}
	}
	return c, err
}

// setPrior sets the prior of g.
func (f *fit) setPrior(g *gaussian, s setting) error {
	c, err := f.correlation(s.lengths)
	if err != nil {
		return err
	}
	a := len(f.patches)
	g.priorLogDet = c.precision(g.prior.Slice(0, 0, a, a), f.patches, s.sd(), f.base.levelSD)
	for _, t := range f.terms {
		for range t.columns {
			g.prior.Row(a)[a] = 1 / t.variance
			a++
		}
	}
	return nil
}

// linearise factors the posterior precision of g.
func (f *fit) linearise(ctx context.Context, g *gaussian) error {
	slopes := f.slopes()
	for a, slope := range slopes {
		row, gram, prior := g.scratch.Row(a)[a:], f.gram.Row(a)[a:], g.prior.Row(a)[a:]
		for b, other := range slopes[a:] {
			row[b] = prior[b] + slope*other*gram[b]
		}
	}
	if g.posterior.Load(g.scratch); !g.factor.Factor(g.posterior) {
		return cmp.Or(ctx.Err(), errBrokeDown)
	}
	return ctx.Err()
}

// pull returns the gradient of the log-likelihood, given the whitened residuals.
func (f *fit) pull(residual []float64) []float64 {
	pull := make([]float64, len(f.w))
	f.white.AddMulVecT(pull, residual)
	floats.Mul(pull, f.slopes())
	return pull
}

// restraint returns the gradient of −log prior at w, and twice its value.
func (f *fit) restraint(g *gaussian, w []float64) (gradient []float64, cost float64) {
	field, gradient := floats.SubTo(make([]float64, len(w)), w, f.offset), make([]float64, len(w))
	g.prior.MulVec(gradient, field)
	return gradient, dense.Dot(field, gradient)
}

// newton returns the step from w to the mean of a factored g, and twice what it adds to the log-posterior.
func (f *fit) newton(g *gaussian, pull []float64) (step []float64, gain float64) {
	gradient, _ := f.restraint(g, f.w)
	floats.SubTo(gradient, pull, gradient)
	step = slices.Clone(gradient)
	g.factor.Solve(step)
	return step, dense.Dot(step, gradient)
}

// solve moves w to the mode by Gauss and Newton's method, and leaves the work factored close to it.
func (f *fit) solve(ctx context.Context) error {
	const mostSteps, negligible, shortest = 12, 1, 1e-3
	if err := f.setPrior(f.work, f.setting); err != nil {
		return err
	}
	residual := f.residual()
	cost := func() float64 {
		_, prior := f.restraint(f.work, f.w)
		return prior + dense.Dot(residual, residual)
	}
	for range mostSteps {
		if err := f.linearise(ctx, f.work); err != nil {
			return err
		}
		step, gain := f.newton(f.work, f.pull(residual))
		start, before := slices.Clone(f.w), cost()
		for share := 1.0; ; share /= 2 {
			if share < shortest {
				f.w = start
				return nil
			}
			for a, change := range step {
				if change *= share; a < f.logarithmic {
					change = math.Log(amountAfter(change))
				}
				f.w[a] = start[a] + change
			}
			if residual = f.residual(); cost() <= before {
				break
			}
		}
		if gain < negligible || f.logarithmic == 0 {
			break
		}
	}
	return nil
}

// amountAfter is 1 + change, continued below ½ by an exponential. The readings are linear in the amounts,
// so a step that follows it keeps what they fix.
func amountAfter(change float64) float64 {
	if change < -0.5 {
		return quickExp(2*change+1) / 2
	}
	return 1 + change
}

// spread updates, from the factored work, what hangs on the posterior's variances: the offsets and the variances of the terms.
func (f *fit) spread() {
	f.work.factor.Invert()
	c, covariance := f.correlations[f.setting.lengths], f.work.scratch
	f.work.posterior.Store(covariance)
	f.resolved = 0
	for a := range f.patches {
		f.resolved += 1 - dense.Dot(covariance.Row(a), f.work.prior.Row(a))
	}
	for a := range f.logarithmic {
		f.offset[a] = (f.work.posterior.At(a, a) - square(f.setting.sd())*c.diagonal[a]) / 2
	}
	a := len(f.patches)
	for k := range f.terms {
		// MacKay's update: the coefficients' squares over the number that the readings determine.
		t, squares, determined := &f.terms[k], 1.0, 1.0
		for range t.columns {
			squares, determined = squares+square(f.w[a]), determined+1-f.work.posterior.At(a, a)/t.variance
			a++
		}
		if !t.fixed {
			t.variance = squares / determined
		}
	}
}

// drawModelled returns a few draws of the modelled readings, one a row, from the factored work.
// They use the same random numbers each time, so that the errors' parameters come to rest.
func (f *fit) drawModelled(whole []float64) dense.Matrix {
	const pairs = 4
	rng, slopes := f.random(errorStream), f.slopes()
	draws, change := dense.New(2*pairs, len(whole)), make([]float64, len(f.w))
	for pair := range pairs {
		for a := range change {
			change[a] = rng.NormFloat64()
		}
		f.work.factor.SolveUpper(change)
		floats.Mul(change, slopes)
		f.design.MulVec(draws.Row(2*pair), change)
		floats.SubTo(draws.Row(2*pair+1), whole, draws.Row(2*pair))
		floats.Add(draws.Row(2*pair), whole)
	}
	return draws
}
