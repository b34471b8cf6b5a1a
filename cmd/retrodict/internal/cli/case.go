package cli

import (
	"fmt"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// caseSettings are the arguments and flags that describe a case. A command binds them, calls
// takeArguments, and then load.
type caseSettings struct {
	// problemFlags are the flags that a problem file may hold, with one for each of the two arguments.
	problemFlags *pflag.FlagSet

	matrix, measurements, firstGuess, truth, regions string
	ensemble                                         []string
	axes, species, ratios                            []string
	start, step, unit                                string
	interleaved, allowNegative, background           bool

	// beforeEnsemble is the number of arguments that came before the first --ensemble.
	beforeEnsemble int
}

// bind adds the flags to settings, which the caller then adds to cmd.
func (s *caseSettings) bind(cmd *cobra.Command, settings *pflag.FlagSet) {
	settings.StringSliceVar(&s.axes, "axes", nil, "axes of the unknowns, slowest first, as `height=6,time`: species, site, height, time, and lat,lon or y,x")
	settings.StringSliceVar(&s.species, "species", nil, "the columns are equal blocks of time steps, one for each of `A,B,C`")
	settings.BoolVar(&s.interleaved, "interleaved", false, "species vary fastest in the columns, not steps")
	settings.StringSliceVar(&s.ratios, "ratio", nil, "range of one species over another, as `B/A=3:10`; repeatable")
	settings.StringVar(&s.start, "start", "", "`TIME` at which the first step begins, such as 2020-04-01T03:00; UTC unless it has a zone")
	settings.StringVar(&s.step, "step", "", "`LENGTH` of a step, such as 30m, 1h or 1d")
	settings.StringVar(&s.unit, "unit", "", "`UNIT` of x, such as TBq; a label only")
	settings.BoolVar(&s.allowNegative, "allow-negative", false, "lift x ≥ 0")
	settings.StringVar(&s.firstGuess, "first-guess", "", "`ARRAY` with the release expected before any reading; for a map, the prior map")
	settings.BoolVar(&s.background, "background", false, "learn a constant background for each station")
	settings.StringSliceVar(&s.ensemble, "ensemble", nil, "further matrices for the same readings: `ARRAY...`")
	settings.StringVar(&s.truth, "truth", "", "`ARRAY` with the real release, to score the estimate against")
	settings.StringVar(&s.regions, "regions", "", "`ARRAY` of whole numbers in the shape of the unknowns or their map; each above 0 gets its own sum")
	ensemble := settings.Lookup("ensemble")
	ensemble.DefValue = "" // or the help would show "[]"
	ensemble.Value = watchedList{ensemble.Value, ensemble.Value.(pflag.SliceValue), func() {
		if len(s.ensemble) == 0 {
			s.beforeEnsemble = cmd.Flags().NArg()
		}
	}}
	s.problemFlags = settings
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
func (s *caseSettings) takeArguments(cmd *cobra.Command, args []string) error {
	// In "M y --ensemble M2 M3", as a shell's wildcard leaves it, M3 is a member too.
	if s.beforeEnsemble > 0 {
		args, s.ensemble = args[:s.beforeEnsemble], append(s.ensemble, args[s.beforeEnsemble:]...)
	}
	if err := arguments(1, 2)(cmd, args); err != nil {
		return err
	}
	all := newSettings()
	all.StringVar(&s.matrix, "matrix", "", "")
	all.StringVar(&s.measurements, "measurements", "", "")
	all.AddFlagSet(s.problemFlags)
	for _, name := range []string{"matrix", "measurements", "first-guess", "ensemble", "truth", "regions"} {
		all.Lookup(name).Annotations = map[string][]string{pathAnnotation: {}}
	}
	s.problemFlags = all
	if !isProblemFile(args[0]) {
		for i, arg := range args {
			if err := all.Set([]string{"matrix", "measurements"}[i], arg); err != nil {
				return err
			}
		}
		return nil
	}
	if len(args) > 1 {
		return usagef("%s names its own measurements; leave out %s", args[0], args[1])
	}
	if err := readProblemFile(args[0], all); err != nil {
		return err
	}
	if s.matrix == "" {
		return fmt.Errorf(`%s names no matrix; add a line such as matrix = "matrix.csv"`, args[0])
	}
	return nil
}
