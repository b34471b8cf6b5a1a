package bayes

import (
	"iter"
	"math"

	"github.com/retrodict/retrodict"
	"github.com/retrodict/retrodict/bayes/internal/profile"
	"github.com/retrodict/retrodict/internal/order"
)

// view says how well the readings see each unknown, and for which ones the draws are the prior's alone.
type view struct {
	visibility []float64
	held       []bool
}

// An estimate vouches for its own steps when it shows this many times more than [retrodict.Noticed]. Faint steps have
// to show more, since their estimate is mostly the prior's.
const plainlyAlone, plainlyTogether = 1.5, 2.5

// newView starts from [retrodict.Layout.Visibility]. A step is also seen when the readings would show its first guess,
// or plainly show its estimate: alone, or together with the other faint steps of the same release.
func newView(p *retrodict.Problem, likelihood *profile.Likelihood, d draws) view {
	layout, median, column := p.Layout(), make([]float64, d.Cols), make([]float64, d.Rows)
	for j := range median {
		median[j] = order.Quantile(d.column(column, j), 0.5)
	}
	v := view{layout.Visibility(likelihood.Strength(), median), make([]bool, d.Cols)}
	for _, steps := range familySteps(layout) {
		seen, held := make([]float64, len(steps)), make([]bool, len(steps))
		for t, step := range steps {
			if seen[t] = max(v.visibility[step[0]], likelihood.Signal(median, step)/plainlyAlone); p.FirstGuess != nil {
				seen[t] = max(seen[t], likelihood.Signal(p.FirstGuess, step))
			}
		}
		releases := stretches(len(steps), func(t int) bool { return median[steps[t][0]] != 0 })
		for from, to := range releases {
			poolFaint(seen[from:to], steps[from:to], likelihood, median)
		}
		for t := range held {
			held[t] = seen[t] < retrodict.Noticed
		}
		if p.FirstGuess == nil {
			for from, to := range releases {
				bridge(held[from:to])
			}
		}
		for t, step := range steps {
			for _, j := range step {
				v.visibility[j], v.held[j] = seen[t], held[t]
			}
		}
	}
	return v
}

// poolFaint takes the steps of one unbroken release. The finer time is cut, the less each step shows, so the faint ones
// share out the signal that x gives in all of them. A dark step gets none of it.
func poolFaint(seen []float64, steps [][]int, likelihood *profile.Likelihood, x []float64) {
	var faint []int
	var squares, count float64
	own := make([]float64, len(steps))
	for t, step := range steps {
		if seen[t] < retrodict.Noticed {
			faint, own[t] = append(faint, step...), likelihood.Signal(x, step)
			squares, count = squares+own[t]*own[t], count+1
		}
	}
	if squares == 0 {
		return
	}
	gain := likelihood.Signal(x, faint) / math.Sqrt(squares/count) / plainlyTogether
	for t := range seen {
		seen[t] = max(seen[t], gain*own[t])
	}
}

// bridge takes the steps of one unbroken release, and frees each gap that has at least as many seen steps on either
// side. Those inform the draws in it, where 0 would be the bolder assumption.
func bridge(held []bool) {
	seenBefore := make([]int, len(held)+1)
	for t, isHeld := range held {
		if seenBefore[t+1] = seenBefore[t]; !isHeld {
			seenBefore[t+1]++
		}
	}
	for from, to := range stretches(len(held), func(t int) bool { return held[t] }) {
		if to-from <= min(seenBefore[from], seenBefore[len(held)]-seenBefore[to]) {
			clear(held[from:to])
		}
	}
}

// hold replaces what the prior alone drew by the first guess, or by 0.
func (v view) hold(d draws, guess []float64) {
	for j, held := range v.held {
		for i := 0; held && i < d.Rows; i++ {
			if d.Row(i)[j] = 0; guess != nil {
				d.Row(i)[j] = guess[j]
			}
		}
	}
}

// familySteps lists the unknowns of each step of each family.
func familySteps(layout retrodict.Layout) [][][]int {
	families := make([][][]int, layout.Species)
	for species, root := range layout.Families() {
		if families[root] == nil {
			families[root] = make([][]int, layout.Steps)
		}
		for t := range layout.Steps {
			families[root][t] = append(families[root][t], layout.Index(species, t))
		}
	}
	return families
}

// stretches yields each longest [from, to) within [0, n) throughout which a condition holds.
func stretches(n int, holds func(t int) bool) iter.Seq2[int, int] {
	return func(yield func(from, to int) bool) {
		for from, to := 0, 0; from < n; from = to + 1 {
			for to = from; to < n && holds(to); {
				to++
			}
			if to > from && !yield(from, to) {
				return
			}
		}
	}
}
