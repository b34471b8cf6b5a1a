package profile

import (
	"math"

	"github.com/retrodict/retrodict/internal/kernel/dense"
)

// edit is a proposed move: the profiles are changed in place, and what they held is kept until the move is decided.
type edit struct {
	saved   []savedStep
	terms   []savedTerm
	places  []float64 // of the saved steps' ratios, in turn
	columns []int
	values  []float64
	change  []float64
	spread  []float64 // values laid out by column for a vector product, and zero after it
	// gain is what the change adds to the log likelihood, if known says that the proposal has worked it out already.
	gain  float64
	known bool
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
		saved: apart[savedStep](steps)[:0], terms: apart[savedTerm](2 * steps)[:0], places: apart[float64](n)[:0],
		columns: apart[int](n)[:0], values: apart[float64](n)[:0], change: apart[float64](n)[:0], spread: apart[float64](n),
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
	if !e.known {
		c.listChanges()
		e.gain = c.Trust * c.likelihoodGain()
	}
	logOdds += e.gain + c.rng.ExpFloat64()
	// Most moves lose more in the likelihood than any prior could make up for, and the prior is the dearer of the two.
	if logOdds > 0 || logOdds+e.mostPriorGain() > 0 {
		logOdds += e.renewTerms()
	}
	if !(logOdds > 0) || math.IsInf(logOdds, 1) {
		c.undo()
		return false
	}
	if e.known {
		c.listChanges()
	}
	for a, j := range e.columns {
		moved := e.change[a] * c.likelihood.strength[j]
		c.X[j], c.travelled = e.values[a], c.travelled+moved*moved
		if c.pending[j] += e.change[a]; math.Abs(c.pending[j])*c.likelihood.strength[j] > unnoticed {
			dense.Axpy(c.slope, -c.pending[j], c.likelihood.curvature.Row(j))
			c.pending[j] = 0
		}
	}
	e.reset()
	return true
}

// listChanges finds the unknowns that the edit has changed.
func (c *Chain) listChanges() {
	e := &c.edit
	for k := range e.saved {
		if s := &e.saved[k]; s.old.on() || s.f.steps[s.t].on() {
			for m, v := range c.amounts(s.f, s.t) {
				j := s.f.members[m].Index(s.t)
				e.columns, e.values, e.change = append(e.columns, j), append(e.values, v), append(e.change, v-c.X[j])
			}
		}
	}
}

// lastTerm returns the last term of the prior that the kth saved step answers for: its own, or the next where a stretch ends.
func (e *edit) lastTerm(k int) int {
	s := &e.saved[k]
	if s.t+1 == len(s.f.steps) || k+1 < len(e.saved) && e.saved[k+1].f == s.f && e.saved[k+1].t == s.t+1 {
		return s.t
	}
	return s.t + 1
}

// mostPriorGain bounds what renewTerms can return.
func (e *edit) mostPriorGain() (gain float64) {
	for k := range e.saved {
		s := &e.saved[k]
		for _, term := range s.f.terms[s.t : e.lastTerm(k)+1] {
			gain += math.Abs(s.f.logMost - term)
		}
	}
	return gain
}

// renewTerms brings the terms of the prior up to date, and returns what that adds to their sum.
func (e *edit) renewTerms() (gain float64) {
	for k := range e.saved {
		f := e.saved[k].f
		for t, last := e.saved[k].t, e.lastTerm(k); t <= last; t++ {
			old := f.terms[t]
			e.terms, f.terms[t] = append(e.terms, savedTerm{&f.terms[t], old}), f.logFrom(t-1, t)
			gain += f.terms[t] - old
		}
	}
	return gain
}

// likelihoodGain returns what the edit's change adds to the log likelihood.
func (c *Chain) likelihoodGain() (gain float64) {
	e, curvature := &c.edit, c.likelihood.curvature
	first, last := len(c.X), 0
	for a, j := range e.columns {
		first, last = min(first, j), max(last, j)
		gain += e.change[a] * (c.slope[j] - curvature.At(j, j)*e.change[a]/2)
	}
	if !suitsVectors(len(e.columns), last-first) {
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

// suitsVectors reports whether a vector product pays. It runs over the gaps too, but is some eight times as quick an entry.
func suitsVectors(count, span int) bool { return count >= 16 && span <= 8*count }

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
	e.known = false
	e.saved, e.terms, e.places, e.columns, e.values, e.change = e.saved[:0], e.terms[:0], e.places[:0], e.columns[:0], e.values[:0], e.change[:0]
}
