package release

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/retrodict/retrodict/dataset"
	"github.com/retrodict/retrodict/linop"
)

// Changes says how an analysis differs from [Case.Previous], and which readings made the difference.
type Changes struct {
	// Totals has one entry for each of Analysis.Totals.
	Totals []TotalChange
	// Before is the previous estimate of each unknown, NaN for a step that it did not have.
	Before []float64

	// New lists the readings, by their index in Case.Y, that the previous result did not use. Revised counts those
	// of them that replace one with another value, and Removed the previous readings that are gone.
	New              []int
	Revised, Removed int
	// Inferred says that the previous result came without its readings. New is then the surplus over its count,
	// taken from the latest readings, or is empty where that does not agree with its count of detections.
	Inferred bool

	// Readings are the new readings that have a part in the change, and Stations the same by station. The largest part is first.
	Readings []ReadingChange
	Stations []StationChange
}

// TotalChange is the total of one species, then and now.
type TotalChange struct {
	Name          string
	Before, After Interval
	// Other is the part of the change that no new reading accounts for, as from another matrix or other settings.
	Other float64
}

// ReadingChange is one new reading's part in the change.
type ReadingChange struct {
	// Reading indexes Case.Y.
	Reading int
	// Expected is what the previous estimate would have it read.
	Expected float64
	// Effects holds its part in the change of each total, in the unit of x.
	Effects []float64
}

// StationChange is the part of one station's new readings.
type StationChange struct {
	Name string
	// Readings counts its new readings.
	Readings int
	Effects  []float64
}

func (a *Analysis) addChanges(ctx context.Context, before []float64) error {
	c, changes := a.Case, &Changes{Before: before}
	c.Previous.compareReadings(c, changes)
	moved := slices.Clone(a.Result.X)
	for j, v := range before {
		if !math.IsNaN(v) {
			moved[j] -= v
		}
	}
	if len(changes.New) > 0 && c.M != nil {
		var err error
		if changes.Readings, err = a.apportion(ctx, moved, changes.New); err != nil {
			return err
		}
	}
	sizes := make([]float64, len(a.Totals))
	for species, total := range a.Totals {
		was := species
		if names := c.Previous.Unknowns.Axis(dataset.Species).Labels; slices.Contains(names, total.Name) {
			was = slices.Index(names, total.Name)
		}
		change := TotalChange{Name: total.Name, Before: c.Previous.Totals[was], After: total.Interval}
		change.Other = change.After.Estimate - change.Before.Estimate
		for _, reading := range changes.Readings {
			change.Other -= reading.Effects[species]
		}
		sizes[species] = cmp.Or(max(math.Abs(change.After.Estimate), math.Abs(change.Before.Estimate)), 1)
		changes.Totals = append(changes.Totals, change)
	}
	changes.Stations = c.byStation(changes)
	size := func(effects []float64) (largest float64) {
		for species, effect := range effects {
			largest = max(largest, math.Abs(effect)/sizes[species])
		}
		return largest
	}
	slices.SortStableFunc(changes.Readings, func(r, s ReadingChange) int { return cmp.Compare(size(s.Effects), size(r.Effects)) })
	slices.SortStableFunc(changes.Stations, func(r, s StationChange) int { return cmp.Compare(size(s.Effects), size(r.Effects)) })
	a.Changes = changes
	return nil
}

// apportion shares the move of each unknown among the new readings that pull it that way and now fit better.
// Reading i pulls unknown j with Mᵢⱼ·rᵢ/sᵢ², as in least squares: rᵢ is its residual under the previous estimate, and sᵢ² the sum
// of the squares of its size and of the typical residual of its kind. The parts need no further solve, and add up to the move.
func (a *Analysis) apportion(ctx context.Context, moved []float64, readings []int) ([]ReadingChange, error) {
	c := a.Case
	selected, err := selectRows(c.M, readings)
	if err != nil {
		return nil, err
	}
	m := linop.AsMatrix(selected)
	expected, pull := make([]float64, len(readings)), make([]float64, len(readings))
	m.Apply(expected, moved)
	_, kindOf := c.Details.Kinds(len(c.Y))
	for k, i := range readings {
		fitted := a.Result.Fitted[i]
		expected[k] = fitted - expected[k]
		if miss := c.comparable(i, expected[k]) - expected[k]; math.Abs(a.Residual(i)) < math.Abs(miss) {
			scale := math.Hypot(math.Sqrt(a.Fits[kindOf[i]].MSE), max(math.Abs(c.Y[i]), math.Abs(expected[k]), math.Abs(fitted)))
			pull[k] = miss / scale / scale
		}
	}
	eachPull := func(visit func(k, j int, pull float64)) error {
		return linop.EachRow(ctx, m, 0, len(readings), func(k int, row []float64) {
			for j, entry := range row {
				if along := entry * pull[k] * moved[j]; along > 0 {
					visit(k, j, along)
				}
			}
		})
	}
	pulls := make([]float64, len(moved))
	if err := eachPull(func(_, j int, pull float64) { pulls[j] += pull }); err != nil {
		return nil, err
	}
	parts := make([]ReadingChange, len(readings))
	for k, i := range readings {
		parts[k] = ReadingChange{i, expected[k], make([]float64, len(a.Totals))}
	}
	speciesOf, _ := c.Unknowns().Groups(dataset.Species)
	err = eachPull(func(k, j int, pull float64) {
		parts[k].Effects[speciesOf[j]] += moved[j] * pull / max(pulls[j], faintPull)
	})
	return slices.DeleteFunc(parts, func(r ReadingChange) bool { return floats.Norm(r.Effects, 1) == 0 }), err
}

// faintPull is the pull under which readings hardly see a move, and so get only a part of it. A reading that was
// 10% off, and that the move changes by 1%, pulls that much.
const faintPull = 1e-3

// byStation adds up the parts of the readings that have a station or a position.
func (c *Case) byStation(changes *Changes) (stations []StationChange) {
	index := map[string]int{}
	for _, reading := range changes.Readings {
		name := c.place(reading.Reading)
		if _, known := index[name]; !known && name != "" {
			index[name], stations = len(stations), append(stations, StationChange{Name: name, Effects: make([]float64, len(reading.Effects))})
		}
		if name != "" {
			floats.Add(stations[index[name]].Effects, reading.Effects)
		}
	}
	for _, reading := range changes.New {
		if k, known := index[c.place(reading)]; known {
			stations[k].Readings++
		}
	}
	return stations
}
