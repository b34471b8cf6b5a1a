package release

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/retrodict/retrodict/dataset"
)

// Fit compares the modelled readings with the measured ones, faulty readings included.
// A reading below its limit counts as the modelled value, capped at that limit, and one above it likewise. What is undefined is NaN.
type Fit struct {
	// Detections is the number of readings above 0 and not below a limit.
	Detections int
	// MSE is the mean of (modelled − measured)², and NMSE that over the product of the two means.
	MSE, NMSE   float64
	Correlation float64
	// FractionalBias is 2(modelled − measured)/(modelled + measured), of the means. It is positive when the model is high.
	FractionalBias float64
	// FAC2 and FAC5 are the shares of the detections that are modelled within a factor of 2 and of 5.
	FAC2, FAC5 float64
}

// BelowLimit reports whether all that is known of a reading is that it is under its detection limit.
func (c *Case) BelowLimit(reading int) bool {
	return len(c.Details.Below) > 0 && c.Details.Below[reading]
}

// comparable returns the value that a modelled reading is held against.
func (c *Case) comparable(reading int, modelled float64) float64 {
	if c.BelowLimit(reading) && len(c.Details.Limit) > 0 {
		return min(max(modelled, 0), c.Details.Limit[reading])
	}
	if d := c.Details; len(d.Above) > 0 && d.Above[reading] {
		return max(modelled, c.Y[reading])
	}
	return c.Y[reading]
}

// Residual returns a reading less its modelled value. For one below its limit, only an excess over the limit counts.
func (a *Analysis) Residual(reading int) float64 {
	modelled := a.Result.Fitted[reading]
	return a.Case.comparable(reading, modelled) - modelled
}

// KindFit is the fit of the readings of one kind.
type KindFit struct {
	Kind dataset.Kind
	// Readings index Case.Y.
	Readings []int
	Fit
}

// fits returns the fit of all readings, and that of each kind.
func (c *Case) fits(fitted []float64) (Fit, []KindFit) {
	kinds, of := c.Details.Kinds(len(c.Y))
	fits, all := make([]KindFit, len(kinds)), make([]int, len(of))
	for i, k := range of {
		fits[k].Readings, all[i] = append(fits[k].Readings, i), i
	}
	for k, kind := range kinds {
		kind.Unit = cmp.Or(kind.Unit, c.ReadingUnit)
		fits[k].Kind, fits[k].Fit = kind, c.fit(fitted, fits[k].Readings)
	}
	if len(fits) == 1 {
		return fits[0].Fit, fits
	}
	whole := c.fit(fitted, all)
	if slices.ContainsFunc(kinds, func(k dataset.Kind) bool { return k.Unit != kinds[0].Unit }) {
		// Only counts and shares mean anything across units.
		whole.MSE, whole.NMSE, whole.Correlation, whole.FractionalBias = math.NaN(), math.NaN(), math.NaN(), math.NaN()
	}
	return whole, fits
}

// detected reports whether a reading is above 0 and not below a limit.
func (c *Case) detected(reading int) bool { return c.Y[reading] > 0 && !c.BelowLimit(reading) }

func (c *Case) fit(fitted []float64, readings []int) Fit {
	measured, modelled := inOrder(c.Y, readings), inOrder(fitted, readings)
	// Squares of very large or small readings would leave the range of float64.
	scale := cmp.Or(max(floats.Norm(measured, math.Inf(1)), floats.Norm(modelled, math.Inf(1))), 1)
	var fit Fit
	squares := 0.0
	for k, i := range readings {
		measured[k], modelled[k] = c.comparable(i, fitted[i])/scale, fitted[i]/scale
		squares += (modelled[k] - measured[k]) * (modelled[k] - measured[k])
		if !c.detected(i) {
			continue
		}
		fit.Detections++
		if factor := fitted[i] / c.comparable(i, fitted[i]); factor >= 0.2 && factor <= 5 {
			fit.FAC5++
			if factor >= 0.5 && factor <= 2 {
				fit.FAC2++
			}
		}
	}
	meanSquare, meanMeasured, meanModelled := squares/float64(len(readings)), stat.Mean(measured, nil), stat.Mean(modelled, nil)
	fit.MSE = meanSquare * scale * scale
	fit.NMSE, fit.FractionalBias = math.NaN(), math.NaN()
	if meanMeasured > 0 && meanModelled >= 0 {
		fit.NMSE = meanSquare / (meanMeasured * meanModelled)
		fit.FractionalBias = 2 * (meanModelled - meanMeasured) / (meanModelled + meanMeasured)
	}
	fit.Correlation = stat.Correlation(measured, modelled, nil)
	fit.FAC2 /= float64(fit.Detections)
	fit.FAC5 /= float64(fit.Detections)
	return fit
}

// Score compares an estimate with the true release.
type Score struct {
	// MeanAbsolute is the mean of |estimate − truth| over all unknowns, in the unit of x.
	MeanAbsolute float64
	// Relative is Σ|estimate − truth| / Σ|truth| of each species, averaged over those that were released.
	Relative float64
	// Normalised is the paper's error: the mean squared error once each species is divided by its true peak.
	Normalised float64
}

// Score returns the errors of the estimate x, or nil if the case has no truth of that length.
func (c *Case) Score(x []float64) *Score {
	if c.Truth == nil || len(c.Truth) != len(x) {
		return nil
	}
	u := c.Unknowns()
	score := Score{MeanAbsolute: floats.Distance(x, c.Truth, 1) / float64(len(x))}
	released := 0.0
	for species := range u.Species() {
		columns := u.Columns(dataset.Species, species)
		estimate, truth := inOrder(x, columns), inOrder(c.Truth, columns)
		if peak := floats.Norm(truth, math.Inf(1)); peak > 0 {
			released++
			score.Relative += floats.Distance(estimate, truth, 1) / floats.Norm(truth, 1)
			score.Normalised += math.Pow(floats.Distance(estimate, truth, 2)/peak, 2) / float64(len(columns))
		}
	}
	score.Relative /= released
	score.Normalised /= released
	return &score
}

// Station gathers the readings of one place.
type Station struct {
	Name string
	// Lon and Lat are those of its first reading, or NaN.
	Lon, Lat float64
	// Readings index Case.Y, in order of time.
	Readings []int
	// Measured and Modelled are sums over the readings that were not set aside.
	Measured, Modelled float64
}

// Stations groups the readings by station, or else by position, with the highest measured sum first.
// Readings with neither are left out.
func (a *Analysis) Stations() []Station {
	d := a.Case.Details
	places, count := d.Places(len(a.Case.Y))
	stations := make([]Station, count)
	faulty := map[int]bool{}
	for _, reading := range a.Result.Faulty {
		faulty[reading] = true
	}
	for i, modelled := range a.Result.Fitted {
		station := &stations[places[i]]
		if station.Readings == nil {
			station.Name = a.Case.place(i)
			station.Lon, station.Lat = a.Case.position(i)
		}
		station.Readings = append(station.Readings, i)
		if !faulty[i] {
			station.Measured += a.Case.comparable(i, modelled)
			station.Modelled += modelled
		}
	}
	stations = slices.DeleteFunc(stations, func(s Station) bool { return s.Name == "" })
	if len(d.Start) > 0 {
		for _, station := range stations {
			slices.SortStableFunc(station.Readings, func(i, j int) int { return d.Start[i].Compare(d.Start[j]) })
		}
	}
	slices.SortStableFunc(stations, func(s, t Station) int { return cmp.Compare(t.Measured, s.Measured) })
	return stations
}

// position returns where a reading was taken, or NaN.
func (c *Case) position(reading int) (lon, lat float64) {
	if d := c.Details; len(d.Lon) > 0 && len(d.Lat) > 0 {
		return d.Lon[reading], d.Lat[reading]
	}
	return math.NaN(), math.NaN()
}

// place names where a reading was taken: by its station, its position, or not at all.
func (c *Case) place(reading int) string {
	if names := c.Details.Station; len(names) > 0 && names[reading] != "" {
		return names[reading]
	}
	if lon, lat := c.position(reading); !math.IsNaN(lon + lat) {
		return fmt.Sprintf("%.6g°N %.6g°E", lat, lon)
	}
	return ""
}
