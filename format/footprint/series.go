package footprint

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/retrodict/retrodict/dataset"
	"github.com/retrodict/retrodict/internal/cell"
)

// describeSeries adds a receptor for each time of an openghg file, which is the start of a sample.
func (f *footprints) describeSeries(ctx context.Context, run *dataset.Backward, name string) error {
	if units, _ := f.file.Attribute(f.Name, "units"); !slices.Contains([]string{"", "mol/mol/mol/m2/s", "m2s/mol", "m2smol-1"}, cell.UnitKey(units)) {
		return dataset.Unsupported("%s is in %q; give footprints in (mol/mol)/(mol/m2/s)", f.Name, cell.Excerpt(units))
	}
	list := func(name string) []float64 {
		if array, err := f.file.Read(ctx, name); err == nil && len(array.Data) == len(f.times) {
			return array.Data
		}
		return slices.Repeat([]float64{math.NaN()}, len(f.times))
	}
	lon, lat, height, length := list("release_lon"), list("release_lat"), list("release_height"), f.sampleLength()
	site, _ := f.file.Attribute("", "site")
	var tracer dataset.Tracer
	if _, lifetime := f.file.Attribute(f.Name, "loss_lifetime_hrs"); len(lifetime) > 0 && lifetime[0] > 0 {
		tracer.Decay = 1 / (3600 * lifetime[0])
	}
	var history history
	if f.Name != find(f.file).Name {
		var err error
		if history, err = f.readHistory(ctx, length); err != nil {
			return fmt.Errorf("%s: %w", f.Name, err)
		}
		length = history.sample
	}
	// Where time is the fastest axis one footprint costs as much to read as many, so a block of them is kept.
	var block []plane
	first, depth := 0, f.depth()
	for k, start := range f.times {
		if history.absent[k] {
			continue
		}
		receptor := dataset.Receptor{Tracer: tracer, Quantity: dataset.MoleFraction, Name: cmp.Or(site, name), Lon: lon[k], Lat: lat[k], Height: height[k],
			Period: dataset.Period{Start: start, End: start.Add(length)}, Steps: history.steps(start)}
		receptor.Read = func(ctx context.Context, _ int, visit dataset.PlaneVisitor) (err error) {
			if k < first || k >= first+len(block)/depth {
				first = k
				if block, err = f.read(ctx, k, min(f.together(), len(f.times)-k)); err != nil {
					return err
				}
			}
			for step, p := range block[(k-first)*depth:][:max(1, len(history.lags))] {
				visit(step, 0, slices.Clone(p.cells), slices.Clone(p.values))
			}
			return nil
		}
		run.Receptors = append(run.Receptors, receptor)
	}
	run.Source = dataset.MoleFlux
	return nil
}

// sampleLength returns the period that the time axis states, such as "1.0 hours", or else its shortest step.
func (f *footprints) sampleLength() time.Duration {
	period, _ := f.file.Attribute("time", "period")
	if words := strings.Fields(period); len(words) == 2 {
		count, _ := cell.Plain(words[0])
		if unit, ok := cell.TimeUnit(words[1]); ok && count > 0 && count < 1e4 {
			return time.Duration(count * float64(unit))
		}
	}
	return shortestStep(f.times)
}

func shortestStep(times []time.Time) (length time.Duration) {
	for k := 1; k < len(times); k++ {
		if step := times[k].Sub(times[k-1]).Abs(); length == 0 || step < length {
			length = step
		}
	}
	return length
}
