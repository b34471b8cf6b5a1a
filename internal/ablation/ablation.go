// Package ablation takes parts out of the default method, so that tests and benchmarks can measure what each contributes.
// The choice travels in the context, and is no part of the public interface.
package ablation

import "context"

// Part is a part of the model.
type Part string

// The parts, as docs/default-method.md describes them.
const (
	SharedError   Part = "shared error"
	Sum           Part = "weighted sum"
	Phases        Part = "sums of phases"
	Stray         Part = "stray plume"
	Anchor        Part = "anchored variances"
	StepFactors   Part = "factors on steps"
	HiddenError   Part = "hidden error"
	CommonFactor  Part = "common factor"
	FewStations   Part = "allowance for few stations"
	CommonShift   Part = "common shift"
	Tails         Part = "heavy tails"
	Censoring     Part = "censoring"
	Offset        Part = "offset"
	Bias          Part = "bias of a kind"
	Integration   Part = "integration over the errors"
	Drift         Part = "drift"
	LinkedHeights Part = "linked heights"
)

// Parts lists them all.
func Parts() []Part {
	return []Part{SharedError, Sum, Phases, Stray, Anchor, StepFactors, HiddenError, CommonFactor, FewStations, CommonShift, Tails, Censoring, Offset, Bias, Integration, Drift, LinkedHeights}
}

type key struct{}

// Without returns a context under which the method leaves a part out.
func Without(ctx context.Context, part Part) context.Context {
	return context.WithValue(ctx, key{}, part)
}

// Omitted returns the part that is left out, or "".
func Omitted(ctx context.Context) Part {
	part, _ := ctx.Value(key{}).(Part)
	return part
}
