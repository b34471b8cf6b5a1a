package cli

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/retrodict/retrodict"
	"github.com/retrodict/retrodict/report"
)

// defaultSeed is the default of every --seed.
const defaultSeed = 1

// demo is a built-in example.
type demo struct {
	name, summary string
	// files names what the demo writes, such as "report.html".
	files []string
	run   func(ctx context.Context, seed uint64, progress func(done float64)) (*demoResult, error)
}

// demos lists the built-in examples. The first is the default.
func demos() []demo {
	return []demo{
		releaseDemo(),
		emergencyDemo(),
		ashDemo(),
		fluxDemo(),
		locateDemo(),
		toyDemo(),
		lectureDemo(),
		deblurDemo(),
		tomoDemo(),
	}
}

// demoResult is what a demo has to show.
type demoResult struct {
	// text prints the result for a person.
	text func(w io.Writer, style report.Style) error
	// json is the result of --json.
	json     any
	warnings []retrodict.Warning
	// files has a writer for each of demo.files.
	files map[string]func(w io.Writer) error
}

type demoFlags struct {
	outputFlags
	out  string
	seed uint64
}

func newDemoCommand() *cobra.Command {
	var flags demoFlags
	all := demos()
	var names []string
	list := ""
	for _, d := range all {
		names = append(names, d.name)
		list += fmt.Sprintf("\n  %-10s %s", d.name, d.summary)
	}
	cmd := &cobra.Command{
		Use:   "demo [" + strings.Join(names, "|") + "]",
		Short: "Run a built-in example",
		Long:  "Run a built-in example on simulated data, and write its report. The first is the default.\n" + list,
		Example: `  retrodict demo
  retrodict demo release --seed 7 --out demo
  retrodict demo deblur`,
		Args:      arguments(0, 1),
		ValidArgs: names,
		RunE: func(cmd *cobra.Command, args []string) error {
			chosen := 0
			if len(args) == 1 {
				chosen = slices.Index(names, args[0])
			}
			if chosen < 0 {
				return usagef("there is no demo %q; choose one of %s", args[0], strings.Join(names, ", "))
			}
			return runDemo(cmd, all[chosen], flags)
		},
	}
	cmd.Flags().StringVar(&flags.out, "out", "", "write the demo's files to `DIR` (default: a new temporary folder)")
	cmd.Flags().Uint64Var(&flags.seed, "seed", defaultSeed, "start of the random numbers")
	flags.bind(cmd)
	return cmd
}

func runDemo(cmd *cobra.Command, d demo, flags demoFlags) error {
	if err := flags.check(inFolder(flags.out, d.files)...); err != nil {
		return err
	}
	bar := startProgress(cmd, "demo "+d.name)
	defer bar.stop()
	result, err := d.run(cmd.Context(), flags.seed, bar.set)
	if err != nil {
		return err
	}
	folder := flags.out
	if folder == "" {
		if folder, err = os.MkdirTemp("", "retrodict-"+d.name+"-"); err != nil {
			return fmt.Errorf("%w; name a folder with --out", err)
		}
		// This removes the folder only if nothing was written to it.
		defer os.Remove(folder)
	}
	if err := flags.write(cmd.Context(), folderOutputs(folder, d.files, result.files)...); err != nil {
		return err
	}
	bar.stop()
	if flags.json {
		err = printJSON(cmd, result.json)
	} else {
		err = result.text(cmd.OutOrStdout(), styleOf(cmd.OutOrStdout()))
	}
	printWarnings(cmd, result.warnings)
	printWritten(cmd, folder, d.files)
	return err
}

// inFolder returns the paths of the named files, or none if the folder's flag was not given.
func inFolder(folder string, names []string) []string {
	if folder == "" {
		return nil
	}
	paths := make([]string, len(names))
	for i, name := range names {
		paths[i] = filepath.Join(folder, name)
	}
	return paths
}

func folderOutputs(folder string, names []string, writers map[string]func(io.Writer) error) (outputs []output) {
	for i, path := range inFolder(folder, names) {
		outputs = append(outputs, output{path, writers[names[i]]})
	}
	return outputs
}

// printWritten tells on standard error where the files are. The first is the one to open.
func printWritten(cmd *cobra.Command, folder string, names []string) {
	line := "Wrote " + filepath.Join(folder, names[0])
	if len(names) > 1 {
		line += ", and beside it " + strings.Join(names[1:], ", ")
	}
	fmt.Fprintln(cmd.ErrOrStderr(), line)
}
