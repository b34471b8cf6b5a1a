package problemfile

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"github.com/retrodict/retrodict"
	"github.com/retrodict/retrodict/method"
	"github.com/retrodict/retrodict/release"
)

// Options returns the method, the level and the bounds on the work. It refuses a key that the method would ignore.
func (p *Problem) Options() (*release.Options, error) {
	methods, err := p.Methods(p.methodName)
	if err != nil {
		return nil, err
	}
	return p.OptionsFor(methods[0]), p.RefuseIgnored(methods...)
}

// OptionsFor returns the level and the bounds on the work, with the given method.
func (p *Problem) OptionsFor(m retrodict.Method) *release.Options {
	return &release.Options{Method: m, Level: p.level, Settings: retrodict.Settings{
		MaxIterations: p.maxIterations, Tolerance: p.tolerance, FixedIterations: p.Keys.Changed("tol") && p.tolerance == 0, Seed: p.seed,
	}}
}

// Compared returns the methods of a comparison that the key method names. With usual, or where it names none,
// the usual ones follow: all but gibbs, which is slow, and ls-apci where there are no ratios.
func (p *Problem) Compared(usual bool) ([]retrodict.Method, error) {
	names := slices.Clone(p.methodNames)
	if usual || len(names) == 0 {
		names = append(names, slices.DeleteFunc(method.Names(), func(name string) bool {
			return name == "gibbs" || name == "ls-apci" && len(p.ratios) == 0
		})...)
	}
	methods, err := p.Methods(names...)
	p.methodNames = namesOf(methods)
	return methods, err
}

// Methods returns the methods of these names, once each, shaped by the keys.
func (p *Problem) Methods(names ...string) (methods []retrodict.Method, err error) {
	options, err := p.methodOptions()
	if err != nil {
		return nil, err
	}
	for _, name := range names {
		m, err := method.New(name, options)
		if err != nil {
			return nil, keyErrorf("%v", err)
		}
		if !slices.Contains(namesOf(methods), m.Name()) {
			methods = append(methods, m)
		}
	}
	return methods, nil
}

func namesOf(methods []retrodict.Method) (names []string) {
	for _, m := range methods {
		names = append(names, m.Name())
	}
	return names
}

// methodOptions refuses values that no method could take.
func (p *Problem) methodOptions() (method.Options, error) {
	positive := func(v float64) bool { return v > 0 && !math.IsInf(v, 0) }
	o, given := p.options, p.Keys.Changed
	switch {
	case !(p.level > 0 && p.level < 1):
		return o, keyErrorf("--level is %g, but must lie between 0 and 1, such as 0.9", p.level)
	case given("alpha") && !positive(o.Alpha):
		return o, keyErrorf("--alpha is %g, but must be above 0; for no penalty use --method nnls or ols", o.Alpha)
	case given("alpha") && given("alpha-rule"):
		return o, keyErrorf("--alpha gives the weight that --alpha-rule would choose; keep one of them")
	case !positive(o.P):
		return o, keyErrorf("--p is %g, but must be above 0", o.P)
	case given("max-iter") && p.maxIterations < 1:
		return o, keyErrorf("--max-iter is %d, but must be at least 1", p.maxIterations)
	case p.tolerance != 0 && !positive(p.tolerance):
		return o, keyErrorf("--tol is %g, but must be 0 or above, such as 1e-6", p.tolerance)
	case given("tol") && p.tolerance == 0 && !given("max-iter"):
		return o, keyErrorf("--tol 0 runs a fixed number of iterations; give that number with --max-iter")
	}
	if err := o.Rule.UnmarshalText([]byte(p.alphaRule)); err != nil {
		return o, keyErrorf("--alpha-rule: %v", err)
	}
	for _, item := range p.hyper {
		name, text, _ := strings.Cut(item, "=")
		value, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
		if err != nil {
			return o, keyErrorf("--hyper %q is not NAME=VALUE, such as alpha0=0.1", item)
		}
		if err := o.Hyper.Set(strings.ToLower(strings.TrimSpace(name)), value); err != nil {
			return o, keyErrorf("--hyper: %v", err)
		}
	}
	return o, nil
}

// usersOf names the methods that use a key. It returns nil for a key that all do.
func usersOf(key string) (names []string) {
	for _, entry := range method.All() {
		m := entry.New(method.Options{})
		uses := retrodict.Uses(m)
		features := map[string]bool{
			"ratio": uses.Ratios, "first-guess": uses.FirstGuess, "background": uses.Background, "ensemble": uses.Ensemble, "level": uses.Intervals,
		}
		if features[key] || slices.Contains(entry.Options, key) {
			names = append(names, m.Name())
		}
	}
	return names
}

// RefuseIgnored fails if a key is set that none of the methods would use.
func (p *Problem) RefuseIgnored(methods ...retrodict.Method) (err error) {
	names := namesOf(methods)
	p.Keys.VisitAll(func(key *pflag.Flag) {
		if err != nil || !key.Changed || slices.Contains([]string{"false", "[]", ""}, key.Value.String()) {
			return
		}
		if users := usersOf(key.Name); users != nil && !slices.ContainsFunc(names, func(name string) bool { return slices.Contains(users, name) }) {
			err = keyErrorf("%s would ignore --%s; leave it out, or choose a method that uses it: %s", strings.Join(names, ", "), key.Name, strings.Join(users, ", "))
		}
	})
	return err
}
