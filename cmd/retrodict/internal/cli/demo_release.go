package cli

import (
	"context"

	"github.com/retrodict/retrodict"
	"github.com/retrodict/retrodict/release"
	"github.com/retrodict/retrodict/report"
)

func releaseDemo() demo {
	return demo{"release", "three nuclides from dose rates, with imperfect weather (the paper's Figs. 4 to 6)", releaseFiles(), runReleaseDemo}
}

func runReleaseDemo(ctx context.Context, seed uint64, progress func(float64)) (*demoResult, error) {
	results, err := release.Demonstrate(ctx, retrodict.Settings{Seed: seed, Progress: progress})
	if err != nil {
		return nil, err
	}
	shown := report.Demonstration{
		Demonstration: results,
		Provenance:    report.Provenance{Version: version(), Settings: map[string]string{"demo": "release"}, Seed: seed},
	}
	files := releaseWriters(shown.Release())
	files["report.html"] = shown.WriteHTML
	return &demoResult{text: shown.WriteText, json: shown.Release().JSON(), warnings: results.Default.Warnings, files: files}, nil
}
