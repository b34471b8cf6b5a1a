package release_test

import (
	"context"
	"crypto/sha256"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"gonum.org/v1/gonum/mat"

	"github.com/retrodict/retrodict/dataset"
	"github.com/retrodict/retrodict/linop"
	"github.com/retrodict/retrodict/release"
)

const labelledMatrix = `station,lon,lat,start,end,Cs-137 2020-04-01T00:00Z,Cs-137 2020-04-01T03:00Z,I-131 2020-04-01T00:00Z,I-131 2020-04-01T03:00Z
0306,15,50,2020-04-01T06:00Z,2020-04-01T09:00Z,1,2,3,4
0306,15,50,2020-04-01T09:00Z,2020-04-01T12:00Z,5,6,7,8
Zürich,8,47,2020-04-01T06:00Z,2020-04-01T09:00Z,9,10,11,12
`

// loadTexts loads a case whose Files hold the files' contents in place of their paths.
func loadTexts(t *testing.T, files release.Files) (*release.Case, error) {
	t.Helper()
	folder := t.TempDir()
	files.Ensemble = slices.Clone(files.Ensemble)
	texts := map[string]*string{"M.csv": &files.Matrix, "y.csv": &files.Measurements, "guess.csv": &files.FirstGuess, "truth.csv": &files.Truth, "regions.csv": &files.Regions}
	for i := range files.Ensemble {
		texts[fmt.Sprintf("member%d.csv", i)] = &files.Ensemble[i]
	}
	for name, text := range texts {
		if *text != "" {
			if err := os.WriteFile(filepath.Join(folder, name), []byte(*text), 0o600); err != nil {
				t.Fatal(err)
			}
			*text = filepath.Join(folder, name)
		}
	}
	files.Digest = true
	return release.Load(t.Context(), files)
}

func checkLoaded(t *testing.T, files release.Files, entries, y []float64, codes ...string) *release.Case {
	t.Helper()
	c, err := loadTexts(t, files)
	if err != nil {
		t.Fatal(err)
	}
	var noted []string
	for _, note := range c.Notes {
		noted = append(noted, note.Code)
	}
	if !mat.Equal(c.M, mat.NewDense(len(y), len(entries)/len(y), entries)) || !slices.Equal(c.Y, y) || !slices.Equal(noted, codes) {
		t.Fatalf("M is %v and y is %v, with the notes %v", mat.Formatted(c.M), c.Y, c.Notes)
	}
	return c
}

func TestRowsMatchByLabel(t *testing.T) {
	table := "site;from;value\nZU\u0308RICH;01.04.2020 06:00;30\nOslo;01.04.2020 06:00;1\n306;01.04.2020 09:00;20\nBrno;01.04.2020 06:00;\n"
	lines := strings.SplitAfter(labelledMatrix, "\n")
	c := checkLoaded(t, release.Files{Matrix: labelledMatrix, Measurements: table, Ensemble: []string{lines[0] + lines[3] + lines[2], "0,0,0,0\n5,6,7,8\n9,10,11,12"}},
		[]float64{9, 10, 11, 12, 5, 6, 7, 8}, []float64{30, 20}, "unmatched_readings", "unmatched_rows", "missing_readings")
	if !slices.Equal(c.Rows, []int{1, 3}) || !slices.Equal(c.Details.Lon, []float64{8, 15}) || !mat.Equal(c.Ensemble[0], c.M) || !mat.Equal(c.Ensemble[1], c.M) {
		t.Errorf("rows %v, details %v, ensemble %v", c.Rows, c.Details, c.Ensemble)
	}
	if !strings.Contains(c.Notes[0].Message, "Oslo at 2020-04-01T06:00Z (line 3)") {
		t.Errorf("the note is %q", c.Notes[0].Message)
	}
	if !slices.Equal(c.Species, []string{"Cs-137", "I-131"}) || c.Interleaved || c.Step != 3*time.Hour || c.Times[1].Hour() != 3 {
		t.Errorf("species %v, times %v, step %v", c.Species, c.Times, c.Step)
	}
	inputs, err := c.Inputs()
	if err != nil || len(inputs) != 4 || inputs[1].Role != "measurements" || inputs[1].SHA256 != fmt.Sprintf("%x", sha256.Sum256([]byte(table))) {
		t.Errorf("the inputs are %v, %v", inputs, err)
	}
}

func TestColumnsInTurnOrOutOfOrder(t *testing.T) {
	c := checkLoaded(t, release.Files{Matrix: "a 2020-04-01,b 2020-04-01,a 2020-04-02,b 2020-04-02/2020-04-05,value\n1,2,3,4,5\n"}, []float64{1, 2, 3, 4}, []float64{5})
	if !c.Interleaved || c.Step != 72*time.Hour {
		t.Errorf("interleaved %v, step %v", c.Interleaved, c.Step)
	}
	c = checkLoaded(t, release.Files{Matrix: "a 2020-04-02,b 2020-04-01,a 2020-04-01,b 2020-04-02,value\n2,3,1,4,5\n", Truth: "20\n30\n10\n40\n", Ensemble: []string{"2,3,1,4"}},
		[]float64{1, 2, 3, 4}, []float64{5}, "columns_sorted")
	if !slices.Equal(c.Truth, []float64{10, 20, 30, 40}) || !mat.Equal(c.Ensemble[0], c.M) {
		t.Errorf("truth %v, ensemble %v", c.Truth, c.Ensemble)
	}
}

func TestOneTableIsAWholeProblem(t *testing.T) {
	checkLoaded(t, release.Files{Matrix: "1 2 7\n3 4 8\n"}, []float64{1, 2, 3, 4}, []float64{7, 8}, "last_column")
	c := checkLoaded(t, release.Files{Matrix: "30584.708,30584.750,\n1,2,7\n3,4,8\n"}, []float64{1, 2, 3, 4}, []float64{7, 8})
	if !c.Times[0].Equal(time.Date(1983, 9, 25, 17, 0, 0, 0, time.UTC)) || c.Step != time.Hour {
		t.Errorf("times %v, step %v", c.Times, c.Step)
	}
}

func TestMissingReadingsLeaveTheirRowsOut(t *testing.T) {
	for _, y := range []string{"7\nNaN\n8\n", "7\n\n8\n", "value\n7\n\"\"\n8\n", "station,value\nA,7\nB,\nC,8\n"} {
		c := checkLoaded(t, release.Files{Matrix: "1,2\nNaN,0\n3,4\n", Measurements: y}, []float64{1, 2, 3, 4}, []float64{7, 8}, "missing_readings")
		if !slices.Equal(c.Rows, []int{1, 3}) {
			t.Errorf("%q keeps the rows %v", y, c.Rows)
		}
	}
	c := checkLoaded(t, release.Files{Matrix: "%%MatrixMarket matrix coordinate real general\n3 2 2\n2 1 5\n3 2 4\n", Measurements: "7\nNaN\n8\n"},
		[]float64{0, 0, 0, 4}, []float64{7, 8}, "missing_readings")
	if _, sparse := c.M.(*linop.Sparse); !sparse {
		t.Errorf("the matrix became a %T", c.M)
	}
}

func TestALargeMatrixIsNotCopiedToLeaveRowsOut(t *testing.T) {
	const rows, cols = 9000, 1000
	matrix, y := &dataset.Array{Shape: []int{rows, cols}, Data: make([]float64, rows*cols)}, make([]float64, rows)
	for i := range rows {
		matrix.Data[i*cols+i%cols] = float64(i)
	}
	y[2] = math.NaN()
	c, err := release.Assemble(release.Parts{Matrix: release.Part{Array: matrix}, Measurements: &dataset.Measurements{Value: y}})
	if err != nil {
		t.Fatal(err)
	}
	view := linop.AsMatrix(c.M)
	across, after := view.RowBlock(make([]float64, 2*cols), 1, 3), view.RowBlock(make([]float64, 2*cols), 2, 4)
	if across[1] != 1 || across[cols+3] != 3 || &after[0] != &matrix.Data[3*cols] || c.M.At(2, 3) != 3 || linop.AdjointError(view, 1) > 1e-14 {
		t.Error("the view has the wrong rows, or is a copy")
	}
}

func TestProfilesInEveryLayout(t *testing.T) {
	for _, truth := range []string{"1\n2\n3\n4\n", "1,2,3,4", "I-131,Cs-137\n3,1\n4,2\n", "start,Cs-137,I-131\n2020-04-01 03:00,2,4\n2020-04-01 00:00,1,3\n",
		"species,start,estimate,lower\nI-131,2020-04-01T03:00Z,4,0\nI-131,2020-04-01T00:00Z,3,0\nCs-137,2020-04-01T00:00Z,1,0\nCs-137,2020-04-01T03:00Z,2,0\n"} {
		c, err := loadTexts(t, release.Files{Matrix: labelledMatrix, Measurements: "1\n2\n3\n", Truth: truth, FirstGuess: truth})
		if want := []float64{1, 2, 3, 4}; err != nil || !slices.Equal(c.Truth, want) || !slices.Equal(c.FirstGuess, want) {
			t.Errorf("%q gives %v, %v", truth, c, err)
		}
	}
}

func TestPartsThatDoNotFit(t *testing.T) {
	const three = "1\n2\n3\n"
	for want, files := range map[string]release.Files{
		"name the matrix first":          {Matrix: three, Measurements: "1,2,3\n4,5,6\n"},
		"looks transposed":               {Matrix: "1,2,3\n4,5,6\n", Measurements: three},
		"3 readings on lines 1 to 3":     {Matrix: "1,2\n4,5\n", Measurements: three},
		"M.csv: line 2, column 2":        {Matrix: "1,2\n4,inf\n5,6\n", Measurements: three},
		"all readings are missing":       {Matrix: "1,2\n", Measurements: "NaN\n"},
		"no column of readings":          {Matrix: labelledMatrix},
		"check the stations' names":      {Matrix: labelledMatrix, Measurements: "station,start,value\nOslo,2020-04-01,1\n"},
		"line 2 and line 3 differ":       {Matrix: labelledMatrix, Measurements: "station,value\n306,1\n"},
		"labelled with the species":      {Matrix: labelledMatrix, Measurements: three, Species: []string{"Xe-133"}},
		"repeats a step":                 {Matrix: "2020-04-01,2020-04-01,value\n1,2,3\n"},
		`"factor" has no time`:           {Matrix: "factor,2020-04-01,value\n1,2,3\n"},
		"guess.csv: it has 3 values":     {Matrix: labelledMatrix, Measurements: three, FirstGuess: three},
		"truth.csv: it is unclear":       {Matrix: labelledMatrix, Measurements: three, Truth: "1 2\n3 4\n"},
		"member0.csv is 3 × 1":           {Matrix: labelledMatrix, Measurements: three, Ensemble: []string{three}},
		"cannot be cut into equal block": {Matrix: "1,2,3,value\n1,2,3,4\n", Species: []string{"a", "b"}},
	} {
		if _, err := loadTexts(t, files); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("the error is %v, which lacks %q", err, want)
		}
	}
}

func ExampleLoad() {
	c, err := release.Load(context.Background(), release.Files{Matrix: "../format/testdata/problem.npz"})
	if err != nil {
		panic(err)
	}
	fmt.Println(c.Y, c.Details.Station, c.Notes[0].Code)
	// Output: [0.5 2] [Wien A] missing_readings
}

func ExampleSample() {
	start := time.Date(2020, 4, 1, 1, 0, 0, 0, time.UTC)
	at := &dataset.Measurements{Details: dataset.Details{
		Lon: []float64{17}, Lat: []float64{51}, Start: []time.Time{start}, End: []time.Time{start.Add(time.Hour)},
	}}
	matrix, _, err := release.Sample(context.Background(), []string{"../format/testdata/cdump"}, at, release.Sampling{Released: 2})
	if err != nil {
		panic(err)
	}
	fmt.Println(matrix.Columns, matrix.Data)
	// Output: [C137 2020-04-01T00:30Z] [3.5]
}

func TestNoDigestUnlessAsked(t *testing.T) {
	c, err := release.Load(t.Context(), release.Files{Matrix: "../format/testdata/problem.npz"})
	if err != nil {
		t.Fatal(err)
	}
	if inputs, err := c.Inputs(); err != nil || len(inputs) != 2 || inputs[0].Name != "M" || inputs[0].SHA256 != "" {
		t.Errorf("the inputs are %v, %v", inputs, err)
	}
}
