// Package ledger keeps apart the files that a run reads and those that it is to write, whatever paths or links name them.
package ledger

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"sync"
)

type key struct{}

type ledger struct {
	sync.Mutex
	inputs, outputs []fs.FileInfo
}

// With returns a context whose inputs and outputs are kept apart. Under any other, this package does nothing.
func With(ctx context.Context) context.Context { return context.WithValue(ctx, key{}, &ledger{}) }

// Input notes that the file at path is read. It fails if the file is an output.
func Input(ctx context.Context, path string) error { return enter(ctx, path, false) }

// Output notes that the file at path is to be replaced. It fails if the file is an input.
func Output(ctx context.Context, path string) error { return enter(ctx, path, true) }

func enter(ctx context.Context, path string, isOutput bool) error {
	l, kept := ctx.Value(key{}).(*ledger)
	if !kept {
		return nil
	}
	info, err := os.Stat(path)
	if err != nil {
		return nil // a file that is not there cannot be lost
	}
	l.Lock()
	defer l.Unlock()
	own, other := &l.inputs, l.outputs
	if isOutput {
		own, other = &l.outputs, l.inputs
	}
	if slices.ContainsFunc(other, func(o fs.FileInfo) bool { return os.SameFile(o, info) }) {
		return fmt.Errorf("%s is both an input and an output, and an input is never replaced; write the result elsewhere, or read a copy", path)
	}
	*own = append(*own, info)
	return nil
}
