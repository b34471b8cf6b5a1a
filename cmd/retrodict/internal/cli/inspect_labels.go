package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/retrodict/retrodict/dataset"
	"github.com/retrodict/retrodict/format"
	"github.com/retrodict/retrodict/internal/cell"
	"github.com/retrodict/retrodict/internal/english"
)

// addTable shows a table as a matrix with its labels or, if it is none, as measurements.
func (n *inspection) addTable(ctx context.Context, file *format.File, name string) error {
	part := func(what string) string { return strings.TrimSpace(name + " " + what) }
	matrix, err := file.Array(ctx, name)
	var labels *dataset.Measurements
	if err != nil {
		var other error
		if labels, other = file.Measurements(ctx, name); other != nil {
			return err
		}
	} else if labels = matrix.Rows; matrix.Shape[len(matrix.Shape)-1] == 1 && labels.Value == nil || len(matrix.Shape) == 1 {
		labels.Value = matrix.Data
	} else if err := n.addArray(ctx, part("matrix"), matrix); err != nil {
		return err
	}
	for i, values := range [...][]float64{labels.Value, labels.Lon, labels.Lat, labels.Height, labels.Sigma, labels.Limit} {
		if values == nil {
			continue
		}
		column := &dataset.Array{Shape: []int{len(values)}, Data: values}
		if i == 0 {
			column.Unit = labels.Unit
		}
		if err := n.addArray(ctx, part([...]string{"value", "lon", "lat", "height", "sigma", "limit"}[i]), column); err != nil {
			return err
		}
	}
	n.addFact(part("lines"), "%d to %d", labels.Line[0], labels.Line[len(labels.Line)-1])
	if matrix != nil && matrix.Columns != nil {
		n.addFact(part("columns"), "%s", firstFew(matrix.Columns))
	}
	for i, names := range [...][]string{labels.Station, labels.SpeciesNames()} {
		if distinct := slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(names))), func(s string) bool { return s == "" }); len(distinct) > 0 {
			n.addFact(part([...]string{"stations", "species"}[i]), "%d: %s", len(distinct), firstFew(distinct))
		}
	}
	if times := slices.DeleteFunc(slices.Concat(labels.Start, labels.End), time.Time.IsZero); len(times) > 0 {
		first, last := slices.MinFunc(times, time.Time.Compare), slices.MaxFunc(times, time.Time.Compare)
		if labels.Undated {
			n.addFact(part("times"), "%g to %g, with no unit or date", dataset.UndatedNumber(first), dataset.UndatedNumber(last))
		} else {
			n.addFact(part("times"), "%s to %s", cell.Stamp(first), cell.Stamp(last))
		}
	}
	for i, marked := range [...][]bool{labels.Below, labels.Above} {
		if bounds := slices.DeleteFunc(slices.Clone(marked), func(is bool) bool { return !is }); len(bounds) > 0 {
			n.addFact(part([...]string{"below limit", "above limit"}[i]), "%d of %d readings", len(bounds), len(marked))
		}
	}
	if kinds, of := labels.Kinds(len(labels.Kind)); len(kinds) > 1 {
		counts := make([]int, len(kinds))
		for _, k := range of {
			counts[k]++
		}
		for k, kind := range kinds {
			n.addFact(part("kind"), "%s: %s", kind.Label(), english.Count(counts[k], "reading"))
		}
	}
	for _, warning := range labels.Warnings {
		n.addFact(part("warning"), "%s", warning)
	}
	return nil
}

func (n *inspection) describeRun(run *dataset.Run) {
	for i, axis := range [...]dataset.Axis{run.Lon, run.Lat} {
		n.addFact([...]string{"longitude", "latitude"}[i], "%d cells of %.5g°, centred from %.6g to %.6g",
			axis.Count, axis.Step, axis.First, axis.First+float64(axis.Count-1)*axis.Step)
	}
	var layers []string
	if run.HasDeposition {
		layers = append(layers, "deposition")
	}
	for _, top := range run.Tops {
		layers = append(layers, fmt.Sprintf("up to %g m", top))
	}
	n.addFact("layers", "%s", strings.Join(layers, ", "))
	n.addFact("periods", "%d, from %s to %s", len(run.Periods), cell.Stamp(run.Periods[0].Start), cell.Stamp(run.Periods[len(run.Periods)-1].End))
	for _, release := range run.Releases {
		if release.Amount == 0 {
			n.addFact("release", "%s from %s", release.Species, cell.Stamp(release.Start))
		} else {
			n.addFact("release", "%s from %s to %s, %.6g in all", release.Species, cell.Stamp(release.Start), cell.Stamp(release.End), release.Amount)
		}
	}
}
