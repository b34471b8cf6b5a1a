package bayes

import (
	"context"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/retrodict/retrodict"
	"github.com/retrodict/retrodict/dataset"
	"github.com/retrodict/retrodict/internal/english"
)

// judgeGuess says where the readings put a first guess off by an order of magnitude, and where it decides the answer:
// where leaving it out moves more than a quarter of a species' total, between its sites and heights or in all.
func (r *autoRun) judgeGuess(ctx context.Context, estimate []float64, seed uint64) (warnings []retrodict.Warning, err error) {
	const farOff, decisive = 10, 0.25
	free := &autoRun{sampling: sampling{unknowns: r.unknowns}, model: r.model, errors: r.errors, likelihood: r.likelihood, limit: r.limit}
	free.model.Guess = nil
	if err := free.anneal(ctx, seed); err != nil {
		return nil, err
	}
	unguided, err := free.take(ctx, 10*r.roundSweeps())
	if err != nil {
		return nil, err
	}
	u, seen := r.unknowns, make([]float64, len(estimate))
	for j := range seen {
		if r.seen(j) {
			seen[j] = 1
		}
	}
	bySeries := func(x, weights []float64) [][]float64 {
		sizes := make([]float64, len(x))
		for j, v := range x {
			sizes[j] = math.Abs(v) * weights[j]
		}
		sums := u.Sum(sizes, dataset.Species, dataset.Site, dataset.Height)
		return slices.Collect(slices.Chunk(sums, len(sums)/u.Species()))
	}
	all := slices.Repeat([]float64{1}, len(seen))
	found, guessed := bySeries(estimate, seen), bySeries(r.model.Guess, seen)
	with, without := bySeries(r.assume(mean(r.draws)), all), bySeries(mean(unguided), seen)
	var off, decided []string
	for species := range u.Species() {
		name := "the release"
		if u.Has(dataset.Species) {
			name = u.Axis(dataset.Species).Label(species)
		}
		if factor := floats.Sum(found[species]) / floats.Sum(guessed[species]); factor > farOff && !math.IsInf(factor, 1) {
			off = append(off, name+" is "+english.Figure(factor)+" times its guess")
		} else if factor > 0 && factor < 1.0/farOff {
			off = append(off, "the guess of "+name+" is "+english.Figure(1/factor)+" times its estimate")
		}
		// What moves from one series to another shows in both, and what comes or goes shows once more in the totals.
		guided, alone := floats.Sum(with[species]), floats.Sum(without[species])
		if moved := (floats.Distance(with[species], without[species], 1) + math.Abs(guided-alone)) / 2 / max(guided, alone); moved > decisive {
			decided = append(decided, english.Figure(math.Round(100*moved))+"% of "+name)
		}
	}
	if off != nil {
		warnings = append(warnings, retrodict.Warningf("first_guess_off", "The readings put the first guess far off: %s. Check its unit, "+
			"since unseen steps keep their guess.", strings.Join(off, "; ")))
	}
	if decided != nil {
		warnings = append(warnings, retrodict.Warningf("first_guess_decides", "The first guess decides much of the answer: without it, %s "+
			"would change in amount, site or height.", strings.Join(decided, " and ")))
	}
	return warnings, nil
}
