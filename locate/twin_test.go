package locate

import (
	"encoding/csv"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/retrodict/retrodict/format"
	"github.com/retrodict/retrodict/internal/order"
	"github.com/retrodict/retrodict/transport"
)

// A twinCase is the readings of a known release of 100 kg, from one of two forward models.
type twinCase struct {
	values    []float64
	lon, lat  float64
	sameModel bool
}

const twinLimit = 1e-14 // kg/m³

// addNoise adds 10%, and reports whether that leaves four detections or more.
func (c twinCase) addNoise(rng *rand.Rand) bool {
	detections := 0
	for i := range c.values {
		if c.values[i] *= math.Exp(0.1 * rng.NormFloat64()); c.values[i] >= twinLimit {
			detections++
		}
	}
	return detections >= 4
}

func readTwin(b testing.TB) (fields *transport.Fields, cases []twinCase) {
	if os.Getenv("RETRODICT_DATA") == "" {
		b.Skip("RETRODICT_DATA is not set")
	}
	folder := filepath.Join(os.Getenv("RETRODICT_DATA"), "twin")
	must := func(err error) {
		if err != nil {
			b.Fatal(err)
		}
	}
	number := func(text string) float64 {
		v, err := strconv.ParseFloat(text, 64)
		must(err)
		return v
	}
	table := func(name string) [][]string {
		file, err := os.Open(filepath.Join(folder, name))
		must(err)
		defer file.Close()
		rows, err := csv.NewReader(file).ReadAll()
		must(err)
		return rows
	}
	at, err := format.ReadSchedule(b.Context(), filepath.Join(folder, "samples.csv"))
	must(err)
	fields, err = transport.Load(b.Context(), []string{filepath.Join(folder, "grid_time_20040329120000.nc")}, at, transport.Options{})
	must(err)
	samples, rng := table("samples.csv"), rand.New(rand.NewPCG(1, 1))
	for _, source := range table("sources.csv")[1:] {
		for _, model := range []string{"flexpart", "hysplit"} {
			c, column := twinCase{lon: number(source[1]), lat: number(source[2]), sameModel: model == "flexpart"}, slices.Index(samples[0], model+"_"+source[0])
			for _, row := range samples[1:] {
				c.values = append(c.values, number(row[column]))
			}
			if c.addNoise(rng) {
				cases = append(cases, c)
			}
		}
	}
	return fields, cases
}

func locateTwin(b testing.TB, fields *transport.Fields, o *Options, cases ...twinCase) *Result {
	r := fields.Readings
	r.Value, r.Below, r.Limit = make([]float64, len(fields.Runs)), make([]bool, len(fields.Runs)), slices.Repeat([]float64{twinLimit}, len(fields.Runs))
	for i := range r.Value {
		for _, c := range cases {
			r.Value[i] += c.values[i]
		}
		if r.Below[i] = r.Value[i] < twinLimit; r.Below[i] {
			r.Value[i] = 0
		}
	}
	result, err := Locate(b.Context(), fields, o)
	if err != nil {
		b.Fatal(err)
	}
	return result
}

func (c twinCase) isIn(r *Result) bool {
	cell, _ := r.Find(c.lon, c.lat)
	return slices.Contains(r.Region.Cells, cell)
}

// reportAccuracy locates the cases, singly or in sums of two. It reports means, and medians under the names with a tilde.
func reportAccuracy(b *testing.B, fields *transport.Fields, o *Options, cases []twinCase, together int) {
	measures, count := map[string][]float64{}, map[bool]float64{true: 1}
	add := func(name string, v float64) { measures[name] = append(measures[name], v) }
	for k := 0; k < len(cases); k += together {
		sources := []twinCase{cases[k], cases[(k+16)%len(cases)]}[:together]
		r := locateTwin(b, fields, o, sources...)
		add("~cells", float64(len(r.Region.Cells)))
		add("two", count[len(r.Sources) == 2])
		add("two-possible", count[r.TwoOverOne > possible])
		for _, c := range sources {
			add("held", count[c.isIn(r)])
		}
		if c := cases[k]; together == 2 {
			add("either-held", count[c.isIn(r) || sources[1].isIn(r)])
		} else if add("km", 111.2*math.Hypot((r.BestX-c.lon)*math.Cos(c.lat*math.Pi/180), r.BestY-c.lat)); c.sameModel {
			add("amounts-held", count[r.Total.Holds(100)])
			add("~upper/lower", r.Total.Upper/r.Total.Lower)
		}
	}
	for name, values := range measures {
		if b.ReportMetric(stat.Mean(values, nil), name); name[0] == '~' {
			b.ReportMetric(order.Quantile(values, 0.5), name)
		}
	}
}

// BenchmarkTwin and BenchmarkWind report the accuracy that docs/locate.md gives.
func BenchmarkTwin(b *testing.B) {
	fields, cases := readTwin(b)
	b.Run("one", func(b *testing.B) { reportAccuracy(b, fields, nil, cases, 1) })
	b.Run("two", func(b *testing.B) { reportAccuracy(b, fields, nil, cases, 2) })
}

func BenchmarkWind(b *testing.B) {
	for _, windError := range []float64{0.05, 0.15, 0.3} {
		b.Run(fmt.Sprint(windError), func(b *testing.B) {
			fields, cases := eddyCases(11, 30, 60, windError)
			b.Run("default", func(b *testing.B) { reportAccuracy(b, fields, nil, cases, 1) })
			b.Run("stated", func(b *testing.B) { reportAccuracy(b, fields, &Options{WindError: windError}, cases, 1) })
		})
	}
}
