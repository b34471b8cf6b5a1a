// Package raw turns the bytes of binary formats into arrays: any real type, either byte order, either axis
// order, dense or sparse.
package raw

import (
	"encoding/binary"
	"errors"
	"io"
	"math"
	"slices"
	"unsafe"

	"github.com/retrodict/retrodict/dataset"
)

// Encoding says how numbers are laid down as bytes.
type Encoding struct {
	Type      dataset.Type
	BigEndian bool
}

// Bytes returns the memory of values.
func Bytes[T any](values []T) []byte {
	var one T
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), len(values)*int(unsafe.Sizeof(one)))
}

// Fill reads len(dst) numbers. It needs no other memory: narrower numbers are read into the end of dst, and
// widened from its front, which never overtakes them.
func (e Encoding) Fill(dst []float64, r io.Reader) error {
	if len(dst) == 0 {
		return nil
	}
	size := e.Type.Size()
	packed := Bytes(dst)[len(dst)*(8-size):]
	if _, err := io.ReadFull(r, packed); err != nil {
		return ReadError(err)
	}
	if hostIsBig := binary.NativeEndian.Uint16([]byte{0, 1}) == 1; e.BigEndian != hostIsBig {
		for i := 0; i < len(packed); i += size {
			slices.Reverse(packed[i : i+size])
		}
	}
	switch e.Type {
	case dataset.Float32:
		widen[float32](dst, packed)
	case dataset.Float16:
		widen[uint16](dst, packed)
		for i, bits := range dst {
			dst[i] = half(uint16(bits))
		}
	case dataset.Int8:
		widen[int8](dst, packed)
	case dataset.Int16:
		widen[int16](dst, packed)
	case dataset.Int32:
		widen[int32](dst, packed)
	case dataset.Int64:
		widen[int64](dst, packed)
	case dataset.Uint8, dataset.Bool:
		widen[uint8](dst, packed)
	case dataset.Uint16:
		widen[uint16](dst, packed)
	case dataset.Uint32:
		widen[uint32](dst, packed)
	case dataset.Uint64:
		widen[uint64](dst, packed)
	}
	return nil
}

func widen[T float32 | int8 | int16 | int32 | int64 | uint8 | uint16 | uint32 | uint64](dst []float64, packed []byte) {
	for i, v := range unsafe.Slice((*T)(unsafe.Pointer(&packed[0])), len(dst)) {
		dst[i] = float64(v)
	}
}

// half decodes an IEEE 754 binary16 number.
func half(bits uint16) float64 {
	sign := 1 - 2*float64(bits>>15)
	exponent, fraction := int(bits>>10&0x1f), float64(bits&0x3ff)
	switch {
	case exponent == 0:
		return sign * math.Ldexp(fraction, -24)
	case exponent < 0x1f:
		return sign * math.Ldexp(1024+fraction, exponent-25)
	case fraction == 0:
		return math.Inf(int(sign))
	}
	return math.NaN()
}

// ReadError explains a failure to read bytes that a header promised.
func ReadError(err error) error {
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return dataset.Malformed("the file is cut short; copy or save it again")
	}
	return dataset.Malformed("the data cannot be read (%v); copy or save the file again", err)
}

// CheckDeflate refuses a stated size that these compressed bytes cannot, or must not, unpack to.
func CheckDeflate(stored, stated int64) error {
	const bestRatio = 1032 // deflate spends at least two bits on 258 bytes
	if stated < 0 || stated/bestRatio > stored {
		return dataset.Malformed("a header promises %d bytes, more than its %d compressed bytes can hold; copy or save the file again", stated, stored)
	}
	return dataset.CheckExpansion(stored, stated)
}
