package release

import (
	"context"
	"errors"

	"github.com/retrodict/retrodict"
	"github.com/retrodict/retrodict/bayes"
	"github.com/retrodict/retrodict/release/plume"
)

// Demonstration is the realistic experiment of the LS-APCi paper, simulated and solved.
type Demonstration struct {
	Experiment plume.Experiment
	// Default is the analysis by the default method, and Published that by the paper's own loop, its Fig. 5.
	Default, Published *Analysis
	// Field is the paper's Fig. 4, and Sweep its Fig. 6.
	Field *plume.Field
	Sweep *Sweep
}

// Demonstrate runs [plume.Paper]. Of the settings it takes the seed and the progress.
// A method that did not converge shows that in its analysis, and is no error.
func Demonstrate(ctx context.Context, settings retrodict.Settings) (*Demonstration, error) {
	d := &Demonstration{Experiment: plume.Paper(settings.Seed)}
	c, err := Simulate(ctx, d.Experiment)
	if err != nil {
		return nil, err
	}
	analyse := func(method retrodict.Method) (*Analysis, error) {
		a, err := Analyse(ctx, c, &Options{Method: method, Settings: retrodict.Settings{Seed: settings.Seed}})
		if errors.Is(err, retrodict.ErrNotConverged) {
			err = nil
		}
		return a, err
	}
	if d.Default, err = analyse(nil); err != nil {
		return nil, err
	}
	if d.Published, err = analyse(bayes.LSAPCi{Options: bayes.Options{AsPublished: true}}); err != nil {
		return nil, err
	}
	// An hour after the release, the cloud is over the network and its deposit lies behind it.
	const gridSize = 64
	if d.Field, err = d.Experiment.Field(ctx, d.Experiment.Steps+1, gridSize); err != nil {
		return nil, err
	}
	if d.Sweep, err = SweepWeights(ctx, c, &retrodict.Settings{Seed: settings.Seed, Progress: settings.Progress}); err != nil {
		return nil, err
	}
	return d, nil
}
