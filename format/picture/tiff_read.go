package picture

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/retrodict/retrodict/dataset"
	"github.com/retrodict/retrodict/format/internal/raw"
	"github.com/retrodict/retrodict/internal/parallel"
)

const (
	// tiffRatio is above the most bytes that one byte of LZW, deflate or PackBits can stand for.
	tiffRatio = 4096
	// maxSamplesPerPixel leaves room for channels that are not read.
	maxSamplesPerPixel = 8
)

// tiffPage is a directory whose sizes were checked.
type tiffPage struct {
	*directory
	width, height, samples, bits int
	// The samples are stored in strips or tiles of this size.
	blockWidth, blockHeight int
	// shift is added to the offsets of a page that has no directory of its own.
	shift int
}

// tiffPages lists the pages, and makes sure that the file can hold them all.
func tiffPages(content *io.SectionReader) ([]tiffPage, error) {
	file, at, err := openTIFF(content)
	if err != nil {
		return nil, err
	}
	var pages []tiffPage
	seen, room, unread := map[int]bool{}, file.size()*tiffRatio*8, file.size()
	for at != 0 {
		tags, next, err := file.directory(at)
		if err != nil {
			return nil, err
		}
		if unread -= tags.length; seen[at] || unread < 0 {
			return nil, malformed("the list of pages runs in a circle")
		}
		seen[at], at = true, next
		const thumbnailOrMask = 1 | 4
		if len(pages) > 0 && tags.value(tagSubfileType, 0)&thumbnailOrMask != 0 {
			continue
		}
		page, err := sizedPage(tags, room)
		if err != nil {
			return nil, fmt.Errorf("page %d: %w", len(pages)+1, err)
		}
		room -= page.storedWidth() * page.storedHeight() * page.pixelCost()
		pages = append(pages, page)
	}
	if len(pages) == 0 {
		return nil, malformed("the file has no page")
	}
	return withUnlistedPages(pages)
}

var (
	// listedAxes finds the lengths of a stack's axes in ImageJ's description.
	listedAxes = regexp.MustCompile(`(?m)^(images|frames|slices|channels)=(\d{1,9})\r?$`)
	// truncatedShape finds them in that of tifffile, where it has written only one directory.
	truncatedShape = regexp.MustCompile(`^\{"shape": \[([\d, ]+)\].*"truncated": true`)
	wholeNumber    = regexp.MustCompile(`\d{1,9}`)
)

// stackAxes returns the lengths by ImageJ's names for them, with the count of all pages as "images".
func (p tiffPage) stackAxes() map[string]int {
	description, lengths := string(p.bytes(tagDescription, 1<<16)), map[string]int{}
	if strings.HasPrefix(description, "ImageJ=") {
		for _, found := range listedAxes.FindAllStringSubmatch(description, -1) {
			lengths[found[1]], _ = strconv.Atoi(found[2])
		}
	} else if found := truncatedShape.FindStringSubmatch(description); found != nil {
		samples := 1.0
		for _, digits := range wholeNumber.FindAllString(found[1], -1) {
			length, _ := strconv.Atoi(digits)
			samples *= float64(length)
		}
		lengths["images"] = int(min(samples/float64(p.width*p.height*p.samples), 1e9))
	}
	return lengths
}

// withUnlistedPages adds the pages that follow a lone directory's samples without a gap, as ImageJ writes large stacks.
func withUnlistedPages(pages []tiffPage) ([]tiffPage, error) {
	first := pages[0]
	count, size := first.stackAxes()["images"], first.height*blocks(first.width*first.samples*first.bits, 8)
	if len(pages) > 1 || count < 2 || first.tiled() || first.value(tagCompression, uncompressed) != uncompressed {
		return pages, nil
	}
	if held := (first.file.size() - first.value(tagStripOffsets, 0)) / size; held < count {
		return nil, malformed("the stack is said to have %d pages, and the file holds %d", count, max(0, held))
	}
	for i := 1; i < count; i++ {
		first.shift = i * size
		pages = append(pages, first)
	}
	return pages, nil
}

func sizedPage(tags *directory, room int) (tiffPage, error) {
	p := tiffPage{directory: tags, width: tags.value(tagWidth, 0), height: tags.value(tagHeight, 0),
		samples: tags.value(tagSamplesPerPixel, 1), bits: tags.value(tagBitsPerSample, 1)}
	if p.samples < 1 || p.samples > maxSamplesPerPixel || p.bits < 1 || p.bits > 64 {
		return p, unsupported("pixels of %d samples of %d bits cannot be read: save the picture as grey or RGB", p.samples, p.bits)
	}
	p.blockWidth = tags.value(tagTileWidth, p.width)
	p.blockHeight = tags.value(tagTileHeight, min(p.height, cmp.Or(tags.value(tagRowsPerStrip, 0), p.height)))
	most := room / p.pixelCost()
	if err := cmp.Or(checkSize(p.width, p.height, most), checkSize(p.blockWidth, p.blockHeight, most)); err != nil {
		return p, err
	}
	return p, checkSize(p.storedWidth(), p.storedHeight(), most)
}

// pixelCost is the least that a pixel takes of the file, in bits over tiffRatio.
func (p tiffPage) pixelCost() int {
	if p.value(tagCompression, uncompressed) == uncompressed {
		return p.samples * p.bits * tiffRatio
	}
	return p.samples * p.bits
}

func (p tiffPage) tiled() bool { return p.fields[tagTileWidth].count > 0 }

func (p tiffPage) storedWidth() int { return blocks(p.width, p.blockWidth) * p.blockWidth }

// storedHeight counts the padding of tiles. The last strip has none.
func (p tiffPage) storedHeight() int {
	if p.tiled() {
		return blocks(p.height, p.blockHeight) * p.blockHeight
	}
	return p.height
}

func blocks(length, size int) int { return (length + size - 1) / size }

// The values of SampleFormat.
const (
	unsigned = 1 + iota
	signed
	floating
)

func (p tiffPage) wholeBytes() bool { return slices.Contains([]int{8, 16, 32, 64}, p.bits) }

// sampleType returns the type that holds a sample. Those that do not fill 1, 2, 4 or 8 bytes get the next larger.
func (p tiffPage) sampleType() (dataset.Type, error) {
	kind := p.value(tagSampleFormat, unsigned)
	for _, t := range map[int][]dataset.Type{
		unsigned: {dataset.Uint8, dataset.Uint16, dataset.Uint32, dataset.Uint64},
		signed:   {dataset.Int8, dataset.Int16, dataset.Int32, dataset.Int64},
		floating: {dataset.Float16, dataset.Float32, dataset.Float64},
	}[kind] {
		if 8*t.Size() == p.bits || kind == unsigned && p.bits < min(8*t.Size(), 16) {
			return t, nil
		}
	}
	return 0, unsupported("samples of %d bits in format %d cannot be read: save them as 16-bit or float32", p.bits, kind)
}

// readRows visits the stored numbers in the rows from top to bottom, on several threads. A visit has those of one
// sample of the pixels from (x, y) on, and they lie step apart.
func (p tiffPage) readRows(top, bottom int, visit func(sample, x, y int, numbers []float64, step int)) error {
	stored, err := p.sampleType()
	if err != nil {
		return err
	}
	if subsampled := p.value(tagPhotometric, blackIsZero) == 6; subsampled {
		return unsupported("YCbCr pages cannot be read: save the TIFF as grey or RGB")
	}
	planes, together := 1, p.samples
	if p.value(tagPlanar, 1) == 2 {
		planes, together = p.samples, 1
	}
	across, down := blocks(p.width, p.blockWidth), blocks(p.height, p.blockHeight)
	count := planes * down * across
	offsets, lengths := p.list(tagStripOffsets, count), p.list(tagStripByteCounts, count)
	if p.tiled() {
		offsets, lengths = p.list(tagTileOffsets, count), p.list(tagTileByteCounts, count)
	}
	if listed := min(len(offsets), len(lengths)); listed < count {
		return malformed("%d strips or tiles are listed, and %d are needed", listed, count)
	}
	stride, failures := blocks(p.blockWidth*together*p.bits, 8), make([]error, count)
	parallel.For(count, func(_, i int) {
		plane, first, left := i/(down*across), i/across%down*p.blockHeight, i%across*p.blockWidth
		from, to := max(top, first), min(bottom, first+p.blockHeight)
		if from >= to {
			return
		}
		block, order, err := p.block(offsets[i], lengths[i], from-first, to-first, stride, together)
		if failures[i] = err; err != nil {
			return
		}
		encoding := raw.Encoding{Type: stored, BigEndian: order == binary.BigEndian}
		numbers := make([]float64, together*min(p.blockWidth, p.width-left))
		for y := from; y < to; y++ {
			if row := block[(y-from)*stride:][:stride]; p.wholeBytes() {
				_ = encoding.Fill(numbers, bytes.NewReader(row)) // the row is long enough
			} else {
				unpackNarrow(numbers, row, p.bits)
			}
			for c := range together {
				visit(plane+c, left, y, numbers[c:], together)
			}
		}
	})
	return cmp.Or(failures...)
}

// unpackNarrow reads numbers that follow each other bit by bit, the highest first.
func unpackNarrow(dst []float64, row []byte, bits int) {
	held, waiting := 0, uint32(0)
	for i := range dst {
		for ; held < bits; held, row = held+8, row[1:] {
			waiting = waiting<<8 | uint32(row[0])
		}
		held -= bits
		dst[i] = float64(waiting >> held & (1<<bits - 1))
	}
}
