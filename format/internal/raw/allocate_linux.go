package raw

import (
	"os"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Allocate returns room for numbers that are about to be written. Large arrays ask for huge pages, because
// faulting in small ones costs more than reading the file.
func Allocate(count int) []float64 {
	data := make([]float64, count)
	if memory := Bytes(data); len(memory) >= 4<<20 {
		toBoundary := -uintptr(unsafe.Pointer(&memory[0])) % uintptr(os.Getpagesize())
		_ = unix.Madvise(memory[toBoundary:], unix.MADV_HUGEPAGE) // only advice
	}
	return data
}
