package cli

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"
)

func outputOf(path, text string, after func() error) output {
	return output{path, func(w io.Writer) error {
		if _, err := io.WriteString(w, strings.Repeat(text, 1<<17)); err != nil || after == nil {
			return err
		}
		return after()
	}}
}

func TestFailedWriteLeavesWhatWasThere(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	for _, failure := range []struct {
		want  error
		cause func() error
	}{
		{syscall.ENOSPC, func() error { return &fs.PathError{Op: "write", Path: "temporary", Err: syscall.ENOSPC} }},
		{context.Canceled, func() error { interrupt(); return nil }},
	} {
		folder := t.TempDir()
		old := filepath.Join(folder, "old.csv")
		if err := os.WriteFile(old, []byte("old"), 0o600); err != nil {
			t.Fatal(err)
		}
		flags := outputFlags{force: true}
		err := flags.write(ctx, outputOf(old, "x", nil), outputOf(filepath.Join(folder, "new", "deep", "b.csv"), "x", failure.cause))
		if !errors.Is(err, failure.want) || strings.Contains(err.Error(), "temporary") {
			t.Errorf("the error is %v, want %v", err, failure.want)
		}
		left, _ := os.ReadDir(folder)
		if text, _ := os.ReadFile(old); string(text) != "old" || len(left) != 1 {
			t.Errorf("after %v, the folder holds %v and the old file %d bytes", failure.want, left, len(text))
		}
	}
}

func TestCheckRefusesEarlyAndLeavesNoTrace(t *testing.T) {
	folder := t.TempDir()
	fresh := filepath.Join(folder, "new", "a.csv")
	flags := outputFlags{force: true}
	if err := flags.check(fresh, ""); err != nil {
		t.Error(err)
	}
	if flags.check(folder) == nil || flags.check(fresh, fresh) == nil {
		t.Error("a folder, or one file twice, passed")
	}
	if left, _ := os.ReadDir(folder); len(left) > 0 {
		t.Errorf("the check left %v", left)
	}
}

func TestForceKeepsLinksAndPermissions(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no such permissions")
	}
	private, link := filepath.Join(t.TempDir(), "private"), filepath.Join(t.TempDir(), "link")
	if err := errors.Join(os.WriteFile(private, nil, 0o600), os.Symlink(private, link)); err != nil {
		t.Fatal(err)
	}
	if err := new(outputFlags).write(t.Context(), outputOf(link, "x", nil)); err == nil {
		t.Error("a file was replaced without --force")
	}
	if err := (&outputFlags{force: true}).write(t.Context(), outputOf(link, "x", nil)); err != nil {
		t.Fatal(err)
	}
	if info, err := os.Stat(private); err != nil || info.Size() == 0 || info.Mode().Perm() != 0o600 {
		t.Errorf("the linked file is %v (%v)", info, err)
	}
}

func TestInputsAreNeverReplaced(t *testing.T) {
	t.Chdir(t.TempDir())
	const byHand = "# mine\nmatrix = 'M.csv'\nmeasurements = 'y.csv'\nmethod = 'tikhonov'\n"
	inputs := map[string]string{"M.csv": "1,0\n0,1\n1,1.5\n", "y.csv": "value\n2\n3\n6.5\n", "problem.toml": byHand}
	err := errors.Join(os.Mkdir("soft", 0o777), os.Mkdir("hard", 0o777))
	for name, text := range inputs {
		err = errors.Join(err, os.WriteFile(name, []byte(text), 0o600))
	}
	if err := errors.Join(err, os.Link("y.csv", "hard/fit.csv"), os.Symlink("../M.csv", "soft/estimate.csv")); err != nil {
		t.Skip(err)
	}
	for _, step := range []struct {
		line    string
		refused bool
	}{
		{"problem.toml --out soft", true}, {"problem.toml --out hard", true}, {"problem.toml --out .", false}, {"problem-as-run.toml --out saved", false},
		{"saved/problem.toml --out saved", false}, {"saved/problem.toml --first-guess saved/estimate.csv --out saved", true},
	} {
		var stderr strings.Builder
		status := Run(t.Context(), strings.Fields("solve --force "+step.line), io.Discard, &stderr)
		if (status != 0) != step.refused || strings.Contains(stderr.String(), "never replaced") != step.refused {
			t.Errorf("%s ends with %d: %s", step.line, status, &stderr)
		}
	}
	for name, text := range inputs {
		if now, _ := os.ReadFile(name); string(now) != text {
			t.Errorf("%s now holds %q", name, now)
		}
	}
	if _, err := os.Stat("saved/problem-as-run.toml"); err == nil {
		t.Error("an unchanged problem was saved twice")
	}
}
