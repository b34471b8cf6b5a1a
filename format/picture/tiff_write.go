package picture

import (
	"encoding/binary"
	"errors"
	"io"
	"maps"
	"math"
	"slices"

	"github.com/retrodict/retrodict/dataset"
)

func encodeTIFF(w io.Writer, pages []*dataset.Picture) error {
	write := NewTIFFWriter(w, len(pages))
	for _, page := range pages {
		if err := write(page); err != nil {
			return err
		}
	}
	return nil
}

// NewTIFFWriter returns a function that writes the next of so many pages, each as a directory and one uncompressed strip.
// The file is a BigTIFF if pages as large as the first would pass 4 GiB. It keeps the first page's metadata.
func NewTIFFWriter(w io.Writer, pages int) func(*dataset.Picture) error {
	var layout tiffLayout
	at, left := 0, pages
	return func(p *dataset.Picture) error {
		if err := p.Check(); err != nil {
			return err
		}
		if left--; left < 0 {
			return errors.New("the TIFF file already has all its pages")
		}
		length := p.Width * p.Height * len(p.Channels()) * sampleSize(p.Depth)
		tags := exif{order: layout.order, tags: tagSet{}}
		var head []byte
		if at == 0 {
			if tags = parseEXIF(p.Metadata.EXIF); p.Metadata.Profile != nil {
				tags.tags[tagProfile] = tag{kind: typeUndefined, values: p.Metadata.Profile}
			}
			const directoryRoom = 512
			if layout = (tiffLayout{tags.order, 4}); pages*(length+directoryRoom)+2*len(p.Metadata.EXIF)+len(p.Metadata.Profile) > math.MaxUint32 {
				layout.pointer = 8
			}
			head = layout.header()
		}
		start := at + len(head)
		// The directory's length does not depend on the offsets in it.
		strip := start + len(layout.directory(layout.withPage(tags.tags, p, 0, length), start, 0))
		next := strip + length + length%2
		if at = next; next > math.MaxUint32 && layout.pointer == 4 {
			return errors.New("the pages need more than the 4 GiB that a TIFF file holds: write pages of one size, or an npy file")
		} else if left == 0 {
			next = 0
		}
		directory := layout.directory(layout.withPage(tags.tags, p, strip, length), start, next)
		for _, part := range [][]byte{head, directory, interleave(p.Channels(), p.Width, p.Depth, layout.order), make([]byte, length%2)} {
			if _, err := w.Write(part); err != nil {
				return err
			}
		}
		return nil
	}
}

// tag is a field to be written: its values as they are stored, or a directory that it points to.
type tag struct {
	kind   int
	values []byte
	inner  tagSet
}

type tagSet map[int]tag

// tiffLayout is how a file lays down its numbers and offsets.
type tiffLayout struct {
	order   binary.ByteOrder
	pointer int
}

func (l tiffLayout) appendWord(dst []byte, size, value int) []byte {
	var stored [8]byte
	if l.order.PutUint64(stored[:], uint64(value)); l.order == binary.BigEndian {
		return append(dst, stored[8-size:]...)
	}
	return append(dst, stored[:size]...)
}

// numbers returns a tag of whole numbers, or of the numerator and denominator of a rational.
func (l tiffLayout) numbers(kind int, values ...int) tag {
	t, size := tag{kind: kind}, typeSizes[kind]
	if kind == typeRational {
		size /= 2
	}
	for _, v := range values {
		t.values = l.appendWord(t.values, size, v)
	}
	return t
}

func (l tiffLayout) offset(at int) tag {
	if l.pointer == 8 {
		return l.numbers(typeLong8, at)
	}
	return l.numbers(typeLong, at)
}

// header announces a first directory that follows it.
func (l tiffLayout) header() []byte {
	head := []byte("II")
	if l.order == binary.BigEndian {
		head = []byte("MM")
	}
	if l.pointer == 8 {
		return l.appendWord(append(head, l.numbers(typeShort, 43, 8, 0).values...), 8, 16)
	}
	return l.appendWord(l.appendWord(head, 2, 42), 4, 8)
}

// withPage adds the tags that describe a picture's samples.
func (l tiffLayout) withPage(tags tagSet, p *dataset.Picture, strip, length int) tagSet {
	samples, photometric, kind := len(p.Channels()), blackIsZero, unsigned
	if len(p.Planes) == 3 {
		photometric = rgb
	}
	if p.Depth == dataset.DepthFloat {
		kind = floating
	}
	maps.Copy(tags, tagSet{
		tagWidth:           l.numbers(typeLong, p.Width),
		tagHeight:          l.numbers(typeLong, p.Height),
		tagBitsPerSample:   l.numbers(typeShort, slices.Repeat([]int{8 * sampleSize(p.Depth)}, samples)...),
		tagCompression:     l.numbers(typeShort, uncompressed),
		tagPhotometric:     l.numbers(typeShort, photometric),
		tagStripOffsets:    l.offset(strip),
		tagSamplesPerPixel: l.numbers(typeShort, samples),
		tagRowsPerStrip:    l.numbers(typeLong, p.Height),
		tagStripByteCounts: l.offset(length),
		tagSampleFormat:    l.numbers(typeShort, slices.Repeat([]int{kind}, samples)...),
	})
	if p.Alpha != nil {
		tags[tagExtraSamples] = l.numbers(typeShort, straightAlpha)
	}
	return tags
}

// directory returns a directory that starts at an even offset, followed by all that does not fit in its entries.
func (l tiffLayout) directory(tags tagSet, at, next int) []byte {
	countSize := 2
	if l.pointer == 8 {
		countSize = 8
	}
	entries := l.appendWord(nil, countSize, len(tags))
	var rest []byte
	at += countSize + len(tags)*(4+2*l.pointer) + l.pointer
	for _, number := range slices.Sorted(maps.Keys(tags)) {
		t, place := tags[number], l.offset(at+len(rest))
		if t.inner != nil {
			t, rest = place, append(rest, l.directory(t.inner, at+len(rest), 0)...)
		}
		entries = l.appendWord(l.appendWord(l.appendWord(entries, 2, number), 2, t.kind), l.pointer, len(t.values)/typeSizes[t.kind])
		if len(t.values) > l.pointer {
			rest = append(append(rest, t.values...), make([]byte, len(t.values)%2)...)
			t = place
		}
		entries = append(append(entries, t.values...), make([]byte, l.pointer-len(t.values))...)
	}
	return append(l.appendWord(entries, l.pointer, next), rest...)
}
