package bayes

import (
	"context"

	"github.com/retrodict/retrodict"
)

// ARD is automatic relevance determination: each xᵢ ~ N(0, 1/υᵢ), with each υᵢ and the noise learned.
// Unknowns that the readings do not need go to zero.
type ARD struct{ Options }

// Name returns "ard".
func (ARD) Name() string { return "ard" }

// Estimate implements [retrodict.Method].
func (m ARD) Estimate(ctx context.Context, p *retrodict.Problem, s retrodict.Settings) (*retrodict.Result, error) {
	return variational(ctx, m, p, s)
}

func (m ARD) prior(p *retrodict.Problem) (*linkedPrior, error) {
	return newLinkedPrior(p, m.Hyper, vague, nil, free)
}
