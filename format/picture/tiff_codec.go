package picture

import (
	"bytes"
	"encoding/binary"
	"io"
	"math/bits"
	"slices"

	"github.com/klauspost/compress/zlib"
	"github.com/klauspost/compress/zstd"
	"golang.org/x/image/ccitt"
	"golang.org/x/image/tiff/lzw"
)

// Values of the Compression and Predictor tags.
const (
	uncompressed, lzwCoded, deflated, packBits, oldDeflated = 1, 5, 8, 32773, 32946
	fax3, fax4, zstandard                                   = 3, 4, 50000

	noPredictor, wholePredictor, floatPredictor = 1, 2, 3
)

// block returns the plain rows from top to bottom of a strip or tile, and their byte order.
func (p tiffPage) block(at, length, top, bottom, stride, samples int) ([]byte, binary.ByteOrder, error) {
	compression, order, size := p.value(tagCompression, uncompressed), p.file.order, p.bits/8
	if compression == uncompressed {
		if length < bottom*stride {
			return nil, nil, malformed("a strip or tile has %d bytes, and %d are needed", length, bottom*stride)
		}
		at, length = at+top*stride, (bottom-top)*stride
	}
	plain, err := p.file.span(at+p.shift, length)
	if err != nil {
		return nil, nil, err
	}
	if lowestBitFirst := p.value(tagFillOrder, 1) == 2; lowestBitFirst {
		for i, b := range plain {
			plain[i] = bits.Reverse8(b)
		}
	}
	if compression == uncompressed {
		return plain, order, nil
	}
	if plain, err = p.expand(plain, compression, bottom, stride); err != nil {
		return nil, nil, err
	}
	if plain = plain[top*stride:]; compression == packBits || !p.wholeBytes() {
		return plain, order, nil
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

func (p tiffPage) expand(stored []byte, compression, rows, stride int) ([]byte, error) {
	var stream io.Reader
	switch compression {
	case fax3, fax4:
		mode := map[int]ccitt.SubFormat{fax3: ccitt.Group3, fax4: ccitt.Group4}[compression]
		// The library gives white as 1, where TIFF stores it as 0.
		stream = ccitt.NewReader(bytes.NewReader(stored), ccitt.MSB, mode, p.blockWidth, rows, &ccitt.Options{Invert: true})
	case zstandard:
		decoder, err := zstd.NewReader(bytes.NewReader(stored), zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(1<<27))
		if err != nil {
			return nil, malformed("%v", err)
		}
		defer decoder.Close()
		stream = decoder
	case packBits:
		stream = bytes.NewReader(unpackBits(stored, rows*stride))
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
	plain := make([]byte, rows*stride)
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
