package release

import (
	"context"
	"slices"

	"github.com/retrodict/retrodict/release/plume"
)

// Simulate runs an experiment, such as [plume.Paper], and returns it as a case with its truth.
func Simulate(ctx context.Context, experiment plume.Experiment) (*Case, error) {
	problem, err := experiment.Problem(ctx)
	if err != nil {
		return nil, err
	}
	c := &Case{Problem: *problem, Unit: "TBq", Truth: slices.Clone(experiment.Truth)}
	c.ReadingUnit = "nSv/h"
	if experiment.Concentration {
		c.ReadingUnit = "Bq/m³"
	}
	c.SetTimes(experiment.Start, experiment.Step)
	return c, nil
}
