package locate

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/retrodict/retrodict/dataset"
	"github.com/retrodict/retrodict/transport"
)

const (
	worldColumns, worldRows, worldSteps = 20, 14, 10
	worldLimit                          = 0.02
)

var worldStart = time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)

// A world has a wind that turns from step to step, and twelve stations that each sample the last six steps.
// Places in it are in cells.
type world struct {
	*transport.Fields
	stations []point
	steps    []int
}

// carried is the reading at a station in one step, per unit released at a place in an earlier one.
func carried(from point, released int, to point, sampled int, turn float64) float64 {
	if released > sampled {
		return 0
	}
	for step := released; step < sampled; step++ {
		from = point{from.column + 1.5*math.Cos(math.Sin(float64(step))+turn), from.row + 1.5*math.Sin(math.Sin(float64(step))+turn)}
	}
	width := 0.9 + 0.1*float64(sampled-released)
	square := (math.Pow(from.column-to.column, 2) + math.Pow(from.row-to.row, 2)) / (width * width)
	if square > 16 {
		return 0
	}
	return math.Exp(-square/2) / (width * width)
}

// newWorld has cells of a degree, from a first centre. Each turn of the wind makes a member of the ensemble.
func newWorld(lon, lat float64, turns ...float64) *world {
	w := &world{Fields: &transport.Fields{Readings: &dataset.Measurements{}}}
	for k := range worldColumns {
		w.X = append(w.X, lon+float64(k))
	}
	for k := range worldRows {
		w.Y = append(w.Y, lat+float64(k))
	}
	for k := range worldSteps {
		w.Steps = append(w.Steps, dataset.Period{Start: worldStart.Add(time.Duration(k) * time.Hour), End: worldStart.Add(time.Duration(k+1) * time.Hour)})
	}
	if turns == nil {
		turns = []float64{0}
	}
	for station := range 12 {
		at := point{8.3 + 2.5*float64(station%3), 1.4 + 3.3*float64(station/3) + 0.7*float64(station%3)}
		for sampled := 4; sampled < worldSteps; sampled++ {
			var runs []transport.Field
			for _, turn := range turns {
				values := make([]float32, worldSteps*w.Cells())
				for k := range values {
					values[k] = float32(carried(point{float64(k % worldColumns), float64(k % w.Cells() / worldColumns)}, k/w.Cells(), at, sampled, turn))
				}
				runs = append(runs, sparse(values, w.Cells()))
			}
			w.Runs, w.stations, w.steps = append(w.Runs, runs), append(w.stations, at), append(w.steps, sampled)
			w.Readings.Station = append(w.Readings.Station, fmt.Sprint("S", station))
		}
	}
	return w
}

// A puff is an amount released in one step.
type puff struct {
	point
	step   int
	amount float64
}

// measure sets the readings of some puffs, with 20% of noise and a detection limit.
func (w *world) measure(seed uint64, turn float64, puffs ...puff) *world {
	r, rng := w.Readings, rand.New(rand.NewPCG(seed, 7))
	r.Value, r.Below, r.Limit = make([]float64, len(w.steps)), make([]bool, len(w.steps)), slices.Repeat([]float64{worldLimit}, len(w.steps))
	for i := range r.Value {
		for _, p := range puffs {
			r.Value[i] += p.amount * carried(p.point, p.step, w.stations[i], w.steps[i], turn)
		}
		if r.Value[i] *= math.Exp(0.2 * rng.NormFloat64()); r.Value[i] < worldLimit {
			r.Value[i], r.Below[i] = 0, true
		}
	}
	return w
}

func (w *world) locate(t *testing.T, o *Options) *Result {
	t.Helper()
	r, err := Locate(t.Context(), w.Fields, o)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

// checkFinds fails unless a source's region and interval hold a puff, and its best place is within three cells, along the wind.
func (w *world) checkFinds(t *testing.T, s Source, p puff) {
	t.Helper()
	x, y := w.X[0]+p.column, w.Y[0]+p.row
	cell, _ := w.Find(x, y)
	if off := math.Hypot(math.Remainder(s.BestX-x, 360), s.BestY-y); off > 3 || !slices.Contains(s.Region.Cells, cell) || len(s.Region.Cells) > 40 {
		t.Errorf("the best place is %.2f cells off, and the region %v should be small and hold %d", off, s.Region.Cells, cell)
	}
	if !s.Total.Holds(p.amount) || s.Total.Upper > 10*s.Total.Lower {
		t.Errorf("the total is %+v, for %g", s.Total, p.amount)
	}
}

func codes(r *Result) (all []string) {
	for _, w := range r.Warnings {
		all = append(all, w.Code)
	}
	return all
}
