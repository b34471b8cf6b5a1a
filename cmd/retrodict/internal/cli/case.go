package cli

import (
	"fmt"
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/retrodict/retrodict/method"
	"github.com/retrodict/retrodict/problemfile"
	"github.com/retrodict/retrodict/release"
	"github.com/retrodict/retrodict/report"
)

// caseFlags are the arguments and flags that describe a case and how to solve it. A command binds them, and then calls takeArguments.
type caseFlags struct {
	*problemfile.Problem
	// beforeEnsemble is the number of arguments that came before the first --ensemble.
	beforeEnsemble int
}

// bind makes flags of the problem's keys, but for its two arguments and those that only a problem file may bring.
func (f *caseFlags) bind(cmd *cobra.Command, problem *problemfile.Problem, without ...string) {
	f.Problem = problem
	ensemble := f.Keys.Lookup("ensemble")
	ensemble.DefValue = "" // or the help would show "[]"
	ensemble.Value = watchedList{ensemble.Value, ensemble.Value.(pflag.SliceValue), func() {
		if !ensemble.Changed {
			f.beforeEnsemble = cmd.Flags().NArg()
		}
	}}
	f.Keys.VisitAll(func(key *pflag.Flag) {
		if key.Name != "matrix" && key.Name != "measurements" && !slices.Contains(without, key.Name) {
			cmd.Flags().AddFlag(key)
		}
	})
	completeWith(cmd, "method", method.Names()...)
	completeWith(cmd, "alpha-rule", "cv", "gcv", "l-curve")
}

// watchedList is a list flag that tells when it is set.
type watchedList struct {
	pflag.Value
	pflag.SliceValue
	notify func()
}

func (w watchedList) Set(value string) error {
	w.notify()
	return w.Value.Set(value)
}

// takeArguments takes MATRIX [MEASUREMENTS], or reads PROBLEM.toml into the flags that were not given.
func (f *caseFlags) takeArguments(cmd *cobra.Command, args []string) error {
	// In "M y --ensemble M2 M3", as a shell's wildcard leaves it, M3 is a member too.
	if f.beforeEnsemble > 0 {
		for _, member := range args[f.beforeEnsemble:] {
			if err := f.Keys.Lookup("ensemble").Value.(pflag.SliceValue).Append(member); err != nil {
				return err
			}
		}
		args = args[:f.beforeEnsemble]
	}
	if err := arguments(1, 2)(cmd, args); err != nil {
		return err
	}
	if problemfile.Is(args[0]) {
		if len(args) > 1 {
			return usagef("%s names its own measurements; leave out %s", args[0], args[1])
		}
		return f.Read(args[0])
	}
	for i, arg := range args {
		if err := f.Keys.Set([]string{"matrix", "measurements"}[i], arg); err != nil {
			return err
		}
	}
	return nil
}

// provenance says how a result came about. With a folder, it has the problem file that repeats the result from there.
func (f *caseFlags) provenance(c *release.Case, folder string) (p report.Provenance, err error) {
	p = report.Provenance{Version: version(), Settings: problemfile.Given(f.Keys, "method", "level"), Seed: f.OptionsFor(nil).Settings.Seed}
	if p.Inputs, err = c.Inputs(); err == nil && folder != "" {
		p.ProblemFile, err = problemfile.Text(f.Keys, folder, "method", "seed")
	}
	return p, err
}

// methodHelp lists the methods, one a line.
func methodHelp() (text string) {
	for _, entry := range method.All() {
		text += fmt.Sprintf("\n  %-9s %s", entry.Name(), entry.Summary)
	}
	return text
}
