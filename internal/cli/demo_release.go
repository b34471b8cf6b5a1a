package cli

import (
	"context"

	"github.com/retrodict/retrodict"
	"github.com/retrodict/retrodict/release"
	"github.com/retrodict/retrodict/release/plume"
	"github.com/retrodict/retrodict/report"
)

func releaseDemo() demo {
	return demo{"release", "three nuclides from dose rates, with imperfect weather", releaseFiles(), runReleaseDemo}
}

func runReleaseDemo(ctx context.Context, seed uint64, progress func(float64)) (*demoResult, error) {
	c, err := release.Simulate(ctx, plume.Paper(seed))
	if err != nil {
		return nil, err
	}
	analysis, err := release.Analyse(ctx, c, &release.Options{Settings: retrodict.Settings{Seed: seed, Progress: progress}})
	if err != nil {
		return nil, err
	}
	result := report.Release{Analysis: analysis, Provenance: report.Provenance{Version: version(), Settings: map[string]string{"demo": "release"}, Seed: seed}}
	return &demoResult{text: result.WriteText, json: result.JSON(), warnings: analysis.Warnings, files: releaseWriters(result)}, nil
}
