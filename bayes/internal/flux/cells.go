package flux

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"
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
	c := newCellWriter(t)
	krige(c.mean, t.mean[:r])
	c.prepare(sd)

	var fields, steady [quadrants][]float32
	for k := range fields {
		fields[k], steady[k] = make([]float32, n), make([]float32, g.mapSize())
	}
	u, miss := make([]float64, n), make([]float64, r)
	for pair := 0; pair < pairCount && ctx.Err() == nil; pair++ {
		if pair%quadrants == 0 {
			field.draw(&fields, &steady, t.rng)
		}
		for class, level := range f.base.levelSD {
			levels[class] = level * t.rng.NormFloat64()
		}
		for cell, v := range fields[pair%quadrants] {
			u[cell] = sd*float64(v) + levels[f.base.class[cell]]
		}
		f.average(miss, u)
		floats.SubTo(miss, t.deviations.Row(pair)[:r], miss)
		krige(u, miss)
		c.write(pair, u)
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
	// scaling and shift bring each patch to its amount: as a factor, and in the field. Entry 0 serves the cells in no patch.
	scaling, shift []float64
}

func newCellWriter(t *stratum) *cellWriter {
	n, r := t.fit.grid.size(), len(t.fit.patches)
	c := &cellWriter{stratum: t, scaling: make([]float64, r+1), shift: make([]float64, r+1)}
	c.mean, c.median, c.growth, c.x = make([]float64, n), make([]float64, n), make([]float64, n), make([]float64, n)
	c.scaling[0] = 1
	return c
}

// prepare gives the factor a prior mean of 1, but for the level.
func (c *cellWriter) prepare(sd float64) {
	for cell := 0; cell < len(c.mean) && !c.fit.base.signed; cell++ {
		c.mean[cell] -= sd * sd / 2
		c.median[cell] = math.Exp(c.mean[cell])
	}
}

// write stores the pair of draws whose fields lie u above and below the mean.
func (c *cellWriter) write(pair int, u []float64) {
	f, base := c.fit, &c.fit.base
	means, squares := c.sample.means.Row(c.number), c.sample.squares.Row(c.number)
	for i := 2 * pair; i < 2*pair+2; i++ {
		switch {
		case base.signed:
			floats.AddScaledTo(c.x, c.mean, sign(i), u)
		case i%2 == 0:
			for cell, v := range u {
				c.growth[cell] = math.Exp(v)
			}
			floats.MulTo(c.x, c.median, c.growth)
		default:
			floats.DivTo(c.x, c.median, c.growth)
		}
		f.average(c.scaling[1:], c.x)
		for a, amount := range c.amounts.Row(i)[:len(f.patches)] {
			if base.signed {
				c.shift[a+1] = amount - c.scaling[a+1]
			} else {
				// Rounding takes an amount to zero where it is this far below its mean.
				const lost = 1e-16
				c.scaling[a+1] = max(amount/c.scaling[a+1], lost)
				c.shift[a+1] = math.Log(c.scaling[a+1])
			}
		}
		direction := sign(i)
		for cell, a := range f.of {
			field := c.mean[cell] + direction*u[cell] + c.shift[a+1]
			means[cell], squares[cell] = means[cell]+field/DrawCount, squares[cell]+field*field/DrawCount
			if base.signed {
				c.x[cell] = base.centre[cell] + base.scale[cell]*field
			} else {
				c.x[cell] *= base.scale[cell] * c.scaling[a+1]
			}
		}
		for _, s := range c.sample.sources[c.draw(i)] {
			for _, cell := range f.sources.cells(f.sources.candidates[s.candidate]) {
				c.x[cell] += s.flux
			}
		}
		row := c.sample.draws.Row(c.draw(i))
		for j, cell := range f.grid.cellOf {
			row[j] = c.x[cell]
		}
	}
}
