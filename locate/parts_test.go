package locate

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/integrate/quad"
	"gonum.org/v1/gonum/stat"

	"github.com/retrodict/retrodict/dataset"
)

func TestQuickFunctions(t *testing.T) {
	for x := -290.0; x < 290; x += 0.0137 {
		if got, want := quickExp(x), math.Exp(x); math.Abs(got/want-1) > 1e-11 || math.Abs(quickLog(want)-x) > 1e-11 {
			t.Fatalf("at %g the exponential is %g for %g, whose logarithm is %g", x, got, want, quickLog(want))
		}
	}
}

func TestDevianceIsItsIntegral(t *testing.T) {
	const a, b, c, sigma = 0.1, 0.3, 0.5, 0.2
	r := newReadings(&dataset.Measurements{Value: []float64{1, 0.2, -0.3, 1, 1}, Details: dataset.Details{Sigma: []float64{0, sigma, 0, 0, 0}}}, false)
	f := r.newFit()
	f.set([]float64{floor: math.Log(a), root: math.Log(b), proportional: math.Log(c), gain: 0}, nil)
	for row, y := range r.Value {
		for _, m := range []float64{0, 0.05, 1, 7} {
			integrand := func(v float64) float64 {
				return 2 * math.Abs(y-v) / (math.Pow(math.Hypot(r.Sigma[row], a)+c*max(v, 0), 2) + b*max(v, 0))
			}
			low, high := min(m, y), max(m, y)
			want := quad.Fixed(integrand, low, max(low, 0), 200, nil, 0) + quad.Fixed(integrand, max(low, 0), high, 200, nil, 0)
			if got := f.terms[r.classOf[row]].deviance(m); math.Abs(got-want) > 1e-6*(1+want) {
				t.Errorf("D(%g, %g) = %g, want %g", y, m, got, want)
			}
		}
	}
}

func (w *world) model(t *testing.T) *model {
	m, _, err := newModel(t.Context(), w.Fields, false)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

// Without the likelihood, the moves must keep the prior that the first stage is drawn from.
func TestMovesKeepThePrior(t *testing.T) {
	s := newWorld(0, 60).measure(1, 0, usual).model(t).newSampler(hypothesis{sources: 1}, effort{600, 4}, 1, 1)
	if err := s.raise(t.Context(), 0); err != nil {
		t.Fatal(err)
	}
	moved, err := s.advance(t.Context(), s.last(), 0, effort{600, 24})
	if err != nil {
		t.Fatal(err)
	}
	for name, of := range map[string]func(p *particle) float64{
		"row":       func(p *particle) float64 { return p.sources[0].row },
		"pulses":    func(p *particle) float64 { return float64(p.sources[0].count) },
		"middle":    func(p *particle) float64 { return p.sources[0].pulses[0].middle },
		"length":    func(p *particle) float64 { return p.sources[0].pulses[0].logLength },
		"strength":  func(p *particle) float64 { return math.Abs(p.sources[0].strength) },
		"sharpness": func(p *particle) float64 { return math.Abs(p.sources[0].sharpness) },
		"errors":    func(p *particle) float64 { return math.Abs(p.errors[proportional] + 1) },
	} {
		moments := func(particles []particle) (mean, deviation float64) {
			var values []float64
			for i := range particles {
				values = append(values, of(&particles[i]))
			}
			return stat.MeanStdDev(values, nil)
		}
		before, deviation := moments(s.last().particles)
		if after, _ := moments(moved.particles); math.Abs(after-before) > 0.12*deviation {
			t.Errorf("the mean %s moves from %g to %g, with a deviation of %g", name, before, after, deviation)
		}
	}
}

func TestEvidenceIsTheMeanLikelihood(t *testing.T) {
	const power = 0.04
	m := newWorld(0, 10).measure(1, 0, usual).model(t)
	plain, staged := m.newSampler(hypothesis{sources: 1}, effort{500, 30}, 1, 1), m.newSampler(hypothesis{sources: 1}, effort{100, 8}, 2, 1)
	if plain.raise(t.Context(), 0) != nil || staged.raise(t.Context(), power) != nil {
		t.Fatal("no stages")
	}
	if got, want := staged.logEvidence(power), plain.logEvidence(power); math.Abs(got-want) > 0.3 || len(staged.stages) < 3 {
		t.Errorf("%d stages give %g, and the prior's draws %g", len(staged.stages), got, want)
	}
}

// Readings that are all given four times over are worth no more.
func TestCopiesOfReadingsShareTheirWeight(t *testing.T) {
	w := newWorld(0, 10).measure(1, 0.15, usual)
	power := func() float64 {
		s := w.model(t).newSampler(hypothesis{sources: 1}, effort{32, 6}, 1, 1)
		if err := s.raise(t.Context(), 1/hiddenError); err != nil {
			t.Fatal(err)
		}
		return s.power()
	}
	once := power()
	var rows []int
	for i := range 4 * len(w.steps) {
		rows = append(rows, i%len(w.steps))
	}
	w.Readings, w.Runs = w.Readings.Select(rows), slices.Repeat(w.Runs, 4)
	if copied := power(); copied > once/2.5 || copied < once/6 {
		t.Errorf("a reading counts as %g, and each of four copies as %g", once, copied)
	}
}

func TestClassicalMaps(t *testing.T) {
	w := newWorld(0, 10, 0, 0.2).measure(1, 0, usual)
	m := w.model(t)
	ranks := func(values []float64) (ranks []float64) {
		for _, v := range values {
			rank := 0.0
			for _, other := range values {
				if other < v {
					rank++
				} else if other == v {
					rank += 0.5
				}
			}
			ranks = append(ranks, rank)
		}
		return ranks
	}
	correlation, mean := m.correlation(t.Context()), w.Mean()
	for cell := 0; cell < w.Cells(); cell += 11 {
		best, reached := math.Inf(-1), map[int]bool{}
		for step := range w.Steps {
			column, seen := make([]float64, len(mean)), false
			for i, field := range mean {
				for _, plane := range field {
					if plane.Step == step && plane.At(cell) > 0 {
						if column[i] = plane.At(cell); w.Readings.Value[i] > 0 {
							reached[i], seen = true, true
						}
					}
				}
			}
			if seen {
				best = max(best, stat.Correlation(ranks(column), ranks(w.Readings.Value), nil))
			}
		}
		if got := correlation[cell]; math.IsNaN(got) != (len(reached) == 0) || math.Abs(got-best) > 1e-9 {
			t.Errorf("cell %d has the correlation %g, want %g", cell, got, best)
		}
		if got, want := m.places.regard[cell], float64(len(reached))/float64(m.readings.detections); got != want {
			t.Errorf("cell %d reaches %g of the detections, want %g", cell, got, want)
		}
	}
}

// A region must hold fresh draws, and not only those that it was made from.
func TestThinDrawsAreSmoothed(t *testing.T) {
	s, rng := &sensitivities{}, rand.New(rand.NewPCG(1, 1))
	for k := range 300 {
		s.X, s.Y, s.Metres = append(s.X, float64(k)), append(s.Y, float64(k)), true
	}
	points := make([]point, 4000)
	for i := range points {
		points[i] = point{150 + 20*rng.NormFloat64(), 150 + 20*rng.NormFloat64()}
	}
	want := math.Pi * 20 * 20 * 2 * math.Log(10)
	if got := s.region(s.probabilityMap(points, 1), 0.9).Area; got < 0.8*want || got > 1.2*want {
		t.Errorf("the region has %g cells, want %g", got, want)
	}
}
