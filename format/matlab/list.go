package matlab

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/retrodict/retrodict/dataset"
	"github.com/retrodict/retrodict/format/internal/raw"
)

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
		return f.add(ctx, h.variable(name), p)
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
	first := parts{f, whole, whole.Size() - s.N + s.padding, p.stored}
	if h.class == classCell {
		if texts, err := first.strings(ctx, count); err != nil || texts != nil {
			return cmp.Or(err, f.add(ctx, dataset.Variable{Name: name, Shape: []int{count}, Type: dataset.Text}, texts...))
		}
	}
	if len(fields) == 0 || count > maxParts {
		return f.add(ctx, h.variable(name), p)
	}
	for i, rest := 0, first; i < count*len(fields); i++ {
		part, inner, innerHeader, err := rest.next()
		if err == nil {
			err = f.list(ctx, partName(name, h, count, i/len(fields), fields[i%len(fields)]), part, innerHeader, inner, part.section, depth+1)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// maxParts is the most cells, or structs of one array, that are listed one by one.
const maxParts = 500

func (f *File) add(ctx context.Context, v dataset.Variable, places ...place) error {
	f.variables, f.places = append(f.variables, v), append(f.places, places)
	return ctx.Err()
}

// parts walks through the matrix elements inside a struct or a cell array.
type parts struct {
	file           *File
	whole          *io.SectionReader
	offset, stored int64
}

func (p *parts) next() (place, *stream, header, error) {
	_, section, err := p.file.elementAt(p.whole, p.offset)
	if err != nil {
		return place{}, nil, header{}, err
	}
	p.offset += 8 + (section.Size()+7)&^7
	part := place{section: section, stored: p.stored}
	s, h, err := p.file.open(part)
	return part, s, h, err
}

// strings returns the places of the next count parts, if each is one string.
func (p parts) strings(ctx context.Context, count int) (places []place, err error) {
	for range count {
		part, _, h, err := p.next()
		if err = cmp.Or(err, ctx.Err()); err != nil || h.entryType() != dataset.Text || h.shape[0] > 1 {
			return nil, err
		}
		places = append(places, part)
	}
	return places, nil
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
