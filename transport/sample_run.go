package transport

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/retrodict/retrodict/dataset"
	"github.com/retrodict/retrodict/internal/cell"
	"github.com/retrodict/retrodict/internal/kernel/finite"
)

// places says where the rows lie on one grid.
type places struct {
	mesh dataset.Mesh
	// cells are those that are needed. Each row has as many taps, whose cells count among those.
	cells  []int
	taps   []Tap
	perRow int
	// layers holds each row's layer of air.
	layers []int32
}

func (s *sampler) locate(mesh dataset.Mesh) *places {
	if s.places != nil && sameMesh(s.places.mesh, mesh) {
		return s.places
	}
	grid, p := gridOf(mesh), &places{mesh: mesh}
	for _, i := range s.rows {
		for _, t := range grid.taps(s.at.Lon[i], s.at.Lat[i], s.Interpolate) {
			t.Cell = t.Cell/len(grid.X)*mesh.Lon.Count + t.Cell%len(grid.X) // the run's own rows may go round more than once
			p.taps, p.cells = append(p.taps, t), append(p.cells, t.Cell)
		}
		p.layers = append(p.layers, int32(layerAt(mesh.Tops, s.heightOf(i))))
	}
	slices.Sort(p.cells)
	p.cells, p.perRow = slices.Compact(p.cells), len(p.taps)/len(s.rows)
	for k := range p.taps {
		p.taps[k].Cell, _ = slices.BinarySearch(p.cells, p.taps[k].Cell)
	}
	s.places = p
	return p
}

func (p *places) valueAt(row int, field []float64) (sum float64) {
	for _, t := range p.taps[row*p.perRow:][:p.perRow] {
		sum += t.Weight * field[t.Cell]
	}
	return sum
}

// share is one output period's part in some consecutive rows, such as those of a grid.
type share struct {
	row, count int
	weight     float64
	// from and to are the part of the period that the sample covers, for what lies on the ground.
	from, to time.Duration
}

// shares lists the rows that an output period enters: by the air, by what fell during it, and by what lay on the ground.
type shares struct{ air, fallen, lying []share }

// withoutGaps lets snapshots, and means over less than the output step, stand for the time nearest to them.
func withoutGaps(periods []dataset.Period) []dataset.Period {
	filled := slices.Clone(periods)
	for p := 1; p < len(filled); p++ {
		middle := periods[p-1].End.Add(periods[p].Start.Sub(periods[p-1].End) / 2)
		filled[p-1].End, filled[p].Start = middle, middle
	}
	return filled
}

// periodsOfFall returns the periods in which each output's deposit fell, and a last one for all time after the run.
func periodsOfFall(periods []dataset.Period) []dataset.Period {
	end := periods[len(periods)-1].End
	falls := append(slices.Clone(periods), dataset.Period{End: end.Add(math.MaxInt64)})
	for p := 1; p < len(falls); p++ {
		falls[p].Start = falls[p-1].End
	}
	return falls
}

// overlapping calls visit for the periods that touch a sample.
func overlapping(periods []dataset.Period, sample dataset.Period, visit func(p int)) {
	first, _ := slices.BinarySearchFunc(periods, sample.Start, func(p dataset.Period, t time.Time) int { return p.End.Compare(t) })
	for p := first; p < len(periods) && !periods[p].Start.After(sample.End); p++ {
		visit(p)
	}
}

// runSampler samples one run.
type runSampler struct {
	*sampler
	*places
	run *forwardRun
	// inAir and ofFall are the output periods for the air and for the ground.
	inAir, ofFall []dataset.Period
	shares        []shares
	anyLying      bool
}

// findShares weighs the periods. Air is averaged over a sample. A reading of the ground is what fell during its period or, if it is
// an instant, all that lies there then. A dose rate is the mean of the air and of what lies on the ground.
func (r *runSampler) findShares() {
	r.shares = make([]shares, len(r.ofFall))
	last := len(r.inAir) - 1
	add := func(list *[]share, part share) {
		if k := len(*list) - 1; k >= 0 && (*list)[k] == (share{part.row - (*list)[k].count, (*list)[k].count, part.weight, part.from, part.to}) {
			(*list)[k].count++
		} else if part.count = 1; part.weight > 0 {
			*list = append(*list, part)
		}
	}
	for row, i := range r.rows {
		sample, kind := r.periodOf(i), r.kinds.at(i)
		if kind.Medium != dataset.Deposit {
			altitude := terrainAt(r.run.Terrain, r.cells[r.taps[row*r.perRow].Cell])
			bottom, top := layerBounds(r.run.Tops, int(r.layers[row]))
			measured := kind.unit
			if kind.Medium == dataset.Dose {
				measured.per = "m3"
			}
			conversion := r.air.factor(r.run.PerKilogram, measured, altitude+(bottom+top)/2)
			if sample.Length() == 0 && sample.End.Equal(r.inAir[0].Start) && r.inAir[0].Length() > 0 {
				add(&r.shares[0].air, share{row: row, weight: conversion})
			}
			overlapping(r.inAir, sample, func(p int) { add(&r.shares[p].air, share{row: row, weight: conversion * shareIn(sample, r.inAir[p])}) })
			if r.inAir[last].End.Equal(r.output.End) {
				add(&r.shares[last].air, share{row: row, weight: conversion * r.lateShare(sample)})
			}
		}
		if kind.Medium == dataset.Air || !r.run.HasDeposition {
			continue
		}
		overlapping(r.ofFall, sample, func(p int) {
			period := r.ofFall[p]
			if kind.Medium == dataset.Deposit && sample.Length() > 0 {
				add(&r.shares[p].fallen, share{row: row, weight: shareIn(period, sample)})
				return
			}
			r.anyLying = true
			add(&r.shares[p].lying, share{row, 1, shareIn(sample, period), max(0, sample.Start.Sub(period.Start)), min(period.Length(), sample.End.Sub(period.Start))})
		})
	}
}

func (s *sampler) sampleRun(ctx context.Context, run *forwardRun, columns []column) error {
	r := &runSampler{sampler: s, places: s.locate(run.Mesh), run: run, inAir: withoutGaps(run.Periods), ofFall: periodsOfFall(run.Periods)}
	r.findShares()
	values, width := make([]float64, len(s.rows)), s.matrix.Shape[1]
	for _, c := range columns {
		clear(values)
		scale, err := r.sampleColumn(ctx, c, values)
		if err != nil {
			return err
		}
		for row, value := range values {
			if value != 0 {
				s.matrix.Data[row*width+c.index] += scale * s.kinds.at(s.rows[row]).scale * value
			}
		}
	}
	return nil
}

// sampleColumn sets what a release gives in each row, and returns what turns that into its part of a column, per unit released.
func (r *runSampler) sampleColumn(ctx context.Context, c column, values []float64) (scale float64, err error) {
	sp := r.species[c.species]
	rates, err := r.decay.rates(c.Tracer, sp.measured, r.output.Length())
	if err != nil {
		return 0, err
	}
	// byAir and byGround hold each kind's response to this species.
	byAir, byGround := make([]float64, len(r.kinds.kinds)), make([]float64, len(r.kinds.kinds))
	for k := range byAir {
		if kind := &r.kinds.kinds[k]; sp.sees(kind) && kind.Medium == dataset.Dose {
			byAir[k], byGround[k] = sp.cloud, sp.ground
		} else if sp.sees(kind) {
			byAir[k], byGround[k] = 1, 1
		}
	}
	lying := make([]float64, len(r.cells))
	for p, shares := range r.shares {
		if r.ofFall[p].End.Before(c.Start) && (p >= len(r.inAir) || r.inAir[p].End.Before(c.Start)) {
			continue
		}
		if len(shares.air) > 0 {
			if err := r.addAir(ctx, c, p, rates, byAir, values); err != nil {
				return 0, err
			}
		}
		if r.anyLying || len(shares.fallen) > 0 {
			if err := r.addGround(ctx, c, p, rates, byGround, lying, values); err != nil {
				return 0, err
			}
		}
	}
	scale, err = r.decay.referral(rates, c.Period)
	return scale * c.share / r.amountOf(c.Release), err
}

// addAir adds one period's part in the rows of the air.
func (r *runSampler) addAir(ctx context.Context, c column, p int, rates decayRates, response, values []float64) (err error) {
	fields, left := make([][]float64, len(r.run.Tops)), surviving(rates.missing, c.Period, r.inAir[p])
	for _, part := range r.shares[p].air {
		for row := part.row; row < part.row+part.count; row++ {
			layer := r.layers[row]
			if fields[layer] == nil {
				if fields[layer], err = r.field(ctx, c.release, p, int(layer)); err != nil {
					return err
				}
			}
			values[row] += left * response[r.kinds.of[r.rows[row]]] * part.weight * r.valueAt(row, fields[layer])
		}
	}
	return ctx.Err()
}

// addGround adds one period's part in the rows of the ground, and brings what lies there up to the period's end.
func (r *runSampler) addGround(ctx context.Context, c column, p int, rates decayRates, response, lying, values []float64) (err error) {
	period, fallen := r.ofFall[p], make([]float64, len(lying))
	if p < len(r.inAir) {
		if fallen, err = r.field(ctx, c.release, p, dataset.Ground); err != nil {
			return err
		}
		left := surviving(rates.missing, c.Period, period)
		for k := range fallen {
			fallen[k] *= left
		}
	}
	add := func(part share, factor float64, field []float64) {
		for row := part.row; row < part.row+part.count; row++ {
			values[row] += factor * response[r.kinds.of[r.rows[row]]] * part.weight * r.valueAt(row, field)
		}
	}
	for _, part := range r.shares[p].fallen {
		add(part, 1, fallen)
	}
	for _, part := range r.shares[p].lying {
		add(part, math.Exp(-rates.whole*part.from.Seconds())*meanLeft(rates.whole, part.to-part.from), lying)
		grown := 1.0
		if middle := part.from/2 + part.to/2; period.Length() > 0 { // the deposit grows evenly through the period
			grown = middle.Seconds() / period.Length().Seconds() * meanLeft(rates.whole, middle)
		}
		add(part, grown, fallen)
	}
	old, fresh := math.Exp(-rates.whole*period.Length().Seconds()), meanLeft(rates.whole, period.Length())
	for k := range lying {
		lying[k] = old*lying[k] + fresh*fallen[k]
	}
	return ctx.Err()
}

func (r *runSampler) field(ctx context.Context, release, period, layer int) ([]float64, error) {
	field, err := r.run.Field(ctx, release, period, layer, r.cells)
	if err == nil && finite.FirstNot(field) >= 0 {
		err = fmt.Errorf("the field that ends at %s has no value at some stations; check that the run finished", cell.Stamp(r.run.Periods[period].End))
	}
	return field, err
}

// amountOf returns what a release put out.
func (r *runSampler) amountOf(release dataset.Release) float64 {
	amount := cmp.Or(release.Amount, r.Released, 1)
	if !r.run.WeighedByDensity {
		return amount
	}
	grid, altitude := gridOf(r.run.Mesh), 0.0
	if cell, onGrid := grid.Find(release.Lon, release.Lat); onGrid && len(r.run.Terrain) == grid.Cells() {
		altitude = terrainAt(r.run.Terrain, cell)
	}
	if middle := (release.Bottom + release.Top) / 2; !math.IsNaN(middle) {
		altitude += middle
	}
	r.air.converted = true
	return amount * airDensity(altitude)
}
