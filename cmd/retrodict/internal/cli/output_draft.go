package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"sync"
)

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

// part is the temporary file that will replace target, which the user calls path.
type part struct {
	ctx          context.Context
	path, target string
	file         *os.File
	buffered     *bufio.Writer
}

// Write fails once the context has ended.
func (p *part) Write(data []byte) (n int, err error) {
	if err = p.ctx.Err(); err == nil {
		n, err = p.file.Write(data)
	}
	if err != nil {
		return n, writeError(p.path, err)
	}
	return n, nil
}

// open starts a temporary file beside target, with target's permissions if it exists.
func (d *draft) open(ctx context.Context, path, target string) (*part, error) {
	file, err := d.create(filepath.Dir(target))
	if err != nil {
		return nil, err
	}
	if old, err := os.Stat(target); err == nil {
		// Some file systems have no permissions to set.
		_ = file.Chmod(old.Mode().Perm())
	}
	p := &part{ctx: ctx, path: path, target: target, file: file}
	p.buffered = bufio.NewWriterSize(p, 1<<16)
	return p, nil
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
