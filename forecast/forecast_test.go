package forecast

import (
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"
	"time"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/retrodict/retrodict"
	"github.com/retrodict/retrodict/dataset"
	"github.com/retrodict/retrodict/penalty"
	"github.com/retrodict/retrodict/release"
	"github.com/retrodict/retrodict/release/plume"
)

func forecastOf(t *testing.T, c *release.Case, method retrodict.Method) (*release.Analysis, *Forecast) {
	t.Helper()
	a, err := release.Analyse(t.Context(), c, &release.Options{Method: method})
	if err != nil {
		t.Fatal(err)
	}
	f, err := Make(t.Context(), a)
	if err != nil {
		t.Fatal(err)
	}
	return a, f
}

// withhold takes the readings of some rows out of a case.
func withhold(whole *release.Case, unread func(row int) bool) *release.Case {
	c := *whole
	var rows [2][]int
	var entries [2][]float64
	c.Y, c.Unread = nil, &release.Unread{}
	for i, y := range whole.Y {
		side := 0
		if unread(i) {
			side, c.Unread.Rows = 1, append(c.Unread.Rows, i+1)
		} else {
			c.Y = append(c.Y, y)
		}
		rows[side], entries[side] = append(rows[side], i), append(entries[side], mat.Row(nil, i, whole.M)...)
	}
	_, n := whole.Dims()
	c.M, c.Details = mat.NewDense(len(rows[0]), n, entries[0]), whole.Details.Select(rows[0])
	c.Unread.M, c.Unread.Details = mat.NewDense(len(rows[1]), n, entries[1]), whole.Details.Select(rows[1])
	return &c
}

// tracer is a steady release under weather that is badly off, and a network of which every fourth station is withheld.
func tracer(t *testing.T, seed uint64) (whole, part *release.Case) {
	rng, e := rand.New(rand.NewPCG(seed, 1)), plume.Paper(seed)
	e.Nuclides, e.Ratios, e.Concentration, e.Truth = e.Nuclides[:1], nil, true, e.Truth[:e.Steps]
	e.Stations, e.Actual = plume.RandomStations(rng, 160, 40, 160), e.Modelled.Perturbed(rng, 1.5)
	whole, err := release.Simulate(t.Context(), e)
	if err != nil {
		t.Fatal(err)
	}
	return whole, withhold(whole, func(row int) bool { return row/e.Samples%4 == 0 })
}

func TestNeighboursCorrectTheModel(t *testing.T) {
	var ours, plain, held, inPlume float64
	for seed := range uint64(6) {
		whole, part := tracer(t, seed)
		part.Thresholds = []release.Threshold{{Value: floats.Max(whole.Y) / 20}}
		a, f := forecastOf(t, part, nil)
		for i, row := range part.Unread.Rows {
			read, modelled := whole.Y[row-1], floats.Dot(mat.Row(nil, i, part.Unread.M), a.Result.X)
			ours, plain = ours+math.Abs(f.Estimate[i]-read)/floats.Max(whole.Y), plain+math.Abs(modelled-read)/floats.Max(whole.Y)
			if limit := part.Thresholds[0].Value; f.Lower[i] > limit && f.Exceeds[i] < 0.94 || f.Upper[i] < limit && f.Exceeds[i] > 0.06 {
				t.Fatalf("%v to %v passes %v with the chance %v", f.Lower[i], f.Upper[i], limit, f.Exceeds[i])
			} else if f.Estimate[i] > limit {
				if inPlume++; f.Lower[i] <= read && read <= f.Upper[i] {
					held++
				}
			}
		}
	}
	if t.Logf("%.2f times the model's error, and %.2f held", ours/plain, held/inPlume); ours > 0.75*plain || held < 0.8*inPlume || held > 0.98*inPlume {
		t.Fail()
	}
}

func TestTheNextHoursHoldTheirLevel(t *testing.T) {
	var held, count, unseen float64
	for seed := range uint64(3) {
		accident, err := plume.NewAccident(t.Context(), 100+seed)
		if err != nil {
			t.Fatal(err)
		}
		for hour := 3 + int(seed); hour < 12; hour += 3 {
			now := accident.Details.Start[0].Add(time.Duration(hour) * time.Hour)
			c := release.DuringAccident(accident, now, 3*time.Hour)
			a, err := release.Analyse(t.Context(), c, &release.Options{Settings: retrodict.Settings{MaxIterations: 600, FixedIterations: true}})
			if err != nil {
				t.Fatal(err)
			}
			f, _ := Make(t.Context(), a)
			for i, row := range c.Unread.Rows {
				if f.Unseen[i] {
					if unseen++; !(f.Upper[i] > 0) {
						t.Fatalf("a forecast that rests on unseen steps is at most %v", f.Upper[i])
					}
				}
				if read := accident.Y[row-1]; !c.Unread.Details.Start[i].Before(now) && max(read, f.Estimate[i]) > 30 {
					if count++; f.Lower[i] <= read && read <= f.Upper[i] {
						held++
					}
				}
			}
		}
	}
	if t.Logf("%.2f of %v held", held/count, count); held < 0.8*count || held > 0.98*count || unseen == 0 {
		t.Fail()
	}
}

// Each station sees one stretch of a release. Those read so far see its first, strong half well and its second half faintly.
func TestTheFirstCandidateNarrowsTheTotalMost(t *testing.T) {
	const steps, stations, read, samples = 12, 16, 6, 6
	var best, random, highest float64
	for seed := range uint64(8) {
		rng := rand.New(rand.NewPCG(seed, 2))
		m := mat.NewDense(stations*samples, steps, nil)
		whole := &release.Case{Problem: retrodict.Problem{M: m, Y: make([]float64, stations*samples)}}
		for station := range stations {
			middle, size := steps*rng.Float64(), math.Exp(rng.NormFloat64())
			if station < read {
				middle, size = 2*float64(station), map[bool]float64{true: 1, false: 0.02}[station < read/2]
			}
			for i := station * samples; i < (station+1)*samples; i++ {
				at := middle + 2*rng.NormFloat64()/3
				for j := range steps {
					m.Set(i, j, size*math.Exp(-math.Pow(float64(j)-at, 2)/2))
					whole.Y[i] += m.At(i, j) * 100 * (1 + 0.6*math.Sin(float64(j)+float64(seed)))
				}
				whole.Y[i] = whole.Y[i]*(1+0.05*rng.NormFloat64()) + rng.NormFloat64()
				whole.Details.Station = append(whole.Details.Station, fmt.Sprint(station))
			}
		}
		width := func(also string) float64 {
			a, _ := forecastOf(t, withhold(whole, func(row int) bool { return row >= read*samples && whole.Details.Station[row] != also }), nil)
			return math.Log(a.Sum.Upper / a.Sum.Lower)
		}
		c := withhold(whole, func(row int) bool { return row >= read*samples })
		_, f := forecastOf(t, c, nil)
		if len(f.NextStations) != stations-read {
			t.Fatalf("the candidates are %v", f.NextStations)
		}
		best, highest = best+width(f.NextStations[0].Station), highest+width(c.Unread.Details.Station[floats.MaxIdx(f.Estimate)])
		random += width(fmt.Sprint(read + rng.IntN(stations-read)))
	}
	if t.Logf("widths %.2f, against %.2f at random and %.2f at the highest forecast", best, random, highest); best > 0.9*min(random, highest) {
		t.Fail()
	}
}

func TestInvariantToThreadsAndUnits(t *testing.T) {
	_, c := tracer(t, 1)
	a, want := forecastOf(t, c, penalty.NNLS{})
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(3))
	if got, _ := Make(t.Context(), a); !slices.Equal(got.Upper, want.Upper) || got.NextStations != nil || *got.Reliance != *want.Reliance {
		t.Error("the forecast depends on the number of threads")
	}
	floats.Scale(1e-9, c.Y)
	_, got := forecastOf(t, c, penalty.NNLS{})
	if floats.Scale(1e9, got.Upper); floats.Distance(got.Upper, want.Upper, 1) > 1e-3*floats.Norm(want.Upper, 1) {
		t.Error("the forecast depends on the unit")
	}
}

func TestAKindThatNobodyRead(t *testing.T) {
	_, c := tracer(t, 2)
	c.Details.Kind = slices.Repeat([]dataset.Kind{{Unit: "Bq/m³"}}, len(c.Y))
	c.Unread.Details.Kind = slices.Repeat([]dataset.Kind{{Unit: "Bq/m²"}}, len(c.Unread.Rows))
	a, f := forecastOf(t, c, nil)
	i := floats.MaxIdx(f.Estimate)
	modelled := floats.Dot(mat.Row(nil, i, c.Unread.M), a.Result.X)
	if !(math.Abs(f.Estimate[i]/modelled-1) < 0.2 && f.Lower[i] < modelled/2 && f.Upper[i] > 2*modelled) {
		t.Errorf("the model gives %v, and the forecast %v, from %v to %v", modelled, f.Estimate[i], f.Lower[i], f.Upper[i])
	}
}
