package situation

import "github.com/retrodict/retrodict/internal/ablation"

// Need names a situation in which the default method needs a part of its model.
type Need struct {
	Part      ablation.Part
	Situation string
}

// Needs has at least one entry for each part.
func Needs() []Need {
	return []Need{
		{ablation.SharedError, "mixture"}, {ablation.HiddenError, "mixture"}, {ablation.Sum, "misplaced plume"}, {ablation.CommonFactor, "misplaced plume"},
		{ablation.Phases, "second puff"}, {ablation.Stray, "sparse network"}, {ablation.StepFactors, "parts of ETEX"}, {ablation.Anchor, "parts of ETEX"},
		{ablation.FewStations, "one station"}, {ablation.CommonShift, "late plume"}, {ablation.Integration, "few readings"}, {ablation.Tails, "faulty readings"},
		{ablation.Censoring, "detection limits"}, {ablation.Offset, "offset"}, {ablation.Bias, "three kinds"},
		{ablation.Drift, "fine steps"}, {ablation.LinkedHeights, "ash column"},
	}
}
