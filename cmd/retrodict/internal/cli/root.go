// Package cli is the retrodict command: its flags, files and exit statuses. It holds no mathematics.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime/debug"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/retrodict/retrodict/format/netcdf"
	"github.com/retrodict/retrodict/problemfile"
)

// interruptGrace is how long an interrupted command may take to return before the process ends without it.
const interruptGrace = 400 * time.Millisecond

// Main runs the command line of this process and returns its exit status.
func Main() int {
	netcdf.Isolate()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	done := make(chan int, 1)
	go func() { done <- Run(ctx, os.Args[1:], os.Stdout, os.Stderr) }()
	select {
	case status := <-done:
		return status
	case <-ctx.Done():
	}
	select {
	case status := <-done:
		return status
	case <-time.After(interruptGrace):
		abandonOutputs()
		fmt.Fprintln(os.Stderr, "\nretrodict: interrupted")
		return exitInterrupted
	}
}

// Run runs one command line and returns its exit status.
func Run(ctx context.Context, args []string, stdout, stderr io.Writer) (status int) {
	defer func() {
		if cause := recover(); cause != nil {
			fmt.Fprintf(stderr, "retrodict: internal error: %v\nThis is a fault of retrodict %s, not of your input. Please report it with the command line.\n", cause, version())
			status = exitFailed
		}
	}()
	root := newRootCommand()
	// Cobra reads the process's own arguments when given nil.
	root.SetArgs(append([]string{}, args...))
	root.SetOut(stdout)
	root.SetErr(stderr)
	// What fails before a command's own work begins is a matter of usage.
	started := false
	onRun(root, func() { started = true })
	cmd, err := root.ExecuteContextC(ctx)
	if err != nil && !started {
		err = usageError{err}
	}
	return exitStatus(ctx, cmd, err)
}

func newRootCommand() *cobra.Command {
	cobra.EnableCommandSorting = false
	root := &cobra.Command{
		Use:   "retrodict",
		Short: "Recover causes from their measured effects",
		Long: `Retrodict estimates x in y = Mx + e, with nothing to tune and with error bars:
a release from station readings, a sharp picture from a blurred one, a slice from its projections.

Exit status: 0 done, 1 bad input or failure, 2 wrong usage, 3 not converged, 130 interrupted.`,
		Example: `  retrodict demo
  retrodict solve matrix.csv measurements.csv --out result
  retrodict deblur shaken.jpg --out sharp.png`,
		Version:       version(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetFlagErrorFunc(func(_ *cobra.Command, err error) error {
		if invalid, ok := errors.AsType[*pflag.InvalidValueError](err); ok {
			return problemfile.BadValue("--"+invalid.GetFlag().Name, invalid.GetFlag(), invalid.GetValue(), invalid.Unwrap())
		}
		return err
	})
	root.AddCommand(commands()...)
	for _, cmd := range root.Commands() {
		cmd.Flags().SortFlags = false
	}
	return root
}

// completeWith offers fixed choices to the shell for a flag of cmd.
func completeWith(cmd *cobra.Command, flag string, choices ...string) {
	// It fails only for a flag that does not exist.
	_ = cmd.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp))
}

// onRun makes cmd and the commands below it call notify once their flags and arguments are accepted.
func onRun(cmd *cobra.Command, notify func()) {
	if run := cmd.RunE; run != nil {
		cmd.RunE = func(cmd *cobra.Command, args []string) error {
			notify()
			return run(cmd, args)
		}
	}
	for _, child := range cmd.Commands() {
		onRun(child, notify)
	}
}

// arguments accepts from least to most arguments, and otherwise shows how the command is called.
func arguments(least, most int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		switch {
		case len(args) < least:
			return usagef("an argument is missing; the form is: %s", cmd.UseLine())
		case len(args) > most:
			return usagef("%s is more than %s takes; the form is: %s", strings.Join(args[most:], " "), cmd.Name(), cmd.UseLine())
		}
		return nil
	}
}

// version is the module's version as the Go tool stamped it.
func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}
