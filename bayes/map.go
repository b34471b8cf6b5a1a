package bayes

import (
	"context"
	"errors"
	"fmt"

	"gonum.org/v1/gonum/floats"

	"github.com/retrodict/retrodict"
	"github.com/retrodict/retrodict/bayes/internal/flux"
)

// maxCells limits the unknowns of a map, whose draws then take 8 GB.
const maxCells = 1_000_000

// estimateMap is the default method for unknowns that have map axes.
func estimateMap(ctx context.Context, p *retrodict.Problem, settings retrodict.Settings) (*retrodict.Result, error) {
	switch _, n := p.Dims(); {
	case p.M == nil:
		return nil, errors.New("a map needs the entries of M: for an operator, use tikhonov, lasso or nnls")
	case n > maxCells:
		return nil, fmt.Errorf("a map may have up to %d unknowns, and this one has %d: use larger cells or longer steps", maxCells, n)
	case len(p.Ratios) > 0:
		return nil, errors.New("the species of a map cannot be tied by ratios: give each its own prior map")
	case floats.Norm(p.Y, 1)+floats.Norm(p.Details.Limit, 1)+floats.Norm(p.Details.Sigma, 1) == 0:
		return nothingSeen(p), nil
	}
	return flux.Estimate(ctx, p, settings)
}
