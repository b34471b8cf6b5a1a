package flux

import (
	"context"

	"gonum.org/v1/gonum/floats"

	"github.com/retrodict/retrodict/internal/kernel/dense"
)

// drawCells turns the draws of the patches into draws of x. It draws the field on all cells from its prior, moves it
// to the patches' values by kriging, and scales each patch to its amount.
func (t *stratum) drawCells(ctx context.Context) error {
	f, g := t.fit, &t.fit.grid
	n, r, sd := g.size(), len(f.patches), t.setting().sd()
	prior := t.gaussian.prior.Slice(0, 0, r, r)
	field, spike, smooth := newField(g, t.setting().lengths), make([]float32, n), make([]float32, n)
	weights, levels := make([]float64, r), make([]float64, len(f.base.levelSD))
	// krige adds to u the field that is expected of one whose patches have these values.
	krige := func(u, values []float64) {
		prior.MulVec(weights, values)
		clear(spike)
		clear(levels)
		for a, p := range f.patches {
			levels[p.class] += square(f.base.levelSD[p.class]) * weights[a]
			for _, cell := range p.cells {
				spike[cell] = float32(weights[a] * f.share[cell])
			}
		}
		field.correlate(smooth, spike)
		for cell, v := range smooth {
			u[cell] += sd*sd*float64(v) + levels[f.base.class[cell]]
		}
	}
	mean := make([]float64, n)
	krige(mean, t.mean[:r])
	c, commonSD := newCellWriter(t, mean), f.errors.common()

	var fields, steady [quadrants][]float32
	for k := range fields {
		fields[k], steady[k] = make([]float32, n), make([]float32, g.mapSize())
	}
	u, miss, drawn := make([]float64, n), make([]float64, r), make([]float64, len(levels))
	for pair := 0; pair < pairCount && ctx.Err() == nil; pair++ {
		if pair%quadrants == 0 {
			field.draw(&fields, &steady, t.rng)
		}
		for class, level := range f.base.levelSD {
			drawn[class] = level * t.rng.NormFloat64()
		}
		for cell, v := range fields[pair%quadrants] {
			u[cell] = sd*float64(v) + drawn[f.base.class[cell]]
		}
		f.average(miss, u)
		floats.SubTo(miss, t.deviations.Row(pair)[:r], miss)
		krige(u, miss)
		floats.Add(drawn, levels)
		dense.AddSquares(t.sample.levels.Row(t.number), 2.0/DrawCount, drawn)
		// The patches' correlation is not quite the cells', so kriging leaves a little.
		f.average(miss, u)
		for a, p := range f.patches {
			left := t.deviations.At(pair, a) - miss[a]
			for _, cell := range p.cells {
				u[cell] += left
			}
		}
		c.write(pair, u, quickExp(commonSD*t.rng.NormFloat64()))
	}
	return ctx.Err()
}

// average sets dst to the patches' means of the cells' values.
func (p *partition) average(dst, values []float64) {
	for a := range p.patches {
		sum := 0.0
		for _, cell := range p.patches[a].cells {
			sum += p.share[cell] * values[cell]
		}
		dst[a] = sum
	}
}

// cellWriter stores the draws of one stratum.
type cellWriter struct {
	*stratum
	mean, median []float64 // of the field, and of the factor
	growth, x    []float64
	// adjustment brings each patch to its amount, as a factor or, where x may be negative, a sum. Entry 0 serves the cells in no patch.
	adjustment []float64
}

// newCellWriter takes the field's mean, which it keeps.
func newCellWriter(t *stratum, mean []float64) *cellWriter {
	n, r := len(mean), len(t.fit.patches)
	c := &cellWriter{stratum: t, mean: mean, median: make([]float64, n), growth: make([]float64, n), x: make([]float64, n), adjustment: make([]float64, r+1)}
	if !t.fit.base.signed {
		// The factor's prior mean is 1, but for the level.
		floats.AddConst(-square(t.setting().sd())/2, mean)
		for cell, v := range mean {
			c.median[cell] = quickExp(v)
		}
		c.adjustment[0] = 1
	}
	dense.Axpy(t.sample.means.Row(t.number), 1.0/stratumCount, mean)
	dense.AddSquares(t.sample.squares.Row(t.number), 1.0/stratumCount, mean)
	return c
}

// write stores the pair of draws whose fields lie u above and below the mean, and whose transport is too weak and too strong by the factor common.
func (c *cellWriter) write(pair int, u []float64, common float64) {
	f := c.fit
	dense.AddSquares(c.sample.squares.Row(c.number), 2.0/DrawCount, u)
	for i := 2 * pair; i < 2*pair+2; i, common = i+1, 1/common {
		if f.base.signed {
			c.addField(i, u)
		} else {
			c.multiplyByField(i, u)
		}
		for _, s := range c.sample.sources[c.draw(i)] {
			for _, cell := range f.sources.cells(f.sources.candidates[s.candidate]) {
				c.x[cell] += s.flux
			}
		}
		row, x := c.sample.draws.Row(c.draw(i)), c.x
		for j, cell := range f.grid.cellOf {
			row[j] = common * x[cell]
		}
	}
}

func (c *cellWriter) addField(draw int, u []float64) {
	f := c.fit
	floats.AddScaledTo(c.x, c.mean, sign(draw), u)
	f.average(c.adjustment[1:], c.x)
	floats.SubTo(c.adjustment[1:], c.amounts.Row(draw)[:len(f.patches)], c.adjustment[1:])
	for cell, a := range f.of {
		c.x[cell] = f.base.centre[cell] + f.base.scale[cell]*(c.x[cell]+c.adjustment[a+1])
	}
}

// multiplyByField must get the first draw of a pair first.
func (c *cellWriter) multiplyByField(draw int, u []float64) {
	f, x, growth, adjustment, scale := c.fit, c.x, c.growth, c.adjustment, c.fit.base.scale
	if draw%2 == 0 {
		for cell, v := range u {
			growth[cell] = quickExp(v)
		}
		floats.MulTo(x, c.median, growth)
	} else {
		floats.DivTo(x, c.median, growth)
	}
	f.average(adjustment[1:], x)
	for a, amount := range c.amounts.Row(draw)[:len(f.patches)] {
		adjustment[a+1] = max(0, amount) / adjustment[a+1] // rounding may take an amount just below zero
	}
	for cell, a := range f.of {
		x[cell] *= scale[cell] * adjustment[a+1]
	}
}
