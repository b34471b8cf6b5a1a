package report

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"io"
	"slices"
	"strconv"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/retrodict/retrodict"
	"github.com/retrodict/retrodict/bayes"
	"github.com/retrodict/retrodict/dataset"
	"github.com/retrodict/retrodict/release"
	"github.com/retrodict/retrodict/release/plume"
)

const markupName = `<script>document.title="ran"</script>`

func analysed(t testing.TB, c *release.Case) Release {
	t.Helper()
	options := release.Options{Method: bayes.LSAPCi{}, Settings: retrodict.Settings{MaxIterations: 50, FixedIterations: true}}
	a, err := release.Analyse(t.Context(), c, &options)
	if err != nil {
		t.Fatal(err)
	}
	return Release{Analysis: a, Provenance: Provenance{Inputs: []dataset.Input{{Role: "matrix", Path: markupName, SHA256: strings.Repeat("0f", 32)}}, ProblemFile: markupName}}
}

// awkward is the paper's experiment with names that look like code, an unseen step and an unexplained detection.
func awkward(t testing.TB) Release {
	t.Helper()
	experiment := plume.Paper(1)
	experiment.Stations = experiment.Stations[:60]
	for i := range experiment.Stations {
		experiment.Stations[i].Name = []string{markupName, "=1+1", "Žďár, \"old\""}[i%3] + strconv.Itoa(i)
	}
	c, err := release.Simulate(t.Context(), experiment)
	if err != nil {
		t.Fatal(err)
	}
	m := c.M.(*mat.Dense)
	for species := range c.Species {
		m.SetCol(c.Unknowns().Series()[species].Index(5), make([]float64, len(c.Y)))
	}
	m.SetRow(0, make([]float64, len(c.Truth)))
	c.Y[0], c.Unit = 100, "<b>TBq"
	return analysed(t, c)
}

func written(t testing.TB, write func(io.Writer) error) string {
	t.Helper()
	var text bytes.Buffer
	if err := write(&text); err != nil {
		t.Fatal(err)
	}
	return text.String()
}

func csvColumns(t *testing.T, text string) map[string][]string {
	t.Helper()
	records, err := csv.NewReader(strings.NewReader(strings.TrimPrefix(text, "\ufeff"))).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	columns := map[string][]string{}
	for _, record := range records[1:] {
		for j, cell := range record {
			columns[records[0][j]] = append(columns[records[0][j]], cell)
		}
	}
	return columns
}

func TestCSVFilesKeepNumbersAndText(t *testing.T) {
	r := awkward(t)
	estimate := csvColumns(t, written(t, r.WriteEstimateCSV))
	for j, cell := range estimate["estimate"] {
		if v, _ := strconv.ParseFloat(cell, 64); v != r.Result.X[j] {
			t.Errorf("estimate %d is %s, want %g", j, cell, r.Result.X[j])
		}
	}
	var last []string
	for _, name := range []string{"species", "step", "end", "upper", "seen"} {
		last = append(last, estimate[name][17])
	}
	if want := []string{"Xe-133", "6", "2020-04-01T12:00:00Z", "", "false"}; !slices.Equal(last, want) {
		t.Errorf("the last step is %q, want %q", last, want)
	}
	text := written(t, r.WriteFitCSV)
	fit := csvColumns(t, text)
	if !strings.HasPrefix(text, "\ufeff") || fit["status"][0] != "unexplained" || fit["station"][12] != "'=1+11" || fit["station"][24] != "Žďár, \"old\"2" {
		t.Errorf("fit.csv begins %q", text[:300])
	}
}

func TestNoCellBecomesAFormula(t *testing.T) {
	for text, want := range map[string]string{"Cs-137": "Cs-137", "@x": "'@x", " +1": " '+1", "a;=1": "a;'=1", "\t-1": "\t'-1"} {
		if got := inert(text); got != want {
			t.Errorf("inert(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestJSONSetsUnseenStepsApart(t *testing.T) {
	var result struct {
		Format      int
		Upper       []*float64
		Totals      []struct{ Unseen []map[string]any }
		Unexplained []struct{ Row int }
	}
	if err := json.Unmarshal([]byte(written(t, awkward(t).WriteJSON)), &result); err != nil {
		t.Fatal(err)
	}
	unseen := result.Totals[0].Unseen[0]
	if result.Format != 1 || result.Upper[4] == nil || result.Upper[5] != nil || result.Unexplained[0].Row != 1 ||
		unseen["first_step"] != 6.0 || unseen["start"] != "2020-04-01T11:00:00Z" {
		t.Errorf("got %+v", result)
	}
}

func TestSmallestCasesAreReported(t *testing.T) {
	for name, problem := range map[string]retrodict.Problem{
		"one number": {M: mat.NewDense(1, 1, []float64{2}), Y: []float64{4}},
		"no signal":  {M: mat.NewDense(2, 2, []float64{1, 2, 3, 4}), Y: []float64{0, 0}},
		"signed":     {M: mat.NewDense(3, 2, []float64{1, 0, 0, 1, 1, 1}), Y: []float64{-1, -2, -3}, AllowNegative: true},
	} {
		r := analysed(t, &release.Case{Problem: problem})
		summary := func(w io.Writer) error { return r.WriteText(w, Style{Width: 10}) }
		for _, write := range []func(io.Writer) error{summary, r.WriteHTML, r.WriteJSON, r.WriteEstimateCSV, r.WriteFitCSV} {
			if text := written(t, write); strings.Contains(text, "NaN") || strings.Contains(text, "%!") {
				t.Errorf("%s: %s", name, text)
			}
		}
	}
}

func BenchmarkRelease(b *testing.B) {
	c, err := release.Simulate(b.Context(), plume.Paper(1))
	if err != nil {
		b.Fatal(err)
	}
	r := analysed(b, c)
	for name, write := range map[string]func(io.Writer) error{"json": r.WriteJSON, "html": r.WriteHTML, "fit": r.WriteFitCSV} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				written(b, write)
			}
		})
	}
}
