package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

func TestMain(m *testing.M) {
	// Under the race detector, each run of the command would otherwise sleep for a second as it ends.
	os.Setenv("GORACE", os.Getenv("GORACE")+" atexit_sleep_ms=0")
	testscript.Main(m, map[string]func(){"retrodict": main})
}

func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir:  "testdata",
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"status": status, "json": jsonValue},
	})
}

// status runs "status N ARGUMENT...": retrodict must end with status N, and show no stack trace.
func status(ts *testscript.TestScript, _ bool, args []string) {
	got := 0
	err := ts.Exec("retrodict", args[1:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		got, err = exit.ExitCode(), nil
	}
	ts.Check(err)
	if strconv.Itoa(got) != args[0] {
		ts.Fatalf("the exit status is %d, want %s", got, args[0])
	}
	if stderr := ts.ReadFile("stderr"); strings.Contains(stderr, "goroutine ") || strings.Contains(stderr, "internal error") {
		ts.Fatalf("the command crashed")
	}
}

// jsonValue runs "json FILE PATH WANT [TOLERANCE]": the value at a path such as totals.0.estimate must be WANT.
func jsonValue(ts *testscript.TestScript, _ bool, args []string) {
	var value any
	ts.Check(json.Unmarshal([]byte(ts.ReadFile(args[0])), &value))
	for key := range strings.SplitSeq(args[1], ".") {
		if i, err := strconv.Atoi(key); err == nil {
			value = value.([]any)[i]
		} else if inner, ok := value.(map[string]any)[key]; ok {
			value = inner
		} else {
			ts.Fatalf("there is no key %s", key)
		}
	}
	matches := fmt.Sprint(value) == args[2] || value == nil && args[2] == "null"
	if number, ok := value.(float64); ok && len(args) == 4 {
		want, _ := strconv.ParseFloat(args[2], 64)
		tolerance, _ := strconv.ParseFloat(args[3], 64)
		matches = math.Abs(number-want) <= tolerance
	}
	if !matches {
		ts.Fatalf("%s is %v, want %s", args[1], value, args[2])
	}
}

// inFolder returns a function that runs a program there, and returns its standard output.
func inFolder(t *testing.T, folder *string) func(program string, args ...string) string {
	return func(program string, args ...string) string {
		t.Helper()
		var stderr strings.Builder
		cmd := exec.CommandContext(t.Context(), program, args...)
		cmd.Dir, cmd.Stderr = *folder, &stderr
		stdout, err := cmd.Output()
		if err != nil {
			t.Fatalf("%s: %v\n%s", cmd, err, &stderr)
		}
		return string(stdout)
	}
}

// inExamples is inFolder in a copy of the examples.
func inExamples(t *testing.T) func(program string, args ...string) string {
	folder := filepath.Join(t.TempDir(), "examples")
	if err := os.CopyFS(folder, os.DirFS("../../examples")); err != nil {
		t.Fatal(err)
	}
	return inFolder(t, &folder)
}

type savedResult struct {
	Totals []struct {
		Lower, Upper, Truth float64
		Ongoing             bool
	}
	Forecast     []struct{ Seen bool }
	NextStations []struct{ Station string } `json:"next_stations"`
	Changes      *struct{ New int }
}

func TestTutorial(t *testing.T) {
	tutorial, err := os.ReadFile("../../docs/tutorial.md")
	if err != nil {
		t.Fatal(err)
	}
	folder := t.TempDir()
	run := inFolder(t, &folder)
	read := func(name string) []byte {
		content, err := os.ReadFile(filepath.Join(folder, name))
		if err != nil {
			t.Fatal(err)
		}
		return content
	}
	for _, command := range regexp.MustCompile(`(?m)^(retrodict|cd|cp) .+$`).FindAllString(string(tutorial), -1) {
		switch words := strings.Fields(command); words[0] {
		case "cd":
			folder = filepath.Join(folder, words[1])
		case "cp":
			if err := os.WriteFile(filepath.Join(folder, words[2]), read(words[1]), 0o600); err != nil {
				t.Fatal(err)
			}
		default:
			if run("retrodict", words[1:]...) == "" {
				t.Errorf("%s printed nothing", command)
			}
		}
	}
	var first, second, last savedResult
	if err := errors.Join(json.Unmarshal(read("at-0900/result.json"), &first), json.Unmarshal(read("at-1200/result.json"), &second), json.Unmarshal(read("at-1700/result.json"), &last)); err != nil {
		t.Fatal(err)
	}
	if !first.Totals[1].Ongoing || len(first.NextStations) == 0 || !slices.ContainsFunc(first.Forecast, func(f struct{ Seen bool }) bool { return !f.Seen }) {
		t.Errorf("at 09:00 the tutorial explains an ongoing release, next stations and forecasts of unseen hours, but has %+v and %v", first.Totals, first.NextStations)
	}
	if second.Changes == nil || second.Changes.New != 135 {
		t.Errorf("at 12:00 the changes are %+v", second.Changes)
	}
	for _, total := range last.Totals {
		if !(total.Lower < total.Truth && total.Truth < total.Upper) {
			t.Errorf("the tutorial says that the intervals hold the truth: %+v", total)
		}
	}
}

func TestDemosOfHeightsAndMapsComeNearTheirTruth(t *testing.T) {
	for demo, part := range map[string]string{"ash": "height", "flux": "region"} {
		var result struct {
			Sums map[string][]struct{ Estimate, Lower, Upper, Truth float64 }
		}
		// Of the 90% intervals of two cases, a sixth may miss.
		var missed []float64
		for _, seed := range []string{"1", "2"} {
			if err := json.Unmarshal([]byte(inFolder(t, new(t.TempDir()))("retrodict", "demo", demo, "--json", "--seed", seed, "--out", demo)), &result); err != nil || len(result.Sums[part]) < 2 {
				t.Fatalf("%s has the sums %v, and the error %v", demo, result.Sums, err)
			}
			for _, sum := range result.Sums[part] {
				if factor := sum.Estimate / sum.Truth; !(factor > 0.6 && factor < 1/0.6 || sum.Lower <= sum.Truth && sum.Truth <= sum.Upper) {
					missed = append(missed, sum.Truth/min(max(sum.Truth, sum.Lower), sum.Upper))
				}
			}
		}
		if 3*len(missed) > len(result.Sums[part]) || slices.ContainsFunc(missed, func(factor float64) bool { return factor > 1.5 || factor < 1/1.5 }) {
			t.Errorf("%s: the truths of some sums by %s are %g times the ends of their intervals", demo, part, missed)
		}
	}
}

func TestRecipes(t *testing.T) {
	for program, test := range map[string]struct {
		args []string
		want string
	}{
		"python3":    {[]string{"solve.py"}, `^Cs-137: \d+ TBq \(\d+ to \d+\)\s+I-131: `},
		"octave-cli": {[]string{"--eval", `r = retrodict_solve([1 0; 0 1; 1 1], [1; 2; 3], '--method nnls'); printf('%.3f ', r.estimate)`}, `^1.000 2.000 $`},
	} {
		t.Run(program, func(t *testing.T) {
			if _, err := exec.LookPath(program); err != nil {
				t.Skip(program, "is not on the PATH")
			}
			if got := inExamples(t)(program, test.args...); !regexp.MustCompile(test.want).MatchString(got) {
				t.Errorf("it printed %q", got)
			}
		})
	}
}
