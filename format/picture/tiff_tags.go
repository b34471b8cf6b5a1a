package picture

import (
	"encoding/binary"
	"math"
)

// The tags of TIFF 6.0 that are read or written.
const (
	tagSubfileType     = 254
	tagWidth           = 256
	tagHeight          = 257
	tagBitsPerSample   = 258
	tagCompression     = 259
	tagPhotometric     = 262
	tagStripOffsets    = 273
	tagOrientation     = 274
	tagSamplesPerPixel = 277
	tagRowsPerStrip    = 278
	tagStripByteCounts = 279
	tagPlanar          = 284
	tagPredictor       = 317
	tagTileWidth       = 322
	tagTileHeight      = 323
	tagTileOffsets     = 324
	tagTileByteCounts  = 325
	tagExtraSamples    = 338
	tagSampleFormat    = 339
)

// Values of tags, and the types of fields.
const (
	whiteIsZero, blackIsZero, rgb     = 0, 1, 2
	premultipliedAlpha, straightAlpha = 1, 2

	typeByte, typeShort, typeLong, typeLong8 = 1, 3, 4, 16
)

// tiffFile is a TIFF file, or the EXIF block of a JPEG, which has the same structure.
type tiffFile struct {
	data  []byte
	order binary.ByteOrder
	// pointer is the size of an offset: 4 bytes, or 8 in BigTIFF.
	pointer int
}

func tiffFlavour(head []byte) (order binary.ByteOrder, pointer int, ok bool) {
	switch string(head[:min(4, len(head))]) {
	case "II*\x00":
		return binary.LittleEndian, 4, true
	case "MM\x00*":
		return binary.BigEndian, 4, true
	case "II+\x00":
		return binary.LittleEndian, 8, true
	case "MM\x00+":
		return binary.BigEndian, 8, true
	}
	return nil, 0, false
}

// openTIFF also returns where the first directory is.
func openTIFF(data []byte) (file *tiffFile, first int, err error) {
	order, pointer, ok := tiffFlavour(data)
	if !ok || len(data) < 2*pointer {
		return nil, 0, malformed("the TIFF header is incomplete")
	}
	file = &tiffFile{data, order, pointer}
	return file, file.whole(data[pointer:], pointer), nil
}

// whole reads a number, cut to a size at which sums and small multiples cannot overflow.
func (f *tiffFile) whole(src []byte, bytes int) int {
	return int(min(word(src, bytes, f.order), math.MaxInt>>12))
}

func (f *tiffFile) span(at, length int) ([]byte, error) {
	if at+length > len(f.data) {
		return nil, malformed("the file ends at byte %d, but it refers to byte %d", len(f.data), at+length)
	}
	return f.data[at : at+length], nil
}

// directory holds the whole-number fields of one page.
type directory struct {
	file   *tiffFile
	at     int
	length int // in bytes
	fields map[int]field
}

type field struct {
	values []byte
	size   int
}

// directory reads the directory at an offset, and returns that of the next, or 0.
func (f *tiffFile) directory(at int) (tags *directory, next int, err error) {
	countSize, entrySize := 2, 4+2*f.pointer
	if f.pointer == 8 {
		countSize = 8
	}
	head, err := f.span(at, countSize)
	if err != nil {
		return nil, 0, err
	}
	entries, err := f.span(at+countSize, f.whole(head, countSize)*entrySize+f.pointer)
	if err != nil {
		return nil, 0, err
	}
	tags = &directory{f, at, countSize + len(entries), map[int]field{}}
	for ; len(entries) > f.pointer; entries = entries[entrySize:] {
		var size int
		switch f.order.Uint16(entries[2:]) {
		case typeByte:
			size = 1
		case typeShort:
			size = 2
		case typeLong:
			size = 4
		case typeLong8:
			size = 8
		default:
			continue
		}
		length, values := size*f.whole(entries[4:], f.pointer), entries[4+f.pointer:]
		if length > f.pointer {
			// Private tags often point nowhere. A tag that is needed will be missed.
			if values, err = f.span(f.whole(values, f.pointer), length); err != nil {
				continue
			}
		}
		tags.fields[int(f.order.Uint16(entries))] = field{values[:length], size}
	}
	return tags, f.whole(entries, f.pointer), nil
}

func (d *directory) count(tag int) int { return len(d.fields[tag].values) / max(1, d.fields[tag].size) }

func (d *directory) item(tag, i int) int {
	f := d.fields[tag]
	return d.file.whole(f.values[i*f.size:], f.size)
}

// value returns a tag's first number, or the fallback if the page lacks the tag.
func (d *directory) value(tag, fallback int) int {
	if d.count(tag) == 0 {
		return fallback
	}
	return d.item(tag, 0)
}
