package flux

import (
	"context"
	"errors"
	"math"
	"runtime"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/retrodict/retrodict"
	"github.com/retrodict/retrodict/dataset"
	"github.com/retrodict/retrodict/linop"
)

func TestStrongSourceInAnEmptyCell(t *testing.T) {
	const side, cell = 20, 9*20 + 11
	for _, steps := range []int{1, 4} {
		c := newTwin(5, side, steps, 200)
		for j := range c.truth {
			if y := j / side % side; y > 6 && y < 13 {
				c.truth[j], c.FirstGuess[j] = 0, 0
			}
		}
		// With time, the source is there in the second half only.
		weights := make([]float64, len(c.truth))
		for step := steps / 2; step < steps; step++ {
			c.truth[step*side*side+cell], weights[step*side*side+cell] = 300, 1
		}
		r := c.measure().solve(t)
		if found := floats.Dot(weights, r.X) / floats.Dot(weights, c.truth); math.Abs(found-1) > 0.15 || c.miss(r.X) > 0.25 {
			t.Errorf("%d steps: the cell has %.2f of its source, and the map is off by %.2f", steps, found, c.miss(r.X))
		}
	}
}

func TestOutliersAreReported(t *testing.T) {
	c := newTwin(2, 16, 1, 100).measure()
	c.Y[31] *= 50
	if r := c.solve(t); !slices.Equal(r.Faulty, []int{31}) || r.Learned["point_sources"] != 0 {
		t.Errorf("faulty readings %v, and %v point sources", r.Faulty, r.Learned["point_sources"])
	}
}

func TestInvarianceToUnitsOrderAndThreads(t *testing.T) {
	const side, steps, readings = 12, 2, 60
	fresh := func() *twin {
		c := newTwin(3, side, steps, readings).measure()
		for i := range c.Y {
			c.Details.Kind = append(c.Details.Kind, dataset.Kind{Unit: []string{"ppm", "ppb"}[i%2]})
		}
		return c
	}
	want := fresh().solve(t).X
	same := func(name string, got []float64, tolerance float64) {
		if off := floats.Distance(got, want, 1) / floats.Sum(want); !(off <= tolerance) {
			t.Errorf("%s changes the estimate by %g", name, off)
		}
	}

	c := fresh()
	for i := range c.Y {
		unit := []float64{1e-9, 1e12}[i%2]
		c.Y[i] *= unit
		floats.Scale(unit*1e7, c.M.(*mat.Dense).RawRowView(i))
	}
	floats.Scale(1e-7, c.FirstGuess)
	x := c.solve(t).X
	floats.Scale(1e7, x)
	same("a change of units", x, 1e-4)

	// Sparse, with the rows reversed and time as the fastest axis.
	c = fresh()
	moved := func(j int) int { return j%(side*side)*steps + j/(side*side) }
	var entries []linop.Entry
	guess, rows := slices.Clone(c.FirstGuess), make([]int, readings)
	for j := range guess {
		c.FirstGuess[moved(j)] = guess[j]
		for i := range rows {
			if rows[i] = readings - 1 - i; c.M.At(i, j) != 0 {
				entries = append(entries, linop.Entry{Row: int32(rows[i]), Col: int32(moved(j)), Value: c.M.At(i, j)})
			}
		}
	}
	slices.Reverse(c.Y)
	c.M, c.Axes, c.Details = linop.NewSparse(readings, len(guess), entries), append(c.Axes[1:], c.Axes[0]), c.Details.Select(rows)
	for j, got := 0, c.solve(t).X; j < len(x); j++ {
		x[j] = got[moved(j)]
	}
	same("another order", x, 1e-4)

	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	same("one thread", fresh().solve(t).X, 0)
}

func TestSigmaCounts(t *testing.T) {
	c := newTwin(4, 12, 1, 60).measure()
	plain := c.solve(t)
	c.Details.Sigma = slices.Repeat([]float64{3 * floats.Max(c.Y)}, len(c.Y))
	if vague := c.solve(t); floats.Sum(vague.Spread) < 1.3*floats.Sum(plain.Spread) {
		t.Errorf("the spread is %.1f under a large sigma, and %.1f without", floats.Sum(vague.Spread), floats.Sum(plain.Spread))
	}
}

func TestCellsThatNoReadingSees(t *testing.T) {
	const side, dark, bright = 16, 0, 8*16 + 12
	c := newTwin(6, side, 1, 100)
	for i := range 100 {
		clear(c.M.(*mat.Dense).RawRowView(i)[:4*side])
	}
	r := c.measure().solve(t)
	if r.Visibility[dark] < retrodict.Noticed || math.Abs(math.Log(r.X[dark]/c.FirstGuess[dark])) > 1 {
		t.Errorf("with a prior map, a dark cell has %g for its %g, and a visibility of %g", r.X[dark], c.FirstGuess[dark], r.Visibility[dark])
	}
	if r.Spread[bright] > 0.9*r.Spread[dark] || math.Abs(r.Spread[dark]/r.PriorSpread[dark]-1) > 0.15 {
		t.Errorf("spreads: %g by a tower, %g in the dark, %g before", r.Spread[bright], r.Spread[dark], r.PriorSpread[dark])
	}
	c.FirstGuess = nil
	if r = c.solve(t); r.X[dark] != 0 || r.Visibility[dark] >= retrodict.Noticed || r.Visibility[bright] < retrodict.Noticed {
		t.Errorf("without one, it has %g and a visibility of %g, and a bright cell %g", r.X[dark], r.Visibility[dark], r.Visibility[bright])
	}
	north := make([]float64, side*side)
	floats.AddConst(1, north[:5*side])
	if lower, upper := r.Posterior.Interval(north, 0.9); lower > floats.Dot(north, r.X) || upper < 2*floats.Dot(north, r.X) {
		t.Errorf("a region that is mostly dark has %g to %g, for an estimate of %g", lower, upper, floats.Dot(north, r.X))
	}
}

func TestInterrupt(t *testing.T) {
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	c := newTwin(1, 12, 1, 60).measure()
	if _, err := Estimate(ctx, &c.Problem, retrodict.Settings{Progress: func(float64) { cancel() }}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestFixedIterations(t *testing.T) {
	c := newTwin(1, 8, 1, 30).measure()
	for _, count := range []int{1, 9} {
		if r, err := Estimate(context.Background(), &c.Problem, retrodict.Settings{MaxIterations: count, FixedIterations: true}); err != nil || r.Iterations != count {
			t.Errorf("asked for %d iterations, and got %+v, %v", count, r.Traces, err)
		}
	}
}

// The twin's two steps serve as two species, each with readings of its own kind: the second is scarce, and badly measured.
func TestSpeciesAndKindsStayApart(t *testing.T) {
	const size, readings = 12 * 12, 160
	c := newTwin(7, 12, 2, readings)
	c.Axes[0] = dataset.Dimension{Name: dataset.Species, Labels: []string{"common", "scarce"}}
	floats.Scale(1e-6, c.FirstGuess[size:])
	floats.Scale(3e-6, c.truth[size:])
	linop.AsMatrix(c.M).Apply(c.measure().Y, c.truth)
	for i := range c.Y {
		c.Y[i] *= 1 + []float64{0.03, 0.3}[2*i/readings]*c.rng.NormFloat64()
		c.Details.Kind = append(c.Details.Kind, dataset.Kind{Species: c.Axes[0].Labels[2*i/readings]})
	}
	r := c.solve(t)
	for from := 0; from < 2*size; from += size {
		if ratio := floats.Sum(r.X[from:][:size]) / floats.Sum(c.truth[from:][:size]); math.Abs(ratio-1) > 0.2 {
			t.Errorf("a species has %.2f of its total", ratio)
		}
	}
	if share := r.Learned["transport_error common"]; share > 0.06 || share < 0.01 {
		t.Errorf("the first kind's error of 3%% was taken for %.0f%%", 100*share)
	}
}

func TestEnsembleWidensTheIntervals(t *testing.T) {
	c := newTwin(8, 12, 1, 60).measure()
	width := func() float64 {
		lower, upper := c.solve(t).Posterior.Interval(slices.Repeat([]float64{1}, len(c.truth)), 0.9)
		return upper / lower
	}
	alone, stronger := width(), mat.DenseCopyOf(c.M)
	stronger.Scale(1.5, stronger)
	if c.Ensemble = []mat.Matrix{stronger}; width() < 1.3*alone {
		t.Errorf("upper/lower is %.2f with a member that is half as strong again, and %.2f without", width(), alone)
	}
}
