package penalty

import (
	"fmt"
	"slices"
)

// Rule is a way to choose the weight of a penalty. Of weights that score within a thousandth
// of the best, it takes the largest. No rule depends on the units of x or y.
type Rule int

const (
	// CrossValidation takes the weight that best predicts readings left out, in five folds of whole
	// stations, or of single readings where the stations are unknown.
	CrossValidation Rule = iota
	// GCV, generalised cross-validation, takes the least ‖y − Mx‖²/(p − degrees of freedom)².
	// It assumes independent errors.
	GCV
	// LCurve takes the corner of log Σ|x|ᵖ against log ‖y − Mx‖.
	LCurve
)

var ruleNames = [...]string{"cv", "gcv", "l-curve"}

// String returns "cv", "gcv" or "l-curve".
func (r Rule) String() string {
	if r < 0 || int(r) >= len(ruleNames) {
		return fmt.Sprintf("Rule(%d)", int(r))
	}
	return ruleNames[r]
}

// MarshalText returns the rule's name.
func (r Rule) MarshalText() ([]byte, error) { return []byte(r.String()), nil }

// UnmarshalText sets the rule from its name.
func (r *Rule) UnmarshalText(name []byte) error {
	index := slices.Index(ruleNames[:], string(name))
	if index < 0 {
		return fmt.Errorf("%q is no rule for choosing alpha: use cv, gcv or l-curve", name)
	}
	*r = Rule(index)
	return nil
}
