package locate

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/retrodict/retrodict/dataset"
	"github.com/retrodict/retrodict/internal/parallel"
	"github.com/retrodict/retrodict/transport"
)

// Simulation is an invented release over Europe, with the backward fields of an invented network.
type Simulation struct {
	// Fields hold the readings too, in mBq/m³ for amounts in TBq.
	Fields *transport.Fields
	// Sites do not exist. The first is the source.
	Sites      []Site
	Start, End time.Time
	Total      float64
}

// wind is a westerly that veers and backs, in degrees an hour. It is the same everywhere, since round puffs
// that go back through a sheared wind would not agree with those that go forward.
type wind struct{ speed, phase float64 }

func (w wind) at(hour float64) (east, north float64) {
	return w.speed * (0.33 + 0.08*math.Sin(hour/30)), w.speed * 0.14 * math.Sin(hour/12+w.phase)
}

// puff calls visit with the place and the width, in degrees of latitude, of a puff at each of so many hours after its release.
// With a negative direction it goes back in time.
func (w wind) puff(lon, lat, hour, direction float64, hours int, visit func(hour, lon, lat, width float64)) {
	for age := range hours {
		east, north := w.at(hour + direction/2)
		visit(hour+direction/2, lon+direction*east/2, lat+direction*north/2, 0.3+0.018*float64(age))
		lon, lat, hour = lon+direction*east, lat+direction*north, hour+direction
	}
}

// concentration is that of 1 TBq in a puff a kilometre deep, in mBq/m³.
func concentration(eastOfIt, northOfIt, lat, width float64) float64 {
	const metres = 111e3
	east := eastOfIt * math.Cos(lat*math.Pi/180)
	return 1e15 / (2 * math.Pi * width * width * metres * metres * 1000) * math.Exp(-(east*east+northOfIt*northOfIt)/(2*width*width))
}

// Simulate follows puffs back from each sample for the fields, and forward from the source, in another wind, for the readings.
// The seed draws the stations, the winds and the noise. It is far too simple to model a real release.
func Simulate(ctx context.Context, seed uint64) (*Simulation, error) {
	const (
		stations, hours, stepHours, sampleHours, firstSample = 24, 120, 6, 12, 48
		from, to, amount, limit                              = 42, 54, 50.0, 0.5
	)
	rng := rand.New(rand.NewPCG(seed, 0))
	origin := time.Date(2030, 10, 1, 0, 0, 0, 0, time.UTC)
	clock := func(hour int) time.Time { return origin.Add(time.Duration(hour) * time.Hour) }
	f := &transport.Fields{Unit: "TBq", Readings: &dataset.Measurements{Unit: "mBq/m³"}}
	for k := range 44 {
		f.X = append(f.X, float64(k)-9.5)
	}
	for k := range 24 {
		f.Y = append(f.Y, float64(k)+38.5)
	}
	for hour := 0; hour < hours; hour += stepHours {
		f.Steps = append(f.Steps, dataset.Period{Start: clock(hour), End: clock(hour + stepHours)})
	}
	s := &Simulation{Fields: f, Start: clock(from), End: clock(to), Total: amount,
		Sites: []Site{{"Site A", 3.8, 48.3}, {"Site B", -1.2, 52.4}, {"Site C", 9.3, 46.6}, {"Site D", -3.6, 41.1}, {"Site E", 11.4, 52.1}}}
	modelled := wind{1, 2 * math.Pi * rng.Float64()}
	actual := wind{1 + 0.04*rng.NormFloat64(), modelled.phase + 0.08*rng.NormFloat64()}
	r := f.Readings
	for station := range stations {
		lon, lat := 5+4*(float64(station%6)+rng.Float64()), 43+3*(float64(station/6)+rng.Float64())
		for hour := firstSample; hour < hours; hour += sampleHours {
			r.Station, r.Lon, r.Lat = append(r.Station, fmt.Sprintf("S%02d", station+1)), append(r.Lon, math.Round(100*lon)/100), append(r.Lat, math.Round(100*lat)/100)
			r.Start, r.End, f.Rows = append(r.Start, clock(hour)), append(r.End, clock(hour+sampleHours)), append(f.Rows, len(f.Rows))
		}
	}
	r.Value, r.Below, r.Limit = make([]float64, len(f.Rows)), make([]bool, len(f.Rows)), slices.Repeat([]float64{limit}, len(f.Rows))
	for release := from; release < to; release++ {
		actual.puff(s.Sites[0].X, s.Sites[0].Y, float64(release)+0.5, 1, hours-release, func(hour, lon, lat, width float64) {
			for i := range r.Value {
				if start := r.Start[i].Sub(origin).Hours(); hour >= start && hour < start+sampleHours {
					r.Value[i] += amount / (to - from) / sampleHours * concentration(r.Lon[i]-lon, r.Lat[i]-lat, lat, width)
				}
			}
		})
	}
	for i := range r.Value {
		if r.Value[i] = math.Round(100*r.Value[i]*math.Exp(0.2*rng.NormFloat64())) / 100; r.Value[i] < limit {
			r.Value[i], r.Below[i] = 0, true
		}
	}
	f.Runs = make([][]transport.Field, len(f.Rows))
	parallel.For(len(f.Runs), func(_, i int) {
		values := make([]float32, len(f.Steps)*f.Cells())
		const every = 2
		for part := 1; part < sampleHours && ctx.Err() == nil; part += every {
			sampled := int(r.Start[i].Sub(origin).Hours()) + part
			modelled.puff(r.Lon[i], r.Lat[i], float64(sampled), -1, sampled, func(hour, lon, lat, width float64) {
				plane := values[int(hour)/stepHours*f.Cells():]
				for j, y := range f.Y {
					for k := 0; math.Abs(y-lat) < 3*width && k < len(f.X); k++ {
						if math.Abs(f.X[k]-lon) < 5*width {
							plane[j*len(f.X)+k] += float32(concentration(f.X[k]-lon, y-lat, lat, width) * every / (sampleHours * stepHours))
						}
					}
				}
			})
		}
		f.Runs[i] = []transport.Field{sparse(values, f.Cells())}
	})
	return s, ctx.Err()
}

// sparse returns the field of one layer whose values are given step by step.
func sparse(values []float32, cells int) (field transport.Field) {
	for step := range len(values) / cells {
		plane := transport.Plane{Step: step}
		for cell, value := range values[step*cells:][:cells] {
			if value != 0 {
				plane.Cells, plane.Values = append(plane.Cells, int32(cell)), append(plane.Values, value)
			}
		}
		if plane.Cells != nil {
			field = append(field, plane)
		}
	}
	return field
}
