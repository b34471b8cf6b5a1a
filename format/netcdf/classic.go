package netcdf

import (
	"bufio"
	"io"

	"github.com/retrodict/retrodict/dataset"
	"github.com/retrodict/retrodict/format/internal/raw"
)

// classicHeader walks the header of a classic file (versions 1, 2 and 5).
type classicHeader struct {
	*bufio.Reader
	// left is the bytes that the file has after those read. It is negative after a failure.
	left float64
	// wide is the bytes of a count.
	wide int
}

// number reads a big-endian integer. As a float64, no product of such numbers wraps around.
func (h *classicHeader) number(size int) (v float64) {
	for range size {
		b, _ := h.ReadByte() // the end of the file shows in left
		v = 256*v + float64(b)
	}
	h.left -= float64(size)
	return v
}

func (h *classicHeader) skip(size float64) {
	if h.left -= size; h.left >= 0 {
		padding := -int(size) & 3
		_, _ = h.Discard(int(size) + padding)
		h.left -= float64(padding)
	}
}

// each visits the entries of a list of dimensions, attributes or variables, after the name of each.
func (h *classicHeader) each(visit func()) {
	h.number(4)
	count := h.number(h.wide)
	if count > dataset.MaxVariables {
		h.left = -1
	}
	for ; count > 0 && h.left >= 0; count-- {
		length := h.number(h.wide)
		if length > maxName {
			h.left = -1
		}
		h.skip(length)
		visit()
	}
}

// typeSize reads a type, and returns the bytes of one entry.
func (h *classicHeader) typeSize() float64 {
	sizes := [...]float64{0, 1, 1, 2, 4, 4, 8, 1, 2, 4, 8, 8}
	if kind := h.number(4); kind >= 1 && kind < float64(len(sizes)) {
		return sizes[int(kind)]
	}
	h.left = -1
	return 0
}

func (h *classicHeader) skipAttributes() {
	h.each(func() { h.skip(h.typeSize() * h.number(h.wide)) })
}

// checkClassic refuses a classic file that is shorter than its header says. The library would read zeros past its end.
func checkClassic(content *io.SectionReader) error {
	size := float64(content.Size())
	h := &classicHeader{Reader: bufio.NewReader(io.NewSectionReader(content, 0, content.Size())), left: size, wide: 4}
	h.number(3)
	version, offsetSize := h.number(1), 4
	if version > 1 {
		offsetSize = 8
	}
	if version == 5 {
		h.wide = 8
	}
	records := h.number(h.wide)
	var lengths []float64
	h.each(func() { lengths = append(lengths, h.number(h.wide)) })
	h.skipAttributes()
	var fixedEnd, firstRecordEnd, recordSize, paddedRecordSize float64
	recordVariables := 0
	h.each(func() {
		bytes, inRecords := 1.0, false
		for axes := h.number(h.wide); axes > 0 && h.left >= 0; axes-- {
			if dimension := h.number(h.wide); dimension >= float64(len(lengths)) || axes > dataset.MaxAxes {
				h.left = -1
			} else if length := lengths[int(dimension)]; length == 0 {
				inRecords = true
			} else {
				bytes *= length
			}
		}
		h.skipAttributes()
		bytes *= h.typeSize()
		h.number(h.wide)
		if end := h.number(offsetSize) + bytes; inRecords {
			firstRecordEnd, recordSize, recordVariables = max(firstRecordEnd, end), bytes, recordVariables+1
			paddedRecordSize += bytes + float64(-int64(min(bytes, size))&3)
		} else {
			fixedEnd = max(fixedEnd, end)
		}
	})
	if recordVariables > 1 {
		recordSize = paddedRecordSize
	}
	if h.left < 0 {
		return dataset.Malformed("the NetCDF header is damaged or cut short; copy or save the file again")
	}
	if fixedEnd > size || records > 0 && firstRecordEnd+(records-1)*recordSize > size {
		return raw.ReadError(io.EOF)
	}
	return nil
}
