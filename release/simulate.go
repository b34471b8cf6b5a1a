package release

import (
	"context"
	"slices"
	"time"

	"github.com/retrodict/retrodict/release/plume"
)

// Simulate runs an experiment, such as [plume.Paper], and returns it as a case with its truth.
func Simulate(ctx context.Context, experiment plume.Experiment) (*Case, error) {
	problem, err := experiment.Problem(ctx)
	if err != nil {
		return nil, err
	}
	c := &Case{Problem: *problem, Step: experiment.Step, Unit: "TBq", Truth: slices.Clone(experiment.Truth)}
	for step := range experiment.Steps {
		c.Times = append(c.Times, experiment.Start.Add(time.Duration(step)*experiment.Step))
	}
	return c, nil
}
