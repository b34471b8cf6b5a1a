package profile

import (
	"math"

	"github.com/retrodict/retrodict/internal/dense"
)

// edit is a proposed move: the profiles are changed in place, and what they held is kept until the move is decided.
type edit struct {
	saved   []savedStep
	terms   []savedTerm
	places  []float64 // of the saved steps' ratios, in turn
	columns []int
	values  []float64
	change  []float64
	spread  []float64 // change at its columns, and zero between moves
}

// unnoticed is a change in the readings, as a share of the noise, that can wait to be added to the slope.
// Most moves in dark steps are that small.
const unnoticed = 0.002

type savedStep struct {
	f   *family
	t   int
	old state
}

type savedTerm struct {
	term *float64
	old  float64
}

func newEdit(n, steps int) edit {
	return edit{
		make([]savedStep, 0, steps), make([]savedTerm, 0, 2*steps), make([]float64, 0, n),
		make([]int, 0, n), make([]float64, 0, n), make([]float64, 0, n), make([]float64, n),
	}
}

// open saves steps [from, to) so that a move may change them. No step may be opened twice.
func (c *Chain) open(f *family, from, to int) {
	e := &c.edit
	for t := from; t < to; t++ {
		e.saved = append(e.saved, savedStep{f, t, f.steps[t]})
		for k := range f.ratios {
			e.places = append(e.places, f.ratios[k].place[t])
		}
	}
}

// decide keeps or undoes the edit by the Metropolis-Hastings rule. It works out the change in the likelihood and in the
// profiles' prior; logOdds holds the rest: the odds of the way back, Jacobians, and the prior of the ratios.
func (c *Chain) decide(logOdds float64) bool {
	e := &c.edit
	renew := func(f *family, t int) {
		e.terms = append(e.terms, savedTerm{&f.terms[t], f.terms[t]})
		logOdds -= f.terms[t]
		f.terms[t] = f.logFrom(t-1, t)
		logOdds += f.terms[t]
	}
	for k, s := range e.saved {
		renew(s.f, s.t)
		nextIsSaved := k+1 < len(e.saved) && e.saved[k+1].f == s.f && e.saved[k+1].t == s.t+1
		if !nextIsSaved && s.t+1 < len(s.f.steps) {
			renew(s.f, s.t+1)
		}
		if !s.old.on() && !s.f.steps[s.t].on() {
			continue
		}
		for m, v := range c.amounts(s.f, s.t) {
			j := c.layout.Index(s.f.members[m], s.t)
			e.columns, e.values, e.change = append(e.columns, j), append(e.values, v), append(e.change, v-c.X[j])
		}
	}
	logOdds += c.Trust * c.likelihoodGain()
	if !(logOdds+c.rng.ExpFloat64() > 0) || math.IsInf(logOdds, 1) {
		c.undo()
		return false
	}
	for a, j := range e.columns {
		c.X[j] = e.values[a]
		if c.owed[j] += e.change[a]; math.Abs(c.owed[j])*c.likelihood.strength[j] > unnoticed {
			dense.Axpy(c.slope, -c.owed[j], c.likelihood.curvature.Row(j))
			c.owed[j] = 0
		}
	}
	e.reset()
	return true
}

// likelihoodGain returns what the edit's change adds to the log likelihood.
func (c *Chain) likelihoodGain() (gain float64) {
	e, curvature := &c.edit, c.likelihood.curvature
	first, last := len(c.X), 0
	for a, j := range e.columns {
		first, last = min(first, j), max(last, j)
		gain += e.change[a] * (c.slope[j] - curvature.At(j, j)*e.change[a]/2)
	}
	// A vector product runs over the gaps too, but is some eight times as quick an entry.
	if count := len(e.columns); count < 16 || last-first > 8*count {
		for a, i := range e.columns {
			row, pull := curvature.Row(i), 0.0
			for b, j := range e.columns[:a] {
				pull += row[j] * e.change[b]
			}
			gain -= e.change[a] * pull
		}
		return gain
	}
	for a, j := range e.columns {
		e.spread[j] = e.change[a]
	}
	for a, i := range e.columns {
		gain -= e.change[a] * dense.Dot(curvature.Row(i)[first:i], e.spread[first:])
	}
	clear(e.spread[first : last+1])
	return gain
}

func (c *Chain) undo() {
	e := &c.edit
	places := e.places
	for _, s := range e.saved {
		s.f.steps[s.t] = s.old
		for k := range s.f.ratios {
			s.f.ratios[k].place[s.t], places = places[0], places[1:]
		}
	}
	for k := len(e.terms) - 1; k >= 0; k-- {
		*e.terms[k].term = e.terms[k].old
	}
	e.reset()
}

func (e *edit) reset() {
	e.saved, e.terms, e.places, e.columns, e.values, e.change = e.saved[:0], e.terms[:0], e.places[:0], e.columns[:0], e.values[:0], e.change[:0]
}
