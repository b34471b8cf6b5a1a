package format

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/retrodict/retrodict/dataset"
	"github.com/retrodict/retrodict/format/npy"
	"github.com/retrodict/retrodict/internal/ledger"
)

// maxPiped is the most bytes that are taken from a pipe, which has to be held in memory.
const maxPiped = 4 << 30

// container is what the package of each format provides.
type container interface {
	Variables() []dataset.Variable
	Read(ctx context.Context, name string) (*dataset.Array, error)
}

// File is an open file of any known format. Its errors begin with its path.
type File struct {
	// Path is the path that the file was opened by.
	Path string
	// Format names the format for people, such as "MAT".
	Format string

	content container
	bytes   *io.SectionReader
	handle  *os.File
	// shared says that the handle outlives Close, for a digest or a matrix that still reads it.
	// It is then closed when nothing refers to it any more.
	shared bool
	// kept holds, by name, the arrays that [File.Block] had to read whole.
	kept sync.Map
}

// Open opens a file and lists what it holds.
func Open(ctx context.Context, path string) (*File, error) {
	if err := ledger.Input(ctx, path); err != nil {
		return nil, err
	}
	f := &File{Path: path}
	err := f.openBytes()
	if err == nil {
		err = f.detect(ctx, f.bytes)
	}
	if err != nil {
		f.Close()
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return f, nil
}

func (f *File) openBytes() (err error) {
	if f.handle, err = os.Open(f.Path); errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%w; check the path", fs.ErrNotExist)
	} else if err != nil {
		return errors.Unwrap(err)
	}
	info, err := f.handle.Stat()
	switch {
	case err != nil:
		return err
	case info.IsDir():
		return errors.New("this is a folder; name a file in it")
	case info.Mode().IsRegular():
		f.bytes = io.NewSectionReader(f.handle, 0, info.Size())
	case info.Mode()&fs.ModeDevice != 0:
		return errors.New("this is a device; name a file or a pipe")
	default:
		piped, err := io.ReadAll(io.LimitReader(f.handle, maxPiped+1))
		if err != nil {
			return err
		}
		if len(piped) > maxPiped {
			return dataset.TooLarge("a pipe may bring at most %d GiB; save the data as a file", maxPiped>>30)
		}
		f.bytes = io.NewSectionReader(bytes.NewReader(piped), 0, int64(len(piped)))
	}
	return nil
}

// Close releases the file. Arrays that were read from it stay usable.
func (f *File) Close() {
	if closer, ok := f.content.(interface{ Close() }); ok {
		closer.Close()
	}
	if f.handle != nil && !f.shared {
		f.handle.Close()
	}
	f.content = nil
	f.kept.Clear()
}

// Size returns the file's length in bytes.
func (f *File) Size() int64 { return f.bytes.Size() }

// Digest starts to compute the file's SHA-256 in the background, and returns a function that waits for it.
// The work goes on after [File.Close], until it is done or the context ends.
func (f *File) Digest(ctx context.Context) func() (string, error) {
	f.shared = true
	content, path := io.NewSectionReader(f.bytes, 0, f.Size()), f.Path
	wait := sync.OnceValues(func() (string, error) {
		hash, buffer := sha256.New(), make([]byte, min(content.Size(), 64<<10))
		for ctx.Err() == nil {
			n, err := content.Read(buffer)
			hash.Write(buffer[:n])
			if err == io.EOF {
				return hex.EncodeToString(hash.Sum(nil)), nil
			} else if err != nil {
				return "", fmt.Errorf("%s: %w", path, err)
			}
		}
		return "", ctx.Err()
	})
	go wait()
	return wait
}

// Digest returns the SHA-256 of a file without interpreting it, or nothing for a pipe, which cannot be read again.
func Digest(ctx context.Context, path string) (string, error) {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return "", nil
	}
	f := &File{Path: path}
	defer func() { f.handle.Close() }() // File.Close would leave it to a digest that may still be running
	if err := f.openBytes(); err != nil {
		return "", fmt.Errorf("%s: %w", path, err)
	}
	return f.Digest(ctx)()
}

// Variables lists the arrays in the file. The only array of a format without names has an empty one.
func (f *File) Variables() []dataset.Variable { return f.content.Variables() }

// Array reads the array of the given name. An empty name means the only array of numbers; single numbers
// beside it do not count.
func (f *File) Array(ctx context.Context, name string) (*dataset.Array, error) {
	name, err := f.resolve(name)
	if err != nil {
		return nil, err
	}
	array, err := f.bareArray(ctx, name)
	if err != nil {
		return nil, err
	}
	if axes := f.axesOf(ctx, name, array.Shape); axes != nil {
		array.Axes = axes
	}
	return array, nil
}

// bareArray reads the array that has exactly this name, without the coordinates of its axes.
func (f *File) bareArray(ctx context.Context, name string) (*dataset.Array, error) {
	array, err := f.content.Read(ctx, name)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", f.Spec(name), err)
	}
	if _, streams := array.Stored.(*npy.Matrix); streams {
		f.shared = true
	}
	return array, nil
}

// Spec returns the FILE[:NAME] of one of the file's arrays.
func (f *File) Spec(name string) string {
	if name == "" {
		return f.Path
	}
	return f.Path + ":" + name
}

// resolve returns the exact name of the variable that a user means.
func (f *File) resolve(name string) (string, error) {
	if _, ok := f.content.(*tables); ok {
		return name, nil
	}
	variables := f.Variables()
	if name == "" {
		if len(variables) == 1 {
			return variables[0].Name, nil
		}
		if found := f.Filter(func(v dataset.Variable) bool { return v.Type.Numeric() && dataset.Rank(v.Shape) > 0 }); len(found) == 1 {
			return found[0].Name, nil
		}
		return "", f.Unclear("it is unclear which array to read")
	}
	name = strings.TrimPrefix(name, "/")
	if slices.ContainsFunc(variables, func(v dataset.Variable) bool { return v.Name == name }) {
		return name, nil
	}
	if found := f.Filter(func(v dataset.Variable) bool { return strings.EqualFold(v.Name, name) }); len(found) == 1 {
		return found[0].Name, nil
	}
	if len(variables) == 1 && variables[0].Name == "" {
		return "", fmt.Errorf("%s: the file holds one array, which has no name; leave out %q", f.Path, ":"+name)
	}
	return "", f.Unclear(fmt.Sprintf("there is no variable %q", name))
}

// Filter returns the variables that pass a test.
func (f *File) Filter(keep func(dataset.Variable) bool) []dataset.Variable {
	return slices.DeleteFunc(slices.Clone(f.Variables()), func(v dataset.Variable) bool { return !keep(v) })
}

// Unclear returns an error that gives the cause, lists the file's variables and shows how to name one.
func (f *File) Unclear(cause string) error {
	const most = 24
	variables := f.Variables()
	if len(variables) == 0 {
		return fmt.Errorf("%s: the file holds no arrays", f.Path)
	}
	var listed []string
	for _, v := range variables[:min(len(variables), most)] {
		listed = append(listed, fmt.Sprintf("%s (%s)", v.Name, dataset.ShapeString(v.Shape)))
	}
	if len(variables) > most {
		listed = append(listed, fmt.Sprintf("and %d more", len(variables)-most))
	}
	return fmt.Errorf("%s: %s; choose one as %s:NAME from %s", f.Path, cause, f.Path, strings.Join(listed, ", "))
}
