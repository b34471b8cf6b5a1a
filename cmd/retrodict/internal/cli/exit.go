package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/retrodict/retrodict"
	"github.com/retrodict/retrodict/format"
	"github.com/retrodict/retrodict/internal/english"
	"github.com/retrodict/retrodict/problemfile"
)

const (
	exitDone         = 0
	exitFailed       = 1
	exitUsage        = 2
	exitNotConverged = 3
	exitInterrupted  = 130
)

// usageError is a mistake in the command line itself, whatever the files hold.
type usageError struct{ error }

func (e usageError) Unwrap() error { return e.error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// exitStatus prints err, if any, and returns the status that it stands for.
// A command returns retrodict.ErrNotConverged, or an error that wraps it, after delivering its result.
func exitStatus(ctx context.Context, cmd *cobra.Command, err error) int {
	stderr := cmd.ErrOrStderr()
	if err == nil {
		return exitDone
	}
	if ctx.Err() != nil {
		fmt.Fprintln(stderr, "retrodict: interrupted")
		return exitInterrupted
	}
	if fault, ok := errors.AsType[*problemfile.KeyError](err); ok {
		err = usagef("%s", fault.Spell("--"))
	}
	if errors.Is(err, format.ErrRun) {
		err = fmt.Errorf("%w: use retrodict matrix RUNS... --at MEASUREMENTS, or for an unknown source retrodict locate", err)
	}
	message := english.Printable(strings.TrimSpace(err.Error()))
	switch {
	case errors.Is(err, retrodict.ErrNotConverged):
		fmt.Fprintf(stderr, "retrodict: %s; the result is the last iterate\n", message)
		return exitNotConverged
	case errors.As(err, new(usageError)):
		fmt.Fprintf(stderr, "retrodict: %s\nSee '%s --help'.\n", message, cmd.CommandPath())
		return exitUsage
	}
	fmt.Fprintf(stderr, "retrodict: %s\n", message)
	return exitFailed
}
