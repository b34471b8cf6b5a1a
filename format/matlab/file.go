// Package matlab reads MAT files of versions 5 to 7: dense and sparse arrays, text, structs and cells, compressed
// or not. Version 7.3 is HDF5, which package netcdf reads.
package matlab

import (
	"bufio"
	"context"
	"encoding/binary"
	"io"

	"github.com/klauspost/compress/zlib"

	"github.com/retrodict/retrodict/dataset"
	"github.com/retrodict/retrodict/format/internal/raw"
)

const headerSize = 128

// File is an open MAT file. A field is named "scan.angles", one of several structs "runs(2).M", and a cell "runs{2}".
// A cell array of strings is one array of text.
type File struct {
	order     binary.ByteOrder
	variables []dataset.Variable
	// places has the matrix element of each variable, or those of its strings.
	places [][]place
}

// place says where the content of a matrix element lies.
type place struct {
	section    *io.SectionReader
	compressed bool
	// stored is the size in the file of the outermost variable around it.
	stored int64
}

// Recognise reports whether a file that begins with these bytes is a MAT file of version 5 to 7.
func Recognise(start []byte) bool {
	return len(start) >= headerSize && (string(start[124:128]) == "\x00\x01IM" || string(start[124:128]) == "\x01\x00MI")
}

// Open lists a MAT file of the given size.
func Open(ctx context.Context, r io.ReaderAt, size int64) (*File, error) {
	start := make([]byte, headerSize)
	if _, err := r.ReadAt(start, 0); err != nil {
		return nil, raw.ReadError(err)
	}
	if !Recognise(start) {
		return nil, dataset.Unsupported("this is not a MAT file of version 5 to 7; save it with -v7")
	}
	f := &File{order: binary.LittleEndian}
	if start[126] == 'M' {
		f.order = binary.BigEndian
	}
	for offset := int64(headerSize); offset < size; {
		kind, section, err := f.elementAt(io.NewSectionReader(r, 0, size), offset)
		if err != nil {
			return nil, err
		}
		if err := f.listTop(ctx, place{section, kind == miCompressed, section.Size()}); err != nil {
			return nil, err
		}
		offset += 8 + section.Size()
	}
	return f, nil
}

// Variables lists the arrays.
func (f *File) Variables() []dataset.Variable { return f.variables }

// elementAt returns the content of the matrix element, compressed or not, whose tag lies at offset.
func (f *File) elementAt(r *io.SectionReader, offset int64) (kind uint32, content *io.SectionReader, err error) {
	var tag [8]byte
	if _, err := r.ReadAt(tag[:], offset); err != nil {
		return 0, nil, raw.ReadError(err)
	}
	kind, size := f.order.Uint32(tag[:]), int64(f.order.Uint32(tag[4:]))
	if kind != miMatrix && kind != miCompressed {
		return 0, nil, damaged("a variable is not where it should be")
	}
	if size > r.Size()-offset-8 {
		return 0, nil, raw.ReadError(io.EOF)
	}
	outer, base, _ := r.Outer()
	return kind, io.NewSectionReader(outer, base+offset+8, size), nil
}

// open starts to read a matrix element, and reads its header.
func (f *File) open(p place) (*stream, header, error) {
	size := p.section.Size()
	s := &stream{order: f.order, stored: p.stored}
	s.R, s.N = io.NewSectionReader(p.section, 0, size), size
	if p.compressed {
		inflated, err := zlib.NewReader(bufio.NewReaderSize(s.R, int(min(size, 32<<10))))
		if err != nil {
			return nil, header{}, raw.ReadError(err)
		}
		var tag [8]byte
		if _, err := io.ReadFull(inflated, tag[:]); err != nil {
			return nil, header{}, raw.ReadError(err)
		}
		if f.order.Uint32(tag[:]) != miMatrix {
			return nil, header{}, damaged("compressed data hold no variable")
		}
		s.R, s.N = inflated, int64(f.order.Uint32(tag[4:]))
		if err := raw.CheckDeflate(size, s.N); err != nil {
			return nil, header{}, err
		}
	}
	h, err := s.header()
	return s, h, err
}
