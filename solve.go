package retrodict

import (
	"cmp"
	"context"
	"errors"
)

// ErrNotConverged comes with a usable [Result]: the last iterate of a method that reached its limit.
var ErrNotConverged = errors.New("not converged")

// Method is a way to estimate x. Packages bayes and penalty provide them, and package method lists them.
// It may declare what it [Uses].
type Method interface {
	// Name is the method's name on the command line.
	Name() string
	// Estimate solves a valid problem, which it must not change. Call it through [Solve].
	Estimate(ctx context.Context, problem *Problem, settings Settings) (*Result, error)
}

// Settings control the work that a method does. The zero value selects the defaults.
type Settings struct {
	// MaxIterations limits the iterations; 0 leaves the limit to the method.
	MaxIterations int
	// Tolerance ends an iterative method when its relative change is at most this; 0 leaves it to the method.
	Tolerance float64
	// FixedIterations runs exactly MaxIterations iterations, and then reports no ErrNotConverged.
	FixedIterations bool
	// Seed starts the random numbers of the methods that draw any.
	Seed uint64
	// Progress, if set, is told now and then what share of the work, from 0 to 1, is done. Calls never overlap.
	Progress func(done float64)
}

// Report tells Progress, if it is set.
func (s Settings) Report(done float64) {
	if s.Progress != nil {
		s.Progress(done)
	}
}

// Solve checks the problem and estimates x by the given method. Nil settings mean the defaults.
// When the method does not converge, Solve returns its last iterate together with [ErrNotConverged].
func Solve(ctx context.Context, problem *Problem, method Method, settings *Settings) (*Result, error) {
	if settings == nil {
		settings = &Settings{}
	}
	if method == nil {
		return nil, errors.New("no method given: bayes.Auto{} is the usual choice")
	}
	if err := cmp.Or(settings.validate(), problem.Validate()); err != nil {
		return nil, err
	}
	if err := refuseUnused(problem, method); err != nil {
		return nil, err
	}
	found, err := surveyMatrix(ctx, problem)
	if err != nil {
		return nil, err
	}
	result, err := method.Estimate(ctx, problem, *settings)
	if err == nil {
		result.Method = method.Name()
		warnOfUnusedRatios(problem, method, result)
		err = found.explain(problem, result)
	}
	if err = cmp.Or(readFailure(problem), err); err != nil {
		return nil, err
	}
	if !result.Converged && !settings.FixedIterations {
		return result, ErrNotConverged
	}
	return result, nil
}
