package npy

import (
	"encoding/binary"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/retrodict/retrodict/dataset"
	"github.com/retrodict/retrodict/format/internal/raw"
)

// Write writes an array of the given shape, whose entries come with the last axis fastest, in their own type.
func Write[T float64 | float32 | uint16 | uint8](w io.Writer, shape []int, data []T) error {
	count, err := dataset.Count(shape)
	if err != nil {
		return err
	}
	if count != len(data) {
		return fmt.Errorf("an array of %s needs %d entries, not %d", dataset.ShapeString(shape), count, len(data))
	}
	write, err := NewWriter[T](w, shape)
	if err != nil {
		return err
	}
	return write(data)
}

// NewWriter writes the header of an array of any size, and returns a function that writes its next entries.
func NewWriter[T float64 | float32 | uint16 | uint8](w io.Writer, shape []int) (write func([]T) error, err error) {
	var stored dataset.Type
	switch any([]T(nil)).(type) {
	case []float32:
		stored = dataset.Float32
	case []uint16:
		stored = dataset.Uint16
	case []uint8:
		stored = dataset.Uint8
	}
	return func(entries []T) error {
		_, err := w.Write(raw.Bytes(entries))
		return err
	}, writeHeader(w, nativeOrder()+typeCodes[stored], shape)
}

func nativeOrder() string { return string("<>"[binary.NativeEndian.Uint16([]byte{0, 1})&1]) }

func writeHeader(w io.Writer, descr string, shape []int) error {
	var lengths strings.Builder
	for _, length := range shape {
		fmt.Fprintf(&lengths, "%d,", length)
	}
	dictionary := fmt.Sprintf("{'descr': '%s', 'fortran_order': False, 'shape': (%s), }", descr, &lengths)
	// The entries start at a multiple of 64 bytes.
	dictionary += strings.Repeat(" ", -(len(dictionary)+11)&63) + "\n"
	lead := binary.LittleEndian.AppendUint16([]byte(Magic+"\x01\x00"), uint16(len(dictionary)))
	_, err := w.Write(slices.Concat(lead, []byte(dictionary)))
	return err
}
