package cli

import (
	"context"
	"errors"

	"github.com/retrodict/retrodict"
	"github.com/retrodict/retrodict/dataset"
	"github.com/retrodict/retrodict/forecast"
	"github.com/retrodict/retrodict/release"
	"github.com/retrodict/retrodict/release/plume"
	"github.com/retrodict/retrodict/report"
)

func ashDemo() demo {
	return caseDemo("ash", "a volcano's ash by height and time, from satellite pictures", func(ctx context.Context, seed uint64) (*release.Case, error) {
		eruption, err := plume.Eruption(ctx, seed)
		if err != nil {
			return nil, err
		}
		c := release.Simulated(eruption)
		c.Title, c.Site = "Fine ash from a simulated eruption", "An imaginary volcano in Iceland"
		return c, nil
	})
}

func fluxDemo() demo {
	return caseDemo("flux", "a map of methane emissions, from six towers and an inventory", func(_ context.Context, seed uint64) (*release.Case, error) {
		c := release.Simulated(plume.Flux(seed))
		c.Title, c.Site = "Simulated methane emissions", "Imaginary sources in the Low Countries"
		u := c.Unknowns()
		for j := range u.Len() {
			c.Regions = append(c.Regions, 1+2*u.Position(dataset.Lon, j)/u.Size(dataset.Lon))
		}
		return c, nil
	})
}

// caseDemo solves one simulated case by the default method.
func caseDemo(name, summary string, simulate func(ctx context.Context, seed uint64) (*release.Case, error)) demo {
	return demo{name, summary, analysisFiles(), func(ctx context.Context, seed uint64, progress func(float64)) (*demoResult, error) {
		c, err := simulate(ctx, seed)
		if err != nil {
			return nil, err
		}
		shown, err := analyseForDemo(ctx, c, name, retrodict.Settings{Seed: seed, Progress: progress})
		if err != nil {
			return nil, err
		}
		_, files := shown.Files()
		return &demoResult{text: shown.WriteText, json: shown.JSON(), warnings: shown.Warnings, files: files}, nil
	}}
}

// analyseForDemo leaves it to the warnings to say that the method did not converge.
func analyseForDemo(ctx context.Context, c *release.Case, name string, settings retrodict.Settings) (report.Release, error) {
	analysis, err := release.Analyse(ctx, c, &release.Options{Settings: settings})
	if err != nil && !errors.Is(err, retrodict.ErrNotConverged) {
		return report.Release{}, err
	}
	ahead, err := forecast.Make(ctx, analysis)
	return report.Release{Analysis: analysis, Forecast: ahead, Provenance: demoProvenance(name, settings.Seed)}, err
}
