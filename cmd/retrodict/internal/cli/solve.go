package cli

import (
	"errors"
	"io"

	"github.com/spf13/cobra"

	"github.com/retrodict/retrodict"
	"github.com/retrodict/retrodict/problemfile"
	"github.com/retrodict/retrodict/release"
	"github.com/retrodict/retrodict/report"
)

type solveFlags struct {
	caseFlags
	outputFlags
	out string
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
	flags.caseFlags.bind(cmd, problemfile.New())
	cmd.Flags().StringVar(&flags.out, "out", "", "write report.html, result.json, estimate.csv, fit.csv and problem.toml to `DIR`")
	flags.outputFlags.bind(cmd)
	return cmd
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
	options, err := f.Options()
	if err != nil {
		return err
	}
	files := append(releaseFiles(), problemfile.Name)
	if err := f.outputFlags.check(inFolder(f.out, files)...); err != nil {
		return err
	}
	bar := startProgress(cmd, "solving")
	defer bar.stop()
	c, err := f.Load(ctx, f.json || f.out != "")
	if err != nil {
		return err
	}
	options.Settings.Progress = bar.set
	analysis, outcome := release.Analyse(ctx, c, options)
	if outcome != nil && !errors.Is(outcome, retrodict.ErrNotConverged) {
		return f.Blame(outcome)
	}
	result := report.Release{Analysis: analysis}
	if f.json || f.out != "" {
		if result.Provenance, err = f.provenance(c, f.out); err != nil {
			return err
		}
	}
	if f.out != "" {
		writers := releaseWriters(result)
		writers[problemfile.Name] = func(w io.Writer) error {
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
