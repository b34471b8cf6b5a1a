// Package matlab reads MAT files of versions 5 to 7: dense and sparse arrays, text, structs and cells, compressed
// or not. Version 7.3 is HDF5, which package netcdf reads.
package matlab

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"fmt"
	"io"
	"slices"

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

// listTop lists one outermost variable. A compressed struct or cell is unpacked, so that its parts can be reached.
func (f *File) listTop(ctx context.Context, p place) error {
	s, h, err := f.open(p)
	if err != nil {
		return err
	}
	if h.name == "" { // MATLAB's own workspace for objects
		return nil
	}
	rest := p.section
	if p.compressed && h.isContainer() {
		var unpacked bytes.Buffer
		for s.N > 0 {
			if _, err := io.CopyN(&unpacked, s, min(s.N, 16<<20)); err != nil || ctx.Err() != nil {
				return cmp.Or(ctx.Err(), raw.ReadError(err))
			}
		}
		if err := raw.Finish(s.R); err != nil {
			return err
		}
		rest = io.NewSectionReader(bytes.NewReader(unpacked.Bytes()), 0, int64(unpacked.Len()))
		s.R, s.N = io.NewSectionReader(rest, 0, rest.Size()), rest.Size()
	}
	return f.list(ctx, h.name, p, h, s, rest, 0)
}

// list adds a variable, or all that lies in it. The stream s has read its header, and ends where whole does.
func (f *File) list(ctx context.Context, name string, p place, h header, s *stream, whole *io.SectionReader, depth int) error {
	if len(f.variables) >= dataset.MaxVariables || depth > dataset.MaxNesting {
		return dataset.TooLarge("the file is past the limit of %d variables, or of %d levels of structs and cells; save the arrays on their own",
			dataset.MaxVariables, dataset.MaxNesting)
	}
	if !h.isContainer() || slices.Contains(h.shape, 0) {
		f.variables, f.places = append(f.variables, h.variable(name)), append(f.places, []place{p})
		return ctx.Err()
	}
	count, err := dataset.Count(h.shape)
	if err != nil {
		return err
	}
	fields := []string{""}
	if h.class == classStruct {
		if fields, err = s.fieldNames(); err != nil {
			return err
		}
	}
	if len(fields) == 0 {
		f.variables, f.places = append(f.variables, h.variable(name)), append(f.places, []place{p})
	}
	first, offset := len(f.variables), whole.Size()-s.N+s.padding
	for i := range count * len(fields) {
		_, section, err := f.elementAt(whole, offset)
		if err != nil {
			return err
		}
		offset += 8 + (section.Size()+7)&^7
		part := place{section: section, stored: p.stored}
		inner, innerHeader, err := f.open(part)
		if err != nil {
			return err
		}
		if err := f.list(ctx, partName(name, h, count, i/len(fields), fields[i%len(fields)]), part, innerHeader, inner, section, depth+1); err != nil {
			return err
		}
	}
	if h.class == classCell {
		f.joinStrings(name, first, count)
	}
	return nil
}

func partName(name string, h header, count, index int, field string) string {
	switch {
	case h.class == classCell:
		return fmt.Sprintf("%s{%d}", name, index+1)
	case count > 1:
		return fmt.Sprintf("%s(%d).%s", name, index+1, field)
	}
	return name + "." + field
}

// joinStrings makes one variable of the count that were listed last, if each is one string.
func (f *File) joinStrings(name string, first, count int) {
	cells := f.variables[first:]
	if len(cells) != count || slices.ContainsFunc(cells, func(v dataset.Variable) bool { return v.Type != dataset.Text || v.Shape[0] > 1 }) {
		return
	}
	f.variables = append(f.variables[:first], dataset.Variable{Name: name, Shape: []int{count}, Type: dataset.Text})
	f.places = append(f.places[:first], slices.Concat(f.places[first:]...))
}

func (s *stream) fieldNames() ([]string, error) {
	width, err := s.bytes()
	if err != nil {
		return nil, err
	}
	names, err := s.bytes()
	if err != nil || len(names) == 0 {
		return nil, err
	}
	if len(width) != 4 || s.order.Uint32(width) == 0 || len(names)/int(s.order.Uint32(width)) > dataset.MaxVariables {
		return nil, damaged("the names of a struct's fields have no length")
	}
	var fields []string
	for padded := range slices.Chunk(names, int(s.order.Uint32(width))) {
		field, _, _ := bytes.Cut(padded, []byte{0})
		fields = append(fields, string(field[:min(len(field), maxName)]))
	}
	return fields, nil
}
