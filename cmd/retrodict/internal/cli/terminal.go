package cli

import (
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/retrodict/retrodict"
	"github.com/retrodict/retrodict/internal/english"
	"github.com/retrodict/retrodict/report"
)

// screen returns the file descriptor of w if w is a terminal that takes escape codes.
func screen(w io.Writer) (fd int, ok bool) {
	file, ok := w.(*os.File)
	if !ok || os.Getenv("TERM") == "dumb" {
		return 0, false
	}
	return int(file.Fd()), term.IsTerminal(int(file.Fd()))
}

// styleOf says how text for w may look.
func styleOf(w io.Writer) report.Style {
	fd, ok := screen(w)
	if !ok {
		return report.Style{}
	}
	// A terminal of unknown size gets the default width.
	width, _, _ := term.GetSize(fd)
	return report.Style{Colour: os.Getenv("NO_COLOR") == "", Width: width}
}

// printJSON prints the result of --json. Numbers that may be infinite or undefined must be jsonnum.Number.
func printJSON(cmd *cobra.Command, result any) error {
	return report.WriteJSON(cmd.OutOrStdout(), result)
}

// printWarnings prints to standard error.
func printWarnings(cmd *cobra.Command, warnings []retrodict.Warning) {
	stderr := cmd.ErrOrStderr()
	style := styleOf(stderr)
	for _, warning := range warnings {
		fmt.Fprintln(stderr, style.Caution("warning:"), english.Printable(warning.Message))
	}
}
