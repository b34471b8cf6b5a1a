package cli

import (
	"errors"
	"io"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/retrodict/retrodict"
	"github.com/retrodict/retrodict/release"
	"github.com/retrodict/retrodict/report"
)

type solveFlags struct {
	caseSettings
	methodSettings
	outputFlags
	methodName, out string
}

func newSolveCommand() *cobra.Command {
	var flags solveFlags
	cmd := &cobra.Command{
		Use:   "solve {MATRIX [MEASUREMENTS] | PROBLEM.toml}",
		Short: "Estimate a release, or any x in y = Mx + e",
		Long: `Estimate x in y = Mx + e, with intervals.

MATRIX has one row a reading and one column a time step. MEASUREMENTS is a vector, or a table with a
value column and any of station, lon, lat, start, end, sigma and limit. An array is FILE or FILE:NAME,
and one file that holds both M and y is a whole problem.

PROBLEM.toml holds the keys matrix and measurements, and any flag below except --out, --json and
--force. Flags on the command line override it.

Methods:` + methodHelp(),
		Example: `  retrodict solve matrix.csv measurements.csv --out result
  retrodict solve run.mat --start 2020-04-01T00:00 --step 1h --unit TBq
  retrodict solve M.npy doses.xlsx --species Cs-137,I-131 --ratio I-131/Cs-137=3:10
  retrodict solve data.h5:A data.h5:b --method lasso --json
  retrodict solve result/problem.toml --level 0.95`,
		RunE: flags.run,
	}
	flags.bindSettings(cmd)
	cmd.Flags().StringVar(&flags.out, "out", "", "write report.html, result.json, estimate.csv, fit.csv and problem.toml to `DIR`")
	flags.outputFlags.bind(cmd)
	completeWith(cmd, "method", methodNames()...)
	completeWith(cmd, "alpha-rule", "cv", "gcv", "l-curve")
	return cmd
}

func (f *solveFlags) bindSettings(cmd *cobra.Command) {
	settings := newSettings()
	settings.StringVar(&f.methodName, "method", methodNames()[0], "`NAME` of the method")
	f.caseSettings.bind(cmd, settings)
	f.methodSettings.bind(settings)
	cmd.Flags().AddFlagSet(settings)
}

// newSettings returns an empty set for the flags that a problem file may hold.
func newSettings() *pflag.FlagSet {
	settings := pflag.NewFlagSet("settings", pflag.ContinueOnError)
	settings.SortFlags = false
	return settings
}

// releaseFiles names what an analysis is saved as. The first is the one to open.
func releaseFiles() []string {
	return []string{"report.html", "result.json", "estimate.csv", "fit.csv"}
}

func releaseWriters(r report.Release) map[string]func(io.Writer) error {
	return map[string]func(io.Writer) error{
		"report.html": r.WriteHTML, "result.json": r.WriteJSON, "estimate.csv": r.WriteEstimateCSV, "fit.csv": r.WriteFitCSV,
	}
}

func (f *solveFlags) run(cmd *cobra.Command, args []string) error {
	ctx := cmd.Context()
	if err := f.takeArguments(cmd, args); err != nil {
		return err
	}
	method, err := f.method(f.methodName)
	if err != nil {
		return err
	}
	if err := f.refuseIgnored(f.methodName); err != nil {
		return err
	}
	files := append(releaseFiles(), problemFileName)
	if err := f.outputFlags.check(inFolder(f.out, files)...); err != nil {
		return err
	}
	bar := startProgress(cmd, "solving")
	defer bar.stop()
	c, err := f.load(ctx, f.json || f.out != "")
	if err != nil {
		return err
	}
	analysis, outcome := release.Analyse(ctx, c, &release.Options{Method: method, Settings: f.settings(bar.set), Level: f.level})
	if outcome != nil && !errors.Is(outcome, retrodict.ErrNotConverged) {
		return f.blame(outcome)
	}
	result := report.Release{Analysis: analysis}
	if f.json || f.out != "" {
		if result.Provenance, err = f.provenance(c); err != nil {
			return err
		}
	}
	if f.out != "" {
		writers := releaseWriters(result)
		writers[problemFileName] = func(w io.Writer) error {
			_, err := io.WriteString(w, result.Provenance.ProblemFile)
			return err
		}
		if err := f.write(ctx, folderOutputs(f.out, files, writers)...); err != nil {
			return err
		}
	}
	bar.stop()
	if f.json {
		err = result.WriteJSON(cmd.OutOrStdout())
	} else {
		err = result.WriteText(cmd.OutOrStdout(), styleOf(cmd.OutOrStdout()))
	}
	if err != nil {
		return err
	}
	printWarnings(cmd, analysis.Warnings)
	if f.out != "" {
		printWritten(cmd, f.out, files)
	}
	return outcome
}

func (f *solveFlags) provenance(c *release.Case) (report.Provenance, error) {
	settings := map[string]any{}
	for _, s := range givenSettings(f.problemFlags, func(spec string) string { return spec }, "method", "level") {
		settings[s.name] = s.value
	}
	p := report.Provenance{Version: version(), Settings: settings, Seed: f.seed}
	var err error
	if p.Inputs, err = c.Inputs(); err == nil && f.out != "" {
		p.ProblemFile, err = problemText(f.problemFlags, f.out)
	}
	return p, err
}
