package format

import (
	"bytes"
	"context"
	"io"

	"github.com/retrodict/retrodict/dataset"
	"github.com/retrodict/retrodict/format/matlab"
	"github.com/retrodict/retrodict/format/npy"
)

// detect tells the format from the file's first bytes, and lists the file.
func (f *File) detect(ctx context.Context) error {
	start := make([]byte, min(f.Size(), 1024))
	if _, err := f.bytes.ReadAt(start, 0); err != nil && err != io.EOF {
		return err
	}
	switch {
	case bytes.HasPrefix(start, []byte(npy.Magic)):
		return f.adopt("npy")(npy.Open(f.bytes, f.Size()))
	case bytes.HasPrefix(start, []byte("PK")):
		return f.adopt("npz")(npy.OpenArchive(ctx, f.bytes, f.Size()))
	case matlab.Recognise(start):
		return f.adopt("MAT")(matlab.Open(ctx, f.bytes, f.Size()))
	}
	return dataset.Unsupported("the format is unknown")
}

// adopt returns a function that takes the result of opening the file in the named format.
func (f *File) adopt(format string) func(container, error) error {
	return func(content container, err error) error {
		if err == nil {
			f.Format, f.content = format, content
		}
		return err
	}
}
