package bayes

import (
	"context"

	"github.com/retrodict/retrodict"
)

// Ridge is variational ridge regression: each xᵢ ~ N(0, 1/υ), with one υ and the noise learned.
type Ridge struct{ Options }

// Name returns "ridge".
func (Ridge) Name() string { return "ridge" }

// Estimate implements [retrodict.Method].
func (m Ridge) Estimate(ctx context.Context, p *retrodict.Problem, s retrodict.Settings) (*retrodict.Result, error) {
	return variational(ctx, m, p, s)
}

func (m Ridge) prior(p *retrodict.Problem) (*linkedPrior, error) {
	return newLinkedPrior(p, m.Hyper, vague, nil, tied)
}
