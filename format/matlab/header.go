package matlab

import (
	"github.com/retrodict/retrodict/dataset"
)

// The classes of array that are not dense numbers.
const (
	classCell   = 1
	classStruct = 2
	classChar   = 4
	classSparse = 5
	classDouble = 6
	classOpaque = 17
)

// maxName is the longest name that MATLAB allows.
const maxName = 2048

// header is what comes first in every matrix element.
type header struct {
	class            byte
	complex, logical bool
	shape            []int
	name             string
}

func (s *stream) header() (header, error) {
	if s.N == 0 { // an empty field or cell
		return header{class: classDouble, shape: []int{0, 0}}, nil
	}
	flags, err := s.bytes()
	if err != nil {
		return header{}, err
	}
	if len(flags) != 8 {
		return header{}, damaged("a variable has no flags")
	}
	bits := s.order.Uint32(flags)
	h := header{class: byte(bits), complex: bits&0x800 != 0, logical: bits&0x200 != 0}
	if h.class != classOpaque {
		lengths, err := s.bytes()
		if err != nil {
			return header{}, err
		}
		if len(lengths) < 8 || len(lengths) > 4*dataset.MaxAxes {
			return header{}, damaged("a variable has too few or too many axes")
		}
		for ; len(lengths) >= 4; lengths = lengths[4:] {
			h.shape = append(h.shape, int(s.order.Uint32(lengths)))
		}
	}
	name, err := s.bytes()
	h.name = string(name[:min(len(name), maxName)])
	return h, err
}

func (h header) isContainer() bool { return h.class == classCell || h.class == classStruct }

func (h header) entryType() dataset.Type {
	numeric := [...]dataset.Type{dataset.Float64, dataset.Float32, dataset.Int8, dataset.Uint8, dataset.Int16,
		dataset.Uint16, dataset.Int32, dataset.Uint32, dataset.Int64, dataset.Uint64}
	switch {
	case h.class == classChar && len(h.shape) == 2:
		return dataset.Text
	case h.complex || h.class < classSparse || int(h.class) >= classDouble+len(numeric):
		return dataset.Other
	case h.logical:
		return dataset.Bool
	case h.class == classSparse:
		return dataset.Float64
	}
	return numeric[h.class-classDouble]
}

func (h header) variable(name string) dataset.Variable {
	v := dataset.Variable{Name: name, Shape: h.shape, Type: h.entryType(), Sparse: h.class == classSparse}
	if v.Type == dataset.Text {
		v.Shape = h.shape[:1] // each row of letters is a word
	}
	return v
}
