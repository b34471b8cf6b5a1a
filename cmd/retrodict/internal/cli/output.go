package cli

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/retrodict/retrodict/format"
	"github.com/retrodict/retrodict/internal/ledger"
)

// output is a file to write. One with an empty path, from a flag that was not given, is skipped.
type output struct {
	path  string
	write func(w io.Writer) error
}

// outputFlags are --json and --force. A command calls check before its work, and write after it.
// No file that the command reads is replaced, with or without --force.
type outputFlags struct {
	json, force bool
	// command is nil until it runs. Its context holds the ledger of what it reads.
	command *cobra.Command
}

func (f *outputFlags) bind(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&f.json, "json", false, "print the result as one JSON object")
	cmd.Flags().BoolVar(&f.force, "force", false, "replace output files that exist, but never an input")
	cmd.PreRunE = func(cmd *cobra.Command, args []string) error {
		f.command = cmd
		cmd.SetContext(ledger.With(cmd.Context()))
		for _, arg := range args {
			path, _ := format.Split(arg)
			if err := ledger.Input(cmd.Context(), path); err != nil {
				return err
			}
		}
		return nil
	}
}

// claim fails if path is an input, and otherwise makes it fail to be read as one.
func (f *outputFlags) claim(path string) error {
	if f.command == nil {
		return nil
	}
	return ledger.Output(f.command.Context(), path)
}

// isOwnProblemFile reports whether path is the problem file that is being run.
func (f *outputFlags) isOwnProblemFile(path string) bool {
	return filepath.Base(path) == "problem.toml" && f.claim(path) != nil
}

// spareProblemFile leaves the problem file that is being run as it is. A text that differs from it goes beside it.
func (f *outputFlags) spareProblemFile(o output) (output, error) {
	var text bytes.Buffer
	if err := o.write(&text); err != nil {
		return o, err
	}
	if old, err := os.ReadFile(o.path); err != nil || bytes.Equal(old, text.Bytes()) {
		return output{}, err
	}
	beside := filepath.Join(filepath.Dir(o.path), "problem-as-run.toml")
	f.command.PrintErrf("note: %s is an input and stays as it is; %s repeats this run\n", o.path, beside)
	return output{beside, o.write}, nil
}

// check fails if the files could not be written, and leaves no trace. Empty paths are skipped.
func (f *outputFlags) check(paths ...string) error {
	var seen []string
	for _, path := range paths {
		if path == "" || f.isOwnProblemFile(path) {
			continue
		}
		target, err := f.target(path)
		if err != nil {
			return err
		}
		if slices.Contains(seen, target) {
			return usagef("%s is named for two outputs; give each its own file", path)
		}
		seen = append(seen, target)
		folder := filepath.Dir(target)
		if missing := missingFolders(folder); len(missing) > 0 {
			folder = filepath.Dir(missing[0])
		}
		var trial draft
		probe, err := trial.create(folder)
		if err != nil {
			return writeError(path, err)
		}
		probe.Close()
		trial.discard()
	}
	return nil
}

// write makes the files, and any folders that they need. All are complete on disk before the first
// takes its name, so a failure or an interrupt leaves what was there before.
func (f *outputFlags) write(ctx context.Context, outputs ...output) error {
	outputs = slices.Clone(outputs)
	for i, o := range outputs {
		if f.isOwnProblemFile(o.path) {
			var err error
			if outputs[i], err = f.spareProblemFile(o); err != nil {
				return writeError(o.path, err)
			}
		}
	}
	paths := make([]string, len(outputs))
	for i, o := range outputs {
		paths[i] = o.path
	}
	return f.stream(ctx, paths, func(writers []io.Writer) error {
		for i, o := range outputs {
			if o.path == "" {
				continue
			}
			if err := o.write(writers[i]); err != nil {
				return writeError(o.path, err)
			}
		}
		return nil
	})
}

// stream is write with all the files open at once. The writer of an empty path is nil.
func (f *outputFlags) stream(ctx context.Context, paths []string, fill func(writers []io.Writer) error) error {
	var d draft
	defer d.discard()
	var parts []*part
	writers := make([]io.Writer, len(paths))
	for i, path := range paths {
		if path == "" {
			continue
		}
		target, err := f.target(path)
		if err != nil {
			return err
		}
		p, err := d.open(ctx, path, target)
		if err != nil {
			return writeError(path, err)
		}
		defer p.file.Close()
		parts, writers[i] = append(parts, p), p.buffered
	}
	if err := fill(writers); err != nil {
		return err
	}
	for _, p := range parts {
		if err := cmp.Or(p.buffered.Flush(), p.file.Sync(), p.file.Close()); err != nil {
			return writeError(p.path, err)
		}
	}
	drafts.Lock()
	defer drafts.Unlock()
	if err := ctx.Err(); err != nil {
		return err
	}
	for _, p := range parts {
		if err := os.Rename(p.file.Name(), p.target); err != nil {
			return writeError(p.path, err)
		}
	}
	d.files, d.folders = nil, nil
	return nil
}

// target returns the file that writing to path replaces or creates, which for a link is the one it points to.
func (f *outputFlags) target(path string) (string, error) {
	if err := f.claim(path); err != nil {
		return "", err
	}
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return filepath.Abs(path)
	case err != nil:
		return "", writeError(path, err)
	case !info.Mode().IsRegular():
		return "", fmt.Errorf("%s is a folder or a device; name a file to write", path)
	case !f.force:
		return "", fmt.Errorf("%s exists; add --force to replace it, or choose another name", path)
	}
	resolved, err := filepath.EvalSymlinks(path)
	if err != nil {
		return "", writeError(path, err)
	}
	return filepath.Abs(resolved)
}

// failedWrite is an error that already names the user's path.
type failedWrite struct{ error }

func (e failedWrite) Unwrap() error { return e.error }

// writeError names the user's path in place of the temporary one.
func writeError(path string, err error) error {
	if named, ok := errors.AsType[failedWrite](err); ok {
		return named
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return failedWrite{fmt.Errorf("cannot write %s: %w; choose a folder that you may write to and that has room", path, pathErr.Err)}
	}
	return failedWrite{fmt.Errorf("cannot write %s: %w", path, err)}
}
