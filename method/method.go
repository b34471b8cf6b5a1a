// Package method lists the methods of packages bayes and penalty by name.
package method

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/retrodict/retrodict"
	"github.com/retrodict/retrodict/bayes"
	"github.com/retrodict/retrodict/penalty"
)

// Options shape the methods. Each takes those that its [Entry] names, and the zero value selects the defaults.
type Options struct {
	// Alpha is the weight of a penalty, and Rule chooses it when it is 0.
	Alpha float64
	Rule  penalty.Rule
	// P is the exponent of lp; 0 means [DefaultP].
	P              float64
	Hyper          bayes.Hyper
	AsPublished    bool
	FreePrecisions bool
}

// DefaultP is the exponent of lp unless [Options] say otherwise.
const DefaultP = 0.5

// Entry is one method. What it uses of a problem is given by [retrodict.Uses].
type Entry struct {
	Summary string
	// Options names the [Options] that shape it, as a problem file spells them.
	Options []string
	New     func(o Options) retrodict.Method
}

// Name returns the name of the method.
func (e Entry) Name() string { return e.New(Options{}).Name() }

// All lists the methods. The first is the default.
func All() []Entry {
	variational := func(o Options) bayes.Options { return bayes.Options{Hyper: o.Hyper, AsPublished: o.AsPublished} }
	hyper, weight := []string{"hyper", "as-published"}, []string{"alpha", "alpha-rule"}
	return []Entry{
		{"the default: learns its priors and the errors of the transport model", nil,
			func(Options) retrodict.Method { return bayes.Auto{} }},
		{"sparse or smooth profiles (Tichý et al., 2016)", hyper,
			func(o Options) retrodict.Method { return bayes.LSAPC{Options: variational(o)} }},
		{"species linked by the ranges of their ratios", append(hyper, "free-precisions"),
			func(o Options) retrodict.Method {
				return bayes.LSAPCi{Options: variational(o), FreePrecisions: o.FreePrecisions}
			}},
		{"a learned prior variance for each unknown", hyper,
			func(o Options) retrodict.Method { return bayes.ARD{Options: variational(o)} }},
		{"one learned prior variance", hyper,
			func(o Options) retrodict.Method { return bayes.Ridge{Options: variational(o)} }},
		{"least squares with a penalty on Σx²", weight,
			func(o Options) retrodict.Method { return penalty.Tikhonov{Alpha: o.Alpha, Rule: o.Rule} }},
		{"least squares with a penalty on Σ|x|", weight,
			func(o Options) retrodict.Method { return penalty.Lasso{Alpha: o.Alpha, Rule: o.Rule} }},
		{"least squares with a penalty on Σ|x|ᴾ", append(weight, "p"),
			func(o Options) retrodict.Method {
				return penalty.Lp{P: cmp.Or(o.P, DefaultP), Alpha: o.Alpha, Rule: o.Rule}
			}},
		{"least squares with x ≥ 0", nil,
			func(Options) retrodict.Method { return penalty.NNLS{} }},
		{"least squares with no constraint", nil,
			func(Options) retrodict.Method { return penalty.OLS{} }},
		{"samples the model of ls-apc, or with ratios that of ls-apci, without approximation", []string{"hyper"},
			func(o Options) retrodict.Method { return bayes.Gibbs{Hyper: o.Hyper} }},
	}
}

// Names lists the names of [All].
func Names() (names []string) {
	for _, entry := range All() {
		names = append(names, entry.Name())
	}
	return names
}

// New returns the method of that name, in any letter case.
func New(name string, options Options) (retrodict.Method, error) {
	i := slices.Index(Names(), strings.ToLower(strings.TrimSpace(name)))
	if i < 0 {
		return nil, fmt.Errorf("there is no method %q; choose one of %s", name, strings.Join(Names(), ", "))
	}
	return All()[i].New(options), nil
}
