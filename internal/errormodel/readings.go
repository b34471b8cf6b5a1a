// Package errormodel learns how readings depart from a transport model.
//
// A reading is the modelled signal, plus an offset, plus an error of its own, plus an error that it shares with
// readings of its kind nearby in space and time. Both errors grow with the signal. [Prepare] does what depends on the
// readings alone, and [Fit] learns the errors under one matrix. docs/default-method.md states the model.
package errormodel

import (
	"cmp"
	"math"
	"slices"

	"github.com/retrodict/retrodict/dataset"
	"github.com/retrodict/retrodict/internal/order"
)

// Readings are values and bounds, each in the scale of its kind, so that units do not matter.
type Readings struct {
	// All is sorted by kind.
	All   []Reading
	Kinds []Kind
}

// Reading is one row.
type Reading struct {
	Row, Kind int
	// Low and High are the value, twice, or the ends of the range that a censored reading lies in.
	Low, High float64
	// Known is the variance that the reading's sigma gives.
	Known float64
	// clipped marks a 0 that noise may have brought under zero.
	clipped bool
}

// Censored reports whether only a range is known.
func (r *Reading) Censored() bool { return r.Low < r.High }

// Nearest returns the value of the reading that lies nearest to v.
func (r *Reading) Nearest(v float64) float64 { return min(max(v, r.Low), r.High) }

// Kind is the readings All[First:End], which measure one thing in one unit.
type Kind struct {
	dataset.Kind
	First, End int
	// Scale is a large reading, in the user's unit.
	Scale float64
	// Limit is the typical detection limit in that scale, or 0.
	Limit float64
}

// LimitDeviations is a detection limit in deviations of the noise, by the usual convention.
const LimitDeviations = 3

// Prepare takes finite values with valid details.
func Prepare(y []float64, d dataset.Details) *Readings {
	kinds, kindOf := d.Kinds(len(y))
	all := make([]Reading, len(y))
	for i, v := range y {
		all[i] = Reading{Row: i, Kind: kindOf[i], Low: v, High: v}
		if len(d.Sigma) > 0 {
			all[i].Known = d.Sigma[i]
		}
		switch {
		case len(d.Above) > 0 && d.Above[i]:
			all[i].Low, all[i].High = d.Limit[i], math.Inf(1)
		case len(d.Limit) > 0 && d.Limit[i] > 0 && (v == 0 || len(d.Below) > 0 && d.Below[i]):
			// No error makes a concentration negative, so what lies under a limit is no further than that from 0.
			all[i].Low, all[i].High = -d.Limit[i], d.Limit[i]
		}
	}
	slices.SortStableFunc(all, func(a, b Reading) int { return cmp.Compare(a.Kind, b.Kind) })
	r := &Readings{All: all}
	for number, kind := range kinds {
		k := Kind{Kind: kind}
		if number > 0 {
			k.First = r.Kinds[number-1].End
		}
		for k.End = k.First; k.End < len(all) && all[k.End].Kind == number; {
			k.End++
		}
		k.standardise(all[k.First:k.End])
		r.Kinds = append(r.Kinds, k)
	}
	return r
}

// standardise finds the kind's scale and limit, and divides its readings by that scale. Known comes in as a deviation.
func (k *Kind) standardise(readings []Reading) {
	var sizes, limits []float64
	clipped := true
	for i := range readings {
		r := &readings[i]
		if v := r.Nearest(0); v != 0 {
			sizes, clipped = append(sizes, math.Abs(v)), clipped && v > 0
		} else if r.Censored() {
			limits = append(limits, r.High)
		}
	}
	if len(limits) > 0 {
		k.Limit = order.Quantile(limits, 0.5)
	}
	if k.Scale = k.Limit; len(sizes) > 0 {
		k.Scale = order.Quantile(sizes, 0.9) // the very largest may be faults
	}
	for i := 0; k.Scale == 0 && i < len(readings); i++ {
		k.Scale = readings[i].Known
	}
	k.Scale = cmp.Or(k.Scale, 1)
	// Where no reading is negative, a 0 stands for anything too small to report.
	unreported := 0.0
	if clipped && len(sizes) > 0 {
		unreported = min(slices.Min(sizes), k.Scale/10)
	}
	for i := range readings {
		r := &readings[i]
		if r.Low == 0 && r.High == 0 && r.Known == 0 {
			r.Low, r.High, r.clipped = -unreported, unreported, unreported > 0
		}
		r.Low, r.High, r.Known = r.Low/k.Scale, r.High/k.Scale, r.Known/k.Scale*r.Known/k.Scale
	}
	k.Limit /= k.Scale
}
