package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/retrodict/retrodict"
	"github.com/retrodict/retrodict/forecast"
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

MATRIX has one row a reading and one column an unknown: a time step, or with --axes also a height,
a site or a cell of a map. MEASUREMENTS is a vector, or a table with a value column and any of station,
lon, lat, start, end, sigma, limit, kind, species and unit. Rows without a value are forecast.
An array is FILE or FILE:NAME, and one file that holds both M and y is a whole problem.

PROBLEM.toml holds the keys matrix and measurements, and any flag below except --out, --json and
--force. Flags on the command line override it.

Methods:` + methodHelp(),
		Example: `  retrodict solve matrix.csv measurements.csv --out result
  retrodict solve run.mat --start 2020-04-01T00:00 --step 1h --unit TBq
  retrodict solve M.npy doses.xlsx --species Cs-137,I-131 --ratio I-131/Cs-137=3:10
  retrodict solve ash.npz loads.csv --axes height=6,time
  retrodict solve footprints.npy towers.csv --axes lat,lon --first-guess prior.npy --regions districts.npy
  retrodict solve problem.toml --threshold nSv/h=300 --previous 0900/result.json --out 1000
  retrodict solve data.h5:A data.h5:b --method lasso --json
  retrodict solve result/problem.toml --level 0.95`,
		RunE: flags.run,
	}
	flags.caseFlags.bind(cmd, problemfile.New())
	cmd.Flags().StringVar(&flags.out, "out", "", "write report.html, result.json, estimate.csv, fit.csv, draws.npy, forecast.csv and problem.toml to `DIR`")
	flags.outputFlags.bind(cmd)
	return cmd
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
	if err := f.outputFlags.check(inFolder(f.out, append(report.ReleaseFiles(), problemfile.Name))...); err != nil {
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
	if result.Forecast, err = forecast.Make(ctx, analysis); err != nil {
		return err
	}
	if f.json || f.out != "" {
		if result.Provenance, err = f.provenance(c, f.out); err != nil {
			return err
		}
	}
	var files []string
	if f.out != "" {
		if files, err = f.save(ctx, result); err != nil {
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
	printWarnings(cmd, result.AllWarnings())
	if f.out != "" {
		printWritten(cmd, f.out, files)
	}
	return outcome
}

// save writes the result's files, and removes those of the result that it replaces which it has none for.
func (f *solveFlags) save(ctx context.Context, result report.Release) ([]string, error) {
	files, writers := result.Files()
	files, writers[problemfile.Name] = append(files, problemfile.Name), func(w io.Writer) error {
		_, err := io.WriteString(w, result.Provenance.ProblemFile)
		return err
	}
	stale := slices.DeleteFunc(report.ReleaseFiles(), func(name string) bool { return writers[name] != nil || !isOfEarlierResult(f.out, name) })
	if err := f.write(ctx, folderOutputs(f.out, files, writers)...); err != nil {
		return nil, err
	}
	for _, path := range inFolder(f.out, stale) {
		if err := os.Remove(path); err != nil {
			return nil, fmt.Errorf("the result is written, but a file of the one before is still beside it: %w", err)
		}
	}
	return files, nil
}

// isOfEarlierResult tells a file that was written together with the folder's result.json from a user's own of that name.
func isOfEarlierResult(folder, name string) bool {
	const longestWrite = 10 * time.Minute
	result, resultErr := os.Stat(filepath.Join(folder, "result.json"))
	file, err := os.Stat(filepath.Join(folder, name))
	return resultErr == nil && err == nil && file.ModTime().Sub(result.ModTime()).Abs() < longestWrite
}
