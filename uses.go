package retrodict

import "slices"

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

// warnOfUnused names what the problem holds that the method has no place for.
func warnOfUnused(p *Problem, method Method, r *Result) {
	uses := Uses(method)
	for _, part := range []struct {
		unused     bool
		code, name string
	}{
		{len(p.Ratios) > 0 && !uses.Ratios, "ratios_unused", "ratio ranges"},
		{p.FirstGuess != nil && !uses.FirstGuess, "first_guess_unused", "a first guess"},
		{p.Background && !uses.Background, "background_unused", "a background"},
		{len(p.Ensemble) > 0 && !uses.Ensemble, "ensemble_unused", "an ensemble"},
	} {
		if part.unused && !slices.ContainsFunc(r.Warnings, func(w Warning) bool { return w.Code == part.code }) {
			r.Warnings = append(r.Warnings, Warningf(part.code, "%s does not use %s; the default method does.", method.Name(), part.name))
		}
	}
}
