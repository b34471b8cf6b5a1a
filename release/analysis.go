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
	"github.com/retrodict/retrodict/dataset"
	"github.com/retrodict/retrodict/internal/kernel/finite"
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
	// Sums are the parts of each total.
	Sums Sums
	// NothingDetected says that the readings show no release. The estimate is then 0, and its intervals are upper bounds.
	NothingDetected bool
	// Ratios has one entry for each of Case.Ratios.
	Ratios []Ratio
	// Fit is that of all readings. Where their units differ, it has only its count and its shares.
	Fit Fit
	// Fits has one entry for each kind of reading, in order of appearance.
	Fits []KindFit
	// Changes is nil unless the case has a previous result.
	Changes *Changes
	// Score is nil unless the case has a truth.
	Score *Score
	// Warnings holds the case's notes, the method's warnings, and what the readings leave open.
	Warnings []retrodict.Warning
}

// Interval is an estimate with its bounds, which are NaN for a method without intervals.
type Interval struct{ Estimate, Lower, Upper float64 }

// Holds reports whether v lies within the bounds.
func (i Interval) Holds(v float64) bool { return i.Lower <= v && v <= i.Upper }

// Total is the sum of one species' unknowns.
type Total struct {
	// Name is the species, or "total" in a case without species.
	Name string
	Interval
	// Period is when the release took place. It is nil if the estimate is 0 throughout, or the unknowns have no time.
	Period *Period
	// Start and End are the steps within which the release began and ended, at the analysis's level.
	// They are nil without a Period, and for a method without draws.
	Start, End *Period
	// Ongoing says that the release may well have been going on in step LastSeen, so that Period need not be its end.
	Ongoing bool
	// LastSeen is the last step that is not in Unseen, or -1.
	LastSeen int
	// Unseen lists the steps, from 0, in which a release would have gone unnoticed, at any site or height.
	Unseen []int
	// UnseenAmount is the part of the estimate that lies in unseen unknowns. It is an assumption, not a finding.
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
	if err := cmp.Or(checkLevel(level), c.checkLabels()); err != nil {
		return nil, err
	}
	if len(c.Axes) > 0 {
		labelled := *c
		c = &labelled
		c.fillFromAxes()
	}
	var before []float64
	if c.Previous != nil {
		var err error
		if before, err = c.Previous.onto(c); err != nil {
			return nil, err
		}
	}
	method := options.Method
	if method == nil {
		method = bayes.Auto{}
	}
	result, err := retrodict.Solve(ctx, &c.Problem, method, &options.Settings)
	if err != nil && !errors.Is(err, retrodict.ErrNotConverged) {
		return nil, err
	}
	a := &Analysis{Case: c, Result: result, Level: level}
	if result.Posterior != nil {
		a.Lower, a.Upper = result.Posterior.Marginals(level)
	}
	a.checkDetection()
	a.Fit, a.Fits = c.fits(result.Fitted)
	a.Score = c.Score(result.X)
	a.addTotals()
	a.addSums()
	a.addRatios()
	if c.Previous != nil {
		if err := a.addChanges(ctx, before); err != nil {
			return nil, err
		}
	}
	a.Warnings = slices.Concat(c.Notes, result.Warnings, a.caveats(err == nil))
	return a, err
}

// checkLabels checks the problem, and what Solve does not see.
func (c *Case) checkLabels() error {
	if c == nil || c.M == nil && c.Operator == nil {
		return errors.New("the case has no matrix")
	}
	if err := c.Validate(); err != nil {
		return err
	}
	switch u := c.Problem.Unknowns(); {
	case c.Truth != nil && len(c.Truth) != u.Len():
		return fmt.Errorf("the truth has %d values, but the matrix has %d columns", len(c.Truth), u.Len())
	case c.Regions != nil && len(c.Regions) != u.Len():
		return fmt.Errorf("the regions have %d values, but the matrix has %d columns", len(c.Regions), u.Len())
	case c.Times != nil && !u.Has(dataset.Time):
		return errors.New("the case has times, but its unknowns have no axis of time")
	case c.Times != nil && len(c.Times) != u.Steps():
		return fmt.Errorf("the case has %d times for %d steps", len(c.Times), u.Steps())
	}
	return c.checkThresholds()
}

// checkDetection finds whether the readings show a release. Where they do not, what a method returns is its prior, and becomes 0.
func (a *Analysis) checkDetection() {
	c, result, unseen := a.Case, a.Result, a.unseen()
	var detected, estimated bool
	for i := range c.Y {
		detected = detected || c.detected(i)
	}
	for j, v := range result.X {
		estimated = estimated || v != 0 && !unseen[j]
	}
	signed := c.AllowNegative || floats.Min(result.X) < 0 || !detected && floats.Min(result.Fitted) < 0
	if a.NothingDetected = !signed && (!detected || !estimated && len(result.Unseen) < len(unseen)); !a.NothingDetected {
		return
	}
	if floats.Max(result.X) > 0 {
		clear(result.X)
		clear(result.Fitted)
		copy(result.Fitted, result.Background)
	}
	clear(a.Lower)
}

// unseen marks the unknowns that no reading sees.
func (a *Analysis) unseen() []bool {
	unseen := make([]bool, len(a.Result.X))
	for _, column := range a.Result.Unseen {
		unseen[column] = true
	}
	return unseen
}

// SpeciesNames returns the names of the totals: the species, or "total" alone.
func (c *Case) SpeciesNames() []string {
	if len(c.Species) == 0 {
		return []string{"total"}
	}
	return c.Species
}

// Interval estimates Σ weights[i]·x[i], such as the release within one day. It needs one finite weight an unknown,
// and is NaN throughout otherwise; [Analysis.WeightedSum] says why.
func (a *Analysis) Interval(weights []float64) Interval {
	sum, _ := a.WeightedSum(weights, a.Level)
	return sum
}

// WeightedSum estimates Σ weights[i]·x[i], with an interval that holds with the probability level.
func (a *Analysis) WeightedSum(weights []float64, level float64) (Interval, error) {
	sum := Interval{math.NaN(), math.NaN(), math.NaN()}
	if len(weights) != len(a.Result.X) {
		return sum, fmt.Errorf("there are %d weights for %d unknowns", len(weights), len(a.Result.X))
	}
	if j := finite.FirstNot(weights); j >= 0 {
		return sum, fmt.Errorf("weight %d is %v: it must be finite", j+1, weights[j])
	}
	if err := checkLevel(level); err != nil {
		return sum, err
	}
	sum.Estimate = floats.Dot(weights, a.Result.X)
	if a.Result.Posterior != nil {
		sum.Lower, sum.Upper = a.Result.Posterior.Interval(weights, level)
		if a.NothingDetected {
			sum.Lower, sum.Upper = min(sum.Lower, 0), max(sum.Upper, 0)
		}
	}
	return sum, nil
}

func checkLevel(level float64) error {
	if !(level > 0 && level < 1) {
		return fmt.Errorf("the level is %g, but must lie between 0 and 1, such as 0.9", level)
	}
	return nil
}

func (a *Analysis) addTotals() {
	u, unseen := a.Case.Unknowns(), a.unseen()
	stepOf, _ := u.Groups(dataset.Time)
	for species, name := range a.Case.SpeciesNames() {
		weights := u.Selector(dataset.Species, species)
		total := Total{Name: name, Interval: a.Interval(weights), Truth: weigh(weights, a.Case.Truth), LastSeen: -1}
		seen := make([]bool, u.Steps())
		for _, j := range u.Columns(dataset.Species, species) {
			if unseen[j] {
				total.UnseenAmount += a.Result.X[j]
			} else {
				seen[stepOf[j]] = true
			}
		}
		for step := range seen {
			if seen[step] {
				total.LastSeen = step
			} else if u.Has(dataset.Time) {
				total.Unseen = append(total.Unseen, step)
			}
		}
		a.Totals = append(a.Totals, total)
	}
	a.addTiming(u)
	a.Sum = a.Totals[0].Interval
	if u.Species() > 1 {
		a.Sum = a.Interval(slices.Repeat([]float64{1}, len(a.Result.X)))
	}
}

// weigh returns Σ weights[i]·values[i], or NaN without values.
func weigh(weights, values []float64) float64 {
	if values == nil {
		return math.NaN()
	}
	return floats.Dot(weights, values)
}

func (a *Analysis) addRatios() {
	u := a.Case.Unknowns()
	for i, given := range a.Case.Ratios {
		above, below := slices.Index(a.Case.Species, given.Numerator), slices.Index(a.Case.Species, given.Denominator)
		ratio := Ratio{
			Name:     given.Name(),
			Interval: Interval{a.Totals[above].Estimate / a.Totals[below].Estimate, math.NaN(), math.NaN()},
			Low:      min(given.Low, given.High), High: max(given.Low, given.High),
			Truth: a.Totals[above].Truth / a.Totals[below].Truth,
		}
		if a.Result.Posterior != nil {
			ratio.Lower, ratio.Upper = a.Result.Posterior.Quotient(u.Selector(dataset.Species, above), u.Selector(dataset.Species, below), a.Level)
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
