package cli

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// compareFiles writes a matrix of one column, readings from three stations, and a truth.
func compareFiles(t *testing.T) (path func(name string) string) {
	folder := t.TempDir()
	for name, text := range map[string]string{
		"M.csv": "1\n1\n1\n1\n1\n1\n", "truth.csv": "2\n", "bare.csv": "1\n2\n9\n1\n2\n9\n",
		"y.csv":        "station,value\na,1\nb,2\n<script>,9\na,1\nb,2\n<script>,9\n",
		"problem.toml": "matrix = \"M.csv\"\nmeasurements = \"y.csv\"\nmethod = \"lasso\"\n",
	} {
		if err := os.WriteFile(filepath.Join(folder, name), []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	return func(name string) string { return filepath.Join(folder, name) }
}

func runForCompare(t *testing.T, wantStatus int, args ...string) (stdout, stderr string) {
	t.Helper()
	var out, errs strings.Builder
	if status := Run(t.Context(), args, &out, &errs); status != wantStatus {
		t.Fatalf("%v: status %d, want %d: %s", args, status, wantStatus, &errs)
	}
	return out.String(), errs.String()
}

type comparedJSON struct {
	Methods []struct {
		Method   string
		Failure  string
		Estimate []float64
	}
	Sweep    struct{ Alphas []float64 }
	LeaveOut struct{ Stations []struct{ Name string } } `json:"leave_out"`
}

func decodeCompared(t *testing.T, text string) (result comparedJSON) {
	t.Helper()
	if err := json.Unmarshal([]byte(text), &result); err != nil {
		t.Fatal(err)
	}
	return result
}

func TestCompareWritesEveryPart(t *testing.T) {
	path := compareFiles(t)
	text, _ := runForCompare(t, 0, "compare", path("M.csv"), path("y.csv"), "--method", "ols,NNLS", "--first-guess", path("truth.csv"),
		"--truth", path("truth.csv"), "--sweep", "--leave-out", "station", "--out", path("out"))
	for _, want := range []string{"held out", "truth", "tikhonov total", "-62.5%"} {
		if !strings.Contains(text, want) {
			t.Errorf("the output lacks %q:\n%s", want, text)
		}
	}
	read := func(name string) string {
		data, err := os.ReadFile(path("out/" + name))
		if err != nil {
			t.Fatal(err)
		}
		return string(data)
	}
	result := decodeCompared(t, read("comparison.json"))
	if len(result.Methods) != 2 || !strings.Contains(result.Methods[1].Failure, "first guess") ||
		len(result.Sweep.Alphas) < 21 || result.LeaveOut.Stations[0].Name != "<script>" {
		t.Errorf("got %+v", result)
	}
	if page := read("report.html"); strings.Contains(page, "<script>") || !strings.Contains(page, "&lt;script&gt;") {
		t.Error("the station's name is not shown as text")
	}
	if table := read("comparison.csv"); !strings.Contains(table, "ols,total,") || strings.Contains(table, "nnls") {
		t.Errorf("comparison.csv:\n%s", table)
	}
}

func TestCompareSetsAProblemFilesMethodBesideTheOthers(t *testing.T) {
	text, _ := runForCompare(t, 0, "compare", compareFiles(t)("problem.toml"), "--json")
	var names []string
	for _, m := range decodeCompared(t, text).Methods {
		names = append(names, m.Method)
	}
	if names[0] != "lasso" || slices.Contains(names[1:], "lasso") || !slices.Contains(names, "ard") {
		t.Errorf("compared %v", names)
	}
}

func TestCompareRefusals(t *testing.T) {
	path := compareFiles(t)
	for _, c := range []struct {
		status      int
		flags, want string
	}{
		{2, "--method lasso,magic", "magic"},
		{2, "--leave-out day", "--leave-out station"},
		{2, "--method ols --alpha 1", "--alpha"},
		{1, "--leave-out station", "station column"},
		{3, "--method ard --max-iter 1", "before converging"},
	} {
		args := append([]string{"compare", path("M.csv"), path("bare.csv")}, strings.Fields(c.flags)...)
		if _, message := runForCompare(t, c.status, args...); !strings.Contains(message, c.want) {
			t.Errorf("%s: %q lacks %q", c.flags, message, c.want)
		}
	}
}

func TestToyAndLectureDemosDrawTheirFigures(t *testing.T) {
	for name, figure := range map[string]string{"toy": "Fig. 3", "lecture": "whole numbers preferred"} {
		folder := t.TempDir()
		text, _ := runForCompare(t, 0, "demo", name, "--json", "--out", folder)
		page, err := os.ReadFile(filepath.Join(folder, "report.html"))
		if err != nil || !json.Valid([]byte(text)) || !strings.Contains(string(page), figure) || strings.Contains(string(page), "NaN\"") {
			t.Errorf("demo %s: %v", name, err)
		}
	}
}
