package cli

import "github.com/spf13/cobra"

// commands lists the commands in the order of the help.
func commands() []*cobra.Command {
	return []*cobra.Command{
		newDemoCommand(),
		newSolveCommand(),

		newCompareCommand(),

		newMatrixCommand(),

		newDeblurCommand(),

		newTomoCommand(),

		newInspectCommand(),
	}
}

// demos lists the built-in examples. The first is the default.
func demos() []demo {
	return []demo{
		releaseDemo(),

		toyDemo(),
		lectureDemo(),

		deblurDemo(),

		tomoDemo(),
	}
}
