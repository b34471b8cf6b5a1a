package cli

import (
	"context"
	"slices"

	"github.com/retrodict/retrodict"
	"github.com/retrodict/retrodict/release"
	"github.com/retrodict/retrodict/report"
)

func releaseDemo() demo {
	return demo{"release", "three nuclides from dose rates, with imperfect weather (the paper's Figs. 4 to 6)", analysisFiles(), runReleaseDemo}
}

func runReleaseDemo(ctx context.Context, seed uint64, progress func(float64)) (*demoResult, error) {
	results, err := release.Demonstrate(ctx, retrodict.Settings{Seed: seed, Progress: progress})
	if err != nil {
		return nil, err
	}
	shown := report.Demonstration{
		Demonstration: results,
		Provenance:    demoProvenance("release", seed),
	}
	_, files := shown.Release().Files()
	files["report.html"] = shown.WriteHTML
	return &demoResult{text: shown.WriteText, json: shown.Release().JSON(), warnings: results.Default.Warnings, files: files}, nil
}

// analysisFiles names what a demo saves of an analysis that has no forecast.
func analysisFiles() []string {
	return slices.DeleteFunc(report.ReleaseFiles(), func(name string) bool { return name == "forecast.csv" })
}

func demoProvenance(name string, seed uint64) report.Provenance {
	return report.Provenance{Version: version(), Settings: map[string]string{"demo": name}, Seed: seed}
}
