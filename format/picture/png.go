package picture

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"image/png"
	"io"
	"slices"

	"github.com/klauspost/compress/zlib"

	"github.com/retrodict/retrodict/dataset"
)

const (
	pngSignature = "\x89PNG\r\n\x1a\n"
	// Where the header chunk keeps the bits of a sample and the colour type, and the type's flags.
	pngBitsAt, pngTypeAt = 24, 25
	pngColour, pngAlpha  = 2, 4
	// deflateRatio is the most bytes that one byte of a deflate stream can stand for.
	deflateRatio = 1032
)

func decodePNG(data []byte) (*dataset.Picture, error) {
	header, err := png.DecodeConfig(bytes.NewReader(data))
	if err != nil {
		return nil, malformed("%v", err)
	}
	if err := checkSize(header.Width, header.Height, len(data)*deflateRatio*8/max(1, int(data[pngBitsAt]))); err != nil {
		return nil, err
	}
	decoded, err := png.Decode(bytes.NewReader(data))
	if err != nil {
		return nil, malformed("%v", err)
	}
	return describePNG(fromImage(decoded, data[pngTypeAt]&pngColour == 0), data), nil
}

// encodePNG keeps the picture's channels, which image/png cannot: it has no grey with alpha, and drops opaque alpha.
func encodePNG(w io.Writer, p *dataset.Picture) error {
	depth, colourType := dataset.Depth16, byte(0)
	if p.Depth == dataset.Depth8 {
		depth = dataset.Depth8
	}
	if len(p.Planes) == 3 {
		colourType |= pngColour
	}
	if p.Alpha != nil {
		colourType |= pngAlpha
	}
	var compressed bytes.Buffer
	deflate := zlib.NewWriter(&compressed)
	if _, err := deflate.Write(averageFiltered(interleave(p.Channels(), p.Width, depth, binary.BigEndian), p.Width, p.Height)); err != nil {
		return err
	}
	if err := deflate.Close(); err != nil {
		return err
	}

	header := binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint32(nil, uint32(p.Width)), uint32(p.Height))
	file := appendChunk([]byte(pngSignature), "IHDR", append(header, byte(depth), colourType, 0, 0, 0))
	file = appendPNGMetadata(file, p.Metadata)
	for part := range slices.Chunk(compressed.Bytes(), 1<<20) {
		file = appendChunk(file, "IDAT", part)
	}
	_, err := w.Write(appendChunk(file, "IEND", nil))
	return err
}

// averageFiltered applies PNG's filter 3, which predicts each byte by the mean of those to its left and above it.
func averageFiltered(packed []byte, width, height int) []byte {
	const average = 3
	stride := len(packed) / height
	step, filtered, black := stride/width, make([]byte, height*(1+stride)), make([]byte, stride)
	eachRow(height, func(y int) {
		row, above, dst := packed[y*stride:][:stride], black, filtered[y*(1+stride):]
		if y > 0 {
			above = packed[(y-1)*stride:]
		}
		dst[0] = average
		for i, v := range row {
			sum := int(above[i])
			if i >= step {
				sum += int(row[i-step])
			}
			dst[1+i] = v - byte(sum/2)
		}
	})
	return filtered
}

func appendChunk(file []byte, name string, body []byte) []byte {
	file = binary.BigEndian.AppendUint32(file, uint32(len(body)))
	start := len(file)
	file = append(append(file, name...), body...)
	return binary.BigEndian.AppendUint32(file, crc32.ChecksumIEEE(file[start:]))
}
