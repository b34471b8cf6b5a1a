package cli

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/retrodict/retrodict"
	"github.com/retrodict/retrodict/bayes"
	"github.com/retrodict/retrodict/penalty"
	"github.com/retrodict/retrodict/release"
)

// methodSettings are the flags that shape a method and bound its work.
type methodSettings struct {
	flags *pflag.FlagSet

	alpha, p, tol, level        float64
	alphaRule                   string
	freePrecisions, asPublished bool
	hyper                       []string
	maxIter                     int
	seed                        uint64

	// Once checked, the flags give these.
	variational bayes.Options
	rule        penalty.Rule
}

// methodEntry is one choice of --method.
type methodEntry struct {
	name, summary string
	// heeds names the flags that it uses, among those that some method ignores.
	heeds string
	build func(s *methodSettings) retrodict.Method
}

func methodTable() []methodEntry {
	const (
		variational = "first-guess level hyper as-published "
		penalised   = "first-guess ratio background alpha alpha-rule "
	)
	return []methodEntry{
		{"auto", "the default: learns its priors and the errors of the transport model", "first-guess level ratio background ensemble",
			func(*methodSettings) retrodict.Method { return bayes.Auto{} }},
		{"ls-apc", "sparse or smooth profiles (Tichý et al., 2016)", variational,
			func(s *methodSettings) retrodict.Method { return bayes.LSAPC{Options: s.variational} }},
		{"ls-apci", "species linked by the ranges of their ratios", variational + "ratio free-precisions",
			func(s *methodSettings) retrodict.Method {
				return bayes.LSAPCi{Options: s.variational, FreePrecisions: s.freePrecisions}
			}},
		{"ard", "a learned prior variance for each unknown", variational,
			func(s *methodSettings) retrodict.Method { return bayes.ARD{Options: s.variational} }},
		{"ridge", "one learned prior variance", variational,
			func(s *methodSettings) retrodict.Method { return bayes.Ridge{Options: s.variational} }},
		{"tikhonov", "least squares with a penalty on Σx²", penalised,
			func(s *methodSettings) retrodict.Method { return penalty.Tikhonov{Alpha: s.alpha, Rule: s.rule} }},
		{"lasso", "least squares with a penalty on Σ|x|", penalised,
			func(s *methodSettings) retrodict.Method { return penalty.Lasso{Alpha: s.alpha, Rule: s.rule} }},
		{"lp", "least squares with a penalty on Σ|x|ᴾ", penalised + "p",
			func(s *methodSettings) retrodict.Method { return penalty.Lp{P: s.p, Alpha: s.alpha, Rule: s.rule} }},
		{"nnls", "least squares with x ≥ 0", "ratio background",
			func(*methodSettings) retrodict.Method { return penalty.NNLS{} }},
		{"ols", "least squares with no constraint", "first-guess background",
			func(*methodSettings) retrodict.Method { return penalty.OLS{} }},
		{"gibbs", "samples the model of ls-apc, or with ratios that of ls-apci, without approximation", "first-guess level hyper ratio",
			func(s *methodSettings) retrodict.Method { return bayes.Gibbs{Hyper: s.variational.Hyper} }},
	}
}

// methodNames lists the choices of --method. The first is the default.
func methodNames() (names []string) {
	for _, entry := range methodTable() {
		names = append(names, entry.name)
	}
	return names
}

func (e methodEntry) heed(flag string) bool { return slices.Contains(strings.Fields(e.heeds), flag) }

func findMethod(name string) (methodEntry, error) {
	i := slices.Index(methodNames(), strings.ToLower(name))
	if i < 0 {
		return methodEntry{}, usagef("there is no method %q; choose one of %s", name, strings.Join(methodNames(), ", "))
	}
	return methodTable()[i], nil
}

func (s *methodSettings) bind(flags *pflag.FlagSet) {
	s.flags = flags
	flags.Float64Var(&s.level, "level", release.DefaultLevel, "probability `P` of the intervals")
	flags.Float64Var(&s.alpha, "alpha", 0, "weight `W` in ‖y − Mx‖² + W·Σ|x|ᴾ, in your units (default: chosen by --alpha-rule)")
	flags.StringVar(&s.alphaRule, "alpha-rule", "cv", "`RULE` that chooses the weight: cv, gcv or l-curve")
	flags.Float64Var(&s.p, "p", 0.5, "exponent `P` of lp")
	flags.BoolVar(&s.freePrecisions, "free-precisions", false, "give each unknown of ls-apci its own precision")
	flags.StringSliceVar(&s.hyper, "hyper", nil, "prior constants as `NAME=VALUE,...`: alpha0, beta0, zeta0, eta0, theta0, rho0, upsilon, tie")
	flags.BoolVar(&s.asPublished, "as-published", false, "run the papers' loop literally: in your units, and without acceleration")
	flags.IntVar(&s.maxIter, "max-iter", 0, "stop after `N` iterations (default: the method's own limit)")
	flags.Float64Var(&s.tol, "tol", 0, "relative change `T` that counts as converged; 0 runs exactly --max-iter iterations (default: the method's own)")
	flags.Uint64Var(&s.seed, "seed", defaultSeed, "start `N` of the random numbers")
}

// check refuses values that no method could take.
func (s *methodSettings) check() error {
	positive := func(v float64) bool { return v > 0 && !math.IsInf(v, 0) }
	given := s.flags.Changed
	switch {
	case !(s.level > 0 && s.level < 1):
		return usagef("--level is %g, but must lie between 0 and 1, such as 0.9", s.level)
	case given("alpha") && !positive(s.alpha):
		return usagef("--alpha is %g, but must be above 0; for no penalty use --method nnls or ols", s.alpha)
	case given("alpha") && given("alpha-rule"):
		return usagef("--alpha gives the weight that --alpha-rule would choose; keep one of them")
	case !positive(s.p):
		return usagef("--p is %g, but must be above 0", s.p)
	case given("max-iter") && s.maxIter < 1:
		return usagef("--max-iter is %d, but must be at least 1", s.maxIter)
	case s.tol != 0 && !positive(s.tol):
		return usagef("--tol is %g, but must be 0 or above, such as 1e-6", s.tol)
	case given("tol") && s.tol == 0 && !given("max-iter"):
		return usagef("--tol 0 runs a fixed number of iterations; give that number with --max-iter")
	}
	if err := s.rule.UnmarshalText([]byte(s.alphaRule)); err != nil {
		return usagef("--alpha-rule: %w", err)
	}
	s.variational = bayes.Options{AsPublished: s.asPublished}
	for _, item := range s.hyper {
		name, text, _ := strings.Cut(item, "=")
		value, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
		if err != nil {
			return usagef("--hyper %q is not NAME=VALUE, such as alpha0=0.1", item)
		}
		if err := s.variational.Hyper.Set(strings.ToLower(strings.TrimSpace(name)), value); err != nil {
			return usagef("--hyper: %w", err)
		}
	}
	return nil
}

// method returns the method of that name, shaped by the flags.
func (s *methodSettings) method(name string) (retrodict.Method, error) {
	entry, err := findMethod(name)
	if err != nil {
		return nil, err
	}
	if err := s.check(); err != nil {
		return nil, err
	}
	return entry.build(s), nil
}

// refuseIgnored fails if a flag was given that none of the named methods would use.
func (s *methodSettings) refuseIgnored(names ...string) (err error) {
	table := methodTable()
	s.flags.VisitAll(func(flag *pflag.Flag) {
		if err != nil || !flag.Changed || flag.Value.String() == "false" || flag.Value.String() == "[]" {
			return
		}
		var users []string
		for _, entry := range table {
			if entry.heed(flag.Name) {
				users = append(users, entry.name)
			}
		}
		if users != nil && !slices.ContainsFunc(names, func(name string) bool { return slices.Contains(users, strings.ToLower(name)) }) {
			err = usagef("%s would ignore --%s; leave it out, or choose a method that uses it: %s",
				strings.Join(names, ", "), flag.Name, strings.Join(users, ", "))
		}
	})
	return err
}

// settings returns the bounds on the work.
func (s *methodSettings) settings(progress func(done float64)) retrodict.Settings {
	return retrodict.Settings{
		MaxIterations: s.maxIter, Tolerance: s.tol, FixedIterations: s.flags.Changed("tol") && s.tol == 0,
		Seed: s.seed, Progress: progress,
	}
}

// methodHelp lists the methods, one a line.
func methodHelp() (text string) {
	for _, entry := range methodTable() {
		text += fmt.Sprintf("\n  %-9s %s", entry.name, entry.summary)
	}
	return text
}

// completeWith offers fixed choices to the shell for a flag of cmd.
func completeWith(cmd *cobra.Command, flag string, choices ...string) {
	// It fails only for a flag that does not exist.
	_ = cmd.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp))
}
