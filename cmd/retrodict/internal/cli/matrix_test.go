package cli_test

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"gonum.org/v1/gonum/floats"

	"github.com/retrodict/retrodict/cmd/retrodict/internal/cli"
	"github.com/retrodict/retrodict/format/netcdf"
)

const formatSamples = "../../../../format/testdata/"

// gridRun describes a cdump file with cells of one degree from 50°N, deposition, two layers, and periods of one hour.
type gridRun struct {
	west, width, height int
	// The release and the output begin at this hour of 1 April 2020, and the output ends at that one.
	from, to int
	packed   bool
	value    func(level, hour, i, j int) float64
}

func hourOfApril(hour float64) time.Time {
	return time.Date(2020, 4, 1, 0, 0, 0, 0, time.UTC).Add(time.Duration(hour * float64(time.Hour)))
}

func (g gridRun) save(t *testing.T) string {
	var file []byte
	record := func(parts ...any) {
		var content []byte
		for _, part := range parts {
			content, _ = binary.Append(content, binary.BigEndian, part)
		}
		length := binary.BigEndian.AppendUint32(nil, uint32(len(content)))
		file = append(file, slices.Concat(length, content, length)...)
	}
	date := func(hour int) []int32 { return []int32{20, 4, int32(1 + hour/24), int32(hour % 24)} }
	levels := []int32{0, 100, 500}
	record([]byte("TEST"), date(0), []int32{0, 1, map[bool]int32{true: 1}[g.packed]})
	record(date(g.from), []float32{50, 15, 10}, int32(0))
	record([]int32{int32(g.height), int32(g.width)}, []float32{1, 1, 50, float32(g.west)})
	record(int32(len(levels)), levels)
	record(int32(1), []byte("C137"))
	for hour := g.from; hour < g.to; hour++ {
		record(date(hour), []int32{0, 0})
		record(date(hour+1), []int32{0, 0})
		for _, level := range levels {
			var whole []float32
			var listed []uint32
			for cell := range g.width * g.height {
				i, j := cell%g.width, cell/g.width
				if whole = append(whole, float32(g.value(int(level), hour, i, j))); whole[cell] != 0 {
					listed = append(listed, uint32((i+1)<<16|(j+1)), math.Float32bits(whole[cell]))
				}
			}
			if g.packed {
				record([]byte("C137"), level, int32(len(listed)/2), listed)
			} else {
				record([]byte("C137"), level, whole)
			}
		}
	}
	return savedAs(t, "cdump", string(file))
}

func savedAs(t *testing.T, name, content string) string {
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// commandOutput runs a command line, which must end with the given status.
func commandOutput(t *testing.T, status int, args ...string) (stdout, stderr string) {
	t.Helper()
	var out, errs bytes.Buffer
	if got := cli.Run(t.Context(), args, &out, &errs); got != status {
		t.Fatalf("%v ends with status %d: %s", args, got, &errs)
	}
	return out.String(), errs.String()
}

// scheduleOf saves a table with one row for each {lon, lat, first hour, last hour}.
func scheduleOf(t *testing.T, samples ...[4]float64) string {
	table := "lon,lat,start,end\n"
	for _, s := range samples {
		table += fmt.Sprintf("%v,%v,%s,%s\n", s[0], s[1], hourOfApril(s[2]).Format(time.RFC3339), hourOfApril(s[3]).Format(time.RFC3339))
	}
	return savedAs(t, "at.csv", table)
}

func checkSampled(t *testing.T, want []float64, codes string, args ...string) (columns []string) {
	t.Helper()
	var result struct {
		Columns  []string
		Rows     []struct{ Values []float64 }
		Warnings []struct{ Code string }
	}
	stdout, _ := commandOutput(t, 0, append([]string{"matrix", "--json"}, args...)...)
	if err := json.Unmarshal([]byte(stdout), &result); err != nil {
		t.Fatal(err)
	}
	var got []float64
	var warned []string
	for _, row := range result.Rows {
		got = append(got, row.Values...)
	}
	for _, warning := range result.Warnings {
		warned = append(warned, warning.Code)
	}
	near := func(a, b float64) bool { return math.Abs(a-b) <= 1e-6*math.Abs(b) }
	if !slices.EqualFunc(got, want, near) || strings.Join(warned, " ") != codes {
		t.Errorf("%v gives %v with the warnings %v, want %v and %q", args, got, warned, want, codes)
	}
	return result.Columns
}

func TestMatrixSamplesPlaceTimeAndLevel(t *testing.T) {
	for _, packed := range []bool{false, true} {
		run := gridRun{west: 179, width: 3, height: 2, from: 1, to: 4, packed: packed,
			value: func(level, hour, i, j int) float64 { return float64(10*level + 100*hour + 10*j + i) }}.save(t)
		at := scheduleOf(t,
			[4]float64{179.4, 50, 1, 2}, [4]float64{-179.2, 50.6, 1, 2}, // either side of the date line
			[4]float64{180, 50, 1.5, 3.5}, [4]float64{180, 50, 0, 2}, [4]float64{180, 50, 3, 3}, // partly in periods; begun before the release; an instant
			[4]float64{180, 50, 2, 5}, [4]float64{180, 50, 3.5, 6}, // partly and mostly after the end
			[4]float64{178.4, 50, 1, 2}, [4]float64{180, 51.6, 1, 2}) // off the grid
		checkSampled(t, []float64{1100, 1112, 1201, 550.5, 1201, (1201 + 2*1301) / 3.}, "partly_outside_runs off_grid outside_runs amount_assumed", run, "--at", at)
		at = scheduleOf(t, [4]float64{179.25, 50.5, 1.5, 3})
		checkSampled(t, []float64{(5110 + 2*5210) / 3. / 4}, "", run, "--at", at, "--released", "4", "--height", "101")
		checkSampled(t, []float64{110/2 + 210}, "", run, "--at", at, "--released", "1", "--deposition")
		checkSampled(t, []float64{(1105.25 + 2*1205.25) / 3}, "", run, "--at", at, "--released", "1", "--interpolate")
	}
	globe := gridRun{west: -180, width: 360, height: 1, to: 1, value: func(_, _, i, _ int) float64 { return float64(i + 1) }}.save(t)
	at := scheduleOf(t, [4]float64{179.75, 50, 0, 1})
	checkSampled(t, []float64{1}, "", globe, "--at", at, "--released", "1")
	checkSampled(t, []float64{.25*360 + .75}, "", globe, "--at", at, "--released", "1", "--interpolate")
}

func TestMatrixFromFLEXPARTWithManyReleases(t *testing.T) {
	if err := netcdf.Available(); err != nil {
		t.Skip(err)
	}
	run, at := formatSamples+"flexpart.nc", scheduleOf(t, [4]float64{-178.4, 51.2, 2, 4})
	columns := checkSampled(t, []float64{2613e-12 / 2, (12613e-12 + 22613e-12) / 4}, "", run, "--at", at, "--height", "200")
	if !slices.Equal(columns, []string{"Cs-137 2020-04-01T00:00Z", "Cs-137 2020-04-01T01:00Z/2020-04-01T03:00Z"}) {
		t.Errorf("the columns are %q", columns)
	}
	checkSampled(t, []float64{2 * (16 - 4) * 1e-12 / 2, 4 * (16 - 4) * 1e-12 / 4}, "", run, "--at", at, "--deposition", "--species", "cs137")
}

// The values were read with NumPy and netCDF4, as the mean over each minute of the sample.
func TestMatrixOnPublicRuns(t *testing.T) {
	folder := os.Getenv("RETRODICT_DATA")
	if folder == "" {
		t.Skip("RETRODICT_DATA is not set")
	}
	for _, c := range []struct {
		file, flag, sample, codes string
		want                      []float64
	}{
		{"cdump.bin", "--height=0", "-67.1658,42.3153,2016-01-08T07:03,2016-01-08T09:50", "", []float64{1.7689332732439243e-14}},
		{"cdump_deposit", "--deposition", "-84.2571,39.9612,1983-09-25T18:12,1983-09-26T00:41", "", []float64{3.949726851715242e-06}},
		{"cdump_deposit", "--height=2", "-83.3403,40.5312,1983-09-26T00:45,1983-09-26T01:30", "", []float64{2.1984895681725902e-08}},
		{"cdump_two_pollutants", "--height=300", "-84.0852,40.0543,1983-09-25T18:57,1983-09-26T01:09", "species_summed", []float64{1.6351869402790598e-13, 1.7167723406069646e-13}},
		{"grid_conc_2007012190000.nc", "--height=0", "1.7576,42.839,2007-01-22T05:42,2007-01-22T06:56", "", []float64{1.7305905271220848e-13}},
		{"flexpart_ifs-hres-eu_1023_20201113120000.nc", "--height=2000", "13.632,52.067,2020-11-15T04:59,2020-11-15T05:35", "", []float64{4.428245545656974e-15}},
	} {
		t.Run(c.file, func(t *testing.T) {
			if strings.HasSuffix(c.file, ".nc") && netcdf.Available() != nil {
				t.Skip(netcdf.Available())
			}
			checkSampled(t, c.want, c.codes, filepath.Join(folder, "formats", c.file), c.flag, "--released=1", "--at", savedAs(t, "at.csv", "lon,lat,start,end\n"+c.sample))
		})
	}
}

func TestMatrixRefusals(t *testing.T) {
	run, at := formatSamples+"cdump", scheduleOf(t, [4]float64{16, 50, 1, 2})
	for want, args := range map[string][]string{
		"both release C137":    {run, run, "--at", at},
		"above the run's":      {run, "--at", at, "--height", "101"},
		"no deposition":        {run, "--at", at, "--deposition"},
		"choose from C137":     {run, "--at", at, "--species", "I-131"},
		"1 are off the grid":   {run, "--at", scheduleOf(t, [4]float64{0, 0, 1, 2})},
		"not a transport run":  {at, "--at", at},
		"need a place and a d": {run, "--at", savedAs(t, "y.csv", "1\n2\n")},
	} {
		if _, stderr := commandOutput(t, 1, append([]string{"matrix"}, args...)...); !strings.Contains(stderr, want) {
			t.Errorf("%v says %q, which lacks %q", args, stderr, want)
		}
	}
	commandOutput(t, 2, "matrix", run)
}

// Six runs of a puff that drifts east, and samples of 90 minutes at twelve stations, computed from the puffs' formula.
func TestFromGriddedRunsToTheRelease(t *testing.T) {
	truth := []float64{0, 40, 100, 70, 0, 20}
	puff := func(age, i, j int) float64 {
		if age < 0 {
			return 0
		}
		x, y, spread := float64(i-age), float64(j)-2, 0.3+0.1*float64(age)
		return 1e-3 * math.Exp(-(x*x+y*y)/(2*spread)) / spread
	}
	args := []string{"matrix", "--released", "2"}
	for _, step := range rand.New(rand.NewPCG(1, 1)).Perm(len(truth)) {
		args = append(args, gridRun{west: 10, width: 8, height: 5, from: step, to: 18, packed: true,
			value: func(level, hour, i, j int) float64 { return 2 * puff(hour-step, i, j) * float64(level) / 100 }}.save(t))
	}
	datem := "simulated\nyear mn dy shr dur lat lon value station\n"
	noise := rand.New(rand.NewPCG(2, 2))
	for station := range 12 {
		i, j := 1+station/2, 1+station%3
		for half := 0; half < 30; half += 3 {
			value := 0.0
			for step, amount := range truth {
				value += amount * (puff(half/2-step, i, j) + puff((half+1)/2-step, i, j) + puff((half+2)/2-step, i, j)) / 3
			}
			datem += fmt.Sprintf("%s 0130 %.2f %.2f %.5g =%d\n", hourOfApril(float64(half)/2).Format("2006 01 02 1504"),
				50.2+float64(j), 9.7+float64(i), value*(1+0.01*noise.NormFloat64()), station)
		}
	}
	samples := savedAs(t, "samples.txt", datem+"2020 04 01 0000 0130 20.00 20.00 0 far\n")
	matrix := filepath.Join(t.TempDir(), "matrix.csv")
	commandOutput(t, 0, append(args, "--at", samples, "--out", matrix)...)
	if text, _ := os.ReadFile(matrix); !bytes.Contains(text, []byte("\n'=0,")) {
		t.Errorf("a station's name would run as a formula in:\n%.200s", text)
	}
	stdout, stderr := commandOutput(t, 0, "solve", matrix, samples, "--json")
	var result struct {
		Estimate []float64
		Totals   []struct{ Name string }
	}
	if err := json.Unmarshal([]byte(stdout), &result); err != nil {
		t.Fatal(err)
	}
	if floats.Distance(result.Estimate, truth, math.Inf(1)) > 3 || result.Totals[0].Name != "C137" || !strings.Contains(stderr, "1 of 121 readings") {
		t.Errorf("the estimate is %v of %v, want %v; the warnings are:\n%s", result.Estimate, result.Totals, truth, stderr)
	}
}
