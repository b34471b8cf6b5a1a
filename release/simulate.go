package release

import (
	"context"
	"math"
	"slices"
	"time"

	"gonum.org/v1/gonum/mat"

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
	c.Source = &Position{Lon: experiment.Lon, Lat: experiment.Lat}
	c.SetTimes(experiment.Start, experiment.Step)
	return c, nil
}

// Simulated returns a simulation, such as [plume.Eruption], as a case with its truth.
func Simulated(s *plume.Simulation) *Case {
	c := &Case{Problem: s.Problem, Unit: s.Unit, Truth: s.Truth}
	if !math.IsNaN(s.Lon) {
		c.Source = &Position{Lon: s.Lon, Lat: s.Lat}
	}
	return c
}

// DuringAccident returns the case that an analyst has at one time: the readings taken by then, and as Unread
// every reading of the hours ahead. The rows count as in the accident's whole matrix.
func DuringAccident(a *plume.Accident, now time.Time, ahead time.Duration) *Case {
	var read, unread []int
	for i, end := range a.Details.End {
		switch {
		case !end.After(now) && a.Taken[i]:
			read = append(read, i)
		case end.After(now) && !end.After(now.Add(ahead)):
			unread = append(unread, i)
		}
	}
	_, unknowns := a.Dims()
	selected := func(rows []int) (m *mat.Dense, numbers []int) {
		m = mat.NewDense(len(rows), unknowns, nil)
		for k, i := range rows {
			mat.Row(m.RawRowView(k), i, a.M)
			numbers = append(numbers, i+1)
		}
		return m, numbers
	}
	c := Simulated(&a.Simulation)
	if len(read) > 0 {
		c.M, c.Rows = selected(read)
	}
	c.Y, c.Details = inOrder(a.Y, read), a.Details.Select(read)
	if len(unread) > 0 {
		c.Unread = &Unread{Details: a.Details.Select(unread)}
		c.Unread.M, c.Unread.Rows = selected(unread)
		// What a reading will turn out to be is not known yet.
		c.Unread.Details.Limit, c.Unread.Details.Below = nil, nil
	}
	return c
}
