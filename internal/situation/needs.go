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
		{ablation.SharedError, "misplaced plume"}, {ablation.Sum, "misplaced plume"}, {ablation.CommonFactor, "misplaced plume"},
		{ablation.StepFactors, "misplaced plume"}, {ablation.Stray, "misplaced plume"}, {ablation.Anchor, "misplaced plume"},
		{ablation.StepFactors, "sparse network"}, {ablation.Stray, "sparse network"}, {ablation.Anchor, "sparse network"},
		{ablation.HiddenError, "mixture"}, {ablation.SharedError, "mixture"}, {ablation.StepFactors, "mixture"}, {ablation.StepFactors, "parts of ETEX"}, {ablation.Anchor, "parts of ETEX"},
		{ablation.CommonShift, "late plume"}, {ablation.Integration, "few readings"}, {ablation.Tails, "faulty readings"},
		{ablation.Censoring, "detection limits"}, {ablation.Offset, "offset"}, {ablation.Bias, "three kinds"},
		{ablation.Drift, "fine steps"}, {ablation.LinkedHeights, "ash column"},
	}
}
