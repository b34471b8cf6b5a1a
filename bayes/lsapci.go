package bayes

import (
	"context"
	"slices"

	"github.com/retrodict/retrodict"
	"github.com/retrodict/retrodict/dataset"
)

// LSAPCi is LS-APC with interval restrictions (Tichý and Šmídl). The prior is Lx ~ N(0, Υ⁻¹), where L has ones on its
// diagonal and unknown entries, each within a range. A ratio in [low, high] puts an entry in [−high, −low] at each step.
// The range binds that entry, so the ratio of the estimates may still leave it.
type LSAPCi struct {
	Options
	// FreePrecisions gives each unknown its own precision. The paper found that worse than tying them.
	FreePrecisions bool
	// Links are entries of L besides those that the problem's ratios give.
	Links []Link
}

// Link is the entry of L in row Child and column Parent, and its range: x[Child] + l·x[Parent] is expected to be small.
// A row may have several entries. The ends may be infinite.
type Link struct {
	Child, Parent int
	Low, High     float64
}

// Name returns "ls-apci".
func (LSAPCi) Name() string { return "ls-apci" }

// Estimate implements [retrodict.Method].
func (m LSAPCi) Estimate(ctx context.Context, p *retrodict.Problem, s retrodict.Settings) (*retrodict.Result, error) {
	return variational(ctx, m, p, s)
}

func (m LSAPCi) prior(p *retrodict.Problem) (*linkedPrior, error) {
	unknowns, links := p.Unknowns(), slices.Clone(m.Links)
	for _, ratio := range unknowns.Links {
		parents := unknowns.Columns(dataset.Species, ratio.Parent)
		for k, child := range unknowns.Columns(dataset.Species, ratio.Child) {
			links = append(links, Link{child, parents[k], -ratio.High, -ratio.Low})
		}
	}
	return newLinkedPrior(p, m.Hyper, vague, links, tying(!m.FreePrecisions))
}
