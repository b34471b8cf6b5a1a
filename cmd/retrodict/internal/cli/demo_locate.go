package cli

import (
	"context"
	"fmt"

	"github.com/retrodict/retrodict/dataset"
	"github.com/retrodict/retrodict/locate"
	"github.com/retrodict/retrodict/problemfile"
	"github.com/retrodict/retrodict/report"
)

func locateDemo() demo {
	files := append(report.LocationFiles(), problemfile.Name, "fields.npz", "measurements.csv", "sites.csv")
	return demo{name: "locate", summary: "an unknown source, from backward runs in imperfect weather", files: files, run: runLocateDemo}
}

const locateDemoProblem = `fields = ["fields.npz:fields"]
axes = ["time", "lat", "lon"]
at = "measurements.csv"
sites = "sites.csv"
unit = "TBq"
seed = "%d"
`

func runLocateDemo(ctx context.Context, seed uint64, progress func(float64)) (*demoResult, error) {
	truth, err := locate.Simulate(ctx, seed)
	if err != nil {
		return nil, err
	}
	result, err := locate.Locate(ctx, truth.Fields, &locate.Options{Sites: truth.Sites, Seed: seed, Progress: progress})
	if err != nil {
		return nil, err
	}
	shown := report.Location{Result: result, Truth: truth, Provenance: report.Provenance{Version: version(),
		Settings: map[string]string{"demo": "locate"}, Seed: seed, Inputs: []dataset.Input{}, ProblemFile: fmt.Sprintf(locateDemoProblem, seed)}}
	files := shown.Writers()
	files[problemfile.Name] = textWriter(shown.Provenance.ProblemFile)
	files["fields.npz"], files["measurements.csv"], files["sites.csv"] = shown.WriteSimulatedFields, shown.WriteSimulatedReadings, shown.WriteSimulatedSites
	return &demoResult{text: shown.WriteText, json: shown.JSON(), warnings: result.Warnings, files: files}, nil
}
