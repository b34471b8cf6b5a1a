package retrodict

import (
	"fmt"
	"slices"
)

// Features are the optional parts of a problem and of its answer.
type Features struct {
	Ratios, FirstGuess, Background, Ensemble bool
	// Intervals says that the result has a Posterior.
	Intervals bool
}

// Uses returns what a method declares by a method Uses() Features of its own. One without it is taken to use everything.
func Uses(method Method) Features {
	if declared, ok := method.(interface{ Uses() Features }); ok {
		return declared.Uses()
	}
	return Features{true, true, true, true, true}
}

// refuseUnused fails if the problem holds something that would change its answer, and that the method has no place for.
func refuseUnused(p *Problem, method Method) error {
	uses, unused := Uses(method), ""
	switch {
	case p.FirstGuess != nil && !uses.FirstGuess:
		unused = "a first guess"
	case p.Background && !uses.Background:
		unused = "a background"
	case len(p.Ensemble) > 0 && !uses.Ensemble:
		unused = "an ensemble"
	default:
		return nil
	}
	return fmt.Errorf("%s cannot use %s: leave it out, or use the default method", method.Name(), unused)
}

// warnOfUnusedRatios is no refusal, since ranges are still worth holding an estimate against.
func warnOfUnusedRatios(p *Problem, method Method, r *Result) {
	const code = "ratios_unused"
	if len(p.Ratios) > 0 && !Uses(method).Ratios && !slices.ContainsFunc(r.Warnings, func(w Warning) bool { return w.Code == code }) {
		r.Warnings = append(r.Warnings, Warningf(code, "%s does not use ratio ranges; the default method does.", method.Name()))
	}
}
