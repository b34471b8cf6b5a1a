package locate

import (
	"context"
	"errors"
	"math"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"gonum.org/v1/gonum/floats"

	"github.com/retrodict/retrodict/dataset"
	"github.com/retrodict/retrodict/transport"
)

// hurry is for tests that need no accurate posterior.
func hurry(t *testing.T) {
	usual := work
	work = 0
	t.Cleanup(func() { work = usual })
}

var usual = puff{point{5.4, 5.3}, 2, 10}

func TestOneSourceAndItsSite(t *testing.T) {
	w := newWorld(0, 10).measure(1, 0, usual)
	w.Readings.Value[0] = math.NaN()
	sites := []Site{{"north", 5, 21}, {"true", 5.4, 15.3}, {"abroad", 100, 0}, {"downwind", 19, 10}}
	r := w.locate(t, &Options{Sites: sites})
	w.checkFinds(t, r.Source, usual)
	if len(r.Sources) != 1 || math.Abs(floats.Sum(r.Probability)-1) > 1e-9 || len(r.Fitted) != len(w.steps)-1 || r.Rows[0] != 1 {
		t.Errorf("%d sources, a map of %g, %d fitted readings from row %d", len(r.Sources), floats.Sum(r.Probability), len(r.Fitted), r.Rows[0])
	}
	if middle := worldStart.Add(150 * time.Minute); r.Start.Lower.After(middle) || r.End.Upper.Before(middle) || r.End.Estimate.Sub(r.Start.Estimate) > 2*time.Hour {
		t.Errorf("the release runs from %v to %v", r.Start, r.End)
	}
	if got := codes(r); !slices.Contains(got, "sites_off_grid") || slices.Contains(got, "region_at_edge") || slices.Contains(got, "weak_signal") {
		t.Errorf("warnings: %v", got)
	}
	if first := r.Sites[0]; first.Name != "true" || first.Probability < 0.8 || !first.Total.Holds(usual.amount) || !math.IsNaN(r.Sites[3].Probability) {
		t.Errorf("sites: %+v", r.Sites)
	}
	if sum := r.Sites[0].Probability + r.Sites[1].Probability + r.Sites[2].Probability + r.NoneOfThese; math.Abs(sum-1) > 1e-9 {
		t.Errorf("the sites add up to %g", sum)
	}
	if wrong := w.locate(t, &Options{Sites: sites[:1]}); wrong.NoneOfThese < 0.99 {
		t.Errorf("a wrong site leaves %g to none of these", wrong.NoneOfThese)
	}
}

func TestTwoSources(t *testing.T) {
	south, north := puff{point{5.2, 2.1}, 2, 20}, puff{point{6.6, 10.4}, 4, 8}
	w := newWorld(0, 10).measure(1, 0, south, north)
	r := w.locate(t, &Options{Sites: []Site{{"south", 5.2, 12.1}, {"between", 6, 16}, {"north", 6.6, 20.4}}})
	if len(r.Sources) != 2 || !slices.Contains(codes(r), "two_sources") {
		t.Fatalf("%d sources, at a log Bayes factor of %g", len(r.Sources), r.TwoOverOne)
	}
	w.checkFinds(t, r.Sources[0], south)
	w.checkFinds(t, r.Sources[1], north)
	if !r.Total.Holds(28) || r.Sites[1].Probability < 0.5 || r.Sites[2].Name != "between" || r.Sites[2].Probability > 0.05 {
		t.Errorf("total %+v, sites %+v", r.Total, r.Sites)
	}
}

func TestRepeatedRelease(t *testing.T) {
	first, second := puff{point{6.4, 5.3}, 1, 10}, puff{point{6.4, 5.3}, 6, 10}
	w := newWorld(0, 10).measure(1, 0, first, second)
	r := w.locate(t, nil)
	w.checkFinds(t, r.Source, puff{first.point, 0, 20})
	if len(r.Sources) != 1 || r.Repeated < 0.6 || r.Profile[4].Estimate > r.Profile[6].Estimate/3 {
		t.Errorf("%d sources, repeated with probability %g, in steps %v", len(r.Sources), r.Repeated, r.Profile)
	}
}

func TestCaveatsAtTheEdgeAndTheStart(t *testing.T) {
	hurry(t)
	w := newWorld(0, 10).measure(1, 0, puff{point{0, 5}, 0, 30})
	w.Readings.Value[66], w.Readings.Below[66], w.Runs[66][0] = 0.3, false, transport.Field{{Step: 4, Cells: []int32{279}, Values: []float32{1}}}
	r := w.locate(t, nil)
	for _, code := range []string{"region_at_edge", "release_at_start", "unreached_detections"} {
		if !slices.Contains(codes(r), code) {
			t.Errorf("no %s among %v", code, codes(r))
		}
	}
	if !slices.Equal(r.Unreached, []int{66}) {
		t.Errorf("unreached: %v", r.Unreached)
	}
}

func TestAcrossTheDateLine(t *testing.T) {
	w := newWorld(174.5, 10).measure(1, 0, usual)
	r := w.locate(t, &Options{Sites: []Site{{"true", -180.1, 15.3}}})
	if w.checkFinds(t, r.Source, usual); math.Abs(r.BestX) > 180 || r.Sites[0].Probability < 0.8 {
		t.Errorf("the best longitude is %g, and the site has %g", r.BestX, r.Sites[0].Probability)
	}
}

// Where every cell is seen alike, the map is the prior.
func TestCellsWeighByTheirAreaRoundThePole(t *testing.T) {
	f := &transport.Fields{Grid: transport.Grid{X: []float64{0, 90, 180, 270}}, Readings: &dataset.Measurements{Value: []float64{1}}}
	for lat := 52.5; lat < 90; lat += 5 {
		f.Y = append(f.Y, lat)
	}
	f.Runs = [][]transport.Field{{sparse(slices.Repeat([]float32{1}, f.Cells()), f.Cells())}}
	r, err := Locate(t.Context(), f, nil)
	if err != nil {
		t.Fatal(err)
	}
	cap := func(lat float64) float64 { return 1 - math.Sin(lat*math.Pi/180) }
	if got, want := floats.Sum(r.Probability[16:]), cap(70)/cap(50); math.Abs(got-want) > 0.04 || r.BestY < 85 {
		t.Errorf("north of 70° lies %g, want %g; the best latitude is %g", got, want, r.BestY)
	}
	s, _, _ := newModel(t.Context(), f, &Options{})
	if s.onEdge(f.Cells()-1) || s.onEdge(4) || !s.onEdge(1) {
		t.Error("only the southern row is an edge")
	}
	if d := s.probabilityMap([]point{{3.49, 3}}, 1); math.Abs(d[12]-d[15]) > 0.05 {
		t.Errorf("a point on the seam gives %g and %g to its sides", d[12], d[15])
	}
}

func TestEnsembleFindsTheRightMember(t *testing.T) {
	w := newWorld(0, 10, -0.5, 0, 0.5).measure(1, 0.5, usual)
	w.checkFinds(t, w.locate(t, nil).Source, usual)
}

func TestBackgroundsAndOffsets(t *testing.T) {
	for _, stationsDiffer := range []bool{true, false} {
		w := newWorld(0, 10).measure(1, 0, usual)
		baseline := func(i int) float64 {
			if stationsDiffer {
				return 5 + 0.1*float64(i/6%5)
			}
			return 5
		}
		for i := range w.steps {
			w.Readings.Value[i] += baseline(i) + 0.02*math.Sin(float64(i*i))
		}
		w.Readings.Below, w.Readings.Limit = nil, nil
		r := w.locate(t, &Options{Background: stationsDiffer})
		if w.checkFinds(t, r.Source, usual); math.Abs(r.Baseline[70]-baseline(70)) > 0.05 {
			t.Errorf("a baseline of %g came out as %g", baseline(70), r.Baseline[70])
		}
	}
}

// Every other station reads in another unit, and every third another species, of which less was released.
func TestKindsAndSpecies(t *testing.T) {
	w := newWorld(0, 10).measure(1, 0, usual)
	for i := range w.steps {
		kind, unit, amount := dataset.Kind{Species: "A"}, float32(1), 1.0
		if i/6%3 == 2 {
			kind.Species, amount = "B", 1e-4
		} else if i/6%2 == 1 {
			kind.Unit, unit = "milli", 1000
		}
		for _, plane := range w.Runs[i][0] {
			for k := range plane.Values {
				plane.Values[k] *= unit
			}
		}
		w.Readings.Kind = append(w.Readings.Kind, kind)
		w.Readings.Value[i] *= float64(unit) * amount
		w.Readings.Limit[i] *= float64(unit) * amount
	}
	r := w.locate(t, nil)
	if w.checkFinds(t, r.Source, usual); r.Species != "A" || !slices.Contains(codes(r), "several_species") {
		t.Errorf("the species is %q, and the warnings %v", r.Species, codes(r))
	}
}

// The likelihood works in single precision.
func TestExtremeReadings(t *testing.T) {
	for name, spoil := range map[string]func(r *dataset.Measurements, largest int){
		"a huge fault": func(r *dataset.Measurements, largest int) { r.Value[largest] = 1e30 },
		"a huge sigma": func(r *dataset.Measurements, largest int) { r.Sigma[largest] = 1e30 },
		"a huge limit": func(r *dataset.Measurements, _ int) { r.Limit[slices.Index(r.Below, true)] = 1e30 },
		"a tiny reading": func(r *dataset.Measurements, _ int) {
			k := slices.Index(r.Below, true)
			r.Value[k], r.Below[k] = 1e-60, false
		},
		"a full detector": func(r *dataset.Measurements, largest int) {
			r.Limit[largest], r.Above[largest] = r.Value[largest]/2, true
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(0, 10).measure(1, 0, usual)
			w.Readings.Sigma, w.Readings.Above = make([]float64, len(w.steps)), make([]bool, len(w.steps))
			spoil(w.Readings, floats.MaxIdx(w.Readings.Value))
			w.checkFinds(t, w.locate(t, nil).Source, usual)
		})
	}
}

func TestInvariantToThreadsAndUnits(t *testing.T) {
	hurry(t)
	w := newWorld(0, 10).measure(1, 0, usual)
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	alone := w.locate(t, nil)
	runtime.GOMAXPROCS(3)
	const unit = 1.0 / (1 << 60)
	floats.Scale(unit, w.Readings.Value)
	floats.Scale(unit, w.Readings.Limit)
	shared := w.locate(t, nil)
	if !reflect.DeepEqual(alone.Region, shared.Region) || !floats.EqualApprox(alone.Probability, shared.Probability, 1e-6) || math.Abs(shared.Total.Upper/unit/alone.Total.Upper-1) > 1e-6 {
		t.Errorf("the region is %v, and then %v; the total %v, and then %v", alone.Region, shared.Region, alone.Total, shared.Total)
	}
}

func TestNothingToLocate(t *testing.T) {
	hurry(t)
	unreachable := newWorld(0, 10).measure(1, 0)
	unreachable.Readings.Value[3], unreachable.Readings.Below[3], unreachable.Runs[3][0] = 1, false, nil
	for _, w := range []*world{newWorld(0, 10).measure(1, 0), unreachable} {
		if _, err := Locate(t.Context(), w.Fields, nil); !errors.Is(err, ErrNothingToLocate) {
			t.Errorf("got %v", err)
		}
	}
	noise := newWorld(0, 10).measure(1, 0)
	noise.Readings.Below, noise.Readings.Limit = nil, nil
	for i := range noise.steps {
		noise.Readings.Value[i] = 5 + 0.1*math.Sin(float64(i*i))
	}
	if r := noise.locate(t, &Options{Background: true}); !slices.Contains(codes(r), "weak_signal") {
		t.Errorf("noise gives the warnings %v, at a log Bayes factor of %g", codes(r), r.OneOverNone)
	}
}

func TestBadInput(t *testing.T) {
	for want, spoil := range map[string]func(*world, *Options){
		"level":          func(_ *world, o *Options) { o.Level = 90 },
		"wind error":     func(_ *world, o *Options) { o.WindError = 15 },
		"no position":    func(_ *world, o *Options) { o.Sites = []Site{{"a", math.NaN(), 0}} },
		"the limit is":   func(_ *world, o *Options) { o.Sites = make([]Site, MostSites+1) },
		"71 readings":    func(w *world, _ *Options) { w.Runs = w.Runs[1:] },
		"must rise":      func(w *world, _ *Options) { w.X[3] = w.X[2] },
		"must be finite": func(w *world, _ *Options) { w.Readings.Value[2] = math.Inf(1) },
		"has no limit":   func(w *world, _ *Options) { w.Readings.Limit = nil },
		"off the grid":   func(w *world, _ *Options) { w.Runs[0][0][0].Cells[0] = 1000 },
		"no readings":    func(w *world, _ *Options) { w.Fields = nil },
	} {
		w, o := newWorld(0, 10).measure(1, 0, usual), &Options{}
		spoil(w, o)
		if _, err := Locate(t.Context(), w.Fields, o); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestCancel(t *testing.T) {
	hurry(t)
	ctx, cancel := context.WithCancel(t.Context())
	_, err := Locate(ctx, newWorld(0, 10).measure(1, 0, usual).Fields, &Options{Progress: func(done float64) {
		if done > 0.2 {
			cancel()
		}
	}})
	if cancel(); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
