package locate

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/retrodict/retrodict/dataset"
	"github.com/retrodict/retrodict/internal/errormodel/quasi"
	"github.com/retrodict/retrodict/internal/kernel/simd"
	"github.com/retrodict/retrodict/transport"
)

func (w *world) model(t *testing.T) *model {
	m, _, err := newModel(t.Context(), w.Fields, &Options{})
	if err != nil {
		t.Fatal(err)
	}
	return m
}

// Without the likelihood, the moves must keep the prior that the first stage is drawn from.
func TestMovesKeepThePrior(t *testing.T) {
	s := newWorld(0, 60).measure(1, 0, usual).model(t).newSampler(hypothesis{sources: 1}, effort{600, 4}, 1, 1)
	if err := s.begin(t.Context()); err != nil {
		t.Fatal(err)
	}
	drawn := s.particles
	if err := s.advance(t.Context(), 0, effort{600, 24}); err != nil {
		t.Fatal(err)
	}
	for name, of := range map[string]func(p *particle) float64{
		"row":      func(p *particle) float64 { return p.sources[0].row },
		"pulses":   func(p *particle) float64 { return float64(p.sources[0].count) },
		"middle":   func(p *particle) float64 { return p.sources[0].pulses[0].middle },
		"length":   func(p *particle) float64 { return p.sources[0].pulses[0].logLength },
		"strength": func(p *particle) float64 { return math.Abs(p.sources[0].strength) },
		"errors":   func(p *particle) float64 { return math.Abs(p.errors[2] + 1) },
	} {
		moments := func(particles []particle) (mean, deviation float64) {
			var values []float64
			for i := range particles {
				values = append(values, of(&particles[i]))
			}
			return stat.MeanStdDev(values, nil)
		}
		before, deviation := moments(drawn)
		if after, _ := moments(s.particles); math.Abs(after-before) > 0.12*deviation {
			t.Errorf("the mean %s moves from %g to %g, with a deviation of %g", name, before, after, deviation)
		}
	}
}

func TestEvidenceIsTheMeanLikelihood(t *testing.T) {
	const power = 0.04
	m := newWorld(0, 10).measure(1, 0, usual).model(t)
	m.power = power
	plain, staged := m.newSampler(hypothesis{sources: 1}, effort{500, 30}, 1, 1), m.newSampler(hypothesis{sources: 1}, effort{100, 8}, 2, 1)
	if plain.begin(t.Context()) != nil || staged.raise(t.Context()) != nil {
		t.Fatal("no stages")
	}
	if _, want := plain.reweigh(power); math.Abs(staged.logEvidence-want) > 0.3 || plain.nextPower(power) > power/2 {
		t.Errorf("the stages give %g, and the prior's draws %g", staged.logEvidence, want)
	}
}

// Readings that are all given four times over are worth no more.
func TestCopiesOfReadingsShareTheirErrors(t *testing.T) {
	w := newWorld(0, 10).measure(1, 0.15, usual)
	once := w.locate(t, nil)
	var rows []int
	for i := range 4 * len(w.steps) {
		rows = append(rows, i%len(w.steps))
	}
	w.Readings, w.Runs = w.Readings.Select(rows), slices.Repeat(w.Runs, 4)
	if copied := w.locate(t, nil); copied.SharedError < 0.99 || 2*len(copied.Region.Cells) < len(once.Region.Cells) {
		t.Errorf("the copies share %g of their errors, and leave %d of %d cells", copied.SharedError, len(copied.Region.Cells), len(once.Region.Cells))
	}
}

func TestReleaseAddsItsShareOfEachStep(t *testing.T) {
	for _, steps := range [][]int32{{3, 4, 4, 5, 6, 6, 8, 9}, {2, 5, 5, 40, 41, 900}} {
		var m matrix
		for k, step := range steps {
			m.entries = append(m.entries, entry{int32(k), step, 1})
		}
		m.index()
		for _, period := range [][2]float64{{0, 1000}, {4.2, 4.7}, {3.5, 6}, {5, 40.25}, {0, 2}, {41.5, 899}, {901, 950}} {
			got := make([]float32, len(steps))
			m.addRelease(got, period[0], period[1], 2)
			for k, step := range steps {
				if want := 2 * max(0, min(period[1], float64(step+1))-max(period[0], float64(step))); math.Abs(float64(got[k])-want) > 1e-6 {
					t.Errorf("a release over %v gives %g in step %d, want %g", period, got[k], step, want)
				}
			}
		}
	}
}

// Plumes narrower than a cell: the bilinear mean would have two humps where the source's own plume has one.
func TestPlumeBetweenCentresIsAsNarrowAsTheirs(t *testing.T) {
	plume := func(from float64, reading int) float32 {
		return float32(math.Exp(-math.Pow(float64(reading)/8-from-1, 2) / 0.5))
	}
	f := &transport.Fields{Grid: transport.Grid{X: []float64{0, 1}, Y: []float64{0}}, Readings: &dataset.Measurements{}}
	for i := range 25 {
		f.Runs, f.Readings.Value = append(f.Runs, []transport.Field{sparse([]float32{plume(0, i), plume(1, i)}, 2)}), append(f.Readings.Value, 1)
	}
	m := (&world{Fields: f}).model(t)
	for level := range simd.EachLevel {
		c := m.newChain(hypothesis{})
		c.trace(&c.shapes[0], &source{point: point{0.5, 0}, count: 1}, blend{})
		for i, signal := 0, c.shapes[0].signal; i < 25; i++ {
			if got, want := signal[i]/signal[12], plume(0.5, i); math.Abs(float64(got-want)) > 0.06 {
				t.Errorf("%v: reading %d has %g of the peak, want %g", level, i, got, want)
			}
		}
	}
}

func TestWindErrorGrowsWithTheDistanceToTheDetections(t *testing.T) {
	f := &transport.Fields{Grid: transport.Grid{Metres: true}, Readings: &dataset.Measurements{Value: []float64{1}}}
	for k := range 200 {
		f.X, f.Y = append(f.X, 10*float64(k)), append(f.Y, 20*float64(k))
	}
	f.Runs = [][]transport.Field{{{{Cells: []int32{100 * 200}, Values: []float32{1}}}}}
	m := (&world{Fields: f}).model(t)
	points := make([]point, 2000)
	for i := range points {
		points[i] = point{100, 100 + 1e-9*float64(i)}
	}
	var across, along float64
	for cell, p := range m.probabilityMap(points, 1) {
		x, y := m.Centre(cell)
		across, along = across+p*(x-1000)*(x-1000), along+p*(y-2000)*(y-2000)
	}
	// The root mean square of a share that is log-uniform from 2.3% to 11%, times a kilometre.
	if want := 60.5; math.Abs(math.Sqrt(across)-want) > 2 || math.Abs(math.Sqrt(along)-want) > 2 {
		t.Errorf("the map's deviations are %g and %g m, want %g", math.Sqrt(across), math.Sqrt(along), want)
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
		if got, want := m.places.regard[cell], float64(len(reached))/float64(m.readings.Detections); got != want {
			t.Errorf("cell %d reaches %g of the detections, want %g", cell, got, want)
		}
	}
}

// A region must hold fresh draws, and not only those that it was made from.
func TestThinDrawsAreSmoothed(t *testing.T) {
	s, rng := &model{sensitivities: &sensitivities{peaks: []peak{{}}}, readings: quasi.Prepare([]float64{1, 0}, dataset.Details{}, false)}, rand.New(rand.NewPCG(1, 1))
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
