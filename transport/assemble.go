package transport

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/retrodict/retrodict/dataset"
	"github.com/retrodict/retrodict/internal/cell"
)

// maxSteps is the most steps that the runs may span together: over a century of hours.
const maxSteps = 1 << 20

// stepLength returns the length of the longest step, since the last of a run may be cut short.
func stepLength(steps []dataset.Period) (length time.Duration) {
	for _, step := range steps[:min(len(steps), 3)] {
		length = max(length, step.Length())
	}
	return length
}

// settleSteps finds the steps that the runs share. Runs that go back from different hours may have steps that lie between
// each other's; the most common ones are taken.
func (l *loader) settleSteps() error {
	used := l.used()
	length := stepLength(used[0].Steps)
	var span dataset.Period
	votes, phase := map[time.Duration]int{}, time.Duration(0)
	for _, r := range used {
		switch own := stepLength(r.Steps); {
		case l.Steady:
		case own != length:
			describe := func(length time.Duration) string {
				if length == 0 {
					return "is summed over the times of release"
				}
				return "has time steps of " + inDaysOrHours(length.Seconds())
			}
			return fmt.Errorf("%s %s, but %s %s; give runs with one time step", r.path, describe(own), used[0].path, describe(length))
		case own > 0:
			for _, step := range r.Steps {
				span = spanOf(span, step)
			}
			offset := r.Steps[0].End.Sub(r.Steps[0].End.Truncate(length))
			if votes[offset]++; votes[offset] > votes[phase] || votes[offset] == votes[phase] && offset < phase {
				phase = offset
			}
		}
	}
	if l.Steady || length == 0 {
		return nil
	}
	if span.Length()/length > maxSteps {
		return dataset.TooLarge("the runs span %s to %s, past the limit of %d steps; check their dates", cell.Stamp(span.Start), cell.Stamp(span.End), maxSteps)
	}
	for start := span.Start.Add(-phase).Truncate(length).Add(phase); start.Before(span.End); start = start.Add(length) {
		l.fields.Steps = append(l.fields.Steps, dataset.Period{Start: start, End: start.Add(length)})
	}
	return nil
}

// assemble makes the field of each reading and member from the receptors' own, which it lets go as it does so.
func (l *loader) assemble(ctx context.Context) error {
	f := &l.fields
	if len(l.Axes) == 0 {
		if err := l.settleSteps(); err != nil {
			return err
		}
	}
	if f.Steps == nil && f.Unit != "" {
		f.Unit += "/s"
	}
	f.Readings, f.Runs = l.at.Select(f.Rows), make([][]Field, len(f.Rows))
	var halfDeposits []int
	for row, reading := range f.Rows {
		members := 0
		for _, p := range l.parts[reading] {
			members = max(members, len(p.members))
		}
		for member := range members {
			var terms []term
			for _, p := range l.parts[reading] {
				r := p.members[member%len(p.members)]
				more, err := l.termsOf(reading, r, p.weight)
				if err = cmp.Or(ctx.Err(), err); err != nil {
					return fmt.Errorf("%s: %w", r.path, err)
				}
				terms = append(terms, more...)
			}
			f.Runs[row] = append(f.Runs[row], sumOf(terms))
		}
		first, mixed := l.parts[reading][0].members[0], false
		for _, p := range l.parts[reading] {
			for _, r := range p.members {
				if mixed, r.uses = mixed || r.Quantity != first.Quantity, r.uses-1; r.uses == 0 {
					r.field = nil
				}
			}
		}
		if first.medium() == dataset.Deposit && !mixed {
			halfDeposits = append(halfDeposits, reading)
		}
		l.fillPosition(row, first)
	}
	if halfDeposits != nil {
		l.notes.add("part_of_deposit", "%d of %d readings have a field for only their wet or their dry deposit, and are taken to have measured only that: %s",
			len(halfDeposits), len(l.dropped), listReadings(l.at, halfDeposits))
	}
	return nil
}

// fillPosition gives a reading without a position that of its receptor.
func (l *loader) fillPosition(row int, r *receptor) {
	readings := l.fields.Readings
	if math.IsNaN(r.Lon + r.Lat) {
		return
	}
	if readings.Lon == nil || readings.Lat == nil {
		readings.Lon = slices.Repeat([]float64{math.NaN()}, len(l.fields.Rows))
		readings.Lat = slices.Clone(readings.Lon)
	}
	if math.IsNaN(readings.Lon[row] + readings.Lat[row]) {
		readings.Lon[row], readings.Lat[row] = r.Lon, r.Lat
	}
}

// termsOf returns a receptor's planes as parts of a reading: in its unit, decayed, and in the common steps.
func (l *loader) termsOf(reading int, r *receptor, weight float64) (terms []term, err error) {
	weight *= l.conversion(reading, r)
	sample := r.Period
	if sample.Start.IsZero() && l.at.Start != nil && l.at.End != nil && !l.at.Undated {
		sample = l.periodOf(reading)
	}
	rates, err := l.decayOf(reading, r, sample)
	if err != nil {
		return nil, err
	}
	steps := l.fields.Steps
	for _, plane := range r.field {
		if r.Steps == nil {
			terms = append(terms, term{plane, weight})
			continue
		}
		step := r.Steps[plane.Step]
		referral, err := l.decay.referral(rates, step)
		if err != nil {
			return nil, err
		}
		decayed := weight * referral * surviving(rates.missing, step, sample)
		if plane.Step = 0; steps == nil {
			terms = append(terms, term{plane, decayed * step.Length().Seconds()})
			continue
		}
		plane.Step, _ = slices.BinarySearchFunc(steps, step.Start, func(p dataset.Period, t time.Time) int { return p.End.Compare(t) })
		for ; plane.Step < len(steps) && steps[plane.Step].Start.Before(step.End); plane.Step++ {
			if share := shareIn(steps[plane.Step], step); share > 0 {
				terms = append(terms, term{plane, decayed * share})
			}
		}
	}
	return terms, nil
}

func (l *loader) decayOf(reading int, r *receptor, sample dataset.Period) (decayRates, error) {
	var span dataset.Period
	for _, step := range r.Steps {
		span = spanOf(span, step)
	}
	rates, err := l.decay.rates(r.Tracer, cmp.Or(l.kinds.at(reading).Species, l.Species), span.Length())
	if undated := r.Steps == nil || l.fields.Undated || sample.End.IsZero(); err == nil && undated {
		if rates.missing > 0 && (l.decay.given.HalfLife > 0 || l.Decay == DecayAdd) || !l.Reference.IsZero() {
			err = errors.New("decay needs the dates of release and of sampling, which the fields or the readings lack; run the model with decay")
		}
		return decayRates{}, err
	}
	return rates, err
}

// conversion returns what turns a receptor's values into a reading's unit.
func (l *loader) conversion(reading int, r *receptor) float64 {
	kind := l.kinds.at(reading)
	switch {
	case len(l.Axes) > 0:
		return 1
	case r.Quantity == dataset.MoleFraction && kind.unit.base == "mol/mol":
		if l.fields.Unit == "mol" || l.fields.Unit == "mol/s" {
			return 1 / kind.unit.size
		}
		return 1e-6 / kind.unit.size
	case r.Quantity == dataset.MoleFraction:
		l.notes.addOnce("mole_fraction", "the readings' unit is not stated as ppm, ppb or the like, so they are taken to be in %s, as the footprints are",
			map[bool]string{false: "ppm", true: "mol/mol"}[r.run.Source == dataset.MoleFlux])
		return 1
	case r.medium() == dataset.Deposit:
		return kind.scale
	}
	altitude := 0.0
	if cell, onGrid := l.fields.Find(r.Lon, r.Lat); onGrid && len(r.run.Terrain) == l.fields.Cells() {
		altitude = terrainAt(r.run.Terrain, cell)
	}
	if !math.IsNaN(r.Height) {
		altitude += r.Height
	}
	return kind.scale * l.air.factor(r.Quantity == dataset.MixingRatio, kind.unit, altitude)
}
