package report

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"slices"
	"time"

	"github.com/retrodict/retrodict/dataset"
	"github.com/retrodict/retrodict/internal/english"
	"github.com/retrodict/retrodict/internal/kernel/finite"
	"github.com/retrodict/retrodict/internal/page"
	"github.com/retrodict/retrodict/release"
)

// lead says what the report rests on.
func (r Release) lead(stations int) string {
	text := "From " + english.Count(len(r.Case.Y), "reading")
	if stations > 0 {
		text += " at " + english.Count(stations, "place")
	}
	if latest := r.latestReading(); !latest.IsZero() {
		text += ", up to " + latest.UTC().Format("2 January 2006, 15:04 UTC")
	} else if times := r.Case.Times; times != nil {
		text += ". The period studied begins on " + times[0].UTC().Format("2 January 2006")
	}
	if r.Case.Author != "" {
		text += ". Prepared by " + r.Case.Author
	}
	return sentence(text)
}

// latestReading returns when the last reading ended, or the zero time.
func (r Release) latestReading() time.Time {
	d := r.Case.Details
	if times := slices.Concat(d.Start, d.End); len(times) > 0 && !d.Undated {
		return slices.MaxFunc(times, time.Time.Compare)
	}
	return time.Time{}
}

// answer is the first screen, which is for readers who know nothing of inversions.
func (r Release) answer(outlooks []outlook) []page.Block {
	var cards page.Cards
	for species := range r.Totals {
		cards = append(cards, r.totalCard(species))
	}
	const mostRegions = 3
	for k := 0; k < len(r.Sums.Region) && len(r.Sums.Region) <= mostRegions && len(r.Totals) == 1; k++ {
		region := r.Sums.Region[k]
		cards = append(cards, r.amountCard("Region "+region.Label, region.Interval, region.FirstGuess, region.Truth))
	}
	if r.hasPeriod() {
		cards = append(cards, r.periodCards()...)
	}
	var text []string
	if m := measureOf(r.Sum, r.Case.Unit); len(r.Totals) > 1 && !r.NothingDetected {
		together := "Together: " + m.amount(r.Sum.Estimate)
		if r.Lower != nil {
			together += fmt.Sprintf(" (%s: %s)", r.intervalName(), m.spread(r.Sum))
		}
		text = append(text, together+".")
	}
	if reliance := r.reliance(); reliance != nil {
		text = append(text, fmt.Sprintf("The station that the estimate rests on most is %s, with %s of the signal.", reliance.Station, chance(reliance.Share)))
	}
	if s := r.Score; s != nil {
		text = append(text, fmt.Sprintf("Against the truth, a %s is off by %s on average.", r.unknownName(), percent(s.Relative)))
	}
	plain, _ := r.cautions()
	blocks := []page.Block{page.Verdict(r.verdict()), cards}
	// A forecast of the odd missing reading is no headline.
	for k, o := range outlooks {
		if k == 0 && o.ahead || k < 2 && o.limited() {
			blocks = append(blocks, o.cards())
		}
	}
	return append(blocks, page.Paragraph(joined(" ", text...)), plain)
}

// verdict is what must not be missed, if there is such a thing.
func (r Release) verdict() string {
	ongoing := slices.DeleteFunc(slices.Clone(r.Totals), func(t release.Total) bool { return !t.Ongoing })
	switch {
	case r.NothingDetected:
		return "Nothing was detected. That limits a release, but does not rule one out."
	case len(ongoing) == 0:
		return ""
	case len(ongoing) < len(r.Totals):
		return "The release of " + english.Some(len(ongoing), func(k int) string { return ongoing[k].Name }) + " may still be going on. Its total is what the readings show so far."
	}
	return "The release may still be going on. The figures are what the readings show so far."
}

func (r Release) totalCard(species int) page.Card {
	total, guess := r.Totals[species], math.NaN()
	label := cmp.Or(entry(r.Case.Species, species), "Total")
	switch {
	case r.isMap():
		label += ", whole map"
	case total.Ongoing:
		label += " released so far"
	default:
		label += " released"
	}
	if r.Case.FirstGuess != nil {
		guess = r.Case.Unknowns().Sum(r.Case.FirstGuess, dataset.Species)[species]
	}
	card := r.amountCard(label, total.Interval, guess, total.Truth)
	if r.Changes != nil {
		card.Notes = append(card.Notes, "Previously: "+r.amount(r.Changes.Totals[species].Before.Estimate))
	}
	return card
}

func (r Release) amountCard(label string, sum release.Interval, guess, truth float64) page.Card {
	m := measureOf(sum, r.Case.Unit)
	card := page.Card{Label: label, Value: m.figure(sum.Estimate), Unit: m.unit}
	switch {
	case r.NothingDetected && finite.Is(sum.Upper):
		card.Value = "At most " + m.figure(sum.Upper)
		card.Notes = append(card.Notes, "The upper end of the "+r.intervalName())
		if len(r.Result.Unseen) > 0 {
			card.Notes = append(card.Notes, "For the times that the readings see")
		}
	case r.NothingDetected:
		card.Value, card.Unit, card.Notes = "None seen", "", []string{"No upper bound can be given"}
	case r.Lower != nil:
		card.Notes = append(card.Notes, r.intervalName()+": "+m.bounds(sum))
	}
	if finite.Is(guess) {
		card.Notes = append(card.Notes, "First guess: "+m.amount(guess))
	}
	if finite.Is(truth) {
		card.Notes = append(card.Notes, "Truth: "+m.amount(truth))
	}
	return card
}

// periodCards say when the first species began, and when the last ended.
func (r Release) periodCards() page.Cards {
	released := slices.DeleteFunc(slices.Clone(r.Totals), func(t release.Total) bool { return t.Period == nil })
	first := slices.MinFunc(released, func(s, t release.Total) int { return cmp.Compare(s.Period.First, t.Period.First) })
	last := slices.MaxFunc(released, func(s, t release.Total) int { return cmp.Compare(s.Period.Last, t.Period.Last) })
	if k := slices.IndexFunc(released, func(t release.Total) bool { return t.Ongoing }); k >= 0 {
		last = released[k]
	}
	began, ended := r.edgeCard("Began", first.Period.First, 0), r.edgeCard("Ended", last.Period.Last, 1)
	if first.Start != nil {
		began.Notes = append(began.Notes, r.intervalName()+": "+r.stepsName(*first.Start))
	}
	if slices.Contains(first.Unseen, first.Period.First-1) {
		began.Notes = append(began.Notes, "Or earlier, where the readings cannot see")
	}
	if last.Ongoing {
		seen := r.edgeCard("", last.LastSeen, 1)
		return page.Cards{began, {Label: "Ended", Value: "Not known", Notes: []string{"It may have been going on at " + joined(" ", seen.Value, seen.Unit) + ", the latest that the readings see"}}}
	}
	if last.End != nil {
		ended.Notes = append(ended.Notes, r.intervalName()+": "+r.stepsName(*last.End))
	}
	if slices.Contains(last.Unseen, last.Period.Last+1) {
		ended.Notes = append(ended.Notes, "Or later, where the readings cannot see")
	}
	return page.Cards{began, ended}
}

// edgeCard names the start (edge 0) or the end (edge 1) of a step.
func (r Release) edgeCard(label string, step, edge int) page.Card {
	if r.Case.Times == nil {
		return page.Card{Label: label, Value: fmt.Sprint("step ", step+1)}
	}
	start, end := r.Case.Bounds(release.Period{First: step, Last: step})
	at := [...]time.Time{start, end}[edge]
	return page.Card{Label: label, Value: at.Format("2 Jan"), Unit: at.Format("15:04 UTC")}
}

// stepsName is a short [release.Case.PeriodName].
func (r Release) stepsName(p release.Period) string {
	if r.Case.Times == nil {
		return r.Case.PeriodName(p)
	}
	return span(r.Case.Bounds(p))
}

var technicalWords = regexp.MustCompile(`(?i)\b(matrix|matrices|rows?|columns?)\b`)

// cautions sorts the warnings into those for every reader, and those for the analyst. Some are said in both ways.
func (r Release) cautions() (plain, technical page.Cautions) {
	for _, warning := range r.AllWarnings() {
		message := sentence(warning.Message)
		switch {
		case warning.Code == "ongoing" || warning.Code == "nothing_detected":
			// The verdict says so.
		case warning.Code == "unseen_steps":
			plain, technical = append(plain, r.unseenCaution()), append(technical, message)
		case warning.Code == "unexplained_detections":
			technical = append(technical, message)
			plain = append(plain, english.Count(len(r.Result.Unexplained), "detection")+" cannot have come from this source, as far as the transport model knows. It missed part of the plume, or there is another source.")
		case warning.Code == "faulty_readings":
			technical = append(technical, message)
			plain = append(plain, "The estimate leaves out "+english.Count(len(r.Result.Faulty), "reading")+" that the others contradict"+r.stationsNamed(r.Result.Faulty)+".")
		case technicalWords.MatchString(message) || slices.Contains(r.Case.Notes, warning):
			technical = append(technical, message)
		default:
			plain = append(plain, message)
		}
	}
	if r.Lower == nil {
		plain = append(plain, "The method "+r.Result.Method+" gives no intervals, so this report cannot say how far off the estimate may be.")
	}
	if len(technical) > 0 && len(plain) == 0 {
		plain = append(plain, "There are notes for the analyst under “"+limitsTitle+"”.")
	}
	return plain, technical
}

// stationsNamed is such as " (at Brno; Linz)", or nothing for readings without a station.
func (r Release) stationsNamed(readings []int) string {
	var names []string
	for _, i := range r.Case.LargestFirst(readings) {
		if name := entry(r.Case.Details.Station, i); name != "" && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	if names == nil {
		return ""
	}
	return " (at " + english.Some(len(names), func(k int) string { return names[k] }) + ")"
}

func (r Release) unseenCaution() string {
	u, parts := r.Case.Unknowns(), []string{}
	if u.Steps() > 1 {
		parts = append(parts, "times")
	}
	if u.Size(dataset.Height) > 1 {
		parts = append(parts, "heights")
	}
	if r.isMap() || u.Size(dataset.Site) > 1 {
		parts = append(parts, "places")
	}
	where := fmt.Sprintf("at %s of the %s studied", chance(float64(len(r.Result.Unseen))/float64(u.Len())), cmp.Or(joined(" and ", parts...), "sources"))
	runs := r.Totals[0].UnseenPeriods()
	const mostNamed = 3
	alike := !slices.ContainsFunc(r.Totals, func(t release.Total) bool { return !slices.Equal(t.Unseen, r.Totals[0].Unseen) })
	if alike && len(runs) > 0 && len(runs) <= mostNamed && len(r.Totals[0].Unseen)*len(r.Result.X) == len(r.Result.Unseen)*u.Steps() {
		var names []string
		for _, run := range runs {
			names = append(names, r.stepsName(run))
		}
		where = "in " + joined(", and in ", names...)
		if r.Case.Times != nil {
			where = "from " + joined(", and from ", names...)
		}
	}
	return "The readings cannot see a release " + where + ". The totals may be too low for that reason."
}

// signature is the place to sign a report that has a heading of its own.
func (r Release) signature() []page.Block {
	if c := r.Case; c.Title+c.Site+c.Author == "" {
		return nil
	}
	return []page.Block{page.Signatures{{Role: "Prepared by", Name: r.Case.Author}, {Role: "Approved by"}}}
}
