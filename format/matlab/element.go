package matlab

import (
	"encoding/binary"
	"io"

	"github.com/retrodict/retrodict/dataset"
	"github.com/retrodict/retrodict/format/internal/raw"
)

// The kinds of data element that are not plain numbers.
const (
	miMatrix     = 14
	miCompressed = 15
	miUTF8       = 16
	miUTF16      = 17
	miUTF32      = 18
)

// numberType returns what a data element of the given kind holds.
func numberType(kind uint32) dataset.Type {
	const none = dataset.Other
	types := [...]dataset.Type{none, dataset.Int8, dataset.Uint8, dataset.Int16, dataset.Uint16, dataset.Int32, dataset.Uint32,
		dataset.Float32, none, dataset.Float64, none, none, dataset.Int64, dataset.Uint64,
		miMatrix: none, miCompressed: none, miUTF8: dataset.Uint8, miUTF16: dataset.Uint16, miUTF32: dataset.Uint32}
	if kind >= uint32(len(types)) {
		return none
	}
	return types[kind]
}

// stream reads the data elements inside one matrix element.
type stream struct {
	// The reader's N is what is left of the matrix.
	io.LimitedReader
	order binary.ByteOrder
	// stored is the size of the compressed bytes that the matrix comes from.
	stored int64
	// padding follows the data of the element that was begun last.
	padding int64
}

func damaged(what string) error {
	return dataset.Malformed("the MAT file is damaged (%s); copy or save it again", what)
}

// tag begins the next element, whose size bytes can then be read.
func (s *stream) tag() (kind uint32, size int64, err error) {
	var word [8]byte
	if _, err := io.ReadFull(s, word[:s.padding]); err != nil {
		return 0, 0, raw.ReadError(err)
	}
	if _, err := io.ReadFull(s, word[:4]); err != nil {
		return 0, 0, raw.ReadError(err)
	}
	kind = s.order.Uint32(word[:])
	if small := int64(kind >> 16); small != 0 { // up to four bytes share their word with the tag
		if small > min(4, s.N) {
			return 0, 0, damaged("a small element is too long")
		}
		s.padding = 4 - small
		return kind & 0xffff, small, nil
	}
	if _, err := io.ReadFull(s, word[:4]); err != nil {
		return 0, 0, raw.ReadError(err)
	}
	size = int64(s.order.Uint32(word[:]))
	if size > s.N {
		return 0, 0, damaged("an element is longer than the variable it is part of")
	}
	s.padding = -size & 7
	return kind, size, nil
}

// bytes reads a whole element of a variable's header.
func (s *stream) bytes() ([]byte, error) {
	const longest = 64 * dataset.MaxVariables // the names of a struct's fields
	_, size, err := s.tag()
	if err != nil {
		return nil, err
	}
	if size > longest {
		return nil, damaged("a header is too long")
	}
	data := make([]byte, size)
	if _, err := io.ReadFull(s, data); err != nil {
		return nil, raw.ReadError(err)
	}
	return data, nil
}

// numbers begins an element of numbers, which MATLAB stores in the narrowest type that holds them.
func (s *stream) numbers() (encoding raw.Encoding, kind uint32, count int, err error) {
	kind, size, err := s.tag()
	if err != nil {
		return encoding, 0, 0, err
	}
	encoding = raw.Encoding{Type: numberType(kind), BigEndian: s.order == binary.BigEndian}
	if !encoding.Type.Numeric() || size%int64(encoding.Type.Size()) != 0 {
		return encoding, 0, 0, damaged("an element should hold numbers and does not")
	}
	count = int(size) / encoding.Type.Size()
	return encoding, kind, count, dataset.CheckExpansion(s.stored, 8*int64(count))
}
