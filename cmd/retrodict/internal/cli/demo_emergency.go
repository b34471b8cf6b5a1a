package cli

import (
	"context"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/retrodict/retrodict"
	"github.com/retrodict/retrodict/release"
	"github.com/retrodict/retrodict/release/plume"
	"github.com/retrodict/retrodict/report"
)

// The exercise's heading and limit, and the hours of the day whose readings are saved for the tutorial.
const (
	exerciseTitle, exerciseSite = "Exercise: a simulated accident", "An imaginary plant in Jutland"
	exerciseThreshold           = 300
)

var savedHours = []int{9, 12, 17}

// readingsFile names the first table as the problem file does, since the tutorial lets it grow.
func readingsFile(hour int) string {
	if hour == savedHours[0] {
		return "readings.csv"
	}
	return fmt.Sprintf("readings-%02d00.csv", hour)
}

func emergencyDemo() demo {
	files := append(report.ReleaseFiles(), "accident.toml", "matrix.csv", "truth.csv")
	for _, hour := range savedHours {
		files = append(files, readingsFile(hour))
	}
	return demo{"emergency", "an accident, solved and forecast again each hour; the tutorial follows it", files, runEmergencyDemo}
}

func runEmergencyDemo(ctx context.Context, seed uint64, progress func(float64)) (*demoResult, error) {
	accident, err := plume.NewAccident(ctx, seed)
	if err != nil {
		return nil, err
	}
	midnight := accident.Details.Start[0].Truncate(24 * time.Hour)
	at := func(hour int) time.Time { return midnight.Add(time.Duration(hour) * time.Hour) }
	shown := report.Emergency{Accident: accident}
	first, last := slices.Min(savedHours), slices.Max(savedHours)
	for hour := first; hour <= last; hour++ {
		c := release.DuringAccident(accident, at(hour), 3*time.Hour)
		c.Title, c.Site, c.Thresholds = exerciseTitle, exerciseSite, []release.Threshold{{Unit: "nSv/h", Value: exerciseThreshold}}
		if hour > first {
			c.Previous = shown.Hours[len(shown.Hours)-1].AsPrevious()
		}
		result, err := analyseForDemo(ctx, c, "emergency", retrodict.Settings{Seed: seed})
		if err != nil {
			return nil, err
		}
		shown.Hours = append(shown.Hours, result)
		progress(float64(len(shown.Hours)) / float64(last-first+1))
	}
	final := shown.Hours[len(shown.Hours)-1]
	_, files := final.Files()
	files["report.html"], files["matrix.csv"], files["truth.csv"] = shown.WriteHTML, shown.WriteMatrix, shown.WriteTruth
	for _, hour := range savedHours {
		files[readingsFile(hour)] = func(w io.Writer) error { return shown.WriteReadings(w, at(hour)) }
	}
	files["accident.toml"] = func(w io.Writer) error {
		ratio := accident.Ratios[0]
		_, err := fmt.Fprintf(w, `# Each key is a flag of "retrodict solve". Paths are relative to this file.
matrix = "matrix.csv"
measurements = %q
title = %q
site = %q
source = "%g,%g"
unit = %q
ratio = ["%s=%g:%g"]
threshold = ["nSv/h=%d"]
`, readingsFile(first), exerciseTitle, exerciseSite, accident.Lon, accident.Lat, accident.Unit, ratio.Name(), ratio.Low, ratio.High, exerciseThreshold)
		return err
	}
	return &demoResult{text: shown.WriteText, json: final.JSON(), warnings: final.AllWarnings(), files: files}, nil
}
