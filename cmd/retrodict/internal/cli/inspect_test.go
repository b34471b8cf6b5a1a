package cli_test

import (
	"encoding/json"
	"strings"
	"testing"
)

func TestInspectShowsWhatAFileHolds(t *testing.T) {
	table := savedAs(t, "table.csv", "station;start;Cs-137 2020-04-01;Cs-137 2020-04-02;value\n\x1b[2J;2020-04-03;1;2;<0,5\nB;2020-04-04;3;6;\n")
	for spec, lines := range map[string][]string{
		formatSamples + "v7.mat":    {"M 3 × 4 float64 0 120 13.4167 4 zero", "S 3 × 4 sparse float64 0 120 13.4167 4 zero", "station 3 text Wien, Zürich, A", "complex 3 × 4 other the variable is complex"},
		formatSamples + "v7.mat:y":  {"y 3 × 1 float64 0.5 2 1.25 1 missing"},
		formatSamples + "plain.npy": {"npy, 224 bytes", "- 3 × 4 float64"},
		formatSamples + "cdump":     {"longitude 3 cells of 1°, centred from 15 to 17", "release C137 from 2020-04-01T00:30Z"},
		table:                       {"matrix 2 × 2 float64 1 6 3", "times 2020-04-03T00:00Z to 2020-04-04T00:00Z", "below limit 1 of 2"},
	} {
		stdout, _ := commandOutput(t, 0, "inspect", spec)
		for _, line := range lines {
			if !strings.Contains(strings.Join(strings.Fields(stdout), " "), line) || strings.Contains(stdout, "\x1b") {
				t.Errorf("%s lacks %q, or passes on an escape code:\n%q", spec, line, stdout)
			}
		}
		if stdout, _ := commandOutput(t, 0, "inspect", spec, "--json"); !json.Valid([]byte(stdout)) {
			t.Errorf("%s gives no JSON: %s", spec, stdout)
		}
	}
	commandOutput(t, 1, "inspect", formatSamples+"v7.mat:absent")
}
