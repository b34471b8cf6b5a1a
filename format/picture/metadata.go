package picture

import (
	"bytes"
	"encoding/binary"
	"io"
	"maps"
	"math"
	"slices"

	"github.com/klauspost/compress/zlib"

	"github.com/retrodict/retrodict/dataset"
)

// The JPEG segments that hold metadata, and how each begins.
const (
	jfifMarker, exifMarker, profileMarker = 0xe0, 0xe1, 0xe2
	jfifName, exifName, profileName       = "JFIF\x00", "Exif\x00\x00", "ICC_PROFILE\x00"
	// segmentRoom is the most bytes in a segment.
	segmentRoom = math.MaxUint16 - 2
)

func describeJPEG(p *dataset.Picture, data []byte) *dataset.Picture {
	const fill, scanMarker = 0xff, 0xda
	var block, jfif []byte
	profileParts := map[byte][]byte{}
	for at := 2; at+4 <= len(data) && data[at] == fill && data[at+1] != scanMarker; {
		if data[at+1] == fill {
			at++
			continue
		}
		end := min(len(data), at+2+max(2, int(binary.BigEndian.Uint16(data[at+2:]))))
		marker, segment := data[at+1], data[at+4:end]
		if rest, ok := bytes.CutPrefix(segment, []byte(exifName)); ok && marker == exifMarker && block == nil {
			block = rest
		} else if rest, ok := bytes.CutPrefix(segment, []byte(jfifName)); ok && marker == jfifMarker {
			jfif = rest
		} else if rest, ok := bytes.CutPrefix(segment, []byte(profileName)); ok && marker == profileMarker && len(rest) > 2 {
			profileParts[rest[0]] = rest[2:]
		}
		at = end
	}
	for _, number := range slices.Sorted(maps.Keys(profileParts)) {
		p.Metadata.Profile = append(p.Metadata.Profile, profileParts[number]...)
	}
	e := parseEXIF(block)
	if len(jfif) >= 7 && (jfif[2] == 1 || jfif[2] == 2) { // its units are numbered one below TIFF's
		e.setResolution(int(binary.BigEndian.Uint16(jfif[3:])), int(binary.BigEndian.Uint16(jfif[5:])), 1, int(jfif[2])+1)
	}
	return describe(p, e)
}

// jpegSegments returns what follows the start of a JPEG file.
func jpegSegments(m dataset.Metadata) (segments []byte) {
	add := func(marker byte, name string, body []byte) {
		segments = binary.BigEndian.AppendUint16(append(segments, 0xff, marker), uint16(2+len(name)+len(body)))
		segments = append(append(segments, name...), body...)
	}
	e := parseEXIF(m.EXIF)
	block := e.block()
	if x, y, ok := e.pixelsPerMetre(); ok && min(x, y)*0.0254 >= 1 && max(x, y)*0.0254 <= math.MaxUint16 {
		body := []byte{1, 2, 1}
		for _, perMetre := range [...]float64{x, y} {
			body = binary.BigEndian.AppendUint16(body, uint16(math.Round(perMetre*0.0254)))
		}
		add(jfifMarker, jfifName, append(body, 0, 0))
		block = e.beyondResolution()
	}
	// One segment must hold all tags. A TIFF's may be larger, most often for a maker's note or a long description.
	for len(block) > segmentRoom-len(exifName) {
		e.tags.dropLongest()
		block = e.block()
	}
	if block != nil {
		add(exifMarker, exifName, block)
	}
	parts := slices.Collect(slices.Chunk(m.Profile, segmentRoom-len(profileName)-2))
	for i := 0; i < len(parts) && len(parts) <= math.MaxUint8; i++ {
		add(profileMarker, profileName, append([]byte{byte(i + 1), byte(len(parts))}, parts[i]...))
	}
	return segments
}

// dropLongest removes the field that takes the most room, counting a directory as its entries alone.
func (tags tagSet) dropLongest() {
	var from tagSet
	longest, length := 0, -1
	var search func(tagSet)
	search = func(set tagSet) {
		for _, number := range slices.Sorted(maps.Keys(set)) {
			t := set[number]
			if own := len(t.values) + 12*len(t.inner); own > length {
				from, longest, length = set, number, own
			}
			search(t.inner)
		}
	}
	search(tags)
	delete(from, longest)
}

func describePNG(p *dataset.Picture, data []byte) *dataset.Picture {
	chunks := map[string][]byte{}
	for rest := data[len(pngSignature):]; len(rest) >= 12; {
		length := int(binary.BigEndian.Uint32(rest))
		if length > len(rest)-12 {
			break
		}
		chunks[string(rest[4:8])], rest = rest[8:8+length], rest[12+length:]
	}
	if _, packed, ok := bytes.Cut(chunks["iCCP"], []byte{0, 0}); ok {
		if stream, err := zlib.NewReader(bytes.NewReader(packed)); err == nil {
			if profile, err := io.ReadAll(io.LimitReader(stream, maxMetadata)); err == nil && len(profile) < maxMetadata {
				p.Metadata.Profile = profile
			}
		}
	}
	for _, name := range [...]string{"gAMA", "cHRM", "sRGB", "cICP"} {
		if body, ok := chunks[name]; ok {
			if p.Metadata.PNGColour == nil {
				p.Metadata.PNGColour = map[string][]byte{}
			}
			p.Metadata.PNGColour[name] = bytes.Clone(body)
		}
	}
	e := parseEXIF(bytes.TrimPrefix(chunks["eXIf"], []byte(exifName)))
	if size := chunks["pHYs"]; len(size) == 9 && size[8] == 1 {
		e.setResolution(int(binary.BigEndian.Uint32(size)), int(binary.BigEndian.Uint32(size[4:])), 100, perCentimetre)
	}
	return describe(p, e)
}

func appendPNGMetadata(file []byte, m dataset.Metadata) []byte {
	for _, name := range slices.Sorted(maps.Keys(m.PNGColour)) {
		file = appendChunk(file, name, m.PNGColour[name])
	}
	if m.Profile != nil {
		body := bytes.NewBufferString("ICC profile\x00\x00")
		deflate := zlib.NewWriter(body)
		_, _ = deflate.Write(m.Profile) // a buffer takes everything
		_ = deflate.Close()
		file = appendChunk(file, "iCCP", body.Bytes())
	}
	e := parseEXIF(m.EXIF)
	block := e.block()
	if x, y, ok := e.pixelsPerMetre(); ok && max(x, y) <= math.MaxInt32 {
		size := binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint32(nil, uint32(math.Round(x))), uint32(math.Round(y)))
		file, block = appendChunk(file, "pHYs", append(size, 1)), e.beyondResolution()
	}
	if block != nil {
		file = appendChunk(file, "eXIf", block)
	}
	return file
}
