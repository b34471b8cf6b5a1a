package flux

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

const side, readings = 20, 120

var situations = []struct {
	name   string
	steps  int
	change func(c *twin)
	miss   float64 // at most, on average
}{
	{"plain", 1, func(c *twin) { c.measure() }, 0.3},
	{"time", 3, func(c *twin) { c.measure() }, 0.35},
	{"ten readings", 1, func(c *twin) {
		rows := c.rng.Perm(readings)[:10]
		m := mat.NewDense(len(rows), side*side, nil)
		for k, i := range rows {
			m.SetRow(k, c.M.(*mat.Dense).RawRowView(i))
		}
		c.M, c.Details = m, c.Details.Select(rows)
		c.measure()
	}, 0.45},
	{"point sources", 1, func(c *twin) {
		for range 3 {
			c.truth[c.rng.IntN(side*side)] += 100
		}
		c.measure()
	}, 0.6},
	{"no first guess", 1, func(c *twin) { c.measure().FirstGuess = nil }, 0.6},
	{"a first guess in other units", 1, func(c *twin) { floats.Scale(1e-6, c.measure().FirstGuess) }, 0.3},
	{"sinks", 1, func(c *twin) {
		c.AllowNegative = true
		floats.AddConst(-1.5, c.truth)
		floats.AddConst(-1.5, c.FirstGuess)
		c.measure()
	}, 0.45},
	{"outliers", 1, func(c *twin) {
		c.measure()
		for i := 7; i < readings; i += 40 {
			c.Y[i] *= 30
		}
	}, 0.3},
	{"bounds", 1, func(c *twin) {
		sorted, d := slices.Sorted(slices.Values(c.measure().Y)), &c.Details
		low, high := sorted[readings/3], sorted[readings*4/5]
		for i, y := range c.Y {
			d.Below, d.Above, d.Limit = append(d.Below, y < low), append(d.Above, y > high), append(d.Limit, low)
			if y < low {
				c.Y[i] = 0
			} else if y > high {
				c.Y[i], d.Limit[i] = high, high
			}
		}
	}, 0.32},
	{"a drifting background", 1, func(c *twin) {
		c.Background = true
		size := floats.Sum(c.measure().Y) / readings
		for i := range c.Y {
			c.Y[i] += size * (100 + math.Cos(3*float64(i)/readings) + 0.1*float64(i%5))
		}
	}, 0.35},
	{"errors that last", 1, func(c *twin) {
		c.measure()
		var lasting [5]float64
		for i := range c.Y {
			lasting[i%5] = 0.8*lasting[i%5] + 0.6*c.rng.NormFloat64()
			c.Y[i] *= 1 + 0.25*lasting[i%5]
		}
	}, 0.35},
}

// trySituation returns the mean errors of the first guess and of the estimate, and the share of the quarters that the intervals hold.
func trySituation(t testing.TB, k, seeds int) (before, after, held float64) {
	for seed := range seeds {
		c := newTwin(uint64(1000*k+seed), side, situations[k].steps, readings)
		situations[k].change(c)
		r := c.solve(t)
		if c.FirstGuess != nil {
			before += c.miss(c.FirstGuess) / float64(seeds)
		}
		after, held = after+c.miss(r.X)/float64(seeds), held+float64(c.held(r))/float64(4*seeds)
	}
	return before, after, held
}

func TestSituations(t *testing.T) {
	share := 0.0
	for k, s := range situations {
		_, miss, held := trySituation(t, k, 3)
		if share += held / float64(len(situations)); miss > s.miss || held < 0.5 {
			t.Errorf("%s: off by %.2f, and %.0f%% of the quarters held", s.name, miss, 100*held)
		}
	}
	if share < 0.82 || share > 0.98 {
		t.Errorf("the 90%% intervals hold %.0f%% of the quarters", 100*share)
	}
}

// BenchmarkSituations gives the table of docs/maps.md.
func BenchmarkSituations(b *testing.B) {
	for k, s := range situations {
		b.Run(s.name, func(b *testing.B) {
			for b.Loop() {
				before, after, held := trySituation(b, k, 30)
				b.ReportMetric(before, "prior's-error")
				b.ReportMetric(after, "error")
				b.ReportMetric(100*held, "%held")
			}
		})
	}
}
