package netcdf

import (
	"context"
	"time"
)

type action int

const (
	openFile action = iota
	closeFile
	readAttribute
	readNumbers
	readText
	readNonzero
)

// request is one job for the library. Every use of the library is one, so that a child process can do it instead.
type request struct {
	Action action
	// File and Size are the file's id and length.
	File int32
	Size int64
	// Path or else Content is the file to open.
	Path    string
	Content []byte
	IsMAT   bool

	Variable      variable
	Attribute     string
	From, Lengths []uint
	// Count is the numbers in the block that From and Lengths describe.
	Count int
}

type reply struct {
	File      int32
	Variables []variable
	Text      string
	Numbers   []float64
	Words     []string
	Packed    []byte
	// Failure and Kind carry an error between processes: its text, and its place in [errorKinds].
	Failure string
	Kind    int
}

// do carries out a request wherever the library is. A block of numbers goes to into.
func (f *File) do(ctx context.Context, r request, into []float64) (got reply, err error) {
	if f.child != nil {
		r.File, r.Size, r.Count = f.id, f.size, len(into)
		return f.child.ask(r, into)
	}
	err = f.lib.call(func() (err error) {
		switch v := r.Variable; r.Action {
		case openFile:
			err = f.open(ctx, r.Path, r.Content)
			got.File, got.Variables = f.id, f.variables
		case closeFile:
			err = f.lib.check(f.lib.close(f.id))
			f.memory.Unpin()
		case readAttribute:
			got.Text, got.Numbers = f.attribute(v, r.Attribute)
		case readNumbers:
			if err = f.lib.check(f.lib.getVaraDouble(v.Group, v.ID, &r.From[0], &r.Lengths[0], &into[0])); err == nil {
				f.unpack(v, into)
			}
		case readNonzero:
			got.Packed, err = f.readNonzero(r)
		case readText:
			got.Words, err = f.readWords(v)
		}
		return err
	})
	return got, err
}

// allowance is the processor time after which a request is taken to be in an endless loop.
// Waiting for a slow disk or a busy machine does not count against it.
func (r request) allowance() time.Duration {
	// Any byte may be metadata, which is slow to parse.
	parsing := float64(r.Size) / 200e3
	seconds := 1 + min(parsing, 10)
	if r.Action == readNumbers || r.Action == readText || r.Action == readNonzero {
		entries := float64(max(1, r.Variable.Letters))
		for _, length := range r.Variable.Stored {
			entries *= float64(length)
		}
		// Each entry may be a chunk of its own, and the smallest block may need the whole variable to be unpacked.
		seconds += min(entries/20e3, parsing) + min(entries, 250*float64(r.Size))/2e6
	}
	return time.Duration(min(seconds, 3600) * float64(time.Second))
}
