package release

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/retrodict/retrodict"
	"github.com/retrodict/retrodict/internal/english"
	"github.com/retrodict/retrodict/internal/kernel/finite"
)

// caveats words what the readings leave open.
func (a *Analysis) caveats(finished bool) []retrodict.Warning {
	var warnings []retrodict.Warning
	warn := func(code, format string, args ...any) {
		sameCode := func(w retrodict.Warning) bool { return w.Code == code }
		if !slices.ContainsFunc(a.Result.Warnings, sameCode) {
			warnings = append(warnings, retrodict.Warningf(code, format, args...))
		}
	}
	c, result := a.Case, a.Result
	if !finished {
		warn("not_converged", "The method had not converged after %s, so the estimate may still change. Allow more iterations.",
			english.Count(result.Iterations, "iteration"))
	}
	if a.NothingDetected {
		bound := "This method cannot say how large a release could have gone unnoticed."
		if finite.Is(a.Sum.Upper) {
			bound = "In the steps that the readings see, at most " + english.Quantity(a.Sum.Upper, c.Unit) + " was released."
		} else if result.Posterior != nil {
			bound = "They cannot rule one out either."
		}
		warn("nothing_detected", "The readings show no release. %s", bound)
	}
	// Without any time in the problem, x need not be a release at all.
	if ongoing := slices.DeleteFunc(slices.Clone(a.Totals), func(t Total) bool { return !t.Ongoing }); len(ongoing) > 0 && (c.Times != nil || c.Details.Start != nil) {
		subject := "The release"
		if len(ongoing) < len(a.Totals) {
			subject += " of " + english.Some(len(ongoing), func(k int) string { return ongoing[k].Name })
		}
		warn("ongoing", "%s may still be going on: it had not clearly ended by %s, the last step that the readings see. The total is what they show so far.",
			subject, c.PeriodName(Period{ongoing[0].LastSeen, ongoing[0].LastSeen}))
	}
	if len(result.Unseen) > 0 {
		assumed := 0.0
		for _, total := range a.Totals {
			assumed += total.UnseenAmount
		}
		u := c.Unknowns()
		where := english.Count(len(result.X), "unknown")
		if _, _, isMap := u.Map(); isPlain(u) {
			where = english.Count(len(result.X), "step") + " (" + a.nameUnseen() + ")"
		} else if steps := a.nameUnseen(); steps != "" {
			where += " (everywhere in " + steps + ")"
		} else if isMap && len(u.Axes) == 2 {
			where = english.Count(len(result.X), "cell")
		}
		warn("unseen_steps", "A release would have gone unnoticed in %d of %s. The estimate assumes %s there, and its interval cannot rule out more.",
			len(result.Unseen), where, english.Quantity(assumed, c.Unit))
	}
	if len(result.Unexplained) > 0 {
		warn("unexplained_detections", "No release could cause %s, because the matrix is 0 there (%s). The transport model missed the plume, or the source is another.",
			english.Count(len(result.Unexplained), "detection"), c.nameReadings(result.Unexplained))
	}
	if len(result.Faulty) > 0 {
		warn("faulty_readings", "The method set aside %s that the others contradict: %s.",
			english.Count(len(result.Faulty), "reading"), c.nameReadings(result.Faulty))
	}
	if len(c.Thresholds) > 0 && c.Unread == nil {
		warn("nothing_to_forecast", "Every row has a reading, so the threshold has no use. Add rows without a value for the places and times to forecast.")
	}
	for _, ratio := range a.Ratios {
		const rounding = 1e-6
		switch {
		case ratio.Estimate < ratio.Low*(1-rounding) || ratio.Estimate > ratio.High*(1+rounding):
			warn("ratio_outside_range", "The estimate of %s, %s, lies outside its range of %g to %g.",
				ratio.Name, english.Figure(ratio.Estimate), ratio.Low, ratio.High)
		case ratio.DecidedBy == ByRange:
			warn("ratio_from_range", "%s is decided by its given range of %g to %g more than by the readings; another range would give other totals.",
				ratio.Name, ratio.Low, ratio.High)
		}
	}
	return warnings
}

// nameUnseen names the unseen periods, longest first.
func (a *Analysis) nameUnseen() string {
	totals := a.Totals
	alike := !slices.ContainsFunc(totals, func(t Total) bool { return !slices.Equal(t.Unseen, totals[0].Unseen) })
	if alike {
		totals = totals[:1]
	}
	type gap struct {
		Period
		species string
	}
	var gaps []gap
	for _, total := range totals {
		for _, run := range total.UnseenPeriods() {
			gaps = append(gaps, gap{run, total.Name})
		}
	}
	slices.SortStableFunc(gaps, func(g, h gap) int { return (h.Last - h.First) - (g.Last - g.First) })
	return english.Some(len(gaps), func(i int) string {
		if alike {
			return a.Case.PeriodName(gaps[i].Period)
		}
		return gaps[i].species + ", " + a.Case.PeriodName(gaps[i].Period)
	})
}

// nameReadings names the largest of the readings.
func (c *Case) nameReadings(readings []int) string {
	readings = c.LargestFirst(readings)
	return english.Some(len(readings), func(i int) string {
		name := fmt.Sprintf("row %d", c.Row(readings[i]))
		if place := c.place(readings[i]); place != "" {
			name += " at " + place
		}
		return name
	})
}

// LargestFirst returns a copy of readings, which index Y, in falling order of their values.
func (c *Case) LargestFirst(readings []int) []int {
	return slices.SortedStableFunc(slices.Values(readings), func(i, j int) int { return cmp.Compare(c.Y[j], c.Y[i]) })
}

// UnseenPeriods joins neighbouring unseen steps.
func (t Total) UnseenPeriods() []Period {
	var runs []Period
	for _, step := range t.Unseen {
		if last := len(runs) - 1; last >= 0 && runs[last].Last == step-1 {
			runs[last].Last = step
		} else {
			runs = append(runs, Period{step, step})
		}
	}
	return runs
}
