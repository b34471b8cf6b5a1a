package cli

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"sync"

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
	outputs = slices.DeleteFunc(outputs, func(o output) bool { return o.path == "" })
	var d draft
	defer d.discard()
	targets := make([]string, len(outputs))
	for i, o := range outputs {
		var err error
		if targets[i], err = f.target(o.path); err != nil {
			return err
		}
		if err := d.fill(ctx, targets[i], o.write); err != nil {
			return writeError(o.path, err)
		}
	}
	drafts.Lock()
	defer drafts.Unlock()
	if err := ctx.Err(); err != nil {
		return err
	}
	for i, o := range outputs {
		if err := os.Rename(d.files[i], targets[i]); err != nil {
			return writeError(o.path, err)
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

// writeError names the user's path in place of the temporary one.
func writeError(path string, err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return fmt.Errorf("cannot write %s: %w; choose a folder that you may write to and that has room", path, pathErr.Err)
	}
	return fmt.Errorf("cannot write %s: %w", path, err)
}

// missingFolders lists folder and those above it that do not exist, outermost first.
func missingFolders(folder string) []string {
	if _, err := os.Stat(folder); !errors.Is(err, fs.ErrNotExist) || folder == filepath.Dir(folder) {
		return nil
	}
	return append(missingFolders(filepath.Dir(folder)), folder)
}

// draft is the temporary files and new folders of a write that is not complete.
type draft struct{ files, folders []string }

// drafts holds the open drafts. Its lock guards their contents too.
var drafts struct {
	sync.Mutex
	open []*draft
}

// create opens a temporary file in folder, which it makes if need be.
func (d *draft) create(folder string) (*os.File, error) {
	drafts.Lock()
	defer drafts.Unlock()
	if !slices.Contains(drafts.open, d) {
		drafts.open = append(drafts.open, d)
	}
	d.folders = append(d.folders, missingFolders(folder)...)
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return nil, err
	}
	// os.CreateTemp would ignore the user's umask.
	name := filepath.Join(folder, fmt.Sprintf(".retrodict-%016x.part", rand.Uint64()))
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err == nil {
		d.files = append(d.files, name)
	}
	return file, err
}

// fill writes a temporary file beside target, with target's permissions if it exists.
func (d *draft) fill(ctx context.Context, target string, write func(io.Writer) error) error {
	file, err := d.create(filepath.Dir(target))
	if err != nil {
		return err
	}
	defer file.Close()
	if old, err := os.Stat(target); err == nil {
		// Some file systems have no permissions to set.
		_ = file.Chmod(old.Mode().Perm())
	}
	buffered := bufio.NewWriterSize(interruptible{ctx, file}, 1<<16)
	if err := write(buffered); err != nil {
		return err
	}
	if err := buffered.Flush(); err != nil {
		return err
	}
	if err := file.Sync(); err != nil {
		return err
	}
	return file.Close()
}

func (d *draft) discard() {
	drafts.Lock()
	defer drafts.Unlock()
	d.remove()
	drafts.open = slices.DeleteFunc(drafts.open, func(other *draft) bool { return other == d })
}

func (d *draft) remove() {
	for _, name := range d.files {
		os.Remove(name)
	}
	for _, name := range slices.Backward(d.folders) {
		os.Remove(name)
	}
}

// abandonOutputs removes every open draft just before the process ends. It keeps the lock, so that none follows.
func abandonOutputs() {
	drafts.Lock()
	for _, d := range drafts.open {
		d.remove()
	}
}

// interruptible is a writer that fails once its context has ended.
type interruptible struct {
	ctx context.Context
	w   io.Writer
}

func (i interruptible) Write(p []byte) (int, error) {
	if err := i.ctx.Err(); err != nil {
		return 0, err
	}
	return i.w.Write(p)
}
