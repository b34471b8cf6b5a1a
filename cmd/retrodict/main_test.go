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

// inExamples returns a function that runs a program in a copy of the examples, and returns its standard output.
func inExamples(t *testing.T) func(program string, args ...string) string {
	folder := filepath.Join(t.TempDir(), "examples")
	if err := os.CopyFS(folder, os.DirFS("../../examples")); err != nil {
		t.Fatal(err)
	}
	return func(program string, args ...string) string {
		t.Helper()
		var stderr strings.Builder
		cmd := exec.CommandContext(t.Context(), program, args...)
		cmd.Dir, cmd.Stderr = folder, &stderr
		stdout, err := cmd.Output()
		if err != nil {
			t.Fatalf("%s: %v\n%s", cmd, err, &stderr)
		}
		return string(stdout)
	}
}

func TestTutorial(t *testing.T) {
	tutorial, err := os.ReadFile("../../docs/tutorial.md")
	if err != nil {
		t.Fatal(err)
	}
	run := inExamples(t)
	commands := regexp.MustCompile(`(?m)^retrodict (.+)$`).FindAllStringSubmatch(string(tutorial), -1)
	if len(commands) < 5 {
		t.Fatalf("the tutorial has only %d commands", len(commands))
	}
	for _, command := range commands {
		if run("retrodict", strings.Fields(command[1])...) == "" {
			t.Errorf("%s printed nothing", command[0])
		}
	}
}

func TestTutorialTellsTheTruth(t *testing.T) {
	run := inExamples(t)
	var result struct {
		Totals   []struct{ Lower, Upper, Truth float64 }
		Warnings []struct{ Code string }
	}
	if err := json.Unmarshal([]byte(run("retrodict", "solve", "problem.toml", "--truth", "truth.csv", "--json")), &result); err != nil {
		t.Fatal(err)
	}
	for _, total := range result.Totals {
		if !(total.Lower < total.Truth && total.Truth < total.Upper) {
			t.Errorf("the tutorial says that the intervals hold the truth: %+v", total)
		}
	}
	for _, code := range []string{"unseen_steps", "faulty_readings"} {
		if !strings.Contains(fmt.Sprint(result.Warnings), code) {
			t.Errorf("the tutorial explains %s, but the warnings are %v", code, result.Warnings)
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
