package format

import (
	"bytes"
	"context"
	"io"

	"github.com/retrodict/retrodict/dataset"
	"github.com/retrodict/retrodict/format/cdump"
	"github.com/retrodict/retrodict/format/matlab"
	"github.com/retrodict/retrodict/format/netcdf"
	"github.com/retrodict/retrodict/format/npy"
	"github.com/retrodict/retrodict/format/picture"
	"github.com/retrodict/retrodict/format/srm"
	"github.com/retrodict/retrodict/format/xlsx"
)

// detect tells the format from the first bytes of the file, or of what it unpacks to, and lists the file.
func (f *File) detect(ctx context.Context, source *io.SectionReader) error {
	size := source.Size()
	start := make([]byte, min(size, 1024))
	if _, err := source.ReadAt(start, 0); err != nil && err != io.EOF {
		return err
	}
	begins := func(magic string) bool { return bytes.HasPrefix(start, []byte(magic)) }
	kind, isPicture := picture.Sniff(start)
	switch {
	case size == 0:
		return dataset.Malformed("the file is empty; copy or save it again")
	case begins("\x1f\x8b") && source == f.bytes:
		unpacked, err := gunzip(ctx, source)
		if err != nil {
			return err
		}
		return f.detect(ctx, unpacked)
	case begins(npy.Magic[:min(size, 6)]):
		return f.adopt("npy")(npy.Open(source, size))
	case begins("PK\x03\x04") && xlsx.Recognise(source, size):
		return f.adopt("xlsx")(openWorkbook(ctx, source))
	case begins("\xd0\xcf\x11\xe0"), begins("PK") && bytes.Contains(start, []byte("opendocument")):
		return dataset.Unsupported("this is an xls, ods or password-protected workbook; save it as xlsx or CSV")
	case begins("PK\x03\x04"), begins("PK\x05\x06"):
		return f.adopt("npz")(npy.OpenArchive(ctx, source, size))
	case netcdf.Recognise(start), begins("MATLAB 7.3"):
		return f.openNetCDF(ctx, source, start)
	case cdump.Recognise(start):
		forward, backward, err := cdump.Open(ctx, source)
		return f.adopt("HYSPLIT cdump")(grids{forward, backward}, err)
	case srm.Recognise(start):
		backward, err := srm.Read(ctx, source)
		return f.adopt("SRM")(grids{nil, backward}, err)
	case matlab.Recognise(start), begins("MATLAB 5.0 MAT-file"):
		return f.adopt("MAT")(matlab.Open(ctx, source, size))
	case isPicture:
		return f.adopt(kind.String())(openPictures(ctx, source, kind))
	case picture.Foreign(start) != nil:
		return picture.Foreign(start)
	}
	return f.openText(ctx, source)
}

func (f *File) openNetCDF(ctx context.Context, source *io.SectionReader, start []byte) error {
	format, path := "NetCDF or HDF5", ""
	if bytes.HasPrefix(start, []byte("MATLAB")) {
		format = "MAT 7.3"
	}
	if outer, _, _ := source.Outer(); outer == io.ReaderAt(f.handle) { // neither piped nor unpacked
		path = f.Path
	}
	return f.adopt(format)(netcdf.Open(ctx, path, source))
}

// single is the content of a file that holds one array, already read.
type single struct{ array *dataset.Array }

func (s single) Variables() []dataset.Variable {
	return []dataset.Variable{{Shape: s.array.Shape, Type: s.array.Type, Sparse: s.array.Stored != nil}}
}

func (s single) Read(context.Context, string) (*dataset.Array, error) { return s.array, nil }

// adopt returns a function that takes the result of opening the file in the named format.
func (f *File) adopt(format string) func(container, error) error {
	return func(content container, err error) error {
		if err == nil {
			f.Format, f.content = format, content
		}
		return err
	}
}
