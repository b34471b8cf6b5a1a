// Simulate writes the example case into the current folder: matrix.csv, measurements.csv and truth.csv.
package main

//go:generate go run -C .. ./simulate

import (
	"bytes"
	"context"
	"encoding/csv"
	"log"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"time"

	"github.com/retrodict/retrodict/internal/cell"
	"github.com/retrodict/retrodict/release"
	"github.com/retrodict/retrodict/release/plume"
)

// experiment is a release in two bursts. The readings end before its last steps could arrive.
func experiment() plume.Experiment {
	rng := rand.New(rand.NewPCG(1, 0))
	e := plume.Paper(1)
	e.Nuclides, e.Ratios = e.Nuclides[:2], e.Ratios[:1]
	e.Stations, e.Steps, e.Samples = plume.RandomStations(rng, 30, 50, 130), 14, 14
	e.Truth = []float64{0, 0, 40, 60, 60, 20, 0, 0, 30, 30, 0, 0, 0, 0}
	for _, caesium := range e.Truth[:e.Steps] {
		e.Truth = append(e.Truth, 6*caesium)
	}
	e.Noise, e.Faults = 0.5, 1
	return e
}

func main() {
	c, err := release.Simulate(context.Background(), experiment())
	if err != nil {
		log.Fatal(err)
	}
	matrix := [][]string{{"station", "start", "end"}}
	truth := [][]string{{"species", "start", "value"}}
	for j, value := range c.Truth {
		species, start := c.Species[j/len(c.Times)], cell.Stamp(c.Times[j%len(c.Times)])
		matrix[0] = append(matrix[0], species+" "+start)
		truth = append(truth, []string{species, start, number(value, 4)})
	}
	measurements := [][]string{{"station", "lon", "lat", "start", "end", "value"}}
	d := c.Details
	for i, value := range c.Y {
		row := []string{d.Station[i], cell.Stamp(d.Start[i]), cell.Stamp(d.End[i])}
		for j := range c.Truth {
			row = append(row, number(c.M.At(i, j), 3))
		}
		matrix = append(matrix, row)
		measurements = append(measurements, []string{
			d.Station[i], number(d.Lon[i], 5), number(d.Lat[i], 5), cell.Stamp(d.Start[i]), cell.Stamp(d.End[i]), reading(value),
		})
	}
	// One station misses an hour, as real ones do.
	outage := slices.IndexFunc(d.Start, c.Times[0].Add(5*time.Hour).Equal)
	measurements[1+outage][5] = ""
	for name, records := range map[string][][]string{"matrix.csv": matrix, "measurements.csv": measurements, "truth.csv": truth} {
		var text bytes.Buffer
		if err := csv.NewWriter(&text).WriteAll(records); err != nil {
			log.Fatal(err)
		}
		if err := os.WriteFile(name, text.Bytes(), 0o666); err != nil {
			log.Fatal(err)
		}
	}
}

func number(v float64, digits int) string { return strconv.FormatFloat(v, 'g', digits, 64) }

// reading writes a dose rate as a laboratory would, with a detection limit.
func reading(v float64) string {
	const limit = 2
	if v < limit {
		return "<" + number(limit, 3)
	}
	return number(v, 3)
}
