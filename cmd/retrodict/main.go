// Retrodict recovers causes from their measured effects. Run "retrodict --help" for its commands.
package main

import (
	"os"

	"github.com/retrodict/retrodict/cmd/retrodict/internal/cli"
)

func main() { os.Exit(cli.Main()) }
