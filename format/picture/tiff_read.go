package picture

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"

	"golang.org/x/image/tiff"

	"github.com/retrodict/retrodict/dataset"
	"github.com/retrodict/retrodict/internal/parallel"
)

const (
	// tiffRatio is above the most bytes that one byte of LZW, deflate or PackBits can stand for.
	tiffRatio = 4096
	// maxSamplesPerPixel leaves room for channels that are not read.
	maxSamplesPerPixel = 8
)

func decodeTIFF(data []byte) ([]*dataset.Picture, error) {
	pages, err := tiffPages(data)
	if err != nil {
		return nil, err
	}
	pictures, failures := make([]*dataset.Picture, len(pages)), make([]error, len(pages))
	parallel.For(len(pages), func(_, i int) {
		p, err := pages[i].decode()
		if err != nil {
			failures[i] = fmt.Errorf("page %d: %w", i+1, err)
			return
		}
		pictures[i] = upright(p, pages[i].value(tagOrientation, 1))
	})
	if err := cmp.Or(failures...); err != nil {
		return nil, err
	}
	return pictures, nil
}

// tiffPage is a directory whose sizes were checked.
type tiffPage struct {
	*directory
	width, height, samples, bits int
	// The samples are stored in strips or tiles of this size.
	blockWidth, blockHeight int
}

// tiffPages lists the pages, and makes sure that the file can hold them all.
func tiffPages(data []byte) ([]tiffPage, error) {
	file, at, err := openTIFF(data)
	if err != nil {
		return nil, err
	}
	var pages []tiffPage
	seen, room, unread, samples := map[int]bool{}, len(data)*tiffRatio*8, len(data), 0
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
		if samples += page.width * page.height * page.samples; samples > MaxSamples {
			return nil, unsupported("the pages hold more than the limit of %d samples: split the stack", MaxSamples)
		}
		pages = append(pages, page)
	}
	if len(pages) == 0 {
		return nil, malformed("the file has no page")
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

func (p tiffPage) tiled() bool { return p.count(tagTileWidth) > 0 }

func (p tiffPage) storedWidth() int { return blocks(p.width, p.blockWidth) * p.blockWidth }

// storedHeight counts the padding of tiles. The last strip has none.
func (p tiffPage) storedHeight() int {
	if p.tiled() {
		return blocks(p.height, p.blockHeight) * p.blockHeight
	}
	return p.height
}

func blocks(length, size int) int { return (length + size - 1) / size }

// decode reads grey and RGB samples of whole bytes itself, since x/image/tiff knows no floating-point or signed
// samples, no separate planes and no BigTIFF. It leaves palettes and single bits to that library.
func (p tiffPage) decode() (*dataset.Picture, error) {
	photometric := p.value(tagPhotometric, blackIsZero)
	if photometric > rgb || p.bits%8 != 0 {
		return p.decodeByLibrary()
	}
	n := number{p.value(tagSampleFormat, unsigned), p.bits / 8}
	wholeNumber := (n.kind == unsigned || n.kind == signed) && slices.Contains([]int{1, 2, 4}, n.bytes)
	if !wholeNumber && n != (number{floating, 4}) && n != (number{floating, 8}) {
		return nil, unsupported("samples of %d bits in format %d cannot be read: save them as 16-bit or float32", p.bits, n.kind)
	}
	channels := 1
	if photometric == rgb {
		channels = 3
	}
	if p.samples < channels {
		return nil, malformed("an RGB page has %d samples a pixel", p.samples)
	}
	extra := p.value(tagExtraSamples, straightAlpha)
	if p.samples > channels && (extra == premultipliedAlpha || extra == straightAlpha || p.samples == 4 && channels == 3) {
		channels++
	} else if p.samples > channels {
		return nil, unsupported("a pixel has %d samples of unknown meaning: save the picture as grey or RGB, or as one page a channel", p.samples)
	}
	picture := dataset.NewPicture(p.width, p.height, channels, n.depth())
	if err := p.readBlocks(picture, n); err != nil {
		return nil, err
	}
	for _, plane := range picture.Planes {
		if extra == premultipliedAlpha {
			for i, alpha := range picture.Alpha {
				if alpha > 0 {
					plane[i] /= alpha
				}
			}
		}
		if photometric == whiteIsZero && picture.Depth != dataset.DepthFloat {
			for i, v := range plane {
				plane[i] = 1 - v
			}
		}
	}
	return picture, nil
}

func (p tiffPage) readBlocks(picture *dataset.Picture, n number) error {
	offsets, lengths := tagStripOffsets, tagStripByteCounts
	if p.tiled() {
		offsets, lengths = tagTileOffsets, tagTileByteCounts
	}
	planes, together := 1, p.samples
	if p.value(tagPlanar, 1) == 2 {
		planes, together = len(picture.Channels()), 1
	}
	across, down := blocks(p.width, p.blockWidth), blocks(p.height, p.blockHeight)
	count := planes * down * across
	if listed := min(p.count(offsets), p.count(lengths)); listed < count {
		return malformed("%d strips or tiles are listed, and %d are needed", listed, count)
	}
	channels, step := picture.Channels(), together*n.bytes
	stride, failures := p.blockWidth*step, make([]error, count)
	parallel.For(count, func(_, i int) {
		plane, top, left := i/(down*across), i/across%down*p.blockHeight, i%across*p.blockWidth
		rows, columns := min(p.blockHeight, p.height-top), min(p.blockWidth, p.width-left)
		block, order, err := p.block(p.item(offsets, i), p.item(lengths, i), rows, stride, together, n.bytes)
		if failures[i] = err; err != nil {
			return
		}
		for y := range rows {
			for c := range min(together, len(channels)) {
				n.unpack(channels[plane+c][(top+y)*p.width+left:][:columns], block[y*stride+c*n.bytes:], step, order)
			}
		}
	})
	return cmp.Or(failures...)
}

func (p tiffPage) decodeByLibrary() (*dataset.Picture, error) {
	const advice = "save the picture as a grey or RGB TIFF of 8 or 16 bits"
	if p.file.pointer != 4 {
		return nil, unsupported("this kind of BigTIFF page cannot be read: %s", advice)
	}
	view := firstPageView{bytes.NewReader(p.file.data), slices.Clone(p.file.data[:8])}
	p.file.order.PutUint32(view.header[4:], uint32(p.at))
	decoded, err := tiff.Decode(io.NewSectionReader(view, 0, int64(len(p.file.data))))
	if _, ok := errors.AsType[tiff.UnsupportedError](err); ok {
		return nil, unsupported("%v: %s", err, advice)
	} else if err != nil {
		return nil, malformed("%v", err)
	}
	if size := decoded.Bounds().Size(); size.X != p.width || size.Y != p.height {
		return nil, malformed("the page gives two sizes")
	}
	return fromImage(decoded, false), nil
}

// firstPageView is a file under a header that names another page as its first, the only one that the library reads.
type firstPageView struct {
	file   io.ReaderAt
	header []byte
}

func (v firstPageView) ReadAt(dst []byte, at int64) (int, error) {
	n, err := v.file.ReadAt(dst, at)
	if at < int64(len(v.header)) && n > 0 {
		copy(dst[:n], v.header[at:])
	}
	return n, err
}
