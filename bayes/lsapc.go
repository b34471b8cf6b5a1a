package bayes

import (
	"context"
	"math"

	"github.com/retrodict/retrodict"
)

// LSAPC is least squares with an adaptive prior covariance (Tichý, Šmídl, Hofman and Stohl, 2016).
// Within a species, xᵢ + lᵢ·xᵢ₊₁ ~ N(0, 1/υᵢ), with lᵢ near −1: profiles are sparse or smooth, as the readings prefer.
type LSAPC struct{ Options }

// Name returns "ls-apc".
func (LSAPC) Name() string { return "ls-apc" }

// Estimate implements [retrodict.Method].
func (m LSAPC) Estimate(ctx context.Context, p *retrodict.Problem, s retrodict.Settings) (*retrodict.Result, error) {
	return variational(ctx, m, p, s)
}

func (m LSAPC) prior(p *retrodict.Problem) (*linkedPrior, error) {
	var links []Link
	for _, series := range p.Unknowns().Series() {
		for step := range series.Steps - 1 {
			links = append(links, Link{series.Index(step), series.Index(step + 1), math.Inf(-1), math.Inf(1)})
		}
	}
	prior, err := newLinkedPrior(p, m.Hyper, 0.01, links, free)
	if err == nil {
		prior.linkCentre = -1
	}
	return prior, err
}
