package npy

import (
	"encoding/binary"
	"io"
	"strconv"
	"strings"

	"github.com/retrodict/retrodict/dataset"
	"github.com/retrodict/retrodict/format/internal/raw"
)

// Magic is how every npy file begins.
const Magic = "\x93NUMPY"

// maxHeader is a hundred times the longest header that NumPy itself reads by default.
const maxHeader = 1 << 20

// typeCodes holds NumPy's code for each numeric [dataset.Type].
var typeCodes = [...]string{"f8", "f4", "f2", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "b1"}

type header struct {
	raw.Encoding
	descr       string
	shape       []int
	columnMajor bool
	// itemSize is the bytes of one entry, and length those before the first.
	itemSize int
	length   int64
	// An entry of a date or a duration counts timeMultiple of timeUnit, which is empty for other types.
	timeUnit     string
	timeMultiple int
	isDate       bool
}

// readHeader reads the header of a file of the given size, and checks that the data it promises fit in the rest.
func readHeader(r io.Reader, size int64) (header, error) {
	var lead [12]byte
	if _, err := io.ReadFull(r, lead[:10]); err != nil {
		return header{}, raw.ReadError(err)
	}
	if string(lead[:len(Magic)]) != Magic {
		return header{}, dataset.Malformed("this is not an npy file; save it with numpy.save")
	}
	start := 10
	switch version := lead[6]; version {
	case 1:
	case 2, 3:
		start = 12
		if _, err := io.ReadFull(r, lead[10:]); err != nil {
			return header{}, raw.ReadError(err)
		}
	default:
		return header{}, dataset.Unsupported("npy version %d is unknown; save the file as version 1, 2 or 3", version)
	}
	length := binary.LittleEndian.Uint32(lead[8:])
	if length > maxHeader {
		return header{}, dataset.TooLarge("the npy header claims %d bytes, past the limit of %d; save the file again", length, maxHeader)
	}
	dictionary := make([]byte, length)
	if _, err := io.ReadFull(r, dictionary); err != nil {
		return header{}, raw.ReadError(err)
	}
	h, err := parseDictionary(string(dictionary))
	if err != nil {
		return header{}, err
	}
	h.length = int64(start) + int64(length)
	needed := float64(h.itemSize)
	for _, axis := range h.shape {
		needed *= float64(axis)
	}
	if needed > float64(size-h.length) {
		return header{}, dataset.Malformed("the file is cut short: an array of %s needs %.0f bytes, and %d are there; copy or save it again",
			dataset.ShapeString(h.shape), needed, size-h.length)
	}
	return h, nil
}

// parseDictionary reads a Python literal such as {'descr': '<f8', 'fortran_order': False, 'shape': (3, 2), }.
func parseDictionary(dictionary string) (header, error) {
	damaged := dataset.Malformed("the npy header is damaged; save the file again")
	dictionary = strings.ReplaceAll(strings.Join(strings.Fields(dictionary), ""), `"`, "'")
	_, descr, hasDescr := strings.Cut(dictionary, "'descr':")
	_, order, hasOrder := strings.Cut(dictionary, "'fortran_order':")
	_, shape, hasShape := strings.Cut(dictionary, "'shape':(")
	shape, _, closed := strings.Cut(shape, ")")
	h := header{columnMajor: strings.HasPrefix(order, "True")}
	if !hasDescr || !hasOrder || !hasShape || !closed || !h.columnMajor && !strings.HasPrefix(order, "False") {
		return h, damaged
	}
	for _, field := range strings.FieldsFunc(shape, func(r rune) bool { return r == ',' }) {
		length, err := strconv.Atoi(strings.TrimSuffix(field, "L")) // Python 2 wrote 3L
		if err != nil || length < 0 || len(h.shape) == dataset.MaxAxes {
			return h, damaged
		}
		h.shape = append(h.shape, length)
	}
	h.Type, h.descr = dataset.Other, "records"
	if quoted, ok := strings.CutPrefix(descr, "'"); ok {
		h.descr, _, _ = strings.Cut(quoted, "'")
		h.setType()
	}
	return h, nil
}

func (h *header) setType() {
	h.BigEndian = strings.HasPrefix(h.descr, ">")
	code := strings.TrimLeft(h.descr, "<>|=")
	for t, known := range typeCodes {
		if code == known {
			h.Type, h.itemSize = dataset.Type(t), dataset.Type(t).Size()
		}
	}
	h.setTimeType(code)
	if letters, err := strconv.ParseUint(strings.TrimLeft(code, "SU"), 10, 16); err == nil && letters > 0 {
		switch code[0] {
		case 'S':
			h.Type, h.itemSize = dataset.Text, int(letters)
		case 'U':
			h.Type, h.itemSize = dataset.Text, 4*int(letters)
		}
	}
}

func (h header) variable(name string) dataset.Variable {
	return dataset.Variable{Name: name, Shape: h.shape, Type: h.Type}
}
