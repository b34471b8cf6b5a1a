package release

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/retrodict/retrodict"
	"github.com/retrodict/retrodict/bayes"
)

// DefaultLevel is the probability of the intervals unless [Options] say otherwise.
const DefaultLevel = 0.9

// Options choose how a case is analysed. The zero value selects the defaults.
type Options struct {
	// Method is [bayes.Auto] by default.
	Method   retrodict.Method
	Settings retrodict.Settings
	// Level is the probability of the intervals, between 0 and 1.
	Level float64
}

// Analysis is an estimate of a release, with what an analyst needs to judge it.
type Analysis struct {
	Case   *Case
	Result *retrodict.Result
	Level  float64

	// Lower and Upper bound each unknown. They are nil for a method without intervals.
	Lower, Upper []float64
	// Totals has one entry a species, or one in all for a case without species.
	Totals []Total
	// Sum is the total over all species.
	Sum Interval
	// Ratios has one entry for each of Case.Ratios.
	Ratios []Ratio
	Fit    Fit
	// Score is nil unless the case has a truth.
	Score *Score
	// Warnings holds the case's notes, the method's warnings, and what the readings leave open.
	Warnings []retrodict.Warning
}

// Interval is an estimate with its bounds, which are NaN for a method without intervals.
type Interval struct{ Estimate, Lower, Upper float64 }

// Holds reports whether v lies within the bounds.
func (i Interval) Holds(v float64) bool { return i.Lower <= v && v <= i.Upper }

// Total is the sum of one species' steps.
type Total struct {
	// Name is the species, or "total" in a case without species.
	Name string
	Interval
	// Period is when the release took place, or nil if the estimate is 0 throughout.
	Period *Period
	// Unseen lists the steps, from 0, in which a release would have gone unnoticed.
	Unseen []int
	// UnseenAmount is the part of the estimate that lies in those steps. It is an assumption, not a finding.
	UnseenAmount float64
	// Truth is the real total, or NaN.
	Truth float64
}

// Period is a run of steps, counted from 0, both ends included.
type Period struct{ First, Last int }

// Ratio is the total of one species over that of another.
type Ratio struct {
	Name string
	Interval
	// Low and High are the range that was given.
	Low, High float64
	DecidedBy Decider
	// Truth is the real ratio, or NaN.
	Truth float64
}

// Decider says where the estimate of a ratio comes from.
type Decider string

// A ratio follows from the readings, or mostly repeats its range. Not every method can tell which.
const (
	ByData    Decider = "data"
	ByRange   Decider = "range"
	Undecided Decider = ""
)

// Analyse estimates the release and explains the estimate. Nil options mean the defaults.
// When the method does not converge, it returns the analysis of the last iterate together with [retrodict.ErrNotConverged].
func Analyse(ctx context.Context, c *Case, options *Options) (*Analysis, error) {
	if options == nil {
		options = &Options{}
	}
	level := cmp.Or(options.Level, DefaultLevel)
	if !(level > 0 && level < 1) {
		return nil, fmt.Errorf("the level is %g, but must lie between 0 and 1, such as 0.9", level)
	}
	if err := c.checkLabels(); err != nil {
		return nil, err
	}
	method := options.Method
	if method == nil {
		method = bayes.Auto{}
	}
	result, err := retrodict.Solve(ctx, &c.Problem, method, &options.Settings)
	if err != nil && !errors.Is(err, retrodict.ErrNotConverged) {
		return nil, err
	}
	a := &Analysis{Case: c, Result: result, Level: level, Fit: c.fit(result.Fitted), Score: c.Score(result.X)}
	if result.Posterior != nil {
		a.Lower, a.Upper = result.Posterior.Marginals(level)
	}
	a.addTotals()
	a.addRatios()
	a.Warnings = slices.Concat(c.Notes, result.Warnings, a.caveats(err == nil))
	return a, err
}

// checkLabels checks what Solve does not see. It leaves a faulty problem for Solve to refuse.
func (c *Case) checkLabels() error {
	if c == nil || c.M == nil && c.Operator == nil {
		return errors.New("the case has no matrix")
	}
	_, unknowns := c.Dims()
	if c.Truth != nil && len(c.Truth) != unknowns {
		return fmt.Errorf("the truth has %d values, but the matrix has %d columns", len(c.Truth), unknowns)
	}
	species := max(1, len(c.Species))
	if c.Times != nil && unknowns%species == 0 && len(c.Times) != unknowns/species {
		return fmt.Errorf("the case has %d times for %d steps", len(c.Times), unknowns/species)
	}
	return nil
}

// SpeciesNames returns the names of the totals: the species, or "total" alone.
func (c *Case) SpeciesNames() []string {
	if len(c.Species) == 0 {
		return []string{"total"}
	}
	return c.Species
}

// Interval estimates Σ weights[i]·x[i], such as the release within one day. It needs one weight an unknown.
func (a *Analysis) Interval(weights []float64) Interval {
	sum := Interval{math.NaN(), math.NaN(), math.NaN()}
	if len(weights) != len(a.Result.X) {
		return sum
	}
	sum.Estimate = floats.Dot(weights, a.Result.X)
	if a.Result.Posterior != nil {
		sum.Lower, sum.Upper = a.Result.Posterior.Interval(weights, a.Level)
	}
	return sum
}

func (a *Analysis) addTotals() {
	layout := a.Case.Layout()
	unseen := make([]bool, len(a.Result.X))
	for _, column := range a.Result.Unseen {
		unseen[column] = true
	}
	for species, name := range a.Case.SpeciesNames() {
		weights := layout.Selector(species)
		total := Total{Name: name, Interval: a.Interval(weights), Period: period(layout.Profile(a.Result.X, species)), Truth: math.NaN()}
		for step := range layout.Steps {
			if unseen[layout.Index(species, step)] {
				total.Unseen = append(total.Unseen, step)
				total.UnseenAmount += a.Result.X[layout.Index(species, step)]
			}
		}
		if a.Case.Truth != nil {
			total.Truth = floats.Dot(weights, a.Case.Truth)
		}
		a.Totals = append(a.Totals, total)
	}
	a.Sum = a.Totals[0].Interval
	if layout.Species > 1 {
		a.Sum = a.Interval(slices.Repeat([]float64{1}, len(a.Result.X)))
	}
}

// PeriodTail is the share of a release that may lie before its [Period], and again after it.
// Estimates are seldom exactly 0, so the first and last positive steps would say little.
const PeriodTail = 0.05

func period(profile []float64) *Period {
	amount := 0.0
	for _, v := range profile {
		amount += max(v, 0)
	}
	if !(amount > 0) {
		return nil
	}
	p := Period{0, len(profile) - 1}
	for before := max(profile[p.First], 0); before < PeriodTail*amount; before += max(profile[p.First], 0) {
		p.First++
	}
	for after := max(profile[p.Last], 0); after < PeriodTail*amount; after += max(profile[p.Last], 0) {
		p.Last--
	}
	return &p
}

func (a *Analysis) addRatios() {
	layout := a.Case.Layout()
	for i, given := range a.Case.Ratios {
		above, below := slices.Index(a.Case.Species, given.Numerator), slices.Index(a.Case.Species, given.Denominator)
		ratio := Ratio{
			Name:     given.Name(),
			Interval: Interval{a.Totals[above].Estimate / a.Totals[below].Estimate, math.NaN(), math.NaN()},
			Low:      min(given.Low, given.High), High: max(given.Low, given.High),
			Truth: a.Totals[above].Truth / a.Totals[below].Truth,
		}
		if a.Result.Posterior != nil {
			ratio.Lower, ratio.Upper = a.Result.Posterior.Quotient(layout.Selector(above), layout.Selector(below), a.Level)
		}
		if i < len(a.Result.Ratios) {
			ratio.DecidedBy = ByRange
			if a.Result.Ratios[i].FromData {
				ratio.DecidedBy = ByData
			}
		}
		a.Ratios = append(a.Ratios, ratio)
	}
}
