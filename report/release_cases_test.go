package report

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"io"
	"math"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/retrodict/retrodict"
	"github.com/retrodict/retrodict/dataset"
	"github.com/retrodict/retrodict/release"
	"github.com/retrodict/retrodict/release/plume"
)

func byDefault(t testing.TB, c *release.Case) Release {
	t.Helper()
	a, err := release.Analyse(t.Context(), c, nil)
	if err != nil && !errors.Is(err, retrodict.ErrNotConverged) {
		t.Fatal(err)
	}
	return Release{Analysis: a}
}

// direct is a case in which three precise readings see each unknown alone.
func direct(truth []float64, axes ...dataset.Dimension) *release.Case {
	n := len(truth)
	m, y := mat.NewDense(3*n, n, nil), make([]float64, 3*n)
	for i := range y {
		m.Set(i, i%n, 1)
		y[i] = truth[i%n] * (0.99 + 0.01*float64(i/n))
	}
	return &release.Case{Problem: retrodict.Problem{M: m, Y: y, Axes: axes}, Unit: "Bq"}
}

// accidentAt is the simulated accident at an hour of its day.
func accidentAt(t testing.TB, hour int) *release.Case {
	t.Helper()
	accident, err := plume.NewAccident(t.Context(), 1)
	if err != nil {
		t.Fatal(err)
	}
	c := release.DuringAccident(accident, time.Date(2020, 4, 1, hour, 0, 0, 0, time.UTC), 3*time.Hour)
	c.Title, c.Site, c.Author, c.Thresholds = "An exercise", "Plant", "The duty officer", []release.Threshold{{Unit: "nSv/h", Value: 300}}
	return c
}

func shows(t *testing.T, text string, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if pattern, negated := strings.CutPrefix(want, "!"); regexp.MustCompile(pattern).MatchString(text) == negated {
			t.Errorf("the text fails %s", want)
		}
	}
}

func summary(t *testing.T, r Release) string {
	return written(t, func(w io.Writer) error { return r.WriteText(w, Style{}) })
}

func TestHeightsHaveTheirOwnTotals(t *testing.T) {
	heights := dataset.Dimension{Name: dataset.Height, Unit: "m", Bounds: [][2]float64{{0, 500}, {500, 1000}}}
	r := analysed(t, direct([]float64{1e18, 0.1e18, 2e18, 0.2e18, 2.5e18, 0.3e18}, dataset.Dimension{Name: dataset.Time, Size: 3}, heights))
	shows(t, summary(t, r), `2 heights in 3 steps`, `0 to 500 m +5\.\d\d EBq`, `500 to 1000 m +0\.\d+ EBq`, `!e1[78]`)
	shows(t, written(t, r.WriteHTML), "By height", "height, m", "<image")
	var result struct {
		Sums map[string][]struct{ Label string }
	}
	if err := json.Unmarshal([]byte(written(t, r.WriteJSON)), &result); err != nil || len(result.Sums) != 1 || result.Sums["height"][1].Label != "500 to 1000 m" {
		t.Errorf("the sums are %v, with the error %v", result.Sums, err)
	}
	columns := csvColumns(t, written(t, r.WriteEstimateCSV))
	if got := strings.Join(slices.Concat(columns["height_to"], columns["step"]), " "); got != "500 1000 500 1000 500 1000 1 1 2 2 3 3" {
		t.Errorf("the heights and steps are %s", got)
	}
}

func TestAMapHasNoStartAndNoEnd(t *testing.T) {
	c := direct([]float64{1, 2, 3, 4, 5, 6}, dataset.Dimension{Name: dataset.Lat, Values: []float64{52, 51}}, dataset.Dimension{Name: dataset.Lon, Values: []float64{1, 2, 3}})
	c.FirstGuess, c.Regions = []float64{2, 2, 2, 2, 2, 2}, []int{1, 1, 1, 2, 2, 0}
	r := byDefault(t, c)
	shows(t, written(t, r.WriteHTML), "Change from the first guess", `class="shore"`, "Region 2", "!Began", "!Ended", "!over time")
	shows(t, summary(t, r), "2 × 3 cells", "!released", "!step")
	if columns := csvColumns(t, written(t, r.WriteEstimateCSV)); columns["step"] != nil || columns["lat"][3] != "51" || columns["lon"][3] != "1" {
		t.Errorf("the columns are %v", columns)
	}
}

func TestNothingDetectedGivesABound(t *testing.T) {
	c := direct(make([]float64, 4))
	c.Details.Limit, c.Details.Below = slices.Repeat([]float64{2}, len(c.Y)), slices.Repeat([]bool{true}, len(c.Y))
	r := byDefault(t, c)
	shows(t, summary(t, r), `Nothing detected: at most \d`)
	shows(t, written(t, r.WriteHTML), "Nothing was detected", `At most \d`, "!Began")
}

func TestDrawsGiveTheIntervals(t *testing.T) {
	c := direct([]float64{5, 7, 0})
	c.M.(*mat.Dense).SetCol(2, make([]float64, len(c.Y)))
	r := byDefault(t, c)
	_, writers := r.Files()
	file := []byte(written(t, writers["draws.npy"]))
	data := file[bytes.IndexByte(file[10:], '\n')+11:]
	draws := make([]float64, len(data)/8)
	if _, err := binary.Decode(data, binary.NativeEndian, draws); err != nil || len(draws) < 3000 {
		t.Fatal(len(draws), err)
	}
	held := 0.0
	for draw := range slices.Chunk(draws, 3) {
		if !math.IsNaN(draw[2]) {
			t.Fatalf("the unseen step holds %g", draw[2])
		}
		if r.Sum.Holds(floats.Sum(draw[:2])) {
			held += 3 / float64(len(draws))
		}
	}
	if math.Abs(held-r.Level) > 0.02 {
		t.Errorf("the total's interval holds %.2f of the draws", held)
	}
}

func TestAnEmergencyReportsWhatIsNew(t *testing.T) {
	before, c := byDefault(t, accidentAt(t, 9)), accidentAt(t, 10)
	c.Previous = before.AsPrevious()
	r := byDefault(t, c)
	html := written(t, r.WriteHTML)
	shows(t, html, "<h1>An exercise", "Prepared by The duty officer", "may still be going on", "Not known", "45 new readings", "I-131 in air \\(20 readings", "Dose rate \\(160 readings")
	first, _, _ := strings.Cut(html[strings.Index(html, "<body>"):], "</section>")
	shows(t, regexp.MustCompile("<[^>]*>").ReplaceAllString(first, " "), "!"+technicalWords.String())
	var result struct {
		Fits    []struct{ Kind, Unit string }
		Changes struct {
			New    int
			Totals []struct{ Before struct{ Estimate float64 } }
		}
	}
	if err := json.Unmarshal([]byte(written(t, r.WriteJSON)), &result); err != nil || result.Fits[1].Unit != "nSv/h" ||
		result.Changes.New != 45 || result.Changes.Totals[1].Before.Estimate != before.Totals[1].Estimate {
		t.Errorf("got %+v and %v", result, err)
	}
}

func TestAnyAxesAreReported(t *testing.T) {
	for _, spec := range []string{
		"site=3,time=4", "site=12", "height=12", "species=2,site=2,height=3", "time=2,y=2,x=3", "lat=1,lon=12", "lon=3,lat=4",
		"species=2,height=2,lat=3,lon=1", "time=1,height=12", "site=1,height=1,time=12",
	} {
		axes, err := dataset.ParseAxes(strings.Split(spec, ","))
		if err != nil {
			t.Fatal(err)
		}
		for _, guessed := range []bool{false, true} {
			c := direct([]float64{0, 1, 2, 3, 4, 5, 0, 0, 8, 9, 10, 11}, axes...)
			c.M.(*mat.Dense).SetCol(7, make([]float64, len(c.Y)))
			if guessed {
				c.FirstGuess, c.Truth, c.Regions = slices.Repeat([]float64{0, 1, 5}, 4), slices.Repeat([]float64{4}, 12), slices.Repeat([]int{0, 1, 1, 4}, 3)
			}
			r := analysed(t, c)
			text := summary(t, r)
			for _, write := range []func(io.Writer) error{r.WriteHTML, r.WriteJSON, r.WriteEstimateCSV} {
				text += written(t, write)
			}
			if fault := regexp.MustCompile(`.{0,40}(\bNaN\b|\bInf\b|%!).{0,40}`).FindString(regexp.MustCompile(`base64,[^"]*`).ReplaceAllString(text, "")); fault != "" {
				t.Errorf("%s: %s", spec, fault)
			}
		}
	}
}

func TestAPartlyUnseenSumSaysSo(t *testing.T) {
	c := direct([]float64{5, 6, 7, 0}, dataset.Dimension{Name: dataset.Site, Size: 2}, dataset.Dimension{Name: dataset.Time})
	c.M.(*mat.Dense).SetCol(3, make([]float64, len(c.Y)))
	r := byDefault(t, c)
	shows(t, summary(t, r), `site 2 .*\(50% unseen\)`, `!site 1 .*unseen`)
	shows(t, written(t, r.WriteJSON), `"unseen_share": 0.5`)
}
