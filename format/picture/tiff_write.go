package picture

import (
	"encoding/binary"
	"errors"
	"io"
	"math"
	"slices"

	"github.com/retrodict/retrodict/dataset"
)

// encodeTIFF writes each page as a directory followed by one uncompressed strip, which every reader takes.
func encodeTIFF(w io.Writer, pages []*dataset.Picture) error {
	const header = "II*\x00\x08\x00\x00\x00"
	directories, at := make([][]byte, len(pages)), len(header)
	for i, page := range pages {
		if directories[i], at = tiffDirectory(page, at, i == len(pages)-1); at > math.MaxUint32 {
			return errors.New("the pages need more than the 4 GiB that a TIFF file holds: write fewer, or an npy file")
		}
	}
	if _, err := io.WriteString(w, header); err != nil {
		return err
	}
	for i, page := range pages {
		strip := interleave(page.Channels(), page.Width, page.Depth, binary.LittleEndian)
		for _, part := range [][]byte{directories[i], strip, make([]byte, len(strip)%2)} {
			if _, err := w.Write(part); err != nil {
				return err
			}
		}
	}
	return nil
}

// tiffDirectory returns the directory of a page that starts at an offset, and the even offset after its strip.
func tiffDirectory(p *dataset.Picture, at int, last bool) (directory []byte, end int) {
	// The room is enough for all entries and for the lists that do not fit in theirs.
	const room, entrySize = 192, 12
	n, samples, photometric := numberOf(p.Depth), len(p.Channels()), blackIsZero
	if len(p.Planes) == 3 {
		photometric = rgb
	}
	length := p.Width * p.Height * samples * n.bytes
	type entry struct{ tag, kind, count, value int }
	entries := []entry{
		{tagWidth, typeLong, 1, p.Width},
		{tagHeight, typeLong, 1, p.Height},
		{tagBitsPerSample, typeShort, samples, 8 * n.bytes},
		{tagCompression, typeShort, 1, uncompressed},
		{tagPhotometric, typeShort, 1, photometric},
		{tagStripOffsets, typeLong, 1, at + room},
		{tagSamplesPerPixel, typeShort, 1, samples},
		{tagRowsPerStrip, typeLong, 1, p.Height},
		{tagStripByteCounts, typeLong, 1, length},
		{tagSampleFormat, typeShort, samples, n.kind},
	}
	if p.Alpha != nil {
		entries = slices.Insert(entries, len(entries)-1, entry{tagExtraSamples, typeShort, 1, straightAlpha})
	}

	order, lists := binary.LittleEndian, 2+entrySize*len(entries)+4
	directory, end = make([]byte, room), at+room+length+length%2
	order.PutUint16(directory, uint16(len(entries)))
	if !last {
		order.PutUint32(directory[lists-4:], uint32(end))
	}
	for i, e := range entries {
		dst := directory[2+entrySize*i:]
		order.PutUint16(dst, uint16(e.tag))
		order.PutUint16(dst[2:], uint16(e.kind))
		order.PutUint32(dst[4:], uint32(e.count))
		if dst = dst[8:]; e.kind == typeLong {
			order.PutUint32(dst, uint32(e.value))
			continue
		}
		if e.count > 2 {
			order.PutUint32(dst, uint32(at+lists))
			dst, lists = directory[lists:], lists+2*e.count
		}
		for k := range e.count {
			order.PutUint16(dst[2*k:], uint16(e.value))
		}
	}
	return directory, end
}
