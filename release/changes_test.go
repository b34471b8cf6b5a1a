package release_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/retrodict/retrodict/dataset"
	"github.com/retrodict/retrodict/release"
)

var midnight = time.Date(2020, 4, 1, 0, 0, 0, 0, time.UTC)

// hourly has one station for each hourly step, which reads it exactly.
func hourly(y ...float64) *release.Case {
	c := direct(y...)
	c.SetTimes(midnight, time.Hour)
	c.Details = dataset.Details{Station: []string{"-A", "B", "C", "D"}[:len(y)], Start: c.Times, End: c.Times}
	return c
}

func TestChangesGoToTheReadingsThatMadeThem(t *testing.T) {
	previous := analyse(t, hourly(10, 20), scripted{X: []float64{10, 20}}).AsPrevious()
	c := hourly(10, 15, 100, 0)
	c.Previous = previous
	changes := analyse(t, c, scripted{X: []float64{11, 15, 100, 0}}).Changes
	if !slices.Equal(changes.New, []int{1, 2, 3}) || changes.Revised != 1 || changes.Removed != 0 || len(changes.Stations) != 2 {
		t.Fatalf("the changes are %+v", changes)
	}
	if first, second := changes.Stations[0], changes.Stations[1]; first.Name != "C" || second.Name != "B" || changes.Readings[1].Expected != 20 {
		t.Errorf("the changes are %+v", changes)
	}
	wantNear(t, "C's part", changes.Stations[0].Effects[0], 100)
	wantNear(t, "B's part", changes.Stations[1].Effects[0], -5)
	wantNear(t, "the rest", changes.Totals[0].Other, 1)
}

func TestAStoredResultServesWithOrWithoutItsFit(t *testing.T) {
	folder := t.TempDir()
	for i, file := range [][2]string{
		{"result.json", `{"format": 1, "totals": [{"name": "total", "estimate": 30, "lower": 25, "upper": null}], "fit": {"readings": 2, "detections": 2},
			"interleaved": false, "times": ["2020-04-01T00:00:00Z", "2020-04-01T01:00:00Z"], "estimate": [10, 20]}`},
		{"fit.csv", "\ufeffrow,station,start,measured\n1,'-A,2020-04-01T00:00:00Z,10\n2,B,2020-04-01T01:00:00Z,20\n"},
	} {
		if err := os.WriteFile(filepath.Join(folder, file[0]), []byte(file[1]), 0o600); err != nil {
			t.Fatal(err)
		}
		c := hourly(10, 20, 5)
		var err error
		if c.Previous, err = release.ReadPrevious(t.Context(), folder); err != nil {
			t.Fatal(err)
		}
		changes := analyse(t, c, scripted{X: c.Y}).Changes
		if !slices.Equal(changes.New, []int{2}) || changes.Inferred != (i == 0) || !changes.Totals[0].Before.Holds(1e9) {
			t.Errorf("with %s, the changes are %+v", file[0], changes)
		}
	}
	if _, err := release.ReadPrevious(t.Context(), filepath.Join(folder, "fit.csv")); err == nil || !strings.Contains(err.Error(), "is not the result.json") {
		t.Errorf("the error is %v", err)
	}
}

func TestAResultOfAnotherProblemIsRefused(t *testing.T) {
	earlier := hourly(1, 2, 3, 4)
	earlier.Unit = "TBq"
	previous := analyse(t, earlier, scripted{X: earlier.Y}).AsPrevious()
	for want, change := range map[string]func(*release.Case){
		"its unit is TBq":      func(c *release.Case) { c.Unit = "kg" },
		"its species":          func(c *release.Case) { c.Species, c.Times = []string{"a", "b"}, c.Times[:2] },
		"its steps":            func(c *release.Case) { c.SetTimes(midnight, 2*time.Hour) },
		"not among these":      func(c *release.Case) { c.SetTimes(midnight.AddDate(1, 0, 0), time.Hour) },
		"not height=2, time=2": func(c *release.Case) { c.Axes, c.Times = axes(t, "height=2,time"), nil },
		"none of its readings": func(c *release.Case) { c.Details.Station = []string{"W", "X", "Y", "Z"} },
	} {
		c := hourly(1, 2, 3, 4)
		c.Previous = previous
		change(c)
		if _, err := release.Analyse(t.Context(), c, nil); err == nil || !strings.Contains(err.Error(), "another problem") || !strings.Contains(err.Error(), want) {
			t.Errorf("the error is %v, which lacks %q", err, want)
		}
	}
}
