package cli_test

import (
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"path/filepath"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
)

// backwardCase saves SRM files of 30 samples, with random fields of 4 hourly steps on 2 × 2 cells,
// and the readings that a release of Xe-135 gives.
func backwardCase(t *testing.T, release func(step, cell int) float64) (runs []string, readings string) {
	random, rate := rand.New(rand.NewPCG(3, 3)), math.Ln2/9.14
	table := "station,species,start,end,value,unit\n"
	for k := range 30 {
		text, value := fmt.Sprintf("50 10 20200401 04 20200401 05 1.0E+3 5 1 1 1.0 1.0 \"S%d\"\n50 10 0 0 0\n", k), 0.0
		for n := 1; n <= 4; n++ {
			for cell := range 4 {
				field := random.Float64() * float64(random.IntN(2))
				text += fmt.Sprintln(50+cell/2, 10+cell%2, n, field, 0)
				value += field / 1e3 * math.Exp(-rate*float64(n)) * release(4-n, cell)
			}
		}
		runs = append(runs, savedAs(t, "field.srm", text))
		table += fmt.Sprintf("S%d,Xe-135,2020-04-01T04:00Z,2020-04-01T05:00Z,%g,Bq/m3\n", k, value)
	}
	return runs, savedAs(t, "readings.csv", table)
}

func TestFromBackwardRunsToTheRelease(t *testing.T) {
	const area = 7.947e9 // of a cell at 50°N, in m²
	for _, c := range []struct {
		flags   string
		release func(step, cell int) float64
		want    []float64
	}{
		{"--source 11,50", func(step, cell int) float64 { return float64(step * (cell % 2) * (1 - cell/2)) }, []float64{0, 1, 2, 3, 0}},
		{"--source A=10,50 --source 11E,51N", func(step, cell int) float64 { return []float64{1, 0, 0, float64(step)}[cell] }, []float64{1, 1, 1, 1, 0, 0, 1, 2, 3, 0}},
		{"--map", func(_, cell int) float64 { return []float64{1, 2, 0, 0}[cell] * area * 3600 }, []float64{1, 2, 0, 0}},
	} {
		runs, readings := backwardCase(t, c.release)
		for _, name := range []string{"matrix.csv", "matrix.npz"} {
			matrix := filepath.Join(t.TempDir(), name)
			commandOutput(t, 0, append(append([]string{"matrix", "--at", readings, "--out", matrix}, strings.Fields(c.flags)...), runs...)...)
			stdout, _ := commandOutput(t, 0, "solve", matrix, readings, "--method", "nnls", "--json")
			var result struct{ Estimate []float64 }
			if err := json.Unmarshal([]byte(stdout), &result); err != nil || len(result.Estimate) != len(c.want) || floats.Distance(result.Estimate, c.want, math.Inf(1)) > 0.01 {
				t.Errorf("%s in %s gives %v (%v), want %v", c.flags, name, result.Estimate, err, c.want)
			}
		}
	}
}

func TestMatrixFlagsThatDoNotFit(t *testing.T) {
	runs, readings := backwardCase(t, func(int, int) float64 { return 1 })
	forward := formatSamples + "cdump"
	for _, c := range []struct {
		status           int
		run, flags, want string
	}{
		{1, runs[0], "", "--source LON,LAT"},
		{1, forward, "--source 10,50", "forward run"},
		{1, runs[0], "--source 10,50 --member 2", "more than 1 run"},
		{1, runs[0], "--source 10,50 --nuclide Xe-136", "Xe-135m"},
		{2, runs[0], "--source 10", "the latitude"},
		{2, runs[0], "--source 10,50 --map", "give one of them"},
		{2, runs[0], "--source 10,50 --height 5", "--height is for forward runs"},
		{2, forward, "--half-life 8", "with its unit"},
		{2, forward, "--decay I-131", "--nuclide"},
		{2, forward, "--cloud I-131=1,I-131=2", "one value"},
		{2, forward, "--grid-kind dose", "needs --grid"},
		{2, forward, "--grid 1 --grid-time 2020-04-02/2020-04-01", "before the start"},
	} {
		if _, stderr := commandOutput(t, c.status, append([]string{"matrix", c.run, "--at", readings}, strings.Fields(c.flags)...)...); !strings.Contains(stderr, c.want) {
			t.Errorf("%q says %q, which lacks %q", c.flags, stderr, c.want)
		}
	}
}

func TestMatrixOfDoseRatesWithAGrid(t *testing.T) {
	run := gridRun{west: 10, width: 2, height: 1, to: 4, value: func(level, hour, i, _ int) float64 { return float64((1 + i) * (1 + level/100*hour)) }}.save(t)
	at := savedAs(t, "at.csv", "lon,lat,start,end,unit\n10,50,2020-04-01T00:00Z,2020-04-01T01:00Z,Sv/s\n")
	// The air is 1 + hour, and the deposit grows by 1 an hour.
	checkSampled(t, []float64{1.05e-14, 3.25e-14, 6.5e-14, 4.35e-14, 8.7e-14}, "", run, "--at", at, "--released", "1", "--cloud", "Cs-137=1e-14", "--ground", "1e-15",
		"--half-life", "30y", "--decay", "done", "--grid", "runs", "--grid-time", "2020-04-01T02:00Z/2020-04-01T04:00Z/1h")
}
