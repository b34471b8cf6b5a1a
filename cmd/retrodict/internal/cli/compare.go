package cli

import (
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/retrodict/retrodict"
	"github.com/retrodict/retrodict/penalty"
	"github.com/retrodict/retrodict/problemfile"
	"github.com/retrodict/retrodict/release"
	"github.com/retrodict/retrodict/report"
)

type compareFlags struct {
	caseFlags
	outputFlags
	sweep         bool
	leaveOut, out string
}

func newCompareCommand() *cobra.Command {
	var flags compareFlags
	cmd := &cobra.Command{
		Use:   "compare {MATRIX [MEASUREMENTS] | PROBLEM.toml}",
		Short: "Run several methods on one problem, side by side",
		Long: `Run several methods on one problem, and print their totals, their misfit, their misfit on stations
that they did not see, and their time. With --truth the table also has each method's error.

The input is that of solve. Without --method, all methods run except gibbs, which is slow, and ls-apci
where there is no --ratio. A method that cannot take the problem gets an empty row and a warning.

Methods:` + methodHelp(),
		Example: `  retrodict compare matrix.csv measurements.csv
  retrodict compare run.mat --truth truth.csv --sweep --out comparison
  retrodict compare result/problem.toml --method auto,lasso --leave-out station`,
		RunE: flags.run,
	}
	flags.caseFlags.bind(cmd, problemfile.NewComparison(), "threshold", "previous", "regions", "title", "site", "author", "source")
	cmd.Flags().BoolVar(&flags.sweep, "sweep", false, "also show tikhonov, lasso and ls-apci against alpha, from 1e-5 to 1e5")
	cmd.Flags().StringVar(&flags.leaveOut, "leave-out", "", "also rerun the first method without each `station`")
	cmd.Flags().StringVar(&flags.out, "out", "", "write report.html, comparison.json and comparison.csv to `DIR`")
	flags.outputFlags.bind(cmd)
	completeWith(cmd, "leave-out", "station")
	return cmd
}

// chooseMethods returns the methods named on the command line. Otherwise it returns the usual ones,
// after any that a problem file names: a file saved by solve is here to be compared with the others.
func (f *compareFlags) chooseMethods(typed bool) (methods []retrodict.Method, err error) {
	if methods, err = f.Compared(!typed); err != nil {
		return nil, err
	}
	if f.sweep {
		// The sweep's methods use the ratios and the background, whichever are in the table.
		return methods, f.RefuseIgnored(append([]retrodict.Method{penalty.NNLS{}}, methods...)...)
	}
	return methods, f.RefuseIgnored(methods...)
}

func (f *compareFlags) run(cmd *cobra.Command, args []string) error {
	typed := cmd.Flags().Changed("method")
	if err := f.takeArguments(cmd, args); err != nil {
		return err
	}
	if cmd.Flags().Changed("leave-out") && strings.TrimSuffix(strings.ToLower(f.leaveOut), "s") != "station" {
		return usagef("--leave-out is %q, but only stations can be left out: write --leave-out station", f.leaveOut)
	}
	methods, err := f.chooseMethods(typed)
	if err != nil {
		return err
	}
	files := []string{"report.html", "comparison.json", "comparison.csv"}
	if err := f.outputFlags.check(inFolder(f.out, files)...); err != nil {
		return err
	}
	bar := startProgress(cmd, "comparing")
	defer bar.stop()
	c, err := f.Load(cmd.Context(), f.json || f.out != "")
	if err != nil {
		return err
	}
	result, err := f.compare(cmd, c, methods, bar.set)
	if err != nil {
		return f.Blame(err)
	}
	if f.json || f.out != "" {
		if result.Provenance, err = f.provenance(c, ""); err != nil {
			return err
		}
	}
	writers := map[string]func(io.Writer) error{files[0]: result.WriteHTML, files[1]: result.WriteJSON, files[2]: result.WriteCSV}
	if err := f.write(cmd.Context(), folderOutputs(f.out, files, writers)...); err != nil {
		return err
	}
	bar.stop()
	if f.json {
		err = result.WriteJSON(cmd.OutOrStdout())
	} else {
		err = result.WriteText(cmd.OutOrStdout(), styleOf(cmd.OutOrStdout()))
	}
	printWarnings(cmd, result.Warnings())
	if f.out != "" {
		printWritten(cmd, f.out, files)
	}
	if err == nil && slices.ContainsFunc(result.Entries, func(e release.Entry) bool { return e.Err == nil && !e.Result.Converged }) &&
		!f.OptionsFor(nil).Settings.FixedIterations {
		return retrodict.ErrNotConverged
	}
	return err
}

// compare does the work, and gives each of its parts an equal share of the progress bar.
func (f *compareFlags) compare(cmd *cobra.Command, c *release.Case, methods []retrodict.Method, progress func(float64)) (result report.Comparison, err error) {
	ctx, options := cmd.Context(), *f.OptionsFor(methods[0])
	var parts []func() error
	// This comes first, since it is the one that may refuse the case.
	if f.leaveOut != "" {
		parts = append(parts, func() (err error) {
			result.Influence, err = release.LeaveStationsOut(ctx, c, &options)
			return err
		})
	}
	parts = append(parts, func() (err error) {
		result.Comparison, err = release.Compare(ctx, c, methods, &options)
		return err
	})
	if f.sweep {
		parts = append(parts, func() (err error) {
			result.Sweep, err = release.SweepWeights(ctx, c, &options.Settings)
			return err
		})
	}
	for k := 0; k < len(parts) && err == nil; k++ {
		options.Settings.Progress = func(done float64) { progress((float64(k) + done) / float64(len(parts))) }
		err = parts[k]()
	}
	return result, err
}
