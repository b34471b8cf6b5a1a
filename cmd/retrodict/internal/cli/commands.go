package cli

import "github.com/spf13/cobra"

// commands lists the commands in the order of the help.
func commands() []*cobra.Command {
	return []*cobra.Command{
		newDemoCommand(),
		newSolveCommand(),

		newCompareCommand(),

		newMatrixCommand(),

		newLocateCommand(),

		newDeblurCommand(),

		newTomoCommand(),

		newInspectCommand(),
	}
}
