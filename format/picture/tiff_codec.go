package picture

import (
	"bytes"
	"encoding/binary"
	"io"
	"slices"

	"github.com/klauspost/compress/zlib"
	"golang.org/x/image/tiff/lzw"
)

// Values of the Compression and Predictor tags.
const (
	uncompressed, lzwCoded, deflated, packBits, oldDeflated = 1, 5, 8, 32773, 32946

	noPredictor, wholePredictor, floatPredictor = 1, 2, 3
)

// block returns the plain rows of a strip or tile, and their byte order.
func (p tiffPage) block(at, length, rows, stride, samples, size int) ([]byte, binary.ByteOrder, error) {
	stored, err := p.file.span(at, length)
	if err != nil {
		return nil, nil, err
	}
	compression, order := p.value(tagCompression, uncompressed), p.file.order
	plain, err := expand(stored, compression, rows*stride)
	if err != nil || compression == uncompressed || compression == packBits {
		return plain, order, err
	}
	switch predictor := p.value(tagPredictor, noPredictor); predictor {
	case noPredictor:
	case wholePredictor:
		for row := range slices.Chunk(plain, stride) {
			accumulate(row, samples, size, order)
		}
	case floatPredictor:
		// A row holds the differences of all its highest bytes, then of the next, and so on.
		order = binary.BigEndian
		sorted, count := make([]byte, stride), stride/size
		for row := range slices.Chunk(plain, stride) {
			accumulate(row, samples, 1, order)
			copy(sorted, row)
			for i := range row {
				row[i] = sorted[i%size*count+i/size]
			}
		}
	default:
		return nil, nil, unsupported("predictor %d cannot be read: save the TIFF without one", predictor)
	}
	return plain, order, nil
}

// accumulate adds to each number the one a pixel to its left.
func accumulate(row []byte, samples, size int, order binary.ByteOrder) {
	step := samples * size
	for i := step; i < len(row); i += size {
		switch sum := word(row[i:], size, order) + word(row[i-step:], size, order); size {
		case 1:
			row[i] = byte(sum)
		case 2:
			order.PutUint16(row[i:], uint16(sum))
		case 4:
			order.PutUint32(row[i:], uint32(sum))
		default:
			order.PutUint64(row[i:], sum)
		}
	}
}

func expand(stored []byte, compression, length int) ([]byte, error) {
	var stream io.Reader
	switch compression {
	case uncompressed:
		if len(stored) < length {
			return nil, malformed("a strip or tile has %d bytes, and %d are needed", len(stored), length)
		}
		return stored, nil
	case packBits:
		stream = bytes.NewReader(unpackBits(stored, length))
	case lzwCoded:
		stream = lzw.NewReader(bytes.NewReader(stored), lzw.MSB, 8)
	case deflated, oldDeflated:
		var err error
		if stream, err = zlib.NewReader(bytes.NewReader(stored)); err != nil {
			return nil, malformed("%v", err)
		}
	default:
		return nil, unsupported("compression %d cannot be read: save the TIFF uncompressed, or with LZW or deflate", compression)
	}
	plain := make([]byte, length)
	if _, err := io.ReadFull(stream, plain); err != nil {
		return nil, malformed("a strip or tile cannot be expanded: %v", err)
	}
	return plain, nil
}

// unpackBits expands PackBits until it has the wanted length or the input ends.
func unpackBits(stored []byte, length int) (plain []byte) {
	for len(stored) > 1 && len(plain) < length {
		switch code := int(int8(stored[0])); {
		case code >= 0:
			end := min(len(stored), code+2)
			plain, stored = append(plain, stored[1:end]...), stored[end:]
		case code == -128:
			stored = stored[1:]
		default:
			plain, stored = append(plain, bytes.Repeat(stored[1:2], 1-code)...), stored[2:]
		}
	}
	return plain
}
