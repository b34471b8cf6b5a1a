package locate

import (
	"encoding/csv"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"testing"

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

// readTwin adds 10% of noise, and keeps the cases with four detections or more.
func readTwin(b *testing.B) (fields *transport.Fields, cases []twinCase) {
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
			c, column, detections := twinCase{lon: number(source[1]), lat: number(source[2]), sameModel: model == "flexpart"}, slices.Index(samples[0], model+"_"+source[0]), 0
			for _, row := range samples[1:] {
				if c.values = append(c.values, number(row[column])*math.Exp(0.1*rng.NormFloat64())); c.values[len(c.values)-1] >= twinLimit {
					detections++
				}
			}
			if detections >= 4 {
				cases = append(cases, c)
			}
		}
	}
	return fields, cases
}

func locateTwin(b *testing.B, fields *transport.Fields, cases ...twinCase) *Result {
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
	result, err := Locate(b.Context(), fields, nil)
	if err != nil {
		b.Fatal(err)
	}
	return result
}

func (c twinCase) isIn(r *Result) bool {
	cell, _ := r.Find(c.lon, c.lat)
	return slices.Contains(r.Region.Cells, cell)
}

// BenchmarkTwin reports the accuracy that docs/locate.md gives: means, and medians under the names with a tilde.
func BenchmarkTwin(b *testing.B) {
	fields, cases := readTwin(b)
	report := func(b *testing.B, measures map[string][]float64) {
		for name, values := range measures {
			sum := 0.0
			for _, v := range values {
				sum += v
			}
			if b.ReportMetric(sum/float64(len(values)), name); name[0] == '~' {
				b.ReportMetric(order.Quantile(values, 0.5), name)
			}
		}
	}
	count := map[bool]float64{true: 1}
	b.Run("one", func(b *testing.B) {
		measures := map[string][]float64{}
		add := func(name string, v float64) { measures[name] = append(measures[name], v) }
		for _, c := range cases {
			r := locateTwin(b, fields, c)
			add("km", 111.2*math.Hypot((r.BestX-c.lon)*math.Cos(c.lat*math.Pi/180), r.BestY-c.lat))
			add("held", count[c.isIn(r)])
			add("~cells", float64(len(r.Region.Cells)))
			if add("two", count[len(r.Sources) == 2]); c.sameModel {
				add("amounts-held", count[r.Total.Holds(100)])
				add("~upper/lower", r.Total.Upper/r.Total.Lower)
			}
		}
		report(b, measures)
	})
	b.Run("two", func(b *testing.B) {
		measures := map[string][]float64{}
		for k := 0; k < len(cases); k += 3 {
			first, second := cases[k], cases[(k+16)%len(cases)]
			r := locateTwin(b, fields, first, second)
			measures["two"] = append(measures["two"], count[len(r.Sources) == 2])
			measures["two-possible"] = append(measures["two-possible"], count[r.TwoOverOne > possible])
			measures["held"] = append(measures["held"], count[first.isIn(r)], count[second.isIn(r)])
		}
		report(b, measures)
	})
}
