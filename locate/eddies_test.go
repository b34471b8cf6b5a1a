package locate

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/retrodict/retrodict/dataset"
	"github.com/retrodict/retrodict/internal/parallel"
	"github.com/retrodict/retrodict/transport"
)

// eddies is a particle model in a sheared wind without divergence, so that its backward and forward runs agree.
// Lengths are in cells, and times in steps.
type eddies struct {
	waves     []wave
	diffusion float64
	// dilution is the power of its age that a plume thins with as it deepens.
	dilution float64
}

type wave struct{ speed, east, north, frequency, phase float64 }

const eddyColumns, eddyRows, eddySteps, eddySample = 40, 30, 48, 4

func drawWaves(rng *rand.Rand, speed float64) (waves []wave) {
	for range 3 {
		north, east := math.Sincos(2 * math.Pi * rng.Float64())
		number := 2 * math.Pi / (20 + 30*rng.Float64())
		waves = append(waves, wave{speed / number, east * number, north * number, 0.15 * rng.NormFloat64(), 2 * math.Pi * rng.Float64()})
	}
	return waves
}

// follow moves a particle step by step, forward or backward, and passes on its place and mass.
func (e eddies) follow(rng *rand.Rand, x, y, t, direction float64, visit func(x, y float64, step int, mass float64)) {
	for age := 0.5; t >= 0 && t < eddySteps && math.Abs(x-20) < 26 && math.Abs(y-15) < 21; age, t = age+1, t+direction {
		visit(x, y, int(t), math.Pow(age, -e.dilution))
		east, north := 0.8, 0.0
		for _, w := range e.waves {
			flow := w.speed * math.Cos(w.east*x+w.north*y+w.frequency*(t+direction/2)+w.phase)
			east, north = east+flow*w.north, north-flow*w.east
		}
		x, y = x+direction*east+e.diffusion*rng.NormFloat64(), y+direction*north+e.diffusion*rng.NormFloat64()
	}
}

// eddyCases returns the backward fields of some stations, and releases that were carried by another weather.
// Its wind is off by the given share, and its mixing differs too.
func eddyCases(seed uint64, stations, count int, windError float64) (*transport.Fields, []twinCase) {
	const particles, samples = 1500, 9
	rng := rand.New(rand.NewPCG(seed, 0))
	modelled := eddies{drawWaves(rng, 0.5), 0.4, 0.5}
	f := &transport.Fields{Readings: &dataset.Measurements{}, Runs: make([][]transport.Field, stations*samples)}
	clock := func(step int) time.Time { return worldStart.Add(time.Duration(3*step) * time.Hour) }
	for k := range eddyColumns {
		f.X = append(f.X, float64(k)/2)
	}
	for k := range eddyRows {
		f.Y = append(f.Y, float64(k)/2)
	}
	for k := range eddySteps {
		f.Steps = append(f.Steps, dataset.Period{Start: clock(k), End: clock(k + 1)})
	}
	r, firstStep := f.Readings, eddySteps-samples*eddySample
	for station := range stations {
		x, y := 10+28*rng.Float64(), 2+26*rng.Float64()
		for step := firstStep; step < eddySteps; step += eddySample {
			r.Station, r.Lon, r.Lat = append(r.Station, fmt.Sprint("S", station)), append(r.Lon, x/2), append(r.Lat, y/2)
			r.Start, r.End = append(r.Start, clock(step)), append(r.End, clock(step+eddySample))
		}
	}
	parallel.For(len(f.Runs), func(_, i int) {
		rng, values := rand.New(rand.NewPCG(seed, uint64(i+1))), make([]float32, eddySteps*f.Cells())
		for range particles {
			modelled.follow(rng, 2*r.Lon[i]+rng.Float64()-0.5, 2*r.Lat[i]+rng.Float64()-0.5, float64(firstStep+i%samples*eddySample)+eddySample*rng.Float64(), -1, func(x, y float64, step int, mass float64) {
				if column, row := int(x+10.5)-10, int(y+10.5)-10; column >= 0 && column < eddyColumns && row >= 0 && row < eddyRows {
					values[step*f.Cells()+row*eddyColumns+column] += float32(mass / particles * eddyUnit)
				}
			})
		}
		f.Runs[i] = []transport.Field{sparse(values, f.Cells())}
	})
	var cases []twinCase
	for len(cases) < count {
		actual := eddies{slices.Concat(modelled.waves, drawWaves(rng, windError*0.8)), 0.4 * math.Exp(1.5*windError*rng.NormFloat64()), 0.5 + windError*rng.NormFloat64()}
		x, y, start, length := 2+26*rng.Float64(), 3+24*rng.Float64(), 6+22*rng.Float64(), math.Exp(2.5*rng.Float64())
		c := twinCase{values: make([]float64, len(f.Runs)), lon: x / 2, lat: y / 2, sameModel: true}
		for range 4 * particles {
			actual.follow(rng, x, y, start+length*rng.Float64(), 1, func(x, y float64, step int, mass float64) {
				for i := (step - firstStep) / eddySample; step >= firstStep && i < len(c.values); i += samples {
					if math.Abs(x-2*r.Lon[i]) < 0.5 && math.Abs(y-2*r.Lat[i]) < 0.5 {
						c.values[i] += 100 * mass / (4 * particles * eddySample) * eddyUnit
					}
				}
			})
		}
		if c.addNoise(rng) {
			cases = append(cases, c)
		}
	}
	return f, cases
}

// eddyUnit puts the detection limit at about a hundredth of the largest readings.
const eddyUnit = 200 * twinLimit
