package cli

import (
	"io"
	"testing"
)

// With one iteration, this is the cost of all that surrounds a method.
func BenchmarkSolveCommand(b *testing.B) {
	args := []string{"solve", "../../../../examples/problem.toml", "--method", "ls-apci", "--max-iter", "1", "--tol", "0", "--json"}
	for b.Loop() {
		if status := Run(b.Context(), args, io.Discard, io.Discard); status != exitDone {
			b.Fatal("exit status", status)
		}
	}
}
