package picture

import (
	"encoding/binary"
	"io"
	"math"
	"slices"

	"github.com/retrodict/retrodict/format/internal/raw"
)

// The tags of TIFF 6.0 that are read or written.
const (
	tagSubfileType     = 254
	tagWidth           = 256
	tagHeight          = 257
	tagBitsPerSample   = 258
	tagCompression     = 259
	tagPhotometric     = 262
	tagFillOrder       = 266
	tagDescription     = 270
	tagStripOffsets    = 273
	tagOrientation     = 274
	tagSamplesPerPixel = 277
	tagRowsPerStrip    = 278
	tagStripByteCounts = 279
	tagXResolution     = 282
	tagYResolution     = 283
	tagPlanar          = 284
	tagResolutionUnit  = 296
	tagPredictor       = 317
	tagColourMap       = 320
	tagTileWidth       = 322
	tagTileHeight      = 323
	tagTileOffsets     = 324
	tagTileByteCounts  = 325
	tagExtraSamples    = 338
	tagSampleFormat    = 339
	tagEXIF            = 34665
	tagProfile         = 34675
	tagGPS             = 34853
	tagEXIFWidth       = 40962
	tagEXIFHeight      = 40963
	tagInterop         = 40965
)

// Values of tags, and the types of fields.
const (
	whiteIsZero, blackIsZero, rgb, palette = 0, 1, 2, 3
	noUnit, perInch, perCentimetre         = 1, 2, 3
	premultipliedAlpha, straightAlpha      = 1, 2

	typeByte, typeShort, typeLong, typeRational, typeUndefined, typeDirectory, typeLong8 = 1, 3, 4, 5, 7, 13, 16
)

// typeSizes holds the bytes of one value of each type of field.
var typeSizes = [...]int{0, 1, 1, 2, 4, 8, 1, 1, 2, 4, 8, 4, 8, 4, 0, 0, 8}

// tiffFile is a TIFF file, or the EXIF block of a JPEG, which has the same structure.
type tiffFile struct {
	content *io.SectionReader
	order   binary.ByteOrder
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
func openTIFF(content *io.SectionReader) (file *tiffFile, first int, err error) {
	head := make([]byte, 16)
	n, _ := content.ReadAt(head, 0)
	order, pointer, ok := tiffFlavour(head)
	if !ok || n < 2*pointer {
		return nil, 0, malformed("the TIFF header is incomplete")
	}
	file = &tiffFile{content, order, pointer}
	return file, file.whole(head[pointer:], pointer), nil
}

func (f *tiffFile) size() int { return int(f.content.Size()) }

// whole reads a number, cut to a size at which sums and small multiples cannot overflow.
func (f *tiffFile) whole(src []byte, bytes int) int {
	return int(min(word(src, bytes, f.order), math.MaxInt>>12))
}

func (f *tiffFile) span(at, length int) ([]byte, error) {
	if at+length > f.size() {
		return nil, malformed("the file ends at byte %d, but it refers to byte %d", f.size(), at+length)
	}
	span := make([]byte, length)
	if n, err := f.content.ReadAt(span, int64(at)); n < length {
		return nil, raw.ReadError(err)
	}
	return span, nil
}

// directory holds the fields of one page.
type directory struct {
	file   *tiffFile
	at     int
	length int // in bytes
	fields map[int]field
}

// field has count values of one type. They are in values if they fit in the directory, and otherwise at an offset.
type field struct {
	kind, count, at int
	values          []byte
}

func (f field) length() int { return f.count * typeSizes[f.kind] }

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
		entry := field{kind: int(f.order.Uint16(entries[2:])), count: f.whole(entries[4:], f.pointer)}
		if entry.kind >= len(typeSizes) || entry.length() == 0 {
			continue
		}
		if values := entries[4+f.pointer:]; entry.length() <= f.pointer {
			entry.values = values[:entry.length()]
		} else if entry.at = f.whole(values, f.pointer); entry.at+entry.length() > f.size() {
			continue // private tags often point nowhere, and a tag that is needed will be missed
		}
		tags.fields[int(f.order.Uint16(entries))] = entry
	}
	return tags, f.whole(entries, f.pointer), nil
}

// bytes returns at most so many of a tag's values as they are stored.
func (d *directory) bytes(tag, most int) []byte {
	f := d.fields[tag]
	if f.count = min(f.count, most); f.values != nil {
		return f.values[:f.length()]
	}
	stored, _ := d.file.span(f.at, f.length()) // as for a tag that points nowhere
	return stored
}

// list returns at most so many of a tag's whole numbers.
func (d *directory) list(tag, most int) (numbers []int) {
	switch kind := d.fields[tag].kind; kind {
	case typeByte, typeShort, typeLong, typeDirectory, typeLong8:
		for stored := range slices.Chunk(d.bytes(tag, most), typeSizes[kind]) {
			numbers = append(numbers, d.file.whole(stored, len(stored)))
		}
	}
	return numbers
}

// value returns a tag's first number, or the fallback if the page lacks the tag.
func (d *directory) value(tag, fallback int) int { return append(d.list(tag, 1), fallback)[0] }
